//! The passes of a frame, in order, and the buffers between them.

mod picking;

use inkfold_encoding::passes::{Brush, ClipNode, Clipped, Draw, Frame, GROUP_SIZE, MASK_BLOCK, SCAN_PARTITION, Shape};
use inkfold_encoding::records::{Bounds, NONE};
use inkfold_encoding::tags::TagSum;
use inkfold_shaders::{BIN, DENSE, FLATTEN, INTAKE, ORDER, PAINT, PAIR_SCAN, PLACE};
use wgpu::{Buffer, Device, TextureView};

use self::picking::Picker;
use super::Stage;
use super::commands::{Bound, Commands, KeptJob, Pass, Scratch};
use super::filter::FilterPass;
use super::resident::Resident;
use super::schedule::{Features, Schedule};
use super::target::is_linear_light;
use crate::RenderError;
use crate::kernel::{Kernel, Storage, linear};
use crate::stages::{ClipStack, Count, DepthSort, TagScan};

/// Cells that one workgroup of the bin pass clears.
const CLEARED_PER_GROUP: u32 = 8192;

#[derive(Debug, Default)]
struct Buffers {
    tag_prefixes: Scratch,
    shapes: Scratch,
    clip_nodes: Scratch,
    clipped: Scratch,
    brushes: Scratch,
    draws: Scratch,
    masks: Scratch,
    partition_sums: Scratch,
    cells: Scratch,
    dense_runs: Scratch,
    segments: Scratch,
    state: Scratch,
}

/// Each node on screen, in paint order.
pub(super) struct Placed {
    pub(super) shapes: Buffer,
    /// The clip stack's output, or its input where there is nothing for it to do.
    pub(super) clipped: Buffer,
    brushes: Buffer,
    tag_prefixes: Buffer,
}

#[derive(Debug)]
pub(super) struct Passes {
    pub(super) device: Device,
    tag_scan: TagScan,
    clip_stack: ClipStack,
    pub(super) depth_sort: DepthSort,
    tag_job: KeptJob,
    clip_job: KeptJob,
    pub(super) order: Pass,
    pair_scan: Pass,
    place: Pass,
    bin: Pass,
    flatten: Pass,
    dense: Pass,
    /// For each format of target so far.
    paints: Vec<(Storage, Pass)>,
    cache: Option<wgpu::PipelineCache>,
    pub(super) intake: Pass,
    picker: Picker,
    pub(super) filter: FilterPass,
    buffers: Buffers,
}

impl Buffers {
    /// What bin and flatten bind alike for drawing and for picking.
    fn shared_bindings(
        &self,
        commands: &Commands,
        resident: &Resident,
        placed: &Placed,
    ) -> [(&'static str, Buffer); 9] {
        [
            ("frame", &commands.uniforms),
            ("heap", &resident.heap.buffer),
            ("tags", &resident.tags.buffer),
            ("points", &resident.points.buffer),
            ("tag_prefixes", &placed.tag_prefixes),
            ("shapes", &placed.shapes),
            ("clipped", &placed.clipped),
            ("partition_sums", self.partition_sums.reserved()),
            ("dense_runs", self.dense_runs.reserved()),
        ]
        .map(|(name, buffer)| (name, buffer.clone()))
    }
}

impl Passes {
    pub(super) fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        let [order, pair_scan, place, bin, flatten, dense, intake]: [Pass; 7] =
            [&ORDER, &PAIR_SCAN, &PLACE, &BIN, &FLATTEN, &DENSE, &INTAKE]
                .map(|shader| Pass::new(device, cache, shader));
        Self {
            device: device.clone(),
            tag_scan: TagScan::new(device, cache),
            clip_stack: ClipStack::new(device, cache),
            depth_sort: DepthSort::new(device, cache),
            tag_job: KeptJob::default(),
            clip_job: KeptJob::default(),
            order,
            pair_scan,
            place,
            bin,
            flatten,
            dense,
            paints: Vec::new(),
            cache: cache.cloned(),
            intake,
            picker: Picker::new(device, cache),
            filter: FilterPass::new(device, cache),
            buffers: Buffers::default(),
        }
    }

    /// The bytes of all buffers between passes.
    pub(super) fn size(&self) -> u64 {
        let Buffers {
            tag_prefixes,
            shapes,
            clip_nodes,
            clipped,
            brushes,
            draws,
            masks,
            partition_sums,
            cells,
            dense_runs,
            segments,
            state,
        } = &self.buffers;
        let all = [
            tag_prefixes,
            shapes,
            clip_nodes,
            clipped,
            brushes,
            draws,
            masks,
            partition_sums,
            cells,
            dense_runs,
            segments,
            state,
        ];
        all.map(Scratch::size).iter().sum::<u64>() + self.tag_job.size() + self.clip_job.size() + self.picker.size()
    }

    /// Lets go of the bind groups, which would keep replaced buffers alive.
    pub(super) fn forget_bindings(&mut self) {
        let Self { order, pair_scan, place, bin, flatten, dense, intake, filter, paints, picker, .. } = self;
        paints.iter_mut().for_each(|(_, paint)| paint.forget());
        [order, pair_scan, place, bin, flatten, dense, intake, &mut filter.0, &mut picker.pass]
            .into_iter()
            .for_each(Pass::forget);
    }

