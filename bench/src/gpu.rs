//! The `gpu` suite: inkfold, Vello and vello_gpu on one device.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use inkfold::gpu::{GpuRenderer, Statistics, find_adapter, open_device};
use inkfold::kurbo::Affine;
use inkfold::peniko::Color;
use inkfold::wgpu::{self, Device, Queue, TextureUsages, TextureView};
use inkfold::{Antialias, Handle, RenderParams};

use crate::check::Reference;
use crate::drawing::{Call, Drawing, Moment};
use crate::race::{Entrant, Runner, race};
use crate::report::Row;
use crate::{Args, encode};

pub(crate) struct Gpu {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
}

impl Gpu {
    pub(crate) fn open() -> anyhow::Result<Self> {
        let (device, queue): (Device, Queue) = open_device(&find_adapter()?)?;
        let info: wgpu::AdapterInfo = device.adapter_info();
        eprintln!("{}, {}, driver {}", info.name, info.backend, info.driver_info);
        Ok(Self { device, queue })
    }

    pub(crate) fn wait(&self) -> anyhow::Result<()> {
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    /// `copy` fills a buffer of `size` bytes.
    pub(crate) fn read(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> anyhow::Result<Vec<u8>> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder: wgpu::CommandEncoder = self.encoder();
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        Ok(buffer.get_mapped_range(..)?.to_vec())
    }

    fn pixels(&self, view: &TextureView) -> anyhow::Result<Vec<u8>> {
        let texture: &wgpu::Texture = view.texture();
        let stride: u32 = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let padded: Vec<u8> = self.read(u64::from(stride * texture.height()), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        })?;
        Ok(padded.chunks(stride as usize).map(|row| &row[..texture.width() as usize * 4]).collect::<Vec<_>>().concat())
    }

    fn target(&self, [width, height]: [u32; 2], usage: TextureUsages) -> TextureView {
        let texture: wgpu::Texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: usage | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor::default())
    }
}

/// What a runner is set up for.
#[derive(Clone, Copy)]
struct Setting<'a> {
    gpu: &'a Gpu,
    drawing: &'a Drawing,
    size: [u32; 2],
    rebuilds: bool,
    antialias: Antialias,
}

pub(crate) fn suite(
    args: &Args,
    drawings: impl Iterator<Item = anyhow::Result<Drawing>>,
    report: &mut dyn FnMut(Row),
) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let options = vello::RendererOptions {
        antialiasing_support: vello::AaSupport { area: true, msaa8: false, msaa16: true },
        ..Default::default()
    };
    let vello: Option<RefCell<vello::Renderer>> =
        args.includes("vello").then(|| vello::Renderer::new(&gpu.device, options)).transpose()?.map(RefCell::new);
    for drawing in drawings {
        let drawing: Drawing = drawing?;
        // One for each drawing, so that its memory is that drawing's alone.
        let inkfold = RefCell::new(GpuRenderer::new(&gpu.device, &gpu.queue, None)?);
        let reference = Reference::new(&drawing, args);
        for work in ["camera-fast", "camera-accurate", "rebuild-fast", "rebuild-accurate"]
            .into_iter()
            .filter(|work| args.does(work))
        {
            let antialias: Antialias = if work.ends_with("fast") { Antialias::Fast } else { Antialias::Accurate };
            let setting = Setting {
                gpu: &gpu,
                drawing: &drawing,
                size: args.size,
                rebuilds: work.starts_with("rebuild"),
                antialias,
            };
            let mut entrants: Vec<Entrant<'_>> = vec![("inkfold", Box::new(Inkfold::new(setting, &inkfold)))];
            if let Some(renderer) = &vello {
                entrants.push(("vello", Box::new(Vello::new(setting, renderer))));
            }
            // It has only the one kind of anti-aliasing.
            if args.includes("vello_gpu") && antialias == Antialias::Fast {
                entrants.push(("vello_gpu", Box::new(VelloGpu::new(setting))));
            }
            race(&drawing, work, entrants, &reference, args)?.into_iter().for_each(&mut *report);
        }
    }
    Ok(())
}

