//! What only the GPU back end has: budgets, residency, the caller's encoder, and the stages in a frame.

use inkfold::gpu::{Budget, GpuRenderer, Stage, Target, create_target};
use inkfold::kurbo::{Affine, Circle, Rect};
use inkfold::peniko::Fill;
use inkfold::{Part, Region, RenderParams, Scene};

use crate::promises::frame;
use crate::support::{BLUE, Backend, GREEN, PLAIN, Picture, RED, clip, fill, filled, image};
use inkfold::filters::Filter;

fn draw(renderer: &mut GpuRenderer, scene: &Scene, params: &RenderParams) -> Picture {
    Picture::drawn(params, |pixels| renderer.render_into(scene, params, pixels)).unwrap()
}

fn dots(count: u32, offset: f64) -> Part {
    let mut scene = Scene::new();
    (0..count).for_each(|index| _ = fill(&mut scene, RED, Circle::new((offset + f64::from(index) * 5.0, 4.0), 2.0)));
    scene.into()
}

#[test]
#[ignore = "needs a GPU adapter"]
fn tiny_buffers_split_a_frame_and_change_no_byte() {
    let mut renderer = PLAIN.new_renderer();
    let mut most = [0; 3];
    for (seed, buffer_bytes, segment_bytes, steps) in (0..18).map(|seed| {
        [(seed, 200_000, 4096, 36_000), (seed, 1 << 27, 1 << 25, 0), (seed, 300_000, 1 << 16, 3000)][seed as usize % 3]
    }) {
        let (scene, params) = frame(seed);
        let mut budget = Budget::for_device(&PLAIN.device);
        (budget.buffer_bytes, budget.segment_bytes, budget.steps) = (buffer_bytes, segment_bytes, steps);
        // Each size of paint's workgroups.
        budget.tiles_in_flight = [0, 200, 4096].get(seed as usize / 3).copied().unwrap_or(0);
        renderer.set_budget(budget);
        draw(&mut renderer, &scene, &params).assert_within(0, &Backend::Gpu.draw(&scene, &params));
        let split = renderer.statistics();
        most = [most[0].max(split.regions), most[1].max(split.windows), most[2].max(split.rounds)];
    }
    assert!(most.iter().all(|&count| count > 2), "regions, windows and rounds: {most:?}");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn images_stay_resident_and_surfaces_that_do_not_fit_split_the_frame() {
    let (mut renderer, mut scene) = (PLAIN.new_renderer(), Scene::new());
    scene.draw_image(&image(200, 200, |x, y| [x as u8, y as u8, 0, 255]), Affine::IDENTITY);
    let params = RenderParams::new(128, 128);
    let uploads = [1.0, 1.5].map(|zoom| {
        draw(&mut renderer, &scene, &params.with_view(Affine::scale(zoom)));
        renderer.statistics().uploaded_bytes
    });
    assert!(uploads[0] > 160_000 && uploads[1] < 256, "{uploads:?}");

    let disc = Part::from(filled(Circle::new((60.0, 60.0), 50.0)));
    for step in 0..12 {
        scene.draw_filtered(
            &disc,
            Filter::drop_shadow((f64::from(step), 0.0), 2.0, BLUE),
            Affine::translate((0.0, f64::from(step))),
        );
    }
    let whole = draw(&mut renderer, &scene, &params);
    let (regions, mut budget) = (renderer.statistics().regions, Budget::for_device(&PLAIN.device));
    budget.buffer_bytes = 1 << 20;
    renderer.set_budget(budget);
    draw(&mut renderer, &scene, &params).assert_within(0, &whole);
    assert!(renderer.statistics().regions > regions);
}

#[test]
#[ignore = "needs a GPU adapter"]
fn many_small_filters_are_one_frame_and_no_region_changes_their_bytes() {
    let (mut renderer, mut scene) = (PLAIN.new_renderer(), Scene::new());
    for step in (0..60).map(f64::from) {
        let mut inner = Scene::new();
        inner.place(&dots(2, step * 0.13), Affine::scale(1.0 + step / 20.0));
        if step == 3.0 {
            inner.draw_filtered(&dots(3, 0.3), Filter::blur(0.7), Affine::IDENTITY);
        }
        let place = Affine::translate((step * 7.31 % 120.0, step * 1.97)) * Affine::rotate(step);
        let filter = if step % 7.0 == 1.0 { Filter::blur(0.0) } else { Filter::drop_shadow((2.0, 1.0), 1.0, BLUE) };
        scene.draw_filtered(&inner.into(), filter, place);
    }
    let params = RenderParams::new(128, 128);
    let [(whole, first), (again, second)] =
        [(); 2].map(|()| (draw(&mut renderer, &scene, &params), renderer.statistics()));
    assert!(again == whole && second.regions == 4, "{second:?}");
    assert!(second.uploaded_bytes < first.uploaded_bytes * 3 / 4, "{first:?}, then {second:?}");
    whole.assert_within(8, &Backend::Cpu.draw(&scene, &params));
    for (x, y, width, height) in [(0, 0, 50, 40), (37, 61, 80, 9), (100, 100, 28, 28)] {
        let part = draw(&mut renderer, &scene, &params.with_region(Region { x, y, width, height }));
        part.assert_within(0, &whole.crop(x, y, width, height));
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn buffers_grow_under_a_sudden_zoom_and_a_growing_scene() {
    let (mut renderer, mut scene) = (PLAIN.new_renderer(), Scene::new());
    let mut sizes = Vec::new();
    for (step, zoom) in [0.01, 1.0, 0.2, 12.0].into_iter().enumerate() {
        scene.place(&dots(10_u32.pow(step as u32), 0.0), Affine::translate((0.0, step as f64 * 3.0)));
        let params = RenderParams::new(256, 200).with_view(Affine::scale(zoom));
        draw(&mut renderer, &scene, &params).assert_within(4, &Backend::Cpu.draw(&scene, &params));
        sizes.push((renderer.statistics().scene_bytes, renderer.statistics().scratch_bytes));
    }
    assert!(sizes[0].0 < 16_384 && sizes[3].0 > 8 * sizes[0].0 && sizes[3].1 > 4 * sizes[0].1, "{sizes:?}");
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_steady_pan_and_zoom_stays_right() {
    let (scene, params) = frame(4);
    for step in 0..40 {
        let view =
            Affine::scale_about(1.2_f64.powi(step), (70.0, 80.0)).then_translate((f64::from(step) * 9.0, 0.0).into());
        let params = params.with_view(view);
        Backend::Gpu.draw(&scene, &params).softened().assert_within(16, &Backend::Cpu.draw(&scene, &params).softened());
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_resident_scene_uploads_only_what_changed() {
    let (mut renderer, mut scene, other) = (PLAIN.new_renderer(), Scene::new(), filled(Circle::new((9.0, 9.0), 5.0)));
    let slots: Vec<_> =
        (0..1000).map(|row| scene.place(&dots(10, 0.0), Affine::translate((0.0, f64::from(row)))).slot()).collect();
    let mut uploaded = |scene: &Scene, zoom: f64| {
        let params = RenderParams::new(64, 32).with_view(Affine::scale(zoom));
        draw(&mut renderer, scene, &params).assert_within(4, &Backend::Cpu.draw(scene, &params));
        renderer.statistics().uploaded_bytes
    };
    let whole = uploaded(&scene, 1.0);
    assert!(uploaded(&other, 1.0) > 0);
    assert_eq!([uploaded(&scene, 1.0), uploaded(&scene, 2.5), uploaded(&other, 0.5)], [0; 3]);
    for round in 0..5 {
        scene.edit(slots[round * 3]).replace(&dots(9 + round as u32, 2.5));
        let change = uploaded(&scene, 1.0);
        assert!(change > 0 && change * 100 < whole, "{change} of {whole} bytes");
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn several_views_and_scenes_share_one_submission() {
    let ((first, params), (second, other)) = (frame(1), frame(2));
    let region = Region { x: 37, y: 21, width: 64, height: 50 };
    let turned = params.with_view(Affine::rotate(0.4) * params.view);
    let frames = [(&first, params), (&first, turned), (&second, other)]
        .map(|(scene, params)| (scene, params.with_region(region)));
    let texture = create_target(&PLAIN.device, 256, 64);
    let view = texture.create_view(&Default::default());
    let (mut renderer, mut encoder) = (PLAIN.new_renderer(), PLAIN.encoder());
    for ((scene, params), x) in frames.iter().zip([3, 70, 140]) {
        renderer.record(&mut encoder, scene, params, Target::from(&view).at([x, 5])).unwrap();
    }
    PLAIN.queue.submit([encoder.finish()]);
    let picture = PLAIN.picture(&texture);
    for ((scene, params), x) in frames.iter().zip([3, 70, 140]) {
        picture.crop(x, 5, 64, 50).assert_within(0, &Backend::Gpu.draw(scene, params));
    }
    assert!(
        picture
            .crop(0, 0, 256, 5)
            .pixels
            .iter()
            .chain(&picture.crop(67, 0, 3, 64).pixels)
            .all(|pixel| *pixel == [0; 4])
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_dropped_encoder_leaves_no_stale_scene() {
    let (scene, params) = frame(3);
    let view = create_target(&PLAIN.device, 160, 160).create_view(&Default::default());
    let mut renderer = PLAIN.new_renderer();
    renderer.record(&mut PLAIN.encoder(), &scene, &params, &view).unwrap();
    draw(&mut renderer, &scene, &params).assert_within(0, &Backend::Gpu.draw(&scene, &params));
}

/// Has transforms, a clip and depths that matter.
fn staged_scene() -> Scene {
    let mut scene = Scene::new();
    clip(&mut scene, Rect::new(8.0, 8.0, 40.0, 40.0)).z(2.0);
    scene.fill(Fill::NonZero, Affine::new([2.0, 0.0, 0.0, 3.0, 1.0, 2.0]), RED, None, &Rect::new(1.0, 1.0, 30.0, 10.0));
    scene.pop();
    (0..9).for_each(|index| _ = fill(&mut scene, BLUE, Circle::new((f64::from(index) * 7.0, 20.0), 9.0)).z(1.0));
    fill(&mut scene, GREEN, Circle::new((30.0, 30.0), 20.0));
    scene
}

#[test]
#[ignore = "needs a GPU adapter"]
fn inspect_returns_transforms_clip_boxes_and_paint_order() {
    let nodes =
        PLAIN.renderer().inspect(&staged_scene(), &RenderParams::new(64, 64).with_view(Affine::scale(0.5))).unwrap();
    assert_eq!(nodes.iter().map(|node| node.index).collect::<Vec<_>>(), [12, 3, 4, 5, 6, 7, 8, 9, 10, 11, 0, 1, 2]);
    assert_eq!(nodes[11].transform, Affine::new([1.0, 0.0, 0.0, 1.5, 1.5, 2.5]));
    assert_eq!(
        (nodes[11].clip_box, nodes[11].parent, nodes[0].parent),
        (Some(Rect::new(4.0, 4.0, 20.0, 16.0)), Some(10), None)
    );
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_picture_comes_from_each_stages_output() {
    let (scene, params) = (staged_scene(), RenderParams::new(64, 64));
    let texture = create_target(&PLAIN.device, 64, 64);
    let view = texture.create_view(&Default::default());
    let in_order = PLAIN.buffer(&[[0_u32, 0], [0, 1], [0, 2]]);
    let with_overwritten = |victim: Option<Stage>| {
        let mut encoder = PLAIN.encoder();
        let overwrite =
            |stage: Stage, output: &inkfold::wgpu::Buffer, encoder: &mut inkfold::wgpu::CommandEncoder| match stage {
                _ if Some(stage) != victim => {}
                Stage::DepthSort => encoder.copy_buffer_to_buffer(&in_order, 0, output, 0, in_order.size()),
                _ => encoder.clear_buffer(output, 0, None),
            };
        PLAIN.renderer().record_with_stages(&mut encoder, &scene, &params, (&view).into(), overwrite).unwrap();
        PLAIN.queue.submit([encoder.finish()]);
        PLAIN.picture(&texture)
    };
    let right = Backend::Gpu.draw(&scene, &params);
    for stage in [Stage::TagScan, Stage::ClipStack, Stage::DepthSort] {
        assert!(with_overwritten(Some(stage)) != right, "{stage:?} has no effect");
        with_overwritten(None).assert_within(0, &right);
    }
}
