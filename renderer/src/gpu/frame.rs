//! Records one frame: makes the scene resident, plans, and lists the passes.

use std::collections::HashSet;
use std::time::Instant;

use inkfold_encoding::kurbo::{Affine, Vec2};
use inkfold_encoding::layout::Layout;
use inkfold_encoding::passes::Frame;
use inkfold_encoding::{Scene, Stamp, premultiplied};
use wgpu::{Buffer, CommandEncoder};

use super::commands::{Command, Commands};
use super::order::has_families;
use super::passes::Placed;
use super::resident::{Pending, Resident};
use super::retained::Retained;
use super::schedule::Features;
use super::statistics::{Statistics, Timer};
use super::survey::Viewed;
use super::upload::Write;
use super::{GpuRenderer, Stage, Target};
use crate::kernel::{UNIFORM_STRIDE, compile};
use crate::{Antialias, Region, RenderError, RenderParams};

/// Scenes that stay resident while others are drawn.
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

impl GpuRenderer {
    /// Without a target, stops after the stages.
    pub(super) fn record_frame(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        target: Option<Target<'_>>,
        mut observer: Observer<'_>,
    ) -> Result<Recorded, RenderError> {
        let region: Region = params.checked_region()?;
        target.map_or(Ok(()), |target| target.check(region))?;
        if self.uploader.take_abandoned() {
            self.forget_scenes()?;
        }
        loop {
            let crowded: bool = !self.retained.is_empty();
            let start = Instant::now();
            let mut retained: Retained = self.take_retained(scene);
            // Held apart, since uploads borrow its parts while the rest changes.
            let mut layout: Layout = std::mem::take(&mut retained.layout);
            let changed: bool = match layout.update(scene) {
                Ok(changed) => changed,
                Err(fault) => {
                    retained.release(&mut self.resident);
                    return Err(fault.into());
                }
            };
            let inputs = Inputs { scene, layout: &layout, changed, params, region, target, start };
            match self.record_retained(encoder, &mut retained, inputs, &mut observer) {
                Ok(recorded) => {
                    retained.layout = layout;
                    self.retained.push(retained);
                    return Ok(recorded);
                }
                Err(error) => {
                    // Some uploads are noted as done, and never will be.
                    self.forget_scenes()?;
                    if !(crowded && matches!(error, RenderError::TooLarge { .. })) {
                        return Err(error);
                    }
                }
            }
        }
    }

    fn forget_scenes(&mut self) -> Result<(), RenderError> {
        self.retained.clear();
        self.resident = Resident::new(&self.device)?;
        Ok(())
    }

    /// Makes the next frame run the stages whose results would otherwise be reused.
    pub(super) fn forget_stages(&mut self) {
        self.resident.unscanned = true;
        self.retained.iter_mut().for_each(|retained| retained.order.stale = true);
    }

    /// What is kept for `scene`; or else for one that has ended, whose memory it can reuse.
    fn take_retained(&mut self, scene: &Scene) -> Retained {
        let watch = scene.watch();
        let found: Option<usize> = (self.retained.iter().position(|retained| retained.watch == watch))
            .or_else(|| self.retained.iter().position(|retained| retained.watch.has_ended()))
            .or((self.retained.len() >= MOST_RETAINED).then_some(0));
        let mut retained: Retained = found.map(|index| self.retained.remove(index)).unwrap_or_default();
        retained.watch = watch;
        for ended in self.retained.extract_if(.., |retained| retained.watch.has_ended()) {
            ended.release(&mut self.resident);
        }
        retained
    }

