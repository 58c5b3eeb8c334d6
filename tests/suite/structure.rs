//! Clips, layers, depths and instances.

use inkfold::kurbo::{Affine, Circle, Point, Rect};
use inkfold::peniko::{Color, Fill};
use inkfold::{Part, RenderParams, Scene};
use proptest::prelude::*;

use crate::oracle;
use crate::random::Random;
use crate::support::{BLUE, GREEN, Picture, RED, clip, fill, filled, seeded};

const ALL: Rect = Rect::new(0.0, 0.0, 48.0, 48.0);

fn params() -> RenderParams {
    RenderParams::new(48, 48)
}

/// A draw, or else a clip, layer or part around its children.
struct Tree {
    z: f32,
    kind: u32,
    shape: Circle,
    color: Color,
    children: Vec<Tree>,
}

fn trees(random: &mut Random, levels: u32) -> Vec<Tree> {
    let tree = |random: &mut Random| Tree {
        z: random.pick([0.0, -0.0, 1.0, 1.0, -3.0, 0.5, f32::INFINITY, f32::NEG_INFINITY]),
        kind: random.rng.u32(..3),
        shape: Circle::new(random.point(), random.between(12.0, 40.0)),
        color: Color::from_rgba8(random.rng.u8(..), random.rng.u8(..), random.rng.u8(..), 200),
        children: if levels > 0 && random.rng.bool() { trees(random, levels - 1) } else { Vec::new() },
    };
    (0..random.rng.u32(1..7)).map(|_| tree(random)).collect()
}

/// With the depths, or else sorted by them.
fn submit(scene: &mut Scene, trees: &[Tree], with_depths: bool) {
    let mut trees: Vec<&Tree> = trees.iter().collect();
    if !with_depths {
        trees.sort_by(|a, b| a.z.partial_cmp(&b.z).unwrap());
    }
    for tree in trees {
        let z = if with_depths { tree.z } else { 0.0 };
        if tree.children.is_empty() {
            fill(scene, tree.color, tree.shape).z(z);
        } else if tree.kind == 0 {
            let mut part = Scene::new();
            submit(&mut part, &tree.children, with_depths);
            scene.place(&part.into(), Affine::IDENTITY).z(z);
        } else {
            if tree.kind == 1 { clip(scene, tree.shape) } else { scene.push_layer(0.7) }.z(z);
            submit(scene, &tree.children, with_depths);
            scene.pop();
        }
    }
}

