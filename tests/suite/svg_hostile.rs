//! Small files that ask for far too much, and large ones that are honest. All are read on a small stack.

use std::io::Cursor;

use inkfold::image::{GrayImage, ImageFormat};
use inkfold::svg::{Document, Limit, Limits, Options, SvgError, parse_tree};

use crate::svg_files::{data_url, image, svg};
use crate::svg_saved::gzip;

const SQUARE: &str = "<rect width='9' height='9'/>";

fn on_small_stack<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, work).unwrap().join().unwrap()
    })
}

/// The limit that refuses it, if any.
fn verdict(data: impl AsRef<[u8]>, options: &Options) -> Option<Limit> {
    let data = data.as_ref();
    match on_small_stack(|| Document::parse(data, options).map(drop)) {
        Ok(()) => None,
        Err(SvgError::OverLimit { limit, .. }) => Some(limit),
        Err(other) => panic!("{other}"),
    }
}

fn limit_of(body: &str) -> Option<Limit> {
    verdict(svg(body), &Options::default())
}

fn lowered(lower: impl FnOnce(&mut Limits)) -> Options {
    let mut options = Options::default();
    lower(&mut options.limits);
    options
}

/// `template` for each of `0..count`, with `@` as that number and `$` as the next.
fn series(count: usize, template: &str) -> String {
    (0..count).map(|index| template.replace('@', &index.to_string()).replace('$', &(index + 1).to_string())).collect()
}

fn nested(depth: usize, open: &str, content: &str) -> String {
    format!("{}{content}{}", open.repeat(depth), "</g>".repeat(depth))
}

/// 10^`levels` uses of `leaf`.
fn multiplied(levels: usize, leaf: &str) -> String {
    let groups = series(levels, &format!("<g id='u@'>{}</g>", "<use href='#u$'/>".repeat(10)));
    format!("<defs>{groups}<g id='u{levels}'>{leaf}</g></defs><use href='#u0'/>")
}

/// Definitions that each have `width` shapes, which refer to the next by `property`.
fn chain(length: usize, width: usize, tag: &str, attributes: &str, property: &str) -> String {
    let shapes = format!("<path d='M0 0h9v9' {property}='url(#d$)'/>").repeat(width);
    let links = series(length, &format!("<{tag} id='d@' {attributes}>{shapes}</{tag}>"));
    format!("{links}<{tag} id='d{length}' {attributes}>{SQUARE}</{tag}><path d='M0 0h9v9' {property}='url(#d0)'/>")
}

fn as_image(body: &str) -> String {
    image(&data_url("image/svg+xml", &gzip(svg(body).as_bytes())))
}

fn png(side: u32, shade: u8) -> Vec<u8> {
    let mut data = Cursor::new(Vec::new());
    GrayImage::from_pixel(side, side, [shade].into()).write_to(&mut data, ImageFormat::Png).unwrap();
    data.into_inner()
}

#[test]
fn a_refusal_names_the_limit_and_its_value() {
    let error = Document::parse(svg("<g/><g/>").as_bytes(), &lowered(|limits| limits.elements = 2)).unwrap_err();
    assert_eq!(error.to_string(), "it is over the limit of 2 elements, with their copies (`elements`)");
    assert_eq!(verdict(svg("<g/>"), &lowered(|limits| limits.elements = 2)), None);
}

#[test]
fn gzip_and_entities_expand_only_so_far() {
    let spaces = gzip(&[b' '; 1 << 16]).repeat(17);
    assert_eq!(verdict(spaces, &lowered(|limits| limits.bytes = 1 << 20)), Some(Limit::Bytes));
    let with =
        |entities: &str, body: &str| verdict(format!("<!DOCTYPE svg [{entities}]>{}", svg(body)), &Options::default());
    let large = format!("<!ENTITY a '{}'>", "x".repeat(100_000));
    assert_eq!(with(&large, &"&a;".repeat(10_000)), Some(Limit::Bytes));
    assert_eq!(with(&format!("<!-- <!ENTITY a ''> -->{large}"), &"<g id='&a;'/>".repeat(10_000)), Some(Limit::Bytes));
    let laughs = series(9, &format!("<!ENTITY e@ '{}'>", "&e$;".repeat(10))) + "<!ENTITY e9 'ha'>";
    assert_eq!(with(&laughs, "&e0;"), Some(Limit::Bytes));
}

