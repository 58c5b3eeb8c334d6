//! One front for both back ends.

use std::io::Write;

use image::RgbaImage;
use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::Point;
use inkfold_encoding::threads::Threads;

use crate::cpu::CpuRenderer;
#[cfg(feature = "gpu")]
use crate::gpu::GpuRenderer;
use crate::png::{Compressor, PngWriter, Strip, strip_rows};
use crate::spares::Spares;
use crate::{CancelToken, PngOptions, Region, RenderError, RenderParams, pixels};

/// The most that [`Renderer::write_png`] draws at a time, in bytes.
const PNG_BAND_BYTES: u32 = 64 << 20;
/// The CPU holds all lines of a band at once, so it takes a band for so much of a scene.
const PNG_BAND_SCENE_BYTES: usize = 8 << 20;
const MOST_BANDS_FOR_A_SCENE: usize = 4;

/// What draws the picture.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Backend {
    /// Whichever is expected to finish first, counting a GPU's start. Never a software adapter.
    #[default]
    Auto,
    /// The CPU, which gives the same bytes on every machine.
    Cpu,
    /// Any graphics adapter, even a software one.
    Gpu,
}

#[derive(Debug)]
enum Engine {
    Cpu(Box<CpuRenderer>),
    #[cfg(feature = "gpu")]
    Gpu(Box<GpuRenderer>),
    #[cfg(feature = "gpu")]
    Auto(Box<crate::auto::Chooser>),
}

/// Draws scenes into memory, on either back end.
///
/// To draw into a texture on your own device, use `gpu::GpuRenderer`. To choose the CPU's threads,
/// make one of these [`from`](From) a [`CpuRenderer`].
#[derive(Debug)]
pub struct Renderer(Engine);

impl From<CpuRenderer> for Renderer {
    fn from(renderer: CpuRenderer) -> Self {
        Self(Engine::Cpu(renderer.into()))
    }
}

#[cfg(feature = "gpu")]
impl From<GpuRenderer> for Renderer {
    fn from(renderer: GpuRenderer) -> Self {
        Self(Engine::Gpu(renderer.into()))
    }
}

impl Renderer {
    /// # Errors
    /// For [`Backend::Gpu`] only, where there is no adapter.
    pub fn new(backend: Backend) -> Result<Self, RenderError> {
        match backend {
            #[cfg(feature = "gpu")]
            Backend::Auto => Ok(Self(Engine::Auto(Box::default()))),
            #[cfg(feature = "gpu")]
            Backend::Gpu => GpuRenderer::open().map(Self::from),
            #[cfg(not(feature = "gpu"))]
            Backend::Gpu => Err(RenderError::NoGpu("inkfold was built without its `gpu` feature".to_owned())),
            _ => Ok(CpuRenderer::new().into()),
        }
    }

    /// The token that cancels its renders.
    pub fn cancel_token(&self) -> CancelToken {
        match &self.0 {
            Engine::Cpu(cpu) => cpu.cancel_token(),
            #[cfg(feature = "gpu")]
            Engine::Gpu(gpu) => gpu.cancel_token(),
            #[cfg(feature = "gpu")]
            Engine::Auto(chooser) => chooser.cpu.cancel_token(),
        }
    }

