//! Devices, renderers and comparisons that the tests share.

use std::sync::{LazyLock, Mutex, MutexGuard, PoisonError};

use inkfold::cpu::CpuRenderer;
use inkfold::gpu::{GpuRenderer, find_adapter, open_device};
use inkfold::kurbo::{Affine, Point, Shape};
use inkfold::peniko::{Color, Fill, ImageAlphaType, ImageBrush, ImageData, ImageFormat};
use inkfold::wgpu::util::DeviceExt;
use inkfold::{RenderError, RenderParams, Scene, wgpu};
use proptest::test_runner::{Config, RngSeed};

pub(crate) const RED: Color = Color::from_rgb8(255, 0, 0);
pub(crate) const GREEN: Color = Color::from_rgb8(0, 255, 0);
pub(crate) const BLUE: Color = Color::from_rgb8(0, 0, 255);

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(2), failure_persistence: None, max_shrink_iters: 64, ..Config::default() }
}

pub(crate) struct Gpu {
    pub(crate) device: wgpu::Device,
    pub(crate) queue: wgpu::Queue,
    renderer: Mutex<GpuRenderer>,
}

/// WebGPU's default limits, and no features.
pub(crate) static PLAIN: LazyLock<Gpu> = LazyLock::new(Gpu::plain);
/// With subgroups, where the adapter has them.
pub(crate) static FULL: LazyLock<Gpu> = LazyLock::new(|| Gpu::of(open_device(&find_adapter().unwrap()).unwrap()));

impl Gpu {
    pub(crate) fn plain() -> Self {
        Self::of(pollster::block_on(find_adapter().unwrap().request_device(&Default::default())).unwrap())
    }

    fn of((device, queue): (wgpu::Device, wgpu::Queue)) -> Self {
        Self { renderer: GpuRenderer::new(&device, &queue, None).unwrap().into(), device, queue }
    }

    pub(crate) fn renderer(&self) -> MutexGuard<'_, GpuRenderer> {
        self.renderer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn new_renderer(&self) -> GpuRenderer {
        GpuRenderer::new(&self.device, &self.queue, None).unwrap()
    }

    pub(crate) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub(crate) fn buffer<T: bytemuck::Pod>(&self, contents: &[T]) -> wgpu::Buffer {
        let usage = wgpu::BufferUsages::STORAGE | wgpu::BufferUsages::COPY_SRC;
        self.device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(contents),
            usage,
        })
    }

    pub(crate) fn download(&self, size: u64, copy: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer)) -> Vec<u8> {
        let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
        let buffer =
            self.device.create_buffer(&wgpu::BufferDescriptor { label: None, size, usage, mapped_at_creation: false });
        let mut encoder = self.encoder();
        copy(&mut encoder, &buffer);
        self.queue.submit([encoder.finish()]);
        let (sender, mapped) = std::sync::mpsc::channel();
        buffer.map_async(wgpu::MapMode::Read, .., move |result| sender.send(result).unwrap());
        self.device.poll(wgpu::PollType::wait_indefinitely()).unwrap();
        mapped.recv().unwrap().unwrap();
        buffer.get_mapped_range(..).unwrap().to_vec()
    }

    pub(crate) fn read<T: bytemuck::Pod>(&self, source: &wgpu::Buffer) -> Vec<T> {
        let bytes = self.download(source.size(), |encoder, buffer| {
            encoder.copy_buffer_to_buffer(source, 0, buffer, 0, source.size())
        });
        bytes.chunks_exact(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    }

    /// The texture's width must be a multiple of 64.
    pub(crate) fn picture(&self, texture: &wgpu::Texture) -> Picture {
        let layout =
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(texture.width() * 4), rows_per_image: None };
        let bytes = self.download(u64::from(texture.width() * texture.height() * 4), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        });
        Picture { width: texture.width() as usize, pixels: bytes.as_chunks().0.to_vec() }
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Backend {
    Cpu,
    Gpu,
}

impl Backend {
    pub(crate) fn try_draw(self, scene: &Scene, params: &RenderParams) -> Result<Picture, RenderError> {
        Picture::drawn(params, |pixels| match self {
            Self::Cpu => CpuRenderer::new().render_into(scene, params, pixels),
            Self::Gpu => PLAIN.renderer().render_into(scene, params, pixels),
        })
    }

