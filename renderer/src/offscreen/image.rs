//! Images on screen.
//!
//! A reduced image is first averaged down by a power of two on each axis, until a pixel spans at most
//! two texels. A tent as wide as the pixel does the rest, so every texel counts and nothing shimmers.

use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::peniko::{Extend, ImageAlphaType, ImageBrush, ImageData, ImageFormat, ImageQuality};
use inkfold_encoding::records::{MITCHELL, NEAREST, PAD, REFLECT, REPEAT, Sampler, TENT};
use inkfold_encoding::threads::Threads;

use super::{Planner, Shared, Sighting, Surface, opacity_of};
use crate::RenderError;
use crate::filter::{PixelRect, Pixmap};

/// Of an image with more texels than this, only what is in view is kept.
const MOST_WHOLE: u64 = 1 << 22;
/// That part is cut at multiples of this, so that it serves nearby views too.
const CUT: i64 = 256;
/// Moves pixels' centres, by this share of a pixel or a texel, off the edges between texels.
const NUDGE: f32 = 1.0 / 1024.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct ExcerptKey {
    /// The data's id and width, and whether it is BGRA and premultiplied.
    image: (u64, u32, [bool; 2]),
    /// The size that the whole is reduced to.
    pub(crate) size: [u32; 2],
    pub(crate) rect: PixelRect,
}

/// Some texels of an image at some scale.
#[derive(Debug)]
pub(crate) struct Excerpt {
    /// It has no data if it stands for a texture.
    pub(crate) image: ImageData,
    pub(crate) key: ExcerptKey,
}

impl Planner<'_> {
    pub(super) fn image(
        &mut self,
        ImageBrush { image, sampler: given }: &ImageBrush,
        seen: Sighting,
    ) -> Result<Sampler, RenderError> {
        let (sides, inverse): ([u32; 2], Affine) = ([image.width, image.height], seen.to_pixels.inverse());
        let [a, b, c, d, ..]: [f64; 6] = inverse.as_coeffs();
        let spans: [f64; 2] = [a.hypot(c), b.hypot(d)];
        let size: [u32; 2] =
            [0, 1].map(|axis| sides[axis].div_ceil(1 << (spans[axis].log2().ceil() - 1.0).clamp(0.0, 30.0) as u32));
        let shares: [f64; 2] = [0, 1].map(|axis| f64::from(size[axis]) / f64::from(sides[axis]));
        let to_texels: Affine = inverse.then_scale_non_uniform(shares[0], shares[1]);
        let extend: [u32; 2] = [given.x_extend, given.y_extend].map(|extend| match extend {
            Extend::Pad => PAD,
            Extend::Repeat => REPEAT,
            Extend::Reflect => REFLECT,
        });
        let whole = PixelRect { min: [0; 2], max: size.map(|side| side as i32) };
        let mut sampler: Sampler = seen.sampler(to_texels, whole, extend);
        sampler.reach = [0, 1].map(|axis| (spans[axis] * shares[axis]).clamp(1.0, 2.0) as f32);
        if given.quality == ImageQuality::Low {
            // Only along an axis that is reduced are texels averaged.
            for axis in [0, 1].into_iter().filter(|&axis| size[axis] == sides[axis]) {
                sampler.reach[axis] = 0.0;
                sampler.origin[axis] += NUDGE * spans[axis].min(1.0) as f32;
            }
            sampler.kernel = if size == sides { NEAREST } else { TENT };
        } else if given.quality == ImageQuality::High && sampler.kernel != NEAREST && spans[0].max(spans[1]) < 1.001 {
            sampler.kernel = MITCHELL;
        }

        let read: Rect = to_texels.transform_rect_bbox(seen.wanted.to_rect()).inflate(3.0, 3.0).expand();
        let cut: i64 = if self.frugal { 1 } else { CUT };
        let rect: PixelRect = whole.map(|axis, _, side| {
            let [from, to]: [f64; 2] = [[read.x0, read.x1], [read.y0, read.y1]][axis];
            let periods: f64 = if extend[axis] == REPEAT { from - from.rem_euclid(side as f64) } else { 0.0 };
            let (from, to): (i64, i64) = ((from - periods) as i64, (to - periods) as i64);
            if (whole.area() <= MOST_WHOLE && !self.frugal) || (extend[axis] != PAD && (from < 0 || to > side)) {
                [0, side]
            } else {
                [from.clamp(0, side - 1) / cut * cut, ((to.clamp(1, side) + cut - 1) / cut * cut).min(side)]
            }
        });
        let layout: [bool; 2] =
            [image.format == ImageFormat::Bgra8, image.alpha_type == ImageAlphaType::AlphaPremultiplied];
        let key = ExcerptKey { image: (image.data.id(), image.width, layout), size, rect };
        let first: u32 =
            self.share(Shared::Image(key), || Ok(Surface::Image(Excerpt { image: image.clone(), key })))?;
        Ok(Sampler {
            first,
            min: rect.min,
            max: rect.max.map(|side| side - 1),
            opacity: opacity_of(given.alpha),
            ..sampler
        })
    }
}

