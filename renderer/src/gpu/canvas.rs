//! A picture that is prepared in compute passes, and painted later in a render pass.

use inkfold_encoding::Scene;
use inkfold_shaders::PRESENT;
use wgpu::{BindGroup, CommandEncoder, Device, RenderPipeline, TextureFormat, TextureView};

use super::frame::Observer;
use super::target::{check_format, is_linear_light};
use super::{GpuRenderer, Target, create_target};
use crate::kernel::guarded;
use crate::{Region, RenderError, RenderParams};

/// A canvas's texture grows in steps of this many pixels, so that resizing a window seldom replaces it.
const GROWTH: u32 = 256;
/// The shader gets both sides in one word.
const LONGEST_SIDE: u32 = 0x7fff;

/// The render pass that a [`Canvas`] is painted in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PassFormat {
    /// That of its one colour attachment; see [`Target`].
    pub color: TextureFormat,
    /// That of its depth attachment, which is neither tested nor written.
    pub depth: Option<TextureFormat>,
    /// Its samples for each pixel.
    pub samples: u32,
}

impl From<TextureFormat> for PassFormat {
    fn from(color: TextureFormat) -> Self {
        Self { color, depth: None, samples: 1 }
    }
}

/// Keeps what [`GpuRenderer::prepare`] drew, to be painted inside your own render pass any number of times.
#[derive(Debug)]
pub struct Canvas {
    device: Device,
    pipeline: RenderPipeline,
    texture: Option<(TextureView, BindGroup)>,
    /// Of the picture that it holds; zeros if none.
    size: [u32; 2],
}

impl Canvas {
    /// An empty canvas, which blends over what the pass holds.
    ///
    /// # Errors
    /// If the format is not one that a [`Target`] may have, or the device fails.
    pub fn new(device: &Device, format: impl Into<PassFormat>) -> Result<Self, RenderError> {
        Self::with_blending(device, format.into(), true)
    }

    fn with_blending(
        device: &Device,
        PassFormat { color, depth, samples }: PassFormat,
        blends: bool,
    ) -> Result<Self, RenderError> {
        check_format(color)?;
        guarded(device, || {
            let (label, source) = (Some(PRESENT.name), wgpu::ShaderSource::Wgsl(PRESENT.portable.into()));
            let module: wgpu::ShaderModule =
                device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
            let constants: [(&str, f64); 1] = [("LINEAR_LIGHT", is_linear_light(color).into())];
            let compilation_options = wgpu::PipelineCompilationOptions { constants: &constants, ..Default::default() };
            let blend: Option<wgpu::BlendState> = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            let pipeline: RenderPipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label,
                layout: None,
                vertex: wgpu::VertexState {
                    module: &module,
                    entry_point: None,
                    compilation_options: compilation_options.clone(),
                    buffers: &[],
                },
                fragment: Some(wgpu::FragmentState {
                    module: &module,
                    entry_point: None,
                    compilation_options,
                    targets: &[Some(wgpu::ColorTargetState { blend, ..color.into() })],
                }),
                primitive: wgpu::PrimitiveState::default(),
                depth_stencil: depth.map(|format| wgpu::DepthStencilState {
                    format,
                    depth_write_enabled: Some(false),
                    depth_compare: Some(wgpu::CompareFunction::Always),
                    stencil: wgpu::StencilState::default(),
                    bias: wgpu::DepthBiasState::default(),
                }),
                multisample: wgpu::MultisampleState { count: samples, ..wgpu::MultisampleState::default() },
                multiview_mask: None,
                cache: None,
            });
            Ok(Self { device: device.clone(), pipeline, texture: None, size: [0; 2] })
        })
    }

    /// Draws the picture over the pass's viewport, which should have its size. It sets the pipeline and
    /// bind group 0.
    pub fn paint(&self, pass: &mut wgpu::RenderPass<'_>) {
        if let (Some((_, bind_group)), [width @ (1..), height]) = (&self.texture, self.size) {
            pass.set_pipeline(&self.pipeline);
            pass.set_bind_group(0, bind_group, &[]);
            let instance: u32 = width << 16 | height;
            pass.draw(0..3, instance..instance + 1);
        }
    }

    /// Makes room for a picture, and forgets the one that it holds.
    fn fit(&mut self, width: u32, height: u32) -> Result<TextureView, RenderError> {
        let limit: u32 = self.device.limits().max_texture_dimension_2d.min(LONGEST_SIDE);
        self.size = [0; 2];
        if width.max(height) > limit {
            return Err(RenderError::ImageSize { width, height, limit });
        }
        let serves = |side: u32, needed: u32| -> bool { (needed..=2 * needed + GROWTH).contains(&side) };
        self.texture
            .take_if(|(view, _)| !serves(view.texture().width(), width) || !serves(view.texture().height(), height));
        let (view, _): &(TextureView, BindGroup) = self.texture.get_or_insert_with(|| {
            let [width, height]: [u32; 2] = [width, height].map(|side| side.next_multiple_of(GROWTH).min(limit));
            let view: TextureView = create_target(&self.device, width, height).create_view(&Default::default());
            let entries = [wgpu::BindGroupEntry { binding: 0, resource: wgpu::BindingResource::TextureView(&view) }];
            let layout: wgpu::BindGroupLayout = self.pipeline.get_bind_group_layout(0);
            let bind_group: BindGroup = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &layout,
                entries: &entries,
            });
            (view, bind_group)
        });
        Ok(view.clone())
    }
}

