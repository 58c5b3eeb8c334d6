//! The call that draws a run of glyphs.

use kurbo::{Affine, BezPath, Vec2};
use peniko::{Brush, BrushRef, Color, FontData, StyleRef};

use super::cache::{self, Artwork, FaceKey};
use super::face::Face;
use super::table::{Encoded, GlyphTable, Glyphs};
use crate::error::{Fault, in_range, non_negative};
use crate::records::NONE;
use crate::{Geometry, Part, Scene};

/// The sizes in pixels that are hinted. Outside them it does no good, and hinting programs overflow.
const HINTED_SIZES: std::ops::RangeInclusive<f64> = 1.0..=1024.0;

/// A glyph of a run, as a text layout places it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Glyph {
    /// Its index in the font, which is not a character.
    pub id: u32,
    /// Where its origin lies along the run.
    pub x: f32,
    /// Where its baseline lies, with y down.
    pub y: f32,
}

/// The settings of a run of glyphs, from [`Scene::draw_glyphs`].
#[derive(Debug)]
#[must_use = "nothing is drawn until `draw` is called"]
pub struct DrawGlyphs<'a> {
    scene: &'a mut Scene,
    font: &'a FontData,
    font_size: f32,
    coords: &'a [i16],
    hint: bool,
    transform: Affine,
    glyph_transform: Affine,
    brush: BrushRef<'a>,
    brush_transform: Affine,
    brush_alpha: f32,
    z: f32,
    id: u32,
}

impl Scene {
    /// Starts a run of glyphs from one font. Each outline is encoded once in a scene, however often it is drawn.
    ///
    /// Outlines are cached by the id of the font's blob, so clone one `FontData` instead of making it anew.
    ///
    /// ```
    /// # use inkfold_encoding::peniko::{Fill, FontData, color::palette::css};
    /// # use inkfold_encoding::{Glyph, Scene};
    /// # fn label(scene: &mut Scene, font: &FontData) {
    /// let glyphs = [Glyph { id: 43, x: 10.0, y: 30.0 }, Glyph { id: 76, x: 27.0, y: 30.0 }];
    /// scene.draw_glyphs(font).font_size(24.0).brush(css::TEAL).draw(Fill::NonZero, glyphs);
    /// # }
    /// ```
    pub fn draw_glyphs<'a>(&'a mut self, font: &'a FontData) -> DrawGlyphs<'a> {
        DrawGlyphs {
            scene: self,
            font,
            font_size: 16.0,
            coords: &[],
            hint: false,
            transform: Affine::IDENTITY,
            glyph_transform: Affine::IDENTITY,
            brush: Color::BLACK.into(),
            brush_transform: Affine::IDENTITY,
            brush_alpha: 1.0,
            z: 0.0,
            id: NONE,
        }
    }
}

impl<'a> DrawGlyphs<'a> {
    /// The size of an em, in the units of the glyphs' positions; 16 by default.
    pub fn font_size(self, font_size: f32) -> Self {
        Self { font_size, ..self }
    }

    /// For a variable font, the place on each of its axes, from -16384 to 16384.
    pub fn normalized_coords(self, coords: &'a [i16]) -> Self {
        Self { coords, ..self }
    }

    /// Fits heights and baselines to whole units of the scene, which helps where those are pixels.
    /// It applies only while the run's transform is a translation and a uniform scale.
    pub fn hint(self, hint: bool) -> Self {
        Self { hint, ..self }
    }

    /// From the space of the glyphs' positions to the scene's.
    pub fn transform(self, transform: Affine) -> Self {
        Self { transform, ..self }
    }

    /// Transforms each glyph about its own origin, with y up: `Affine::skew(0.25, 0.0)` makes a faux italic.
    pub fn glyph_transform(self, transform: Option<Affine>) -> Self {
        Self { glyph_transform: transform.unwrap_or_default(), ..self }
    }

    /// One brush spans the whole run; black by default. A colour glyph takes from it only the
    /// text colour that some of its layers ask for, which for a gradient is the first stop's.
    pub fn brush(self, brush: impl Into<BrushRef<'a>>) -> Self {
        Self { brush: brush.into(), ..self }
    }

    /// From the brush's space to that of the glyphs' positions.
    pub fn brush_transform(self, transform: Option<Affine>) -> Self {
        Self { brush_transform: transform.unwrap_or_default(), ..self }
    }

    /// Fades every glyph, those in colour too.
    pub fn brush_alpha(self, brush_alpha: f32) -> Self {
        Self { brush_alpha, ..self }
    }

    /// The depth of every glyph; see [`Drawn::z`](crate::Drawn::z).
    pub fn z(self, z: f32) -> Self {
        Self { z, ..self }
    }

    /// The id of every glyph; see [`Drawn::id`](crate::Drawn::id).
    pub fn id(self, id: u32) -> Self {
        Self { id, ..self }
    }