    pub(crate) fn pick(self, scene: &Scene, params: &RenderParams, points: &[Point]) -> Vec<Option<u32>> {
        match self {
            Self::Cpu => CpuRenderer::new().pick(scene, params, points).unwrap(),
            Self::Gpu => PLAIN.renderer().pick(scene, params, points).unwrap(),
        }
    }

    pub(crate) fn draw(self, scene: &Scene, params: &RenderParams) -> Picture {
        self.try_draw(scene, params).unwrap()
    }
}

/// Premultiplied.
#[derive(Clone, PartialEq)]
pub(crate) struct Picture {
    pub(crate) width: usize,
    pub(crate) pixels: Vec<[u8; 4]>,
}

impl Picture {
    /// The pixels start out as a colour that no scene has, so that one left unwritten shows.
    pub(crate) fn drawn(
        params: &RenderParams,
        draw: impl FnOnce(&mut [u8]) -> Result<(), RenderError>,
    ) -> Result<Self, RenderError> {
        let region = params.checked_region()?;
        let mut pixels = vec![[255, 1, 255, 2]; region.width as usize * region.height as usize];
        draw(pixels.as_flattened_mut())?;
        Ok(Self { width: region.width as usize, pixels })
    }

    pub(crate) fn from_fn(width: usize, height: usize, pixel: impl Fn(usize, usize) -> [u8; 4]) -> Self {
        Self { width, pixels: (0..width * height).map(|index| pixel(index % width, index / width)).collect() }
    }

    pub(crate) fn at(&self, x: usize, y: usize) -> [u8; 4] {
        self.pixels[y * self.width + x]
    }

    pub(crate) fn crop(&self, x: u32, y: u32, width: u32, height: u32) -> Self {
        Self::from_fn(width as usize, height as usize, |across, down| self.at(x as usize + across, y as usize + down))
    }

    /// The greatest difference of any channel, for each pixel.
    pub(crate) fn differences(&self, other: &Self) -> Vec<u8> {
        assert_eq!((self.width, self.pixels.len()), (other.width, other.pixels.len()));
        let greatest =
            |(a, b): (&[u8; 4], &[u8; 4])| (0..4).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap();
        self.pixels.iter().zip(&other.pixels).map(greatest).collect()
    }

    #[track_caller]
    pub(crate) fn assert_within(&self, levels: u8, expected: &Self) {
        let (index, worst) =
            self.differences(expected).into_iter().enumerate().max_by_key(|&(_, levels)| levels).unwrap();
        let (x, y) = (index % self.width, index / self.width);
        assert!(worst <= levels, "({x}, {y}) is {:?}, not within {levels} of {:?}", self.at(x, y), expected.at(x, y));
    }

    /// The means of all 3 × 3 blocks.
    pub(crate) fn softened(&self) -> Self {
        Self::from_fn(self.width - 2, self.pixels.len() / self.width - 2, |x, y| {
            std::array::from_fn(|channel| {
                ((0..9).map(|near| u32::from(self.at(x + near % 3, y + near / 3)[channel])).sum::<u32>() / 9) as u8
            })
        })
    }
}

pub(crate) fn fill(scene: &mut Scene, color: Color, shape: impl Shape) -> inkfold::Drawn<'_> {
    scene.fill(Fill::NonZero, Affine::IDENTITY, color, None, &shape)
}

pub(crate) fn clip(scene: &mut Scene, shape: impl Shape) -> inkfold::Drawn<'_> {
    scene.push_clip(Fill::NonZero, Affine::IDENTITY, &shape)
}

/// From straight RGBA.
pub(crate) fn image(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> ImageBrush {
    let data: Vec<u8> = (0..width * height).flat_map(|index| pixel(index % width, index / width)).collect();
    ImageData { data: data.into(), format: ImageFormat::Rgba8, alpha_type: ImageAlphaType::Alpha, width, height }.into()
}

pub(crate) fn scene(draw: impl FnOnce(&mut Scene)) -> Scene {
    let mut scene = Scene::new();
    draw(&mut scene);
    scene
}

pub(crate) fn filled(shape: impl Shape) -> Scene {
    let mut scene = Scene::new();
    fill(&mut scene, Color::WHITE, shape);
    scene
}
