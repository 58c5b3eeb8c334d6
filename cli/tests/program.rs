//! The program, as a user runs it.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use inkfold::image::{self, RgbaImage};

const SVG: &str =
    r#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><rect width="20" height="20" fill="red"/></svg>"#;

fn folder() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.svg"), SVG).unwrap();
    folder
}

/// With every GPU driver out of sight, unless the arguments ask for the GPU.
fn run(folder: &Path, arguments: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_inkfold"));
    if !arguments.contains("gpu") {
        command.env("WGPU_BACKEND", "noop");
    }
    command
        .current_dir(folder)
        .args(arguments.split(' '))
        .stdin(fs::File::open(folder.join("in.svg")).unwrap())
        .output()
        .unwrap()
}

fn convert(options: &str) -> RgbaImage {
    let folder = folder();
    let output = run(folder.path(), format!("in.svg out.png {options}").trim());
    assert!(output.status.success() && output.stdout.is_empty(), "{output:?}");
    image::open(folder.path().join("out.png")).unwrap().into_rgba8()
}

#[test]
fn sizes_follow_the_options() {
    for (options, size) in
        [("", (40, 20)), ("-w 100", (100, 50)), ("-h 7", (14, 7)), ("-w 100 -h 10", (20, 10)), ("-z 0.33", (14, 7))]
    {
        assert_eq!(convert(options).dimensions(), size, "{options}");
    }
}

#[test]
fn the_background_lies_behind_the_picture() {
    let (plain, backed) = (convert("--backend cpu"), convert("--background #00f --antialias fast"));
    assert_eq!([plain[(5, 5)].0, plain[(30, 5)].0, backed[(30, 5)].0], [[255, 0, 0, 255], [0; 4], [0, 0, 255, 255]]);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_draws_the_same() {
    assert!(convert("--backend gpu -w 90") == convert("-w 90"));
}

#[test]
fn streams_and_default_names_work() {
    let folder = folder();
    assert!(image::load_from_memory(&run(folder.path(), "- -").stdout).unwrap().into_rgba8() == convert(""));
    assert!(run(folder.path(), "in.svg").status.success() && folder.path().join("in.png").exists());
}

#[test]
fn the_sample_converts_silently_without_a_gpu() {
    let folder = folder();
    fs::copy(Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples/sample.svg"), folder.path().join("in.svg"))
        .unwrap();
    let output = run(folder.path(), "in.svg -o out.png");
    assert!(output.status.success() && output.stdout.is_empty() && output.stderr.is_empty(), "{output:?}");
}

#[test]
fn a_failure_names_its_cause_and_loses_nothing() {
    let folder = folder();
    fs::write(folder.path().join("out.png"), "earlier").unwrap();
    fs::write(folder.path().join("bad.svg"), "<svg").unwrap();
    for (arguments, status, message) in [
        ("bad.svg out.png", 1, "bad.svg"),
        ("missing.svg out.png", 1, "missing.svg"),
        ("in.svg out.png -w 2000000", 1, "each side must be"),
        ("in.svg out.png -z 1e9", 1, "40000000000 × 20000000000 pixels"),
        ("in.svg out.png -z 1e99", 1, "4.0e100 × 2.0e100 pixels"),
        ("in.svg -o ./in.svg", 1, "overwrite the input"),
        ("in.svg out.png -z 0", 2, "above 0"),
    ] {
        let output = run(folder.path(), arguments);
        assert!(
            output.status.code() == Some(status) && String::from_utf8_lossy(&output.stderr).contains(message),
            "{output:?}"
        );
        assert_eq!(fs::read_to_string(folder.path().join("out.png")).unwrap(), "earlier");
        assert_eq!(fs::read_to_string(folder.path().join("in.svg")).unwrap(), SVG);
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
    }
}

#[test]
fn an_image_that_the_input_shows_is_not_overwritten() {
    let folder = folder();
    RgbaImage::from_pixel(2, 2, [1, 2, 3, 255].into()).save(folder.path().join("in.png")).unwrap();
    fs::write(folder.path().join("in.svg"), SVG.replace("<rect", r#"<image href="in.png"/><rect"#)).unwrap();
    let output = run(folder.path(), "in.svg");
    assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("overwrite an image"));
    assert_eq!(image::open(folder.path().join("in.png")).unwrap().width(), 2);
}
