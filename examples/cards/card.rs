//! One card, with text that parley lays out.

use inkfold::kurbo::{Affine, Rect, RoundedRect};
use inkfold::peniko::color::palette::css;
use inkfold::peniko::{Blob, Color, Fill};
use inkfold::{Glyph, Part, Scene};
use parley::{FontContext, GenericFamily, Layout, LayoutContext, PositionedLayoutItem, StyleProperty};

const FACE: Rect = Rect::new(0.0, 0.0, 220.0, 140.0);
const CORNER: f64 = 12.0;
const MARGIN: f64 = 16.0;

pub(crate) struct Printer {
    fonts: FontContext,
    layouts: LayoutContext<()>,
}

impl Printer {
    pub(crate) fn new() -> Self {
        let mut fonts = FontContext::new();
        let families = fonts.collection.register_fonts(Blob::from(epaint_default_fonts::UBUNTU_LIGHT.to_vec()), None);
        fonts.collection.set_generic_families(GenericFamily::SansSerif, families.into_iter().map(|family| family.0));
        Self { fonts, layouts: LayoutContext::new() }
    }

    /// Only its face has `id`, so its shadow is not picked.
    pub(crate) fn card(&mut self, id: u32, color: Color, text: &str) -> Part {
        let mut scene = Scene::new();
        scene.draw_box_shadow(Affine::translate((0.0, 4.0)), FACE, css::BLACK.with_alpha(0.5), CORNER, 6.0);
        scene.fill(Fill::NonZero, Affine::IDENTITY, color, None, &RoundedRect::from_rect(FACE, CORNER)).id(id);

        let mut builder = self.layouts.ranged_builder(&mut self.fonts, text, 1.0, true);
        builder.push_default(StyleProperty::FontSize(20.0));
        let mut layout: Layout<()> = builder.build(text);
        layout.break_all_lines(Some((FACE.width() - 2.0 * MARGIN) as f32));
        for item in layout.lines().flat_map(|line| line.items()) {
            let PositionedLayoutItem::GlyphRun(glyphs) = item else { continue };
            let coords: Vec<i16> = glyphs.run().normalized_coords().iter().map(|coord| coord.to_bits()).collect();
            scene
                .draw_glyphs(glyphs.run().font())
                .font_size(glyphs.run().font_size())
                .normalized_coords(&coords)
                .transform(Affine::translate((MARGIN, MARGIN)))
                .brush(css::BLACK)
                .draw(
                    Fill::NonZero,
                    glyphs.positioned_glyphs().map(|glyph| Glyph { id: glyph.id, x: glyph.x, y: glyph.y }),
                );
        }
        scene.into()
    }
}