    fn record_retained(
        &mut self,
        encoder: &mut CommandEncoder,
        retained: &mut Retained,
        Inputs { scene, layout, changed, params, region, target, start }: Inputs<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<Recorded, RenderError> {
        let held_before: u64 = self.statistics.scene_bytes + self.statistics.scratch_bytes;
        let (overlay, schedules);
        let mut pending = Pending::default();
        if changed {
            retained.parts = layout.parts(scene).map(Scene::streams_stamp).collect();
        }
        if changed || self.statistics.host_outlines > 0 {
            let parts = self.retained.iter().chain([&*retained]).flat_map(|retained| retained.parts.iter().copied());
            self.resident.keep_only(&parts.collect::<HashSet<Stamp>>());
        }
        if changed {
            retained.sync(scene, layout, &mut self.resident, &mut pending)?;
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
            override_part = self.resident.part(&overlay.scene, &mut pending)?.0;
            self.resident.update(&mut retained.override_nodes, overlay.nodes.clone(), &mut pending)?;
        }
        let mut writes: Vec<Write<'_>> = self.resident.commit(&self.device, encoder, pending)?;
        let planned = Instant::now();

        let origin: [u32; 2] = target.map_or([0; 2], |target| target.origin);
        let frame = Frame {
            view: params.view.into(),
            anchor: anchor.into(),
            texel_offset: [origin[0] as i32 - region.x as i32, origin[1] as i32 - region.y as i32],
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
            step_budget: self.budget.step_budget(),
            ..Frame::default()
        };
        let frames: u64 =
            1 + schedules.iter().map(|plan| 1 + u64::from(plan.windows) * u64::from(plan.rounds)).sum::<u64>();
        let mut commands = Commands::new(self.uniforms.fit::<[u8; UNIFORM_STRIDE as usize]>(
            &self.device,
            "the passes' uniforms",
            frames,
        )?);
        commands.frame(&frame);
        self.passes.reserve(layout.nodes, &schedules)?;
        let moves: Buffer =
            retained.order.record(&mut self.passes, &mut commands, shown, &self.resident.heap.buffer, &mut writes)?;
        retained.order.stale |= flat;
        let placed: Placed = self.passes.place(&mut commands, &mut self.resident, &features, &moves)?;
        if let Some(target) = target {
            self.passes.rasterize(
                &mut commands,
                &self.resident,
                &placed,
                &features,
                &frame,
                &schedules,
                target.view,
            )?;
        }
        compile(commands.dispatches())?;
        let listed = Instant::now();

        let uploaded_bytes: u64 = writes.iter().map(|write| write.data.size() as u64).sum();
        writes.push(commands.upload());
        self.uploader.record(&self.device, encoder, &writes)?;
        let uploaded = Instant::now();
        record_commands(encoder, &commands.list, observer);

        let Resident { tags, points, heap, .. } = &self.resident;
        let orders: u64 = self.retained.iter().chain([&*retained]).map(|retained| retained.order.size()).sum();
        self.statistics = Statistics {
            uploaded_bytes,
            scene_bytes: tags.buffer.size() + points.buffer.size() + heap.buffer.size(),
            scratch_bytes: self.passes.size() + self.uniforms.size() + orders,
            host_outlines: frame.overrides,
            regions: schedules.len() as u32,
            windows: schedules.iter().map(|plan| plan.windows).max().unwrap_or(0),
            rounds: schedules.iter().map(|plan| plan.rounds).max().unwrap_or(0),
            dispatches: commands.dispatches().count() as u32,
            plan_time: planned - start,
            upload_time: uploaded - listed,
            record_time: (listed - planned) + uploaded.elapsed(),
        };
        if held_before != self.statistics.scene_bytes + self.statistics.scratch_bytes {
            self.passes.forget_bindings();
        }
        Ok(Recorded { placed, moves, frame, groups: features.groups })
    }
}

struct Inputs<'a> {
    scene: &'a Scene,
    layout: &'a Layout,
    /// Whether `layout` is new.
    changed: bool,
    params: &'a RenderParams,
    region: Region,
    target: Option<Target<'a>>,
    start: Instant,
}

/// All in one compute pass, unless the observer needs to get between them.
fn record_commands(encoder: &mut CommandEncoder, commands: &[Command], observer: &mut Observer<'_>) {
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
