//! Opens a device, for programs that have none of their own.

use wgpu::{Adapter, Device, Features, Queue};

use crate::RenderError;

/// The best adapter there is, which may be a software one. wgpu's `WGPU_BACKEND` and
/// `WGPU_POWER_PREF` environment variables are obeyed.
///
/// # Errors
/// If there is none.
pub fn find_adapter() -> Result<Adapter, RenderError> {
    // OpenGL is left out: it is slow to probe, and often lacks compute shaders.
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    (descriptor.backends, descriptor.flags) = (wgpu::Backends::PRIMARY, wgpu::InstanceFlags::empty());
    let power_preference = wgpu::PowerPreference::from_env().unwrap_or(wgpu::PowerPreference::HighPerformance);
    let options = wgpu::RequestAdapterOptions { power_preference, ..wgpu::RequestAdapterOptions::default() };
    pollster::block_on(wgpu::Instance::new(descriptor.with_env()).request_adapter(&options))
        .map_err(|_| RenderError::NoGpu("found no Vulkan, Metal or Direct3D 12 adapter".to_owned()))
}

/// A device with the adapter's largest buffers, and the optional features that inkfold can use.
///
/// # Errors
/// If the adapter refuses.
pub fn open_device(adapter: &Adapter) -> Result<(Device, Queue), RenderError> {
    pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        label: Some("inkfold"),
        required_features: adapter.features() & (Features::SUBGROUP | Features::TIMESTAMP_QUERY),
        required_limits: adapter.limits(),
        ..wgpu::DeviceDescriptor::default()
    }))
    .map_err(|error| RenderError::NoGpu(error.to_string()))
}

/// Names the first limit that is too low for the shaders, which wgpu would report only piecemeal.
pub(super) fn check_limits(device: &Device) -> Result<(), RenderError> {
    let (own, default): (wgpu::Limits, wgpu::Limits) = (device.limits(), wgpu::Limits::defaults());
    macro_rules! check {
        ($($name:ident),*) => {$(
            if own.$name < default.$name {
                return Err(RenderError::DeviceLimit { name: stringify!($name), allowed: own.$name, needed: default.$name });
            }
        )*};
    }
    check!(max_storage_buffers_per_shader_stage, max_compute_invocations_per_workgroup, max_compute_workgroup_size_x);
    Ok(())
}
