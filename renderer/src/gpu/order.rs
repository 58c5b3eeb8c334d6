//! Paint order from depths: the depth sort, and the passes of `order.wgsl` around it.

use inkfold_encoding::layout::Layout;
use inkfold_encoding::passes::{GROUP_SIZE, Pair, SCAN_PARTITION};
use wgpu::Buffer;

use super::Stage;
use super::commands::{Commands, KeptJob, Scratch};
use super::passes::Passes;
use super::upload::{Data, Write};
use crate::RenderError;
use crate::kernel::linear;
use crate::stages::Count;

/// A scene's paint order, which stands until the scene changes.
#[derive(Debug, Default)]
pub(super) struct Order {
    pub(super) stale: bool,
    by_depth: Scratch,
    by_family: Scratch,
    sizes: Scratch,
    moves: Scratch,
    sorts: [KeptJob; 2],
}

impl Order {
    /// Returns how far each node moves, in the first word of two.
    pub(super) fn record<'a>(
        &mut self,
        passes: &mut Passes,
        commands: &mut Commands,
        layout: &'a Layout,
        heap: &Buffer,
        writes: &mut Vec<Write<'a>>,
    ) -> Result<Buffer, RenderError> {
        let (device, blocks): (wgpu::Device, u32) = (passes.device.clone(), layout.blocks.len() as u32);
        let nodes: u32 = if blocks > 0 { layout.nodes } else { 0 };
        let moves: Buffer =
            self.moves.fit::<[u32; 2]>(&device, "the paint order", nodes.next_multiple_of(SCAN_PARTITION))?;
        if !std::mem::take(&mut self.stale) || blocks == 0 {
            return Ok(moves);
        }
        let by_depth: Buffer = self.by_depth.fit::<Pair>(&device, "the depths", blocks)?;
        let by_family: Buffer = self.by_family.fit::<Pair>(&device, "the depths", blocks)?;
        let sizes: Buffer =
            self.sizes.fit::<[u32; 2]>(&device, "the depths", blocks.next_multiple_of(SCAN_PARTITION))?;
        writes.push(Write { buffer: by_depth.clone(), offset: 0, data: Data::of(&layout.keys) });

        let uniforms: Buffer = commands.uniforms.clone();
        let buffers: [(&str, &Buffer); 6] = [
            ("frame", &uniforms),
            ("heap", heap),
            ("by_depth", &by_depth),
            ("by_family", &by_family),
            ("sizes", &sizes),
            ("moves", &moves),
        ];
        let per_block: [u32; 2] = linear(blocks.div_ceil(GROUP_SIZE));
        let mut sort =
            |which: usize, pairs: &Buffer, passes: &Passes, commands: &mut Commands| -> Result<(), RenderError> {
                let job = self.sorts[which]
                    .get(&[pairs], blocks, || passes.depth_sort.prepare(pairs, Count::Known(blocks)))?;
                commands.stage(Stage::DepthSort, job, pairs);
                Ok(())
            };
        sort(0, &by_depth, passes, commands)?;
        if has_families(layout) {
            commands.dispatch(&passes.order.bind(&buffers, None), "rekey", &[], per_block);
            sort(1, &by_family, passes, commands)?;
        }
        commands.dispatch(
            &passes.order.bind(&buffers, None),
            "gather",
            &[],
            linear(nodes.max(blocks).div_ceil(GROUP_SIZE)),
        );
        passes.scan(commands, false, &sizes, blocks);
        commands.dispatch(&passes.order.bind(&buffers, None), "spread", &[], per_block);
        passes.scan(commands, false, &moves, nodes);
        Ok(moves)
    }

    pub(super) fn size(&self) -> u64 {
        [&self.by_depth, &self.by_family, &self.sizes, &self.moves].map(Scratch::size).iter().sum()
    }
}

pub(super) fn has_families(layout: &Layout) -> bool {
    layout.blocks.last().is_some_and(|block| block.family > 0)
}
