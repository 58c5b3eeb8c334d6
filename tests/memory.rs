//! Changing frames leak nothing, and memory goes back after a spike, on the host or on the device.

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use inkfold::cpu::CpuRenderer;
use inkfold::filters::Filter;
use inkfold::gpu::{GpuRenderer, find_adapter, open_device};
use inkfold::kurbo::{Affine, Circle, Point, Rect, Stroke};
use inkfold::peniko::color::palette::css;
use inkfold::peniko::{Fill, ImageAlphaType, ImageBrush, ImageData, ImageFormat};
use inkfold::{Part, Pattern, RenderParams, Scene};

static LIVE_BYTES: AtomicUsize = AtomicUsize::new(0);
static ALONE: Mutex<()> = Mutex::new(());

struct Counting;

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.fetch_add(layout.size(), Relaxed);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        LIVE_BYTES.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promise is passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn on_device(device: &inkfold::wgpu::Device, renderer: &GpuRenderer) -> u64 {
    let own = renderer.statistics().scene_bytes + renderer.statistics().scratch_bytes;
    device.generate_allocator_report().map_or(own, |report| report.total_allocated_bytes)
}

/// A part that no other frame has.
fn fresh_part(frame: u32) -> Part {
    let disc = Circle::new((8.0, 8.0), 3.0 + f64::from(frame) * 1e-4);
    let (mut plain, mut scene) = (Scene::new(), Scene::new());
    plain.fill(Fill::NonZero, Affine::IDENTITY, css::RED, None, &disc).id(frame);
    let plain = Part::from(plain);
    let data = frame.to_le_bytes().repeat(16).into();
    let image = ImageData { data, format: ImageFormat::Rgba8, alpha_type: ImageAlphaType::Alpha, width: 4, height: 4 };
    let pattern = Pattern::new(plain.clone(), Rect::new(0.0, 0.0, 9.0, 9.0));
    match frame % 20 {
        0 => _ = scene.draw_filtered(&plain, Filter::blur(1.5), Affine::IDENTITY),
        1 => _ = scene.fill(Fill::NonZero, Affine::IDENTITY, &pattern, None, &disc),
        2 => _ = scene.draw_image(&ImageBrush::new(image), Affine::IDENTITY),
        3 => _ = scene.stroke(&Stroke::new(1.0).with_dashes(0.0, [2.0, 1.0]), Affine::IDENTITY, css::BLUE, None, &disc),
        _ => return plain,
    }
    scene.into()
}

/// `draw` gets a scene, and the points to pick in it. It returns the bytes held on the device.
fn assert_steady(mut draw: impl FnMut(&Scene, &RenderParams, &[Point]) -> u64) {
    let mut scene = Scene::new();
    let slots = [0, 1, 2].map(|frame| scene.place(&fresh_part(frame), Affine::IDENTITY).slot());
    let mut run = |frames: std::ops::Range<u32>| {
        let mut most = (0, 0);
        for frame in frames {
            scene.edit(slots[frame as usize % 3]).replace(&fresh_part(frame)).z((frame % 5) as f32);
            let params =
                RenderParams::new(12 + frame % 4, 16).with_view(Affine::translate((f64::from(frame) * 1e-4, 0.0)));
            let mut other = Scene::new();
            other.place(&fresh_part(frame), Affine::IDENTITY);
            let points: &[Point] = if frame % 10 == 0 { &[Point::new(8.0, 8.0)] } else { &[] };
            let on_device = draw(if frame % 7 == 0 { &other } else { &scene }, &params, points);
            most = (most.0.max(LIVE_BYTES.load(Relaxed)), most.1.max(on_device));
        }
        most
    };
    let (early, _, late) = (run(0..1000), run(1000..9000), run(9000..10_000));
    // Less than 8 bytes a frame.
    assert!(late.0 < early.0 + 64_000, "the host went from {} to {} bytes", early.0, late.0);
    assert!(late.1 < early.1 + 64_000, "the device went from {} to {} bytes", early.1, late.1);
}

#[test]
fn ten_thousand_changing_frames_leak_nothing_on_the_cpu() {
    let _alone = ALONE.lock();
    let mut renderer = CpuRenderer::new();
    assert_steady(|scene, params, points| {
        renderer.render_into(scene, params, &mut vec![0; (params.width * params.height * 4) as usize]).unwrap();
        renderer.pick(scene, params, points).unwrap();
        0
    });
}

#[test]
#[ignore = "needs a GPU adapter"]
fn ten_thousand_changing_frames_leak_nothing_on_the_gpu() {
    let _alone = ALONE.lock();
    let (device, queue) = open_device(&find_adapter().unwrap()).unwrap();
    let mut renderer = GpuRenderer::new(&device, &queue, None).unwrap();
    assert_steady(|scene, params, points| {
        if !points.is_empty() {
            renderer.pick(scene, params, points).unwrap();
        }
        renderer.render_to_image(scene, params).unwrap();
        on_device(&device, &renderer)
    });
}

/// Draws small frames before and after a large one. `draw` returns the bytes held on the device.
fn assert_recovers(mut draw: impl FnMut(&Scene, &RenderParams) -> u64) {
    let (mut small, params) = (Scene::new(), RenderParams::new(256, 256));
    small.place(&fresh_part(4), Affine::IDENTITY);
    let mut held = |scene: &Scene| draw(scene, &params) + LIVE_BYTES.load(Relaxed) as u64;
    let before = held(&small);
    let spike = many_discs();
    let peak = held(&spike);
    drop(spike);
    let after = (0..20).map(|_| held(&small)).last().unwrap();
    assert!(after < before + (peak - before) / 16, "{before} bytes, then {peak}, then {after}");
}

fn many_discs() -> Scene {
    let (mut scene, mut rng) = (Scene::new(), fastrand::Rng::with_seed(1));
    for _ in 0..300_000 {
        let disc = Circle::new((rng.f64() * 256.0, rng.f64() * 256.0), 1.0 + rng.f64());
        scene.fill(Fill::NonZero, Affine::IDENTITY, css::RED.with_alpha(0.5), None, &disc);
    }
    scene
}

#[test]
fn memory_goes_back_after_a_spike_on_the_cpu() {
    let _alone = ALONE.lock();
    let mut renderer = CpuRenderer::new();
    assert_recovers(|scene, params| {
        renderer.render_into(scene, params, &mut vec![0; 256 * 256 * 4]).unwrap();
        0
    });
}

#[test]
#[ignore = "needs a GPU adapter"]
fn memory_goes_back_after_a_spike_on_the_gpu() {
    let _alone = ALONE.lock();
    let (device, queue) = open_device(&find_adapter().unwrap()).unwrap();
    let mut renderer = GpuRenderer::new(&device, &queue, None).unwrap();
    assert_recovers(|scene, params| {
        renderer.render_to_image(scene, params).unwrap();
        on_device(&device, &renderer)
    });
}
