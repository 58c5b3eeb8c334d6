//! Patterns on screen.
//!
//! A pattern is drawn in a space in which its tile is a whole number of texels, so tiles meet without
//! a seam. Unless those texels fall on the pixels there are two for each, so that bilinear sampling
//! blurs no more than anti-aliasing does. Along an axis on which the tile is short, one tile is drawn
//! and repeated; along one on which it is long, the stretch that is in view.

use inkfold_encoding::kurbo::{Affine, Rect, Vec2};
use inkfold_encoding::peniko::Fill;
use inkfold_encoding::records::{PAD, REPEAT, Sampler};
use inkfold_encoding::{Part, Pattern, Scene};

use super::{Pass, Planner, Shared, Sighting, Surface, is_aligned, opacity_of};
use crate::filter::PixelRect;
use crate::{RenderError, RenderParams};

/// A tile is short along an axis up to this many texels.
const LONGEST_REPEATED: f64 = 2048.0;

impl Planner<'_> {
    pub(super) fn pattern(
        &mut self,
        Pattern { part, tile, opacity }: &Pattern,
        seen: Sighting,
    ) -> Result<Sampler, RenderError> {
        let from_unit = Affine::new([tile.width(), 0.0, 0.0, tile.height(), tile.x0, tile.y0]);
        let to_unit: Affine = (seen.to_pixels * from_unit).inverse();
        let [a, b, c, d, ..]: [f64; 6] = to_unit.as_coeffs();
        // The pixels between a tile's opposite sides.
        let sides: [f64; 2] = [a.hypot(c).recip(), b.hypot(d).recip()];
        let scaled = |size: [f64; 2]| Affine::scale_non_uniform(size[0], size[1]);
        let mut size: [f64; 2] = sides.map(|side| side.round().max(1.0));
        if !is_aligned(scaled(size) * to_unit) {
            size = sides.map(|side| if side > 1.0 { (2.0 * side).round() } else { 1.0 });
        }

        // Along a long axis, texels count from the image's corner.
        let repeats: [bool; 2] = size.map(|side| side <= LONGEST_REPEATED);
        let image: Rect = (scaled(size) * to_unit).transform_rect_bbox(self.params.whole().to_rect()).expand();
        let corner = Vec2::new(if repeats[0] { 0.0 } else { image.x0 }, if repeats[1] { 0.0 } else { image.y0 });
        let to_texels: Affine = (scaled(size) * to_unit).then_translate(-corner);
        let stored = |pixels: PixelRect| -> PixelRect {
            let read: Rect = to_texels.transform_rect_bbox(pixels.to_rect()).inflate(2.0, 2.0).expand();
            let span = |axis: usize, read: [f64; 2]| if repeats[axis] { [0.0, size[axis]] } else { read };
            let ([x0, x1], [y0, y1]) = (span(0, [read.x0, read.x1]), span(1, [read.y0, read.y1]));
            PixelRect::covering(Rect::new(x0, y0, x1, y1))
        };
        let to_tile: Affine = scaled(size) * from_unit.inverse();
        let key = |rect: PixelRect| {
            Shared::Tiles(
                part.stamp(),
                to_tile.as_coeffs().map(f64::to_bits),
                [corner.x, corner.y].map(f64::to_bits),
                rect,
            )
        };
        // Once its users have had as much as the whole region needs, they share that.
        let (own, all): (PixelRect, PixelRect) = (stored(seen.wanted), stored(self.params.checked_region()?.into()));
        let spent: &mut u64 = self.spent.entry(key(all)).or_default();
        *spent += own.area();
        let rect: PixelRect = if *spent > all.area() { all } else { own };

        let plane: RenderParams =
            RenderParams::new(image.width() as u32, image.height() as u32).with_antialias(self.params.antialias);
        let first: u32 = self.share(key(rect), || {
            if repeats == [true; 2] {
                // The part itself, which the GPU keeps.
                let params =
                    RenderParams::new(rect.width(), rect.height()).with_view(to_tile).with_antialias(plane.antialias);
                return Ok(Surface::Drawn(Pass { part: part.clone(), params, sheet: None }));
            }
            // Checked before the tiles are counted.
            let pass = Pass::new(part.clone(), Affine::IDENTITY, rect, &plane)?;
            Ok(Surface::Drawn(Pass {
                part: tiles(part, to_tile, size, rect.to_rect() + corner, corner).into(),
                ..pass
            }))
        })?;
        let sampler: Sampler = seen.sampler(to_texels, rect, repeats.map(|repeats| if repeats { REPEAT } else { PAD }));
        Ok(Sampler { first, opacity: opacity_of(*opacity), ..sampler })
    }
}

/// The tiles of `size` that reach `window`, moved so that `corner` is at the origin.
fn tiles(part: &Part, to_tile: Affine, size: [f64; 2], window: Rect, corner: Vec2) -> Scene {
    let mut scene = Scene::new();
    let starts = |from: f64, to: f64, side: f64| {
        let first: f64 = (from / side).floor();
        (0..((to / side).ceil() - first) as u32).map(move |step| (first + f64::from(step)) * side)
    };
    for y in starts(window.y0, window.y1, size[1]) {
        for x in starts(window.x0, window.x1, size[0]) {
            let shift: Vec2 = Vec2::new(x, y) - corner;
            scene.push_clip(Fill::NonZero, Affine::IDENTITY, &(Rect::new(0.0, 0.0, size[0], size[1]) + shift));
            scene.place(part, to_tile.then_translate(shift));
            scene.pop();
        }
    }
    scene
}
