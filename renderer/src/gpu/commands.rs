//! A frame as data: its dispatches and their uniforms, collected before any is recorded.

use inkfold_encoding::passes::Frame;
use inkfold_shaders::Shader;
use wgpu::{BindGroup, Buffer, Device, TextureView};

use super::Stage;
use super::arena::resized;
use super::upload::{Data, Write};
use crate::RenderError;
use crate::kernel::{Dispatch, Kernel, Switches, UNIFORM_STRIDE, binding_limit, storage_buffer};
use crate::stages::Job;

/// Bind groups that each pass keeps: enough for its uses within a frame, or a swap chain's images.
const KEPT_BINDINGS: usize = 4;

/// A scratch buffer, whose contents last until it is resized.
#[derive(Debug, Default)]
pub(super) struct Scratch(Option<Buffer>);

impl Scratch {
    pub(super) fn fit<T>(
        &mut self,
        device: &Device,
        what: &'static str,
        count: impl Into<u64>,
    ) -> Result<Buffer, RenderError> {
        let needed: u64 = count.into() * size_of::<T>() as u64;
        if self.0.is_none() || resized(self.size(), needed).is_some() {
            let size: u64 = resized(self.size(), needed).unwrap_or(0).min(binding_limit(device));
            self.0 = Some(storage_buffer(device, what, size.max(needed))?);
        }
        Ok(self.reserved().clone())
    }

    /// # Panics
    /// Before the first [`fit`](Self::fit).
    pub(super) fn reserved(&self) -> &Buffer {
        self.0.as_ref().expect("buffers are reserved before they are used")
    }

    pub(super) fn size(&self) -> u64 {
        self.0.as_ref().map_or(0, Buffer::size)
    }
}

/// A stage's job, prepared again only when its buffers or its count change.
#[derive(Debug, Default)]
pub(super) struct KeptJob(Option<(Vec<Buffer>, u32, Job)>);

impl KeptJob {
    pub(super) fn is_for(&self, buffers: &[&Buffer], count: u32) -> bool {
        self.0.as_ref().is_some_and(|kept| kept.0.iter().eq(buffers.iter().copied()) && kept.1 == count)
    }

    pub(super) fn get(
        &mut self,
        buffers: &[&Buffer],
        count: u32,
        prepare: impl FnOnce() -> Result<Job, RenderError>,
    ) -> Result<&Job, RenderError> {
        let kept = match (self.is_for(buffers, count), self.0.take()) {
            (true, Some(kept)) => kept,
            _ => (buffers.iter().copied().cloned().collect(), count, prepare()?),
        };
        Ok(&self.0.insert(kept).2)
    }

    pub(super) fn size(&self) -> u64 {
        self.0.as_ref().map_or(0, |kept| kept.2.scratch_bytes())
    }
}

/// A shader with its recent bind groups.
#[derive(Debug)]
pub(super) struct Pass {
    pub(super) kernel: Kernel,
    bindings: Vec<(Vec<Buffer>, Option<TextureView>, BindGroup)>,
}

/// A pass with its resources.
pub(super) struct Bound<'a>(&'a Kernel, BindGroup);

impl Pass {
    pub(super) fn new(device: &Device, cache: Option<&wgpu::PipelineCache>, shader: &'static Shader) -> Self {
        Self::of(Kernel::new(device, cache, shader))
    }

    pub(super) fn of(kernel: Kernel) -> Self {
        Self { kernel, bindings: Vec::new() }
    }

    /// Lets go of buffers that were replaced.
    pub(super) fn forget(&mut self) {
        self.bindings.clear();
    }

    pub(super) fn bind(&mut self, buffers: &[(&str, &Buffer)], target: Option<&TextureView>) -> Bound<'_> {
        let given = || buffers.iter().map(|&(_, buffer)| buffer);
        let kept = self.bindings.iter().find(|kept| kept.0.iter().eq(given()) && kept.1.as_ref() == target);
        let bind_group: BindGroup = kept.map(|kept| kept.2.clone()).unwrap_or_else(|| {
            let bind_group: BindGroup = self.kernel.bind(buffers, target);
            self.bindings.truncate(KEPT_BINDINGS - 1);
            self.bindings.insert(0, (given().cloned().collect(), target.cloned(), bind_group.clone()));
            bind_group
        });
        Bound(&self.kernel, bind_group)
    }
}

pub(super) enum Command {
    Dispatch(Dispatch),
    /// A stage has written this buffer.
    Output(Stage, Buffer),
}

pub(super) struct Commands {
    pub(super) list: Vec<Command>,
    pub(super) uniforms: Buffer,
    bytes: Vec<u8>,
}

impl Commands {
    /// `uniforms` must have room for every [`frame`](Self::frame).
    pub(super) fn new(uniforms: Buffer) -> Self {
        Self { list: Vec::new(), uniforms, bytes: Vec::new() }
    }

    /// Sets the uniform of the dispatches that follow.
    pub(super) fn frame(&mut self, frame: &Frame) {
        self.uniform(frame);
    }

    /// Likewise for a shader with a uniform of its own. It takes one slot.
    pub(super) fn uniform<T: bytemuck::Pod>(&mut self, value: &T) {
        self.bytes.extend_from_slice(bytemuck::bytes_of(value));
        self.bytes.resize(self.bytes.len().next_multiple_of(UNIFORM_STRIDE as usize), 0);
    }

    /// How many uniform slots are taken.
    pub(super) fn slots(&self) -> u32 {
        self.bytes.len() as u32 / UNIFORM_STRIDE
    }

    pub(super) fn dispatch(
        &mut self,
        Bound(kernel, group): &Bound<'_>,
        entry: &'static str,
        switches: &Switches,
        groups: [u32; 2],
    ) {
        let uniform: u32 = self.slots() - 1;
        self.list.push(Command::Dispatch(kernel.dispatch(entry, switches, group, uniform, groups)));
    }

    pub(super) fn stage(&mut self, stage: Stage, job: &Job, output: &Buffer) {
        self.job(job);
        self.list.push(Command::Output(stage, output.clone()));
    }

    pub(super) fn job(&mut self, job: &Job) {
        self.list.extend(job.dispatches.iter().cloned().map(Command::Dispatch));
    }

    pub(super) fn dispatches(&self) -> impl Iterator<Item = &Dispatch> {
        self.list
            .iter()
            .filter_map(|command| if let Command::Dispatch(dispatch) = command { Some(dispatch) } else { None })
    }

    pub(super) fn upload(&self) -> Write<'_> {
        Write { buffer: self.uniforms.clone(), offset: 0, data: Data::of(&self.bytes) }
    }
}
