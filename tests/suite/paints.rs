//! Colours and gradients, against their definitions.

use inkfold::kurbo::{Affine, Point, Rect};
use inkfold::peniko::color::ColorSpaceTag;
use inkfold::peniko::{Color, Extend, Fill, Gradient, InterpolationAlphaSpace};
use inkfold::{RenderParams, Scene};

use crate::support::{BLUE, Backend, Picture, RED, fill};

const SQUARE: Rect = Rect::new(0.0, 0.0, 40.0, 40.0);

fn painted(backend: Backend, gradient: &Gradient, transform: Affine) -> Picture {
    let mut scene = Scene::new();
    scene.fill(Fill::NonZero, Affine::IDENTITY, gradient, Some(transform), &SQUARE);
    backend.draw(&scene, &RenderParams::new(40, 40))
}

/// Holds a gradient from black to white to its definition `t`, in every extend mode.
#[track_caller]
fn assert_follows(backend: Backend, gradient: Gradient, t: impl Fn(Point) -> Option<f64>) {
    let transform = Affine::new([1.1, 0.2, -0.3, 0.9, 2.013, -1.027]);
    for extend in [Extend::Pad, Extend::Repeat, Extend::Reflect] {
        let expected = Picture::from_fn(40, 40, |x, y| {
            let Some(t) = t(transform.inverse() * Point::new(x as f64 + 0.5, y as f64 + 0.5)) else { return [0; 4] };
            let t = match extend {
                Extend::Pad => t.clamp(0.0, 1.0),
                Extend::Repeat => t.rem_euclid(1.0),
                Extend::Reflect => 1.0 - (t.rem_euclid(2.0) - 1.0).abs(),
            };
            let grey = (t * 255.0).round() as u8;
            [grey, grey, grey, 255]
        });
        let gradient = gradient.clone().with_stops([Color::BLACK, Color::WHITE]).with_extend(extend);
        painted(backend, &gradient, transform).assert_within(1, &expected);
    }
}

on_both_back_ends! {
    fn linear_gradients(backend) {
        assert_follows(backend, Gradient::new_linear((10.0, 5.0), (22.0, 14.0)), |p| Some(((p.x - 10.0) * 12.0 + (p.y - 5.0) * 9.0) / 225.0));
    }

    fn radial_gradients(backend) {
        // Concentric, shrinking, with the focus inside, on the edge, and outside as a cone and as a strip.
        for (x0, r0, x1, r1) in [(20., 3., 20., 12.), (20., 14., 20., 2.), (16., 1., 20., 11.), (10., 0., 20., 10.), (6., 2., 24., 7.), (8., 5., 30., 5.)] {
            let gradient = Gradient::new_two_point_radial((x0, 20.0), r0 as f32, (x1, 20.0), r1 as f32);
            assert_follows(backend, gradient, |point| {
                let (x, y, dx, dr) = (point.x - x0, point.y - 20.0, x1 - x0, r1 - r0);
                let (a, b, c): (f64, f64, f64) = (dx * dx - dr * dr, x * dx + r0 * dr, x * x + y * y - r0 * r0);
                let roots = if a == 0.0 { [c / (2.0 * b); 2] } else { [-1.0, 1.0].map(|sign| (b + sign * (b * b - a * c).sqrt()) / a) };
                roots.into_iter().filter(|t| r0 + t * dr >= 0.0).reduce(f64::max)
            });
        }
    }

    fn sweep_gradients(backend) {
        let gradient = Gradient::new_sweep((18.0, 21.0), 0.5, 2.5);
        assert_follows(backend, gradient, |point| Some(((point.y - 21.0).atan2(point.x - 18.0).rem_euclid(std::f64::consts::TAU) - 0.5) / 2.0));
    }

    fn a_hard_stop_is_exact_on_a_long_gradient(backend) {
        let gradient = Gradient::new_linear((-10_000.0, 0.0), (10_000.0, 0.0)).with_stops([(0.501, RED), (0.501, BLUE)]);
        let picture = painted(backend, &gradient, Affine::IDENTITY);
        assert_eq!([picture.at(19, 0), picture.at(20, 0)], [[255, 0, 0, 255], [0, 0, 255, 255]]);
    }

    fn gradients_interpolate_in_the_space_asked_for(backend) {
        let middle = |gradient: Gradient| painted(backend, &gradient, Affine::IDENTITY).crop(20, 0, 1, 1);
        let pixel = |rgba: [u8; 4]| Picture { width: 1, pixels: vec![rgba] };
        let line = Gradient::new_linear((0.5, 0.0), (40.5, 0.0));
        let fading = line.clone().with_stops([RED, BLUE.with_alpha(0.0)]);
        middle(fading.clone()).assert_within(1, &pixel([128, 0, 0, 128]));
        middle(fading.with_interpolation_alpha_space(InterpolationAlphaSpace::Unpremultiplied)).assert_within(1, &pixel([64, 0, 64, 128]));
        middle(line.with_stops([RED, BLUE]).with_interpolation_cs(ColorSpaceTag::LinearSrgb)).assert_within(1, &pixel([188, 0, 188, 255]));
    }

    fn colours_blend_over_the_background(backend) {
        let mut scene = Scene::new();
        fill(&mut scene, Color::from_rgba8(255, 0, 0, 102), SQUARE);
        assert_eq!(backend.draw(&scene, &RenderParams::new(1, 1).with_background(BLUE)).at(0, 0), [102, 0, 153, 255]);
    }
}

#[test]
fn images_have_straight_alpha() {
    let mut scene = Scene::new();
    fill(&mut scene, Color::from_rgba8(255, 100, 0, 51), SQUARE);
    let image =
        inkfold::Renderer::new(inkfold::Backend::Auto).unwrap().render(&scene, &RenderParams::new(1, 1)).unwrap();
    assert_eq!(image[(0, 0)].0, [255, 100, 0, 51]);
}
