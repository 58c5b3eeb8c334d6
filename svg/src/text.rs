//! Text as instanced glyphs, where that gives the picture that usvg's merged outlines do.

use std::collections::HashMap;

use inkfold_encoding::Glyph;
use inkfold_encoding::kurbo::Affine;
use inkfold_encoding::peniko::{Blob, Brush, Fill, FontData};
use skrifa::raw::TableProvider;
use skrifa::{FontRef, Tag};
use usvg::layout::{PositionedGlyph, Span};
use usvg::{FontKey, Text, TextRendering};

use crate::paint::{affine, paint};
use crate::walk::Walker;
use crate::{Canvas, Paint};

/// Tables with which a glyph is more than one fixed outline.
const RICH_TABLES: [&[u8; 4]; 6] = [b"COLR", b"SVG ", b"sbix", b"CBDT", b"EBDT", b"fvar"];

/// A tree's fonts, each with its units per em; `None` for one that is not all plain outlines.
pub(crate) type PlainFonts = HashMap<FontKey, Option<(FontData, f32)>>;

impl<C: Canvas> Walker<'_, '_, C> {
    pub(crate) fn text(&mut self, text: &Text, transform: Affine, opacity: f32) {
        if opacity < 1.0 || self.instance_glyphs(text, transform).is_none() {
            self.group(text.flattened(), transform * affine(text.flattened().transform()), opacity, false);
        } else {
            self.note_box(transform, || Some(text.bounding_box()));
        }
    }

    /// Draws all of `text`, or nothing.
    fn instance_glyphs(&mut self, text: &Text, transform: Affine) -> Option<()> {
        let (scene, tree) = (self.canvas.as_scene()?, self.shared.tree);
        let spans = || text.layouted().iter().filter(|span| span.visible);
        let paints: Vec<Paint> = spans().map(plain_paint).collect::<Option<_>>()?;
        for glyph in spans().flat_map(|span| &span.positioned_glyphs) {
            self.shared.fonts.entry(glyph.font).or_insert_with(|| plain_font(tree.font(glyph.font)?)).as_ref()?;
        }
        scene.set_crisp_edges(text.rendering_mode() == TextRendering::OptimizeSpeed);
        let linear =
            |glyph: &PositionedGlyph| -> Affine { affine(glyph.transform()).with_translation((0.0, 0.0).into()) };
        for (span, paint) in spans().zip(&paints) {
            for run in span.positioned_glyphs.chunk_by(|a, b| a.font == b.font && linear(a) == linear(b)) {
                // Places count from the first glyph's, in font units.
                let ((font, units_per_em), first): (&(FontData, f32), Affine) =
                    (self.shared.fonts[&run[0].font].as_ref()?, affine(run[0].transform()));
                let back: Affine = first.inverse();
                let glyphs = run.iter().filter(|_| back.is_finite()).map(|glyph| {
                    let place = back * affine(glyph.transform()).translation().to_point();
                    Glyph { id: glyph.id.0, x: place.x as f32, y: place.y as f32 }
                });
                scene
                    .draw_glyphs(font)
                    .font_size(*units_per_em)
                    .transform(transform * first)
                    .brush(&paint.brush)
                    .draw(Fill::NonZero, glyphs);
            }
        }
        Some(())
    }
}

/// The span's colour, if that is all there is to it. Under any other paint, glyphs that overlap would show it.
fn plain_paint(span: &Span) -> Option<Paint> {
    let is_bare: bool = span.stroke.is_none()
        && [&span.underline, &span.overline, &span.line_through].iter().all(|line| line.is_none());
    let fill: &usvg::Fill = span.fill.as_ref().filter(|fill| is_bare && fill.opacity().get() == 1.0)?;
    paint(fill.paint(), 1.0).filter(|paint| matches!(paint.brush, Brush::Solid(_)))
}

fn plain_font(font: &usvg::FontData) -> Option<(FontData, f32)> {
    let tables: FontRef<'_> = FontRef::from_index(font.as_bytes(), font.index).ok()?;
    let is_plain: bool = RICH_TABLES.iter().all(|&name| tables.table_data(Tag::new(name)).is_none());
    let units_per_em: u16 = tables.head().ok().filter(|_| is_plain)?.units_per_em();
    Some((FontData::new(Blob::new(font.data.clone()), font.index), units_per_em.into()))
}
