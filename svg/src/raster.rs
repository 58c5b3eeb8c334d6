//! Recognizes and decodes PNG, JPEG, GIF and WebP.

use std::io::Cursor;
use std::sync::Arc;

use image::{DynamicImage, ImageDecoder, ImageFormat, ImageReader, Limits, RgbaImage};
use inkfold_encoding::peniko::{self, Blob, ImageAlphaType, ImageData};
use usvg::ImageKind;

use crate::Warning;

/// The most pixels in one image, which then takes 1 GiB.
pub(crate) const MAX_PIXELS: u64 = 1 << 28;

/// Goes by the first bytes, as browsers do: names and media types are often wrong.
pub(crate) fn recognize(data: &Arc<Vec<u8>>) -> Option<ImageKind> {
    match image::guess_format(data).ok()? {
        ImageFormat::Png => Some(ImageKind::PNG(data.clone())),
        ImageFormat::Jpeg => Some(ImageKind::JPEG(data.clone())),
        ImageFormat::Gif => Some(ImageKind::GIF(data.clone())),
        ImageFormat::WebP => Some(ImageKind::WEBP(data.clone())),
        _ => None,
    }
}

/// Reads the header alone. usvg drops an image with a bad one, and says nothing.
pub(crate) fn pixel_count(kind: &ImageKind) -> Result<u64, String> {
    open(kind).map(|decoder| area(&decoder))
}

/// The image, or the first frame of an animation, as RGBA8 with straight alpha.
pub(crate) fn decode(kind: &ImageKind) -> Result<ImageData, Warning> {
    let pixels: RgbaImage = open(kind)
        .and_then(|decoder| match decoder.dimensions() {
            (width, height) if area(&decoder) > MAX_PIXELS => {
                Err(format!("it has {width} × {height} pixels, and may have {MAX_PIXELS}"))
            }
            _ => DynamicImage::from_decoder(decoder).map_err(|error| error.to_string()),
        })
        .map_err(|cause| Warning::BrokenImage { format: name(kind), cause })?
        .into_rgba8();
    Ok(ImageData {
        width: pixels.width(),
        height: pixels.height(),
        data: Blob::from(pixels.into_raw()),
        format: peniko::ImageFormat::Rgba8,
        alpha_type: ImageAlphaType::Alpha,
    })
}

fn open(kind: &ImageKind) -> Result<impl ImageDecoder, String> {
    let (data, format): (&[u8], ImageFormat) = match kind {
        ImageKind::PNG(data) => (data, ImageFormat::Png),
        ImageKind::JPEG(data) => (data, ImageFormat::Jpeg),
        ImageKind::GIF(data) => (data, ImageFormat::Gif),
        ImageKind::WEBP(data) => (data, ImageFormat::WebP),
        ImageKind::SVG(_) => return Err("it has no pixels".to_owned()),
    };
    let mut limits = Limits::default();
    // Four channels of 16 bits.
    limits.max_alloc = Some(MAX_PIXELS * 8);
    let mut reader = ImageReader::with_format(Cursor::new(data), format);
    reader.limits(limits);
    let decoder = reader.into_decoder().map_err(|error| error.to_string())?;
    if area(&decoder) == 0 { Err("it has no pixels".to_owned()) } else { Ok(decoder) }
}

fn area(decoder: &impl ImageDecoder) -> u64 {
    let (width, height): (u32, u32) = decoder.dimensions();
    u64::from(width) * u64::from(height)
}

fn name(kind: &ImageKind) -> &'static str {
    match kind {
        ImageKind::PNG(_) => "PNG",
        ImageKind::JPEG(_) => "JPEG",
        ImageKind::GIF(_) => "GIF",
        ImageKind::WEBP(_) => "WebP",
        ImageKind::SVG(_) => "nested SVG",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn encoded(format: ImageFormat) -> Vec<u8> {
        let mut data = Cursor::new(Vec::new());
        image::RgbImage::from_pixel(3, 2, [200, 100, 0].into()).write_to(&mut data, format).unwrap();
        data.into_inner()
    }

    fn decoded(data: Vec<u8>) -> Result<ImageData, Warning> {
        decode(&recognize(&Arc::new(data)).unwrap())
    }

    #[test]
    fn each_format_gives_rgba() {
        for format in [ImageFormat::Png, ImageFormat::Jpeg, ImageFormat::Gif, ImageFormat::WebP] {
            let image = decoded(encoded(format)).unwrap();
            assert_eq!((image.width, image.height, image.data.len()), (3, 2, 24));
            // JPEG is lossy.
            assert!(image.data.data().iter().zip([200, 100, 0, 255]).all(|(a, b)| a.abs_diff(b) <= 3), "{format:?}");
        }
    }

    #[test]
    fn a_cut_or_vast_image_is_a_warning() {
        let cut = encoded(ImageFormat::Png)[..45].to_vec();
        assert!(matches!(decoded(cut), Err(Warning::BrokenImage { format: "PNG", .. })));
        let mut vast = encoded(ImageFormat::Gif);
        vast[6..10].fill(255);
        assert!(decoded(vast).unwrap_err().to_string().contains("65535 × 65535"));
    }
}
