//! The nodes in paint order, each with the box that the open clips leave it.
//!
//! Threads go through the nodes, a *block* at a time. Only the nesting of the boxes is left to one thread.

use std::ops::Range;

use inkfold_encoding::kurbo::Affine;
use inkfold_encoding::layout::{Layout, MAX_NODES, Run};
use inkfold_encoding::passes::Pair;
use inkfold_encoding::records::{BLENDS, GRADIENT, Node, PICTURE, POP, PUSH};
use inkfold_encoding::threads::Threads;
use inkfold_encoding::{Scene, Streams};

use super::boxes::{GridBox, group_box};
use crate::RenderParams;

/// A node's fixed cost, in segments.
const NODE_WORK: u64 = 2;
/// What a picture adds to that, however small.
const PICTURE_WORK: u64 = 12;
/// So many nodes are put in order in a unit of work.
const NODES_FOR_WORK: u64 = 16;
/// Items in a block, so that a `u16` counts the blocks.
const BLOCK: usize = (MAX_NODES >> u16::BITS) as usize;
/// An outline with more segments than this may be shared between stretches.
const LONG_OUTLINE: u64 = 1024;
/// All segments of any outline.
pub(super) const WHOLE: Range<u32> = 0..u32::MAX;

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Item {
    pub(super) run: u32,
    /// In the run's part.
    pub(super) node: u32,
    /// The work of the items before it in its block.
    work: u32,
    block: u16,
    /// Among its block's.
    clip: u16,
}

#[derive(Debug, Default)]
struct Block {
    /// What the open groups leave, at its start and after each push or pop. A push's begins as its group's own box.
    clips: Vec<(GridBox, Change)>,
    work: u64,
    work_before: u64,
    /// The union of the nodes' flags.
    flags: u32,
}

#[derive(Clone, Copy, Debug)]
enum Change {
    None,
    Push,
    Pop,
}

/// A place in the paint order.
#[derive(Clone, Copy)]
struct Cut {
    item: usize,
    segment: u32,
}

#[derive(Debug, Default)]
pub(super) struct PaintOrder {
    pub(super) items: Vec<Item>,
    blocks: Vec<Block>,
    work: u64,
    flags: u32,
}

impl PaintOrder {
    pub(super) fn update(
        &mut self,
        scene: &Scene,
        layout: &Layout,
        params: &RenderParams,
        picking: bool,
        threads: &Threads,
    ) {
        let count: usize = if params.view.determinant() == 0.0 { 0 } else { layout.nodes as usize };
        self.items.resize(count, Item::default());
        self.blocks.resize_with(count.div_ceil(BLOCK), Block::default);
        let by_depth: Vec<u32> = sorted_by_depth(layout);
        let tasks = self.blocks.iter_mut().zip(self.items.chunks_mut(BLOCK)).enumerate();
        threads.map(count as u64 / NODES_FOR_WORK, tasks, |(index, (block, items))| {
            let nodes = (index * BLOCK..).map(|place| by_depth.get(place).copied().unwrap_or(place as u32));
            block.fill(index as u16, items.iter_mut().zip(nodes), (scene, layout), params.view, picking);
        });

        let (mut around, mut innermost): (Vec<GridBox>, GridBox) = (Vec::new(), GridBox::of(params.whole().to_rect()));
        (self.work, self.flags) = (0, 0);
        for block in &mut self.blocks {
            (block.work_before, self.work, self.flags) = (self.work, self.work + block.work, self.flags | block.flags);
            for (clip, change) in &mut block.clips {
                match change {
                    Change::None => {}
                    Change::Push => {
                        around.push(innermost);
                        innermost = innermost.intersect(*clip);
                    }
                    Change::Pop => innermost = around.pop().unwrap_or(innermost),
                }
                *clip = innermost;
            }
        }
    }

    /// The box around `item`; for a push or pop, with the group's own.
    #[inline(always)]
    pub(super) fn clip(&self, item: &Item) -> GridBox {
        self.blocks[usize::from(item.block)].clips[usize::from(item.clip)].0
    }

    /// In segments.
    pub(super) fn work(&self) -> u64 {
        self.work
    }

    /// Roughly how many pixels take as long to paint.
    pub(super) fn pixels_for_a_segment(&self) -> u64 {
        if self.flags & (GRADIENT | PICTURE | BLENDS) == 0 { 512 } else { 64 }
    }

