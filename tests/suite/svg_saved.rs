//! Files as people save them, and what is said of bad ones.

use std::io::Write;

use inkfold::svg::usvg::{Group, ImageKind, Node};
use inkfold::svg::{Options, parse_tree};

use crate::svg_files::{data_url, image, svg};

pub(crate) fn gzip(data: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(data).unwrap();
    encoder.finish().unwrap()
}

fn text_in(group: &Group) -> String {
    let text = |node: &Node| match node {
        Node::Group(group) => text_in(group),
        Node::Text(text) => text.chunks().iter().map(|chunk| chunk.text()).collect(),
        Node::Image(image) => match image.kind() {
            ImageKind::SVG(tree) => text_in(tree.root()),
            _ => String::new(),
        },
        Node::Path(_) => String::new(),
    };
    group.children().iter().map(text).collect()
}

#[test]
fn every_way_of_saving_gives_the_same_text() {
    let clean = svg("\n<text y='8'>café\n£5</text>\n");
    let declared = |encoding: &str| format!("<?xml version='1.0' encoding = \"{encoding}\"?>\n{clean}");
    let utf16 = |text: &str, bytes: fn(u16) -> [u8; 2]| text.encode_utf16().flat_map(bytes).collect::<Vec<u8>>();
    let latin1 = |text: &str| text.chars().map(|character| character as u8).collect::<Vec<u8>>();
    let marked = format!("\u{feff}{clean}");
    let forms = [
        ("gzip", gzip(clean.as_bytes())),
        ("two members", [gzip(&clean.as_bytes()[..70]), gzip(&clean.as_bytes()[70..])].concat()),
        ("padded gzip", [gzip(marked.as_bytes()), vec![0; 9]].concat()),
        ("mark", marked.clone().into()),
        ("mark over declaration", format!("\u{feff}{}", declared("ISO-8859-1")).into()),
        ("UTF-16LE", utf16(&marked, u16::to_le_bytes)),
        ("UTF-16BE in gzip", gzip(&utf16(&marked, u16::to_be_bytes))),
        ("UTF-16BE without a mark", utf16(&declared("UTF-16BE"), u16::to_be_bytes)),
        ("UTF-8 that says UTF-16", declared("utf-16").into()),
        ("Latin-1", latin1(&declared("ISO-8859-1"))),
        ("Windows-1252", latin1(&declared("windows-1252"))),
        ("Mac Roman", latin1(&declared("macintosh").replace('é', "\u{8e}"))),
        ("CRLF", declared("UTF-8").replace('\n', "\r\n").into()),
        (
            "entities",
            format!("<!DOCTYPE svg [<!ENTITY e 'é'><!ENTITY w 'caf&e;'>]>{}", clean.replace("café", "&w;")).into(),
        ),
    ];
    for (name, data) in forms {
        let nested = svg(&image(&data_url("image/svg+xml", &data))).into_bytes();
        for data in [data, nested] {
            assert_eq!(text_in(parse_tree(&data, &Options::default()).expect(name).0.root()), "café £5", "{name}");
        }
    }
}

#[test]
fn a_bad_file_gets_its_place_and_cause() {
    let zipped = gzip(svg("<g/>").as_bytes());
    let cases: [(&[u8], &str); 17] = [
        (b"", "it is an empty file, not SVG"),
        (b"\x89PNG\r\n\x1a\n", "it is a PNG image, not SVG"),
        (b"<!DOCTYPE html>\n<p>Not found<br>", "it is an HTML page, not SVG"),
        (b"<html><svg/></html>", "it is an HTML page, not SVG"),
        (b"404: Not Found", "line 1, column 1: expected <svg>"),
        (b"\n <vector/>", "line 2, column 2: the root element is <vector>"),
        (b"<svg xmlns='svg'/>", "line 1, column 1: the namespace of <svg>"),
        (b"\n\n<svg width='0' fill='var(--a)'/>", "line 3, column 1: the width and height"),
        (&zipped[..zipped.len() - 6], "the gzip data is cut off"),
        (b"<svg>\n<g>caf\xe9</g></svg>", "line 2, column 7: the text is not valid UTF-8"),
        (b"\xff\xfe<\0a\0\0\xd8>\0", "line 1, column 3: the text is not valid UTF-16LE"),
        (b"<?xml version='1.0' encoding='x'?>\xe9", "line 1, column 31: the encoding \"x\" is not known"),
        (b"\xef\xbb\xbf<svg>\xc3\xa9&nbsp;</svg>", "line 1, column 7: the entity &nbsp; is not declared"),
        (b"<svg>\r\n<g>\r\n</svg>", "line 3, column 1: found </svg>, but <g> is still open"),
        (b"<svg>\n<g/>\n", "line 2, column 5: the file ends before </svg>"),
        (b"<svg><use xlink:href='#a'/></svg>", "line 1, column 11: the prefix \"xlink:\" is not declared"),
        (b"<svg width=9/>", "line 1, column 12: expected a quote"),
    ];
    for (data, words) in cases {
        let message = parse_tree(data, &Options::default()).unwrap_err().to_string();
        assert!(message.contains(words), "{message}");
    }
}
