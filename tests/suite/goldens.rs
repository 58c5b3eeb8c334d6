//! Whole pictures, each with one golden for both back ends.

use inkfold::kurbo::{Affine, BezPath, Cap, Circle, Join, Point, Rect, Stroke, Vec2};
use inkfold::peniko::color::palette::css;
use inkfold::peniko::{Color, Extend, Fill, Gradient, Mix};
use inkfold::{MaskKind, RenderParams, Scene};
use inkfold_golden::{Golden, Svg, Tolerance};

use crate::support::{Backend, clip, fill};

const SIZE: [u32; 2] = [192, 64];

fn golden(backend: Backend, name: &str) -> Golden {
    Golden::new(name).dir("goldens").on_gpu(matches!(backend, Backend::Gpu))
}

#[track_caller]
fn assert_svg(backend: Backend, name: &str) {
    golden(backend, name).assert(Svg::file(format!("goldens/{name}.svg")));
}

/// The centre of one of the picture's three squares.
fn center(square: usize) -> Point {
    Point::new(32.0 + 64.0 * square as f64, 32.0)
}

fn tile(square: usize) -> Rect {
    Rect::from_center_size(center(square), (56.0, 56.0))
}

/// Five points, joined across the middle.
fn star(square: usize) -> BezPath {
    let mut path = BezPath::new();
    path.move_to((0.0, -27.0));
    [(17.0, 25.0), (-28.0, -7.0), (28.0, -7.0), (-17.0, 25.0)].into_iter().for_each(|point| path.line_to(point));
    path.close_path();
    Affine::translate(center(square).to_vec2()) * path
}

fn disc(square: usize, offset: (f64, f64)) -> Circle {
    Circle::new(center(square) + Vec2::from(offset), 18.0)
}

on_both_back_ends! {
    fn fills(backend) {
        let mut scene = Scene::new();
        scene.fill(Fill::NonZero, Affine::IDENTITY, css::TEAL, None, &star(0));
        scene.fill(Fill::EvenOdd, Affine::IDENTITY, css::CRIMSON, None, &star(1));
        fill(&mut scene, css::ORANGE.with_alpha(0.7), disc(2, (8.0, 8.0))).z(1.0);
        fill(&mut scene, css::NAVY, disc(2, (-8.0, -8.0)));
        golden(backend, "scene/fills").assert((&scene, SIZE));
    }

    fn strokes(backend) {
        let mut scene = Scene::new();
        let corner = BezPath::from_svg("M-20 4L0 -18L20 4").unwrap();
        let wave = BezPath::from_svg("M-26 20C-8 2 8 38 26 20").unwrap();
        for (square, (join, cap)) in [(Join::Miter, Cap::Butt), (Join::Round, Cap::Round), (Join::Bevel, Cap::Square)].into_iter().enumerate() {
            let (stroke, place) = (|width| Stroke::new(width).with_join(join).with_caps(cap), Affine::translate(center(square).to_vec2()));
            scene.stroke(&stroke(11.0), place, css::STEEL_BLUE, None, &corner);
            scene.stroke(&stroke(0.5), place, Color::BLACK, None, &corner);
            scene.stroke(&stroke(3.0).with_dashes(0.0, [6.0, 6.0]), place, css::CRIMSON, None, &wave);
        }
        golden(backend, "scene/strokes").assert((&scene, RenderParams::new(SIZE[0], SIZE[1]).with_background(Color::WHITE)));
    }

    fn gradients(backend) {
        let mut scene = Scene::new();
        let gradients = [
            Gradient::new_linear((4.0, 4.0), (24.0, 14.0)).with_extend(Extend::Reflect),
            Gradient::new_two_point_radial((86.0, 22.0), 2.0, center(1), 28.0),
            Gradient::new_sweep(center(2), 0.0, std::f32::consts::TAU),
        ];
        for (square, gradient) in gradients.into_iter().enumerate() {
            let gradient = gradient.with_stops([css::GOLD, css::CRIMSON, css::NAVY.with_alpha(0.5)]);
            scene.fill(Fill::NonZero, Affine::IDENTITY, &gradient, None, &tile(square));
        }
        golden(backend, "scene/gradients").assert((&scene, SIZE));
    }

    fn clips(backend) {
        let mut scene = Scene::new();
        // Each square has one more clip than the last.
        for square in 0..3 {
            clip(&mut scene, Circle::new(center(square), 24.0));
            if square > 0 {
                clip(&mut scene, star(square));
            }
            if square > 1 {
                scene.push_clip(Fill::EvenOdd, Affine::IDENTITY, &star(square));
            }
            fill(&mut scene, css::TEAL, tile(square));
            fill(&mut scene, css::ORANGE, tile(square) + Vec2::new(28.0, 0.0));
            (0..=square).for_each(|_| scene.pop());
        }
        golden(backend, "scene/clips").assert((&scene, SIZE));
    }

    fn blends(backend) {
        let mut scene = Scene::new();
        for (square, mix) in [Mix::Multiply, Mix::Screen, Mix::Difference].into_iter().enumerate() {
            fill(&mut scene, css::DARK_ORANGE, disc(square, (-8.0, -8.0)));
            scene.push_blend_layer(mix, 0.9);
            fill(&mut scene, css::DODGER_BLUE, disc(square, (8.0, 8.0)));
            scene.pop();
        }
        golden(backend, "scene/blends").assert((&scene, SIZE));
    }

    fn masks(backend) {
        let mut scene = Scene::new();
        for (square, kind) in [MaskKind::Alpha, MaskKind::Luminance].into_iter().enumerate() {
            scene.push_layer(1.0);
            fill(&mut scene, css::CRIMSON, tile(square));
            scene.push_mask(kind);
            fill(&mut scene, css::GRAY, disc(square, (-6.0, -6.0)));
            fill(&mut scene, Color::WHITE, star(square));
            scene.pop();
            scene.pop();
        }
        golden(backend, "scene/masks").assert((&scene, [128, 64]));
    }

    fn svg_filters(backend) {
        // Morphology comes from filtra, which may differ by a level between processors.
        golden(backend, "svg/filters").tolerance(Tolerance::new(1, 0)).assert(Svg::file("goldens/svg/filters.svg"));
    }

    fn svg_patterns(backend) {
        assert_svg(backend, "svg/patterns");
    }

    fn svg_text(backend) {
        assert_svg(backend, "svg/text");
    }

    fn the_sample(backend) {
        golden(backend, "svg/sample").assert(Svg::file("../examples/sample.svg").scale(0.5));
    }
}
