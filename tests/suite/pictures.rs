//! Images, patterns, shadows and filtered parts.

use inkfold::filters::{Effect, Filter, Input};
use inkfold::kurbo::{Affine, Circle, Point, Rect, RoundedRect, Shape};
use inkfold::peniko::{Color, Extend, Fill, ImageAlphaType, ImageBrush, ImageFormat, ImageQuality};
use inkfold::{Part, Pattern, RenderParams, Scene};

use crate::oracle;
use crate::support::{BLUE, Backend, Picture, RED, fill, filled, image, scene};

const QUALITIES: [ImageQuality; 3] = [ImageQuality::Low, ImageQuality::Medium, ImageQuality::High];
const ALL: Rect = Rect::new(0.0, 0.0, 48.0, 48.0);

fn picture(backend: Backend, draw: impl FnOnce(&mut Scene)) -> Picture {
    backend.draw(&scene(draw), &RenderParams::new(48, 48))
}

fn painted(backend: Backend, brush: &ImageBrush, placed: Affine) -> Picture {
    picture(backend, |scene| _ = scene.fill(Fill::NonZero, Affine::IDENTITY, brush, Some(placed), &ALL))
}

fn noise(x: u32, y: u32) -> [u8; 4] {
    let [red, green, blue, _] = (x * 7919 + y).wrapping_mul(0x9e37_79b9).to_be_bytes();
    [red, green, blue, 255]
}

fn grey(level: u8) -> [u8; 4] {
    [level, level, level, 255]
}

/// White, where a true Gaussian spreads `shape`.
fn blurred(shape: &impl Shape, sigma: f64) -> Picture {
    let points =
        (0..192 * 192).map(|at| Point::new(f64::from(at % 192) / 3.0 - 7.833, f64::from(at / 192) / 3.0 - 7.833));
    let inside: Vec<Point> = points.filter(|&point| shape.contains(point)).collect();
    Picture::from_fn(48, 48, |x, y| {
        let centre = Point::new(x as f64 + 0.5, y as f64 + 0.5);
        let sum: f64 = inside.iter().map(|point| (-point.distance_squared(centre) / (2.0 * sigma * sigma)).exp()).sum();
        [(sum / 9.0 / (std::f64::consts::TAU * sigma * sigma) * 255.0).round() as u8; 4]
    })
}

