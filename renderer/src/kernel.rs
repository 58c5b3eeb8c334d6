//! Compute pipelines, compiled when first used, with their resources bound by name.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use inkfold_encoding::passes::DISPATCH_WIDTH;
use inkfold_shaders::{Access, Binding, Shader};
use rayon::prelude::*;
use wgpu::{BindGroup, BindGroupLayout, Buffer, ComputePipeline, Device, TextureFormat};

use crate::RenderError;

/// The distance between uniforms that every device accepts. No uniform here is larger.
pub(crate) const UNIFORM_STRIDE: u32 = 256;

/// Values for a shader's `override` constants.
pub(crate) type Switches = [(&'static str, u32)];

/// A format of storage texture, with its name in WGSL.
pub(crate) type Storage = (TextureFormat, &'static str);

/// Those that paint can write. The first is the one that its source names.
pub(crate) const STORAGE_FORMATS: [Storage; 3] = [
    (TextureFormat::Rgba8Unorm, "rgba8unorm"),
    (TextureFormat::Bgra8Unorm, "bgra8unorm"),
    (TextureFormat::Rgba16Float, "rgba16float"),
];

/// A shader on a device.
#[derive(Debug)]
pub(crate) struct Kernel {
    module: Arc<Module>,
    pipelines: Mutex<Vec<Arc<Pipeline>>>,
}

#[derive(Debug)]
struct Module {
    device: Device,
    cache: Option<wgpu::PipelineCache>,
    shader: &'static Shader,
    target: Storage,
    layout: BindGroupLayout,
    parsed: OnceLock<wgpu::ShaderModule>,
}

#[derive(Debug)]
struct Pipeline {
    module: Arc<Module>,
    entry: &'static str,
    switches: Box<Switches>,
    compiled: OnceLock<ComputePipeline>,
}

/// One dispatch, ready to record.
#[derive(Clone, Debug)]
pub(crate) struct Dispatch {
    pub(crate) name: &'static str,
    pipeline: Arc<Pipeline>,
    bind_group: BindGroup,
    uniform: u32,
    groups: [u32; 2],
}

impl Dispatch {
    pub(crate) fn record(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.set_pipeline(self.pipeline.get());
        pass.set_bind_group(0, &self.bind_group, &[self.uniform * UNIFORM_STRIDE]);
        pass.dispatch_workgroups(self.groups[0], self.groups[1], 1);
    }
}

/// Compiles whatever `dispatches` still lack, side by side.
pub(crate) fn compile<'a>(dispatches: impl Iterator<Item = &'a Dispatch>) -> Result<(), RenderError> {
    let mut waiting: Vec<&Pipeline> =
        dispatches.map(|dispatch| &*dispatch.pipeline).filter(|pipeline| pipeline.compiled.get().is_none()).collect();
    if waiting.is_empty() {
        return Ok(());
    }
    // The longest first.
    waiting.sort_by_key(|&pipeline| {
        (std::cmp::Reverse(pipeline.module.shader.portable.len()), std::ptr::from_ref(pipeline))
    });
    waiting.dedup_by(|a, b| std::ptr::eq(*a, *b));
    waiting
        .into_par_iter()
        .with_max_len(1)
        .try_for_each(|pipeline| guarded(&pipeline.module.device, || Ok(pipeline.get())).map(drop))
}

/// At least `count` workgroups, in the rows that `dispatch.wgsl` expects.
pub(crate) fn linear(count: u32) -> [u32; 2] {
    [count.clamp(1, DISPATCH_WIDTH), count.div_ceil(DISPATCH_WIDTH).max(1)]
}

impl Kernel {
    pub(crate) fn new(device: &Device, cache: Option<&wgpu::PipelineCache>, shader: &'static Shader) -> Self {
        Self::with_target(device, cache, shader, STORAGE_FORMATS[0])
    }

    pub(crate) fn with_target(
        device: &Device,
        cache: Option<&wgpu::PipelineCache>,
        shader: &'static Shader,
        target: Storage,
    ) -> Self {
        let entry = |binding: &Binding| -> wgpu::BindGroupLayoutEntry {
            let buffer = |ty: wgpu::BufferBindingType| wgpu::BindingType::Buffer {
                ty,
                has_dynamic_offset: binding.access == Access::Uniform,
                min_binding_size: None,
            };
            let ty: wgpu::BindingType = match binding.access {
                Access::Uniform => buffer(wgpu::BufferBindingType::Uniform),
                Access::Read => buffer(wgpu::BufferBindingType::Storage { read_only: true }),
                Access::Write => buffer(wgpu::BufferBindingType::Storage { read_only: false }),
                Access::Texture => wgpu::BindingType::Texture {
                    sample_type: wgpu::TextureSampleType::Float { filterable: false },
                    view_dimension: wgpu::TextureViewDimension::D2,
                    multisampled: false,
                },
                Access::Target => wgpu::BindingType::StorageTexture {
                    access: wgpu::StorageTextureAccess::WriteOnly,
                    format: target.0,
                    view_dimension: wgpu::TextureViewDimension::D2,
                },
            };
            wgpu::BindGroupLayoutEntry {
                binding: binding.slot,
                visibility: wgpu::ShaderStages::COMPUTE,
                ty,
                count: None,
            }
        };
        let entries: Vec<wgpu::BindGroupLayoutEntry> = shader.bindings.iter().map(entry).collect();
        let layout: BindGroupLayout = device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: Some(shader.name), entries: &entries });
        let module =
            Module { device: device.clone(), cache: cache.cloned(), shader, target, layout, parsed: OnceLock::new() };
        Self { module: module.into(), pipelines: Mutex::default() }
    }

    /// # Panics
    /// If a resource of the shader is not given: a mistake in this crate.
    pub(crate) fn bind(&self, buffers: &[(&str, &Buffer)], target: Option<&wgpu::TextureView>) -> BindGroup {
        let Module { device, shader, layout, .. } = &*self.module;
        let limit: u64 = binding_limit(device);
        let entry = |binding: &Binding| -> Option<wgpu::BindGroupEntry<'_>> {
            let resource: wgpu::BindingResource<'_> = if matches!(binding.access, Access::Target | Access::Texture) {
                wgpu::BindingResource::TextureView(target?)
            } else {
                let &(_, buffer) = buffers.iter().find(|(name, _)| *name == binding.name)?;
                let size: u64 = if binding.access == Access::Uniform { UNIFORM_STRIDE.into() } else { limit };
                wgpu::BindingResource::Buffer(wgpu::BufferBinding {
                    buffer,
                    offset: 0,
                    size: wgpu::BufferSize::new(size.min(buffer.size() & !3)),
                })
            };
            Some(wgpu::BindGroupEntry { binding: binding.slot, resource })
        };
        let given =
            |binding: &Binding| entry(binding).unwrap_or_else(|| panic!("{} lacks {}", shader.name, binding.name));
        let entries: Vec<wgpu::BindGroupEntry<'_>> = shader.bindings.iter().map(given).collect();
        let label: Option<&str> = Some(shader.name);
        device.create_bind_group(&wgpu::BindGroupDescriptor { label, layout, entries: &entries })
    }

    pub(crate) fn dispatch(
        &self,
        entry: &'static str,
        switches: &Switches,
        bind_group: &BindGroup,
        uniform: u32,
        groups: [u32; 2],
    ) -> Dispatch {
        let mut pipelines = self.pipelines.lock().unwrap_or_else(PoisonError::into_inner);
        let known = pipelines.iter().find(|known| known.entry == entry && *known.switches == *switches).cloned();
        let pipeline: Arc<Pipeline> = known.unwrap_or_else(|| {
            let new =
                Pipeline { module: self.module.clone(), entry, switches: switches.into(), compiled: OnceLock::new() };
            pipelines.push_mut(new.into()).clone()
        });
        Dispatch { name: self.module.shader.name, pipeline, bind_group: bind_group.clone(), uniform, groups }
    }
}

