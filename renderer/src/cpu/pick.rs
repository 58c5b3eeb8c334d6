//! Picking: walks the paint order once, from the front, and traces only the nodes whose boxes hold a point.

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::{Affine, Point};
use inkfold_encoding::records::{EVEN_ODD, KIND, NONE, POP, PUSH};

use super::CpuRenderer;
use super::order::GridBox;
use super::placement::Placement;
use super::prepare::{BandList, Sources};
use super::trace::{GridTransform, Line, Tracer};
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
        self.order.update(scene, &self.layout, params, true);
        let pictures: Pictures = Pictures::plan(scene, &self.layout, params, Manner::default())?;
        let ids: &[u32] = self.ids.get_or_insert_with(|| picked_ids(scene, &self.layout));
        let sources = Sources { scene, layout: &self.layout, order: &self.order, pictures: &pictures };
        let probe =
            |(index, &point): (usize, &Point)| Some(Probe { at: probe_of(point, region)?, index, is_open: true });
        let mut probes: Vec<Probe> = points.iter().enumerate().filter_map(probe).collect();
        probes.sort_unstable_by_key(|probe| probe.at);

        let (mut found, mut unanswered): (Vec<Option<u32>>, usize) = (vec![None; points.len()], probes.len());
        // The probes that open clips leave out, and where each clip's begin.
        let (mut left_out, mut clips): (Vec<usize>, Vec<usize>) = Default::default();
        for items in self.order.stretch(0, 1).chunk_by(|a, b| a.run == b.run).rev() {
            let placement = Placement::new(sources, items[0].run, params.view);
            for item in items.iter().rev() {
                if unanswered == 0 {
                    return Ok(found);
                }
                let (node, clip): (usize, GridBox) = (item.node as usize, self.order.clips[item.clip as usize]);
                let (flags, id): (u32, u32) =
                    (placement.streams.nodes[node].flags, ids[placement.expanded(node) as usize]);
                match flags & KIND {
                    PUSH => left_out.drain(clips.pop().unwrap_or(0)..).for_each(|at| probes[at].is_open = true),
                    POP => clips.push(left_out.len()),
                    _ => {}
                }
                let is_clip: bool = flags & KIND == POP;
                if id == NONE && !is_clip {
                    continue;
                }
                let transform: Affine = placement.outer * placement.streams.node_transform(node);
                let Some((own, box_only, _)) = placement.own_box(node, transform, clip) else { continue };
                // A clip's box is in those of its draws.
                let GridBox { min, max } = own.intersect(clip);
                let first: usize = probes.partition_point(|probe| probe.at[0] < min[0]);
                let within = probes.iter_mut().enumerate().skip(first).take_while(|(_, probe)| probe.at[0] < max[0]);
                for (at, probe) in within.filter(|(_, probe)| probe.is_open && (min[1]..max[1]).contains(&probe.at[1]))
                {
                    let is_inside: bool = box_only || holds(&placement, node, probe.at, params)?;
                    probe.is_open = is_inside == is_clip;
                    match (is_clip, is_inside) {
                        (true, false) => left_out.push(at),
                        (false, true) => (found[probe.index], unanswered) = (Some(id), unanswered - 1),
                        _ => {}
                    }
                }
            }
        }
        Ok(found)
    }
}

fn holds(placement: &Placement<'_>, node: usize, [x, y]: [i32; 2], params: &RenderParams) -> Result<bool, RenderError> {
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
