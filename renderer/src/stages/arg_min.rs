//! The arg-min.

use inkfold_encoding::passes::{ARG_MIN_PARTITION, Pair};
use wgpu::{Buffer, Device};

use super::job::{Count, Job, JobBuilder};
use crate::RenderError;
use crate::kernel::Kernel;

/// Finds the least [`Pair`]: by key as [`f32::total_cmp`] orders them, and ties to the lesser value.
///
/// It is a tree reduction, one dispatch for each level.
#[derive(Debug)]
pub struct ArgMin {
    device: Device,
    kernel: Kernel,
}

impl ArgMin {
    /// The result where there are no pairs: the last pair in the order, whose key is a NaN.
    pub const IDENTITY: Pair = Pair { key: f32::from_bits(0x7fff_ffff), value: u32::MAX };

    /// Pipelines are compiled when first needed, through `cache` if there is one.
    pub fn new(device: &Device, cache: Option<&wgpu::PipelineCache>) -> Self {
        Self { device: device.clone(), kernel: Kernel::new(device, cache, &inkfold_shaders::ARG_MIN) }
    }

    /// Writes one pair to the start of `least`.
    ///
    /// # Errors
    /// If a buffer is too small or lacks storage usage, or the device fails.
    pub fn prepare(&self, pairs: &Buffer, least: &Buffer, count: Count<'_>) -> Result<Job, RenderError> {
        JobBuilder::build(&self.device, count, 3, |job| {
            job.require::<Pair>("pairs", pairs, count.max().into())?;
            job.require::<Pair>("least", least, 1)?;
            let (mut source, mut length): (Buffer, u32) = (pairs.clone(), count.max());
            for level in 0.. {
                length = length.div_ceil(ARG_MIN_PARTITION);
                let next: Buffer =
                    if length > 1 { job.scratch::<Pair>("arg-min level", length)? } else { least.clone() };
                job.dispatch(
                    &self.kernel,
                    "main",
                    &job.bind(&self.kernel, &[("pairs", &source), ("least", &next)]),
                    [level, 0, 0],
                    length,
                );
                if length <= 1 {
                    break;
                }
                source = next;
            }
            Ok(())
        })
    }
}
