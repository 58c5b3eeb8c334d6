//! Draws a scene inside an egui frame.

use std::sync::{Arc, Mutex};

use eframe::egui::{self, PaintCallbackInfo, epaint::ViewportInPixels};
use eframe::egui_wgpu::{Callback, CallbackResources, CallbackTrait, RenderState, ScreenDescriptor};
use inkfold::gpu::{Canvas, GpuRenderer};
use inkfold::kurbo::Affine;
use inkfold::{RenderError, RenderParams, Scene, wgpu};

struct Gpu {
    renderer: GpuRenderer,
    canvas: Canvas,
}

/// Call it once, before [`paint`].
pub(crate) fn install(state: &RenderState) -> Result<(), RenderError> {
    let renderer = GpuRenderer::new(&state.device, &state.queue, None)?;
    let canvas = Canvas::new(&state.device, state.target_format)?;
    state.renderer.write().callback_resources.insert(Mutex::new(Gpu { renderer, canvas }));
    Ok(())
}

/// The scene is in egui's points, from the corner of `rect`.
pub(crate) fn paint(ui: &egui::Ui, rect: egui::Rect, scene: Arc<Scene>) {
    ui.painter().add(Callback::new_paint_callback(rect, Painter { rect, scene }));
}

struct Painter {
    rect: egui::Rect,
    scene: Arc<Scene>,
}

fn gpu(resources: &CallbackResources) -> std::sync::MutexGuard<'_, Gpu> {
    resources.get::<Mutex<Gpu>>().expect("`install` was called").lock().expect("no frame has panicked")
}

impl CallbackTrait for Painter {
    fn prepare(
        &self,
        _: &wgpu::Device,
        _: &wgpu::Queue,
        screen: &ScreenDescriptor,
        encoder: &mut wgpu::CommandEncoder,
        resources: &mut CallbackResources,
    ) -> Vec<wgpu::CommandBuffer> {
        let pixels = ViewportInPixels::from_points(&self.rect, screen.pixels_per_point, screen.size_in_pixels);
        let params: RenderParams = RenderParams::new(pixels.width_px.max(1) as u32, pixels.height_px.max(1) as u32)
            .with_view(Affine::scale(screen.pixels_per_point.into()));
        let Gpu { renderer, canvas } = &mut *gpu(resources);
        if let Err(error) = renderer.prepare(encoder, &self.scene, &params, canvas) {
            eprintln!("{error}");
        }
        Vec::new()
    }

    fn paint(&self, _: PaintCallbackInfo, pass: &mut wgpu::RenderPass<'static>, resources: &CallbackResources) {
        gpu(resources).canvas.paint(pass);
    }
}
