//! Chooses the back end that is expected to finish first.
//!
//! A GPU is started only for a picture that would keep the CPU busy for longer than that start.
//! The costs here are in nanoseconds, rounded from the benchmark's; near the break-even point either choice is good.

use std::sync::LazyLock;

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::layout::Layout;
use inkfold_encoding::records::{GRADIENT, Node, PICTURE};

use crate::cpu::CpuRenderer;
use crate::gpu::{GpuRenderer, find_adapter, open_device};
use crate::{RenderError, RenderParams};

/// Opening a device and compiling the first pipelines.
const GPU_START: f64 = 700e6;
const GPU_FRAME: f64 = 1e6;
/// Reading back.
const GPU_PIXEL: f64 = 2.0;
/// Uploading.
const GPU_SEGMENT: f64 = 10.0;
/// On one thread.
const CPU_SEGMENT: f64 = 200.0;
/// On one thread, for each pixel of each node's box.
const CPU_PIXEL: f64 = 0.15;
/// So many times that with a gradient or a picture, and with a filter.
const SHADED: f64 = 6.0;
const FILTERED: f64 = 20.0;

#[derive(Debug, Default)]
pub(crate) struct Chooser {
    pub(crate) cpu: CpuRenderer,
    /// `None` until a GPU has been looked for.
    gpu: Option<Option<GpuRenderer>>,
    pub(crate) on_gpu: bool,
}

impl Chooser {
    pub(crate) fn choose(&mut self, scene: &Scene, params: &RenderParams) -> Result<(), RenderError> {
        let region: Rect = params.checked_region()?.to_rect();
        let (segments, pixels): (f64, f64) =
            visible_work(scene, self.cpu.layout(scene, &params.limits)?, params.view, region);
        let on_cpu: f64 = segments * CPU_SEGMENT + pixels * CPU_PIXEL;
        let start: f64 = if self.gpu.is_none() { GPU_START } else { 0.0 };
        let on_gpu: f64 = start + GPU_FRAME + segments * GPU_SEGMENT + region.area() * GPU_PIXEL;
        // Counting the threads starts them.
        self.on_gpu = on_gpu < on_cpu && on_gpu < on_cpu / self.cpu.threads().worth(u32::MAX.into()) as f64;
        if self.on_gpu && self.gpu.is_none() {
            self.gpu = Some(hardware_renderer());
        }
        Ok(())
    }

    pub(crate) fn draw(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        // What is beyond the device is still within the CPU's reach.
        if let (true, Some(Some(gpu))) = (self.on_gpu, &mut self.gpu) {
            gpu.set_cancel_token(self.cpu.cancel_token());
            if let done @ (Ok(()) | Err(RenderError::Cancelled)) = gpu.render_into(scene, params, pixels) {
                return done;
            }
        }
        self.on_gpu = false;
        self.cpu.render_into(scene, params, pixels)
    }
}

fn hardware_renderer() -> Option<GpuRenderer> {
    // The renderers of a batch share one device.
    static DEVICE: LazyLock<Option<(wgpu::Device, wgpu::Queue)>> = LazyLock::new(|| {
        open_device(&find_adapter().ok().filter(|adapter| adapter.get_info().device_type != wgpu::DeviceType::Cpu)?)
            .ok()
    });
    DEVICE.as_ref().and_then(|(device, queue)| GpuRenderer::new(device, queue, None).ok())
}

/// The segments of the nodes that show in `region`, and the area of their boxes there, weighted by paint.
fn visible_work(scene: &Scene, layout: &Layout, view: Affine, region: Rect) -> (f64, f64) {
    let (mut segments, mut pixels): (f64, f64) = (0.0, 0.0);
    for run in &layout.runs {
        let (streams, transform) = (layout.part(scene, run.part).streams(), view * run.transform);
        for node in run.nodes.clone().map(|node| node as usize).filter(|&node| !streams.node_bounds(node).is_empty()) {
            let area: f64 = streams.node_bounds(node).under(transform).intersect(region).area();
            let Node { outline, flags, .. } = streams.nodes[node];
            match streams.outlines.get(outline as usize) {
                Some(outline) if area > 0.0 => {
                    segments += f64::from(outline.tag_count);
                    pixels += area * if flags & (GRADIENT | PICTURE) == 0 { 1.0 } else { SHADED };
                }
                None if flags & PICTURE != 0 => pixels += area * FILTERED,
                _ => {}
            }
        }
    }
    (segments, pixels)
}
