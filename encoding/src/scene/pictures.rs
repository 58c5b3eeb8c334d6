//! The calls that draw images, shadows and filtered parts, and the choice of a node's paint.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use peniko::{Brush, Color, Fill, ImageBrushRef, ImageFormat};

use super::{Scene, TOO_DEEP};
use crate::Part;
use crate::drawn::Drawn;
use crate::error::{Failure, Fault, LARGEST, in_range, non_negative};
use crate::filter::Filter;
use crate::gradient::Paint;
use crate::layout::MAX_PART_DEPTH;
use crate::picture::{Ink, Pattern, Picture, Subject};
use crate::records::{Bounds, DRAW, PICTURE};

/// Deviations from its edge beyond which a blur is under half a level.
const BLUR_REACH: f64 = 3.0;
/// The most pixels in an image's side, so that twice as many fit an `i32`.
const LONGEST_SIDE: u32 = 1 << 28;

impl Scene {
    /// Draws an image from the origin, a unit for each of its pixels.
    pub fn draw_image<'b>(&mut self, image: impl Into<ImageBrushRef<'b>>, transform: Affine) -> Drawn<'_> {
        let brush: ImageBrushRef<'_> = image.into();
        let rect = Rect::new(0.0, 0.0, brush.image.width.into(), brush.image.height.into());
        self.fill(Fill::NonZero, transform, brush, None, &rect)
    }

    /// Draws `rect`, with corners of `radius`, as if under a Gaussian blur with the standard deviation
    /// `sigma`. It is computed at each pixel, with no off-screen pass.
    pub fn draw_box_shadow(
        &mut self,
        transform: Affine,
        rect: Rect,
        color: Color,
        radius: f64,
        sigma: f64,
    ) -> Drawn<'_> {
        // Rounding would hide what is not finite.
        if sigma == 0.0 && rect.is_finite() && (0.0..=LARGEST).contains(&radius) {
            return self.fill(Fill::NonZero, transform, color, None, &rect.to_rounded_rect(radius));
        }
        self.add_node(|scene| {
            non_negative(radius, "corner radius")?;
            non_negative(sigma, "blur radius")?;
            in_range([rect.x0, rect.y0, rect.x1, rect.y1], "coordinate")?;
            Paint::solid(color)?;
            let rect: Rect = rect.abs();
            let radius: f64 = radius.min(rect.size().min_side() * 0.5);
            let paint: Paint = scene.write_picture(transform, Subject::Shadow { rect, radius, sigma, color })?;
            let shape: Rect = rect.inflate(BLUR_REACH * sigma, BLUR_REACH * sigma);
            scene.with_path(&shape, transform, |scene, path| scene.add_fill(Fill::NonZero, &transform, path, paint))
        })
    }

    /// Draws what `filter` makes of `part`. The filter's lengths are in the part's units. For each
    /// view, only what can reach it is drawn and filtered.
    pub fn draw_filtered(&mut self, part: &Part, filter: impl Into<Arc<Filter>>, transform: Affine) -> Drawn<'_> {
        let filter: Arc<Filter> = filter.into();
        self.add_node(|scene| {
            filter.check_numbers()?;
            scene.has_filters = true;
            filter.parts().chain([part]).try_for_each(|part| scene.hold(part))?;
            let painted: Rect = filter.bounds(part.content());
            // Offsets are rounded to pixels, and may then reach a little farther.
            let bounds =
                Bounds::from(painted.inflate(painted.width() / 64.0, painted.height() / 64.0)).transformed(transform);
            let paint: Paint = scene.write_picture(transform, Subject::Filtered { part: part.clone(), filter })?;
            scene.add_plain_node(paint.value, DRAW | paint.flags, bounds);
            scene.cover(bounds);
            Ok(())
        })
    }

    /// As [`bounds`](Self::bounds), with no area where the scene is empty.
    pub fn content(&self) -> Rect {
        if self.bounds.is_empty() { Rect::ZERO } else { self.bounds.to_rect() }
    }

    /// For the next node. `transform` leads from its path's space to the part's.
    #[inline(always)]
    pub(super) fn write_paint(
        &mut self,
        ink: Ink<'_>,
        transform: &Affine,
        brush_transform: Option<&Affine>,
    ) -> Result<Paint, Fault> {
        let placed = || -> Affine { *transform * brush_transform.copied().unwrap_or_default() };
        match ink {
            Ink::Brush(Brush::Solid(color)) => Paint::solid(color),
            Ink::Brush(Brush::Gradient(gradient)) => Paint::gradient(&mut self.streams, gradient, placed()),
            Ink::Brush(Brush::Image(brush)) => self.write_image(brush, placed()),
            Ink::Pattern(pattern) => self.write_pattern(pattern, placed()),
        }
    }

    fn write_image(&mut self, brush: ImageBrushRef<'_>, transform: Affine) -> Result<Paint, Fault> {
        let image: &peniko::ImageData = brush.image;
        in_range([brush.sampler.alpha.into()], "opacity")?;
        let is_known: bool = matches!(image.format, ImageFormat::Rgba8 | ImageFormat::Bgra8);
        // One with no data at all stands for a texture.
        let fits: bool =
            image.data.is_empty() || image.format.size_in_bytes(image.width, image.height) == Some(image.data.len());
        if !is_known || !fits {
            return Err(Fault::BadImage);
        }
        if image.width.max(image.height) > LONGEST_SIDE {
            return Err(Fault::TooMany("pixels in an image's side", LONGEST_SIDE.into()));
        }
        if image.width.min(image.height) == 0 {
            Ok(Paint::CLEAR)
        } else {
            self.write_picture(transform, Subject::Image(brush.to_owned()))
        }
    }

    fn write_pattern(&mut self, pattern: &Pattern, transform: Affine) -> Result<Paint, Fault> {
        let tile: Rect = pattern.tile.abs();
        in_range([pattern.tile.x0, pattern.tile.y0, pattern.tile.x1, pattern.tile.y1], "pattern tile")?;
        in_range([pattern.opacity.into()], "opacity")?;
        self.hold(&pattern.part)?;
        if tile.is_zero_area() {
            return Ok(Paint::CLEAR);
        }
        self.write_picture(transform, Subject::Pattern(Pattern { tile, ..pattern.clone() }))
    }

    fn write_picture(&mut self, transform: Affine, subject: Subject) -> Result<Paint, Fault> {
        in_range(transform.as_coeffs(), "brush transform")?;
        self.streams.pictures.push(Picture { node: self.streams.nodes.len() as u32, transform, subject });
        Ok(Paint { value: self.streams.pictures.len() as u32 - 1, flags: PICTURE })
    }

    /// Takes on the depth of a picture's part, and its fault, which would not show while it is out of view.
    fn hold(&mut self, part: &Part) -> Result<(), Fault> {
        if part.part_depth >= MAX_PART_DEPTH {
            return Err(TOO_DEEP);
        }
        self.part_depth = self.part_depth.max(part.part_depth + 1);
        self.fault = self.fault.take().or(part.fault().map(Failure::Other));
        Ok(())
    }
}
