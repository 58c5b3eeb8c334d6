//! The passes that pick. The nodes are placed once; each point then has a region of one pixel, in
//! which flatten only counts windings.

use inkfold_encoding::grid::{GRID_BITS, TILE};
use inkfold_encoding::passes::{ClipNode, Clipped, Draw, Frame, GROUP_SIZE, MASK_BLOCK, Pair};
use inkfold_encoding::records::NONE;
use inkfold_shaders::PICK;
use wgpu::{Buffer, Device};

use super::{Passes, Placed, frame_of};
use crate::gpu::commands::{Bound, Commands, KeptJob, Pass, Scratch};
use crate::gpu::resident::Resident;
use crate::gpu::schedule::{Features, Schedule};
use crate::kernel::linear;
use crate::stages::{ArgMin, Count};
use crate::{Region, RenderError};

#[derive(Debug)]
pub(super) struct Picker {
    pub(super) pass: Pass,
    arg_min: ArgMin,
    /// The clip stack's and the arg-min's.
    jobs: [KeptJob; 2],
    /// Its own, so that picks and frames do not resize each other's.
    scratch: [Scratch; 7],
}

impl Picker {
    pub(super) fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        let (jobs, scratch) = Default::default();
        Self { pass: Pass::new(device, cache, &PICK), arg_min: ArgMin::new(device, cache), jobs, scratch }
    }

    pub(super) fn size(&self) -> u64 {
        self.jobs.iter().map(KeptJob::size).chain(self.scratch.iter().map(Scratch::size)).sum()
    }
}

impl Passes {
    /// Leaves the id under each of `probes` in `found`, after two words. Each lies in one of the schedules.
    pub(in crate::gpu) fn pick(
        &mut self,
        commands: &mut Commands,
        resident: &Resident,
        (placed, features, shared, schedules): (&Placed, &Features, &Frame, &[Schedule]),
        moves: &Buffer,
        probes: &[[i32; 2]],
        found: &Buffer,
    ) -> Result<(), RenderError> {
        let (device, nodes, Picker { pass, arg_min, jobs, scratch }) = (&self.device, features.nodes, &mut self.picker);
        const WHAT: &str = "picking";
        let cell_count: u32 = (nodes + 2) & !1;
        let draws: Buffer = scratch[0].fit::<Draw>(device, WHAT, nodes + 1)?;
        let masks: Buffer = scratch[1].fit::<u8>(device, WHAT, 2 * nodes.next_multiple_of(MASK_BLOCK) / 8)?;
        let cells: Buffer = scratch[2].fit::<[u32; 2]>(device, WHAT, cell_count)?;
        let hits: Buffer = scratch[3].fit::<ClipNode>(device, WHAT, nodes)?;
        let clipped_hits: Buffer = scratch[4].fit::<Clipped>(device, WHAT, nodes)?;
        let pairs: Buffer = scratch[5].fit::<Pair>(device, WHAT, nodes)?;
        let unused: Buffer = scratch[6].fit::<u8>(device, WHAT, 0_u32)?;
        let own: [(&str, &Buffer); 9] = [
            ("segments", &unused),
            ("draws", &draws),
            ("masks", &masks),
            ("cells", &cells),
            ("moves", moves),
            ("hits", &hits),
            ("clipped_hits", &clipped_hits),
            ("pairs", &pairs),
            ("found", found),
        ];
        let common: [(&str, Buffer); 9] = self.buffers.shared_bindings(commands, resident, placed);
        let all: Vec<(&str, &Buffer)> = common.iter().map(|(name, buffer)| (*name, buffer)).chain(own).collect();
        let [bin, flatten, pick]: [Bound<'_>; 3] =
            [&mut self.bin, &mut self.flatten, pass].map(|pass| pass.bind(&all, None));
        let (groups, count): ([u32; 2], Count<'_>) = (linear(nodes / GROUP_SIZE + 1), Count::Known(nodes));
        for (round, &probe) in (0..).zip(probes) {
            let [x, y]: [u32; 2] = probe.map(|side| side as u32 >> GRID_BITS);
            let Some(&around) = schedules.iter().find(|schedule| schedule.region.contains(x, y)) else { continue };
            let mut schedule: Schedule = around;
            (schedule.region, schedule.first_tile) = (Region { x, y, width: 1, height: 1 }, [x / TILE, y / TILE]);
            (schedule.tiles, schedule.cells) = ([1, 1], cell_count);
            commands.frame(&Frame { window: NONE, probe, round, ..frame_of(shared, &schedule) });
            commands.dispatch(&bin, "main", &[], groups);
            commands.dispatch(&bin, "allocate", &[], groups);
            let switches: [(&str, u32); 2] = [("STROKES", features.strokes.into()), ("PICKING", 1)];
            commands.dispatch(&flatten, "main", &switches, linear(schedule.items.div_ceil(schedule.items_per_group)));
            commands.dispatch(&pick, "hit", &[], groups);
            if features.shaped_clips {
                commands
                    .job(jobs[0].get(&[&hits, &clipped_hits], nodes, || {
                        self.clip_stack.prepare(&hits, &clipped_hits, count)
                    })?);
            }
            commands.dispatch(&pick, "offer", &[], groups);
            commands.job(jobs[1].get(&[&pairs, found], nodes, || arg_min.prepare(&pairs, found, count))?);
            commands.dispatch(&pick, "keep", &[], [1, 1]);
        }
        Ok(())
    }
}