    /// Lets go of the scratch memory, and keeps the pipelines.
    pub(super) fn release(&mut self) {
        (self.buffers, self.tag_job, self.clip_job) = Default::default();
        self.forget_bindings();
    }

    /// Sizes the buffers that [`scan`](Self::scan) shares with the rasterizer, for all that a frame will scan.
    pub(super) fn reserve(&mut self, nodes: u32, schedules: &[Schedule]) -> Result<(), RenderError> {
        let cells: u32 = schedules.iter().map(|schedule| schedule.cells).max().unwrap_or(0);
        let dense_runs: u32 = schedules.iter().map(|schedule| schedule.dense_runs).max().unwrap_or(0);
        let partitions: u32 = (cells / SCAN_PARTITION).max(nodes / GROUP_SIZE) + 1;
        self.buffers.partition_sums.fit::<[u32; 2]>(&self.device, "partial sums", partitions)?;
        self.buffers.dense_runs.fit::<[u32; 2]>(&self.device, "dense runs", dense_runs + 1)?;
        Ok(())
    }

    /// Prefix sums over `count` pairs of words, which may be `cells`.
    pub(super) fn scan(&mut self, commands: &mut Commands, cells: bool, elements: &Buffer, count: u32) {
        let uniforms: Buffer = commands.uniforms.clone();
        let (sums, dense_runs): (&Buffer, &Buffer) =
            (self.buffers.partition_sums.reserved(), self.buffers.dense_runs.reserved());
        let scan: Bound<'_> = self.pair_scan.bind(
            &[("frame", &uniforms), ("elements", elements), ("partition_sums", sums), ("dense_runs", dense_runs)],
            None,
        );
        // Neither cells nor nodes pass 2²⁶, so one row of workgroups is enough.
        let partitions: u32 = count.div_ceil(SCAN_PARTITION);
        if partitions > 1 {
            commands.dispatch(&scan, "reduce", &[("CELLS", cells.into())], [partitions, 1]);
        }
        commands.dispatch(&scan, "leaf", &[("CELLS", cells.into())], [partitions, 1]);
    }

    /// The tag scan if tags changed, the place pass and the clip stack.
    pub(super) fn place(
        &mut self,
        commands: &mut Commands,
        resident: &mut Resident,
        features: &Features,
        moves: &Buffer,
    ) -> Result<Placed, RenderError> {
        let (device, buffers, nodes): (&Device, &mut Buffers, u32) = (&self.device, &mut self.buffers, features.nodes);
        let tags: &Buffer = &resident.tags.buffer;
        // The whole arena: the job then outlasts edits, and gaps change no difference of sums.
        let tag_count: u32 = tags.size() as u32;
        let tag_prefixes: Buffer =
            buffers.tag_prefixes.fit::<TagSum>(device, "the tag scan", TagScan::prefix_count(tag_count))?;
        if std::mem::take(&mut resident.unscanned) || !self.tag_job.is_for(&[tags, &tag_prefixes], tag_count) {
            let prepare = || self.tag_scan.prepare(tags, &tag_prefixes, Count::Known(tag_count));
            commands.stage(
                Stage::TagScan,
                self.tag_job.get(&[tags, &tag_prefixes], tag_count, prepare)?,
                &tag_prefixes,
            );
        }

        let shapes: Buffer = buffers.shapes.fit::<Shape>(device, "the placed draws", nodes)?;
        let clip_nodes: Buffer = buffers.clip_nodes.fit::<ClipNode>(device, "the draws' boxes", nodes)?;
        let brushes: Buffer =
            buffers.brushes.fit::<Brush>(device, "the placed gradients", nodes * u32::from(features.gradients))?;
        let place: Bound<'_> = self.place.bind(
            &[
                ("frame", &commands.uniforms),
                ("heap", &resident.heap.buffer),
                ("tags", tags),
                ("tag_prefixes", &tag_prefixes),
                ("points", &resident.points.buffer),
                ("moves", moves),
                ("shapes", &shapes),
                ("clip_nodes", &clip_nodes),
                ("brushes", &brushes),
            ],
            None,
        );
        commands.dispatch(&place, "main", &[], linear(nodes.div_ceil(GROUP_SIZE)));
        if !features.groups {
            return Ok(Placed { shapes, clipped: clip_nodes, brushes, tag_prefixes });
        }
        let clipped: Buffer = buffers.clipped.fit::<Clipped>(device, "the clipped boxes", nodes)?;
        let prepare = || self.clip_stack.prepare(&clip_nodes, &clipped, Count::Known(nodes));
        commands.stage(Stage::ClipStack, self.clip_job.get(&[&clip_nodes, &clipped], nodes, prepare)?, &clipped);
        Ok(Placed { shapes, clipped, brushes, tag_prefixes })
    }

    /// Bins, flattens and paints each region in turn.
    #[expect(clippy::too_many_arguments, reason = "the frame's inputs have no more in common than this call")]
    pub(super) fn rasterize(
        &mut self,
        commands: &mut Commands,
        resident: &Resident,
        placed: &Placed,
        features: &Features,
        shared: &Frame,
        schedules: &[Schedule],
        (target, storage, texels): (&TextureView, Storage, &Buffer),
    ) -> Result<(), RenderError> {
        let (device, buffers, nodes): (&Device, &mut Buffers, u32) = (&self.device, &mut self.buffers, features.nodes);
        let most = |size: &dyn Fn(&Schedule) -> u64| -> u64 { schedules.iter().map(size).max().unwrap_or(0) };
        let draws: Buffer = buffers.draws.fit::<Draw>(device, "the binned draws", nodes + 1)?;
        let masks: Buffer = buffers.masks.fit::<u8>(device, "the masks", most(&|plan| plan.mask_bytes(nodes)))?;
        let cells: Buffer = buffers.cells.fit::<[u32; 2]>(device, "the cells", most(&|plan| plan.cells.into()))?;
        let segments: Buffer = buffers.segments.fit::<[u32; 2]>(device, "the segments", most(&|plan| plan.segments))?;
        let state_words: u64 = most(&|plan| u64::from(plan.state_stride) * u64::from(plan.tiles[0] * plan.tiles[1]));
        let state: Buffer = buffers.state.fit::<u32>(device, "the tiles' state", state_words)?;
        let own: [(&str, &Buffer); 7] = [
            ("brushes", &placed.brushes),
            ("draws", &draws),
            ("masks", &masks),
            ("cells", &cells),
            ("segments", &segments),
            ("state", &state),
            ("texels", texels),
        ];
        let common: [(&str, Buffer); 9] = buffers.shared_bindings(commands, resident, placed);
        let all: Vec<(&str, &Buffer)> = common.iter().map(|(name, buffer)| (*name, buffer)).chain(own).collect();
        let accurate: (&str, u32) = ("ACCURATE", shared.accurate);
        let strokes: [(&str, u32); 2] = [("STROKES", features.strokes.into()), ("PICKING", 0)];
        let paint: usize = self.paints.iter().position(|paint| paint.0 == storage).unwrap_or_else(|| {
            self.paints
                .push((storage, Pass::of(Kernel::with_target(&self.device, self.cache.as_ref(), &PAINT, storage))));
            self.paints.len() - 1
        });

        for schedule in schedules {
            let frame: Frame = frame_of(shared, schedule);
            let flatten_groups: [u32; 2] = linear(schedule.items.div_ceil(schedule.items_per_group));
            let painting: [(&str, u32); 7] = [
                accurate,
                ("THREADS", schedule.paint_threads(features, shared.accurate == 1)),
                ("GROUPS", features.paints_groups().into()),
                ("GRADIENTS", features.gradients.into()),
                ("PICTURES", features.pictures.into()),
                ("BLEND_MODES", features.blend_modes.into()),
                ("LINEAR_LIGHT", is_linear_light(storage.0).into()),
            ];
            let node_groups: u32 = nodes / GROUP_SIZE + 1;
            commands.frame(&Frame { window: NONE, ..frame });
            let bin: Bound<'_> = self.bin.bind(&all, None);
            commands.dispatch(&bin, "main", &[], linear(node_groups.max(schedule.cells / CLEARED_PER_GROUP)));
            if schedule.items > 0 {
                if node_groups > 1 {
                    commands.dispatch(&bin, "allocate", &[], linear(node_groups));
                }
                commands.dispatch(&self.flatten.bind(&all, None), "main", &strokes, flatten_groups);
                self.scan(commands, true, &cells, schedule.cells);
            }
            for round in 0..schedule.windows * schedule.rounds {
                commands.frame(&Frame { window: round / schedule.rounds, round, ..frame });
                if round % schedule.rounds == 0 && schedule.items > 0 {
                    commands.dispatch(&self.flatten.bind(&all, None), "main", &strokes, flatten_groups);
                    if schedule.dense_runs > 0 {
                        commands.dispatch(
                            &self.dense.bind(&all, None),
                            "main",
                            &[accurate],
                            linear(schedule.dense_runs),
                        );
                    }
                }
                commands.dispatch(&self.paints[paint].1.bind(&all, Some(target)), "main", &painting, schedule.tiles);
            }
        }
        Ok(())
    }
}

fn frame_of(shared: &Frame, schedule: &Schedule) -> Frame {
    let crate::Region { x, y, width, height } = schedule.region;
    Frame {
        region: Bounds { min: [x as f32, y as f32], max: [(x + width) as f32, (y + height) as f32] },
        first_tile: schedule.first_tile.map(|tile| tile as i32),
        tiles: schedule.tiles,
        cell_bound: schedule.cells,
        mask_blocks: shared.nodes.div_ceil(MASK_BLOCK),
        items_per_group: schedule.items_per_group,
        window_bits: schedule.window_bits,
        windows: schedule.windows,
        state_stride: schedule.state_stride,
        saved_planes: schedule.saved_planes,
        dense: u32::from(schedule.dense_runs > 0),
        ..*shared
    }
}
