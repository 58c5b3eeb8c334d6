//! What is past a limit is refused before it expands, what is within it is drawn, and a render can be stopped.

use std::time::Duration;

use inkfold::cpu::CpuRenderer;
use inkfold::filters::Filter;
use inkfold::kurbo::{Affine, Circle, Rect};
use inkfold::peniko::{Color, Fill};
use inkfold::svg::{Document, Options};
use inkfold::{Limits, MaskKind, Part, Pattern, RenderError, RenderParams, Renderer, Scene};

use crate::support::{Backend, PLAIN, clip, fill, filled, scene};

const RECT: Rect = Rect::new(0.0, 0.0, 16.0, 16.0);
const RECT_TAG: &str = r#"<rect width="16" height="16"/>"#;

fn params() -> RenderParams {
    RenderParams::new(16, 16)
}

/// `levels` of parts, each of which `wrap` draws `copies` times in the next.
fn nested(levels: u32, copies: u32, wrap: fn(&mut Scene, &Part, f64)) -> Scene {
    (0..levels).fold(filled(RECT), |inner, _| {
        let inner = Part::from(inner);
        scene(|outer| (0..copies).for_each(|copy| wrap(outer, &inner, copy.into())))
    })
}

fn filtered(scene: &mut Scene, part: &Part, _: f64) {
    scene.draw_filtered(part, Filter::drop_shadow((0.0, 0.0), 0.0, Color::BLACK), Affine::IDENTITY);
}

/// No two copies can share a tile.
fn tiled(scene: &mut Scene, part: &Part, copy: f64) {
    let pattern = Pattern::new(part.clone(), RECT.inset(-copy / 16.0));
    scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, None, &RECT);
}

fn within_groups(levels: u32, push: fn(&mut Scene)) -> Scene {
    scene(|scene| {
        (0..levels).for_each(|_| push(scene));
        fill(scene, Color::WHITE, RECT);
        (0..levels).for_each(|_| scene.pop());
    })
}

fn clips(levels: u32) -> Scene {
    within_groups(levels, |scene| _ = clip(scene, Circle::new((8.0, 8.0), 7.0)))
}

fn layers(levels: u32) -> Scene {
    within_groups(levels, |scene| _ = scene.push_layer(1.0))
}

/// The name of the limit that refuses it.
fn refusal(backend: Backend, scene: &Scene, params: &RenderParams) -> Option<&'static str> {
    backend.try_draw(scene, params).err().map(|error| match error {
        RenderError::Limit { name, .. } => name,
        RenderError::ImageSize { .. } => "side",
        other => panic!("{other}"),
    })
}

type Lower = fn(&mut Limits, u64);

