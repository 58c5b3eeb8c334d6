//! Fills, against the oracle.

use inkfold::kurbo::{Affine, BezPath, Cap, Circle, ParamCurveNearest, PathEl, Point, Rect, Shape, Stroke, Triangle};
use inkfold::peniko::{Color, Fill};
use inkfold::{Antialias, RenderParams, Scene};
use proptest::prelude::*;

use crate::oracle;
use crate::random::Random;
use crate::support::{filled, seeded};

const SIDE: u32 = 48;

fn params() -> RenderParams {
    RenderParams::new(SIDE, SIDE)
}

on_both_back_ends! {
    fn random_paths_match_the_oracle(backend) {
        proptest!(seeded(96), |(seed: u64, degree in 1..=3_u32, even_odd: bool)| {
            let (path, rule) = (Random::new(seed, SIDE).path(degree), if even_odd { Fill::EvenOdd } else { Fill::NonZero });
            let mut scene = Scene::new();
            scene.fill(rule, Affine::IDENTITY, Color::WHITE, None, &path);
            oracle::assert_close(&backend.draw(&scene, &params()), &oracle::of_path(SIDE as usize, &path, rule));
        });
    }

    fn plain_edges_get_their_exact_area_in_both_modes(backend) {
        proptest!(seeded(48), |(seed: u64, fast: bool)| {
            let mut random = Random::new(seed, SIDE);
            let path = Triangle::new(random.point(), random.point(), random.point()).to_path(0.1);
            let params = params().with_antialias(if fast { Antialias::Fast } else { Antialias::Accurate });
            // The oracle's own points are off by up to half of 1/32.
            backend.draw(&filled(&path), &params).assert_within(5, &oracle::of_path(SIDE as usize, &path, Fill::NonZero));
        });
    }

    fn a_shallow_edge_has_all_levels(backend) {
        let notched = BezPath::from_svg("M0 1L600 2V9L300 5L0 9Z").unwrap();
        let picture = backend.draw(&filled(&notched), &RenderParams::new(600, 2));
        let levels: std::collections::HashSet<u8> = (0..600).map(|x| picture.at(x, 1)[3]).collect();
        assert_eq!(levels.len(), 256);
    }

    fn a_rectangle_is_the_same_as_its_path(backend) {
        proptest!(seeded(24), |(seed: u64)| {
            let mut random = Random::new(seed, SIDE);
            let rect = Rect::from_points(random.point(), random.point());
            let mut general = rect.to_path(0.1);
            general.extend(Rect::new(-9.0, -9.0, -8.0, -8.0).path_elements(0.1));
            backend.draw(&filled(rect), &params()).assert_within(2, &backend.draw(&filled(&general), &params()));
        });
    }

    fn small_circles_keep_their_area(backend) {
        for radius in [2.0, 3.5, 8.0, 20.0] {
            let circle = Circle::new((24.3, 23.6), radius);
            let area: f64 = backend.draw(&filled(circle), &params()).pixels.iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum();
            // Plain chords would put the edge up to 1/6 px inside, on average.
            assert!((area - circle.area()).abs() / circle.perimeter(0.0) < 1.0 / 25.0, "radius {radius}: {area}");
        }
    }

    fn subpaths_of_opposite_direction_leave_no_seam(backend) {
        for (top, bottom) in [(20.5, 20.5), (20.01, 20.01), (20.99, 20.99), (9.3, 37.1), (16.0, 32.0)] {
            let path = BezPath::from_svg(&format!("M4 4H{top}L{bottom} 44H4Z M44 4H{top}L{bottom} 44H44Z")).unwrap();
            // Upright, and then level.
            for path in [path.clone(), Affine::new([0.0, 1.0, 1.0, 0.0, 0.0, 0.0]) * path] {
                backend.draw(&filled(&path), &params()).assert_within(1, &backend.draw(&filled(Rect::new(4.0, 4.0, 44.0, 44.0)), &params()));
            }
        }
    }

    fn crisp_edges_cover_the_pixels_whose_centres_they_hold(backend) {
        let crisp = |path: &BezPath| {
            let mut scene = Scene::new();
            scene.set_crisp_edges(true);
            scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, path);
            backend.draw(&scene, &params())
        };
        proptest!(seeded(48), |(seed: u64)| {
            let path = Random::new(seed, SIDE).path(1);
            let closed: BezPath = path.subpaths().flat_map(|elements| elements.iter().copied().chain([PathEl::ClosePath])).collect();
            for (index, pixel) in crisp(&path).pixels.into_iter().enumerate() {
                let centre = Point::new((index % SIDE as usize) as f64 + 0.5, (index / SIDE as usize) as f64 + 0.5);
                let is_on_edge = || closed.segments().any(|edge| edge.nearest(centre, 0.0).distance_sq < 1e-5);
                assert!(pixel == [255 * u8::from(closed.winding(centre) != 0); 4] || (pixel[3] % 255 == 0 && is_on_edge()), "{centre}");
            }
        });
        // A line of one pixel that straddles two takes one of them.
        for [straddling, rounded] in [[(9.5, 4.0, 10.5, 40.0), (10.0, 4.0, 11.0, 40.0)], [(4.0, 15.5, 40.0, 16.5), (4.0, 16.0, 40.0, 17.0)]] {
            let [straddling, rounded] = [straddling, rounded].map(|(x0, y0, x1, y1)| Rect::new(x0, y0, x1, y1));
            crisp(&straddling.to_path(0.1)).assert_within(0, &backend.draw(&filled(rounded), &params()));
        }
    }

    fn a_crowded_tile_is_right_where_it_needs_no_samples(backend) {
        // Enough segments in a tile to be summed in runs, in outlines that are crisp or cannot overlap there.
        let slant = |steps: u32| -> BezPath {
            let point = |step| Point::new(17.0, 17.25).lerp((30.0, 30.75).into(), f64::from(step) / f64::from(steps));
            [PathEl::MoveTo(point(0))].into_iter().chain((1..=steps).map(|step| PathEl::LineTo(point(step)))).collect()
        };
        for (crisp, strokes) in [(false, false), (false, true), (true, false), (true, true)] {
            let [plain, crowded] = [1, 5000].map(|steps| {
                let (mut path, mut scene) = (slant(steps), Scene::new());
                scene.set_crisp_edges(crisp);
                if strokes {
                    scene.stroke(&Stroke::new(1.5).with_caps(Cap::Butt), Affine::IDENTITY, Color::WHITE, None, &path);
                } else {
                    path.extend([(30.0, 44.0), (3.0, 44.0), (3.0, 17.25)].map(|corner| PathEl::LineTo(corner.into())));
                    scene.fill(Fill::NonZero, Affine::IDENTITY, Color::WHITE, None, &path);
                }
                backend.draw(&scene, &params())
            });
            crowded.assert_within(1, &plain);
        }
    }

    fn high_windings_do_not_wrap(backend) {
        // The last has enough segments in a tile to be summed in runs.
        for copies in [128, 256, 3000] {
            let shape = BezPath::from_svg("M5.5 3.2L40.1 7.7L30.5 42.3L20 20Z").unwrap();
            let path: BezPath = (0..copies).flat_map(|_| shape.iter()).collect();
            oracle::assert_close(&backend.draw(&filled(&path), &params()), &oracle::of_path(SIDE as usize, &shape, Fill::NonZero));
        }
    }
}
