//! The kit as a test's author meets it, in folders of its own.

use std::fs;
use std::path::Path;
use std::process::{Command, Output, Stdio};

use image::{DynamicImage, Rgba, RgbaImage};
use inkfold::kurbo::{Affine, Rect};
use inkfold::peniko::{Color, Fill};
use inkfold::svg::{FontSources, Warning};
use inkfold::{Region, RenderParams, Scene};
use inkfold_golden::{Cause, Failure, Golden, GoldenError, Mismatch, Svg, Tolerance, Update, assert_golden};
use tempfile::{TempDir, tempdir};

const GREY: [u8; 4] = [100, 100, 100, 255];
const REPORT: &str = "golden-report.html";

/// Whatever the environment asks for.
fn golden(dir: &TempDir, name: &str) -> Golden {
    Golden::new(name).dir(dir.path()).on_gpu(false).update(Update::Never)
}

fn stored(dir: &TempDir, name: &str, image: &RgbaImage) -> Golden {
    golden(dir, name).update(Update::All).assert(image);
    golden(dir, name)
}

fn plain(color: [u8; 4]) -> RgbaImage {
    RgbaImage::from_pixel(100, 50, Rgba(color))
}

/// Grey, with red raised by the given levels at the given pixels.
fn spotted(spots: impl IntoIterator<Item = (u32, u32, u8)>) -> RgbaImage {
    let mut image = plain(GREY);
    spots.into_iter().for_each(|(x, y, levels)| image[(x, y)][0] += levels);
    image
}

fn grey_scene() -> Scene {
    let mut scene = Scene::new();
    scene.fill(Fill::NonZero, Affine::IDENTITY, Color::from_rgb8(100, 100, 100), None, &Rect::new(0., 0., 100., 50.));
    scene
}

#[track_caller]
fn failure(result: Result<(), GoldenError>) -> Failure {
    match result {
        Err(GoldenError::Failed(failure)) => *failure,
        other => panic!("expected a failure, and got {other:?}"),
    }
}

#[track_caller]
fn mismatch(result: Result<(), GoldenError>) -> Mismatch {
    match failure(result).cause {
        Cause::Pixels(mismatch) => mismatch,
        other => panic!("expected a mismatch, and got {other:?}"),
    }
}

fn listing(dir: &Path) -> Vec<String> {
    let names = fs::read_dir(dir).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let mut names: Vec<_> = names.filter(|name| name != ".failures").collect();
    names.sort();
    names
}

#[test]
fn a_golden_fails_until_it_is_written_and_then_leaves_nothing_behind() {
    let dir = tempdir().unwrap();
    let golden = golden(&dir, "a/b1.5");
    assert!(matches!(failure(golden.check(plain(GREY))).cause, Cause::Missing));
    assert_eq!(listing(&dir.path().join("a")), ["b1.5.new.png"]);

    golden.clone().update(Update::Failing).assert(plain(GREY));
    let failed = failure(golden.check(spotted([(1, 2, 9)])));
    assert_eq!(listing(&dir.path().join("a")), ["b1.5.diff.png", "b1.5.new.png", "b1.5.png"]);
    assert_eq!(image::open(failed.new).unwrap().into_rgba8(), spotted([(1, 2, 9)]));
    assert_eq!(image::open(failed.diff.unwrap()).unwrap().into_rgba8()[(1, 2)].0, [230, 0, 60, 255]);

    let resized = failure(golden.check(RgbaImage::new(50, 100)));
    assert!(matches!(resized.cause, Cause::Size { expected: [100, 50], actual: [50, 100] }));
    assert_eq!(listing(&dir.path().join("a")), ["b1.5.new.png", "b1.5.png"]);

    golden.assert(plain(GREY));
    assert_eq!([listing(dir.path()), listing(&dir.path().join("a"))], [["a"], ["b1.5.png"]]);
}

#[test]
fn a_golden_that_passes_is_rewritten_only_by_force() {
    let dir = tempdir().unwrap();
    let (exact, near) = (stored(&dir, "a", &plain(GREY)), spotted([(0, 0, 1)]));
    let loose = exact.clone().tolerance(Tolerance::new(1, 0));
    loose.clone().update(Update::Failing).assert(&near);
    exact.assert(plain(GREY));
    loose.update(Update::All).assert(&near);
    exact.assert(&near);
}

/// Each suggestion passes, and fails with one less.
#[track_caller]
fn assert_suggestions_are_least(golden: &Golden, image: &RgbaImage) {
    let [by_level, by_count] = mismatch(golden.check(image)).would_pass;
    let passes = |level, pixels| golden.clone().tolerance(Tolerance::new(level, pixels)).check(image).is_ok();
    assert!(passes(by_level.level, by_level.pixels) && !passes(by_level.level - 1, by_level.pixels));
    assert!(passes(by_count.level, by_count.pixels) && !passes(by_count.level, by_count.pixels - 1));
}