    /// One of `count` stretches of about equal work, as items and which of their segments.
    pub(super) fn stretch(&self, index: usize, count: usize) -> [(&[Item], Range<u32>); 3] {
        let [from, to]: [Cut; 2] = [index, index + 1].map(|index| self.cut(self.work * index as u64 / count as u64));
        let some = |item: usize, segments: Range<u32>, is_cut: bool| -> (&[Item], Range<u32>) {
            (&self.items[item..][..usize::from(is_cut && !segments.is_empty())], segments)
        };
        let first_whole: usize = (from.item + usize::from(from.segment > 0)).min(to.item);
        [
            some(from.item, from.segment..WHOLE.end, from.segment > 0 && from.item < to.item),
            (&self.items[first_whole..to.item], WHOLE),
            some(to.item, if from.item == to.item { from.segment } else { 0 }..to.segment, true),
        ]
    }

    /// About where so much `work` is done.
    fn cut(&self, work: u64) -> Cut {
        let before = |item: &Item| -> u64 { self.blocks[usize::from(item.block)].work_before + u64::from(item.work) };
        let next: usize = self.items.partition_point(|item| before(item) < work);
        let end: u64 = self.items.get(next).map_or(self.work, before);
        match self.items[..next].last().map(before) {
            Some(start) if end - start > LONG_OUTLINE && work + NODE_WORK < end => {
                Cut { item: next - 1, segment: (work - start).min(i32::MAX as u64) as u32 }
            }
            _ => Cut { item: next, segment: 0 },
        }
    }
}

impl Block {
    /// Each of `items` comes with its node's index in the whole scene.
    fn fill<'a>(
        &mut self,
        block: u16,
        items: impl Iterator<Item = (&'a mut Item, u32)>,
        (scene, layout): (&Scene, &Layout),
        view: Affine,
        picking: bool,
    ) {
        let mut clips: Vec<(GridBox, Change)> = std::mem::take(&mut self.clips);
        clips.clear();
        clips.push((GridBox::default(), Change::None));
        let (mut work, mut all_flags): (u64, u32) = (0, 0);
        let open = |index: usize| -> (u32, &Run, &Streams) {
            (index as u32, &layout.runs[index], layout.part(scene, layout.runs[index].part).streams())
        };
        let (mut run_index, mut run, mut streams) = open(0);
        for (item, expanded) in items {
            if expanded.wrapping_sub(run.first) >= run.nodes.end - run.nodes.start {
                (run_index, run, streams) = open(layout.run_of(expanded));
            }
            let node: u32 = run.nodes.start + (expanded - run.first);
            let Node { flags, outline, .. } = streams.nodes[node as usize];
            if flags & PUSH != 0 {
                clips.push((group_box(streams, node as usize, view * run.transform, picking), Change::Push));
            }
            *item = Item {
                run: run_index,
                node,
                work: work.min(u32::MAX.into()) as u32,
                block,
                clip: clips.len() as u16 - 1,
            };
            if flags & POP != 0 {
                clips.push((GridBox::default(), Change::Pop));
            }
            all_flags |= flags;
            work += if flags & PICTURE == 0 { 0 } else { PICTURE_WORK };
            work +=
                NODE_WORK + streams.outlines.get(outline as usize).map_or(0, |outline| u64::from(outline.tag_count));
        }
        *self = Self { clips, work, work_before: 0, flags: all_flags };
    }
}

/// The nodes in paint order, or none if that is the order of submission. Each moves by the sum of the moves of
/// the depth blocks around it, as in `order.wgsl`.
fn sorted_by_depth(layout: &Layout) -> Vec<u32> {
    if layout.blocks.is_empty() {
        return Vec::new();
    }
    let mut keys: Vec<Pair> = layout.keys.clone();
    let mut moves: Vec<u32> = vec![0; layout.nodes as usize + 1];
    let mut sorted_before: u32 = 0;
    let family = |key: &Pair| -> u32 { layout.blocks[key.value as usize].family };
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
    let (mut sorted, mut distance): (Vec<u32>, u32) = (vec![0; layout.nodes as usize], 0);
    for (node, change) in (0..layout.nodes).zip(moves) {
        distance = distance.wrapping_add(change);
        sorted[node.wrapping_add(distance) as usize] = node;
    }
    sorted
}
