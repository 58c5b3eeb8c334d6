//! The program, as a user runs it on one file.

mod common;

use std::process::Stdio;

use inkfold::image::{self, GenericImageView, RgbaImage};

use crate::common::Folder;

const SVG: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="20" height="20" fill="red"/></svg>"#;
const SAMPLE: &str = include_str!("../../examples/sample.svg");

fn holding(svg: &str) -> Folder {
    let folder = Folder::with(&[]);
    folder.write("in.svg", svg);
    folder
}

#[test]
fn sizes_follow_the_options() {
    for (options, size) in
        [("", (40, 20)), ("-w 100", (100, 50)), ("-h 7", (14, 7)), ("-a -w 100 -h 10", (20, 10)), ("-z 0.33", (14, 7))]
    {
        assert_eq!(holding(SVG).convert(options).dimensions(), size, "{options}");
    }
}

#[test]
fn the_background_lies_behind_the_picture() {
    let [plain, backed] =
        ["--backend cpu", "--background #00f --antialias fast"].map(|options| holding(SVG).convert(options));
    assert_eq!([plain[(5, 5)].0, plain[(30, 5)].0, backed[(30, 5)].0], [[255, 0, 0, 255], [0; 4], [0, 0, 255, 255]]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_draws_the_same() {
    assert!(holding(SVG).convert("--backend gpu -w 600") == holding(SVG).convert("-w 600"));
}

#[test]
fn streams_and_default_names_work() {
    let folder = holding(SVG);
    let by_name = cfg!(unix).then_some("in.svg /dev/stdout --perf");
    for arguments in ["- -", "-", "in.svg -c", "in.svg out.png -c", "- -c --perf"].into_iter().chain(by_name) {
        let piped = folder.command(arguments).output().unwrap().stdout;
        assert!(image::load_from_memory(&piped).unwrap().into_rgba8() == folder.convert(""), "{arguments}");
    }
    assert!(folder.run("in.svg").0 == 0 && folder.image("in.png") == folder.convert(""));
}

#[test]
fn threads_change_no_byte_and_compression_no_pixel() {
    let folder = holding(SAMPLE);
    let [one, three, fast, best] = ["--threads 1", "--threads 3", "--compression fast", "--compression best"]
        .map(|options| (folder.convert(&format!("-w 700 {options}")), folder.read("out.png")));
    assert!(one == three && fast.0 == one.0 && best.0 == one.0);
    assert!(best.1.len() < one.1.len() && one.1.len() < fast.1.len());
}

#[test]
fn regions_tile_the_image_even_where_they_overhang_it() {
    let folder = holding(SAMPLE);
    let whole = folder.convert("-w 301");
    for (x, y) in [(0, 0), (173, 0), (173, 117)] {
        let (width, height) = (173.min(301 - x), 117.min(whole.height() - y));
        assert!(
            folder.convert(&format!("-w 301 --region {x},{y},173,117")) == whole.view(x, y, width, height).to_image()
        );
    }
}

#[test]
fn the_png_is_srgb_and_has_a_density_only_when_one_is_given() {
    let folder = holding(SVG);
    let has = |chunk: &[u8]| folder.read("out.png").windows(chunk.len()).any(|bytes| bytes == chunk);
    folder.convert("");
    assert!(has(b"sRGB") && !has(b"pHYs"));
    folder.convert("--dpi 254");
    assert!(has(b"sRGB") && has(b"pHYs\0\0\x27\x10\0\0\x27\x10\x01"));
}

#[test]
fn a_failure_names_its_cause_and_loses_nothing() {
    let folder = holding(SVG);
    folder.write("out.png", "earlier");
    folder.write("bad.svg", "<svg");
    for (arguments, status, message) in [
        ("bad.svg out.png", 1, "bad.svg"),
        ("missing.svg out.png", 1, "missing.svg"),
        ("in.svg out.png -w 2000000", 1, "each side must be"),
        ("in.svg out.png -z 1e9", 1, "40000000000 × 20000000000 pixels"),
        ("in.svg out.png -z 1e99", 1, "4.0e100 × 2.0e100 pixels"),
        ("in.svg -o ./in.svg", 1, "overwrite the input"),
        ("in.svg nowhere/out.png", 1, "folder does not exist"),
        ("in.svg out.png --region 40,0,5,5", 1, "outside the image of 40 × 20"),
        ("in.svg out.png --export-id x", 1, "--query-all"),
        ("in.svg out.png --stylesheet no.css", 1, "no.css"),
        ("in.svg out.png --region 1,2,3", 2, "four whole numbers"),
        ("in.svg out.png -z 0", 2, "above 0"),
    ] {
        folder.expect(arguments, status, &[message]);
        assert_eq!(
            (folder.read("out.png"), folder.read("in.svg"), folder.file_count()),
            ("earlier".into(), SVG.into(), 3)
        );
    }
}

#[test]
fn a_killed_run_leaves_the_folder_as_it_was() {
    let folder = holding(&SVG.replace("<rect", "<foreignObject/><rect"));
    folder.write("out.png", "earlier");
    let mut child = folder.command("in.svg out.png -w 90000").stderr(Stdio::piped()).spawn().unwrap();
    // The warning comes just before drawing starts.
    std::io::Read::read_exact(child.stderr.as_mut().unwrap(), &mut [0]).unwrap();
    std::thread::sleep(std::time::Duration::from_millis(100));
    child.kill().unwrap();
    assert!(!child.wait().unwrap().success());
    assert_eq!((folder.read("out.png"), folder.file_count()), ("earlier".into(), 2));
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    holding(SVG).expect("in.svg /dev/full", 1, &["No space left"]);
}

#[test]
fn an_image_that_the_input_shows_is_not_overwritten() {
    let folder = holding(&SVG.replace("<rect", r#"<image href="in.png"/><rect"#));
    RgbaImage::from_pixel(2, 2, [1, 2, 3, 255].into()).save(folder.path("in.png")).unwrap();
    folder.expect("in.svg", 1, &["overwrite an image"]);
    assert_eq!(folder.image("in.png").width(), 2);
}
