//! The tag scan.

use inkfold_encoding::passes::{GROUP_SIZE, TAG_PARTITION, TAG_SUMS_PER_THREAD};
use inkfold_encoding::records::NONE;
use inkfold_encoding::tags::{TAGS_PER_PREFIX, TagSum};
use inkfold_shaders::{TAG_LEAF, TAG_REDUCE, TAG_ROOT};
use wgpu::{BindGroup, Buffer, Device};

use super::job::{Count, Job, JobBuilder};
use crate::RenderError;
use crate::kernel::Kernel;

/// Sums that one workgroup of the root scans. Two levels of these reach 2³² tags.
const ROOT_WIDTH: u32 = GROUP_SIZE * TAG_SUMS_PER_THREAD;

/// For each path tag: how many transforms, styles, segments and paths precede it, and the offset
/// of its points.
///
/// It reduces each partition, scans the partitions' sums at the root, with a further level when
/// they outgrow one workgroup, and then scans within each partition.
#[derive(Debug)]
pub struct TagScan {
    device: Device,
    reduce: Kernel,
    root: Kernel,
    leaf: Kernel,
}

impl TagScan {
    /// Pipelines are compiled when first needed, through `cache` if there is one.
    pub fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        let [reduce, root, leaf]: [Kernel; 3] =
            [&TAG_REDUCE, &TAG_ROOT, &TAG_LEAF].map(|shader| Kernel::new(device, cache, shader));
        Self { device: device.clone(), reduce, root, leaf }
    }

    /// How many prefixes the scan of `tags` tags writes.
    pub fn prefix_count(tags: u32) -> u32 {
        tags / TAGS_PER_PREFIX + 1
    }

    /// `tags` holds one byte a tag, in whole groups of 16; bytes past the count are ignored.
    ///
    /// `prefixes` gets a [`TagSum`] of all tags before each group. That is a sixteenth of the
    /// memory that one for each tag would take; [`TagSum::before`] adds the rest of the way.
    ///
    /// # Errors
    /// If a buffer is too small or lacks storage usage, or the device fails.
    pub fn prepare(&self, tags: &Buffer, prefixes: &Buffer, count: Count<'_>) -> Result<Job, RenderError> {
        JobBuilder::build(&self.device, count, 5, |job| {
            let prefix_count: u32 = Self::prefix_count(count.max());
            job.require::<[u8; TAGS_PER_PREFIX as usize]>("tags", tags, count.max().div_ceil(TAGS_PER_PREFIX).into())?;
            job.require::<TagSum>("prefixes", prefixes, prefix_count.into())?;
            let partitions: u32 = prefix_count.div_ceil(TAG_PARTITION);
            let upper: u32 = partitions.div_ceil(ROOT_WIDTH);
            let sums: Buffer = job.scratch::<TagSum>("tag sums", partitions + upper)?;
            let buffers: [(&str, &Buffer); 3] = [("tags", tags), ("sums", &sums), ("prefixes", prefixes)];
            if partitions > 1 {
                job.dispatch(&self.reduce, "main", &job.bind(&self.reduce, &buffers), [partitions, 0, 0], partitions);
                let root: BindGroup = job.bind(&self.root, &buffers);
                if upper > 1 {
                    job.dispatch(&self.root, "reduce", &root, [partitions, 0, partitions], upper);
                    job.dispatch(&self.root, "scan", &root, [upper, partitions, NONE], 1);
                }
                job.dispatch(
                    &self.root,
                    "scan",
                    &root,
                    [partitions, 0, if upper > 1 { partitions } else { NONE }],
                    upper,
                );
            }
            job.dispatch(&self.leaf, "main", &job.bind(&self.leaf, &buffers), [0; 3], partitions);
            Ok(())
        })
    }
}
