//! Absurd sizes and numbers give the right picture or a clear error, through `Scene` and through SVG.

use inkfold::filters::{
    Channel, ColorMatrix, Effect, Filter, Input, Kernel, Light, Lighting, Noise, Reflection, Transfer,
};
use inkfold::kurbo::{Affine, BezPath, Cap, Circle, Line, QuadBez, Rect, Stroke, Vec2};
use inkfold::peniko::{Color, Fill, Gradient};
use inkfold::svg::{Document, Options};
use inkfold::{Part, Pattern, RenderError, RenderParams, Scene};

use crate::support::{BLUE, Backend, RED, clip, fill, filled, image, scene};

const RECT: Rect = Rect::new(0.0, 0.0, 16.0, 16.0);
const HUGE: Rect = Rect::new(-1e9, -1e9, 1e9, 1e9);
const WHITE: Result<[u8; 4], &str> = Ok([255; 4]);
const CLEAR: Result<[u8; 4], &str> = Ok([0; 4]);

fn params() -> RenderParams {
    RenderParams::new(16, 16)
}

/// Every pixel must be `expected`, or the error must hold its words.
#[track_caller]
fn expect(backend: Backend, scene: &Scene, expected: Result<[u8; 4], &str>, name: &str) {
    match (backend.try_draw(scene, &params()), expected) {
        (Ok(picture), Ok(color)) => assert_eq!(picture.pixels.iter().find(|pixel| **pixel != color), None, "{name}"),
        (Err(error), Err(words)) => assert!(error.to_string().contains(words), "{name}: {error}"),
        (drawn, _) => panic!("{name}: {:?}", drawn.map(|picture| picture.at(8, 8))),
    }
}

fn svg(body: &str) -> Scene {
    let text = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="16" height="16" fill="white">{body}</svg>"#);
    Document::parse(text.as_bytes(), &Options::default()).unwrap().scene
}

fn stroked(stroke: Stroke, shape: impl inkfold::kurbo::Shape) -> Scene {
    scene(|scene| _ = scene.stroke(&stroke, Affine::IDENTITY, Color::WHITE, None, &shape))
}

fn filtered(content: Rect, region: Option<Rect>, effect: Effect) -> Scene {
    let mut filter = Filter::new(region);
    filter.push(effect);
    scene(|scene| _ = scene.draw_filtered(&filled(content).into(), filter, Affine::IDENTITY))
}

/// `primitive` on a white square of 16 pixels, in a region of ±10⁹.
fn svg_filtered(primitive: &str) -> Scene {
    svg(&format!(
        r#"<filter id="f" filterUnits="userSpaceOnUse" x="-1e9" y="-1e9" width="2e9" height="2e9">{primitive}</filter>
        <rect width="16" height="16" filter="url(#f)"/>"#
    ))
}

fn noise(frequency: f64, octaves: u32) -> Effect {
    Effect::Noise(Noise { frequency: Vec2::splat(frequency), octaves, seed: 1, fractal: true, stitched: false })
}

fn lit(light: Light, height: f32) -> Effect {
    let lighting = Lighting { light, color: RED, height, reflection: Reflection::Diffuse, strength: 1.0 };
    Effect::Lighting { input: Input::Source, lighting }
}

type Calls = fn(&mut Scene, f64);

