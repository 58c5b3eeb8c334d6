//! Records one frame: makes the scene resident, plans, and lists the passes.

use std::time::Instant;

use foldhash::HashSet;
use inkfold_encoding::kurbo::{Affine, Vec2};
use inkfold_encoding::layout::Layout;
use inkfold_encoding::passes::Frame;
use inkfold_encoding::{Scene, Stamp, premultiplied};
use wgpu::{Buffer, CommandEncoder, TextureView};

use super::arena::Arena;
use super::commands::{Command, Commands};
use super::order::has_families;
use super::passes::Placed;
use super::resident::{Pending, Resident};
use super::retained::Retained;
use super::schedule::Features;
use super::statistics::{Statistics, Timer};
use super::surfaces::Gallery;
use super::survey::Viewed;
use super::texels::Texels;
use super::upload::Write;
use super::{GpuRenderer, Stage, Target};
use crate::kernel::{Storage, UNIFORM_STRIDE, compile};
use crate::offscreen::{Manner, Pictures};
use crate::pick::picked_ids;
use crate::{Antialias, Region, RenderError, RenderParams};

/// Scenes that stay resident while others are drawn. So do all that so many frames have used.
const MOST_RETAINED: usize = 8;

/// Who watches the passes.
pub(super) enum Observer<'a> {
    None,
    Stages(&'a mut dyn FnMut(Stage, &Buffer, &mut CommandEncoder)),
    Timer(&'a mut Timer),
}

/// Where a recorded frame leaves its stages' results.
pub(super) struct Recorded {
    pub(super) placed: Placed,
    pub(super) moves: Buffer,
    pub(super) frame: Frame,
    pub(super) groups: bool,
}

/// Where a scene's pixels go.
#[derive(Clone, Copy)]
pub(super) struct Destination<'a> {
    pub(super) view: &'a TextureView,
    pub(super) storage: Storage,
    /// Added to a pixel to get its texel.
    pub(super) offset: [i32; 2],
    /// The first word and the width of a surface in the texels; or zeros, to draw into `view`.
    pub(super) base: u32,
    pub(super) stride: u32,
}

impl Destination<'_> {
    /// The surface for `region` that starts at the word `base`. The texture stays bound, and is not written.
    pub(super) fn surface(self, base: u32, region: Region) -> Self {
        Self { offset: [-(region.x as i32), -(region.y as i32)], base, stride: region.width, ..self }
    }
}

/// What a scene is recorded for.
#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    Draw(Destination<'a>),
    /// Stops after the stages.
    Inspect,
    /// Leaves the id under each of these points, on the grid, in a buffer.
    Pick(&'a [[i32; 2]], &'a Buffer),
}