#[test]
fn markup_is_bounded_before_it_is_parsed() {
    assert_eq!(limit_of(&format!("<g {}/>", series(60_000, "a@='>' "))), Some(Limit::ElementAttributes));
    assert_eq!(limit_of(&series(2_000, "<g xmlns:a@='a'/>")), Some(Limit::ElementAttributes));
    assert_eq!(
        verdict(svg(&"<g a=''/>".repeat(99)), &lowered(|limits| limits.attributes = 99)),
        Some(Limit::Attributes)
    );
    assert_eq!(verdict(svg(&"<!---->".repeat(999)), &lowered(|limits| limits.elements = 99)), Some(Limit::Elements));
}

#[test]
fn what_is_slow_or_large_to_read_counts_extra() {
    let with =
        |entities: &str, body: &str| verdict(format!("<!DOCTYPE svg [{entities}]>{}", svg(body)), &Options::default());
    let path = format!("<path d='M0 0{}'/>", "&a;".repeat(4_000));
    assert_eq!(with(&format!("<!ENTITY a '{}'>", "h1".repeat(50_000)), &path), Some(Limit::EntityBytes));
    assert_eq!(with(&series(10_000, "<!ENTITY e@ 'x'>"), &"&e9999;".repeat(50_000)), Some(Limit::EntityBytes));
    assert_eq!(limit_of(&format!("<g{}/>", series(1_000, " a@=''")).repeat(400)), Some(Limit::Attributes));
    assert_eq!(verdict(svg("<path d='M0 0h1v1'/>"), &lowered(|limits| limits.path_bytes = 7)), Some(Limit::PathBytes));
    let euros =
        [b"<?xml version='1.0' encoding='windows-1252'?><!--", &[0x80; 1_000][..], b"-->", svg("").as_bytes()].concat();
    assert_eq!(verdict(euros, &lowered(|limits| limits.bytes = 2_000)), Some(Limit::Bytes));
}

#[test]
fn uses_multiply_only_so_far() {
    assert_eq!(limit_of(&multiplied(9, SQUARE)), Some(Limit::Elements));
    assert_eq!(limit_of(&multiplied(9, "<g fill='var(--a)'/>")), Some(Limit::Elements));
    let long = format!("<path id='p' d='M0 0{}'/>", "l1 1".repeat(25_000));
    assert_eq!(limit_of(&(long + &"<use href='#p'/>".repeat(100_000))), Some(Limit::CopiedBytes));
    let dashed = format!("<g style='stroke-dasharray:{}'>{}</g>", "1 ".repeat(5_000), multiplied(5, SQUARE));
    assert_eq!(limit_of(&dashed), Some(Limit::CopiedBytes));
    let words = "word ".repeat(1_000);
    assert_eq!(limit_of(&multiplied(4, &format!("<text>{words}</text>"))), Some(Limit::TextBytes));
    let quoted = format!("<desc id='t'>{words}</desc><text>{}</text>", "<tref href='#t'/>".repeat(1_000));
    assert_eq!(limit_of(&quoted), Some(Limit::TextBytes));
}

#[test]
fn vast_arcs_make_only_so_many_curves() {
    assert_eq!(limit_of("<path d='M0 0A1e60 1e60 0 1 1 1e59 0'/>"), Some(Limit::CopiedBytes));
    assert_eq!(
        limit_of(&format!("<path d='M0 0v1{}a9 9 0 1 1 9 9A1 1 0 0 0 0 0'/>", "0".repeat(60))),
        Some(Limit::CopiedBytes)
    );
    assert_eq!(limit_of(&"<circle r='1e38'/>".repeat(9)), Some(Limit::CopiedBytes));
    assert_eq!(limit_of("<circle r='1e12'/><path d='M0 0A1e12 1e12 0 1 1 1e12 0'/>"), None);
}

