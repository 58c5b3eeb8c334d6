//! What the stages share: counts, and lists of dispatches.

use std::mem::offset_of;

use inkfold_encoding::passes::StageParams;
use wgpu::{BindGroup, Buffer, Device};

use crate::RenderError;
use crate::kernel::{Dispatch, Kernel, UNIFORM_STRIDE, binding_limit, guarded, linear, storage_buffer};

/// How many elements a stage works on.
#[derive(Clone, Copy, Debug)]
pub enum Count<'a> {
    /// Known on the host.
    Known(u32),
    /// Read when the job runs, so an earlier pass may write it.
    OnGpu {
        /// A storage buffer of `u32`s, and none that the job writes.
        buffer: &'a Buffer,
        /// The index of the count in it.
        index: u32,
        /// The most that it can be, which sizes the job. A greater count is cut to this.
        max: u32,
    },
}

impl Count<'_> {
    pub(super) fn max(self) -> u32 {
        let (Self::Known(max) | Self::OnGpu { max, .. }) = self;
        max
    }
}

/// A stage's dispatches over particular buffers.
#[derive(Clone, Debug)]
pub struct Job {
    pub(crate) dispatches: Vec<Dispatch>,
    scratch_bytes: u64,
}

impl Job {
    /// Records the job in a compute pass of its own.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        self.record_in(&mut encoder.begin_compute_pass(&wgpu::ComputePassDescriptor::default()));
    }

    /// Records the job in your pass. It sets the pipeline and bind group 0.
    pub fn record_in(&self, pass: &mut wgpu::ComputePass<'_>) {
        self.dispatches.iter().for_each(|dispatch| dispatch.record(pass));
    }

    /// The GPU memory that the job holds besides your buffers.
    pub fn scratch_bytes(&self) -> u64 {
        self.scratch_bytes
    }
}

/// Collects a job's dispatches.
pub(super) struct JobBuilder<'a> {
    device: &'a Device,
    count: Count<'a>,
    uniforms: Buffer,
    params: Vec<StageParams>,
    job: Job,
}

impl<'a> JobBuilder<'a> {
    /// `dispatches` is the most that `fill` may add.
    pub(super) fn build(
        device: &'a Device,
        count: Count<'a>,
        dispatches: u32,
        fill: impl FnOnce(&mut Self) -> Result<(), RenderError>,
    ) -> Result<Job, RenderError> {
        guarded(device, || {
            let uniforms: Buffer = device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("stage parameters"),
                size: (dispatches * UNIFORM_STRIDE).into(),
                usage: wgpu::BufferUsages::UNIFORM | wgpu::BufferUsages::STORAGE,
                mapped_at_creation: true,
            });
            let job = Job { dispatches: Vec::new(), scratch_bytes: uniforms.size() };
            let mut builder = Self { device, count, uniforms, params: Vec::new(), job };
            if let Count::OnGpu { buffer, index, .. } = count {
                builder.require::<u32>("count", buffer, u64::from(index) + 1)?;
            }
            fill(&mut builder)?;
            let mut mapped = builder.uniforms.get_mapped_range_mut(..).map_err(|_| RenderError::DeviceLost)?;
            for (params, start) in builder.params.iter().zip((0..).step_by(UNIFORM_STRIDE as usize)) {
                mapped.slice(start..start + size_of::<StageParams>()).copy_from_slice(bytemuck::bytes_of(params));
            }
            drop(mapped);
            builder.uniforms.unmap();
            Ok(builder.job)
        })
    }

    /// Checks that the caller's `buffer` holds `count` elements, and at least one.
    pub(super) fn require<T>(&self, name: &'static str, buffer: &Buffer, count: u64) -> Result<(), RenderError> {
        let (needed, limit): (u64, u64) = (count.max(1) * size_of::<T>() as u64, binding_limit(self.device));
        if needed > limit {
            Err(RenderError::TooLarge { what: name, needed, limit })
        } else if buffer.size() < needed || !buffer.usage().contains(wgpu::BufferUsages::STORAGE) {
            Err(RenderError::StageBuffer { name, needed, size: buffer.size() })
        } else {
            Ok(())
        }
    }

    pub(super) fn scratch<T>(&mut self, what: &'static str, count: u32) -> Result<Buffer, RenderError> {
        let buffer: Buffer = storage_buffer(self.device, what, u64::from(count) * size_of::<T>() as u64)?;
        self.job.scratch_bytes += buffer.size();
        Ok(buffer)
    }

    pub(super) fn bind(&self, kernel: &Kernel, buffers: &[(&str, &Buffer)]) -> BindGroup {
        let counts: &Buffer = match self.count {
            Count::Known(_) => &self.uniforms,
            Count::OnGpu { buffer, .. } => buffer,
        };
        kernel.bind(&[buffers, &[("params", &self.uniforms), ("counts", counts)]].concat(), None)
    }

    /// Takes the level, source and destination of [`StageParams`].
    pub(super) fn dispatch(
        &mut self,
        kernel: &Kernel,
        entry: &'static str,
        bound: &BindGroup,
        params: [u32; 3],
        groups: u32,
    ) {
        let [level, source, destination]: [u32; 3] = params;
        let count_at: u32 = match self.count {
            // A known count is its own limit.
            Count::Known(_) => offset_of!(StageParams, max_count) as u32 / 4,
            Count::OnGpu { index, .. } => index,
        };
        self.job.dispatches.push(kernel.dispatch(entry, &[], bound, self.params.len() as u32, linear(groups)));
        self.params.push(StageParams { count_at, max_count: self.count.max(), level, source, destination });
    }
}