#[test]
fn a_failure_says_where_how_much_and_what_would_pass() {
    let dir = tempdir().unwrap();
    let golden = stored(&dir, "a", &plain(GREY)).tolerance(Tolerance::new(2, 1));
    let image = spotted([(0, 0, 2), (30, 4, 7), (10, 9, 50), (12, 20, 3)]);
    assert_eq!(mismatch(golden.check(&image)).bounds, Region { x: 10, y: 4, width: 21, height: 17 });
    let message = golden.check(&image).unwrap_err().to_string();
    for part in ["over level 2: 3,", "level 50 at (10, 9)", "Tolerance::new(7, 1) or Tolerance::new(2, 3)"] {
        assert!(message.contains(part), "{message}");
    }
    assert_suggestions_are_least(&golden, &image);
}

#[test]
fn colour_counts_as_much_as_it_shows() {
    let dir = tempdir().unwrap();
    stored(&dir, "clear", &plain([255, 0, 9, 0])).assert(plain([0; 4]));
    assert_eq!(mismatch(stored(&dir, "faint", &plain([255, 0, 0, 1])).check(plain([250, 0, 0, 1]))).worst, 1);
    assert_eq!(mismatch(stored(&dir, "fifth", &plain([255, 0, 0, 51])).check(plain([0, 0, 0, 51]))).worst, 51);
    assert_eq!(mismatch(stored(&dir, "black", &plain([0; 4])).check(plain([0, 0, 0, 255]))).worst, 255);
}

#[test]
fn a_golden_may_be_saved_as_any_kind_of_png() {
    let dir = tempdir().unwrap();
    let (golden, path) = (golden(&dir, "a"), dir.path().join("a.png"));
    let ramp = DynamicImage::from(RgbaImage::from_fn(256, 1, |x, _| Rgba([x as u8, x as u8, x as u8, 255])));
    for saved in [ramp.to_rgb8().into(), ramp.to_luma8().into(), DynamicImage::from(ramp.to_rgba16())] {
        saved.save(&path).unwrap();
        golden.assert(&ramp);
        golden.assert(&saved);
    }
    let mut encoder = png::Encoder::new(fs::File::create(&path).unwrap(), 2, 1);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_depth(png::BitDepth::One);
    encoder.set_palette(&[1, 2, 3, 4, 5, 6]);
    encoder.set_trns(&[128]);
    encoder.write_header().unwrap().write_image_data(&[0b0100_0000]).unwrap();
    golden.assert(RgbaImage::from_raw(2, 1, vec![1, 2, 3, 128, 4, 5, 6, 255]).unwrap());
}

#[test]
fn a_damaged_golden_is_named_and_can_be_replaced() {
    let dir = tempdir().unwrap();
    let (golden, path) = (stored(&dir, "a", &plain(GREY)), dir.path().join("a.png"));
    let whole = fs::read(&path).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    let pointer = b"version https://git-lfs.github.com/spec/v1";
    for (bytes, reason) in [(&[][..], ""), (&whole[..whole.len() / 2], ""), (&flipped, ""), (pointer, "git lfs pull")] {
        fs::write(&path, bytes).unwrap();
        assert!(matches!(failure(golden.check(plain(GREY))).cause, Cause::Damaged(why) if why.contains(reason)));
    }
    golden.update(Update::Failing).assert(plain(GREY));
    assert_eq!(fs::read(&path).unwrap(), whole);
}

#[test]
fn bad_names_and_empty_images_write_nothing() {
    let dir = tempdir().unwrap();
    let absolute = dir.path().join("a").display().to_string();
    let writing = |name: &str| golden(&dir, name).dir(dir.path().join("inner")).update(Update::All);
    for name in ["", ".", "../a", "a/../../b", &absolute, "a/", "a//b", "..\\a", "a\0", "a.new", "a.DIFF", "a.gpu"] {
        assert!(matches!(writing(name).check(plain(GREY)), Err(GoldenError::Name { .. })), "{name:?}");
    }
    assert!(matches!(writing("a").check(RgbaImage::new(0, 3)), Err(GoldenError::EmptyImage)));
    assert!(matches!(writing("a").check((&Scene::new(), [0, 3])), Err(GoldenError::Render(_))));
    assert!(listing(dir.path()).is_empty());
}

