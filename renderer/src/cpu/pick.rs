//! Picking: walks the paint order once, from the front, and traces only the nodes whose boxes hold a point.

use inkfold_encoding::Scene;
use inkfold_encoding::grid::GRID_BITS;
use inkfold_encoding::kurbo::{Affine, Point};
use inkfold_encoding::passes::BOX_ONLY;
use inkfold_encoding::records::{DRAW, EVEN_ODD, KIND, NONE, POP, PUSH};

use super::CpuRenderer;
use super::boxes::GridBox;
use super::placement::Placement;
use super::prepare::{BandList, Sources};
use super::trace::{GridTransform, Line, Tracer};
use crate::magnify::HostLines;
use crate::offscreen::{Manner, Pictures};
use crate::pick::{picked_ids, probe_of};
use crate::{RenderError, RenderParams};

struct Probe {
    /// On the grid.
    at: [i32; 2],
    /// Among the caller's points.
    index: usize,
    /// Whether it has no answer yet, and lies within the shapes of all open clips.
    is_open: bool,
}

/// A draw with an id, or the push or pop of a clip.
#[derive(Debug)]
struct Candidate {
    bounds: GridBox,
    run: u32,
    node: u32,
    id: u32,
    /// The node's kind, with `BOX_ONLY`.
    flags: u32,
}

/// What is kept from one pick to the next, while the scene stays as it is.
#[derive(Debug)]
pub(super) struct PickIndex {
    ids: Vec<u32>,
    /// Those that the candidates are for.
    params: Option<RenderParams>,
    /// From the front.
    candidates: Vec<Candidate>,
}

impl CpuRenderer {
    /// The topmost id under each of `points`, as [`Renderer::pick`](crate::Renderer::pick) defines it.
    ///
    /// # Errors
    /// If the scene or the parameters are at fault.
    pub fn pick(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        points: &[Point],
    ) -> Result<Vec<Option<u32>>, RenderError> {
        let region = params.checked_region()?;
        self.layout(scene, &params.limits)?;
        let Self { layout, order, pick_index, workshop, .. } = self;
        let index: &mut PickIndex = pick_index.get_or_insert_with(|| PickIndex {
            ids: picked_ids(scene, layout),
            params: None,
            candidates: Vec::new(),
        });
        if index.params != Some(*params) {
            order.update(scene, layout, params, true, &workshop.threads);
            let pictures: Pictures = Pictures::plan(scene, layout, params, Manner::default())?;
            index
                .list(Sources { scene, layout, order, pictures: &pictures, host_lines: &HostLines::default() }, params);
        }
        let probe =
            |(index, &point): (usize, &Point)| Some(Probe { at: probe_of(point, region)?, index, is_open: true });
        let mut probes: Vec<Probe> = points.iter().enumerate().filter_map(probe).collect();
        probes.sort_unstable_by_key(|probe| probe.at);
        let mut found: Vec<Option<u32>> = vec![None; points.len()];
        let sources =
            Sources { scene, layout, order, pictures: &Pictures::default(), host_lines: &HostLines::default() };
        index.search(sources, params, &mut probes, &mut found)?;
        Ok(found)
    }
}

impl PickIndex {
    fn list(&mut self, sources: Sources<'_>, params: &RenderParams) {
        self.candidates.clear();
        for items in sources.order.items.chunk_by(|a, b| a.run == b.run).rev() {
            let placement = Placement::new(sources, items[0].run, params.view);
            self.candidates.extend(items.iter().rev().filter_map(|item| {
                let (node, clip): (usize, GridBox) = (item.node as usize, sources.order.clip(item));
                let (kind, id): (u32, u32) =
                    (placement.streams.nodes[node].flags & KIND, self.ids[placement.expanded(node) as usize]);
                let counts: bool = id != NONE || matches!(kind, PUSH | POP);
                let transform: Affine = counts.then(|| placement.outer * placement.streams.node_transform(node))?;
                let (own, box_only, _) = placement.own_box(node, transform, clip)?;
                // A clip's box is in those of its draws.
                let (bounds, flags): (GridBox, u32) = (own.intersect(clip), kind | if box_only { BOX_ONLY } else { 0 });
                (!bounds.is_empty() && (kind == DRAW || !box_only)).then_some(Candidate {
                    bounds,
                    run: item.run,
                    node: item.node,
                    id,
                    flags,
                })
            }));
        }
        self.params = Some(*params);
    }