on_both_back_ends! {
    fn depths_give_the_picture_of_sorted_submission(backend) {
        let same = |trees: &[Tree]| {
            let [with_depths, sorted] = [true, false].map(|with_depths| {
                let mut scene = Scene::new();
                submit(&mut scene, trees, with_depths);
                backend.draw(&scene, &params())
            });
            with_depths.assert_within(0, &sorted);
        };
        proptest!(seeded(32), |(seed: u64)| same(&trees(&mut Random::new(seed, 48), 3)));
        // Enough siblings to merge across the sort's blocks.
        let mut random = Random::new(5, 48);
        let small = |tree: Tree| Tree { shape: Circle::new(tree.shape.center, 2.0), ..tree };
        same(&(0..1500).flat_map(|_| trees(&mut random, 0)).map(small).collect::<Vec<_>>());
    }

    fn nested_clips_intersect(backend) {
        let (disc, rect, other) = (Circle::new((20.0, 24.0), 18.0), Rect::new(6.3, 9.6, 44.0, 37.25), Circle::new((34.0, 20.0), 17.0));
        let mut scene = Scene::new();
        clip(&mut scene, disc);
        clip(&mut scene, rect);
        clip(&mut scene, other);
        fill(&mut scene, Color::WHITE, Circle::new((24.0, 24.0), 99.0));
        (0..3).for_each(|_| scene.pop());
        let within = |circle: Circle, point: Point| point.distance(circle.center) < circle.radius;
        let expected = oracle::of_predicate(48, |point| within(disc, point) && rect.contains(point) && within(other, point));
        oracle::assert_close(&backend.draw(&scene, &params()), &expected);
    }

    fn a_pop_restores_the_clip_around_it(backend) {
        let outer = Circle::new((24.0, 24.0), 21.0);
        let mut scene = Scene::new();
        clip(&mut scene, outer);
        for level in 0..1000 {
            clip(&mut scene, Circle::new((24.0, 24.0), 20.0 - f64::from(level) * 0.015));
        }
        fill(&mut scene, Color::WHITE, ALL);
        clip(&mut scene, Rect::ZERO);
        fill(&mut scene, RED, ALL);
        (0..1001).for_each(|_| scene.pop());
        fill(&mut scene, Color::WHITE, ALL);
        scene.pop();
        backend.draw(&scene, &params()).assert_within(1, &backend.draw(&filled(outer), &params()));
    }

    fn a_layer_fades_as_one(backend) {
        let mut scene = Scene::new();
        for level in 0..40 {
            scene.push_layer(if level % 10 == 0 { 0.8 } else { 1.0 });
            fill(&mut scene, RED, Rect::new(f64::from(level), 0.0, 48.0, 48.0));
            fill(&mut scene, BLUE, Rect::new(f64::from(level), 0.0, 48.0, 48.0));
            if level % 10 == 9 {
                (0..10).for_each(|_| scene.pop());
            }
        }
        let expected = Picture::from_fn(48, 48, |x, _| {
            let left = 0.2_f64.powi((x as i32 / 10 + 1).min(4));
            [0, (255.0 * left).round() as u8, (255.0 * (1.0 - left)).round() as u8, 255]
        });
        backend.draw(&scene, &params().with_background(GREEN)).assert_within(1, &expected);
    }

    fn instances_draw_as_copies_would(backend) {
        let mut random = Random::new(3, 48);
        let (path, [a, b, c]) = (random.path(1), [0; 3].map(|_| random.transform()));
        let mut inner = Scene::new();
        let geometry = inner.define_fill(Fill::EvenOdd, &path);
        inner.draw(geometry, c, RED, None);
        let mut middle = Scene::new();
        middle.place(&inner.into(), b);
        let (mut placed, mut copied) = (Scene::new(), Scene::new());
        placed.place(&middle.into(), a);
        copied.fill(Fill::EvenOdd, a * b * c, RED, None, &path);
        let params = params().with_antialias(inkfold::Antialias::Fast);
        backend.draw(&placed, &params).assert_within(1, &backend.draw(&copied, &params));
    }

    fn edits_show_in_the_next_frame(backend) {
        let square = |color: Color| {
            let mut scene = Scene::new();
            fill(&mut scene, color, Rect::new(0.0, 0.0, 10.0, 10.0));
            Part::from(scene)
        };
        let mut scene = Scene::new();
        scene.push_layer(1.0);
        let slot = scene.place(&square(RED), Affine::IDENTITY).slot();
        scene.pop();
        let cover = fill(&mut scene, GREEN, Rect::new(30.0, 30.0, 35.0, 35.0)).handle();
        let probe = |scene: &Scene| [2, 32, 38].map(|at| backend.draw(scene, &params()).at(at, at));
        let (red, green, blue, clear) = ([255, 0, 0, 255], [0, 255, 0, 255], [0, 0, 255, 255], [0; 4]);
        assert_eq!(probe(&scene), [red, green, clear]);
        scene.edit(slot).replace(&square(BLUE));
        assert_eq!(probe(&scene), [blue, green, clear]);
        scene.edit(slot).transform(Affine::translate((30.0, 30.0)));
        assert_eq!(probe(&scene), [clear, green, blue]);
        scene.edit_draw(cover).z(-1.0);
        assert_eq!(probe(&scene), [clear, blue, blue]);
    }

    fn a_tile_may_hold_a_hundred_thousand_draws(backend) {
        let mut scene = Scene::new();
        let dot = scene.define_fill(Fill::NonZero, &Circle::new((0.0, 0.0), 2.0));
        for index in 0..100_000 {
            let (x, color) = if index < 99_999 { (f64::from(index % 5), RED) } else { (12.0, BLUE) };
            scene.draw(dot, Affine::translate((x, 8.0)), color, None);
        }
        let picture = backend.draw(&scene, &RenderParams::new(16, 16));
        assert_eq!([picture.at(2, 8), picture.at(8, 8), picture.at(12, 8)], [[255, 0, 0, 255], [0; 4], [0, 0, 255, 255]]);
    }
}

#[test]
fn a_placement_is_a_reference() {
    let mut part = Scene::new();
    (0..200).for_each(|index| _ = fill(&mut part, RED, Circle::new((f64::from(index), 0.0), 3.0)));
    let (part, mut scene) = (Part::from(part), Scene::new());
    (0..10_000).for_each(|index| _ = scene.place(&part, Affine::translate((0.0, f64::from(index)))));
    assert!(scene.byte_size() < 1 << 20, "{} bytes", scene.byte_size());
}

#[test]
fn the_streams_hold_tags_clip_nodes_and_ids() {
    use inkfold::encoding::records::{DRAW, NONE, POP, PUSH};
    use inkfold::encoding::tags::{LINE, PATH, SUBPATH_END, TRANSFORM};
    let mut scene = Scene::new();
    clip(&mut scene, ALL);
    fill(&mut scene, RED, inkfold::kurbo::Triangle::new((0.0, 0.0), (9.0, 0.0), (0.0, 9.0))).id(7);
    scene.pop();
    let (streams, last) = (scene.streams(), LINE | SUBPATH_END);
    assert_eq!(streams.tags, [PATH | TRANSFORM, LINE, LINE, LINE, last, PATH, LINE, LINE, last].map(|tag| tag as u8));
    assert_eq!(streams.clip_nodes().map(|node| node.kind).collect::<Vec<_>>(), [PUSH, DRAW, POP]);
    assert_eq!(streams.node_infos.iter().map(|info| info.id).collect::<Vec<_>>(), [NONE, 7, NONE]);
}