    /// Fills the glyphs, given a `Fill`, or strokes them, given a `&Stroke` whose width is in the
    /// units of their positions. Colour glyphs are drawn as they are.
    pub fn draw<'s>(mut self, style: impl Into<StyleRef<'s>>, glyphs: impl IntoIterator<Item = Glyph>) {
        let mut table: GlyphTable = std::mem::take(&mut self.scene.glyphs);
        if let Err(fault) = self.try_draw(&mut table, style.into(), &mut glyphs.into_iter()) {
            self.scene.refuse(fault);
        }
        self.scene.glyphs = table;
    }

    fn try_draw(
        &mut self,
        table: &mut GlyphTable,
        style: StyleRef<'_>,
        glyphs: &mut dyn Iterator<Item = Glyph>,
    ) -> Result<(), Fault> {
        non_negative(self.font_size.into(), "font size")?;
        in_range([self.brush_alpha.into()], "opacity")?;
        in_range(self.glyph_transform.as_coeffs(), "glyph transform")?;
        let face = Face::open(self.font, self.coords)?;
        let scale: f64 = f64::from(self.font_size) / face.units_per_em;
        let to_run: Affine = Affine::FLIP_Y * self.glyph_transform * Affine::scale(scale);
        if to_run.determinant() == 0.0 {
            return Ok(());
        }
        let hinted_size: Option<f32> = self.hinted_size();
        let key = FaceKey::new(self.font, self.coords, hinted_size);
        let encoded: &mut Glyphs = table.glyphs(&key, style, to_run);
        let from_geometry: Affine = if matches!(style, StyleRef::Fill(_)) { to_run } else { Affine::IDENTITY };
        let faded: Option<Brush> =
            (self.brush_alpha < 1.0).then(|| self.brush.to_owned().multiply_alpha(self.brush_alpha.max(0.0)));
        let brush: BrushRef<'_> = faded.as_ref().map_or(self.brush, BrushRef::from);

        for Glyph { id, x, y } in glyphs {
            let origin: Vec2 = self.origin(x, y, hinted_size.is_some())?;
            let known: Encoded = match encoded.get(&id) {
                Some(&known) => known,
                None => match cache::artwork(&face, &key, id, self.foreground())? {
                    Artwork::Outline(path) => *encoded.entry(id).or_insert(self.encode(&path, style, to_run)),
                    Artwork::Color(part, _) => {
                        self.place(&part, to_run.then_translate(origin));
                        continue;
                    }
                },
            };
            if let Encoded::Outline(geometry) = known {
                self.paint(geometry, from_geometry.then_translate(origin), brush);
            }
        }
        Ok(())
    }

    fn hinted_size(&self) -> Option<f32> {
        let [across, shear_y, shear_x, down, ..]: [f64; 6] = self.transform.as_coeffs();
        let size: f64 = f64::from(self.font_size) * down;
        let upright: bool = across == down && shear_x == 0.0 && shear_y == 0.0;
        (self.hint && upright && HINTED_SIZES.contains(&size)).then_some(size as f32)
    }

    /// In run space. A hinted baseline moves to a whole unit of the scene.
    fn origin(&self, x: f32, y: f32, hinted: bool) -> Result<Vec2, Fault> {
        let (x, y): (f64, f64) = (x.into(), y.into());
        in_range([x, y], "glyph position")?;
        let [.., scale, _, top]: [f64; 6] = self.transform.as_coeffs();
        Ok(Vec2::new(x, if hinted { ((y * scale + top).round() - top) / scale } else { y }))
    }

    fn foreground(&self) -> Color {
        match self.brush {
            Brush::Solid(color) => color,
            Brush::Gradient(gradient) => {
                gradient.stops.first().map_or(Color::BLACK, |stop| stop.color.to_alpha_color())
            }
            Brush::Image(_) => Color::BLACK,
        }
    }

    fn encode(&mut self, path: &BezPath, style: StyleRef<'_>, to_run: Affine) -> Encoded {
        match style {
            _ if path.is_empty() => Encoded::Blank,
            StyleRef::Fill(rule) => Encoded::Outline(self.scene.define_fill(rule, path)),
            StyleRef::Stroke(stroke) => Encoded::Outline(self.scene.define_stroke(stroke, &(to_run * path))),
        }
    }

    /// `placement` leads from the geometry's space to run space.
    fn paint(&mut self, geometry: Geometry, placement: Affine, brush: BrushRef<'_>) {
        let brush_transform: Option<Affine> =
            (!matches!(brush, Brush::Solid(_))).then(|| placement.inverse() * self.brush_transform);
        let geometry: Geometry = self.scene.renewed(geometry);
        self.scene.draw(geometry, self.transform * placement, brush, brush_transform).z(self.z).id(self.id);
    }

    fn place(&mut self, part: &Part, placement: Affine) {
        let fades: bool = self.brush_alpha < 1.0;
        if fades {
            self.scene.push_layer(self.brush_alpha).z(self.z);
        }
        self.scene.place(part, self.transform * placement).z(self.z).id(self.id);
        if fades {
            self.scene.pop();
        }
    }
}
