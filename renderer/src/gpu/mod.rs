//! The GPU back end, on your device or on one of its own.

mod arena;
mod canvas;
mod commands;
mod device;
mod filter;
mod frame;
mod inspect;
mod intake;
mod load;
mod order;
mod passes;
mod pick;
mod readback;
mod resident;
mod retained;
mod schedule;
mod sheets;
mod statistics;
mod surfaces;
mod survey;
mod target;
mod texels;
mod upload;

use std::collections::HashMap;

use image::RgbaImage;
use inkfold_encoding::{Scene, Stamp};
use wgpu::{Buffer, CommandEncoder, Device, Queue, Texture, TextureFormat, TextureUsages, TextureView};

pub use self::canvas::{Canvas, PassFormat};
use self::commands::Scratch;
pub use self::device::{find_adapter, open_device};
use self::frame::Observer;
pub use self::inspect::{PlacedNode, Stage};
use self::intake::Lent;
use self::passes::Passes;
pub use self::pick::Picks;
use self::resident::Resident;
use self::retained::Retained;
pub use self::schedule::Budget;
pub use self::statistics::Statistics;
pub use self::target::Target;
use self::texels::Texels;
use self::upload::Uploader;
use crate::cpu::Workshop;
use crate::kernel::guarded;
use crate::offscreen::Recent;
use crate::{CancelToken, Region, RenderError, RenderParams, pixels};

/// Draws scenes with compute shaders.
///
/// It keeps the last few scenes on the GPU: one that is drawn again, under any view, is not
/// uploaded again, and a changed one costs only its changed parts.
#[derive(Debug)]
pub struct GpuRenderer {
    device: Device,
    queue: Queue,
    budget: Budget,
    passes: Passes,
    resident: Resident,
    /// The most recently drawn last.
    #[expect(clippy::vec_box, reason = "each is large, and moves to the end whenever it is drawn")]
    retained: Vec<Box<Retained>>,
    /// Sheets last for a frame, and what was drawn on them stays.
    sheet_parts: Recent<Stamp, ()>,
    texels: Texels,
    /// For the filters that run on the CPU alone.
    workshop: Workshop,
    /// For targets that paint cannot write, by their pass and whether they blend.
    canvases: Vec<((PassFormat, bool), Canvas)>,
    /// By their images' ids.
    lent: HashMap<u64, Lent>,
    uploader: Uploader,
    uniforms: Scratch,
    /// Where picked ids gather.
    found: Scratch,
    /// What [`render_into`](Self::render_into) draws to and reads through.
    offscreen: Option<(TextureView, Buffer)>,
    statistics: Statistics,
    /// Whether the device refused something, so that any buffer may be invalid.
    is_damaged: bool,
}

impl GpuRenderer {
    /// A renderer on your device, which needs only WebGPU's default limits. It is faster with the
    /// `SUBGROUP` feature. Pipelines are compiled when first needed, through `cache` if there is one.
    ///
    /// # Errors
    /// If the device's limits are lower, or it fails.
    pub fn new(device: &Device, queue: &Queue, cache: Option<&wgpu::PipelineCache>) -> Result<Self, RenderError> {
        device::check_limits(device)?;
        guarded(device, || {
            Ok(Self {
                device: device.clone(),
                queue: queue.clone(),
                budget: Budget::for_device(device),
                passes: Passes::new(device, cache),
                resident: Resident::new(device)?,
                retained: Vec::new(),
                sheet_parts: Recent::default(),
                texels: Texels::new(device)?,
                workshop: Workshop::default(),
                canvases: Vec::new(),
                lent: HashMap::new(),
                uploader: Uploader::new(),
                uniforms: Scratch::default(),
                found: Scratch::default(),
                offscreen: None,
                statistics: Statistics::default(),
                is_damaged: false,
            })
        })
    }

    /// A renderer on a device of its own, from [`find_adapter`].
    ///
    /// # Errors
    /// If there is no adapter.
    pub fn open() -> Result<Self, RenderError> {
        let (device, queue): (Device, Queue) = open_device(&find_adapter()?)?;
        Self::new(&device, &queue, None)
    }

    /// Sets how much a frame may take at once. The device's limits still hold.
    pub fn set_budget(&mut self, budget: Budget) {
        self.budget =
            Budget { buffer_bytes: budget.buffer_bytes.min(Budget::for_device(&self.device).buffer_bytes), ..budget };
    }

    /// The token that cancels its calls, while they record and between their submissions. What has
    /// been submitted runs to its end.
    pub fn cancel_token(&self) -> CancelToken {
        self.workshop.cancel.clone()
    }

