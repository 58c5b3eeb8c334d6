//! Glyph runs.

use inkfold::kurbo::{Affine, BezPath, Join, Rect, Stroke};
use inkfold::peniko::{Color, Fill, FontData, Gradient};
use inkfold::{DrawGlyphs, Glyph, RenderParams, Scene, SceneError};
use proptest::prelude::*;

use crate::support::{BLUE, Backend, GREEN, Picture, RED, fill, scene, seeded};
use crate::test_font::{self, *};

fn at(id: u32, x: f32, y: f32) -> Glyph {
    Glyph { id, x, y }
}

fn picture(backend: Backend, draw: impl FnOnce(&mut Scene)) -> Picture {
    backend.draw(&scene(draw), &RenderParams::new(64, 48))
}

/// One green glyph, whose em reaches from (0, 0) to (40, 40).
fn large(id: u32, set: impl for<'a> FnOnce(DrawGlyphs<'a>) -> DrawGlyphs<'a>) -> Scene {
    scene(|scene| set(scene.draw_glyphs(&font()).font_size(40.0).brush(GREEN)).draw(Fill::NonZero, [at(id, 0.0, 40.0)]))
}

fn embedded() -> FontData {
    FontData::new(epaint_default_fonts::HACK_REGULAR.to_vec().into(), 0)
}

