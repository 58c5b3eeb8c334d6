//! Glyphs that are colour images, from the `sbix` and `CBDT` tables.

use image::{ImageFormat, RgbaImage};
use kurbo::{Affine, Rect, Vec2};
use peniko::{Blob, Fill, ImageAlphaType, ImageBrush, ImageData};
use skrifa::bitmap::{BitmapData, BitmapGlyph, Origin};
use skrifa::instance::Size;
use skrifa::{GlyphId, MetadataProvider};

use super::face::Face;
use crate::Scene;
use crate::error::Fault;

/// The glyph in font space and the bytes of its pixels, if it has a colour image.
///
/// It takes the largest image, since a scene does not know how far it will be magnified.
pub(super) fn paint(face: &Face<'_>, id: u32) -> Result<Option<(Scene, usize)>, Fault> {
    let Some(glyph) = face.font.bitmap_strikes().glyph_for_size(Size::unscaled(), GlyphId::new(id)) else {
        return Ok(None);
    };
    let (pixels, format, alpha_type): (Vec<u8>, peniko::ImageFormat, ImageAlphaType) = match glyph.data {
        BitmapData::Png(png) => {
            let image: RgbaImage =
                image::load_from_memory_with_format(png, ImageFormat::Png).map_err(|_| Fault::BadGlyph(id))?.into();
            (image.into_raw(), peniko::ImageFormat::Rgba8, ImageAlphaType::Alpha)
        }
        BitmapData::Bgra(pixels) => (pixels.to_vec(), peniko::ImageFormat::Bgra8, ImageAlphaType::AlphaPremultiplied),
        // A grey one is made for a single size, and the outline serves all.
        BitmapData::Mask(_) => return Ok(None),
    };
    let bytes: usize = pixels.len();
    if format.size_in_bytes(glyph.width, glyph.height) != Some(bytes) {
        return Err(Fault::BadGlyph(id));
    }
    let image = ImageData { data: Blob::from(pixels), format, alpha_type, width: glyph.width, height: glyph.height };
    let frame = Rect::new(0.0, 0.0, glyph.width.into(), glyph.height.into());
    let mut scene = Scene::new();
    scene.fill(Fill::NonZero, placement(&glyph, face.units_per_em), &ImageBrush::new(image), None, &frame);
    Ok(Some((scene, bytes)))
}

/// From the image's pixels to font space.
fn placement(glyph: &BitmapGlyph<'_>, units_per_em: f64) -> Affine {
    let rise: f64 = match glyph.placement_origin {
        Origin::TopLeft => 0.0,
        Origin::BottomLeft => glyph.height.into(),
    };
    let top_left = Vec2::new(glyph.inner_bearing_x.into(), f64::from(glyph.inner_bearing_y) + rise);
    Affine::FLIP_Y
        .then_translate(top_left)
        .then_scale_non_uniform(units_per_em / f64::from(glyph.ppem_x), units_per_em / f64::from(glyph.ppem_y))
        .then_translate(Vec2::new(glyph.bearing_x.into(), glyph.bearing_y.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bearings_place_the_corner_that_the_table_measures_from() {
        for (placement_origin, bottom) in [(Origin::TopLeft, -25.0), (Origin::BottomLeft, 775.0)] {
            let glyph = BitmapGlyph {
                data: BitmapData::Png(&[]),
                bearing_x: 50.0,
                bearing_y: -25.0,
                inner_bearing_x: 1.0,
                inner_bearing_y: 8.0,
                ppem_x: 10.0,
                ppem_y: 10.0,
                advance: None,
                width: 4,
                height: 8,
                placement_origin,
            };
            assert_eq!(placement(&glyph, 1000.0) * kurbo::Point::new(4.0, 8.0), (550.0, bottom).into());
        }
    }
}