on_both_back_ends! {
    fn huge_shapes_and_strokes(backend) {
        let (line, dot) = (Line::new((-1e9, 8.0), (1e9, 8.0)), Circle::new((8.0, 8.0), 4.0));
        let dashes = |lengths: [f64; 2]| Stroke::new(99.0).with_caps(Cap::Butt).with_dashes(0.0, lengths);
        for (name, scene, expected) in [
            ("disc", filled(Circle::new((0.0, 0.0), 1e9)), WHITE),
            ("disc in SVG", svg(r#"<circle r="1e9"/>"#), WHITE),
            ("wide line", stroked(Stroke::new(1e9), Line::new((3.0, 4.0), (5.0, 9.0))), WHITE),
            ("wide circle", stroked(Stroke::new(1e9), dot), WHITE),
            ("wide dashes", stroked(Stroke::new(1e9).with_dashes(0.0, [1.0, 1.0]), dot), WHITE),
            ("wide in SVG", svg(r#"<path d="M3 4Q9 0 5 9" stroke="white" stroke-width="1e9" stroke-linecap="round"/>"#), WHITE),
            ("fine dashes", stroked(dashes([1e-6; 2]), line), Err("dashes in view")),
            ("fine dashes out of view", stroked(dashes([1e-6; 2]), line + Vec2::new(0.0, 999.0)), CLEAR),
            ("fine dashes in SVG", svg(r#"<path d="M0 8H1e9" stroke="white" stroke-dasharray="1e-6"/>"#), Err("dashes in view")),
            ("soft shadow", scene(|scene| _ = scene.draw_box_shadow(Affine::IDENTITY, RECT, RED, 1e9, 1e9)), CLEAR),
        ] {
            expect(backend, &scene, expected, name);
        }
    }

    fn huge_filters(backend) {
        let (input, vast) = (Input::Source, Vec2::splat(1e9));
        for region in [None, Some(HUGE)] {
            for (name, content, effect, expected) in [
                ("blur", RECT, Effect::Blur { input, sigma: vast }, CLEAR),
                ("blur of a huge shape", HUGE, Effect::Blur { input, sigma: vast / 10.0 }, WHITE),
                ("dilate", RECT, Effect::Dilate { input, radius: vast }, Err("dilation")),
                ("dilate a huge shape", HUGE.scale_from_origin(0.1) + vast / 2.0, Effect::Dilate { input, radius: vast }, WHITE),
                ("erode", RECT, Effect::Erode { input, radius: vast }, CLEAR),
                ("offset", RECT - vast / 2.0, Effect::Offset { input, offset: vast / 2.0 }, WHITE),
                ("flood", RECT, Effect::Flood(Color::WHITE), WHITE),
            ] {
                expect(backend, &filtered(content, region, effect), expected, name);
            }
        }
        for (primitive, expected) in [
            (r#"<feGaussianBlur stdDeviation="1e9"/>"#, CLEAR),
            (r#"<feMorphology operator="dilate" radius="1e9"/>"#, Err("dilation")),
            (r#"<feMorphology operator="erode" radius="1e9"/>"#, CLEAR),
            (r#"<feFlood flood-color="white"/>"#, WHITE),
            (r#"<feOffset x="0" y="0" width="1" height="1"/><feTile/>"#, WHITE),
        ] {
            expect(backend, &svg_filtered(primitive), expected, primitive);
        }
    }

    fn a_billion_octaves_look_like_a_dozen(backend) {
        let in_svg = |octaves| svg_filtered(&format!(r#"<feTurbulence baseFrequency=".1" numOctaves="{octaves}"/>"#));
        let in_scene = |octaves| filtered(RECT, None, noise(0.1, octaves));
        for [many, few] in [[1_000_000_000, 12].map(in_svg), [1_000_000_000, 12].map(in_scene)] {
            let expected = backend.draw(&few, &params());
            assert_ne!(expected.at(3, 3), expected.at(9, 9));
            backend.draw(&many, &params()).assert_within(2, &expected);
        }
    }

    fn a_tiny_tile_gives_its_mean(backend) {
        for side in [1e-3, 1e-9, 1e-30] {
            let half = filled(Rect::new(0.0, 0.0, side / 2.0, side));
            let pattern = Pattern::new(half, Rect::new(0.0, 0.0, side, side));
            expect(backend, &scene(|scene| _ = scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, None, &HUGE)), Ok([128; 4]), "tile");
        }
        let tiled = r#"<pattern id="p" patternUnits="userSpaceOnUse" width="2e-6" height="2e-6"><rect width="1e-6" height="1"/></pattern>
            <rect width="1e9" height="1e9" fill="url(#p)"/>"#;
        expect(backend, &svg(tiled), Ok([128; 4]), "tile in SVG");
    }

    fn a_fill_with_no_area_leaves_later_draws_whole(backend) {
        // Mostly out of view, so that the GPU's buffers are sized for what shows.
        let disc = Circle::new((8.0, 90.0), 85.0);
        let after_lines = scene(|scene| {
            fill(scene, RED, Line::new((2.5, 3.5), (9.5, 3.5)));
            fill(scene, RED, Circle::new((4.5, 4.5), 0.0));
            fill(scene, Color::WHITE, disc);
        });
        backend.draw(&after_lines, &params()).assert_within(0, &backend.draw(&filled(disc), &params()));
    }

    fn strokes_that_take_billions_of_lines_are_refused(backend) {
        let curve = QuadBez::new((0.0, 0.0), (0.0, 10.0), (1e9, 0.0));
        let stretch = Affine::rotate(0.5) * Affine::scale_non_uniform(3.0, 1e32);
        let stretched = scene(|scene| _ = scene.stroke(&Stroke::new(40.0), stretch, RED, None, &curve));
        expect(backend, &stretched, Err("lines"), "stretched");
        let round_dashes = Stroke::new(1e9).with_dashes(0.0, [1e-4, 1e-4]);
        expect(backend, &stroked(round_dashes, Circle::new((8.0, 8.0), 4.0)), Err("lines"), "dashed");
    }

    fn a_curve_of_no_length_out_of_view_leaves_the_dashes_in_step(backend) {
        let dashed = |path: &str| stroked(Stroke::new(4.0).with_dashes(0.0, [6.0, 6.0]), BezPath::from_svg(path).unwrap());
        let expected = backend.draw(&dashed("M-1e7 8H-999H16"), &params());
        assert!(expected.pixels.contains(&[255; 4]));
        backend.draw(&dashed("M-1e7 8H-999Q-999 8 -999 8H16"), &params()).assert_within(0, &expected);
    }

    fn a_vast_pen_keeps_its_small_path(backend) {
        for width in ["1e5", "1e7", "1e9"] {
            let drawn = |shape: &str| svg(&format!(r#"<{shape} fill="none" stroke="white" stroke-width="{width}"/>"#));
            for shape in [r#"circle cx="8" cy="8" r="3""#, r#"rect x="6" y="6" width="4" height="4""#, r#"path d="M-1 8H17""#] {
                expect(backend, &drawn(shape), WHITE, &format!("{shape} {width}"));
            }
            let bars = backend.draw(&svg(r#"<path d="M0 0h4v16h-4M8 0h4v16h-4"/>"#), &params());
            backend.draw(&drawn(r#"path d="M0 8H16" stroke-dasharray="4""#), &params()).assert_within(0, &bars);
        }
    }

    fn fine_dashes_are_limited_in_all(backend) {
        let line = r#"<path d="M0 8H16" stroke="white" stroke-width="9" stroke-dasharray="2e-5"/>"#;
        expect(backend, &svg(&line.repeat(1_000)), Err("finely dashed"), "SVG");
    }

    fn singular_transforms_draw_nothing(backend) {
        let (part, brush) = (Part::from(filled(HUGE)), image(2, 2, |_, _| [255; 4]));
        let pattern = Pattern::new(part.clone(), RECT);
        for flat in [Affine::scale(0.0), Affine::new([1.0, 2.0, 2.0, 4.0, 3.0, 3.0]), Affine::scale(1e-300)] {
            let nothing = scene(|scene| {
                scene.place(&part, flat);
                scene.draw_image(&brush, flat);
                scene.draw_box_shadow(flat, RECT, RED, 2.0, 2.0);
                scene.draw_filtered(&part, Filter::blur(2.0), flat);
                scene.fill(Fill::NonZero, flat, &pattern, None, &RECT);
                scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, Some(flat), &RECT);
                scene.fill(Fill::NonZero, Affine::IDENTITY, &brush, Some(flat), &RECT);
                scene.push_clip(Fill::NonZero, flat, &RECT);
                fill(scene, RED, RECT);
                scene.pop();
            });
            expect(backend, &nothing, CLEAR, &format!("{flat:?}"));
        }
        expect(backend, &svg(r#"<rect width="9" height="9" transform="matrix(1 2 2 4 3 3)" filter="blur(2)"/>"#), CLEAR, "SVG");
    }

    // `errors.rs` has paths, strokes and gradients' stops, and `glyphs.rs` has text.
    fn numbers_that_are_not_finite_in_pictures_and_edits(backend) {
        fn apply(scene: &mut Scene, effect: Effect) {
            scene.place(&filtered(RECT, None, effect).into(), Affine::IDENTITY);
        }
        fn paint<'a>(scene: &mut Scene, ink: impl Into<inkfold::Ink<'a>>, scale: f64) {
            scene.fill(Fill::NonZero, Affine::IDENTITY, ink, Some(Affine::scale(scale)), &RECT);
        }
        const INPUT: Input = Input::Source;
        let cases: &[(&str, Calls)] = &[
            ("coordinate", |scene, bad| _ = clip(scene, RECT.with_origin((bad, 0.0)))),
            ("coordinate", |scene, bad| _ = scene.define_fill(Fill::NonZero, &Circle::new((bad, 0.0), 1.0))),
            ("stroke width", |scene, bad| _ = scene.define_stroke(&Stroke::new(bad), &RECT)),
            ("transform", |scene, bad| _ = scene.push_clip(Fill::NonZero, Affine::scale(bad), &Circle::new((0.0, 0.0), 1.0))),
            ("transform", |scene, bad| _ = scene.place(&filled(RECT).into(), Affine::IDENTITY).transform(Affine::scale(bad))),
            ("opacity", |scene, bad| _ = scene.push_blend_layer(inkfold::peniko::Mix::Hue, bad as f32)),
            ("gradient", |scene, bad| paint(scene, &Gradient::new_radial((0.0, 0.0), bad as f32).with_stops([RED, BLUE]), 1.0)),
            ("gradient", |scene, bad| paint(scene, &Gradient::new_sweep((0.0, 0.0), 0.0, bad as f32).with_stops([RED, BLUE]), 1.0)),
            ("colour", |scene, bad| paint(scene, &Gradient::new_radial((0.0, 0.0), 1.0).with_stops([RED, BLUE.with_alpha(bad as f32)]), 1.0)),
            ("transform", |scene, bad| _ = scene.draw_image(&image(1, 1, |_, _| [9; 4]), Affine::scale(bad))),
            ("opacity", |scene, bad| {
                let mut brush = image(1, 1, |_, _| [9; 4]);
                brush.sampler.alpha = bad as f32;
                paint(scene, &brush, 1.0);
            }),
            ("brush transform", |scene, bad| paint(scene, &Pattern::new(filled(RECT), RECT), bad)),
            ("pattern tile", |scene, bad| paint(scene, &Pattern::new(filled(RECT), Rect { x1: bad, ..RECT }), 1.0)),
            ("opacity", |scene, bad| paint(scene, &Pattern { opacity: bad as f32, ..Pattern::new(filled(RECT), RECT) }, 1.0)),
            ("transform", |scene, bad| _ = scene.draw_box_shadow(Affine::scale(bad), RECT, RED, 1.0, 1.0)),
            ("coordinate", |scene, bad| _ = scene.draw_box_shadow(Affine::IDENTITY, Rect { x1: bad, ..RECT }, RED, 1.0, 1.0)),
            ("coordinate", |scene, bad| _ = scene.draw_box_shadow(Affine::IDENTITY, Rect { x1: bad, ..RECT }, RED, 1.0, 0.0)),
            ("colour", |scene, bad| _ = scene.draw_box_shadow(Affine::IDENTITY, RECT, RED.with_alpha(bad as f32), 1.0, 1.0)),
            ("corner radius", |scene, bad| _ = scene.draw_box_shadow(Affine::IDENTITY, RECT, RED, bad, 0.0)),
            ("blur radius", |scene, bad| _ = scene.draw_box_shadow(Affine::IDENTITY, RECT, RED, 1.0, bad)),
            ("transform", |scene, bad| _ = scene.draw_filtered(&filled(RECT).into(), Filter::blur(1.0), Affine::scale(bad))),
            ("filter region", |scene, bad| *scene = filtered(RECT, Some(Rect { x1: bad, ..RECT }), Effect::Tile(INPUT))),
            ("blur radius", |scene, bad| apply(scene, Effect::Blur { input: INPUT, sigma: Vec2::new(1.0, bad) })),
            ("filter offset", |scene, bad| apply(scene, Effect::Offset { input: INPUT, offset: Vec2::new(1.0, bad) })),
            ("colour", |scene, bad| apply(scene, Effect::Flood(RED.with_alpha(bad as f32)))),
            ("colour matrix", |scene, bad| apply(scene, Effect::ColorMatrix { input: INPUT, matrix: ColorMatrix([[bad as f32; 5]; 4]) })),
            ("coefficient", |scene, bad| apply(scene, Effect::Arithmetic { inputs: [INPUT; 2], k: [bad as f32; 4] })),
            ("transform", |scene, bad| apply(scene, Effect::Image { part: filled(RECT).into(), transform: Affine::scale(bad) })),
            ("transfer", |scene, bad| apply(scene, Effect::Transfer { input: INPUT, functions: [0.0, 0.0, 0.0, bad as f32].map(|value| Transfer::Table(vec![value])).into() })),
            ("kernel", |scene, bad| apply(scene, Effect::Convolve { input: INPUT, kernel: Kernel::new([1, 1], vec![bad as f32]) })),
            ("morphology", |scene, bad| apply(scene, Effect::Erode { input: INPUT, radius: Vec2::new(1.0, bad) })),
            ("displacement", |scene, bad| apply(scene, Effect::Displace { input: INPUT, map: INPUT, scale: bad, channels: [Channel::Red; 2] })),
            ("light", |scene, bad| apply(scene, lit(Light::Point([bad; 3]), 1.0))),
            ("light", |scene, bad| apply(scene, lit(Light::Point([1.0; 3]), bad as f32))),
            ("noise", |scene, bad| apply(scene, noise(bad, 1))),
        ];
        for (index, (what, calls)) in cases.iter().enumerate() {
            for bad in [f64::NAN, f64::INFINITY, f64::NEG_INFINITY] {
                expect(backend, &scene(|scene| calls(scene, bad)), Err(what), &format!("case {index} with {bad}"));
            }
        }
    }

    fn a_part_cannot_close_a_layer_around_it(backend) {
        let (pops, pushes) = (Part::from(scene(Scene::pop)), Part::from(scene(|scene| _ = scene.push_layer(0.5))));
        let around = scene(|scene| _ = [&pushes, &pops].map(|part| scene.place(part, Affine::IDENTITY).slot()));
        expect(backend, &around, Err("never popped"), "placed");
        // Out of view, and a level down.
        let holder = Part::from(scene(|scene| _ = scene.place(&pops, Affine::IDENTITY)));
        let far = scene(|scene| _ = scene.draw_filtered(&holder, Filter::blur(1.0), Affine::translate((99.0, 0.0))));
        expect(backend, &far, Err("no clip or layer is open"), "filtered");
    }

    fn an_image_of_a_billion_or_of_no_pixels_a_side(backend) {
        for [width, height] in [[1_000_000_000; 2], [16, 0], [0, 0]] {
            let error = backend.try_draw(&filled(RECT), &RenderParams::new(width, height)).err().unwrap();
            assert!(matches!(error, RenderError::ImageSize { limit: 1_048_576, .. }), "{error}");
        }
    }
}

#[test]
fn a_vast_circle_has_no_more_curves_than_its_numbers_resolve() {
    for centre in [0.0, -1e36] {
        let vast = Circle::new((centre, 0.0), 1e36);
        let scene = scene(|scene| _ = scene.fill(Fill::NonZero, Affine::scale(0.5), RED, None, &vast));
        assert!(scene.check().is_ok() && scene.byte_size() < 1 << 20, "{}", scene.byte_size());
    }
}
