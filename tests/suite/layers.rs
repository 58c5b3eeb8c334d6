//! Blend modes and masks, and how they meet clips.

use inkfold::kurbo::{Affine, Circle, Rect};
use inkfold::peniko::{BlendMode, Color, Compose, Mix};
use inkfold::{MaskKind, RenderParams, Scene};

use crate::support::{BLUE, Backend, GREEN, Picture, RED, clip, fill, filled, scene};

const ALL: Rect = Rect::new(0.0, 0.0, 80.0, 40.0);

fn picture(backend: Backend, draw: impl FnOnce(&mut Scene)) -> Picture {
    backend.draw(&scene(draw), &RenderParams::new(80, 40))
}

fn masked(scene: &mut Scene, kind: MaskKind, content: impl FnOnce(&mut Scene), mask: impl FnOnce(&mut Scene)) {
    scene.push_layer(1.0);
    content(scene);
    scene.push_mask(kind);
    mask(scene);
    scene.pop();
    scene.pop();
}

on_both_back_ends! {
    fn modes_apply_where_either_or_both_are(backend) {
        let [backdrop, source, clear] = [[200, 100, 0, 255], [100, 255, 50, 255], [0; 4]];
        let cases: [(BlendMode, [[u8; 4]; 3]); 7] = [
            (Mix::Multiply.into(), [backdrop, [78, 100, 0, 255], source]),
            (Mix::Difference.into(), [backdrop, [100, 155, 50, 255], source]),
            (Compose::Plus.into(), [backdrop, [255, 255, 50, 255], source]),
            (Compose::Xor.into(), [backdrop, clear, source]),
            (Compose::SrcIn.into(), [clear, source, clear]),
            (Compose::DestAtop.into(), [clear, backdrop, source]),
            (Compose::Clear.into(), [clear; 3]),
        ];
        for (mode, expected) in cases {
            let drawn = picture(backend, |scene| {
                fill(scene, Color::from_rgb8(200, 100, 0), Rect::new(0.0, 0.0, 50.0, 40.0));
                scene.push_blend_layer(mode, 1.0);
                fill(scene, Color::from_rgb8(100, 255, 50), Rect::new(40.0, 0.0, 80.0, 40.0));
                scene.pop();
            });
            assert_eq!([3, 45, 70].map(|x| drawn.at(x, 9)), expected, "{mode:?}");
        }
    }

    fn a_layer_is_the_backdrop_of_what_it_holds_and_a_clip_is_not(backend) {
        let drawn = |isolated: bool| picture(backend, |scene| {
            fill(scene, RED, ALL);
            _ = if isolated { scene.push_layer(1.0) } else { clip(scene, Circle::new((9.0, 9.0), 8.0)) };
            scene.push_blend_layer(Mix::Screen, 1.0);
            fill(scene, BLUE, ALL);
            scene.pop();
            scene.pop();
        }).at(9, 9);
        assert_eq!([drawn(true), drawn(false)], [[0, 0, 255, 255], [255, 0, 255, 255]]);
    }

    fn a_mode_that_erases_stops_at_the_clip(backend) {
        let (disc, rect) = (Circle::new((30.3, 20.1), 17.0), Rect::new(20.5, 0.0, 80.0, 30.25));
        let within = |mode: Compose, color: Color| picture(backend, |scene| {
            fill(scene, RED, ALL);
            clip(scene, disc);
            clip(scene, rect);
            scene.push_blend_layer(mode, 1.0);
            fill(scene, color, ALL);
            (0..3).for_each(|_| scene.pop());
        });
        within(Compose::Copy, GREEN).assert_within(1, &within(Compose::SrcOver, GREEN));
        within(Compose::Copy, Color::TRANSPARENT).assert_within(1, &within(Compose::DestOut, GREEN));
    }

    fn a_mask_takes_luminance_or_alpha(backend) {
        for (kind, expected) in [(MaskKind::Luminance, [182, 27, 0]), (MaskKind::Alpha, [255, 128, 0])] {
            let drawn = picture(backend, |scene| masked(scene, kind, |scene| _ = fill(scene, BLUE, ALL), |scene| {
                fill(scene, GREEN, Rect::new(0.0, 0.0, 10.0, 10.0));
                fill(scene, RED.with_alpha(0.502), Rect::new(10.0, 0.0, 20.0, 10.0));
            }));
            assert_eq!([5, 15, 75].map(|x| drawn.at(x, 5)), expected.map(|alpha| [0, 0, alpha, alpha]));
        }
    }

    fn a_clip_around_a_mask_counts_once(backend) {
        let clipped = |draw: &dyn Fn(&mut Scene)| picture(backend, |scene| {
            clip(scene, Rect::new(20.5, 0.0, 80.0, 30.25));
            clip(scene, Circle::new((30.3, 20.1), 17.0));
            draw(scene);
            (0..2).for_each(|_| scene.pop());
        });
        let white = |scene: &mut Scene| _ = fill(scene, Color::WHITE, ALL);
        clipped(&|scene| masked(scene, MaskKind::Luminance, white, white)).assert_within(1, &clipped(&white));
        clipped(&|scene| masked(scene, MaskKind::Alpha, white, |_| ())).assert_within(0, &clipped(&|_| ()));
    }

    fn a_part_moved_within_a_layer_that_erases_still_shows(backend) {
        let mut slot = None;
        let mut moved = scene(|scene| {
            scene.push_layer(1.0);
            scene.push_blend_layer(Compose::Copy, 1.0);
            slot = Some(scene.place(&filled(Rect::new(0.0, 0.0, 9.0, 9.0)).into(), Affine::IDENTITY).slot());
            (0..2).for_each(|_| scene.pop());
        });
        moved.edit(slot.unwrap()).transform(Affine::translate((60.0, 0.0)));
        assert_eq!(backend.draw(&moved, &RenderParams::new(80, 40)).at(65, 5), [255; 4]);
    }
}