#[test]
fn a_failure_that_cannot_be_saved_is_still_described() {
    let dir = tempdir().unwrap();
    let golden = stored(&dir, "a", &plain(GREY));
    fs::create_dir(dir.path().join("a.new.png")).unwrap();
    let message = golden.check(spotted([(3, 4, 5)])).unwrap_err().to_string();
    assert!(message.contains("level 5 at (3, 4)") && message.contains("was not saved"), "{message}");
}

#[test]
fn scenes_and_svg_are_drawn_at_the_size_asked_for() {
    let dir = tempdir().unwrap();
    let golden = stored(&dir, "a", &plain(GREY));
    golden.assert((&grey_scene(), [100, 50]));
    golden.assert((&Scene::new(), RenderParams::new(100, 50).with_background(Color::from_rgb8(100, 100, 100))));
    let svg = r##"<svg xmlns="http://www.w3.org/2000/svg" width="200" height="100"><path d="M0 0H200V100H0" fill="#646464"/></svg>"##;
    golden.assert(Svg::new(svg).scale(0.5));
    assert!(matches!(failure(golden.check(Svg::new(svg).scale(1.1))).cause, Cause::Size { actual: [220, 110], .. }));
    assert!(matches!(golden.check(Svg::new("<svg")), Err(GoldenError::Svg(_))));
}

#[test]
fn an_svg_warning_fails_even_an_update_unless_it_is_allowed() {
    let dir = tempdir().unwrap();
    let (golden, path) = (golden(&dir, "a").update(Update::Failing), dir.path().join("a.svg"));
    let svg = r#"<svg xmlns="http://www.w3.org/2000/svg" width="100" height="50"><image href="photo.png"/></svg>"#;
    fs::write(&path, svg).unwrap();
    let error = golden.check(Svg::file(&path)).unwrap_err();
    assert!(matches!(error, GoldenError::Warnings(_)) && error.to_string().contains("photo.png"), "{error}");
    assert_eq!(listing(dir.path()), ["a.svg"]);
    golden.assert(Svg::file(&path).allow(|warning| matches!(warning, Warning::UnreadableImage { .. })));

    stored(&dir, "photo", &plain(GREY)).assert(Svg::file(&path));
}

#[test]
fn text_fails_only_for_a_font_that_is_not_there() {
    let dir = tempdir().unwrap();
    let golden = golden(&dir, "a").update(Update::Failing);
    let text = |family: &str| {
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20"><text y="15" font-family="{family}">a</text></svg>"#
        )
    };
    golden.assert(Svg::new(&text("Arial, sans-serif")));
    assert!(golden.check(Svg::new(&text("Arial"))).unwrap_err().to_string().contains("Arial"));

    let mut sources = FontSources::default();
    sources.files.push(dir.path().join("absent.ttf"));
    let error = golden.check(Svg::new(&text("Hack")).options(|options| options.fonts = sources.into())).unwrap_err();
    assert!(matches!(error, GoldenError::Warnings(all) if matches!(all[..], [Warning::UnreadableFont { .. }])));
}

#[test]
fn a_gpu_gets_the_promised_allowance_and_no_more() {
    let dir = tempdir().unwrap();
    let gpu = stored(&dir, "a", &plain(GREY)).on_gpu(true);
    gpu.assert(plain([104, 96, 100, 255]));
    gpu.clone().tolerance(Tolerance::new(3, 0)).assert(plain([107, 100, 100, 255]));
    // One pixel in a thousand, each of which moves a mean by 16.
    let strays = |count: u32| spotted((0..count).map(|index| (5 + 5 * index, 7, 144)));
    gpu.assert(strays(5));
    assert_eq!(mismatch(gpu.check(strays(6))).blocks, 0);
    assert_eq!(mismatch(gpu.check(spotted([(7, 7, 145)]))).blocks, 9);
    assert_eq!(mismatch(gpu.check(spotted([(99, 49, 145)]))).blocks, 1);
    for image in [strays(9), spotted([(7, 7, 150), (8, 7, 150)]), plain([105, 100, 100, 255])] {
        assert_suggestions_are_least(&gpu, &image);
    }
}

#[test]
fn a_gpu_writes_no_golden_and_keeps_its_failures_apart() {
    let dir = tempdir().unwrap();
    let cpu = stored(&dir, "a", &plain(GREY));
    for name in ["a", "b"] {
        assert!(failure(golden(&dir, name).on_gpu(true).update(Update::All).check(plain([0; 4]))).on_gpu);
    }
    cpu.assert(plain(GREY));
    assert_eq!(listing(dir.path()), ["a.gpu.diff.png", "a.gpu.new.png", "a.png", "b.gpu.new.png", REPORT]);
}

#[test]
#[cfg(not(feature = "gpu"))]
fn the_gpu_needs_its_feature() {
    let result = golden(&tempdir().unwrap(), "a").on_gpu(true).check((&grey_scene(), [1, 1]));
    assert!(matches!(result, Err(GoldenError::NoGpuFeature)));
}

