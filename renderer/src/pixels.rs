//! Pixel buffers on the host.

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8, u8x32, u32x8};
use image::RgbaImage;

use crate::cpu::mix::channel;
use crate::{Region, RenderError};

pub(crate) fn byte_size(region: Region) -> Result<usize, RenderError> {
    let needed: u64 = u64::from(region.width) * u64::from(region.height) * 4;
    let limit: u64 = isize::MAX as u64;
    if needed <= limit { Ok(needed as usize) } else { Err(RenderError::TooLarge { what: "the image", needed, limit }) }
}

/// Transparent pixels for `region`, or an error where the allocator would abort.
pub(crate) fn allocate(region: Region) -> Result<Vec<u8>, RenderError> {
    let needed: usize = byte_size(region)?;
    bytemuck::try_zeroed_vec(needed).map_err(|()| RenderError::OutOfMemory { needed: needed as u64 })
}

pub(crate) fn check_buffer(pixels: &[u8], region: Region) -> Result<(), RenderError> {
    let needed: usize = byte_size(region)?;
    if pixels.len() == needed {
        Ok(())
    } else {
        Err(RenderError::Target(format!("has {} bytes, and the region {needed}", pixels.len())))
    }
}

/// Copies the pixels of `piece`, whose rows lie `stride` bytes apart, into those of `region`, which holds it.
pub(crate) fn paste((drawn, stride, piece): (&[u8], usize, Region), pixels: &mut [u8], region: Region) {
    let (left, length): (usize, usize) = ((piece.x - region.x) as usize * 4, piece.width as usize * 4);
    let rows =
        pixels.chunks_mut(region.width as usize * 4).skip((piece.y - region.y) as usize).take(piece.height as usize);
    rows.zip(drawn.chunks(stride)).for_each(|(to, from)| to[left..][..length].copy_from_slice(&from[..length]));
}

/// An image in straight alpha, of the premultiplied pixels that `draw` makes.
pub(crate) fn straight_image(
    region: Region,
    draw: impl FnOnce(&mut [u8]) -> Result<(), RenderError>,
) -> Result<RgbaImage, RenderError> {
    let mut image = RgbaImage::from_raw(region.width, region.height, allocate(region)?).expect("the sizes agree");
    draw(&mut image)?;
    unpremultiply(&mut image);
    Ok(image)
}

pub(crate) fn unpremultiply(pixels: &mut [u8]) {
    let (runs, rest): (&mut [[u8; 32]], &mut [u8]) = pixels.as_chunks_mut();
    let mut last: [u8; 32] = [0; 32];
    last[..rest.len()].copy_from_slice(rest);
    fearless_simd::dispatch!(Level::new(), simd => {
        for run in runs {
            straighten(simd, run);
        }
        straighten(simd, &mut last);
    });
    rest.copy_from_slice(&last[..rest.len()]);
}

#[inline(always)]
fn straighten<S: Simd>(simd: S, run: &mut [u8; 32]) {
    let pixels: u32x8<S> = u8x32::load_array_ref(simd, run).bitcast();
    // Most are clear or opaque.
    if ((pixels + (1 << 24)) >> 25).simd_eq(0).all_true() {
        return;
    }
    let scale: f32x8<S> = f32x8::splat(simd, 255.0) / channel(pixels, 3).max(1.0);
    let mut straight: u32x8<S> = pixels & 0xff00_0000;
    for index in 0..3 {
        let level: i32x8<S> = (channel(pixels, index) * scale + 0.5).min(255.0).to_int();
        straight |= level.bitcast::<u32x8<S>>() << (8 * index as u32);
    }
    straight.bitcast::<u8x32<S>>().store_array(run);
}
