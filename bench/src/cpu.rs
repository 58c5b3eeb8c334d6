//! The `cpu` suite: inkfold, vello_cpu and resvg.

use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use inkfold::cpu::CpuRenderer;
use inkfold::peniko::Color;
use inkfold::{Antialias, RenderParams, Scene};

use crate::check::{Reference, copy};
use crate::drawing::{Call, Drawing, Moment};
use crate::race::{Entrant, Runner, checked_moment, race};
use crate::rare::Stencil;
use crate::report::Row;
use crate::resvg::Resvg;
use crate::steps::{Step, steps};
use crate::{Args, encode};

pub(crate) fn suite(
    args: &Args,
    drawings: impl Iterator<Item = anyhow::Result<Drawing>>,
    report: &mut dyn FnMut(Row),
) -> anyhow::Result<()> {
    let cores: NonZeroUsize = std::thread::available_parallelism()?;
    eprintln!("{cores} threads");
    for drawing in drawings {
        let drawing: Drawing = drawing?;
        let (reference, steps) = (Reference::new(&drawing, args), steps(&drawing, args));
        for work in ["rebuild-fast-1", "rebuild-fast", "rebuild-accurate"].into_iter().filter(|work| args.does(work)) {
            let threads: NonZeroUsize = if work.ends_with('1') { NonZeroUsize::MIN } else { cores };
            let antialias: Antialias = if work.ends_with("accurate") { Antialias::Accurate } else { Antialias::Fast };
            let renderer =
                if threads == cores { CpuRenderer::new() } else { CpuRenderer::new().with_threads(threads)? };
            let shared: Option<&[Step]> = steps.as_deref().filter(|_| threads.get() > 1);
            let inkfold = Inkfold::new(&drawing, shared, args.size, antialias, renderer);
            let mut entrants: Vec<Entrant<'_>> = vec![("inkfold", Box::new(inkfold))];
            if antialias == Antialias::Accurate && args.includes("resvg") {
                entrants.push(("resvg", Box::new(Resvg::new(&drawing, args.size, &checked_moment(&drawing, args))?)));
            } else if antialias == Antialias::Fast && args.includes("vello_cpu") {
                let workers: usize = if threads.get() == 1 { 0 } else { threads.get() };
                entrants.push(("vello_cpu", Box::new(VelloCpu::new(&drawing, args.size, workers))));
            }
            race(&drawing, work, entrants, &reference, args)?.into_iter().for_each(&mut *report);
        }
    }
    Ok(())
}

pub(crate) struct Inkfold<'a> {
    drawing: &'a Drawing,
    renderer: CpuRenderer,
    params: RenderParams,
    scene: Scene,
    /// If threads share the calls.
    steps: Option<&'a [Step]>,
    pixels: Vec<u8>,
    /// Of the last frame.
    encoding: Duration,
}

impl<'a> Inkfold<'a> {
    pub(crate) fn new(
        drawing: &'a Drawing,
        steps: Option<&'a [Step]>,
        [width, height]: [u32; 2],
        antialias: Antialias,
        renderer: CpuRenderer,
    ) -> Self {
        let params: RenderParams =
            RenderParams::new(width, height).with_antialias(antialias).with_background(Color::WHITE);
        let pixels: Vec<u8> = vec![0; width as usize * height as usize * 4];
        Self { drawing, renderer, params, scene: Scene::new(), steps, pixels, encoding: Duration::ZERO }
    }
}

impl Runner for Inkfold<'_> {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        let start = Instant::now();
        match self.steps {
            Some(steps) => encode::inkfold_on_threads(&mut self.scene, self.drawing, steps, moment),
            None => _ = encode::inkfold(&mut self.scene, self.drawing, moment),
        }
        self.encoding = start.elapsed();
        Ok(self.renderer.render_into(&self.scene, &self.params.with_view(moment.view), &mut self.pixels)?)
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        Ok(copy(&self.pixels))
    }

    fn profile(&mut self, _: &Moment) -> anyhow::Result<Option<String>> {
        Ok(Some(format!("µs: encode {}", self.encoding.as_micros())))
    }
}

pub(crate) struct VelloCpu<'a> {
    drawing: &'a Drawing,
    context: vello_cpu::RenderContext,
    resources: vello_cpu::Resources,
    pixmap: vello_cpu::Pixmap,
    stencil: Stencil,
}

impl<'a> VelloCpu<'a> {
    /// `workers` are threads besides the caller's.
    pub(crate) fn new(drawing: &'a Drawing, size: [u32; 2], workers: usize) -> Self {
        let [width, height]: [u16; 2] = size.map(|side| side as u16);
        let settings =
            vello_cpu::RenderSettings { num_threads: workers as u16, ..vello_cpu::RenderSettings::default() };
        let context = vello_cpu::RenderContext::new_with(width, height, settings);
        Self {
            drawing,
            context,
            resources: vello_cpu::Resources::new(),
            pixmap: vello_cpu::Pixmap::new(width, height),
            stencil: None,
        }
    }
}

impl Runner for VelloCpu<'_> {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        let Self { drawing, context, resources, stencil, .. } = self;
        context.reset();
        drawing.replay(moment, |call| match call {
            Call::Rare(rare) => rare.vello_cpu(context, resources, stencil, drawing, moment.view),
            _ => encode::vello_cpu(context, drawing, moment.view, call),
        });
        self.context.flush();
        let settings = vello_cpu::RasterizerSettings {
            target_init: vello_cpu::TargetInit::Clear(Color::WHITE),
            ..Default::default()
        };
        self.context.render_with(&mut self.pixmap, &mut self.resources, settings);
        Ok(())
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        Ok(copy(self.pixmap.data_as_u8_slice()))
    }
}
