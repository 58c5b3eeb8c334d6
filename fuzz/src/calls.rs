//! Sequences of `Scene` calls from bytes.

use std::sync::LazyLock;

use inkfold::kurbo::{Circle, Stroke};
use inkfold::peniko::{Blob, Brush, FontData, StyleRef};
use inkfold::{Geometry, Glyph, Handle, MaskKind, Part, Pattern, Scene, Slot};

use crate::Dice;

const MOST_CALLS: usize = 48;

static FONT: LazyLock<FontData> =
    LazyLock::new(|| FontData::new(Blob::from(epaint_default_fonts::HACK_REGULAR.to_vec()), 0));

/// A scene under way, and what its calls have returned.
#[derive(Default)]
struct Sketch {
    scene: Scene,
    open: u32,
    geometry: Option<Geometry>,
    handle: Option<Handle>,
    slot: Option<Slot>,
}

impl Sketch {
    fn finish(mut self) -> Scene {
        (0..self.open).for_each(|_| self.scene.pop());
        self.scene
    }
}

impl Dice<'_> {
    /// A scene that may place, filter and tile those that were finished before it.
    pub fn scene(&mut self) -> Scene {
        let (mut sketch, mut parts): (Sketch, Vec<Part>) = (Sketch::default(), vec![Scene::new().into()]);
        for _ in 0..MOST_CALLS {
            if self.0.is_empty() {
                break;
            }
            match self.below(24) {
                ..22 => self.call(&mut sketch, &parts),
                _ => parts.insert(0, std::mem::take(&mut sketch).finish().into()),
            }
        }
        sketch.finish()
    }

    fn call(&mut self, sketch: &mut Sketch, parts: &[Part]) {
        let Sketch { scene, open, geometry, handle, slot } = sketch;
        let kind: u32 = self.below(21);
        match kind {
            0 => {
                *handle = Some(
                    scene
                        .fill(self.rule(), self.transform(), &self.brush(), Some(self.transform()), &self.path())
                        .handle(),
                )
            }
            1 => _ = scene.stroke(&self.stroke(), self.transform(), &self.brush(), None, &self.path()),
            2 => {
                _ = scene.fill(
                    self.rule(),
                    self.transform(),
                    self.color(),
                    None,
                    &Circle::new(self.point(), self.number()),
                )
            }
            3 => _ = scene.draw_image(&self.image(), self.transform()),
            4 => _ = scene.draw_box_shadow(self.transform(), self.rect(), self.color(), self.number(), self.number()),
            5 => {
                let pattern = Pattern { part: self.pick(parts), tile: self.rect(), opacity: self.share() };
                scene.fill(self.rule(), self.transform(), &pattern, Some(self.transform()), &self.path());
            }
            6 => _ = scene.draw_filtered(&self.pick(parts), self.filter(&parts[0]), self.transform()),
            7 => *slot = Some(scene.place(&self.pick(parts), self.transform()).slot()),
            8 => *handle = Some(scene.push_clip(self.rule(), self.transform(), &self.path()).handle()),
            9 => _ = scene.push_layer(self.share()),
            10 => _ = scene.push_blend_layer(self.blend_mode(), self.share()),
            11 => _ = scene.push_mask(self.pick(&[MaskKind::Alpha, MaskKind::Luminance])),
            12 => {
                scene.pop();
                *open = open.saturating_sub(1);
            }
            13 => *geometry = Some(scene.define_fill(self.rule(), &self.path())),
            14 => *geometry = Some(scene.define_stroke(&self.stroke(), &self.path())),
            15 => _ = geometry.map(|geometry| _ = scene.draw(geometry, self.transform(), &self.brush(), None)),
            16 => _ = handle.map(|handle| _ = scene.edit_draw(handle).z(self.number() as f32).id(self.below(4))),
            17 => {
                if let Some(slot) = *slot {
                    scene.edit(slot).replace(&self.pick(parts)).transform(self.transform()).z(self.number() as f32);
                }
            }
            18 => scene.set_crisp_edges(self.flag()),
            19 => scene.set_clipped_miters(self.flag()),
            _ => self.glyphs(scene),
        }
        *open += u32::from((8..=11).contains(&kind));
    }

    fn glyphs(&mut self, scene: &mut Scene) {
        let (brush, stroke): (Brush, Option<Stroke>) = (self.brush(), self.flag().then(|| self.stroke()));
        let glyph =
            |dice: &mut Self| Glyph { id: dice.byte().into(), x: dice.number() as f32, y: dice.number() as f32 };
        scene
            .draw_glyphs(&FONT)
            .font_size(self.number() as f32)
            .hint(self.flag())
            .transform(self.transform())
            .glyph_transform(Some(self.transform()))
            .brush(&brush)
            .brush_alpha(self.share())
            .draw(stroke.as_ref().map_or(self.rule().into(), StyleRef::from), self.list(3, glyph));
    }
}
