//! The `cpu` suite: inkfold, vello_cpu and resvg.

use inkfold::peniko::Color;

use crate::drawing::{Drawing, Moment};
use crate::encode;
use crate::race::Runner;

pub(crate) struct VelloCpu<'a> {
    drawing: &'a Drawing,
    context: vello_cpu::RenderContext,
    resources: vello_cpu::Resources,
    pixmap: vello_cpu::Pixmap,
}

impl<'a> VelloCpu<'a> {
    /// `workers` are threads besides the caller's.
    fn new(drawing: &'a Drawing, size: [u32; 2], workers: usize) -> Self {
        let [width, height]: [u16; 2] = size.map(|side| side as u16);
        let settings = vello_cpu::RenderSettings { num_threads: workers as u16, ..vello_cpu::RenderSettings::default() };
        let context = vello_cpu::RenderContext::new_with(width, height, settings);
        Self { drawing, context, resources: vello_cpu::Resources::new(), pixmap: vello_cpu::Pixmap::new(width, height) }
    }

    pub(crate) fn picture(drawing: &'a Drawing, size: [u32; 2], moment: &Moment) -> anyhow::Result<Vec<u8>> {
        let mut runner = Self::new(drawing, size, 0);
        runner.frame(moment)?;
        runner.pixels()
    }
}

impl Runner for VelloCpu<'_> {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        encode::vello_cpu(&mut self.context, self.drawing, moment);
        self.context.flush();
        let settings = vello_cpu::RasterizerSettings { target_init: vello_cpu::TargetInit::Clear(Color::WHITE), ..Default::default() };
        self.context.render_with(&mut self.pixmap, &mut self.resources, settings);
        Ok(())
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        Ok(self.pixmap.data_as_u8_slice().to_vec())
    }
}
