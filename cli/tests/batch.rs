//! Batches, fonts, and the files that the program lets an SVG read.

use std::fs;
use std::process::{Command, Stdio};

use inkfold::image::{self, RgbaImage};

struct Folder(tempfile::TempDir);

impl Folder {
    /// Each file is an SVG with the given body.
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, body) in files {
            folder.write(
                name,
                format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="1in" height="20">{body}</svg>"#),
            );
        }
        folder
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// The exit status, and all that was printed. `in.svg`, if there is one, is standard input.
    fn run(&self, arguments: &str) -> (i32, String) {
        let output = Command::new(env!("CARGO_BIN_EXE_inkfold"))
            .current_dir(self.0.path())
            .arg("--skip-system-fonts")
            .args(arguments.split(' '))
            .stdin(fs::File::open(self.0.path().join("in.svg")).map_or(Stdio::null(), Stdio::from))
            .output()
            .unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn expect(&self, arguments: &str, status: i32, words: &[&str]) {
        let printed = self.run(arguments);
        assert!(printed.0 == status && words.iter().all(|words| printed.1.contains(words)), "{printed:?}");
    }

    fn image(&self, name: &str) -> RgbaImage {
        image::open(self.0.path().join(name)).unwrap().into_rgba8()
    }

    fn convert(&self, arguments: &str) -> RgbaImage {
        assert_eq!(self.run(&format!("{arguments} -o out.png")), (0, String::new()));
        self.image("out.png")
    }

    fn has(&self, name: &str) -> bool {
        self.0.path().join(name).exists()
    }
}

const SQUARE: &str = r#"<rect width="9" height="9" fill="red"/>"#;

#[test]
fn a_batch_keeps_trees_and_goes_on_past_bad_files() {
    let folder =
        Folder::with(&[("art/a.svg", "<"), ("art/deep/b.v2.SVG", SQUARE), ("art/notes.txt", ""), ("x/c.svg", "")]);
    folder.expect("--out-dir out art missing.svg x/c.svg", 1, &["a.svg: ", "missing.svg: ", "2 converted, 2 failed\n"]);
    assert!(folder.image("out/deep/b.v2.png") == folder.convert("art/deep/b.v2.SVG"));
    assert!(folder.has("out/c.png") && !folder.has("out/a.png") && !folder.has("out/notes.png"));
    assert_eq!(folder.run("--quiet --out-dir out x"), (0, String::new()));
    folder.expect("--quiet --out-dir again out", 1, &["no .svg"]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_batch_on_the_gpu_draws_the_same() {
    let folder = Folder::with(&["a/1.svg", "a/2.svg", "a/3.svg", "a/4.svg", "a/5.svg"].map(|name| (name, SQUARE)));
    folder.expect("--backend gpu --out-dir out a", 0, &["5 converted"]);
    assert!((1..=5).all(|number| folder.image(&format!("out/{number}.png")) == folder.convert("a/1.svg")));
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
        assert!(!folder.has("out") && fs::read(folder.0.path().join("a/x.svg")).unwrap().starts_with(b"<svg"));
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
    let hack = folder.convert("hack.svg");
    assert!(folder.convert("in.svg --font-family Hack --font-size 16") == hack && folder.convert("in.svg") != hack);
    assert!(folder.convert("serif.svg --serif-family Hack") == hack);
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
    let (plain, set) = (folder.convert("in.svg"), folder.convert("in.svg --dpi 50 --languages fr,de"));
    assert_eq!([(plain.width(), plain[(1, 1)][3]), (set.width(), set[(1, 1)][3])], [(96, 0), (50, 255)]);
}