    /// Obeys `token` instead of its own, so that one token can stop several renderers.
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        match &mut self.0 {
            Engine::Cpu(cpu) => cpu.set_cancel_token(token),
            #[cfg(feature = "gpu")]
            Engine::Gpu(gpu) => gpu.set_cancel_token(token),
            #[cfg(feature = "gpu")]
            Engine::Auto(chooser) => chooser.cpu.set_cancel_token(token),
        }
    }

    /// Draws the region into an image with straight alpha.
    ///
    /// # Errors
    /// If the scene or the parameters are at fault, or the device fails.
    pub fn render(&mut self, scene: &Scene, params: &RenderParams) -> Result<RgbaImage, RenderError> {
        pixels::straight_image(params.checked_region()?, |pixels| self.render_into(scene, params, pixels))
    }

    /// Draws the region into `pixels` as premultiplied RGBA8, row by row.
    ///
    /// # Errors
    /// As for [`render`](Self::render), or if `pixels` is not the size of the region.
    pub fn render_into(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        self.choose(scene, params)?;
        self.draw(scene, params, pixels)
    }

    /// Draws only the region, the damage, into `pixels`, which hold the whole image as
    /// [`render_into`](Self::render_into) left it.
    ///
    /// # Errors
    /// As for [`render`](Self::render), or if `pixels` is not the size of the image.
    pub fn repair(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        let height: u32 = params.checked_region()?.height;
        pixels::check_buffer(pixels, params.whole())?;
        self.render_bands(scene, params, height, |band, drawn| {
            pixels::paste((drawn, band.width as usize * 4, band), pixels, params.whole());
            Ok(())
        })
    }

    /// The topmost id under each of `points`, which are in the image's pixels.
    ///
    /// It is true to fill rules, strokes, dashes, clips and depths. Paint makes no difference, so a
    /// transparent shape can be picked; nor do masks. A draw with no id has that of the innermost clip,
    /// layer or placement that has one, and with none at all hides nothing. A filtered part is one draw,
    /// with the shape of its box. A point outside the region finds nothing.
    ///
    /// # Errors
    /// As for [`render`](Self::render).
    pub fn pick(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        points: &[Point],
    ) -> Result<Vec<Option<u32>>, RenderError> {
        match &mut self.0 {
            Engine::Cpu(cpu) => cpu.pick(scene, params, points),
            #[cfg(feature = "gpu")]
            Engine::Gpu(gpu) => gpu.pick(scene, params, points),
            #[cfg(feature = "gpu")]
            Engine::Auto(chooser) => chooser.cpu.pick(scene, params, points),
        }
    }

    /// Draws the region from the top, `rows` at a time, so that memory follows the band and not the
    /// image. `take` gets each band's place and its premultiplied RGBA8.
    ///
    /// # Errors
    /// As for [`render`](Self::render), or the first that `take` returns.
    pub fn render_bands(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        rows: u32,
        mut take: impl FnMut(Region, &mut [u8]) -> Result<(), RenderError>,
    ) -> Result<(), RenderError> {
        let region: Region = params.checked_region()?;
        self.choose(scene, params)?;
        let mut pixels: Vec<u8> = Vec::new();
        region.pieces(region.width, rows.max(1)).try_for_each(|band| {
            pixels.resize(pixels::byte_size(band)?, 0);
            self.draw(scene, &params.with_region(band), &mut pixels)?;
            take(band, &mut pixels)
        })
    }

    /// Draws the region band by band, and writes it as an sRGB PNG.
    ///
    /// # Errors
    /// As for [`render`](Self::render), or if writing fails. Some of the file may be written by then.
    pub fn write_png(&mut self, scene: &Scene, params: &RenderParams, output: impl Write) -> Result<(), RenderError> {
        self.write_png_with(scene, params, PngOptions::default(), output)
    }

    /// As [`write_png`](Self::write_png), with a choice of compression and a density.
    ///
    /// # Errors
    /// As for [`write_png`](Self::write_png).
    pub fn write_png_with(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        options: PngOptions,
        output: impl Write,
    ) -> Result<(), RenderError> {
        let region: Region = params.checked_region()?;
        scene.check()?;
        self.choose(scene, params)?;
        let (rows, compressors): (u32, Spares<Compressor>) = (strip_rows(region.width), Spares::default());
        let compress = |strip: &mut [u8]| -> Strip {
            compressors.lend(|| Compressor::new(region.width, options.compression), |own| own.compress(strip))
        };
        let (mut writer, mut pixels): (PngWriter<_>, Vec<u8>) = (PngWriter::new(output, region, options)?, Vec::new());
        let fewest_bands: usize =
            if self.drawing_cpu().is_some() { scene.byte_size() / PNG_BAND_SCENE_BYTES } else { 1 };
        let tallest: u32 = region.height.div_ceil(fewest_bands.clamp(1, MOST_BANDS_FOR_A_SCENE) as u32);
        for band in region.pieces(region.width, tallest.min(PNG_BAND_BYTES / 4 / region.width).next_multiple_of(rows)) {
            let params: RenderParams = params.with_region(band);
            let strips: Vec<Strip> = match self.drawing_cpu() {
                Some(cpu) => cpu.map_strips(scene, &params, rows, compress)?,
                None => {
                    pixels.resize(pixels::byte_size(band)?, 0);
                    self.draw(scene, &params, &mut pixels)?;
                    let strips = pixels.chunks_mut(rows as usize * band.width as usize * 4);
                    Threads::Current.map(band.area() / 64, strips, compress)
                }
            };
            strips.into_iter().try_for_each(|strip| writer.add(strip))?;
        }
        Ok(writer.finish()?)
    }

    /// The CPU, if it is what draws.
    fn drawing_cpu(&mut self) -> Option<&mut CpuRenderer> {
        match &mut self.0 {
            Engine::Cpu(cpu) => Some(cpu),
            #[cfg(feature = "gpu")]
            Engine::Gpu(_) => None,
            #[cfg(feature = "gpu")]
            Engine::Auto(chooser) => (!chooser.on_gpu).then_some(&mut chooser.cpu),
        }
    }

    #[cfg_attr(not(feature = "gpu"), expect(unused_variables, reason = "there is nothing to choose"))]
    fn choose(&mut self, scene: &Scene, params: &RenderParams) -> Result<(), RenderError> {
        #[cfg(feature = "gpu")]
        if let Engine::Auto(chooser) = &mut self.0 {
            chooser.choose(scene, params)?;
        }
        Ok(())
    }

    fn draw(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        match &mut self.0 {
            Engine::Cpu(cpu) => cpu.render_into(scene, params, pixels),
            #[cfg(feature = "gpu")]
            Engine::Gpu(gpu) => gpu.render_into(scene, params, pixels),
            #[cfg(feature = "gpu")]
            Engine::Auto(chooser) => chooser.draw(scene, params, pixels),
        }
    }
}