#[test]
fn a_relative_radius_counts_as_what_it_comes_to() {
    let circles = |radius: &str| format!("<circle r='{radius}'/>").repeat(9);
    for body in [
        format!("<svg viewBox='0 0 1e38 1e38'>{}</svg>", circles("50%")),
        format!("<g style='font: 1e38px/1 serif'>{}</g>", circles("1em")),
        format!("<style>g {{ font-size: 9em }}</style>{}", nested(40, "<g>", &circles("1em"))),
        format!("<g font-size='1e38'><mask id='m'>{}</mask></g><path d='M0 0h9v9' mask='url(#m)'/>", circles("1em")),
    ] {
        assert_eq!(limit_of(&body), Some(Limit::CopiedBytes), "{body}");
    }
    let ordinary = format!("<text font-size='3em'/>{}", nested(50, "<g>", &circles("50%").repeat(1_000)));
    assert_eq!(verdict(svg(&ordinary), &lowered(|limits| limits.copied_bytes = 0)), None);
}

#[test]
fn one_long_text_counts_for_its_square() {
    let (line, few) = ("word ".repeat(20), lowered(|limits| limits.text_bytes = 25_000));
    assert_eq!(verdict(svg(&format!("<text>{line}</text>").repeat(200)), &few), None);
    for piece in [line.clone(), format!("<tspan>{line}</tspan>"), format!("{line}<g><g/></g>")] {
        assert_eq!(verdict(svg(&format!("<text>{}</text>", piece.repeat(200))), &few), Some(Limit::TextBytes));
    }
    assert_eq!(limit_of(&format!("<text>{}</text>", line.repeat(2_000))), Some(Limit::TextBytes));
}

#[test]
fn a_shared_clip_counts_the_length_of_its_path() {
    let clip = format!("<clipPath id='c'><path d='M0 0{}'/></clipPath>", "l1 1".repeat(250_000));
    let clipped = |count: usize| clip.clone() + &"<path d='M0 0h9v9' clip-path='url(#c)'/>".repeat(count);
    assert_eq!(limit_of(&clipped(3_000)), None);
    assert_eq!(limit_of(&clipped(30_000)), Some(Limit::Visits));
}

#[test]
fn definitions_multiply_only_so_far() {
    let user_tile = "width='9' height='9' patternUnits='userSpaceOnUse'";
    for (tag, attributes, property, limit) in [
        ("marker", "overflow='visible'", "marker-mid", Limit::Elements),
        ("mask", "", "mask", Limit::Definitions),
        ("mask", "maskUnits='userSpaceOnUse'", "mask", Limit::Visits),
        ("clipPath", "clipPathUnits='objectBoundingBox'", "clip-path", Limit::Definitions),
        ("clipPath", "", "clip-path", Limit::Visits),
        ("pattern", "width='1' height='1'", "fill", Limit::Visits),
        ("pattern", user_tile, "stroke", Limit::Visits),
    ] {
        assert_eq!(limit_of(&chain(12, 10, tag, attributes, property)), Some(limit), "{tag} {attributes}");
    }
    let filters = format!(
        "<filter id='f@'>{}</filter><rect id='r@' width='9' height='9' filter='url(#f$)'/>",
        "<feImage href='#r@'/>".repeat(10)
    );
    assert_eq!(limit_of(&series(12, &filters)), Some(Limit::Definitions));
    let dots = format!(
        "<marker id='m'>{}</marker><polyline marker-mid='url(#m)' points='{}'/>",
        SQUARE.repeat(999),
        series(2_000, "@,$ ")
    );
    assert_eq!(limit_of(&dots), Some(Limit::Elements));
}

#[test]
fn references_are_found_however_they_are_given() {
    let shapes = |attributes: &str| format!("<path d='M0 0h9v9' {attributes}/>").repeat(10);
    for level in [
        format!("<marker id='m@'>{}</marker>", shapes("style='marker:url(#m$)'")),
        format!(
            "<style>#m@ path{{marker-end:url(#m$)}}</style><marker id='m@'>{}</marker>",
            shapes("marker-end='none'")
        ),
        format!(
            "<g marker-end='url(#m$)'><marker id='m@'>{}</marker></g>",
            shapes("marker-end='none' style='marker-end:inherit'")
        ),
        format!("<marker id='m@' style='--m:url(#m$)'>{}</marker>", shapes("marker-end='var(--m)'")),
        format!(
            "<g id='m@'/><marker id='m@'>{}</marker><x><g id='m@'/></x>",
            shapes("marker-end='url(&quot;#m$&quot;)'")
        ),
        format!(
            "<defs><g id='s@'>{}</g></defs><marker id='m@'><use href='#s@' marker-end='url(#m$)'/></marker>",
            shapes("")
        ),
    ] {
        let body = series(12, &level) + "<path d='M0 0h9' marker-end='url(#m0)'/>";
        assert!(matches!(limit_of(&body), Some(Limit::Definitions | Limit::Elements)), "{level}");
    }
    let markers = chain(12, 10, "marker", "", "marker-end");
    let unused =
        format!("<pattern id='p' width='1' height='1'>{markers}</pattern><g id='g'/><use href='#g' fill='url(#p)'/>");
    assert_eq!(limit_of(&unused), Some(Limit::Definitions));
}

