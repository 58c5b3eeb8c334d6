//! The Rust in the manual compiles: each of its lines stands here.

use std::error::Error;

#[rustfmt::skip]
#[expect(dead_code, unused_variables, reason = "it is only compiled")]
mod examples {
    use super::Error;
    use inkfold::kurbo::{Affine, Circle};
    use inkfold::peniko::{Fill, color::palette::css};
    use inkfold::svg::Warning;
    use inkfold::wgpu::{CommandEncoder, Device, Queue, RenderPass, TextureFormat, TextureView};
    use inkfold::{Backend, RenderParams, Renderer, Scene};
    use inkfold_golden::{Golden, Svg, Tolerance, assert_golden};

    fn library(width: u32, height: u32) -> Result<(), Box<dyn Error>> {
        let mut scene = Scene::new();
        scene.fill(Fill::NonZero, Affine::IDENTITY, css::TEAL, None, &Circle::new((32.0, 32.0), 24.0));
        let image = Renderer::new(Backend::Auto)?.render(&scene, &RenderParams::new(64, 64))?;

        let dots = [Circle::new((8.0, 8.0), 2.0)];
        scene.draw_each(&dots, |scene, dot| {
            scene.fill(Fill::NonZero, Affine::IDENTITY, css::TEAL, None, dot);
        });

        let mut limits = inkfold::Limits::default();
        limits.pixels = 4096 * 4096;
        let params = inkfold::RenderParams::new(width, height).with_limits(limits);

        let mut options = inkfold::svg::Options::default();
        options.limits.bytes = 10 << 20;
        options.limits.elements = 50_000;
        Ok(())
    }

    fn embedding(
        (device, queue, mut encoder): (Device, Queue, CommandEncoder),
        (texture_view, surface_format, mut render_pass): (TextureView, TextureFormat, RenderPass<'_>),
        (scene, params): (Scene, RenderParams),
    ) -> Result<(), Box<dyn Error>> {
        let mut renderer = inkfold::gpu::GpuRenderer::new(&device, &queue, None)?;
        renderer.record(&mut encoder, &scene, &params, &texture_view)?;

        let mut canvas = inkfold::gpu::Canvas::new(&device, surface_format)?;
        renderer.prepare(&mut encoder, &scene, &params, &mut canvas)?;
        canvas.paint(&mut render_pass);
        Ok(())
    }

    fn goldens(badge_scene: fn() -> Scene, screenshot: fn() -> inkfold::image::RgbaImage) {
        assert_golden("logo", Svg::file("assets/logo.svg"));
        assert_golden("badge", (&badge_scene(), [64, 64]));
        assert_golden("icons/save", Svg::file("assets/save.svg"));
        Golden::new("window").tolerance(Tolerance::new(2, 10)).assert(screenshot());
        let chart = Svg::file("chart.svg").allow(|warning| matches!(warning, Warning::UnknownFamily { .. }));
    }
}

#[test]
fn every_statement_in_the_manual_is_compiled() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let docs = root.join("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let pages = docs.chain([root.join("README.md"), root.join("golden/README.md")]);
    let mut count = 0;
    for page in pages.filter(|page| page.extension().is_some_and(|it| it == "md")) {
        let text = std::fs::read_to_string(&page).unwrap();
        for line in text.split("```rust").skip(1).flat_map(|block| block.split("```").next().unwrap().lines()) {
            let code = line.split("//").next().unwrap().trim();
            if !code.starts_with("use ") && !code.starts_with("fn ") {
                assert!(include_str!("manual.rs").contains(code), "{}: {code}", page.display());
                count += 1;
            }
        }
    }
    assert!(count > 20);
}