    /// Obeys `token` instead of its own, so that one token can stop several renderers.
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        self.workshop.cancel = token;
    }

    /// What the last frame cost.
    pub fn statistics(&self) -> Statistics {
        self.statistics
    }

    /// Records a frame into your encoder, uploads included. It never submits or waits.
    ///
    /// Any number of frames may share an encoder or be in flight. Submit encoders in the order in
    /// which they were recorded into. One may be dropped instead, before the next frame is recorded.
    ///
    /// # Errors
    /// If the scene, the parameters or the target are at fault, or the scene is beyond the
    /// device's limits. The target is then left as it was.
    pub fn record<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        target: impl Into<Target<'a>>,
    ) -> Result<(), RenderError> {
        self.guarded(|this| this.record_frame(encoder, scene, params, target.into(), Observer::None))
    }

    /// Records a frame and submits it, without waiting.
    ///
    /// # Errors
    /// As for [`record`](Self::record).
    pub fn render_to_texture<'a>(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        target: impl Into<Target<'a>>,
    ) -> Result<wgpu::SubmissionIndex, RenderError> {
        self.guarded(|this| {
            let mut encoder: CommandEncoder =
                this.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            this.record_frame(&mut encoder, scene, params, target.into(), Observer::None)?;
            Ok(this.queue.submit([encoder.finish()]))
        })
    }

    /// Draws the region into `pixels` as premultiplied RGBA8, row by row, and waits. The region may
    /// be larger than any texture.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or if `pixels` is not the size of the region.
    pub fn render_into(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        let region: Region = params.checked_region()?;
        pixels::check_buffer(pixels, region)?;
        let side: u32 = schedule::MAX_REGION.min(self.device.limits().max_texture_dimension_2d);
        let (device, queue) = (self.device.clone(), self.queue.clone());
        self.guarded(|this| {
            let (view, buffer): (TextureView, Buffer) = this.offscreen(region.width.min(side), region.height.min(side));
            let stride: u32 = padded_row(view.texture().width());
            for piece in region.pieces(side, side) {
                let mut encoder: CommandEncoder =
                    device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
                this.record_frame(&mut encoder, scene, &params.with_region(piece), (&view).into(), Observer::None)?;
                let layout =
                    wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
                let size = wgpu::Extent3d { width: piece.width, height: piece.height, depth_or_array_layers: 1 };
                encoder.copy_texture_to_buffer(
                    view.texture().as_image_copy(),
                    wgpu::TexelCopyBufferInfo { buffer: &buffer, layout },
                    size,
                );
                readback::submit_and_read(&device, &queue, encoder, &buffer, |bytes| {
                    pixels::paste((bytes, stride as usize, piece), pixels, region);
                })?;
            }
            Ok(())
        })
    }

    /// Draws the region into an image with straight alpha, and waits.
    ///
    /// # Errors
    /// As for [`record`](Self::record).
    pub fn render_to_image(&mut self, scene: &Scene, params: &RenderParams) -> Result<RgbaImage, RenderError> {
        pixels::straight_image(params.checked_region()?, |pixels| self.render_into(scene, params, pixels))
    }

    /// Runs `work`, and returns any error that it raises on the device. After one, such as memory
    /// running out, the next call starts with new buffers.
    fn guarded<T>(&mut self, work: impl FnOnce(&mut Self) -> Result<T, RenderError>) -> Result<T, RenderError> {
        let result: Result<T, RenderError> = guarded(&self.device.clone(), || {
            if std::mem::take(&mut self.is_damaged) {
                self.passes.release();
                (self.uniforms, self.found, self.offscreen, self.canvases) = Default::default();
                self.uploader = Uploader::new();
                self.forget_scenes()?;
            }
            work(self)
        });
        self.is_damaged = matches!(result, Err(RenderError::Device(_)));
        result
    }

    fn offscreen(&mut self, width: u32, height: u32) -> (TextureView, Buffer) {
        self.offscreen.take_if(|(view, _)| (view.texture().width(), view.texture().height()) != (width, height));
        let create = || -> (TextureView, Buffer) {
            let view: TextureView =
                create_target(&self.device, width, height).create_view(&wgpu::TextureViewDescriptor::default());
            (view, readback::readable(&self.device, u64::from(padded_row(width)) * u64::from(height)))
        };
        self.offscreen.get_or_insert_with(create).clone()
    }
}

fn padded_row(width: u32) -> u32 {
    (width * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT)
}

/// A texture that can be a [`Target`], and be sampled and copied.
pub fn create_target(device: &Device, width: u32, height: u32) -> Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: Some("inkfold target"),
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: TextureFormat::Rgba8Unorm,
        usage: TextureUsages::STORAGE_BINDING | TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC,
        view_formats: &[],
    })
}
