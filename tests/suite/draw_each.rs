//! Drawing calls on several threads give the picture of a loop.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{LazyLock, OnceLock};
use std::time::Duration;

use inkfold::kurbo::{Affine, Circle, Line, Point, Rect, Stroke};
use inkfold::peniko::{Color, Compose, Fill, FontData};
use inkfold::{Glyph, MaskKind, Part, RenderParams, Scene, SceneError};
use proptest::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::random::Random;
use crate::support::{Backend, seeded};

const SIDE: u32 = 96;
const SQUARE: Rect = Rect::new(10.0, 10.0, 30.0, 30.0);

type Item<'a> = &'a (dyn Fn(&mut Scene, &u64) + Sync);
type Each = fn(&mut Scene, &[u64], Item<'_>);

const LOOP: Each = |scene, items, draw| items.iter().for_each(|item| draw(scene, item));
const EACH: Each = |scene, items, draw| scene.draw_each(items, draw);
/// A slow first item sends the rest to threads.
const THREADS: Each = |scene, items, draw| {
    static POOL: LazyLock<ThreadPool> = LazyLock::new(|| ThreadPoolBuilder::new().num_threads(3).build().unwrap());
    POOL.install(|| {
        scene.draw_each(items, |scene, item| {
            if std::ptr::eq(item, &items[0]) {
                std::thread::sleep(Duration::from_millis(3));
            }
            draw(scene, item);
        })
    })
};

fn square(scene: &mut Scene, x: f64) {
    scene.fill(Fill::NonZero, Affine::translate((x, 0.0)), Color::BLACK, None, &SQUARE);
}

fn draw_random(scene: &mut Scene, seed: u64, each: Each) {
    let mut random = Random::new(seed, SIDE);
    scene.reset();
    random.add_to(scene, 1);
    let dot = scene.define_stroke(&Stroke::new(2.0), &Circle::new((0.0, 0.0), 5.0));
    let groups = random.rng.u32(..3);
    for _ in 0..groups {
        match random.rng.bool() {
            true => scene.push_layer(0.8),
            false => scene.push_clip(Fill::NonZero, Affine::IDENTITY, &Circle::new((48.0, 48.0), 45.0)),
        };
        random.add_to(scene, 0);
    }
    scene.set_crisp_edges(seed.is_multiple_of(5));
    let items: Vec<u64> = (0..random.rng.u32(..14)).map(|_| random.rng.u64(..)).collect();
    each(scene, &items, &|scene, &seed| {
        let mut random = Random::new(seed, SIDE);
        random.effects = seed.is_multiple_of(3);
        random.add_to(scene, 1);
        EACH(scene, &[1, 2], &|scene, &id| {
            let place = Random::new(seed ^ id, SIDE).point().to_vec2();
            scene.draw(dot, Affine::translate(place), Color::WHITE, None).id(seed as u32 ^ id as u32);
        });
        let dotted = Stroke::new(3.0).with_dashes(0.0, [random.pick([0.002, 4.0, 4.0, 4.0, 4.0, 4.0])]);
        scene.stroke(&dotted, Affine::IDENTITY, Color::BLACK, None, &Circle::new(random.point(), 12.0));
        match seed % 16 {
            0 => scene.push_mask(MaskKind::Alpha),
            1 => scene.push_blend_layer(Compose::SrcIn, 1.0),
            _ => scene.push_layer(0.5),
        };
        scene.fill(
            Fill::NonZero,
            Affine::IDENTITY,
            Color::WHITE.with_alpha(0.7),
            None,
            &Circle::new((48.0, 48.0), 60.0),
        );
        scene.pop();
    });
    random.add_to(scene, 0);
    (0..groups).for_each(|_| scene.pop());
}

on_both_back_ends! {
    fn the_picture_is_that_of_a_loop(backend) {
        let reused = std::cell::RefCell::new(Scene::new());
        proptest!(seeded(24), |(seed: u64)| {
            let (mut looped, threaded) = (Scene::new(), &mut *reused.borrow_mut());
            draw_random(&mut looped, seed, LOOP);
            draw_random(threaded, seed, if seed % 4 == 1 { EACH } else { THREADS });
            assert_eq!((threaded.extent(), threaded.bounds()), (looped.extent(), looped.bounds()));
            let params = RenderParams::new(SIDE, SIDE);
            backend.draw(threaded, &params).assert_within(0, &backend.draw(&looped, &params));
            let points: Vec<Point> = (0..SIDE * 8).map(|at| Point::new((at % SIDE).into(), (at / 8).into())).collect();
            let pick = |scene| inkfold::cpu::CpuRenderer::new().pick(scene, &params, &points).unwrap();
            assert_eq!(pick(threaded), pick(&looped));
        });
    }
}

#[test]
fn streams_long_enough_for_threads_to_copy_give_the_same_picture() {
    let items: Vec<u64> = (0..40_000).collect();
    let [looped, threaded] = [LOOP, THREADS].map(|each| {
        let mut scene = Scene::new();
        each(&mut scene, &items, &|scene, &seed| {
            let color = Color::from_rgba8(seed as u8, (seed >> 8) as u8, 0, 40);
            scene.fill(Fill::NonZero, Affine::IDENTITY, color, None, &Circle::new(Random::new(seed, 512).point(), 2.0));
        });
        Backend::Cpu.draw(&scene, &RenderParams::new(512, 512))
    });
    threaded.assert_within(0, &looped);
}

fn fault(each: Each, draw: Item<'_>) -> SceneError {
    let mut scene = Scene::new();
    scene.push_layer(1.0);
    each(&mut scene, &Vec::from_iter(0..100), draw);
    scene.pop();
    scene.check().unwrap_err()
}

#[test]
fn the_first_fault_is_kept_with_its_call() {
    for each in [LOOP, EACH, THREADS] {
        let found = fault(each, &|scene, &item| square(scene, if item % 40 == 39 { f64::NAN } else { 0.0 }));
        assert_eq!(found, SceneError::NonFinite { node: 40, what: "transform" });
    }
}

#[test]
fn an_item_must_leave_the_scene_as_it_found_it() {
    for each in [EACH, THREADS] {
        let at_41 = |change: fn(&mut Scene)| {
            fault(each, &|scene, &item| {
                if item == 41 {
                    change(scene)
                }
            })
        };
        assert_eq!(at_41(|scene| _ = scene.push_layer(1.0)), SceneError::UnbalancedItem { item: 41 });
        assert_eq!(at_41(Scene::reset), SceneError::UnbalancedItem { item: 41 });
        assert_eq!(at_41(|scene| *scene = scene.clone()), SceneError::UnbalancedItem { item: 41 });
        assert_eq!(at_41(Scene::pop), SceneError::UnbalancedItem { item: 41 });
    }
}

#[test]
fn settings_and_geometry_end_with_their_item() {
    let params = RenderParams::new(SIDE, SIDE);
    let mut plain = Scene::new();
    (0..3).for_each(|item| square(&mut plain, f64::from(item) * 20.3));
    for each in [EACH, THREADS] {
        let (mut scene, kept) = (Scene::new(), OnceLock::new());
        each(&mut scene, &[0, 1, 2], &|scene, &item| {
            square(scene, item as f64 * 20.3);
            scene.set_crisp_edges(true);
            kept.get_or_init(|| scene.define_fill(Fill::NonZero, &SQUARE));
        });
        Backend::Cpu.draw(&scene, &params).assert_within(0, &Backend::Cpu.draw(&plain, &params));
        scene.draw(*kept.get().unwrap(), Affine::IDENTITY, Color::BLACK, None);
        assert_eq!(scene.check(), Err(SceneError::ForeignHandle { node: 3, what: "geometry" }));
    }
}

#[test]
fn an_item_cannot_use_the_geometry_of_the_one_before() {
    for each in [EACH, THREADS] {
        let kept = OnceLock::new();
        let found = fault(each, &|scene, _| {
            let geometry = *kept.get_or_init(|| scene.define_fill(Fill::NonZero, &SQUARE));
            scene.draw(geometry, Affine::IDENTITY, Color::BLACK, None);
        });
        assert_eq!(found, SceneError::ForeignHandle { node: 2, what: "geometry" });
    }
}

#[test]
fn what_an_open_clip_hides_adds_nothing_to_the_bounds() {
    let mut part = Scene::new();
    square(&mut part, 0.0);
    let part = Part::from(part);
    let [looped, threaded] = [LOOP, THREADS].map(|each| {
        let mut scene = Scene::new();
        scene.push_clip(Fill::NonZero, Affine::IDENTITY, &Rect::new(0.0, 0.0, 200.0, 200.0));
        each(&mut scene, &Vec::from_iter(0..100), &|scene, _| {
            square(scene, 0.0);
            square(scene, 500.0);
            scene.place(&part, Affine::translate((0.0, 500.0)));
        });
        scene.pop();
        scene.bounds()
    });
    assert!(threaded == looped && looped.max[0] < 31.0, "{threaded:?}");
}

#[test]
fn dashes_are_cut_as_in_a_loop_however_they_are_spread() {
    let line = Line::new((0.0, 0.0), (20_000.0, 0.0));
    // A stroke with too many dashes to keep counts as 16,384 of them.
    for (vain_strokes, heavy_item) in [(9, 50), (300, 1)] {
        let [looped, threaded] = [LOOP, THREADS].map(|each| {
            let mut scene = Scene::new();
            each(&mut scene, &Vec::from_iter(0..100), &|scene, &item| {
                let strokes = if item == heavy_item || item == 60 { vain_strokes } else { 0 };
                for dash in std::iter::repeat_n(1e-3, strokes).chain([5000.0]) {
                    scene.stroke(
                        &Stroke::new(1.0).with_dashes(0.0, [dash]),
                        Affine::IDENTITY,
                        Color::BLACK,
                        None,
                        &line,
                    );
                }
            });
            Vec::from_iter(scene.streams().nodes.iter().map(|node| node.flags))
        });
        assert_eq!(threaded, looped);
    }
}

#[test]
fn glyphs_are_shared_between_items() {
    let font = FontData::new(epaint_default_fonts::HACK_REGULAR.to_vec().into(), 0);
    let [looped, alone, threaded] = [LOOP, EACH, THREADS].map(|each| {
        let mut scene = Scene::new();
        for _ in 0..2 {
            each(&mut scene, &Vec::from_iter(0..40), &|scene, &item| {
                let glyph =
                    Glyph { id: 40 + item as u32 % 3, x: (item % 8) as f32 * 11.0, y: (item / 8 + 1) as f32 * 16.0 };
                scene.draw_glyphs(&font).font_size(14.0).draw(Fill::NonZero, [glyph]);
            });
        }
        Backend::Cpu.draw(&scene, &RenderParams::new(SIDE, SIDE))
    });
    alone.assert_within(0, &looped);
    threaded.assert_within(0, &looped);
}

#[test]
fn a_copy_taken_on_a_thread_cannot_draw_the_geometry_of_its_scene() {
    let (mut scene, kept) = (Scene::new(), OnceLock::new());
    let geometry = scene.define_fill(Fill::NonZero, &SQUARE);
    THREADS(&mut scene, &Vec::from_iter(0..9), &|scene, &item| {
        scene.draw(geometry, Affine::IDENTITY, Color::BLACK, None);
        if item == 8 {
            kept.get_or_init(|| scene.clone());
        }
    });
    assert_eq!(scene.check(), Ok(()));
    assert!(matches!(kept.get().unwrap().check(), Err(SceneError::ForeignHandle { .. })));
}

#[test]
fn a_panic_leaves_the_scene_fit_for_use() {
    let params = RenderParams::new(SIDE, SIDE);
    for each in [EACH, THREADS] {
        let mut scene = Scene::new();
        let geometry = scene.define_fill(Fill::NonZero, &SQUARE);
        let fail = |_: &mut Scene, &item: &u64| assert_ne!(item, 70);
        catch_unwind(AssertUnwindSafe(|| each(&mut scene, &Vec::from_iter(0..100), &fail))).unwrap_err();
        scene.draw(geometry, Affine::IDENTITY, Color::BLACK, None);
        let mut plain = Scene::new();
        square(&mut plain, 0.0);
        Backend::Cpu.draw(&scene, &params).assert_within(0, &Backend::Cpu.draw(&plain, &params));
    }
}
