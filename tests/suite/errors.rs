//! Bad input is an error that names its cause.

use inkfold::kurbo::{Affine, BezPath, Circle, Line, Rect, Stroke};
use inkfold::peniko::{Color, Fill, Gradient};
use inkfold::{Part, Region, RenderParams, Scene};

use crate::support::{BLUE, Gpu, RED, fill, filled};

const RECT: Rect = Rect::new(0.0, 0.0, 8.0, 8.0);

type Calls = fn(&mut Scene, f64);

fn stroke(scene: &mut Scene, stroke: Stroke, end: f64) {
    scene.stroke(&stroke, Affine::IDENTITY, RED, None, &Line::new((0.0, 0.0), (end, 5.0)));
}

fn paint(scene: &mut Scene, gradient: Gradient, scale: f64) {
    scene.fill(Fill::NonZero, Affine::IDENTITY, &gradient, Some(Affine::scale(scale)), &RECT);
}

on_both_back_ends! {
    fn numbers_that_are_not_finite(backend) {
        let cases: [(&str, Calls); 16] = [
            ("coordinate", |scene, bad| _ = fill(scene, RED, Rect::new(0.0, 0.0, bad, 1.0))),
            ("coordinate", |scene, bad| _ = fill(scene, RED, Rect::new(bad, 0.0, 1.0, 1.0))),
            ("coordinate", |scene, bad| _ = fill(scene, RED, Circle::new((0.0, 0.0), bad))),
            ("coordinate", |scene, bad| stroke(scene, Stroke::new(1.0), bad)),
            ("coordinate", |scene, bad| stroke(scene, Stroke::new(1.0).with_dashes(0.0, [1.0, 1.0]), bad)),
            ("stroke width", |scene, bad| stroke(scene, Stroke::new(bad), 1.0)),
            ("miter limit", |scene, bad| stroke(scene, Stroke::new(1.0).with_miter_limit(bad), 1.0)),
            ("dash length", |scene, bad| stroke(scene, Stroke::new(1.0).with_dashes(0.0, [1.0, bad]), 1.0)),
            ("dash offset", |scene, bad| stroke(scene, Stroke::new(1.0).with_dashes(bad, [1.0, 1.0]), 1.0)),
            ("transform", |scene, bad| _ = scene.fill(Fill::NonZero, Affine::translate((bad, 0.0)), RED, None, &RECT)),
            ("transform", |scene, bad| _ = scene.place(&filled(RECT).into(), Affine::scale(bad))),
            ("colour", |scene, bad| _ = fill(scene, Color::new([0.0, bad as f32, 0.0, 1.0]), RECT)),
            ("opacity", |scene, bad| _ = scene.push_layer(bad as f32)),
            ("gradient position", |scene, bad| paint(scene, Gradient::new_linear((0.0, 0.0), (bad, 0.0)).with_stops([RED, BLUE]), 1.0)),
            ("gradient stop", |scene, bad| paint(scene, Gradient::new_radial((0.0, 0.0), 1.0).with_stops([(bad as f32, RED)]), 1.0)),
            ("brush transform", |scene, bad| paint(scene, Gradient::new_radial((0.0, 0.0), 1.0).with_stops([RED, BLUE]), bad)),
        ];
        for ((what, calls), bad) in cases.into_iter().flat_map(|case| [f64::NAN, f64::INFINITY, -1e300].map(|bad| (case, bad))) {
            let mut part = filled(RECT);
            calls(&mut part, bad);
            let mut scene = Scene::new();
            scene.place(&part.into(), Affine::IDENTITY);
            let error = backend.try_draw(&scene, &RenderParams::new(8, 8)).err().map(|error| error.to_string());
            assert_eq!(error, Some(format!("call 1 has a non-finite or out-of-range {what}")), "{bad}");
        }
    }

    fn other_faults_of_a_scene(backend) {
        let cases: [(&str, Calls); 7] = [
            ("no clip or layer is open", |scene, _| scene.pop()),
            ("never popped", |scene, _| _ = scene.push_layer(0.5)),
            ("depth", |scene, _| _ = fill(scene, RED, RECT).z(f32::NAN)),
            ("negative stroke width", |scene, _| stroke(scene, Stroke::new(-1.0), 1.0)),
            ("geometry from another scene", |scene, _| _ = scene.draw(Scene::new().define_fill(Fill::NonZero, &RECT), Affine::IDENTITY, RED, None)),
            ("dashes in view", |scene, _| stroke(scene, Stroke::new(1.0).with_dashes(0.0, [1e-7, 1e-7]), 8.0)),
            ("more than 67108864 draws", |scene, _| {
                let double = |part: Part, _| {
                    let mut twice = Scene::new();
                    (0..2).for_each(|_| _ = twice.place(&part, Affine::IDENTITY));
                    Part::from(twice)
                };
                scene.place(&(0..100).fold(filled(RECT).into(), double), Affine::IDENTITY);
            }),
        ];
        for (message, calls) in cases {
            let mut scene = Scene::new();
            calls(&mut scene, 0.0);
            let error = backend.try_draw(&scene, &RenderParams::new(8, 8)).err().unwrap().to_string();
            assert!(error.contains(message), "{error}");
            assert_eq!(backend.draw(&filled(RECT), &RenderParams::new(8, 8)).at(4, 4), [255; 4]);
        }
    }

    fn bad_parameters(backend) {
        let good = RenderParams::new(8, 8);
        for (message, params) in [
            ("each side must be", RenderParams::new(0, 8)),
            ("each side must be", RenderParams::new(8, u32::MAX)),
            ("view is not finite", good.with_view(Affine::scale(f64::NAN))),
            ("region", good.with_region(Region { x: 4, y: 0, width: u32::MAX, height: 1 })),
        ] {
            assert!(backend.try_draw(&filled(RECT), &params).err().unwrap().to_string().contains(message));
        }
    }

    fn nothing_to_draw_leaves_the_background(backend) {
        let params = RenderParams::new(20, 20).with_background(BLUE);
        let mut flattened = Scene::new();
        flattened.fill(Fill::NonZero, Affine::scale(0.0), RED, None, &Circle::new((4.0, 4.0), 3.0));
        flattened.stroke(&Stroke::new(2.0), Affine::new([1.0, 1.0, 1.0, 1.0, 0.0, 0.0]), RED, None, &Line::new((0.0, 0.0), (5.0, 0.0)));
        let squashed = params.with_view(Affine::scale_non_uniform(1.0, 0.0));
        for (scene, params) in [(Scene::new(), params), (filled(BezPath::new()), params), (flattened, params), (filled(RECT), squashed)] {
            assert!(backend.draw(&scene, &params).pixels.iter().all(|pixel| *pixel == [0, 0, 255, 255]));
        }
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_lost_device_is_an_error_and_a_new_renderer_draws_the_same_scene() {
    let gpu = Gpu::plain();
    let (scene, params) = (filled(RECT), RenderParams::new(8, 8));
    let target = inkfold::gpu::create_target(&gpu.device, 8, 8).create_view(&Default::default());
    let before = gpu.renderer().render_to_image(&scene, &params).unwrap();
    gpu.device.destroy();
    for _ in 0..2 {
        assert_eq!(gpu.renderer().render_to_image(&scene, &params).unwrap_err().to_string(), "the GPU device was lost");
        assert_eq!(
            gpu.renderer().render_to_texture(&scene, &params, &target).unwrap_err().to_string(),
            "the GPU device was lost"
        );
    }
    assert!(before[(4, 4)].0[3] == 255 && Gpu::plain().renderer().render_to_image(&scene, &params).unwrap() == before);
}
