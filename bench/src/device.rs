//! The device that the renderers share.

use inkfold::gpu::{find_adapter, open_device};
use inkfold::wgpu::{self, Device, Queue, TextureUsages, TextureView};

pub(crate) struct Gpu {
    pub(crate) device: Device,
    pub(crate) queue: Queue,
}

impl Gpu {
    pub(crate) fn open() -> anyhow::Result<Self> {
        let (device, queue): (Device, Queue) = open_device(&find_adapter()?)?;
        let info: wgpu::AdapterInfo = device.adapter_info();
        eprintln!("{}, {}, driver {}", info.name, info.backend, info.driver_info);
        Ok(Self { device, queue })
    }

    pub(crate) fn wait(&self) -> anyhow::Result<()> {
        Ok(self.device.poll(wgpu::PollType::wait_indefinitely()).map(drop)?)
    }

    /// The memory of all buffers and textures on the device.
    pub(crate) fn allocated_mib(&self) -> anyhow::Result<f64> {
        let report = self.device.generate_allocator_report().ok_or(anyhow::anyhow!("the device reports no memory"))?;
        Ok(report.total_allocated_bytes as f64 / f64::from(1 << 20))
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    /// `copy` fills a buffer of `size` bytes.
    pub(crate) fn read(
        &self,
        size: u64,
        copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> anyhow::Result<Vec<u8>> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder: wgpu::CommandEncoder = self.encoder();
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        buffer.map_async(wgpu::MapMode::Read, .., drop);
        self.wait()?;
        Ok(crate::check::copy(&buffer.get_mapped_range(..)?))
    }

    pub(crate) fn pixels(&self, view: &TextureView) -> anyhow::Result<Vec<u8>> {
        let texture: &wgpu::Texture = view.texture();
        let stride: u32 = (texture.width() * 4).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(stride), rows_per_image: None };
        let padded: Vec<u8> = self.read(u64::from(stride * texture.height()), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        })?;
        if stride == texture.width() * 4 {
            return Ok(padded);
        }
        Ok(padded.chunks(stride as usize).map(|row| &row[..texture.width() as usize * 4]).collect::<Vec<_>>().concat())
    }

    pub(crate) fn target(&self, [width, height]: [u32; 2], usage: TextureUsages) -> TextureView {
        let texture: wgpu::Texture = self.device.create_texture(&wgpu::TextureDescriptor {
            label: None,
            size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
            mip_level_count: 1,
            sample_count: 1,
            dimension: wgpu::TextureDimension::D2,
            format: wgpu::TextureFormat::Rgba8Unorm,
            usage: usage | TextureUsages::COPY_SRC,
            view_formats: &[],
        });
        texture.create_view(&wgpu::TextureViewDescriptor::default())
    }
}
