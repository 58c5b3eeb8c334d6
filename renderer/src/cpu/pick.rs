//! Picking: walks the paint order from the front, and traces only the nodes whose boxes hold the point.

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::{Affine, Point};
use inkfold_encoding::records::{EVEN_ODD, KIND, NONE, POP, PUSH};

use super::CpuRenderer;
use super::order::{GridBox, Item};
use super::placement::Placement;
use super::prepare::{BandList, Sources};
use super::trace::{Line, Tracer};
use crate::offscreen::Pictures;
use crate::pick::{picked_ids, probe_of};
use crate::{RenderError, RenderParams};

/// A draw with an id, or the push or pop of a clip.
struct Candidate {
    item: Item,
    flags: u32,
    id: u32,
    bounds: GridBox,
    box_only: bool,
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
        self.layout.update(scene)?;
        self.order.update(scene, &self.layout, params, true);
        let (pictures, ids) = (Pictures::plan(scene, &self.layout, params)?, picked_ids(scene, &self.layout));
        let sources = Sources { scene, layout: &self.layout, order: &self.order, pictures: &pictures };
        let mut candidates: Vec<Candidate> = Vec::new();
        for items in self.order.stretch(0, 1).chunk_by(|a, b| a.run == b.run) {
            let placement = Placement::new(sources, items[0].run, params.view);
            candidates.extend(items.iter().filter_map(|&item| {
                let (node, clip): (usize, GridBox) = (item.node as usize, self.order.clips[item.clip as usize]);
                let (flags, id): (u32, u32) =
                    (placement.streams.nodes[node].flags, ids[placement.expanded(node) as usize]);
                let counts: bool = id != NONE || matches!(flags & KIND, PUSH | POP);
                let transform: Affine = counts.then(|| placement.outer * placement.streams.node_transform(node))?;
                let (own, box_only, _) = placement.own_box(node, transform, clip)?;
                Some(Candidate { item, flags, id, bounds: own.intersect(clip), box_only })
            }));
        }
        let topmost = |probe: [i32; 2]| -> Result<Option<u32>, RenderError> {
            // The depth within a clip that leaves the point out.
            let mut skipping: u32 = 0;
            for candidate in candidates.iter().rev() {
                let flags: u32 = candidate.flags;
                if skipping > 0 || flags & PUSH != 0 {
                    skipping = (skipping + u32::from(flags & POP != 0)).saturating_sub(flags & PUSH);
                } else if !holds(sources, candidate, probe, params)? {
                    skipping = u32::from(flags & POP != 0);
                } else if candidate.id != NONE {
                    return Ok(Some(candidate.id));
                }
            }
            Ok(None)
        };
        points.iter().map(|&point| probe_of(point, region).map_or(Ok(None), topmost)).collect()
    }
}

fn holds(
    sources: Sources<'_>,
    candidate: &Candidate,
    [x, y]: [i32; 2],
    params: &RenderParams,
) -> Result<bool, RenderError> {
    let spot = GridBox { min: [x, y], max: [x + 1, y + 1] };
    if candidate.bounds.intersect(spot).is_empty() || candidate.box_only {
        return Ok(!candidate.bounds.intersect(spot).is_empty());
    }
    let (placement, node) = (Placement::new(sources, candidate.item.run, params.view), candidate.item.node as usize);
    let mut band: [BandList; 1] = Default::default();
    let tracer = Tracer::new(&mut band, spot, true, placement.outer * placement.streams.node_transform(node));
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
    Ok(winding & if candidate.flags & EVEN_ODD != 0 { 1 } else { -1 } != 0)
}