#[test]
#[cfg(unix)]
fn the_page_lists_what_still_fails_and_keeps_names_as_text() {
    let dir = tempdir().unwrap();
    let page = || fs::read_to_string(dir.path().join(REPORT)).unwrap();
    let goldens = ["<b>\"bold\"</b> & co", "second", "third"].map(|name| stored(&dir, name, &plain(GREY)));
    let failures = goldens.each_ref().map(|golden| failure(golden.check(plain([0; 4]))));
    assert!(page().contains("<h2>&lt;b&gt;&quot;bold&quot;&lt;/b&gt; &amp; co</h2>") && !page().contains("<b>"));
    assert_eq!([page().matches("src=").count(), page().matches("src=\"data:image/png").count()], [9, 9]);

    fs::rename(&failures[2].new, &failures[2].golden).unwrap();
    goldens[0].assert(plain(GREY));
    assert!(page().contains("<h1>1 failed golden</h1><section><h2>second</h2>"));
}

#[test]
fn a_full_page_still_names_every_failure() {
    let dir = tempdir().unwrap();
    (0..203).for_each(|index| _ = failure(golden(&dir, &index.to_string()).check(RgbaImage::new(1, 1))));
    let page = fs::read_to_string(dir.path().join(REPORT)).unwrap();
    assert_eq!([page.matches("<h2>").count(), page.matches("<img").count()], [203, 200]);
}

/// Runs the current test again in a process of its own, with `dir` as the crate under test.
fn child(dir: &TempDir, name: &str, variables: &[(&str, &str)]) -> std::process::Child {
    Command::new(std::env::current_exe().unwrap())
        .args(["--exact", std::thread::current().name().unwrap(), "--nocapture"])
        .env_remove("UPDATE_SNAPSHOTS")
        .env_remove("INKFOLD_GOLDEN_BACKEND")
        .env("CARGO_MANIFEST_DIR", dir.path())
        .env("CHILD_GOLDEN", name)
        .envs(variables.iter().copied())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap()
}

#[test]
fn the_environment_steers_a_run_and_a_panic_points_at_the_caller() {
    let line = line!() + 2;
    if let Ok(name) = std::env::var("CHILD_GOLDEN") {
        return assert_golden(name, plain(GREY));
    }
    let dir = tempdir().unwrap();
    let run = |variables: &[(&str, &str)]| {
        let Output { status, stderr, .. } = child(&dir, "a", variables).wait_with_output().unwrap();
        if status.success() { Ok(()) } else { Err(String::from_utf8(stderr).unwrap()) }
    };
    assert!(run(&[]).unwrap_err().contains(&format!("panicked at {}:{line}:", file!())));
    assert!(run(&[("UPDATE_SNAPSHOTS", "0")]).unwrap_err().contains("has no golden"));
    assert!(run(&[("UPDATE_SNAPSHOTS", "maybe")]).unwrap_err().contains("it must be 0, 1 or force"));
    assert!(run(&[("INKFOLD_GOLDEN_BACKEND", "gup")]).unwrap_err().contains("it must be cpu or gpu"));
    let on_gpu = run(&[("INKFOLD_GOLDEN_BACKEND", "gpu"), ("UPDATE_SNAPSHOTS", "1")]);
    assert!(on_gpu.unwrap_err().contains("on the GPU has no golden"));
    assert_eq!([run(&[("UPDATE_SNAPSHOTS", "1")]), run(&[("INKFOLD_GOLDEN_BACKEND", "gpu")])], [Ok(()), Ok(())]);
    assert_eq!(listing(&dir.path().join("tests/snapshots")), ["a.png"]);
}

#[test]
fn threads_in_several_processes_share_goldens_and_one_page() {
    if let Ok(process) = std::env::var("CHILD_GOLDEN") {
        return std::thread::scope(|scope| {
            for thread in 0..4 {
                let own = Golden::new(format!("{process}/{thread}"));
                scope.spawn(move || {
                    Golden::new("shared").update(Update::All).assert(plain(GREY));
                    assert_golden("shared", plain(GREY));
                    failure(own.check(plain(GREY))).report.unwrap();
                    if thread == 0 {
                        own.update(Update::Failing).assert(plain(GREY));
                    }
                });
            }
        });
    }
    let dir = tempdir().unwrap();
    for child in ["a", "b", "c", "d", "e", "f"].map(|name| child(&dir, name, &[])) {
        let output = child.wait_with_output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
    let page = fs::read_to_string(dir.path().join("tests/snapshots").join(REPORT)).unwrap();
    assert_eq!(page.matches("<section>").count(), 6 * 3);
}