    /// `probes` are sorted.
    fn search(
        &self,
        sources: Sources<'_>,
        params: &RenderParams,
        probes: &mut [Probe],
        found: &mut [Option<u32>],
    ) -> Result<(), RenderError> {
        // Bit by bit, the strips of the image across and down that hold a probe. Most boxes miss them.
        let shift: u32 = (params.width.max(params.height).next_power_of_two().ilog2() + GRID_BITS).saturating_sub(7);
        let strips =
            |axis: usize| -> u128 { probes.iter().fold(0, |strips, probe| strips | 1 << (probe.at[axis] >> shift)) };
        let (strips, mut unanswered): ([u128; 2], usize) = ([strips(0), strips(1)], probes.len());
        // The probes that open clips leave out, and where each clip's begin.
        let (mut left_out, mut clips): (Vec<usize>, Vec<usize>) = Default::default();
        for &Candidate { bounds: GridBox { min, max }, run, node, id, flags } in &self.candidates {
            match flags & KIND {
                _ if unanswered == 0 => break,
                PUSH => {
                    left_out.drain(clips.pop().unwrap_or(0)..).for_each(|at| probes[at].is_open = true);
                    continue;
                }
                POP => clips.push(left_out.len()),
                _ => {}
            }
            let is_near = |axis: usize| -> bool {
                ((strips[axis] >> (min[axis] >> shift)).trailing_zeros() as i32)
                    <= ((max[axis] - 1) >> shift) - (min[axis] >> shift)
            };
            if !(is_near(0) & is_near(1)) {
                continue;
            }
            let (first, is_clip): (usize, bool) =
                (probes.partition_point(|probe| probe.at[0] < min[0]), flags & POP != 0);
            let within = probes.iter_mut().enumerate().skip(first).take_while(|(_, probe)| probe.at[0] < max[0]);
            for (at, probe) in within.filter(|(_, probe)| probe.is_open && (min[1]..max[1]).contains(&probe.at[1])) {
                let is_inside: bool = flags & BOX_ONLY != 0 || holds(sources, run, node as usize, probe.at, params)?;
                probe.is_open = is_inside == is_clip;
                match (is_clip, is_inside) {
                    (true, false) => left_out.push(at),
                    (false, true) => (found[probe.index], unanswered) = (Some(id), unanswered - 1),
                    _ => {}
                }
            }
        }
        Ok(())
    }
}

fn holds(
    sources: Sources<'_>,
    run: u32,
    node: usize,
    [x, y]: [i32; 2],
    params: &RenderParams,
) -> Result<bool, RenderError> {
    // A path is traced again for each point, and those lines must not add up to the limit.
    let host_lines = HostLines::default();
    let placement = Placement::new(Sources { host_lines: &host_lines, ..sources }, run, params.view);
    let spot = GridBox { min: [x, y], max: [x + 1, y + 1] };
    let mut band: [BandList; 1] = Default::default();
    let tracer = Tracer::new(
        &mut band,
        spot,
        true,
        GridTransform::exact(placement.outer * placement.streams.node_transform(node)),
    );
    placement.trace(tracer, node, placement.needs_host(node), params)?;
    let crossing = |&Line { from, to }: &Line| -> i32 {
        let (top, bottom, winding): ([i32; 2], [i32; 2], i32) =
            if to[1] > from[1] { (from, to, 1) } else { (to, from, -1) };
        let from_top =
            |point: [i32; 2]| -> [i64; 2] { [0, 1].map(|axis| i64::from(point[axis]) - i64::from(top[axis])) };
        let (along, across): ([i64; 2], [i64; 2]) = (from_top(bottom), from_top([x, y]));
        winding * i32::from((top[1]..bottom[1]).contains(&y) && along[0] * across[1] <= across[0] * along[1])
    };
    let winding: i32 = band[0].lines.iter().map(crossing).sum();
    Ok(winding & if placement.streams.nodes[node].flags & EVEN_ODD != 0 { 1 } else { -1 } != 0)
}