#[test]
fn nesting_and_chains_go_only_so_deep() {
    for body in [
        nested(100_000, "<g>", SQUARE),
        nested(100_000, "<g>", "<g fill='var(--a)'/>"),
        nested(1024, "<g>", SQUARE),
        nested(600, "<g>", &as_image(&nested(600, "<g>", SQUARE))),
        format!("<text>{}a{}</text>", "<tspan>".repeat(10_000), "</tspan>".repeat(10_000)),
        chain(1_000, 1, "mask", "", "mask"),
        series(2_000, "<clipPath id='c@' clip-path='url(#c$)'/>") + "<g clip-path='url(#c0)'/>",
        series(2_000, "<linearGradient id='g@' href='#g$'/>") + "<path fill='url(#g0)'/>",
        series(2_000, "<use id='u@' href='#u$'/>"),
        "<use id='a' href='#b'/><use id='b' href='#c'/><use id='c' href='#a'/>".to_owned(),
        format!("<g style='{}'/>", series(2_000, "--a@:var(--a$);")),
    ] {
        assert_eq!(limit_of(&body), Some(Limit::Depth), "{}", &body[..60]);
    }
}

#[test]
fn the_deepest_documents_fit_a_small_stack() {
    for body in [
        nested(1023, "<g>", SQUARE),
        nested(1023, "<g opacity='.9' fill='var(--a, red)'>", SQUARE),
        nested(1000, "<g filter='invert(1)'>", SQUARE),
        as_image(&nested(1000, "<g opacity='.9'>", SQUARE)),
        chain(500, 1, "mask", "", "mask"),
        chain(500, 1, "pattern", "width='1' height='1'", "fill"),
        chain(500, 1, "marker", "", "marker-end"),
        format!("<defs>{}<g id='u1000'/></defs><use href='#u0'/>", series(1000, "<use id='u@' href='#u$'/>")),
    ] {
        assert_eq!(limit_of(&body), None, "{}", &body[..60]);
        assert!(on_small_stack(|| parse_tree(svg(&body).as_bytes(), &Options::default()).is_ok()));
    }
}

#[test]
fn css_takes_only_so_many_steps() {
    let options = lowered(|limits| limits.css_steps = 1_000_000);
    let backtracks = format!("<style>x {}{{fill:red}}</style>{}", "g ".repeat(15), nested(60, "<g>", SQUARE));
    assert_eq!(limit_of(&backtracks), Some(Limit::CssSteps));
    for body in [
        backtracks.replace("red", "var(--a)"),
        format!("<g style='--a40:ha;{}'/>", series(40, "--a@:var(--a$) var(--a$);")),
        format!("<g style='stroke-dasharray:{}'/>", "1 ".repeat(50_000)),
        format!("<g style='{}'/>", "fill:red;".repeat(100_000)),
        format!("<style>{}</style>{}", "*{fill:red}".repeat(2_000), "<g/>".repeat(2_000)),
        format!("<style>{}</style>{}", "*{fill:red}".repeat(300), multiplied(4, SQUARE)),
    ] {
        assert_eq!(verdict(svg(&body), &options), Some(Limit::CssSteps), "{}", &body[..60]);
    }
}

