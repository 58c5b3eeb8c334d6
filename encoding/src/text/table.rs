//! The glyphs that one scene has encoded.

use foldhash::HashMap;
use kurbo::{Affine, Stroke};
use peniko::{Fill, StyleRef};

use super::cache::FaceKey;
use crate::Geometry;

/// For each face and style, from a glyph's id to what stands for it.
#[derive(Clone, Debug, Default)]
pub(crate) struct GlyphTable(HashMap<(FaceKey, StyleKey), Glyphs>);

pub(super) type Glyphs = HashMap<u32, Encoded>;

#[derive(Clone, Copy, Debug)]
pub(super) enum Encoded {
    Blank,
    Outline(Geometry),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum StyleKey {
    /// A fill is encoded in font space, and serves every size.
    Fill { even_odd: bool },
    /// A stroke's width is in run space, so it is encoded there. These are the bits of all that shapes it.
    Stroke(Box<[u64]>),
}

impl GlyphTable {
    /// `to_run` leads from font space to run space.
    pub(super) fn glyphs(&mut self, face: &FaceKey, style: StyleRef<'_>, to_run: Affine) -> &mut Glyphs {
        let style: StyleKey = match style {
            StyleRef::Fill(rule) => StyleKey::Fill { even_odd: rule == Fill::EvenOdd },
            StyleRef::Stroke(Stroke { width, join, miter_limit, start_cap, end_cap, dash_pattern, dash_offset }) => {
                let sizes = [*width, *miter_limit, *dash_offset].into_iter().chain(to_run.as_coeffs());
                let kinds: [u64; 3] = [*join as u64, *start_cap as u64, *end_cap as u64];
                StyleKey::Stroke(sizes.chain(dash_pattern.iter().copied()).map(f64::to_bits).chain(kinds).collect())
            }
        };
        self.0.entry((face.clone(), style)).or_default()
    }
}
