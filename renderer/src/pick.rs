//! What picking means on both back ends.

use inkfold_encoding::blend::SOURCE_FACTOR;
use inkfold_encoding::grid::GRID;
use inkfold_encoding::kurbo::Point;
use inkfold_encoding::layout::Layout;
use inkfold_encoding::records::{BLENDS, KIND, MODE_SHIFT, NONE, POP, PUSH};
use inkfold_encoding::{Scene, Streams};

use crate::Region;

/// `point` on the grid, if it lies in `region`.
pub(crate) fn probe_of(point: Point, region: Region) -> Option<[i32; 2]> {
    region.to_rect().contains(point).then(|| [point.x, point.y].map(|side| (side * f64::from(GRID)) as i32))
}

/// The id that each node is picked by, in order of submission: a draw's own, or else that of the
/// innermost clip, layer or placement that has one.
pub(crate) fn picked_ids(scene: &Scene, layout: &Layout) -> Vec<u32> {
    let mut ids: Vec<u32> = Vec::with_capacity(layout.nodes as usize);
    // For each open group: its id, that of the placement around it, and whether it is a mask.
    let mut open: Vec<(u32, u32, bool)> = Vec::new();
    for run in &layout.runs {
        let streams: &Streams = layout.part(scene, run.part).streams();
        for index in run.nodes.clone().map(|index| index as usize) {
            let (node, own) = (&streams.nodes[index], streams.node_infos[index].id);
            let (group, placement, in_mask): (u32, u32, bool) = open.last().copied().unwrap_or((NONE, NONE, false));
            // A placement's id is nearer than the group's unless it was there already around that group.
            let inherited: u32 = if run.id != placement || group == NONE { run.id } else { group };
            let id: u32 = if own == NONE { inherited } else { own };
            ids.push(if node.flags & KIND == 0 && !in_mask { id } else { NONE });
            if node.flags & PUSH != 0 {
                let source_factor: u32 =
                    streams.groups[node.paint as usize].blending >> (MODE_SHIFT + SOURCE_FACTOR) & 3;
                open.push((id, run.id, in_mask || (node.flags & BLENDS != 0 && source_factor == 0)));
            }
            open.pop_if(|_| node.flags & POP != 0);
        }
    }
    ids
}
