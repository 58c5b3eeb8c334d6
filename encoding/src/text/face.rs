//! Reads outlines from a font.

use kurbo::{BezPath, Point};
use peniko::FontData;
use skrifa::instance::{LocationRef, NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, HintingInstance, HintingOptions, OutlinePen, SmoothMode, Target};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, GlyphId, MetadataProvider};

use crate::error::Fault;

/// A font at one place in its space of variations.
pub(super) struct Face<'a> {
    pub(super) font: FontRef<'a>,
    pub(super) location: LocationRef<'a>,
    pub(super) units_per_em: f64,
    glyph_count: u32,
}

impl<'a> Face<'a> {
    pub(super) fn open(font: &'a FontData, coords: &'a [i16]) -> Result<Self, Fault> {
        let open = || -> Option<Self> {
            let font = FontRef::from_index(font.data.data(), font.index).ok()?;
            Some(Self {
                location: LocationRef::new(bytemuck::cast_slice::<i16, NormalizedCoord>(coords)),
                units_per_em: Some(font.head().ok()?.units_per_em()).filter(|&units| units > 0)?.into(),
                glyph_count: font.maxp().ok()?.num_glyphs().into(),
                font,
            })
        };
        open().ok_or(Fault::BadFont)
    }

    /// In font space; or, with a hinter, in its pixels with y up.
    pub(super) fn outline(&self, id: u32, hinter: Option<&HintingInstance>) -> Result<BezPath, Fault> {
        if id >= self.glyph_count {
            return Err(Fault::BadGlyph(id));
        }
        let mut pen = Pen::default();
        let settings: DrawSettings<'_> = match hinter {
            Some(hinter) => DrawSettings::hinted(hinter, false),
            None => DrawSettings::unhinted(Size::unscaled(), self.location),
        };
        match self.font.outline_glyphs().get(GlyphId::new(id)) {
            Some(outline) => _ = outline.draw(settings, &mut pen).map_err(|_| Fault::BadGlyph(id))?,
            // A font of colour bitmaps has nothing at all for a space.
            None if self.font.cbdt().is_ok() || self.font.sbix().is_ok() => {}
            None => return Err(Fault::BadGlyph(id)),
        }
        Ok(pen.0)
    }

    /// `None` if the font's hinting program fails. It moves points only up and down, since the run
    /// was laid out with unhinted widths.
    pub(super) fn hinter(&self, pixels_per_em: f32) -> Option<HintingInstance> {
        let target =
            Target::Smooth { mode: SmoothMode::Light, symmetric_rendering: false, preserve_linear_metrics: true };
        let options = HintingOptions { target, ..HintingOptions::default() };
        HintingInstance::new(&self.font.outline_glyphs(), Size::new(pixels_per_em), self.location, options).ok()
    }
}

#[derive(Default)]
struct Pen(BezPath);

pub(super) fn point(x: f32, y: f32) -> Point {
    Point::new(x.into(), y.into())
}

impl OutlinePen for Pen {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to(point(x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to(point(x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to(point(x1, y1), point(x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to(point(x1, y1), point(x2, y2), point(x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
