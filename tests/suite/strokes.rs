//! Strokes, against kurbo's outlines and against distances.

use inkfold::kurbo::{
    self, Affine, Arc, BezPath, Cap, Circle, Join, Line, ParamCurveNearest, Point, Rect, Shape, Stroke, StrokeOpts,
};
use inkfold::peniko::{Color, Fill};
use inkfold::{RenderParams, Scene};
use proptest::prelude::*;

use crate::oracle;
use crate::random::Random;
use crate::support::{Backend, Picture, filled, seeded};

const SIDE: u32 = 48;

fn stroked(backend: Backend, stroke: &Stroke, transform: Affine, shape: impl Shape) -> Picture {
    let mut scene = Scene::new();
    scene.stroke(stroke, transform, Color::WHITE, None, &shape);
    backend.draw(&scene, &RenderParams::new(SIDE, SIDE))
}

#[track_caller]
fn assert_like_kurbo(backend: Backend, stroke: &Stroke, transform: Affine, path: &BezPath) {
    let outline = transform * kurbo::stroke(path, stroke, &StrokeOpts::default(), 0.001);
    oracle::assert_close(
        &stroked(backend, stroke, transform, path),
        &oracle::of_path(SIDE as usize, &outline, Fill::NonZero),
    );
}

fn path(data: &str) -> BezPath {
    BezPath::from_svg(data).unwrap()
}