struct Inkfold<'a> {
    setting: Setting<'a>,
    renderer: &'a RefCell<GpuRenderer>,
    target: TextureView,
    scene: inkfold::Scene,
    handles: Option<Vec<Handle>>,
    /// Of the last frame: encoding, and then up to the end of its submission.
    host_times: [Duration; 2],
}

impl<'a> Inkfold<'a> {
    fn new(setting: Setting<'a>, renderer: &'a RefCell<GpuRenderer>) -> Self {
        let target: TextureView = setting.gpu.target(setting.size, TextureUsages::STORAGE_BINDING);
        Self { setting, renderer, target, scene: inkfold::Scene::new(), handles: None, host_times: [Duration::ZERO; 2] }
    }

    fn update(&mut self, moment: &Moment) -> RenderParams {
        match &self.handles {
            Some(handles) if !self.setting.rebuilds => {
                for (&handle, &z) in handles.iter().zip(&moment.depths) {
                    self.scene.edit_draw(handle).z(z);
                }
            }
            _ => self.handles = Some(encode::inkfold(&mut self.scene, self.setting.drawing, moment)),
        }
        let [width, height]: [u32; 2] = self.setting.size;
        RenderParams::new(width, height)
            .with_view(moment.view)
            .with_antialias(self.setting.antialias)
            .with_background(Color::WHITE)
    }
}

impl Runner for Inkfold<'_> {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        let start = Instant::now();
        let params: RenderParams = self.update(moment);
        let encoded: Duration = start.elapsed();
        self.renderer.borrow_mut().render_to_texture(&self.scene, &params, &self.target)?;
        self.host_times = [encoded, start.elapsed() - encoded];
        self.setting.gpu.wait()
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        self.setting.gpu.pixels(&self.target)
    }

    fn profile(&mut self, moment: &Moment) -> anyhow::Result<Option<String>> {
        let Statistics { scene_bytes, scratch_bytes, windows, dispatches, plan_time, upload_time, record_time, .. } =
            self.renderer.borrow().statistics();
        let params: RenderParams = self.update(moment);
        let profile = |_| self.renderer.borrow_mut().profile(&self.scene, &params, (&self.target).into());
        let mut profiles: Vec<Vec<(&str, Duration)>> = (0..9).map(profile).collect::<Result<_, _>>()?;
        profiles.sort_by_key(|passes| passes.iter().map(|pass| pass.1).sum::<Duration>());
        let mut passes: Vec<(&str, u128)> = Vec::new();
        for (name, time) in profiles.swap_remove(4) {
            match passes.iter_mut().find(|pass| pass.0 == name) {
                Some(pass) => pass.1 += time.as_micros(),
                None => passes.push((name, time.as_micros())),
            }
        }
        let [encoding, submitted]: [Duration; 2] = self.host_times;
        let submit: Duration = submitted - plan_time - upload_time - record_time;
        let host = [
            ("encode", encoding),
            ("plan", plan_time),
            ("upload", upload_time),
            ("record", record_time),
            ("submit", submit),
        ];
        let list = |times: &[(&str, u128)]| {
            times.iter().map(|(name, time)| format!("{name} {time}")).collect::<Vec<_>>().join(" ")
        };
        let [scene, scratch]: [f64; 2] = [scene_bytes, scratch_bytes].map(|bytes| bytes as f64 / f64::from(1 << 20));
        let host: String = list(&host.map(|(name, time)| (name, time.as_micros())));
        Ok(Some(format!(
            "{scene:.0}+{scratch:.0} MiB, {windows} windows, {dispatches} dispatches; µs: {host}; {}",
            list(&passes)
        )))
    }
}

struct Vello<'a> {
    setting: Setting<'a>,
    renderer: &'a RefCell<vello::Renderer>,
    target: TextureView,
    /// Encoded once: the whole drawing, or each of its shuffled ranges.
    fragments: Vec<vello::Scene>,
    scene: vello::Scene,
}

