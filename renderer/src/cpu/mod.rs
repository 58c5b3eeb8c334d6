//! The CPU back end: SIMD chosen at run time, on any number of threads, with the same bytes on all.
//!
//! A frame has two parallel phases. First, stretches of the paint order are flattened into lines,
//! filed by *band* of eight rows. Then each band is drawn on its own. A vector holds one *column*
//! of a band, so winding passes from pixel to pixel by a plain addition.

mod area;
mod band;
mod blend;
mod boxes;
mod coverage;
mod gradient;
mod layer;
pub(crate) mod mix;
mod order;
mod pick;
mod picture;
mod placement;
mod plan;
mod prepare;
mod repeats;
mod rows;
mod runs;
mod samples;
mod shadow;
mod surfaces;
mod trace;

use std::num::NonZeroUsize;

pub use fearless_simd::Level as SimdLevel;
use image::RgbaImage;
use inkfold_encoding::Scene;
use inkfold_encoding::layout::Layout;
use inkfold_encoding::threads::Threads;

use self::band::{Band, BandPainter};
use self::order::PaintOrder;
use self::pick::PickIndex;
use self::prepare::{Prepared, Sources};
use self::surfaces::Gallery;
pub(crate) use self::surfaces::Workshop;
use crate::magnify::HostLines;
use crate::offscreen::{Manner, Pictures, Surface};
use crate::spares::Spares;
use crate::{CancelToken, Limits, Region, RenderError, RenderParams, pixels};

/// Rows in a band, and lanes in a column.
const BAND: usize = 8;
/// Stretches of the paint order for each thread, so that uneven ones even out.
const STRETCHES_PER_THREAD: usize = 3;
/// About what a thread takes to draw and compress strips: so much, and so much for each column.
const STRIP_THREAD_BYTES: [u64; 2] = [3 << 18, 500];
/// The most for all threads together.
const MOST_STRIP_BYTES: u64 = 256 << 20;
/// Segments whose memory makes that of one more such thread negligible.
const STRIP_THREAD_WORK: u64 = 128_000;

/// The memory of a larger frame than this, in segments, is let go once a far smaller one follows.
const NEGLIGIBLE_WORK: u64 = 1 << 19;

/// A region whose surfaces have more texels than this is drawn in halves.
const MOST_TEXELS: u64 = 1 << 25;
/// So is one for which a filter holds more at once, unless it is so small that the filter's reach is the cause.
const MOST_FILTER_BYTES: u64 = 160 << 20;
const SMALL_REGION: u64 = 1 << 20;
/// So is one for which a band's open layers may hold more columns than this.
const MOST_LAYER_COLUMNS: u64 = 1 << 22;

/// Draws scenes without a GPU. It keeps its memory from frame to frame.
#[derive(Debug)]
pub struct CpuRenderer {
    workshop: Workshop,
    layout: Layout,
    /// For the layout, once anything has been picked in it.
    pick_index: Option<PickIndex>,
    order: PaintOrder,
    stretches: Vec<Prepared>,
    painters: Spares<BandPainter>,
    /// Of any frame that this memory has served.
    most_work: u64,
}

impl Default for CpuRenderer {
    fn default() -> Self {
        Self::in_workshop(Workshop::default())
    }
}

impl CpuRenderer {
    /// A renderer that works on the current rayon pool, with the best SIMD level there is.
    pub fn new() -> Self {
        Self::default()
    }

    fn in_workshop(workshop: Workshop) -> Self {
        let (layout, order, stretches, painters, most_work) = Default::default();
        Self { workshop, layout, pick_index: None, order, stretches, painters, most_work }
    }

    /// Works on so many threads, of which the caller's is one and the others are its own.
    ///
    /// # Errors
    /// If the threads cannot be started.
    pub fn with_threads(mut self, count: NonZeroUsize) -> Result<Self, RenderError> {
        self.workshop.threads = Threads::new(count)?;
        Ok(self)
    }

    /// Uses another SIMD level, which changes only the speed.
    #[must_use]
    pub fn with_simd_level(mut self, level: SimdLevel) -> Self {
        self.workshop.level = level;
        self
    }

    /// The token that cancels its renders.
    pub fn cancel_token(&self) -> CancelToken {
        self.workshop.cancel.clone()
    }

    /// Obeys `token` instead of its own, so that one token can stop several renderers.
    pub fn set_cancel_token(&mut self, token: CancelToken) {
        self.workshop.cancel = token;
    }

    /// Draws the region into an image with straight alpha.
    ///
    /// # Errors
    /// If the scene or the parameters are at fault.
    pub fn render_to_image(&mut self, scene: &Scene, params: &RenderParams) -> Result<RgbaImage, RenderError> {
        pixels::straight_image(params.checked_region()?, |pixels| self.render_into(scene, params, pixels))
    }

    /// Draws the region into `pixels` as premultiplied RGBA8, row by row.
    ///
    /// # Errors
    /// If the scene or the parameters are at fault, or `pixels` is not the size of the region.
    pub fn render_into(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        pixels::check_buffer(pixels, params.checked_region()?)?;
        self.frame(|renderer| renderer.draw(scene, params, pixels))
    }

