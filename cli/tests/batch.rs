//! Batches, fonts, and the files that the program lets an SVG read.

mod common;

use crate::common::Folder;

const SQUARE: &str = r#"<rect width="9" height="9" fill="red"/>"#;

#[test]
fn a_batch_keeps_trees_and_goes_on_past_bad_files() {
    let folder =
        Folder::with(&[("art/a.svg", "<"), ("art/deep/b.v2.SVG", SQUARE), ("art/notes.txt", ""), ("x/c.svg", "")]);
    folder.expect("--out-dir out art missing.svg x/c.svg", 1, &["a.svg: ", "missing.svg: ", "2 converted, 2 failed\n"]);
    assert!(folder.image("out/deep/b.v2.png") == folder.convert_file("art/deep/b.v2.SVG"));
    assert!(folder.has("out/c.png") && !folder.has("out/a.png") && !folder.has("out/notes.png"));
    assert_eq!(folder.run("--quiet --out-dir out x"), (0, String::new()));
    folder.expect("--quiet --out-dir again out", 1, &["no .svg"]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_batch_on_the_gpu_draws_the_same() {
    let folder = Folder::with(&["a/1.svg", "a/2.svg", "a/3.svg", "a/4.svg", "a/5.svg"].map(|name| (name, SQUARE)));
    folder.expect("--backend gpu --out-dir out a", 0, &["5 converted"]);
    assert!((1..=5).all(|number| folder.image(&format!("out/{number}.png")) == folder.convert_file("a/1.svg")));
}

#[test]
fn bad_usage_writes_nothing() {
    let folder = Folder::with(&[("a/0.svg", ""), ("a/x.svg", ""), ("b/x.svgz", "")]);
    for (arguments, words) in [
        ("--out-dir out a b", "both be written to"),
        ("--out-dir out a -", "standard input"),
        ("--out-dir a/0.svg b", "not a folder"),
        ("--out-dir out --allow-dir nowhere a", "not a folder"),
        ("a out", "--out-dir"),
        ("a/0.svg a/x.svg", "--out-dir"),
        ("a/0.svg out more", "--out-dir"),
    ] {
        folder.expect(arguments, 2, &[words]);
        assert!(!folder.has("out") && folder.read("a/x.svg").starts_with(b"<svg"));
    }
}

#[test]
fn an_svg_reads_its_own_folder_and_those_that_are_named() {
    let image = |href: &str| format!(r#"<image href="{href}" width="9" height="9"/>"#);
    let folder =
        Folder::with(&[("in.svg", &image("art/own")), ("art/a.svg", &(image("own") + &image("../other/far")))]);
    // A file is found to be of no known type only once it is read.
    folder.write("art/own", "text");
    folder.write("other/far", "text");
    let [own, far] = ["own\" is left out: it is not PNG", "far\" is left out: it is not PNG"];
    folder.expect("art/a.svg", 0, &["a.svg: warning: ", own, "--allow-dir"]);
    folder.expect("art/a.svg --allow-dir other", 0, &[own, far]);
    folder.expect("art/a.svg --resources-dir other", 0, &[far]);
    folder.expect("- out.png", 0, &["--resources-dir"]);
    folder.expect("- out.png --resources-dir .", 0, &[own]);
    assert_eq!(folder.run("art/a.svg --quiet"), (0, String::new()));
}

#[test]
fn font_options_choose_the_font() {
    let folder = Folder::with(&[
        ("in.svg", r#"<text y="15">ab</text>"#),
        ("serif.svg", r#"<text y="15" font-family="serif" font-size="16">ab</text>"#),
        ("hack.svg", r#"<text y="15" font-family="Hack" font-size="16">ab</text>"#),
    ]);
    let hack = folder.convert_file("hack.svg");
    assert!(
        folder.convert_file("in.svg --font-family Hack --font-size 16") == hack
            && folder.convert_file("in.svg") != hack
    );
    assert!(folder.convert_file("serif.svg --serif-family Hack") == hack);
    folder.expect("in.svg --font-family Nowhere", 0, &["\"Nowhere\"", "--use-font-file"]);
    folder.expect("in.svg --use-font-file hack.svg", 0, &["no font was loaded from \"hack.svg\""]);

    folder.write("fonts/deep/mine.ttf", epaint_default_fonts::HACK_REGULAR);
    for source in ["--use-fonts-dir fonts", "--use-font-file fonts/deep/mine.ttf"] {
        folder.expect(&format!("--list-fonts {source}"), 0, &["monospace: Hack\n", "mine.ttf: 'Hack (English"]);
    }
}

#[test]
fn dpi_and_languages_reach_the_parser() {
    let folder = Folder::with(&[("in.svg", &format!(r#"<g systemLanguage="de">{SQUARE}</g>"#))]);
    let (plain, set) = (folder.convert_file("in.svg"), folder.convert_file("in.svg --dpi 50 --languages fr,de"));
    assert_eq!([(plain.width(), plain[(1, 1)][3]), (set.width(), set[(1, 1)][3])], [(96, 0), (50, 255)]);
}

#[test]
fn nothing_that_a_run_reads_is_overwritten() {
    let folder = Folder::with(&[("art/photo.svg", SQUARE), ("art/z.svg", r#"<image href="photo.png"/>"#)]);
    folder.expect("-w 7 art/photo.svg", 0, &[]);
    folder.expect("--out-dir art art", 1, &["photo.png", "in use", "1 converted, 1 failed"]);
    assert_eq!(folder.image("art/photo.png").width(), 7);
    folder.write("kept", "g{}");
    for option in ["--stylesheet", "--use-font-file"] {
        folder.expect(&format!("{option} kept art/photo.svg kept"), 1, &["in use"]);
    }
    assert_eq!(folder.read("kept"), b"g{}");
}

#[test]
fn an_image_that_is_cut_short_is_named() {
    let folder = Folder::with(&[("photo.svg", SQUARE), ("z.svg", r#"<image href="cut.png"/>"#)]);
    folder.expect("-w 700 photo.svg", 0, &[]);
    let whole = folder.read("photo.png");
    folder.write("cut.png", &whole[..whole.len() / 2]);
    folder.expect("z.svg", 0, &[r#"the image "cut.png" is left out"#]);
}