#[test]
fn svg_images_share_the_budget() {
    assert_eq!(limit_of(&as_image(&multiplied(9, SQUARE))), Some(Limit::Elements));
    let (options, part) = (lowered(|limits| limits.elements = 1_000), as_image(&SQUARE.repeat(600)));
    assert_eq!([1, 2].map(|count| verdict(svg(&part.repeat(count)), &options)), [None, Some(Limit::Elements)]);
    let mask = format!("<mask id='m' maskUnits='userSpaceOnUse'>{}</mask>", as_image(&multiplied(4, SQUARE)));
    assert_eq!(limit_of(&(mask + &multiplied(4, "<path d='M0 0h9v9' mask='url(#m)'/>"))), Some(Limit::Visits));
}

#[test]
fn images_are_bounded_before_they_are_decoded() {
    let mut vast = png(1, 0);
    vast[16..24].copy_from_slice(&[20_000u32.to_be_bytes(); 2].concat());
    let mut checksum = flate2::Crc::new();
    checksum.update(&vast[12..29]);
    vast[29..33].copy_from_slice(&checksum.sum().to_be_bytes());
    assert_eq!(limit_of(&image(&data_url("image/png", &vast))), Some(Limit::ImagePixels));

    let pair = |shades: [u8; 2]| svg(&shades.map(|shade| image(&data_url("image/png", &png(10, shade)))).concat());
    let options = lowered(|limits| limits.total_image_pixels = 150);
    assert_eq!([[0, 0], [0, 1]].map(|shades| verdict(pair(shades), &options)), [None, Some(Limit::TotalImagePixels)]);
    assert_eq!(verdict(pair([0, 0]), &lowered(|limits| limits.image_pixels = 99)), Some(Limit::ImagePixels));
}

#[test]
fn image_files_are_bounded_before_they_are_read() {
    let (folder, data) = (tempfile::tempdir().unwrap(), png(10, 0));
    let mut options = lowered(|limits| limits.file_bytes = data.len() as u64);
    options.resources_dir = Some(folder.path().to_owned());
    ["a.png", "b.png"].iter().for_each(|name| std::fs::write(folder.path().join(name), &data).unwrap());
    assert_eq!(verdict(svg(&(image("a.png") + &image("./a.png"))), &options), None);
    assert_eq!(verdict(svg(&(image("a.png") + &image("b.png"))), &options), Some(Limit::FileBytes));
}

#[test]
fn what_refers_to_itself_is_drawn_once() {
    for body in [
        "<mask id='a' mask='url(#a)'><path d='M0 0h9v9' mask='url(#a)'/></mask><path d='M0 0h9v9' mask='url(#a)'/>",
        "<clipPath id='a'><path d='M0 0h9v9' clip-path='url(#a)'/></clipPath><path d='M0 0h9v9' clip-path='url(#a)'/>",
        "<g fill='url(#a)'><pattern id='a' href='#a' width='1' height='1'><text>a</text></pattern><text>a</text></g>",
        "<g marker-mid='url(#a)'><marker id='a'><path d='M0 0h9v9'/></marker><path d='M0 0h9v9'/></g>",
        "<filter id='a'><feImage href='#b'/></filter><path id='b' d='M0 0h9v9' filter='url(#a)'/>",
        "<g id='a'><use href='#a'/><image id='b' href='#b'/><path d='M0 0h9v9'/></g>",
    ] {
        assert_eq!(verdict(svg(body), &lowered(|limits| (limits.elements, limits.depth) = (20, 9))), None, "{body}");
    }
}

#[test]
fn large_honest_files_pass() {
    let mark = format!(
        "<path id='m' d='M0 3{}z' style='stroke:#1f77b4'/>",
        "C0.795609 3 1.55874 2.683901 2.12132 2.12132".repeat(8)
    );
    let marks = series(200_000, "<g clip-path='url(#c)'><use href='#m' x='@' y='$' style='fill:#1f77b4'/></g>\n");
    let scatter = format!(
        "<style>*{{stroke-linejoin:round}}</style><defs>{mark}<clipPath id='c'>{SQUARE}</clipPath></defs>{marks}"
    );
    assert_eq!(limit_of(&scatter), None);
    let rules = series(10_000, ".st@{fill:#E6E7E8;stroke:#231F20;stroke-miterlimit:10;}\n");
    assert_eq!(
        limit_of(&format!("<style>{rules}</style>{}", series(10_000, "<path class='st@' d='M0 0h$v9'/>").repeat(5))),
        None
    );
}
