//! Patterns on screen.
//!
//! A small tile is drawn once and sampled. Unless its texels fall on the pixels it gets two for each,
//! so that bilinear sampling blurs no more than anti-aliasing does. Large tiles are few, and are each
//! drawn in place.

use inkfold_encoding::kurbo::{Affine, Rect, Vec2};
use inkfold_encoding::peniko::{Compose, Fill};
use inkfold_encoding::records::{CLEAR, REPEAT, Sampler};
use inkfold_encoding::{Pattern, Scene, SceneError};

use super::{Pass, Planner, Shared, Sighting, Surface, is_aligned, opacity_of};
use crate::filter::PixelRect;
use crate::{RenderError, RenderParams};

/// A tile of more pixels than this is drawn in place, unless it is a sliver.
const LARGE_AREA: f64 = 65_536.0;
/// In pixels.
const SLIVER: f64 = 8.0;
/// In texels.
const LONGEST_SIDE: f64 = 65_536.0;
/// The most tiles that are drawn in place for one region.
const MOST_TILES: f64 = 262_144.0;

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
        let opacity: u32 = opacity_of(*opacity);

        if sides[0] * sides[1] > LARGE_AREA && sides[0].min(sides[1]) > SLIVER {
            let tiles: Rect = to_unit.transform_rect_bbox(seen.wanted.to_rect()).expand();
            if !tiles.area().le(&MOST_TILES) {
                return Err(
                    SceneError::TooMany { what: "large tiles of a pattern in view", limit: MOST_TILES as u64 }.into()
                );
            }
            let mut scene = Scene::new();
            for index in 0..tiles.area() as u32 {
                let (column, row) = (index % tiles.width() as u32, index / tiles.width() as u32);
                let shift = Vec2::new(
                    (tiles.x0 + f64::from(column)) * tile.width(),
                    (tiles.y0 + f64::from(row)) * tile.height(),
                );
                // Added up, so that neighbours' edges leave no seam.
                scene.push_clip(Fill::NonZero, Affine::translate(shift), tile);
                scene.push_blend_layer(Compose::Plus, 1.0);
                scene.place(part, Affine::translate(shift));
                scene.pop();
                scene.pop();
            }
            let pass = Pass::new(scene.into(), seen.to_pixels, seen.wanted, self.params)?;
            let sampler: Sampler = seen.sampler(Affine::IDENTITY, seen.wanted, [CLEAR; 2]);
            return Ok(Sampler { first: self.add(Surface::Drawn(pass)), opacity, ..sampler });
        }

        let scaled = |size: [f64; 2]| Affine::scale_non_uniform(size[0], size[1]);
        let mut size: [f64; 2] = sides.map(|side| side.round().clamp(1.0, LONGEST_SIDE));
        if !is_aligned(scaled(size) * to_unit) {
            size = sides.map(|side| if side > 1.0 { (2.0 * side).round().min(LONGEST_SIDE) } else { 1.0 });
        }
        let [width, height]: [u32; 2] = size.map(|side| side as u32);
        let key = Shared::Tile(part.stamp(), [tile.x0, tile.y0, tile.x1, tile.y1].map(f64::to_bits), [width, height]);
        let params: RenderParams = RenderParams::new(width, height)
            .with_view(scaled(size) * from_unit.inverse())
            .with_antialias(self.params.antialias);
        let first: u32 = self.share(key, || Surface::Drawn(Pass { part: part.clone(), params }));
        let sampler: Sampler = seen.sampler(scaled(size) * to_unit, PixelRect::from(params.whole()), [REPEAT; 2]);
        Ok(Sampler { first, opacity, ..sampler })
    }
}