    /// Draws the region in strips of so many `rows`, and gives each to `map` while it is in the cache.
    pub(crate) fn map_strips<T: Send>(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        rows: u32,
        map: impl Fn(&mut [u8]) -> T + Sync,
    ) -> Result<Vec<T>, RenderError> {
        let region: Region = params.checked_region()?;
        self.frame(|renderer| {
            let (threads, area): (Threads, u64) = (renderer.threads().clone(), region.area());
            let Some(gallery) = renderer.prepare(scene, params)? else {
                let mut pixels: Vec<u8> = pixels::allocate(region)?;
                renderer.draw(scene, params, &mut pixels)?;
                let strips = pixels.chunks_mut(rows as usize * region.width as usize * 4);
                return Ok(threads.map(area, strips, &map));
            };
            // The threads take no more memory than the whole image would.
            let each: u64 = STRIP_THREAD_BYTES[0] + STRIP_THREAD_BYTES[1] * u64::from(region.width);
            let image_bytes: u64 = 4 * u64::from(params.width) * u64::from(params.height);
            let affordable: u64 =
                (image_bytes / each).max(renderer.order.work() / STRIP_THREAD_WORK).min(MOST_STRIP_BYTES / each);
            let count: usize =
                if affordable > 1 { threads.worth(area + renderer.order.work()).min(affordable as usize) } else { 1 };
            let buffers: Spares<Vec<u8>> = Spares::default();
            threads.share_out(count, region.pieces(region.width, rows), |strip| {
                buffers.lend(Vec::new, |pixels| {
                    pixels.resize(strip.width as usize * strip.height as usize * 4, 0);
                    Band::split(region, strip, pixels)
                        .into_iter()
                        .try_for_each(|band| renderer.paint(&gallery, params, band))?;
                    Ok(map(pixels))
                })
            })
        })
    }

    /// Runs `draw`, and keeps the right memory after it.
    fn frame<T>(&mut self, draw: impl FnOnce(&mut Self) -> Result<T, RenderError>) -> Result<T, RenderError> {
        self.workshop.end_frame();
        let drawn: T = draw(self)?;
        self.most_work = self.most_work.max(self.order.work());
        if self.most_work > NEGLIGIBLE_WORK + 16 * self.order.work() {
            (self.order, self.stretches, self.painters, self.most_work) = Default::default();
        }
        Ok(drawn)
    }

    fn draw(&mut self, scene: &Scene, params: &RenderParams, pixels: &mut [u8]) -> Result<(), RenderError> {
        let region: Region = params.checked_region()?;
        let Some(gallery) = self.prepare(scene, params)? else {
            return params.halves().into_iter().flatten().try_for_each(|params| {
                let half: Region = params.checked_region()?;
                let mut drawn: Vec<u8> = pixels::allocate(half)?;
                self.draw(scene, &params, &mut drawn)?;
                pixels::paste((&drawn, half.width as usize * 4, half), pixels, region);
                Ok(())
            });
        };
        let count: usize = self.threads().worth(self.order.work() + region.area() / self.order.pixels_for_a_segment());
        self.threads()
            .share_out(count, Band::split(region, region, pixels), |band| self.paint(&gallery, params, band))
            .map(drop)
    }

    /// The first phase.
    /// `None` if the region's surfaces or layers are so large that it must be drawn in halves.
    fn prepare(&mut self, scene: &Scene, params: &RenderParams) -> Result<Option<Gallery>, RenderError> {
        let region: Region = params.checked_region()?;
        self.layout(scene, &params.limits)?;
        let is_lean =
            |surface: &Surface| !matches!(surface, Surface::Filtered(plan, _) if plan.peak_bytes > MOST_FILTER_BYTES);
        let fits = |Pictures { surfaces, .. }: &Pictures| {
            surfaces.iter().map(Surface::area).sum::<u64>() <= MOST_TEXELS
                && (region.area() <= SMALL_REGION || surfaces.iter().all(is_lean))
        };
        let plan = |frugal: bool| Pictures::plan(scene, &self.layout, params, Manner { frugal, on_sheets: false });
        let pictures: Result<Pictures, RenderError> = plan(false).ok().filter(fits).map_or_else(|| plan(true), Ok);
        let is_deep: bool = u64::from(self.layout.layer_depth) * u64::from(region.width) > MOST_LAYER_COLUMNS;
        if params.halves().is_some() && (is_deep || Pictures::calls_for_halves(&pictures, fits)) {
            return Ok(None);
        }
        let gallery: Gallery = self.workshop.gallery(pictures?)?;
        self.order.update(scene, &self.layout, params, false, &self.workshop.threads);
        let threads: usize = self.threads().worth(self.order.work());
        let count: usize = if threads == 1 { 1 } else { threads * STRETCHES_PER_THREAD };
        self.stretches.resize_with(count, Prepared::default);

        let Self { workshop, layout, order, stretches, .. } = self;
        let sources = Sources { scene, layout, order, pictures: &gallery.pictures, host_lines: &HostLines::default() };
        let prepare = |(index, stretch): (usize, &mut Prepared)| -> Result<(), RenderError> {
            stretch.prepare(workshop.level, sources, order.stretch(index, count), params, region, &workshop.cancel)
        };
        workshop.threads.share_out(threads, stretches.iter_mut().enumerate(), prepare)?;
        Ok(Some(gallery))
    }

    fn paint(&self, gallery: &Gallery, params: &RenderParams, band: Band<'_>) -> Result<(), RenderError> {
        self.workshop.cancel.check()?;
        let paint =
            |painter: &mut BandPainter| painter.paint(self.workshop.level, (&self.stretches, gallery), params, band);
        self.painters.lend(BandPainter::default, paint);
        Ok(())
    }

    pub(crate) fn threads(&self) -> &Threads {
        &self.workshop.threads
    }

    /// The layout of `scene`, which the next frame will reuse.
    pub(crate) fn layout(&mut self, scene: &Scene, limits: &Limits) -> Result<&Layout, RenderError> {
        self.workshop.cancel.check()?;
        let kept: Option<PickIndex> = self.pick_index.take();
        self.pick_index = if limits.lay_out(scene, &mut self.layout)? { None } else { kept };
        Ok(&self.layout)
    }
}
