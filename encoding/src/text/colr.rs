//! Glyphs that are graphs of paints, from the `COLR` table in either version.

use kurbo::{Affine, BezPath, Rect, Shape};
use peniko::{BlendMode, Color, Compose, Fill, Mix};
use skrifa::color::{Brush, ColorGlyph, ColorPainter, CompositeMode, Transform};
use skrifa::raw::types::BoundingBox;
use skrifa::{GlyphId, MetadataProvider};

use super::face::Face;
use super::palette::Palette;
use crate::Scene;
use crate::error::Fault;

/// How many ems from the origin a paint reaches that nothing clips.
const UNCLIPPED_EMS: f64 = 4.0;

pub(super) fn find<'a>(face: &Face<'a>, id: u32) -> Option<ColorGlyph<'a>> {
    face.font.color_glyphs().get(GlyphId::new(id))
}

/// The glyph in font space, with the font's first palette.
pub(super) fn paint(face: &Face<'_>, id: u32, glyph: &ColorGlyph<'_>, foreground: Color) -> Result<Scene, Fault> {
    let mut painter = Painter {
        face,
        palette: Palette::new(&face.font, foreground),
        scene: Scene::new(),
        transforms: Vec::new(),
        clips: Vec::new(),
    };
    glyph.paint(face.location, &mut painter).map_err(|_| Fault::BadGlyph(id))?;
    Ok(painter.scene)
}

struct Painter<'a> {
    face: &'a Face<'a>,
    palette: Palette,
    scene: Scene,
    /// Each leads to font space.
    transforms: Vec<Affine>,
    /// The boxes of the open clips, in font space.
    clips: Vec<Rect>,
}

impl Painter<'_> {
    fn transform(&self) -> Affine {
        self.transforms.last().copied().unwrap_or_default()
    }

    fn outline(&mut self, glyph: GlyphId) -> BezPath {
        self.face.outline(glyph.to_u32(), None).map_err(|fault| self.scene.refuse(fault)).unwrap_or_default()
    }

    fn push_clip(&mut self, shape: &impl Shape) {
        self.clips.push(self.transform().transform_rect_bbox(shape.bounding_box()));
        self.scene.push_clip(Fill::NonZero, self.transform(), shape);
    }

    /// `brush_transform` leads from the brush's space to the shape's.
    fn fill_shape(&mut self, shape: &impl Shape, transform: Affine, brush: &Brush<'_>, brush_transform: Affine) {
        match self.palette.brush(brush) {
            Ok((brush, own)) => {
                _ = self.scene.fill(Fill::NonZero, transform, &brush, Some(brush_transform * own), shape)
            }
            Err(fault) => self.scene.refuse(fault),
        }
    }
}

impl ColorPainter for Painter<'_> {
    fn push_transform(&mut self, transform: Transform) {
        self.transforms.push(self.transform() * affine(transform));
    }

    fn pop_transform(&mut self) {
        self.transforms.pop();
    }

    fn push_clip_glyph(&mut self, glyph: GlyphId) {
        let outline: BezPath = self.outline(glyph);
        self.push_clip(&outline);
    }

    fn push_clip_box(&mut self, BoundingBox { x_min, y_min, x_max, y_max }: BoundingBox<f32>) {
        self.push_clip(&Rect::new(x_min.into(), y_min.into(), x_max.into(), y_max.into()));
    }

    fn pop_clip(&mut self) {
        self.clips.pop();
        self.scene.pop();
    }

    fn fill(&mut self, brush: Brush<'_>) {
        // With a margin, so that only the clip's edge is anti-aliased.
        let em: f64 = self.face.units_per_em;
        let (inner, margin): (Rect, f64) =
            self.clips.last().map_or((Rect::ZERO, em * UNCLIPPED_EMS), |&clip| (clip, em));
        self.fill_shape(&inner.inflate(margin, margin), Affine::IDENTITY, &brush, self.transform());
    }

    fn fill_glyph(&mut self, glyph: GlyphId, brush_transform: Option<Transform>, brush: Brush<'_>) {
        let outline: BezPath = self.outline(glyph);
        self.fill_shape(&outline, self.transform(), &brush, brush_transform.map(affine).unwrap_or_default());
    }

    fn push_layer(&mut self, mode: CompositeMode) {
        self.scene.push_blend_layer(blend_mode(mode), 1.0);
    }

    fn pop_layer(&mut self) {
        self.scene.pop();
    }
}

fn affine(Transform { xx, yx, xy, yy, dx, dy }: Transform) -> Affine {
    Affine::new([xx, yx, xy, yy, dx, dy].map(f64::from))
}

fn blend_mode(mode: CompositeMode) -> BlendMode {
    match mode {
        CompositeMode::Src => Compose::Copy.into(),
        CompositeMode::Dest => Compose::Dest.into(),
        CompositeMode::SrcOver => Compose::SrcOver.into(),
        CompositeMode::DestOver => Compose::DestOver.into(),
        CompositeMode::SrcIn => Compose::SrcIn.into(),
        CompositeMode::DestIn => Compose::DestIn.into(),
        CompositeMode::SrcOut => Compose::SrcOut.into(),
        CompositeMode::DestOut => Compose::DestOut.into(),
        CompositeMode::SrcAtop => Compose::SrcAtop.into(),
        CompositeMode::DestAtop => Compose::DestAtop.into(),
        CompositeMode::Xor => Compose::Xor.into(),
        CompositeMode::Plus => Compose::Plus.into(),
        CompositeMode::Screen => Mix::Screen.into(),
        CompositeMode::Overlay => Mix::Overlay.into(),
        CompositeMode::Darken => Mix::Darken.into(),
        CompositeMode::Lighten => Mix::Lighten.into(),
        CompositeMode::ColorDodge => Mix::ColorDodge.into(),
        CompositeMode::ColorBurn => Mix::ColorBurn.into(),
        CompositeMode::HardLight => Mix::HardLight.into(),
        CompositeMode::SoftLight => Mix::SoftLight.into(),
        CompositeMode::Difference => Mix::Difference.into(),
        CompositeMode::Exclusion => Mix::Exclusion.into(),
        CompositeMode::Multiply => Mix::Multiply.into(),
        CompositeMode::HslHue => Mix::Hue.into(),
        CompositeMode::HslSaturation => Mix::Saturation.into(),
        CompositeMode::HslColor => Mix::Color.into(),
        CompositeMode::HslLuminosity => Mix::Luminosity.into(),
        // An unknown mode clears too.
        _ => Compose::Clear.into(),
    }
}