impl GpuRenderer {
    pub(super) fn record_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        target: Target<'_>,
        observer: Observer<'_>,
    ) -> Result<(), RenderError> {
        let region: Region = params.checked_region()?;
        target.check(region)?;
        let Some(storage) = target.storage() else {
            return self.record_through_canvas(encoder, scene, params, target, observer);
        };
        let offset: [i32; 2] = [target.origin[0] as i32 - region.x as i32, target.origin[1] as i32 - region.y as i32];
        let destination = Destination { view: target.view, storage, offset, base: 0, stride: 0 };
        self.record_for(encoder, scene, params, Purpose::Draw(destination), observer).map(drop)
    }

    pub(super) fn record_for(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        purpose: Purpose<'_>,
        mut observer: Observer<'_>,
    ) -> Result<Recorded, RenderError> {
        params.checked_region()?;
        if self.uploader.take_abandoned() {
            self.forget_scenes()?;
        }
        let Resident { tags, points, heap, .. } = &self.resident;
        // After a spike. Uploading what is left again is cheaper than moving it.
        if [tags, points, heap].into_iter().any(Arena::is_mostly_empty) {
            self.forget_scenes()?;
            self.passes.release();
        }
        let held_before: u64 = self.statistics.scene_bytes + self.statistics.scratch_bytes;
        let recorded: Recorded = loop {
            let crowded: bool = !self.retained.is_empty();
            self.statistics = Statistics::default();
            match self.record_scene(encoder, scene, params, purpose, &mut observer) {
                Ok(recorded) => break recorded,
                Err(error) => {
                    // Some uploads are noted as done, and never will be.
                    self.forget_scenes()?;
                    if !(crowded && matches!(error, RenderError::TooLarge { .. })) {
                        return Err(error);
                    }
                }
            }
        };
        self.end_frame(held_before);
        Ok(recorded)
    }

    /// Lets go of what has been idle, and counts what is left.
    fn end_frame(&mut self, held_before: u64) {
        self.retained.iter_mut().for_each(|retained| retained.idle = retained.idle.saturating_add(1));
        let mut surplus = 0..self.retained.len().saturating_sub(MOST_RETAINED);
        let is_stale = |retained: &mut Box<Retained>| -> bool {
            (surplus.next().is_some() || retained.watch.has_ended()) && retained.idle as usize > MOST_RETAINED
        };
        for stale in self.retained.extract_if(.., is_stale) {
            stale.release(&mut self.resident);
        }
        self.resident.has_garbage |= !self.sheet_parts.age().is_empty();
        self.texels.end_frame();
        self.uploader.end_frame();
        self.workshop.end_frame();
        if self.lent.extract_if(|_, lent| lent.image.upgrade().is_none()).count() > 0 {
            self.passes.intake.forget();
        }
        let Resident { tags, points, heap, .. } = &self.resident;
        let orders: u64 = self.retained.iter().map(|retained| retained.order.size()).sum();
        self.statistics.scene_bytes =
            [tags, points, heap, &self.texels.arena].map(|arena| arena.buffer.size()).iter().sum();
        self.statistics.scratch_bytes = self.passes.size() + self.uniforms.size() + orders;
        if held_before != self.statistics.scene_bytes + self.statistics.scratch_bytes {
            self.passes.forget_bindings();
        }
    }

    /// The frame's own scene, or that of an off-screen pass, with the passes that its pictures need.
    pub(super) fn record_scene(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        purpose: Purpose<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<Recorded, RenderError> {
        let (mut start, region): (Instant, Region) = (Instant::now(), params.checked_region()?);
        self.workshop.cancel.check()?;
        let mut retained: Box<Retained> = self.take_retained(scene);
        retained.changed |= params.limits.lay_out(scene, &mut retained.layout)?;
        let mut gallery = Gallery::default();
        let destination: Option<Destination<'_>> =
            if let Purpose::Draw(destination) = purpose { Some(destination) } else { None };
        if retained.layout.has_pictures {
            let manner = Manner { frugal: false, on_sheets: destination.is_some() };
            let mut pictures: Result<Pictures, RenderError> = Pictures::plan(scene, &retained.layout, params, manner);
            if destination.is_some() && self.lacks_room_for(&pictures) {
                // No enclosing scene has images in use.
                if destination.is_some_and(|destination| destination.stride == 0) {
                    self.texels.forget_images();
                }
                pictures = Pictures::plan(scene, &retained.layout, params, Manner { frugal: true, ..manner });
            }
            // Its parts must count as needed while other scenes are recorded.
            self.retained.push(retained);
            if let Some([first, second]) =
                params.halves().filter(|_| destination.is_some() && self.lacks_room_for(&pictures))
            {
                self.record_scene(encoder, scene, &first, purpose, observer)?;
                return self.record_scene(encoder, scene, &second, purpose, observer);
            }
            self.statistics.plan_time += start.elapsed();
            gallery = match (pictures?, destination) {
                (pictures, Some(outer)) => self.record_surfaces(encoder, pictures, outer, observer)?,
                (Pictures { nodes, samplers, .. }, None) => Gallery { nodes, samplers, ranges: Vec::new() },
            };
            (start, retained) = (Instant::now(), self.take_retained(scene));
        }
        self.texels.fit(&self.device, encoder)?;
        // Held apart, since uploads borrow its parts while the rest changes.
        let layout: Layout = std::mem::take(&mut retained.layout);
        let inputs = Inputs { scene, layout: &layout, gallery: &gallery, params, region, purpose, start };
        let recorded: Recorded = self.record_retained(encoder, &mut retained, inputs, observer)?;
        retained.layout = layout;
        self.retained.push(retained);
        gallery.ranges.into_iter().for_each(|range| self.texels.arena.free(range));
        Ok(recorded)
    }

    pub(super) fn forget_scenes(&mut self) -> Result<(), RenderError> {
        self.retained.clear();
        self.resident = Resident::new(&self.device)?;
        self.texels = Texels::new(&self.device)?;
        Ok(())
    }

    /// Makes the next frame run the stages whose results would otherwise be reused.
    pub(super) fn forget_stages(&mut self) {
        self.resident.unscanned = true;
        self.retained.iter_mut().for_each(|retained| retained.order.stale = true);
    }

    /// What is kept for `scene`; or else for one that has ended, whose memory it can reuse.
    fn take_retained(&mut self, scene: &Scene) -> Box<Retained> {
        let watch = scene.watch();
        let mut retained: Box<Retained> = match self.retained.iter().position(|retained| retained.watch == watch) {
            Some(index) => self.retained.remove(index),
            None => {
                let mut ended = self.retained.extract_if(.., |retained| retained.watch.has_ended());
                let first: Option<Box<Retained>> = ended.next();
                ended.for_each(|ended| ended.release(&mut self.resident));
                first.unwrap_or_default()
            }
        };
        (retained.watch, retained.idle) = (watch, 0);
        retained
    }

    fn record_retained(
        &mut self,
        encoder: &mut CommandEncoder,
        retained: &mut Retained,
        Inputs { scene, layout, gallery, params, region, purpose, start }: Inputs<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<Recorded, RenderError> {
        let (overlay, schedules);
        let mut pending = Pending::default();
        let changed: bool = std::mem::take(&mut retained.changed);
        if changed {
            self.resident.has_garbage |= retained.list_parts(scene, layout);
        }
        if std::mem::take(&mut self.resident.has_garbage) {
            let parts = self
                .retained
                .iter()
                .flat_map(|retained| &retained.parts)
                .chain(&retained.parts)
                .chain(self.sheet_parts.keys());
            self.resident.keep_only(&parts.copied().collect::<HashSet<Stamp>>());
        }
        if changed {
            retained.sync(scene, layout, &mut self.resident, &mut pending)?;
        }
        if layout.has_pictures {
            self.resident.update(&mut retained.sampler_nodes, gallery.nodes.clone(), &mut pending)?;
            self.resident.update(
                &mut retained.sampler_records,
                bytemuck::cast_slice(&gallery.samplers).to_vec(),
                &mut pending,
            )?;
        }

        let probes: Option<&[[i32; 2]]> = if let Purpose::Pick(probes, _) = purpose { Some(probes) } else { None };
        retained.has_ids &= !changed;
        if probes.is_some() && !std::mem::replace(&mut retained.has_ids, true) {
            self.resident.update(&mut retained.ids, picked_ids(scene, layout), &mut pending)?;
        }

        // A view that flattens the plane leaves only the background.
        let anchor: Vec2 = params.view.inverse().translation();
        let flat: bool = params.view.determinant() == 0.0 || !anchor.is_finite();
        let nothing = Layout::default();
        let shown: &Layout = if flat { &nothing } else { layout };
        let viewed = Viewed { scene, layout: shown, view: if flat { Affine::IDENTITY } else { params.view } };
        let features: Features = retained.features(viewed);
        (overlay, schedules) = if flat {
            Retained::default().plan(viewed, region, params.whole().to_rect(), &self.budget)?
        } else {
            retained.plan(viewed, region, params.whole().to_rect(), &self.budget)?
        };
        let mut override_part: u32 = 0;
        if let Some(overlay) = &overlay {
            override_part = self.resident.part(&overlay.scene, &mut pending)?;
            self.resident.has_garbage = true;
            self.resident.update(&mut retained.override_nodes, overlay.nodes.clone(), &mut pending)?;
        }
        let mut writes: Vec<Write<'_>> = self.resident.commit(&self.device, encoder, pending)?;
        let planned = Instant::now();

        let frame = Frame {
            view: params.view.into(),
            anchor: anchor.into(),
            samplers: gallery.nodes.len() as u32,
            sampler_nodes: retained.sampler_nodes.address(),
            sampler_records: retained.sampler_records.address(),
            background: premultiplied(params.background),
            accurate: u32::from(params.antialias == Antialias::Accurate),
            nodes: features.nodes,
            runs: layout.runs.len() as u32,
            run_starts: retained.run_starts.address(),
            run_records: retained.run_records.address(),
            blocks: shown.blocks.len() as u32,
            block_records: retained.blocks.address(),
            families: u32::from(has_families(layout)),
            overrides: overlay.as_ref().map_or(0, |overlay| overlay.nodes.len() as u32),
            override_nodes: retained.override_nodes.address(),
            override_part,
            picking: probes.is_some().into(),
            ids: retained.ids.address(),
            step_budget: self.budget.step_budget(),
            ..Frame::default()
        };
        let frames: u64 =
            1 + schedules.iter().map(|plan| 1 + u64::from(plan.windows) * u64::from(plan.rounds)).sum::<u64>();
        let mut commands: Commands = self.commands(frames + probes.map_or(0, |probes| probes.len() as u64))?;
        commands.frame(&frame);
        self.passes.reserve(layout.nodes, &schedules)?;
        let moves: Buffer =
            retained.order.record(&mut self.passes, &mut commands, shown, &self.resident.heap.buffer, &mut writes)?;
        retained.order.stale |= flat;
        let placed: Placed = self.passes.place(&mut commands, &mut self.resident, &features, &moves)?;
        match purpose {
            Purpose::Draw(Destination { view, storage, offset, base, stride }) => {
                let frame = Frame { texel_offset: offset, target_base: base, target_stride: stride, ..frame };
                let target = (view, storage, &self.texels.arena.buffer);
                self.passes.rasterize(&mut commands, &self.resident, &placed, &features, &frame, &schedules, target)?;
            }
            Purpose::Pick(probes, found) => {
                let placement = (&placed, &features, &frame, &schedules[..]);
                self.passes.pick(&mut commands, &self.resident, placement, &moves, probes, found)?;
            }
            Purpose::Inspect => {}
        }
        let statistics: &mut Statistics = &mut self.statistics;
        statistics.host_outlines += frame.overrides;
        statistics.regions += schedules.len() as u32;
        statistics.windows = schedules.iter().map(|plan| plan.windows).fold(statistics.windows, u32::max);
        statistics.rounds = schedules.iter().map(|plan| plan.rounds).fold(statistics.rounds, u32::max);
        statistics.plan_time += planned - start;
        statistics.record_time += planned.elapsed();
        self.record_commands(encoder, writes, &commands, observer)?;
        Ok(Recorded { placed, moves, frame, groups: features.groups })
    }

    /// An empty list, with room for so many uniforms.
    pub(super) fn commands(&mut self, uniforms: u64) -> Result<Commands, RenderError> {
        Ok(Commands::new(self.uniforms.fit::<[u8; UNIFORM_STRIDE as usize]>(
            &self.device,
            "the passes' uniforms",
            uniforms,
        )?))
    }

    pub(super) fn upload<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        mut writes: Vec<Write<'a>>,
        uniforms: Option<Write<'a>>,
    ) -> Result<(), RenderError> {
        let start = Instant::now();
        self.statistics.uploaded_bytes += writes.iter().map(|write| write.data.size() as u64).sum::<u64>();
        writes.extend(uniforms);
        if !writes.is_empty() {
            self.uploader.record(&self.device, encoder, &writes)?;
        }
        self.statistics.upload_time += start.elapsed();
        Ok(())
    }

    pub(super) fn record_commands<'a>(
        &mut self,
        encoder: &mut CommandEncoder,
        writes: Vec<Write<'a>>,
        commands: &'a Commands,
        observer: &mut Observer<'_>,
    ) -> Result<(), RenderError> {
        self.upload(encoder, writes, Some(commands.upload()))?;
        let start = Instant::now();
        compile(commands.dispatches())?;
        record_dispatches(encoder, &commands.list, observer);
        self.statistics.dispatches += commands.dispatches().count() as u32;
        self.statistics.record_time += start.elapsed();
        Ok(())
    }
}