on_both_back_ends! {
    fn glyphs_are_sized_placed_and_transformed(backend) {
        let font = font();
        picture(backend, |scene| {
            let glyphs = [at(SQUARE, 1.25, 12.0), at(SPACE, 9.0, 12.0), at(CORNER, 14.0, 20.5)];
            scene.draw_glyphs(&font).font_size(10.0).transform(Affine::scale(2.0)).brush(RED).draw(Fill::NonZero, glyphs);
            scene.draw_glyphs(&font).font_size(8.0).draw(Fill::NonZero, [at(SQUARE, 50.0, 10.0)]);
        })
        .assert_within(1, &picture(backend, |scene| {
            fill(scene, RED, Rect::new(2.5, 4.0, 22.5, 24.0));
            fill(scene, RED, Rect::new(28.0, 31.0, 38.0, 41.0));
            fill(scene, Color::BLACK, Rect::new(50.0, 2.0, 58.0, 10.0));
        }));
    }

    fn bitmaps_and_blended_layers_are_drawn(backend) {
        let pixels = |id: u32| {
            let picture = backend.draw(&large(id, |run| run), &RenderParams::new(64, 48));
            [(10, 5), (10, 35), (30, 35), (50, 35)].map(|(x, y)| picture.at(x, y))
        };
        let [red, blue, clear] = [[255, 0, 0, 255], [0, 0, 255, 255], [0; 4]];
        assert_eq!(pixels(BITMAP), [red, blue, blue, clear]);
        assert_eq!(pixels(CUT_OUT), [blue, clear, blue, clear]);
    }

    fn a_faux_italic_leans_right_about_the_baseline(backend) {
        let leaning = large(SQUARE, |run| run.glyph_transform(Some(Affine::skew(0.25, 0.0))));
        let expected = picture(backend, |scene| _ = fill(scene, GREEN, BezPath::from_svg("M0 40L10 0H50L40 40Z").unwrap()));
        backend.draw(&leaning, &RenderParams::new(64, 48)).assert_within(1, &expected);
    }

    fn a_stroke_keeps_its_width_at_every_size(backend) {
        let (font, pens) = (font(), [2.0, 2.0, 4.0].map(|width| Stroke::new(width).with_join(Join::Miter)));
        let cases = || pens.iter().zip([(4.0, 10.0), (18.0, 20.0), (42.0, 10.0)]);
        picture(backend, |scene| {
            cases().for_each(|(pen, (x, size))| scene.draw_glyphs(&font).font_size(size).draw(pen, [at(SQUARE, x, 30.0)]));
        })
        .assert_within(1, &picture(backend, |scene| {
            for (pen, (x, size)) in cases() {
                let square = Rect::from_origin_size((x, 30.0 - size), (f64::from(size), f64::from(size)));
                scene.stroke(pen, Affine::IDENTITY, Color::BLACK, None, &square);
            }
        }));
    }

    fn one_gradient_spans_the_run(backend) {
        let gradient = Gradient::new_linear((0.0, 0.0), (40.0, 20.0)).with_stops([RED, BLUE]);
        let (moved, shift) = (Affine::translate((4.0, 6.0)), Some(Affine::translate((7.0, 0.0))));
        picture(backend, |scene| {
            (scene.draw_glyphs(&font()).font_size(20.0).transform(moved).brush(&gradient).brush_transform(shift))
                .brush_alpha(0.5)
                .draw(Fill::NonZero, [at(SQUARE, 0.0, 20.0), at(SQUARE, 20.0, 20.0)]);
        })
        .assert_within(1, &picture(backend, |scene| {
            scene.fill(Fill::NonZero, moved, &gradient.clone().multiply_alpha(0.5), shift, &Rect::new(0.0, 0.0, 40.0, 20.0));
        }));
    }

    fn each_variation_has_its_own_outline(backend) {
        let font = font();
        picture(backend, |scene| {
            for (coord, y) in [(0, 16.0), (8192, 32.0), (16384, 48.0)] {
                scene.draw_glyphs(&font).normalized_coords(&[coord]).draw(Fill::NonZero, [at(SQUARE, 0.0, y)]);
            }
        })
        .assert_within(1, &picture(backend, |scene| {
            for corner in [(0.0, 0.0), (4.0, 16.0), (8.0, 32.0)] {
                fill(scene, Color::BLACK, Rect::from_origin_size(corner, (16.0, 16.0)));
            }
        }));
    }

    fn hinting_sharpens_upright_text_alone(backend) {
        let font = embedded();
        let draw = |hint: bool, transform: Affine| picture(backend, |scene| {
            let glyphs = (0..12).map(|index| at(10 + index as u32, (index % 4 * 7) as f32, (index / 4) as f32 * 10.0 + 9.3));
            scene.draw_glyphs(&font).font_size(9.0).hint(hint).transform(transform).draw(Fill::NonZero, glyphs);
        });
        // For equal ink, the sum of squares grows as the edges sharpen.
        let sharpness = |picture: Picture| {
            let sum = |power: i32| picture.pixels.iter().map(|pixel| f64::from(pixel[3]).powi(power)).sum::<f64>();
            sum(2) / sum(1)
        };
        assert!(sharpness(draw(true, Affine::scale(1.5))) > sharpness(draw(false, Affine::scale(1.5))) * 1.02);
        assert!(draw(true, Affine::rotate(0.1)) == draw(false, Affine::rotate(0.1)));
    }

    fn colour_layers_take_the_palette_and_the_text_colour(backend) {
        let font = font();
        let picture = picture(backend, |scene| {
            scene.draw_glyphs(&font).font_size(20.0).brush(GREEN).z(1.0).draw(Fill::NonZero, [at(LAYERED, 0.0, 20.0)]);
            scene.draw_glyphs(&font).font_size(20.0).brush(BLUE).brush_alpha(0.2).draw(Fill::NonZero, [at(LAYERED, 20.0, 20.0)]);
            scene.draw_glyphs(&font).font_size(20.0).draw(Fill::NonZero, [at(SQUARE, 0.0, 20.0)]);
        });
        let expected = [[255, 0, 0, 255], [0, 255, 0, 255], [51, 0, 0, 51], [0, 0, 51, 51]];
        assert_eq!([(5, 5), (5, 15), (25, 5), (25, 15)].map(|(x, y)| picture.at(x, y)), expected);
    }

    fn colour_paints_follow_the_font(backend) {
        let draw = |id: u32| backend.draw(&large(id, |run| run), &RenderParams::new(40, 40));
        let red_to_blue = |share: &dyn Fn(f64, f64) -> f64| Picture::from_fn(40, 40, |x, y| {
            let blue = (share(x as f64 - 19.5, 19.5 - y as f64).min(1.0) * 255.0).round() as u8;
            [255 - blue, 0, blue, 255]
        });
        draw(SWEPT).assert_within(2, &red_to_blue(&|x, y| (y.atan2(x) / std::f64::consts::TAU).rem_euclid(1.0)));
        draw(CONE).assert_within(2, &red_to_blue(&|x, y| 0.5 + x.hypot(y) / 40.0));
        let corner = Picture::from_fn(40, 40, |x, y| if x >= 20 && y >= 20 { [0, 0, 255, 255] } else { [0; 4] });
        draw(CLIPPED).assert_within(0, &corner);
    }
}