impl<'a> Vello<'a> {
    fn new(setting: Setting<'a>, renderer: &'a RefCell<vello::Renderer>) -> Self {
        let Drawing { calls, shuffled, .. } = setting.drawing;
        let fragment = |calls: &[Call]| -> vello::Scene {
            let mut scene = vello::Scene::new();
            calls.iter().for_each(|call| encode::vello(&mut scene, setting.drawing, Affine::IDENTITY, call));
            scene
        };
        let fragments: Vec<vello::Scene> = match (setting.rebuilds, shuffled.is_empty()) {
            (true, _) => Vec::new(),
            (false, true) => vec![fragment(calls)],
            (false, false) => shuffled.iter().map(|range| fragment(&calls[range.clone()])).collect(),
        };
        Self {
            setting,
            renderer,
            target: setting.gpu.target(setting.size, TextureUsages::STORAGE_BINDING),
            fragments,
            scene: vello::Scene::new(),
        }
    }
}

impl Runner for Vello<'_> {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        let Setting { gpu, drawing, size: [width, height], rebuilds, antialias } = self.setting;
        self.scene.reset();
        if rebuilds {
            drawing.replay(moment, |call| encode::vello(&mut self.scene, drawing, moment.view, call));
        } else if drawing.shuffled.is_empty() {
            self.scene.append(&self.fragments[0], Some(moment.view));
        } else {
            Drawing::order(moment)
                .into_iter()
                .for_each(|index| self.scene.append(&self.fragments[index], Some(moment.view)));
        }
        let antialiasing_method =
            if antialias == Antialias::Fast { vello::AaConfig::Area } else { vello::AaConfig::Msaa16 };
        let params = vello::RenderParams { base_color: Color::WHITE, width, height, antialiasing_method };
        self.renderer.borrow_mut().render_to_texture(&gpu.device, &gpu.queue, &self.scene, &self.target, &params)?;
        gpu.wait()
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        self.setting.gpu.pixels(&self.target)
    }
}

/// It keeps nothing between views, so its `camera` frames are rebuilt too.
struct VelloGpu<'a> {
    setting: Setting<'a>,
    renderer: vello_gpu::Renderer,
    resources: vello_gpu::Resources,
    target: TextureView,
    depth: TextureView,
    scene: vello_gpu::Scene,
}

impl<'a> VelloGpu<'a> {
    fn new(setting: Setting<'a>) -> Self {
        let (device, [width, height]): (&Device, [u16; 2]) =
            (&setting.gpu.device, setting.size.map(|side| side as u16));
        let config = vello_gpu::RenderTargetConfig { format: wgpu::TextureFormat::Rgba8Unorm, width, height };
        let (renderer, resources) = vello_gpu::Renderer::new(device, &config);
        let depth: TextureView =
            vello_gpu::Renderer::create_depth_texture_view(device, &vello_gpu::RenderSize { width, height });
        let target: TextureView = setting.gpu.target(setting.size, TextureUsages::RENDER_ATTACHMENT);
        Self { setting, renderer, resources, target, depth, scene: vello_gpu::Scene::new(width, height) }
    }
}

impl Runner for VelloGpu<'_> {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        let gpu: &Gpu = self.setting.gpu;
        encode::vello_gpu(&mut self.scene, self.setting.drawing, moment);
        let mut encoder: wgpu::CommandEncoder = gpu.encoder();
        self.renderer.render(
            &self.scene,
            &mut self.resources,
            &gpu.device,
            &gpu.queue,
            &mut encoder,
            &vello_gpu::RenderSize { width: self.scene.width(), height: self.scene.height() },
            &self.target,
            Some(&self.depth),
            &vello_gpu::TextureBindings::new(),
            vello_gpu::TargetInit::Clear(vello_gpu::ClearSettings::Viewport { color: Color::WHITE }),
        )?;
        gpu.queue.submit([encoder.finish()]);
        gpu.wait()
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        self.setting.gpu.pixels(&self.target)
    }
}