on_both_back_ends! {
    fn polylines_match_kurbos_outlines(backend) {
        proptest!(seeded(96), |(seed: u64)| {
            let mut random = Random::new(seed, SIDE);
            let (stroke, path) = (random.stroke(), random.path(1));
            // kurbo draws no caps on a subpath of no length, where SVG asks for them.
            prop_assume!(path.segments().all(|segment| segment.bounding_box().size().max_side() > 0.0));
            assert_like_kurbo(backend, &stroke, random.transform(), &path);
        });
    }

    fn curves_and_dashes_match_kurbos_outlines(backend) {
        proptest!(seeded(48), |(seed: u64, dashed: bool)| {
            let mut random = Random::new(seed, SIDE);
            let mut stroke = random.stroke();
            stroke.width = stroke.width.min(6.0);
            if dashed {
                stroke = stroke.with_dashes(random.between(0.0, 20.0), [random.between(4.0, 14.0), random.between(2.0, 9.0)]);
            }
            let path = path(random.pick(["M6 40C6 4 30 4 42 20Q30 30 40 42", "M8 24Q8 8 24 8C40 8 44 30 30 40L12 38Z"]));
            assert_like_kurbo(backend, &stroke, random.transform(), &path);
        });
    }

    fn a_round_stroke_is_all_within_its_radius(backend) {
        let round = |width: f64| Stroke::new(width).with_caps(Cap::Round).with_join(Join::Round);
        let mut cases: Vec<(f64, BezPath)> = vec![
            (9.0, path("M8 40C44 4 4 4 40 40")),
            (9.0, path("M8 40C44 4.01 4 4 40 40")),
            (30.0, path("M24 22V26H21")),
            (24.0, Circle::new((24.0, 24.0), 3.0).to_path(0.01)),
            (8.0, path("M10 24C50 24 50 24 20 24")),
        ];
        cases.extend((0..12).map(|seed| (2.0 + seed as f64 * 1.5, Random::new(seed, SIDE).path(3))));
        for (width, path) in cases {
            let mut fine = BezPath::new();
            kurbo::flatten(&path, 0.02, |element| fine.push(element));
            // The union of a capsule for each short line, all wound alike.
            let capsules: BezPath = fine.segments().flat_map(|line| kurbo::stroke(line.path_elements(0.1), &round(width), &StrokeOpts::default(), 0.002)).collect();
            oracle::assert_close(&stroked(backend, &round(width), Affine::IDENTITY, &path), &oracle::of_path(SIDE as usize, &capsules, Fill::NonZero));
        }
    }

    fn an_arc_as_wide_as_its_circle_is_a_slice_of_pie(backend) {
        let arc = Arc::new((8.0, 8.0), (16.0, 16.0), 0.0, std::f64::consts::FRAC_PI_2, 0.0);
        let slice = oracle::of_predicate(SIDE as usize, |point| point.x > 8.0 && point.y > 8.0 && point.distance(arc.center) < 32.0);
        oracle::assert_close(&stroked(backend, &Stroke::new(32.0).with_caps(Cap::Butt), Affine::IDENTITY, arc), &slice);
    }

    fn a_stroke_that_doubles_back_gets_no_darker(backend) {
        let line = Line::new((4.0, 10.2), (44.0, 30.9));
        let picture = stroked(backend, &Stroke::new(3.0), Affine::IDENTITY, path("M4 10.2L44 30.9L4 10.2L44 30.9"));
        oracle::assert_close(&picture, &oracle::of_predicate(SIDE as usize, |point| line.nearest(point, 0.0).distance_sq < 2.25));
    }

    fn a_subpath_of_no_length_gets_its_caps(backend) {
        let dot = |cap: Cap, data: &str| stroked(backend, &Stroke::new(20.0).with_caps(cap), Affine::IDENTITY, path(data));
        for data in ["M24 24Z", "M24 24h0", "M24 24C24 24 24 24 24 24"] {
            let disc = oracle::of_predicate(SIDE as usize, |point| point.distance(Point::new(24.0, 24.0)) < 10.0);
            oracle::assert_close(&dot(Cap::Round, data), &disc);
            dot(Cap::Square, data).assert_within(0, &backend.draw(&filled(Rect::new(14.0, 14.0, 34.0, 34.0)), &RenderParams::new(SIDE, SIDE)));
            assert!(dot(Cap::Butt, data).pixels.iter().all(|pixel| pixel[3] == 0));
        }
        assert!(dot(Cap::Round, "M24 24").pixels.iter().all(|pixel| pixel[3] == 0));
    }

    fn dash_patterns_follow_svg(backend) {
        let row = |offset: f64, pattern: &[f64], cap: Cap| -> String {
            let stroke = Stroke::new(2.0).with_caps(cap).with_dashes(offset, pattern);
            let picture = stroked(backend, &stroke, Affine::IDENTITY, Line::new((0.0, 1.0), (48.0, 1.0)));
            (0..12).map(|x| if picture.at(x, 0)[3] > 127 { '#' } else { '.' }).collect()
        };
        assert_eq!(row(0.0, &[3.0, 1.0], Cap::Butt), "###.###.###.");
        assert_eq!(row(-9.0, &[3.0, 1.0], Cap::Butt), ".###.###.###");
        assert_eq!(row(0.0, &[1.0, 2.0, 3.0], Cap::Butt), "#..###.##...");
        assert_eq!(row(0.0, &[0.0, 4.0], Cap::Square), "#..##..##..#");
        assert_eq!(row(0.0, &[0.0, 0.0], Cap::Butt), "############");
    }

    fn a_handle_next_to_its_end_does_not_swing_the_stroke(backend) {
        let stroke = Stroke::new(12.0).with_caps(Cap::Butt).with_join(Join::Miter);
        let picture = |data: &str| stroked(backend, &stroke, Affine::IDENTITY, path(data));
        oracle::assert_close(&picture("M8 40C8.0001 40 40 8 40.0001 8"), &picture("M8 40L40 8"));
        // The curve itself bulges by 0.009 px.
        picture("M36 4C36 9 36.02 36 36 36H4").assert_within(3, &picture("M36 4V36H4"));
    }

    fn a_clipped_miter_is_cut_at_its_limit(backend) {
        let miter = |limit: f64| Stroke::new(8.0).with_caps(Cap::Butt).with_join(Join::Miter).with_miter_limit(limit);
        for (data, whole) in [("M2 18L30 24L2 30", "M2 18L30 24L2 30"), ("M2 30L30 24L2 18", "M2 18L30 24L2 30"), ("M2 24H30H2", "M2 24H48")] {
            let mut scene = Scene::new();
            scene.set_clipped_miters(true);
            scene.stroke(&miter(2.5), Affine::IDENTITY, Color::WHITE, None, &path(data));
            let whole = stroked(backend, &miter(99.0), Affine::IDENTITY, path(whole));
            let cut = Picture::from_fn(48, 48, |x, y| if x < 40 { whole.at(x, y) } else { [0; 4] });
            oracle::assert_close(&backend.draw(&scene, &RenderParams::new(SIDE, SIDE)), &cut);
        }
    }

    fn a_hairline_keeps_its_ink(backend) {
        for width in [0.02, 0.1, 0.5] {
            let drawn = stroked(backend, &Stroke::new(width), Affine::IDENTITY, Circle::new((24.2, 23.9), 20.0));
            let ink: f64 = drawn.pixels.iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum();
            assert!((ink / (width * 40.0 * std::f64::consts::PI) - 1.0).abs() < 0.05, "{width}: {ink}");
        }
    }

    fn a_width_of_zero_draws_nothing(backend) {
        let picture = stroked(backend, &Stroke::new(0.0), Affine::IDENTITY, Circle::new((24.0, 24.0), 9.0));
        assert!(picture.pixels.iter().all(|pixel| *pixel == [0; 4]));
    }
}
