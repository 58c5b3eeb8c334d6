//! The `gpu` and `start` suites: inkfold, Vello and vello_gpu on one device.

use std::cell::RefCell;
use std::time::{Duration, Instant};

use fastrand::Rng;
use inkfold::gpu::{GpuRenderer, Statistics};
use inkfold::kurbo::Affine;
use inkfold::peniko::Color;
use inkfold::wgpu::{self, Device, TextureUsages, TextureView};
use inkfold::{Antialias, Handle, RenderParams};

use crate::check::Reference;
use crate::device::Gpu;
use crate::drawing::{Call, Drawing, Moment};
use crate::race::{self, Entrant, Runner, checked_moment, race};
use crate::report::Row;
use crate::steps::{Step, steps};
use crate::{Args, encode};

/// Frames of `camera` after which memory is measured.
const SETTLING_FRAMES: usize = 40;

/// What a runner is set up for.
#[derive(Clone, Copy)]
pub(crate) struct Setting<'a> {
    pub(crate) gpu: &'a Gpu,
    pub(crate) drawing: &'a Drawing,
    pub(crate) size: [u32; 2],
    pub(crate) rebuilds: bool,
    /// If threads share the calls of a rebuild.
    pub(crate) steps: Option<&'a [Step]>,
    pub(crate) antialias: Antialias,
}

pub(crate) fn suite(
    args: &Args,
    drawings: impl Iterator<Item = anyhow::Result<Drawing>>,
    report: &mut dyn FnMut(Row),
) -> anyhow::Result<()> {
    let gpu = Gpu::open()?;
    let support = vello::AaSupport { area: true, msaa8: false, msaa16: true };
    let vello: Option<RefCell<vello::Renderer>> =
        args.includes("vello").then(|| new_vello(&gpu, support)).transpose()?;
    for drawing in drawings {
        let drawing: Drawing = drawing?;
        // One for each drawing, so that its memory is that drawing's alone.
        let inkfold = RefCell::new(GpuRenderer::new(&gpu.device, &gpu.queue, None)?);
        let (reference, steps) = (Reference::new(&drawing, args), steps(&drawing, args));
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
                steps: steps.as_deref().filter(|_| work.starts_with("rebuild")),
                antialias,
            };
            let mut entrants: Vec<Entrant<'_>> = vec![("inkfold", Box::new(Inkfold::new(setting, &inkfold)))];
            if let Some(renderer) = &vello {
                entrants.extend(
                    Vello::both_ways(setting, renderer).map(|vello| -> Entrant<'_> { ("vello", Box::new(vello)) }),
                );
            }
            // It has only the one kind of anti-aliasing.
            if args.includes("vello_gpu") && antialias == Antialias::Fast {
                entrants.push(("vello_gpu", Box::new(VelloGpu::new(setting))));
            }
            for same in race(&drawing, work, entrants, &reference, args)?.chunk_by(|a, b| a.renderer == b.renderer) {
                report(Row { value: same.iter().filter_map(|row| row.value).reduce(f64::min), ..same[0].clone() });
            }
        }
    }
    Ok(())
}

pub(crate) fn new_vello(gpu: &Gpu, antialiasing_support: vello::AaSupport) -> anyhow::Result<RefCell<vello::Renderer>> {
    Ok(vello::Renderer::new(&gpu.device, vello::RendererOptions { antialiasing_support, ..Default::default() })?.into())
}

