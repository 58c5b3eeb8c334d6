//! Records the off-screen passes and filters whose results a scene's pictures read.

use std::ops::Range;
use std::sync::Arc;

use inkfold_encoding::records::{SHADOW, Sampler};
use wgpu::CommandEncoder;

use super::GpuRenderer;
use super::commands::Commands;
use super::filter::FilterJob;
use super::frame::{Destination, Observer, Purpose};
use super::sheets::Tenant;
use super::upload::{Data, Write};
use crate::RenderError;
use crate::filter::{PixelRect, Pixmap};
use crate::offscreen::{Excerpt, Pass, Pictures, Surface};

/// A frame's pictures, with their surfaces in the texels.
#[derive(Default)]
pub(super) struct Gallery {
    pub(super) nodes: Vec<u32>,
    pub(super) samplers: Vec<Sampler>,
    /// To be freed once the scene is recorded.
    pub(super) ranges: Vec<Range<u64>>,
}

fn job_of(surface: &Surface) -> Option<FilterJob<'_>> {
    if let Surface::Filtered(plan, _) = surface { FilterJob::new(plan, 0) } else { None }
}

impl GpuRenderer {
    pub(super) fn lacks_room_for(&mut self, planned: &Result<Pictures, RenderError>) -> bool {
        Pictures::calls_for_halves(planned, |pictures| self.has_room_for(pictures))
    }

    /// Whether the surfaces fit, and leave room for those of their own passes.
    fn has_room_for(&mut self, pictures: &Pictures) -> bool {
        let room: u64 = self.room();
        let mut words = |exactly: bool| -> u64 {
            let each = pictures.surfaces.iter().map(|surface| match surface {
                Surface::Image(excerpt) if self.texels.images.get(&excerpt.key).is_some() => 0,
                Surface::Filtered(plan, _) if !exactly => plan.surfaces().map(PixelRect::area).sum(),
                _ => job_of(surface).map_or(surface.area(), |job| job.words()),
            });
            each.sum()
        };
        words(false) <= room || words(true) <= room
    }

    /// In words.
    pub(super) fn room(&self) -> u64 {
        (self.texels.arena.available() / 2).min(self.budget.buffer_bytes) / 4
    }

    pub(super) fn record_surfaces(
        &mut self,
        encoder: &mut CommandEncoder,
        Pictures { nodes, mut samplers, surfaces }: Pictures,
        outer: Destination<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<Gallery, RenderError> {
        let (mut ranges, mut firsts): (Vec<Range<u64>>, Vec<u32>) = Default::default();
        let (mut passes, mut jobs): (Vec<(&Pass, u32)>, Vec<FilterJob<'_>>) = Default::default();
        let mut tenants: Vec<Tenant<'_>> = Vec::new();
        let mut uploads: Vec<(u64, Arc<Pixmap>)> = Vec::new();
        let (mut on_cpu, mut offsets): (Vec<&Surface>, Vec<u64>) = Default::default();
        let mut intakes: Vec<(&Excerpt, u32)> = Vec::new();
        for surface in &surfaces {
            if let Surface::Image(excerpt) = surface
                && let Some(range) = self.texels.images.get(&excerpt.key)
            {
                firsts.push((range.start / 4) as u32);
                continue;
            }
            let job: Option<FilterJob<'_>> = job_of(surface);
            let range: Range<u64> = self.texels.allocate(job.as_ref().map_or(surface.area(), FilterJob::words))?;
            let mut first: u32 = (range.start / 4) as u32;
            match (surface, job) {
                (Surface::Image(excerpt), _) if excerpt.image.data.is_empty() => intakes.push((excerpt, first)),
                (Surface::Image(excerpt), _) => {
                    uploads.push((range.start, excerpt.texels(&self.workshop.threads).into()))
                }
                (Surface::Drawn(pass), _) => passes.push((pass, first)),
                (Surface::Filtered(_, sources), Some(mut job)) => {
                    job.base = first;
                    for (source, pass) in sources.iter().enumerate() {
                        match pass.sheet {
                            Some(_) => tenants.push(Tenant { pass, job: jobs.len(), source }),
                            None => passes.push((pass, job.source(source))),
                        }
                    }
                    first = job.result();
                    jobs.push(job);
                }
                (Surface::Filtered(..), None) => {
                    on_cpu.push(surface);
                    offsets.push(range.start);
                }
            }
            firsts.push(first);
            match surface {
                Surface::Image(excerpt) if !excerpt.image.data.is_empty() => {
                    self.texels.images.insert(excerpt.key, range)
                }
                _ => ranges.push(range),
            }
        }

        uploads.extend(offsets.into_iter().zip(self.workshop.make_all(on_cpu)?));
        self.texels.fit(&self.device, encoder)?;
        let buffer: &wgpu::Buffer = &self.texels.arena.buffer;
        let writes: Vec<Write<'_>> = uploads
            .iter()
            .map(|(offset, pixmap)| Write { buffer: buffer.clone(), offset: *offset, data: Data::of(&pixmap.pixels) })
            .collect();
        self.upload(encoder, writes, None)?;
        if !intakes.is_empty() {
            self.record_intakes(encoder, &intakes, observer)?;
        }
        for (pass, base) in passes {
            let destination: Destination<'_> = outer.surface(base, pass.region());
            self.record_scene(encoder, &pass.part, &pass.params, Purpose::Draw(destination), observer)?;
        }
        tenants.sort_by_key(|tenant| tenant.pass.sheet);
        for tenants in tenants.chunk_by(|a, b| a.pass.sheet == b.pass.sheet) {
            ranges.extend(self.record_sheet(encoder, tenants, &mut jobs, outer, observer)?);
        }
        if jobs.iter().any(|job| job.slots() > 0) {
            let mut commands: Commands = self.commands(jobs.iter().map(|job| u64::from(job.slots())).sum())?;
            self.passes.filter.record(&mut commands, &self.texels.arena.buffer, &jobs);
            self.record_commands(encoder, Vec::new(), &commands, observer)?;
        }
        for sampler in samplers.iter_mut().filter(|sampler| sampler.kernel != SHADOW) {
            sampler.first = firsts[sampler.first as usize];
        }
        Ok(Gallery { nodes, samplers, ranges })
    }
}