impl Excerpt {
    /// Each texel is the mean of the image over its area.
    pub(crate) fn texels(&self, threads: &Threads) -> Pixmap {
        let (ExcerptKey { size, rect, .. }, image): (ExcerptKey, &ImageData) = (self.key, &self.image);
        let pixels: &[[u8; 4]] = image.data.data().as_chunks().0;
        let row = |y: usize| -> &[[u8; 4]] { &pixels[y * image.width as usize..][..image.width as usize] };
        let fill = |(index, texels): (usize, &mut [u32])| {
            let y: usize = rect.min[1] as usize + index;
            if size == [image.width, image.height] {
                let pairs = texels.iter_mut().zip(&row(y)[rect.min[0] as usize..]);
                return pairs.for_each(|(texel, &pixel)| *texel = u32::from_le_bytes(self.premultiplied(pixel)));
            }
            for (texel, x) in texels.iter_mut().zip(rect.min[0] as usize..) {
                let mut sums: [f64; 4] = [0.5; 4];
                for (y, height) in overlaps(y, size[1], image.height) {
                    for (x, width) in overlaps(x, size[0], image.width) {
                        let levels = sums.iter_mut().zip(self.premultiplied(row(y)[x]));
                        levels.for_each(|(sum, level)| *sum += f64::from(level) * (width * height));
                    }
                }
                *texel = u32::from_le_bytes(sums.map(|sum| sum as u8));
            }
        };
        let mut pixmap = Pixmap::new(rect.width(), rect.height());
        let (width, work): (usize, u64) = (rect.width() as usize, pixels.len() as u64 / 128);
        let rows: usize = rect.height().div_ceil(4 * threads.worth(work) as u32) as usize;
        threads.map(work, pixmap.pixels.chunks_mut(rows * width).zip((0..).step_by(rows)), |(texels, first)| {
            (first..).zip(texels.chunks_mut(width)).for_each(fill);
        });
        pixmap
    }

    #[inline(always)]
    fn premultiplied(&self, [first, green, third, alpha]: [u8; 4]) -> [u8; 4] {
        let [is_bgra, is_premultiplied]: [bool; 2] = self.key.image.2;
        let level = |level: u8| -> u8 {
            // A colour above its alpha would overflow in blending.
            if is_premultiplied { level.min(alpha) } else { ((u16::from(level) * u16::from(alpha) + 127) / 255) as u8 }
        };
        let (red, blue): (u8, u8) = if is_bgra { (third, first) } else { (first, third) };
        [level(red), level(green), level(blue), alpha]
    }
}

/// The pixels under texel `index` of `texels`, which span `pixels` of them, each with its share.
#[inline(always)]
fn overlaps(index: usize, texels: u32, pixels: u32) -> impl Iterator<Item = (usize, f64)> {
    let span: f64 = f64::from(pixels) / f64::from(texels);
    let (start, end, share): (f64, f64, f64) = (index as f64 * span, (index + 1) as f64 * span, span.recip());
    (start as usize..(end as usize + 1).min(pixels as usize))
        .map(move |pixel| (pixel, (end.min((pixel + 1) as f64) - start.max(pixel as f64)) * share))
}
