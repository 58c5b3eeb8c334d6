//! The nodes in paint order, each with the box that the open clips leave it.

use inkfold_encoding::grid::{BOX_MARGIN, GRID};
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::layout::{Layout, Run};
use inkfold_encoding::records::{BLENDS, Bounds, GRADIENT, NONE, PICTURE, POP, PUSH, RECT, STROKE};
use inkfold_encoding::{Scene, Streams};

use crate::RenderParams;
use crate::magnify::is_upright;

/// A node's fixed cost, in segments.
const NODE_WORK: u64 = 2;

/// A box on the grid, within the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GridBox {
    pub(super) min: [i32; 2],
    pub(super) max: [i32; 2],
}

impl GridBox {
    /// `rect` is in pixels, and its sides are rounded to the grid.
    #[inline(always)]
    pub(super) fn of(rect: Rect) -> Self {
        let snap = |side: f64| -> i32 { (side * f64::from(GRID)).round_ties_even() as i32 };
        Self { min: [snap(rect.x0), snap(rect.y0)], max: [snap(rect.x1), snap(rect.y1)] }
    }

    #[inline(always)]
    pub(super) fn intersect(self, other: Self) -> Self {
        let (a, b): (Self, Self) = (self, other);
        Self {
            min: [a.min[0].max(b.min[0]), a.min[1].max(b.min[1])],
            max: [a.max[0].min(b.max[0]), a.max[1].min(b.max[1])],
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.min[0] >= self.max[0] || self.min[1] >= self.max[1]
    }
}

/// A node's own box, and whether that box is all there is to its coverage. `transform` takes its
/// outline to pixels.
#[inline(always)]
pub(super) fn own_box(streams: &Streams, node: usize, transform: Affine) -> (GridBox, bool) {
    let (outline, flags): (u32, u32) = (streams.nodes[node].outline, streams.nodes[node].flags);
    let bounds: Bounds = streams.outlines[outline as usize].bounds;
    if bounds.is_empty() {
        return (GridBox::default(), false);
    }
    if flags & RECT != 0 && is_upright(transform) {
        let mut corners = streams.segments::<true>(outline).map(|side| transform * side.points[0]);
        if let (Some(near), Some(far)) = (corners.next(), corners.nth(1)) {
            return (GridBox::of(Rect::from_points(near, far)), true);
        }
    }
    let rect: Rect = bounds.under(transform);
    // Bounds are `f32`, and a deep zoom shows their rounding.
    let margin: f64 =
        if flags & STROKE != 0 { f64::from(BOX_MARGIN) } else { 0.0 } + (rect.width() + rect.height()) * 2e-7;
    (GridBox::of(rect.inflate(margin, margin).expand()), false)
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Item {
    pub(super) run: u32,
    /// In the run's part.
    pub(super) node: u32,
    /// The index of the box around it; for a push or pop, with the group's own.
    pub(super) clip: u32,
    /// The work of all items before it.
    work: u32,
}

#[derive(Debug, Default)]
pub(super) struct PaintOrder {
    items: Vec<Item>,
    pub(super) clips: Vec<GridBox>,
    work: u64,
    /// The union of the nodes' flags.
    flags: u32,
}

impl PaintOrder {
    /// For `picking`, a transparent layer keeps its box.
    pub(super) fn update(&mut self, scene: &Scene, layout: &Layout, params: &RenderParams, picking: bool) {
        self.items.clear();
        self.clips.clear();
        self.clips.push(GridBox::of(params.whole().to_rect()));
        if params.view.determinant() != 0.0 {
            for (run, Run { nodes, .. }) in (0..).zip(&layout.runs) {
                self.items.extend(nodes.clone().map(|node| Item { run, node, clip: 0, work: 0 }));
            }
            self.apply_depths(layout);
        }
        let (mut open, mut innermost): (Vec<u32>, u32) = (Vec::new(), 0);
        (self.work, self.flags) = (0, 0);
        for item in &mut self.items {
            let run: &Run = &layout.runs[item.run as usize];
            let streams: &Streams = layout.part(scene, run.part).streams();
            let node = &streams.nodes[item.node as usize];
            self.flags |= node.flags;
            if node.flags & PUSH != 0 {
                let outer: Affine = params.view * run.transform;
                let content: Bounds = streams.groups[node.paint as usize].content;
                let margin = f64::from(BOX_MARGIN);
                let shows: bool = !content.is_empty() && (picking || streams.groups[node.paint as usize].blending > 0);
                let mut own: GridBox = if shows {
                    GridBox::of(content.under(outer).inflate(margin, margin).expand())
                } else {
                    GridBox::default()
                };
                if node.outline != NONE {
                    own = own.intersect(
                        own_box(streams, item.node as usize, outer * streams.node_transform(item.node as usize)).0,
                    );
                }
                self.clips.push(own.intersect(self.clips[innermost as usize]));
                open.push(std::mem::replace(&mut innermost, self.clips.len() as u32 - 1));
            }
            (item.clip, item.work) = (innermost, self.work.min(u32::MAX.into()) as u32);
            if node.flags & POP != 0 {
                innermost = open.pop().unwrap_or(0);
            }
            self.work += NODE_WORK
                + streams.outlines.get(node.outline as usize).map_or(0, |outline| u64::from(outline.tag_count));
        }
    }

    /// Moves each node by the sum of the moves of the blocks around it, as `order.wgsl` does.
    fn apply_depths(&mut self, layout: &Layout) {
        if layout.blocks.is_empty() {
            return;
        }
        let mut keys = layout.keys.clone();
        let mut moves: Vec<u32> = vec![0; self.items.len() + 1];
        let mut sorted_before: u32 = 0;
        let family = |key: &inkfold_encoding::passes::Pair| -> u32 { layout.blocks[key.value as usize].family };
        for siblings in keys.chunk_by_mut(|a, b| family(a) == family(b)) {
            siblings.sort_by(|a, b| a.key.total_cmp(&b.key));
            for block in siblings.iter().map(|key| layout.blocks[key.value as usize]) {
                let distance: u32 = sorted_before.wrapping_sub(block.before);
                for (at, change) in [(block.first, distance), (block.first + block.size, distance.wrapping_neg())] {
                    moves[at as usize] = moves[at as usize].wrapping_add(change);
                }
                sorted_before = sorted_before.wrapping_add(block.size);
            }
        }
        let mut distance: u32 = 0;
        for (index, (item, change)) in (0_u32..).zip(self.items.clone().into_iter().zip(moves)) {
            distance = distance.wrapping_add(change);
            self.items[index.wrapping_add(distance) as usize] = item;
        }
    }

    /// In segments.
    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// Roughly how many pixels take as long to paint.
    pub(super) fn pixels_for_a_segment(&self) -> u64 {
        if self.flags & (GRADIENT | PICTURE | BLENDS) == 0 { 512 } else { 64 }
    }

    /// One of `count` stretches of about equal work.
    pub(super) fn stretch(&self, index: usize, count: usize) -> &[Item] {
        let start = |index: usize| -> usize {
            self.items.partition_point(|item| u64::from(item.work) * (count as u64) < self.work * index as u64)
        };
        &self.items[start(index)..start(index + 1)]
    }
}