/// Each renderer on a fresh device: the time to its first frame, and its memory besides the target.
pub(crate) fn start_suite(
    args: &Args,
    drawings: impl Iterator<Item = anyhow::Result<Drawing>>,
    report: &mut dyn FnMut(Row),
) -> anyhow::Result<()> {
    for drawing in drawings {
        let drawing: Drawing = drawing?;
        let (reference, moment) = (Reference::new(&drawing, args), checked_moment(&drawing, args));
        for renderer in ["inkfold", "vello"].into_iter().filter(|name| args.includes(name)) {
            let gpu = Gpu::open()?;
            let setting = Setting {
                gpu: &gpu,
                drawing: &drawing,
                size: args.size,
                rebuilds: false,
                steps: None,
                antialias: Antialias::Fast,
            };
            let with_target: f64 = (gpu.target(args.size, TextureUsages::STORAGE_BINDING), gpu.allocated_mib()?).1;
            let start = Instant::now();
            let (ours, theirs);
            let mut runner: Box<dyn Runner> = if renderer == "inkfold" {
                ours = RefCell::new(GpuRenderer::new(&gpu.device, &gpu.queue, None)?);
                Box::new(Inkfold::new(setting, &ours))
            } else {
                theirs = new_vello(&gpu, vello::AaSupport::area_only())?;
                Box::new(Vello::new(setting, &theirs))
            };
            runner.frame(&moment)?;
            let first_frame: f64 = start.elapsed().as_secs_f64() * 1e3;
            let mut rng = Rng::with_seed(2);
            (0..SETTLING_FRAMES).try_for_each(|_| runner.frame(&race::moment(&drawing, args, true, &mut rng)))?;
            let memory: f64 = gpu.allocated_mib()? - with_target;
            runner.frame(&moment)?;
            let right: bool = reference.check(renderer, &runner.pixels()?).is_ok();
            for (work, value) in [("first-frame", first_frame), ("memory-mib", memory)] {
                report(Row {
                    scene: drawing.name.clone(),
                    real: drawing.real,
                    work,
                    renderer,
                    value: right.then_some(value),
                });
            }
        }
    }
    Ok(())
}

pub(crate) struct Inkfold<'a> {
    setting: Setting<'a>,
    renderer: &'a RefCell<GpuRenderer>,
    target: TextureView,
    scene: inkfold::Scene,
    handles: Option<Vec<Handle>>,
    /// Of the last frame: encoding, and then up to the end of its submission.
    host_times: [Duration; 2],
}

impl<'a> Inkfold<'a> {
    pub(crate) fn new(setting: Setting<'a>, renderer: &'a RefCell<GpuRenderer>) -> Self {
        let target: TextureView = setting.gpu.target(setting.size, TextureUsages::STORAGE_BINDING);
        Self { setting, renderer, target, scene: inkfold::Scene::new(), handles: None, host_times: [Duration::ZERO; 2] }
    }

    fn update(&mut self, moment: &Moment) -> RenderParams {
        match (&self.handles, self.setting.steps) {
            (_, Some(steps)) => encode::inkfold_on_threads(&mut self.scene, self.setting.drawing, steps, moment),
            (Some(handles), _) if !self.setting.rebuilds => {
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

pub(crate) struct Vello<'a> {
    setting: Setting<'a>,
    renderer: &'a RefCell<vello::Renderer>,
    target: TextureView,
    /// Encoded once: the whole drawing, or each of its shuffled ranges. In a rebuild, what threads encode into.
    fragments: Vec<vello::Scene>,
    scene: vello::Scene,
}

impl<'a> Vello<'a> {
    /// Threads can slow it down, so where it has them it runs without too.
    pub(crate) fn both_ways(
        setting: Setting<'a>,
        renderer: &'a RefCell<vello::Renderer>,
    ) -> impl Iterator<Item = Self> {
        setting
            .steps
            .map(Some)
            .into_iter()
            .chain([None])
            .map(move |steps| Self::new(Setting { steps, ..setting }, renderer))
    }

    fn new(setting: Setting<'a>, renderer: &'a RefCell<vello::Renderer>) -> Self {
        let Drawing { calls, shuffled, .. } = setting.drawing;
        let fragment = |calls: &[Call]| -> vello::Scene {
            let mut scene = vello::Scene::new();
            calls.iter().for_each(|call| encode::vello(&mut scene, setting.drawing, Affine::IDENTITY, call));
            scene
        };
        let fragments: Vec<vello::Scene> = match (setting.rebuilds, shuffled.is_empty()) {
            (true, _) => vec![vello::Scene::new(); setting.steps.map_or(0, |_| 2 * rayon::current_num_threads())],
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
        let Setting { gpu, drawing, size: [width, height], rebuilds, steps, antialias } = self.setting;
        self.scene.reset();
        if let Some(steps) = steps {
            encode::vello_on_threads(&mut self.scene, &mut self.fragments, drawing, steps, moment);
        } else if rebuilds {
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
        let Setting { gpu, drawing, .. } = self.setting;
        self.scene.reset();
        drawing.replay(moment, |call| encode::vello_gpu(&mut self.scene, drawing, moment.view, call));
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
