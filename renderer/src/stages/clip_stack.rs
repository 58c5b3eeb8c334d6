//! The clip stack.

use inkfold_encoding::passes::{ClipNode, ClipPartition, Clipped, GROUP_SIZE};
use inkfold_shaders::{CLIP_LEAF, CLIP_REDUCE, CLIP_ROOT};
use wgpu::{BindGroup, Buffer, Device};

use super::job::{Count, Job, JobBuilder};
use crate::RenderError;
use crate::kernel::Kernel;

/// For a stream of pushes, pops and draws, each with a box: each node's box intersected with
/// those of all open ancestors, and its parent.
///
/// It is the stack monoid of Raph Levien's *Fast GPU bounding boxes on tree-structured scenes*
/// (2022). A partition looks up the stack that it inherits level by level, and never builds it, so
/// neither the length nor the depth has a limit.
#[derive(Debug)]
pub struct ClipStack {
    device: Device,
    reduce: Kernel,
    root: Kernel,
    leaf: Kernel,
}

impl ClipStack {
    /// Pipelines are compiled when first needed, through `cache` if there is one.
    pub fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        let [reduce, root, leaf]: [Kernel; 3] =
            [&CLIP_REDUCE, &CLIP_ROOT, &CLIP_LEAF].map(|shader| Kernel::new(device, cache, shader));
        Self { device: device.clone(), reduce, root, leaf }
    }

    /// Reads [`ClipNode`]s from `nodes`, and writes a [`Clipped`] for each to `clipped`.
    ///
    /// The stream need not balance: a pop with nothing open closes nothing. Boxes must not hold NaN,
    /// and a GPU may take a subnormal side as zero.
    ///
    /// # Errors
    /// If a buffer is too small or lacks storage usage, or the device fails.
    pub fn prepare(&self, nodes: &Buffer, clipped: &Buffer, count: Count<'_>) -> Result<Job, RenderError> {
        JobBuilder::build(&self.device, count, 5, |job| {
            job.require::<ClipNode>("nodes", nodes, count.max().into())?;
            job.require::<Clipped>("clipped", clipped, count.max().into())?;
            let groups: u32 = count.max().div_ceil(GROUP_SIZE);
            let leaves: u32 = groups.next_power_of_two();
            let partitions: Buffer = job.scratch::<ClipPartition>("clip partitions", groups)?;
            let lows: Buffer = job.scratch::<i32>("clip depths", 2 * leaves)?;
            let open_pushes: Buffer = job.scratch::<Clipped>("open clips", count.max())?;
            let buffers: [(&str, &Buffer); 5] = [
                ("nodes", nodes),
                ("partitions", &partitions),
                ("lows", &lows),
                ("open_pushes", &open_pushes),
                ("clipped", clipped),
            ];
            let params: [u32; 3] = [leaves, 0, 0];
            if groups > 1 {
                job.dispatch(&self.reduce, "main", &job.bind(&self.reduce, &buffers), params, groups);
                let root: BindGroup = job.bind(&self.root, &buffers);
                if groups <= GROUP_SIZE {
                    job.dispatch(&self.root, "whole", &root, params, 1);
                } else {
                    job.dispatch(&self.root, "scan", &root, params, 1);
                    job.dispatch(&self.root, "link", &root, params, groups.div_ceil(GROUP_SIZE));
                    job.dispatch(&self.root, "chain", &root, params, 1);
                }
            }
            job.dispatch(&self.leaf, "main", &job.bind(&self.leaf, &buffers), params, groups);
            Ok(())
        })
    }
}
