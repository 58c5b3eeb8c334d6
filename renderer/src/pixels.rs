//! Pixel buffers on the host.

use image::RgbaImage;

use crate::{Region, RenderError};

/// The most pixels in one buffer.
const MAX_PIXELS: u64 = 1 << 32;

pub(crate) fn byte_size(region: Region) -> Result<usize, RenderError> {
    let needed: u64 = u64::from(region.width) * u64::from(region.height) * 4;
    let limit: u64 = (MAX_PIXELS * 4).min(isize::MAX as u64);
    if needed <= limit { Ok(needed as usize) } else { Err(RenderError::TooLarge { what: "the image", needed, limit }) }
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
    byte_size(region)?;
    let mut image = RgbaImage::new(region.width, region.height);
    draw(&mut image)?;
    unpremultiply(&mut image);
    Ok(image)
}

pub(crate) fn unpremultiply(pixels: &mut [u8]) {
    let is_plain = |pixel: &[u8; 4]| -> bool { pixel[3].wrapping_add(1) <= 1 };
    for run in pixels.as_chunks_mut::<4>().0.chunks_mut(16) {
        if run.iter().fold(true, |all, pixel| all & is_plain(pixel)) {
            continue;
        }
        for [red, green, blue, alpha] in run.iter_mut().filter(|pixel| !is_plain(pixel)) {
            let scale: f32 = 255.0 / f32::from(*alpha);
            for channel in [red, green, blue] {
                *channel = (f32::from(*channel) * scale + 0.5) as u8;
            }
        }
    }
}
