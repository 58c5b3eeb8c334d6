//! Fits a frame into bounded buffers and bounded dispatches.
//!
//! Segments that may not fit at once are stored and painted in *windows*. Which cells fall in
//! which window is decided on the GPU, from exact counts; the host only records enough windows,
//! and those that prove needless return at once. What windows cannot help is split by region.

use inkfold_encoding::grid::TILE;
use inkfold_encoding::passes::{
    DENSE_RUN, FLATTEN_GROUP_SIZE, LIST_STEPS, MASK_BLOCK, PAINT_GROUP_SIZE, SCAN_PARTITION, STATE_HEADER,
};
use wgpu::Device;

use super::load::{Needs, tiles_within};
use crate::kernel::binding_limit;
use crate::{Region, RenderError};

/// The most pixels in a region's side, which bounds the tiles that one line can cross.
pub(super) const MAX_REGION: u32 = 4096;
/// A window is widened, if the device allows, rather than have more than these.
const FEW_WINDOWS: f64 = 12.0;
/// A region is split rather than have more than these.
const MOST_WINDOWS: f64 = 256.0;

/// Mesa's software driver silently stops a shader's loops after 65,535 iterations in all. The rest
/// is for the batch that overshoots, and for the pass over the masks.
const SOFTWARE_STEPS: u32 = 30_000;

/// How much a frame may take at once. Every budget gives the same pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Budget {
    /// The largest of the buffers whose size depends on the view, in bytes.
    pub buffer_bytes: u64,
    /// The memory for segments, in bytes, past which a frame is painted in several rounds.
    pub segment_bytes: u64,
    /// The loop iterations that one thread may run in a dispatch.
    pub steps: u32,
    /// The tiles that keep the device busy. A frame that has few beside these gives each more threads.
    pub tiles_in_flight: u32,
}

impl Budget {
    /// The default for `device`.
    pub fn for_device(device: &Device) -> Self {
        let software: bool = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
        let buffer_bytes: u64 = binding_limit(device).min(512 << 20);
        let (steps, tiles_in_flight): (u32, u32) = if software { (SOFTWARE_STEPS, 0) } else { (1 << 28, 4096) };
        Self { buffer_bytes, segment_bytes: 32 << 20, steps, tiles_in_flight }
    }

    /// The rounds that paint needs for a tile of so many steps.
    pub(super) fn rounds(&self, steps: f64) -> u32 {
        (steps / f64::from(self.step_budget() - LIST_STEPS)) as u32 + 1
    }

    pub(super) fn step_budget(&self) -> u32 {
        self.steps.max(4 * LIST_STEPS)
    }
}

/// What all regions of a frame share.
#[derive(Clone, Copy, Debug)]
pub(super) struct Features {
    pub(super) nodes: u32,
    pub(super) layer_depth: u32,
    pub(super) strokes: bool,
    pub(super) groups: bool,
    /// Whether any clip is more than a box.
    pub(super) shaped_clips: bool,
    pub(super) gradients: bool,
    pub(super) blend_modes: bool,
    pub(super) pictures: bool,
}

impl Features {
    pub(super) fn paints_groups(&self) -> bool {
        self.shaped_clips || self.layer_depth > 0
    }
}

/// The sizes of one region's passes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Schedule {
    pub(super) region: Region,
    pub(super) first_tile: [u32; 2],
    pub(super) tiles: [u32; 2],
    pub(super) cells: u32,
    pub(super) items: u32,
    pub(super) items_per_group: u32,
    pub(super) segments: u64,
    pub(super) window_bits: u32,
    pub(super) windows: u32,
    /// Paint dispatches for each window.
    pub(super) rounds: u32,
    /// 0 where the dense pass does not run.
    pub(super) dense_runs: u32,
    tiles_in_flight: u32,
    pub(super) saved_planes: u32,
    pub(super) state_stride: u32,
}

impl Schedule {
    /// Fails with what would be too large, which a smaller region may mend.
    pub(super) fn new(
        region: Region,
        needs: &Needs,
        features: &Features,
        budget: &Budget,
    ) -> Result<Self, RenderError> {
        let limit: u64 = budget.buffer_bytes;
        let within = |what: &'static str, bytes: f64, limit: u64| -> Result<(), RenderError> {
            if bytes <= limit as f64 {
                Ok(())
            } else {
                Err(RenderError::TooLarge { what, needed: bytes as u64, limit })
            }
        };
        let (first_tile, tiles) = tiles_within(region.to_rect(), region.to_rect()).ok_or(RenderError::Region)?;
        // One more, which ends the last row and holds the total.
        let cells: f64 = ((needs.cells + 2.0) / f64::from(SCAN_PARTITION)).ceil() * f64::from(SCAN_PARTITION);
        within("the cells of a tile", cells * 8.0, limit)?;
        within("the segments of a tile", needs.pieces.max(needs.items) * 8.0, 8 << 31)?;
        // Paint adds up a cell's dense runs in one go.
        within(
            "one path's segments in a tile",
            needs.longest * 8.0,
            u64::from(budget.steps.max(SOFTWARE_STEPS)) * 512,
        )?;

