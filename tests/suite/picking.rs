//! The topmost id under a point.

use inkfold::kurbo::{Affine, BezPath, Cap, Circle, Line, Point, Rect, Stroke, Triangle};
use inkfold::peniko::{Color, Fill};
use inkfold::{MaskKind, Part, RenderParams, Scene};
use proptest::prelude::*;

use crate::random::Random;
use crate::support::{Backend, PLAIN, RED, clip, fill, filled, scene, seeded};

const ALL: Rect = Rect::new(0.0, 0.0, 64.0, 64.0);

fn along_the_middle<const N: usize>(backend: Backend, scene: &Scene, places: [f64; N]) -> Vec<Option<u32>> {
    backend.pick(scene, &RenderParams::new(64, 64), &places.map(|x| Point::new(x, 32.0)))
}

/// Each draw's id is also its colour's red.
fn add_random(random: &mut Random, scene: &mut Scene, levels: u32) {
    for _ in 0..4 {
        let (id, z, transform) = (random.rng.u8(1..), random.pick([0.0, 1.0, -2.0]), random.transform());
        let (color, rule) = (Color::from_rgb8(id, 0, 0), random.pick([Fill::NonZero, Fill::EvenOdd]));
        match random.rng.u32(..2 + 2 * levels.min(1)) {
            0 => _ = scene.fill(rule, transform, color, None, &random.path(3)).z(z).id(id.into()),
            1 => _ = scene.stroke(&random.stroke(), transform, color, None, &random.path(3)).z(z).id(id.into()),
            2 => {
                let mut part = Scene::new();
                add_random(random, &mut part, levels - 1);
                scene.place(&part.into(), transform).z(z);
            }
            _ => {
                scene.push_clip(rule, transform, &random.path(3)).z(z);
                add_random(random, scene, levels - 1);
                scene.pop();
            }
        }
    }
}

on_both_back_ends! {
    fn what_is_picked_is_what_is_seen(backend) {
        let checked = std::cell::Cell::new(0);
        proptest!(seeded(16), |(seed: u64)| {
            let mut random = Random::new(seed, 64);
            let drawn = scene(|scene| add_random(&mut random, scene, 2));
            let params = RenderParams::new(64, 64).with_view(random.transform());
            let picture = backend.draw(&drawn, &params);
            // Away from edges, where a pixel has one draw's colour.
            let is_plain = |&(x, y): &(usize, usize)| (0..9).all(|near| picture.at(x + near % 3 - 1, y + near / 3 - 1) == picture.at(x, y));
            let places: Vec<_> = (0..40).map(|_| (random.rng.usize(1..63), random.rng.usize(1..63))).filter(is_plain).collect();
            let points: Vec<_> = places.iter().map(|&(x, y)| Point::new(x as f64 + 0.5, y as f64 + 0.5)).collect();
            let seen: Vec<_> = places.iter().map(|&(x, y)| Some(u32::from(picture.at(x, y)[0])).filter(|&id| id > 0)).collect();
            assert_eq!(backend.pick(&drawn, &params, &points), seen);
            checked.update(|count| count + seen.iter().flatten().count());
        });
        assert!(checked.get() > 50);
    }

    fn edges_count_to_well_within_a_pixel(backend) {
        let drawn = scene(|scene| {
            fill(scene, RED, Rect::new(2.25, 0.0, 4.0, 64.0)).id(1);
            let dashed = Stroke::new(0.1).with_caps(Cap::Butt).with_dashes(0.0, [2.0, 1.0]);
            scene.stroke(&dashed, Affine::IDENTITY, RED, None, &Line::new((10.0, 32.0), (20.0, 32.0))).id(2);
            scene.fill(Fill::EvenOdd, Affine::IDENTITY, RED, None, &BezPath::from_svg("M30 0H60V64H30ZM40.5 9H50V50H40.5Z").unwrap()).id(3);
        });
        let expected = [None, Some(1), Some(2), None, Some(3), None, None, None];
        assert_eq!(along_the_middle(backend, &drawn, [2.2, 2.3, 11.9, 12.1, 40.4, 40.6, -1.0, f64::NAN]), expected);
    }

    fn ids_are_inherited_and_paint_makes_no_difference(backend) {
        let strip = |x: f64| Rect::new(x, 0.0, x + 8.0, 64.0);
        let mut drawn = scene(|scene| {
            fill(scene, Color::TRANSPARENT, ALL).id(1);
            fill(scene, RED, strip(0.0));
            scene.push_layer(0.0).id(2);
            fill(scene, RED, strip(8.0));
            scene.place(&filled(strip(16.0)).into(), Affine::IDENTITY).id(3);
            scene.place(&filled(strip(24.0)).into(), Affine::IDENTITY);
            scene.push_mask(MaskKind::Alpha);
            fill(scene, RED, ALL).id(4);
            (0..2).for_each(|_| scene.pop());
            clip(scene, strip(40.0)).id(5);
        });
        let last = fill(&mut drawn, RED, ALL).handle();
        drawn.pop();
        assert_eq!(along_the_middle(backend, &drawn, [4.0, 12.0, 20.0, 28.0, 36.0, 44.0]), [1, 2, 3, 2, 1, 5].map(Some));
        drawn.edit_draw(last).id(6);
        assert_eq!(along_the_middle(backend, &drawn, [44.0]), [Some(6)]);
        assert_eq!((along_the_middle(backend, &Scene::new(), [4.0]), along_the_middle(backend, &drawn, [])), (vec![None], vec![]));
    }

    fn among_many_draws_and_under_a_deep_zoom(backend) {
        let dot = Part::from(filled(Circle::new((0.0, 32.0), 0.004)));
        let mut drawn = scene(|scene| _ = fill(scene, RED, Triangle::new((0.0, 0.0), (64.0, 64.0), (0.0, 64.0))).id(0));
        (1..6000).for_each(|id| _ = drawn.place(&dot, Affine::translate((f64::from(id) / 100.0 + 0.005, 0.0))).id(id));
        assert_eq!(along_the_middle(backend, &drawn, [0.015, 51.235, 10.0, 40.0]), [Some(1), Some(5123), Some(0), None]);
        let deep = RenderParams::new(64, 64).with_view(Affine::scale_about(1e6, (32.0, 32.0)));
        assert_eq!(backend.pick(&drawn, &deep, &[Point::new(9.0, 9.5), Point::new(9.5, 9.0)]), [Some(0), None]);
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn picks_share_a_submission_and_never_wait() {
    let (mut renderer, mut encoder) = (PLAIN.new_renderer(), PLAIN.encoder());
    let picks = [7, 8].map(|id| {
        let drawn = scene(|scene| _ = fill(scene, RED, ALL).id(id));
        renderer.record_pick(&mut encoder, &drawn, &RenderParams::new(64, 64), &[Point::new(5.0, 5.0)]).unwrap()
    });
    assert_eq!(picks[0].try_take().unwrap(), None);
    PLAIN.queue.submit([encoder.finish()]);
    let answer = |picks: inkfold::gpu::Picks| loop {
        PLAIN.device.poll(inkfold::wgpu::PollType::Poll).unwrap();
        if let Some(ids) = picks.try_take().unwrap() {
            break ids;
        }
    };
    assert_eq!(picks.map(answer), [[Some(7)], [Some(8)]]);
}