impl GpuRenderer {
    /// Records the compute passes that draw a frame into `canvas`. It never submits or waits.
    ///
    /// A region in `params` is the damage: only that is drawn again, unless the size has changed.
    ///
    /// # Errors
    /// As for [`record`](Self::record). The canvas is then empty.
    pub fn prepare(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        canvas: &mut Canvas,
    ) -> Result<(), RenderError> {
        let size: [u32; 2] = [params.width, params.height];
        let holds_the_rest: bool = std::mem::take(&mut canvas.size) == size;
        let region: Region = Some(params.checked_region()?).filter(|_| holds_the_rest).unwrap_or(params.whole());
        self.guarded(|this| {
            let view: TextureView = canvas.fit(params.width, params.height)?;
            this.record_frame(
                encoder,
                scene,
                &params.with_region(region),
                Target::from(&view).at([region.x, region.y]),
                Observer::None,
            )
        })
        // Its texture may be what the device refused.
        .inspect_err(|_| canvas.texture = None)?;
        canvas.size = size;
        Ok(())
    }

    /// For a target that paint cannot write.
    pub(super) fn record_through_canvas(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        target: Target<'_>,
        observer: Observer<'_>,
    ) -> Result<(), RenderError> {
        let Region { width, height, .. } = params.checked_region()?;
        let kind =
            (PassFormat { samples: target.view.texture().sample_count(), ..target.format.into() }, target.blends);
        let mut canvas: Canvas = match self.canvases.iter().position(|(own, _)| *own == kind) {
            Some(index) => self.canvases.swap_remove(index).1,
            None => Canvas::with_blending(&self.device, kind.0, kind.1)?,
        };
        self.record_frame(encoder, scene, params, (&canvas.fit(width, height)?).into(), observer)?;
        canvas.size = [width, height];
        let ops = wgpu::Operations { load: wgpu::LoadOp::Load, store: wgpu::StoreOp::Store };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some("inkfold"),
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target.view,
                depth_slice: None,
                resolve_target: None,
                ops,
            })],
            ..wgpu::RenderPassDescriptor::default()
        });
        pass.set_viewport(target.origin[0] as f32, target.origin[1] as f32, width as f32, height as f32, 0.0, 1.0);
        canvas.paint(&mut pass);
        self.canvases.push((kind, canvas));
        Ok(())
    }
}
