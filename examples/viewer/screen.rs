//! A window with a wgpu surface. Nothing here is particular to inkfold.

use std::sync::Arc;

use anyhow::Context;
use inkfold::wgpu::{self, CurrentSurfaceTexture, TextureFormat};
use winit::dpi::{LogicalSize, PhysicalSize};
use winit::event_loop::ActiveEventLoop;
use winit::window::Window;

pub(crate) struct Screen {
    pub(crate) window: Arc<Window>,
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    pub(crate) config: wgpu::SurfaceConfiguration,
    surface: wgpu::Surface<'static>,
}

impl Screen {
    pub(crate) fn open(events: &ActiveEventLoop) -> anyhow::Result<Self> {
        let attributes = Window::default_attributes().with_inner_size(LogicalSize::new(800, 600));
        let window: Arc<Window> = Arc::new(events.create_window(attributes)?);
        let display = Box::new(events.owned_display_handle());
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_with_display_handle_from_env(display));
        let surface: wgpu::Surface<'static> = instance.create_surface(window.clone())?;
        let wanted = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter: wgpu::Adapter = pollster::block_on(instance.request_adapter(&wanted))?;
        let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
        let mut config: wgpu::SurfaceConfiguration =
            surface.get_default_config(&adapter, 1, 1).context("the GPU cannot draw to this window")?;
        let is_8_bit = |format: &TextureFormat| -> bool {
            matches!(format.remove_srgb_suffix(), TextureFormat::Rgba8Unorm | TextureFormat::Bgra8Unorm)
        };
        config.format = surface.get_capabilities(&adapter).formats.into_iter().find(is_8_bit).unwrap_or(config.format);
        let mut screen = Self { window, device, queue, config, surface };
        screen.configure();
        Ok(screen)
    }

    pub(crate) fn configure(&mut self) {
        let PhysicalSize { width, height } = self.window.inner_size();
        (self.config.width, self.config.height) = (width.max(1), height.max(1));
        self.surface.configure(&self.device, &self.config);
        self.window.request_redraw();
    }

    /// `None` if this frame is to be skipped.
    pub(crate) fn next_texture(&mut self) -> anyhow::Result<Option<wgpu::SurfaceTexture>> {
        match self.surface.get_current_texture() {
            CurrentSurfaceTexture::Success(texture) | CurrentSurfaceTexture::Suboptimal(texture) => {
                return Ok(Some(texture));
            }
            CurrentSurfaceTexture::Outdated | CurrentSurfaceTexture::Timeout => self.configure(),
            CurrentSurfaceTexture::Occluded => {}
            CurrentSurfaceTexture::Lost | CurrentSurfaceTexture::Validation => anyhow::bail!("the surface was lost"),
        }
        Ok(None)
    }
}
