//! Huge coordinates and deep zooms land in the right place.

use inkfold::kurbo::{
    Affine, BezPath, Cap, Circle, Line, ParamCurve, ParamCurveArclen, Point, QuadBez, Rect, Stroke, Triangle, Vec2,
};
use inkfold::peniko::{Color, Extend, Fill, Gradient};
use inkfold::{Region, RenderParams, Scene};

use crate::oracle;
use crate::support::{clip, fill, filled};

const FOCUS: Point = Point::new(1000.3, 700.7);

fn params() -> RenderParams {
    RenderParams::new(32, 32)
}

/// Puts `FOCUS` at (16, 16).
fn zoomed(zoom: f64) -> RenderParams {
    params().with_view(Affine::translate(-FOCUS.to_vec2()).then_scale(zoom).then_translate(Vec2::new(16.0, 16.0)))
}

fn stroked(stroke: &Stroke, shape: impl inkfold::kurbo::Shape) -> Scene {
    let mut scene = Scene::new();
    scene.stroke(stroke, Affine::IDENTITY, Color::WHITE, None, &shape);
    scene
}

on_both_back_ends! {
    fn a_diagonal_through_a_trillion(backend) {
        let (near, far) = (Point::new(-1e12, -1e12 + 3.25), Point::new(1e12, 1e12 + 3.25));
        let half_plane = filled(Triangle::new(near, far, Point::new(-1e12, 1e12)));
        // The oracle's points are off by up to 1/32 along a diagonal.
        backend.draw(&half_plane, &params()).assert_within(9, &oracle::of_predicate(32, |point| point.y > point.x + 3.25));
        let band = oracle::of_predicate(32, |point| (point.y - point.x - 3.25).abs() < 2.0 * 2_f64.sqrt());
        backend.draw(&stroked(&Stroke::new(4.0), Line::new(near, far)), &params()).assert_within(9, &band);
    }

    fn a_zoom_of_a_million(backend) {
        for zoom in [1e2, 1e3, 1e4, 1e6] {
            // A corner far from its path's first point, directly and through a placement and a clip.
            let wedge = Triangle::new(FOCUS + Vec2::new(900.0, 300.0), FOCUS, FOCUS + Vec2::new(-200.0, 600.0));
            let expected = oracle::of_predicate(32, |p| (p.y - 16.0) * 3.0 > p.x - 16.0 && p.y - 16.0 > (16.0 - p.x) * 3.0);
            let (mut placed, mut clipped) = (Scene::new(), Scene::new());
            let turn = Affine::rotate(0.3).then_translate(Vec2::new(77.7, -5.1));
            placed.place(&filled(turn.inverse() * inkfold::kurbo::Shape::to_path(&wedge, 0.1)).into(), turn);
            clip(&mut clipped, wedge);
            fill(&mut clipped, Color::WHITE, Rect::new(0.0, 0.0, 2000.0, 2000.0));
            clipped.pop();
            for scene in [filled(wedge), placed, clipped] {
                // 1/16 px, and the oracle's own error.
                backend.draw(&scene, &zoomed(zoom)).assert_within(20, &expected);
            }
            let tiny = filled(Rect::from_origin_size(FOCUS, (5.5 / zoom, 9.25 / zoom)));
            backend.draw(&tiny, &zoomed(zoom)).assert_within(2, &backend.draw(&filled(Rect::new(16.0, 16.0, 21.5, 25.25)), &params()));
        }
    }

    fn curves_and_wide_strokes_under_a_deep_zoom(backend) {
        // A parabola whose apex is `drop` below the focus.
        let parabola = |drop: f64| {
            let [a, b, c] = [(-400.0, 300.0), (0.0, -300.0), (400.0, 300.0)].map(|(x, y)| FOCUS + Vec2::new(x, y + drop));
            QuadBez::new(a, b, c)
        };
        let below = oracle::of_predicate(32, |point| point.y > 16.0);
        for zoom in [1e4, 1e6] {
            backend.draw(&filled(parabola(0.0)), &zoomed(zoom)).assert_within(64, &below);
            backend.draw(&stroked(&Stroke::new(10.0), parabola(5.0)), &zoomed(zoom)).assert_within(64, &below);
            let dot = Line::new(FOCUS + Vec2::new(0.0, 5.0), FOCUS + Vec2::new(0.0, 50.0));
            backend.draw(&stroked(&Stroke::new(10.0), dot), &zoomed(zoom)).assert_within(64, &below);
        }
    }

    fn a_rectangle_from_far_away_keeps_its_near_side(backend) {
        let expected = backend.draw(&filled(Rect::new(0.0, 0.0, 10.5, 20.25)), &params());
        for far in [-1e7, -1e12, -1e30] {
            backend.draw(&filled(Rect::new(far, far, 10.5, 20.25)), &params()).assert_within(1, &expected);
        }
    }

    fn only_visible_dashes_are_cut(backend) {
        let stroke = Stroke::new(4.0).with_caps(Cap::Butt).with_dashes(0.0, [6.0, 2.0]);
        let picture = backend.draw(&stroked(&stroke, Line::new((-8e11, 16.0), (8e11, 16.0))), &params());
        picture.assert_within(2, &oracle::of_predicate(32, |point| (point.y - 16.0).abs() < 2.0 && point.x % 8.0 < 6.0));
    }

    fn extreme_scales_cancel(backend) {
        let path = BezPath::from_svg("M3 4L28 9Q20 30 6 27Z").unwrap();
        let expected = backend.draw(&filled(&path), &params());
        for scale in [1e-20, 1e-5, 1e20] {
            let mut scene = Scene::new();
            scene.fill(Fill::NonZero, Affine::scale(1.0 / scale), Color::WHITE, None, &(Affine::scale(scale) * &path));
            oracle::assert_close(&backend.draw(&scene, &params()), &expected);
            oracle::assert_close(&backend.draw(&filled(Affine::scale(scale) * &path), &params().with_view(Affine::scale(1.0 / scale))), &expected);
        }
    }

    fn a_small_shape_a_trillion_away(backend) {
        let path = BezPath::from_svg("M3 4L28 9Q20 30 6 27Z").unwrap();
        for far in [5e11, 1e12, 2e12].map(|far| Affine::translate((far, -far))) {
            let view = params().with_view(far.inverse());
            oracle::assert_close(&backend.draw(&filled(far * &path), &view), &backend.draw(&filled(&path), &params()));
            let pen = Stroke::new(3.0);
            oracle::assert_close(&backend.draw(&stroked(&pen, far * &path), &view), &backend.draw(&stroked(&pen, &path), &params()));
        }
    }

    fn a_path_across_the_widest_image(backend) {
        let params = RenderParams::new(1 << 20, 8).with_region(Region { x: 600_000, y: 0, width: 8, height: 8 });
        for scene in [filled(Rect::new(0.0, 0.0, 1e6, 8.0)), filled(Triangle::new((0.0, -1.0), (3e6, -1.0), (0.0, 99.0)))] {
            assert!(backend.draw(&scene, &params).pixels.iter().all(|pixel| *pixel == [255; 4]));
        }
    }

    fn a_hard_stop_stays_in_place_under_a_deep_zoom(backend) {
        let stops = [(0.0, Color::TRANSPARENT), (0.25, Color::TRANSPARENT), (0.25, Color::WHITE), (1.0, Color::WHITE)];
        let left = |by: f64| FOCUS - Vec2::new(by, 0.0);
        let gradients = [
            Gradient::new_linear(left(200.0), left(-600.0)),
            Gradient::new_linear(left(1800.0), left(1000.0)).with_extend(Extend::Repeat),
            Gradient::new_linear(left(1800.0), left(1000.0)).with_extend(Extend::Reflect),
            Gradient::new_radial(left(200.0), 800.0),
            Gradient::new_two_point_radial(left(300.0), 100.0, left(100.0), 700.0),
            Gradient::new_sweep(FOCUS + Vec2::new(0.0, 300.0), 4.462_389, 5.462_389),
        ];
        for (gradient, deepest) in gradients.into_iter().zip([1e6, 1e6, 1e6, 1e6, 1e6, 1e4]) {
            let mut scene = Scene::new();
            scene.fill(Fill::NonZero, Affine::IDENTITY, &gradient.with_stops(stops), None, &Circle::new(FOCUS, 50.0));
            for zoom in [1e2, 1e4, deepest] {
                backend.draw(&scene, &zoomed(zoom)).assert_within(0, &oracle::of_predicate(32, |point| point.x > 16.0));
            }
        }
    }

    fn a_gradient_repeats_in_step_far_from_its_start(backend) {
        for extend in [Extend::Repeat, Extend::Reflect] {
            let from = |start: f64| {
                let gradient = Gradient::new_linear((start, 0.0), (start + 5.0, 0.0)).with_extend(extend);
                let mut scene = Scene::new();
                let brush = gradient.with_stops([Color::BLACK, Color::WHITE]);
                scene.fill(Fill::NonZero, Affine::IDENTITY, &brush, None, &Rect::new(0.0, 0.0, 32.0, 32.0));
                backend.draw(&scene, &params())
            };
            from(-1e9).assert_within(1, &from(0.0));
        }
    }

    fn a_dash_on_a_curve_ends_at_its_length(backend) {
        // The focus is the apex of a parabola, which is half of its length from its start.
        let [a, b, c] = [(-400.0, 300.0), (0.0, -300.0), (400.0, 300.0)].map(|offset| FOCUS + Vec2::from(offset));
        let curve = QuadBez::new(a, b, c).subsegment(0.0..0.83);
        let dashed = Stroke::new(4.0).with_caps(Cap::Butt).with_dashes(0.0, [QuadBez::new(a, b, c).arclen(1e-12) / 2.0, 1e4]);
        let expected = oracle::of_predicate(32, |point| point.x < 16.0);
        backend.draw(&stroked(&dashed, curve), &zoomed(1e6)).assert_within(20, &expected);
    }

    fn the_far_corner_of_the_largest_image(backend) {
        let corner = (1 << 20) - 32;
        let disc = |offset: u32| filled(Circle::new((f64::from(offset) + 16.0, f64::from(offset) + 16.0), 11.0));
        let far = RenderParams::new(1 << 20, 1 << 20).with_region(Region { x: corner, y: corner, width: 32, height: 32 });
        backend.draw(&disc(corner), &far).assert_within(24, &backend.draw(&disc(0), &params()));
    }
}
