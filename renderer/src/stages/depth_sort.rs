//! The depth sort.

use inkfold_encoding::passes::{GROUP_SIZE, Pair, SORT_BLOCK};
use inkfold_shaders::{SORT_BLOCK as BLOCK, SORT_INNER, SORT_STEP};
use wgpu::{BindGroup, Buffer, Device};

use super::job::{Count, Job, JobBuilder};
use crate::RenderError;
use crate::kernel::Kernel;

/// Sorts [`Pair`]s in place: by key as [`f32::total_cmp`] orders them, and ties by value.
///
/// It is a bitonic sort, with no padding to a power of two. Each *block* is sorted in workgroup
/// memory, global *steps* merge across blocks, and an *inner* pass finishes each merge.
#[derive(Debug)]
pub struct DepthSort {
    device: Device,
    block: Kernel,
    step: Kernel,
    inner: Kernel,
}

impl DepthSort {
    /// Pipelines are compiled when first needed, through `cache` if there is one.
    pub fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        let [block, step, inner]: [Kernel; 3] =
            [&BLOCK, &SORT_STEP, &SORT_INNER].map(|shader| Kernel::new(device, cache, shader));
        Self { device: device.clone(), block, step, inner }
    }

    /// Pairs past the count stay as they are.
    ///
    /// # Errors
    /// If a buffer is too small or lacks storage usage, or the device fails.
    pub fn prepare(&self, pairs: &Buffer, count: Count<'_>) -> Result<Job, RenderError> {
        let blocks: u32 = count.max().div_ceil(SORT_BLOCK);
        let merges: u32 = blocks.next_power_of_two().ilog2();
        JobBuilder::build(&self.device, count, 1 + merges * (merges + 1), |job| {
            job.require::<Pair>("pairs", pairs, count.max().into())?;
            let [block, step, inner]: [BindGroup; 3] =
                [&self.block, &self.step, &self.inner].map(|kernel| job.bind(kernel, &[("pairs", pairs)]));
            job.dispatch(&self.block, "main", &block, [0; 3], blocks);
            for merge in (1..=merges).map(|doublings| SORT_BLOCK << doublings) {
                let mut span: u32 = merge;
                while span > SORT_BLOCK {
                    job.dispatch(
                        &self.step,
                        "main",
                        &step,
                        [merge, span, 0],
                        count.max().next_multiple_of(span) / 4 / GROUP_SIZE,
                    );
                    span /= 4;
                }
                job.dispatch(&self.inner, "main", &inner, [merge, span, 0], blocks);
            }
            Ok(())
        })
    }
}