        let (mut window_bits, mut windows, mut segments): (u32, f64, f64) = (31, 1.0, needs.pieces);
        if needs.pieces * 8.0 > budget.segment_bytes.min(limit) as f64 {
            let room: f64 = (limit / 8) as f64 - needs.longest;
            within("one path's segments in a tile", (needs.longest + 1.0) * 8.0, limit)?;
            let wanted: f64 = (needs.pieces / FEW_WINDOWS * 2.0).max((budget.segment_bytes / 8) as f64);
            window_bits = (wanted.min(room) as u64).max(1).ilog2();
            windows = (needs.pieces / f64::from(1 << window_bits)).floor() + 1.0;
            segments = f64::from(1 << window_bits) + needs.longest;
            within("the segments of a tile", needs.pieces * 8.0, (MOST_WINDOWS as u64 * 8) << window_bits)?;
        }

        let rounds: u32 = budget.rounds(needs.steps);
        let saved_planes: u32 = u32::from(windows > 1.0 || rounds > 1)
            * (1 + u32::from(features.paints_groups()) + u32::from(features.layer_depth > 0));
        let planes: u32 = saved_planes + features.layer_depth.saturating_sub(1);
        let state_stride: u64 =
            if planes == 0 { 0 } else { u64::from(STATE_HEADER) + u64::from(planes) * u64::from(TILE * TILE) };
        within("the layers of a tile", (state_stride * u64::from(tiles[0] * tiles[1]) * 4) as f64, limit)?;
        let schedule = Self {
            region,
            first_tile,
            tiles,
            cells: cells as u32,
            items: needs.items as u32,
            items_per_group: items_per_group(needs, budget),
            segments: segments as u64 + 1,
            window_bits,
            windows: windows as u32,
            rounds,
            dense_runs: if needs.longest >= dense_threshold(needs, budget) {
                (needs.pieces / f64::from(DENSE_RUN)) as u32 + 1
            } else {
                0
            },
            tiles_in_flight: budget.tiles_in_flight,
            saved_planes,
            state_stride: state_stride as u32,
        };
        within("the masks of a tile", schedule.mask_bytes(features.nodes) as f64, limit)?;
        Ok(schedule)
    }

    /// Paint's threads for a tile. More of them shorten the wait for the most crowded tile, which is what
    /// a frame of few tiles, or of sampled and long outlines, comes down to; but they cost every tile.
    pub(super) fn paint_threads(&self, features: &Features, accurate: bool) -> u32 {
        // Within a layer, hidden draws are not dropped.
        let is_crowded: bool = self.items / 9 > features.nodes || features.layer_depth > 0;
        let tiles: u32 = self.tiles[0] * self.tiles[1];
        let is_slow: bool = accurate && is_crowded && tiles / 16 < self.tiles_in_flight;
        PAINT_GROUP_SIZE
            << (u32::from(tiles * 4 <= self.tiles_in_flight) + u32::from(tiles <= self.tiles_in_flight || is_slow))
    }

    pub(super) fn mask_bytes(&self, nodes: u32) -> u64 {
        u64::from(self.tiles[0] + self.tiles[1]) * u64::from(nodes.next_multiple_of(MASK_BLOCK) / 8)
    }
}

/// The lines of one node from which the dense pass runs. Where steps are plentiful it is worth its
/// dispatch only for far more than a run.
fn dense_threshold(needs: &Needs, budget: &Budget) -> f64 {
    let undivided: f64 = needs.steps + needs.lines * f64::from(inkfold_encoding::passes::SEGMENT_STEPS);
    f64::from(DENSE_RUN) * if budget.rounds(undivided) == 1 { 32.0 } else { 1.0 }
}

/// Few, so that a small scene still fills the GPU and no workgroup has many long segments.
fn items_per_group(needs: &Needs, budget: &Budget) -> u32 {
    const GROUPS_TO_FILL: f64 = 1024.0;
    let span: f64 = needs.reach.min(f64::from(MAX_REGION));
    let one_segment: f64 =
        256.0 * (1.0 + needs.reach.sqrt()) + 4.0 * span + needs.radius.sqrt() * (512.0 + 32.0 * needs.radius);
    let affordable: f64 = f64::from(budget.steps.max(SOFTWARE_STEPS)) * f64::from(FLATTEN_GROUP_SIZE) / one_segment;
    ((needs.items / GROUPS_TO_FILL).max(4.0).min(affordable) as u32).clamp(1, FLATTEN_GROUP_SIZE)
}