#[test]
fn an_outline_is_encoded_once_in_a_scene() {
    let (font, mut scene) = (embedded(), Scene::new());
    for _ in 0..2 {
        for size in [8.0, 16.0, 99.0] {
            let glyphs = (0..100).map(|index| at(10 + index % 3, index as f32, 0.0));
            scene.draw_glyphs(&font).font_size(size).draw(Fill::NonZero, glyphs);
        }
        assert_eq!((scene.check(), scene.streams().outlines.len(), scene.streams().nodes.len()), (Ok(()), 3, 300));
        scene.reset();
    }
}

#[test]
fn a_colour_glyph_is_one_part_in_every_scene() {
    let font = font();
    let draw = || scene(|scene| scene.draw_glyphs(&font).draw(Fill::NonZero, [at(SWEPT, 0.0, 0.0)]));
    assert_eq!(draw().instances()[0].part.stamp(), draw().instances()[0].part.stamp());
}

#[test]
fn bad_input_is_an_error() {
    for glyph in [GLYPH_COUNT, u32::MAX, CYCLE] {
        assert_eq!(large(glyph, |run| run).check(), Err(SceneError::BadGlyph { node: 0, glyph }));
    }
    for font in [FontData::new(vec![7; 99].into(), 0), FontData::new(test_font::bytes().into(), 1)] {
        let scene = scene(|scene| scene.draw_glyphs(&font).draw(Fill::NonZero, [at(SQUARE, 0.0, 0.0)]));
        assert_eq!(scene.check(), Err(SceneError::BadFont { node: 0 }));
    }
    let misplaced = scene(|scene| scene.draw_glyphs(&font()).draw(Fill::NonZero, [at(SQUARE, f32::NAN, 0.0)]));
    for (scene, cause) in [
        (large(SQUARE, |run| run.font_size(-1.0)), "negative font size"),
        (large(SQUARE, |run| run.font_size(f32::INFINITY)), "font size"),
        (large(SQUARE, |run| run.glyph_transform(Some(Affine::scale(f64::NAN)))), "glyph transform"),
        (large(LAYERED, |run| run.transform(Affine::scale(f64::NAN))), "transform"),
        (large(SQUARE, |run| run.brush_alpha(f32::NAN)), "opacity"),
        (misplaced, "glyph position"),
    ] {
        assert!(scene.check().unwrap_err().to_string().contains(cause), "{cause}");
    }
    assert_eq!(large(SQUARE, |run| run.font_size(0.0)).check(), Ok(()));
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn a_damaged_font_gives_a_picture_or_an_error(edits in prop::collection::vec(any::<(usize, u8)>(), 1..8), hint: bool) {
        let mut bytes = test_font::bytes();
        let length = bytes.len();
        edits.into_iter().for_each(|(place, byte)| bytes[place % length] = byte);
        let font = FontData::new(bytes.into(), 0);
        for id in 0..GLYPH_COUNT {
            let scene = scene(|scene| {
                scene.draw_glyphs(&font).hint(hint).normalized_coords(&[99]).draw(Fill::NonZero, [at(id, 0.0, 16.0)]);
            });
            prop_assert_eq!(Backend::Cpu.try_draw(&scene, &RenderParams::new(16, 16)).is_ok(), scene.check().is_ok());
        }
    }
}
