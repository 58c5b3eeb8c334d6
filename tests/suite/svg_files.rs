//! Which images an SVG gets, and what is said of the others.

use std::fs;
use std::path::Path;

use inkfold::image::RgbaImage;
use inkfold::svg::usvg::{Group, ImageKind, Node};
use inkfold::svg::{Options, Warning, parse_tree};

pub(crate) fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{body}</svg>"#)
}

pub(crate) fn image(href: &str) -> String {
    format!(r#"<image href="{href}" width="9" height="9"/>"#)
}

pub(crate) fn data_url(media_type: &str, data: &[u8]) -> String {
    data.iter().fold(format!("data:{media_type},"), |url, byte| url + &format!("%{byte:02x}"))
}

/// `art/in.png`, `art/a b.png` and `art-secret/out.png`, with the options of an SVG in `art`.
fn folders() -> (tempfile::TempDir, Options) {
    let root = tempfile::tempdir().unwrap();
    for name in ["art/in.png", "art/a b.png", "art-secret/out.png"] {
        fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
        RgbaImage::new(2, 2).save(root.path().join(name)).unwrap();
    }
    let mut options = Options::default();
    options.resources_dir = Some(root.path().join("art"));
    (root, options)
}

/// How many PNGs the tree has, with those of nested SVG.
fn pngs(group: &Group) -> usize {
    let count = |node: &Node| match node {
        Node::Group(group) => pngs(group),
        Node::Image(image) => match image.kind() {
            ImageKind::SVG(tree) => pngs(tree.root()),
            kind => usize::from(matches!(kind, ImageKind::PNG(_))),
        },
        _ => 0,
    };
    group.children().iter().map(count).sum()
}

/// The one warning, or else `Ok` for the one PNG.
fn load(href: &str, options: &Options) -> Result<(), Warning> {
    let (tree, mut warnings) = parse_tree(svg(&image(href)).as_bytes(), options).unwrap();
    assert_eq!(pngs(tree.root()) + warnings.len(), 1, "{href}: {warnings:?}");
    warnings.pop().map_or(Ok(()), Err)
}

fn absolute(root: &Path, name: &str) -> String {
    root.join(name).display().to_string()
}

#[test]
fn by_default_no_file_is_read() {
    let (root, _) = folders();
    assert!(matches!(
        load(&absolute(root.path(), "art/in.png"), &Options::default()),
        Err(Warning::RefusedImage { .. })
    ));
    assert!(matches!(load("Cargo.toml", &Options::default()), Err(Warning::RelativeImage { .. })));
}

#[test]
fn only_the_given_folders_are_read() {
    let (root, mut options) = folders();
    for inside in ["in.png", "../art/in.png", "a b.png", "a%20b.png", &absolute(root.path(), "art/in.png")] {
        assert_eq!(load(inside, &options), Ok(()));
    }
    let outside = ["../art-secret/out.png", "%2e%2e/art-secret/out.png", &absolute(root.path(), "art-secret/out.png")];
    for href in outside {
        assert_eq!(load(href, &options), Err(Warning::RefusedImage { image: href.to_owned() }));
    }
    options.allowed_dirs.push(root.path().join("art-secret"));
    assert_eq!(outside.map(|href| load(href, &options)), [Ok(()), Ok(()), Ok(())]);
}

#[test]
#[cfg(unix)]
fn links_and_file_urls_are_judged_by_where_they_lead() {
    let (root, mut options) = folders();
    for (link, target) in [("art/up", "../art-secret"), ("art/link.png", "up/out.png"), ("alias", "art")] {
        std::os::unix::fs::symlink(target, root.path().join(link)).unwrap();
    }
    options.resources_dir = Some(root.path().join("alias"));
    let url = |name: &str| format!("file://{}", absolute(root.path(), name));
    assert_eq!([load("in.png", &options), load(&url("art/in.png"), &options)], [Ok(()), Ok(())]);
    for href in ["up/out.png", "link.png", &url("art-secret/out.png")] {
        assert!(matches!(load(href, &options), Err(Warning::RefusedImage { .. })), "{href}");
    }
}

#[test]
fn a_url_is_not_fetched() {
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    server.set_nonblocking(true).unwrap();
    let (address, (_root, options)) = (server.local_addr().unwrap(), folders());
    for href in [format!("http://{address}/a.png"), format!("//{address}/a.png"), format!("file://{address}/a.png")] {
        assert_eq!(load(&href, &options), Err(Warning::RemoteImage { image: href.clone() }));
    }
    assert!(server.accept().is_err());
}

#[test]
fn a_nested_svg_has_its_data_urls_and_no_files() {
    let (root, options) = folders();
    let mut href = data_url("image/jpeg", &fs::read(root.path().join("art/in.png")).unwrap());
    fs::write(root.path().join("art/embeds.svg"), svg(&image(&href))).unwrap();
    fs::write(root.path().join("art/self.svg"), svg(&image("self.svg"))).unwrap();
    assert_eq!(load("embeds.svg", &options), Ok(()));
    assert_eq!(load("self.svg", &options), Err(Warning::NestedFile { image: "self.svg".to_owned() }));
    for _ in 0..9 {
        let escaped = svg(&image(&href)).replace('%', "%25").replace('"', "%22").replace('<', "%3c");
        href = format!("data:image/svg+xml,{escaped}");
    }
    assert!(load(&href, &options).unwrap_err().to_string().contains("8 deep"));
}

#[test]
fn an_image_that_is_left_out_is_named_with_the_cause() {
    let (root, options) = folders();
    fs::write(root.path().join("art/old.bmp"), "BM and so on").unwrap();
    fs::write(root.path().join("art/cut.png"), b"\x89PNG\r\n\x1a\n").unwrap();
    fs::write(root.path().join("art/bad.svg"), "<svg").unwrap();
    for (href, words) in [
        ("missing.png", r#""missing.png" is left out"#),
        (".", "not a plain file"),
        ("old.bmp", "not PNG, JPEG, GIF, WebP or SVG"),
        ("cut.png", r#""cut.png" is left out"#),
        ("bad.svg", "line 1, column 5: the file ends"),
        ("data:image/png;base64,*", "base64"),
        ("data:image/tiff,II", "data:image/tiff"),
    ] {
        let warning = load(href, &options).unwrap_err().to_string();
        assert!(warning.contains(words), "{warning}");
    }
}

#[test]
fn a_foreign_object_is_a_warning_unless_it_has_a_fallback() {
    let warnings = |body: &str| parse_tree(svg(body).as_bytes(), &Options::default()).unwrap().1;
    assert_eq!(warnings("<foreignObject/><foreignObject/>"), [Warning::ForeignObject]);
    assert_eq!(warnings("<switch><foreignObject/></switch>"), [Warning::ForeignObject]);
    assert_eq!(warnings("<switch><foreignObject/><g/></switch>"), []);
}

#[test]
fn flowed_text_and_references_to_nothing_are_warnings() {
    let warnings = |body: &str| parse_tree(svg(body).as_bytes(), &Options::default()).unwrap().1;
    assert_eq!(warnings("<flowRoot><flowPara>a</flowPara></flowRoot>"), [Warning::FlowedText]);
    assert_eq!(warnings("<flowRoot> <flowPara/> </flowRoot><g id='a' fill='url(#b) red'/><use href='#a'/>"), []);
    for (body, reference) in [
        ("<use href='sprite.svg#a'/>", "sprite.svg#a"),
        ("<use href='#a'/>", "#a"),
        ("<g filter='url(#a)'/>", "#a"),
        ("<g style='fill:url(#a)'/>", "#a"),
    ] {
        assert_eq!(warnings(body), [Warning::MissingReference { reference: reference.to_owned() }]);
    }
}

#[test]
fn nothing_tells_what_exists_outside() {
    let (_root, options) = folders();
    for href in
        ["../art-secret/out.png", "../art-secret/none.png", "../art-secret/../art/in.png", "../none/../art/in.png"]
    {
        assert_eq!(load(href, &options), Err(Warning::RefusedImage { image: href.to_owned() }));
    }
    assert!(load("../art/in.png", &options).is_ok());
}

#[test]
fn a_nested_svg_reads_no_file_by_any_path() {
    let (root, options) = folders();
    for href in ["in.png", "../art-secret/out.png", &absolute(root.path(), "art/in.png")] {
        fs::write(root.path().join("art/outer.svg"), svg(&image(href))).unwrap();
        for outer in ["outer.svg", &data_url("image/svg+xml", svg(&image(href)).as_bytes())] {
            assert_eq!(load(outer, &options), Err(Warning::NestedFile { image: href.to_owned() }));
        }
    }
}

#[test]
fn a_filter_image_is_held_to_the_same_folders() {
    let ((_root, options), href) = (folders(), "../art-secret/out.png");
    let body = format!("<filter id='f'><feImage href='{href}'/></filter><path d='M0 0h9v9' filter='url(#f)'/>");
    let warnings = parse_tree(svg(&body).as_bytes(), &options).unwrap().1;
    assert_eq!(warnings, [Warning::RefusedImage { image: href.to_owned() }]);
}