impl Pipeline {
    fn get(&self) -> &ComputePipeline {
        self.compiled.get_or_init(|| {
            let Module { device, cache, shader, layout, parsed, .. } = &*self.module;
            let label: Option<&str> = Some(shader.name);
            let layout: wgpu::PipelineLayout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
                label,
                bind_group_layouts: &[Some(layout)],
                immediate_size: 0,
            });
            let constants: Vec<(&str, f64)> =
                self.switches.iter().map(|&(name, value)| (name, f64::from(value))).collect();
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label,
                layout: Some(&layout),
                module: parsed.get_or_init(|| self.module.parse()),
                entry_point: Some(self.entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    constants: &constants,
                    zero_initialize_workgroup_memory: false,
                },
                cache: cache.as_ref(),
            })
        })
    }
}

impl Module {
    fn parse(&self) -> wgpu::ShaderModule {
        let subgroups: bool = self.device.features().contains(wgpu::Features::SUBGROUP);
        let source: &str = if subgroups { self.shader.with_subgroups } else { self.shader.portable };
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(self.shader.name),
            source: wgpu::ShaderSource::Wgsl(source.replace(STORAGE_FORMATS[0].1, self.target.1).into()),
        };
        let checks = wgpu::ShaderRuntimeChecks {
            force_loop_bounding: false,
            int_div_checks: false,
            ..wgpu::ShaderRuntimeChecks::checked()
        };
        // SAFETY: Bounds checks stay on. Every loop of these shaders counts up to a finite bound,
        // halves a span or clears a bit, and every integer divisor is a constant or at least 1.
        unsafe { self.device.create_shader_module_trusted(descriptor, checks) }
    }
}