on_both_back_ends! {
    fn each_can_be_lowered_and_counts_what_parts_hold(backend) {
        let cases: [(&str, Lower, u64, Scene); 7] = [
            ("side", |limits, to| limits.side = to as u32, 16, nested(1, 1, filtered)),
            ("pixels", |limits, to| limits.pixels = to, 256, nested(1, 1, filtered)),
            ("nodes", |limits, to| limits.nodes = to, 1 + 3 + 9 + 9, nested(2, 3, filtered)),
            ("filters", |limits, to| limits.filters = to, 3 + 9, nested(2, 3, filtered)),
            ("clip_depth", |limits, to| limits.clip_depth = to, 5, scene(|scene| filtered(scene, &clips(5).into(), 0.0))),
            ("layer_depth", |limits, to| limits.layer_depth = to, 5, scene(|scene| tiled(scene, &layers(5).into(), 0.0))),
            ("offscreen_depth", |limits, to| limits.offscreen_depth = to, 3, nested(3, 1, tiled)),
        ];
        for (name, lower, needed, part) in cases {
            let placed = scene(|scene| _ = scene.place(&part.into(), Affine::IDENTITY));
            let mut params = params();
            lower(&mut params.limits, needed);
            assert_eq!(backend.draw(&placed, &params).at(8, 8), [255; 4], "{name}");
            lower(&mut params.limits, needed - 1);
            assert_eq!(refusal(backend, &placed, &params), Some(name));
        }
    }

    fn passes_inherit_the_limit_on_work(backend) {
        let mut params = params();
        params.limits.offscreen_work = 100_000;
        assert_eq!(refusal(backend, &nested(1, 3, tiled), &params), None);
        assert_eq!(refusal(backend, &nested(2, 3, tiled), &params), Some("offscreen_work"));
    }

    fn what_is_past_the_defaults_is_refused(backend) {
        // Each level is drawn at twice the size of the last.
        let magnified = |scene: &mut Scene, part: &Part, _| {
            let turned = Affine::rotate(0.7).pre_scale(1.5);
            scene.fill(Fill::NonZero, Affine::IDENTITY, &Pattern::new(part.clone(), RECT), Some(turned), &RECT);
        };
        for (name, scene) in [
            ("nodes", nested(30, 10, filtered)),
            ("filters", nested(7, 10, filtered)),
            ("offscreen_work", nested(30, 10, tiled)),
            ("offscreen_work", nested(30, 2, tiled)),
            ("offscreen_work", nested(30, 1, magnified)),
            ("offscreen_depth", nested(65, 1, filtered)),
            ("clip_depth", clips((1 << 17) + 1)),
            ("layer_depth", layers(4097)),
        ] {
            assert_eq!(refusal(backend, &scene, &params()), Some(name));
        }
        assert_eq!(refusal(backend, &Scene::new(), &RenderParams::new(1 << 20, 4097)), Some("pixels"));
    }

    fn the_deepest_nesting_is_drawn_on_a_small_stack(backend) {
        let masked = scene(|scene| {
            (0..1024).for_each(|_| _ = scene.push_layer(1.0));
            fill(scene, Color::WHITE, RECT);
            for _ in 0..1024 {
                scene.push_mask(MaskKind::Luminance);
                fill(scene, Color::WHITE, RECT);
                (0..2).for_each(|_| scene.pop());
            }
        });
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" fill="white"><mask id="m" maskUnits="userSpaceOnUse">{RECT_TAG}</mask>{}{RECT_TAG}{}</svg>"#,
            r#"<g opacity=".999" mask="url(#m)">"#.repeat(1020),
            "</g>".repeat(1020),
        );
        let groups = Document::parse(svg.as_bytes(), &Options::default()).unwrap().scene;
        assert!(groups.extent().layer_depth > 1020);
        // A software adapter takes many seconds for more.
        let deep = if matches!(backend, Backend::Cpu) { 100_000 } else { 5000 };
        for scene in [nested(64, 1, filtered), nested(64, 1, tiled), clips(deep), layers(4096), masked, groups] {
            // Half of what a thread has by default.
            let small = std::thread::Builder::new().stack_size(1 << 20);
            let picture = small.spawn(move || backend.draw(&scene, &params())).unwrap().join().unwrap();
            assert_eq!(picture.at(8, 8), [255; 4]);
        }
    }

    fn a_cancelled_render_stops_and_the_next_is_whole(backend) {
        let mut renderer: Renderer = match backend {
            Backend::Cpu => CpuRenderer::new().into(),
            Backend::Gpu => PLAIN.new_renderer().into(),
        };
        let token = renderer.cancel_token();
        let veils = scene(|scene| (0..500).for_each(|_| _ = fill(scene, Color::WHITE.with_alpha(0.5), RECT)));
        let whole = renderer.render(&veils, &params()).unwrap();
        // 100,000 passes, or billions of pixels blended.
        let mut slow = vec![(nested(5, 10, tiled), params())];
        slow.extend(matches!(backend, Backend::Cpu).then(|| (veils.clone(), RenderParams::new(8192, 8192).with_view(Affine::scale(512.0)))));
        for (scene, params) in slow {
            let stopped = std::thread::scope(|scope| {
                scope.spawn(|| {
                    std::thread::sleep(Duration::from_millis(50));
                    token.cancel();
                });
                renderer.render(&scene, &params).err()
            });
            assert!(matches!(stopped, Some(RenderError::Cancelled)), "{stopped:?}");
            token.reset();
        }
        let mut bands = 0;
        let stopped = renderer.render_bands(&veils, &params(), 4, |_, _| {
            bands += 1;
            token.cancel();
            Ok(())
        });
        assert!(matches!(stopped, Err(RenderError::Cancelled)) && bands == 1);
        token.reset();
        assert!(renderer.render(&veils, &params()).unwrap() == whole);
    }
}

#[test]
fn deep_layers_on_a_wide_image_are_drawn_in_halves() {
    let wide = RenderParams::new(4096, 2).with_view(Affine::scale(256.0));
    assert!(Backend::Cpu.draw(&layers(1100), &wide).pixels.iter().all(|pixel| *pixel == [255; 4]));
}