struct Inputs<'a> {
    scene: &'a Scene,
    layout: &'a Layout,
    gallery: &'a Gallery,
    params: &'a RenderParams,
    region: Region,
    purpose: Purpose<'a>,
    start: Instant,
}

/// All in one compute pass, unless the observer needs to get between them.
fn record_dispatches(encoder: &mut CommandEncoder, commands: &[Command], observer: &mut Observer<'_>) {
    let stops_after = |command: &Command| -> bool {
        matches!((&observer, command), (Observer::Timer(_), _) | (Observer::Stages(_), Command::Output(..)))
    };
    let batches: Vec<&[Command]> = commands.split_inclusive(stops_after).collect();
    for batch in batches {
        let timestamp_writes = match (&mut *observer, &batch[0]) {
            (Observer::Timer(timer), Command::Dispatch(dispatch)) => timer.next(dispatch.name),
            _ => None,
        };
        let mut pass =
            encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: Some("inkfold"), timestamp_writes });
        for command in batch {
            if let Command::Dispatch(dispatch) = command {
                dispatch.record(&mut pass);
            }
        }
        drop(pass);
        if let (Observer::Stages(after_stage), Some(Command::Output(stage, buffer))) = (&mut *observer, batch.last()) {
            after_stage(*stage, buffer, encoder);
        }
    }
}