on_both_back_ends! {
    fn an_image_at_its_own_size_is_unchanged(backend) {
        for quality in QUALITIES {
            let drawn = picture(backend, |scene| _ = scene.draw_image(&image(20, 30, noise).with_quality(quality), Affine::translate((3.0, 5.0))));
            let inside = |x: usize, y: usize| (3..23).contains(&x) && (5..35).contains(&y);
            drawn.assert_within(0, &Picture::from_fn(48, 48, |x, y| if inside(x, y) { noise(x as u32 - 3, y as u32 - 5) } else { [0; 4] }));
        }
    }

    fn formats_alpha_and_opacity(backend) {
        let mut brush = image(1, 1, |_, _| [200, 100, 50, 128]);
        assert_eq!(painted(backend, &brush, Affine::IDENTITY).at(9, 9), [100, 50, 25, 128]);
        assert_eq!(painted(backend, &brush.clone().with_alpha(0.2), Affine::IDENTITY).at(9, 9), [20, 10, 5, 26]);
        (brush.image.format, brush.image.alpha_type) = (ImageFormat::Bgra8, ImageAlphaType::AlphaPremultiplied);
        assert_eq!(painted(backend, &brush, Affine::IDENTITY).at(9, 9), [50, 100, 128, 128]);
    }

    fn each_quality_has_its_kernel(backend) {
        let step = image(4, 1, |x, _| grey(if x < 2 { 40 } else { 200 }));
        let row = |quality| {
            let drawn = painted(backend, &step.clone().with_quality(quality), Affine::scale(2.0));
            [2, 3, 4, 5].map(|x| drawn.at(x, 0)[0])
        };
        // Mitchell's weights at 1/4 are −0.0234, 0.7821, 0.2561 and −0.0148.
        assert_eq!(QUALITIES.map(row), [[40, 40, 200, 200], [40, 80, 160, 200], [36, 79, 161, 204]]);
    }

    fn extend_modes_hold_on_each_axis_and_far_away(backend) {
        let brush = image(5, 3, noise).with_x_extend(Extend::Reflect).with_y_extend(Extend::Repeat);
        let expected = Picture::from_fn(48, 48, |x, y| noise((x % 10).min(9 - x % 10) as u32, y as u32 % 3));
        for far in [0.0, 30.0, -3e10] {
            painted(backend, &brush, Affine::translate((far, far))).assert_within(0, &expected);
        }
        let padded = painted(backend, &image(5, 3, noise), Affine::translate((9.0, 9.0)));
        assert_eq!([padded.at(0, 0), padded.at(47, 10)], [noise(0, 0), noise(4, 1)]);
    }

    fn a_reduced_image_does_not_shimmer(backend) {
        let board = image(601, 599, |x, y| grey(255 * ((x + y) % 2) as u8)).with_extend(Extend::Repeat);
        for (quality, [x, y]) in QUALITIES.into_iter().cycle().zip([[0.07, 0.07], [0.3, 0.3], [0.51, 0.49], [0.011, 0.4], [1e-4, 1e-4]]) {
            let placed = Affine::translate((-3.3, -2.9)) * Affine::scale_non_uniform(x, y);
            painted(backend, &board.clone().with_quality(quality), placed).assert_within(3, &Picture::from_fn(48, 48, |_, _| grey(128)));
        }
    }

    fn an_image_may_be_longer_than_any_texture(backend) {
        let long = image(70_000, 64, noise);
        painted(backend, &long, Affine::translate((-65_530.0, -7.0))).assert_within(0, &Picture::from_fn(48, 48, |x, y| noise(x as u32 + 65_530, y as u32 + 7)));
        let deep = Affine::translate((-65_530.0, -7.0)).then_scale(1e6).then_translate((20.0, 30.0).into());
        let expected = Picture::from_fn(48, 48, |x, y| noise(65_529 + u32::from(x >= 20), 6 + u32::from(y >= 30)));
        painted(backend, &long.with_quality(ImageQuality::Low), deep).assert_within(0, &expected);
    }

    fn a_pattern_is_sharp_and_does_not_drift(backend) {
        // The left half of each tile; the rest is cut off.
        let pattern = Pattern::new(filled(Rect::new(-9.0, -9.0, 1.65, 9.0)), Rect::new(0.0, 0.0, 3.3, 3.3));
        for (scale, tiles) in [(4.0 / 3.3, 0.0), (3.0, 1e3), (7.7, 1e7), (200.0, 5.0), (1e6, 2.5)] {
            let placed = Affine::translate((-3.3 * tiles, 0.0)).then_scale(scale).then_translate((20.25, 20.5).into());
            let drawn = picture(backend, |scene| _ = scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, Some(placed), &ALL));
            let expected = oracle::of_predicate(48, |point| (placed.inverse() * point).x.rem_euclid(3.3) < 1.65);
            // An edge sampled from two texels a pixel is off by up to a quarter.
            drawn.assert_within(64, &expected);
            drawn.softened().assert_within(22, &expected.softened());
        }
        let tiny = picture(backend, |scene| _ = scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, Some(Affine::scale(1e-7)), &ALL));
        tiny.assert_within(1, &Picture::from_fn(48, 48, |_, _| [128; 4]));
    }

    fn tiles_meet_without_a_seam_at_any_size_and_angle(backend) {
        for [width, height] in [[7.3, 5.1], [300.7, 300.2], [5000.3, 4000.1], [6.2, 1e6]] {
            let tile = Rect::new(0.0, 0.0, width, height);
            let pattern = Pattern::new(filled(RoundedRect::from_rect(tile, 1e-4)), tile);
            for angle in [0.0, 0.4] {
                let placed = Affine::rotate(angle).then_translate((20.5, 20.3).into());
                let drawn = picture(backend, |scene| _ = scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, Some(placed), &ALL));
                drawn.assert_within(1, &Picture::from_fn(48, 48, |_, _| [255; 4]));
            }
        }
    }

    fn nearest_stays_sharp_along_the_axis_that_is_not_reduced(backend) {
        let rows = image(960, 3, |x, y| grey((y * 100 + x % 2 * 20) as u8)).with_quality(ImageQuality::Low);
        let expected = Picture::from_fn(48, 48, |_, y| grey(y as u8 / 16 * 100 + 10));
        painted(backend, &rows, Affine::scale_non_uniform(0.05, 16.0)).assert_within(1, &expected);
    }

    fn images_that_outweigh_a_binding_are_cut_to_the_view(backend) {
        let plain = image(2000, 2000, |_, _| grey(90));
        let drawn = picture(backend, |scene| for _ in 0..9 {
            let mut copy = plain.clone();
            copy.image.data = inkfold::peniko::Blob::new(plain.image.data.clone().into_raw_parts().0);
            scene.draw_image(&copy, Affine::IDENTITY);
        });
        assert_eq!(drawn.at(9, 9), grey(90));
    }

    fn a_box_shadow_is_a_blurred_rounded_rectangle(backend) {
        let rect = Rect::new(9.0, 13.0, 40.0, 35.0);
        for (radius, sigma) in [(0.0, 2.0), (6.0, 1.5), (11.0, 4.0), (99.0, 1.0)] {
            let drawn = picture(backend, |scene| _ = scene.draw_box_shadow(Affine::IDENTITY, rect, Color::WHITE, radius, sigma));
            drawn.assert_within(if sigma < 2.0 { 8 } else { 3 }, &blurred(&RoundedRect::from_rect(rect, radius), sigma));
        }
    }

    fn a_blur_takes_in_what_lies_outside_the_view(backend) {
        let rect = Rect::new(-7.0, 10.0, -1.0, 30.0);
        let drawn = picture(backend, |scene| _ = scene.draw_filtered(&filled(rect).into(), Filter::blur(3.0), Affine::IDENTITY));
        drawn.assert_within(3, &blurred(&rect, 3.0));
        assert!(drawn.at(0, 20)[3] > 60);
    }

    fn a_wide_blur_of_one_shape_is_within_two_levels_of_that_of_any_content(backend) {
        let disc = Circle::new((47.3, 70.1), 41.0);
        let draw = |part: Scene, sigma: f64| {
            let blurred = scene(|scene| _ = scene.draw_filtered(&part.into(), Filter::blur(sigma), Affine::IDENTITY));
            backend.draw(&blurred, &RenderParams::new(128, 128))
        };
        for sigma in [12.1, 20.0, 25.0] {
            draw(filled(disc), sigma).assert_within(2, &draw(scene(|scene| _ = scene.place(&filled(disc).into(), Affine::IDENTITY)), sigma));
        }
    }

    fn a_filter_turns_and_scales_with_its_part(backend) {
        let disc = Circle::new((0.0, 0.0), 5.0);
        let placed = Affine::rotate(0.7).then_scale(2.0).then_translate((22.0, 25.0).into());
        let drawn = picture(backend, |scene| _ = scene.draw_filtered(&filled(disc).into(), Filter::blur(1.5), placed));
        drawn.assert_within(5, &blurred(&Circle::new((22.0, 25.0), 10.0), 3.0));
    }

    fn filters_nest_and_may_need_the_cpu(backend) {
        let square = |color| Part::from(scene(|scene| _ = fill(scene, color, Rect::new(1000.0, 10.0, 1010.0, 20.0))));
        let mut tiled = Filter::new(Some(ALL));
        tiled.push(Effect::Dilate { input: Input::Source, radius: (2.0, 2.0).into() });
        let moved = Filter::from(Effect::Offset { input: Input::Source, offset: (-990.0, 0.0).into() });
        let inner = scene(|scene| _ = scene.draw_filtered(&square(RED), moved, Affine::IDENTITY));
        let drawn = picture(backend, |scene| {
            scene.draw_filtered(&inner.into(), tiled, Affine::IDENTITY);
            scene.place(&square(BLUE), Affine::translate((-970.0, 0.0)));
        });
        drawn.assert_within(0, &picture(backend, |scene| {
            fill(scene, RED, Rect::new(8.0, 8.0, 22.0, 22.0));
            fill(scene, BLUE, Rect::new(30.0, 10.0, 40.0, 20.0));
        }));
    }

    fn bad_pictures_are_errors(backend) {
        let error = |draw: &dyn Fn(&mut Scene)| backend.try_draw(&scene(draw), &RenderParams::new(8, 8)).err().unwrap().to_string();
        let mut cut = image(2, 2, noise);
        cut.image.height = 3;
        assert!(error(&|scene| _ = scene.draw_image(&cut, Affine::IDENTITY)).contains("does not match its size"));
        assert!(error(&|scene| _ = scene.draw_box_shadow(Affine::IDENTITY, ALL, RED, 1.0, -1.0)).contains("negative blur radius"));
        assert!(error(&|scene| _ = scene.draw_filtered(&filled(ALL).into(), Filter::blur(f64::NAN), Affine::IDENTITY)).contains("blur radius"));
        let open = Pattern::new(scene(|scene| _ = scene.push_layer(1.0)), ALL);
        assert!(error(&|scene| _ = scene.fill(Fill::NonZero, Affine::translate((99.0, 0.0)), &open, None, &ALL)).contains("never popped"));
    }
}