/// The largest storage buffer that `device` can bind whole.
pub(crate) fn binding_limit(device: &Device) -> u64 {
    let limits: wgpu::Limits = device.limits();
    // Shaders index bytes in 32 bits on some back ends.
    limits.max_storage_buffer_binding_size.min(limits.max_buffer_size).min(i32::MAX as u64) & !0xff
}

pub(crate) fn storage_buffer(device: &Device, what: &'static str, size: u64) -> Result<Buffer, RenderError> {
    let (size, limit): (u64, u64) = (size.max(1).next_multiple_of(UNIFORM_STRIDE.into()), binding_limit(device));
    if size > limit {
        return Err(RenderError::TooLarge { what, needed: size, limit });
    }
    let usage = wgpu::BufferUsages::STORAGE
        | wgpu::BufferUsages::UNIFORM
        | wgpu::BufferUsages::COPY_SRC
        | wgpu::BufferUsages::COPY_DST;
    Ok(device.create_buffer(&wgpu::BufferDescriptor { label: Some(what), size, usage, mapped_at_creation: false }))
}

/// Runs `work`, and returns any error that it raises on the device, where wgpu would panic.
pub(crate) fn guarded<T>(device: &Device, work: impl FnOnce() -> Result<T, RenderError>) -> Result<T, RenderError> {
    let filters = [wgpu::ErrorFilter::Validation, wgpu::ErrorFilter::Internal, wgpu::ErrorFilter::OutOfMemory];
    let scopes: [wgpu::ErrorScopeGuard; 3] = filters.map(|filter| device.push_error_scope(filter));
    let result: Result<T, RenderError> = work();
    let mut first: Option<wgpu::Error> = None;
    for scope in scopes.into_iter().rev() {
        first = first.or(pollster::block_on(scope.pop()));
    }
    match (first, result) {
        (Some(error @ wgpu::Error::OutOfMemory { .. }), _) | (Some(error), Ok(_)) => {
            Err(RenderError::Device(error.to_string()))
        }
        (_, result) => result,
    }
}
