//! What the process remembers of fonts from scene to scene. It holds no font's data alive.

use std::sync::{Arc, LazyLock};

use kurbo::BezPath;
use peniko::{Color, FontData};
use quick_cache::Weighter;
use quick_cache::sync::Cache;
use skrifa::outline::HintingInstance;

use super::face::Face;
use super::{bitmap, colr};
use crate::error::Fault;
use crate::{Part, Scene};

/// Room for some 20,000 Latin outlines, or 400 bitmap emoji.
const GLYPH_BYTES: u64 = 32 << 20;
/// For the sharing out of that room alone.
const EXPECTED_GLYPHS: usize = 2048;
/// A hinter serves one font at one size, and a screen shows few of those.
const HINTERS: usize = 64;

static GLYPHS: LazyLock<Cache<GlyphKey, Artwork, ByBytes>> =
    LazyLock::new(|| Cache::with_weighter(EXPECTED_GLYPHS, GLYPH_BYTES, ByBytes));
static HINTING: LazyLock<Cache<FaceKey, Option<Arc<HintingInstance>>>> = LazyLock::new(|| Cache::new(HINTERS));

/// All that decides a glyph's outline, but its id.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct FaceKey {
    blob: u64,
    index: u32,
    coords: Box<[i16]>,
    /// The bits of the size in pixels that outlines are hinted for.
    hinted_size: Option<u32>,
}

impl FaceKey {
    pub(super) fn new(font: &FontData, coords: &[i16], hinted_size: Option<f32>) -> Self {
        // Zeros at the end say nothing.
        let used: usize = coords.iter().rposition(|&coord| coord != 0).map_or(0, |last| last + 1);
        let hinted_size: Option<u32> = hinted_size.map(f32::to_bits);
        Self { blob: font.data.id(), index: font.index, coords: coords[..used].into(), hinted_size }
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct GlyphKey {
    face: FaceKey,
    id: u32,
    /// The text's colour, for a glyph whose layers may take it.
    foreground: Option<[u8; 4]>,
}

/// A glyph in font space.
#[derive(Clone)]
pub(super) enum Artwork {
    Outline(Arc<BezPath>),
    /// With the bytes that it takes.
    Color(Part, usize),
}

#[derive(Clone)]
struct ByBytes;

impl Weighter<GlyphKey, Artwork> for ByBytes {
    fn weight(&self, key: &GlyphKey, artwork: &Artwork) -> u64 {
        let bytes: usize = match artwork {
            Artwork::Outline(path) => size_of::<BezPath>() + size_of_val(path.elements()),
            Artwork::Color(_, bytes) => size_of::<Scene>() + bytes,
        };
        (size_of::<(GlyphKey, Artwork)>() + size_of_val(&key.face.coords[..]) + bytes) as u64
    }
}

pub(super) fn artwork(face: &Face<'_>, key: &FaceKey, id: u32, foreground: Color) -> Result<Artwork, Fault> {
    let layers = colr::find(face, id);
    let foreground: Option<[u8; 4]> = layers.is_some().then(|| foreground.to_rgba8().to_u8_array());
    GLYPHS.get_or_insert_with(&GlyphKey { face: key.clone(), id, foreground }, || {
        if let (Some(layers), Some([red, green, blue, alpha])) = (&layers, foreground) {
            return part(colr::paint(face, id, layers, Color::from_rgba8(red, green, blue, alpha))?, id, 0);
        }
        match bitmap::paint(face, id)? {
            Some((scene, pixel_bytes)) => part(scene, id, pixel_bytes),
            None => outline(face, key, id).map(|path| Artwork::Outline(path.into())),
        }
    })
}

fn outline(face: &Face<'_>, key: &FaceKey, id: u32) -> Result<BezPath, Fault> {
    let hinted = |size: f32| -> Option<BezPath> {
        let hinter = HINTING.get_or_insert_with(key, || Ok::<_, Fault>(face.hinter(size).map(Arc::new))).ok()??;
        let mut path: BezPath = face.outline(id, Some(&hinter)).ok()?;
        path.apply_affine(kurbo::Affine::scale(face.units_per_em / f64::from(size)));
        Some(path)
    };
    // Bad hints are no reason to lose a glyph.
    let path: BezPath =
        key.hinted_size.map(f32::from_bits).and_then(hinted).map_or_else(|| face.outline(id, None), Ok)?;
    // Without spare capacity, so that the weight is true.
    Ok(BezPath::from_vec(path.elements().to_vec()))
}

/// A fault in the glyph's own scene becomes one of the call that draws it.
fn part(scene: Scene, id: u32, pixel_bytes: usize) -> Result<Artwork, Fault> {
    scene.check().map_err(|_| Fault::BadGlyph(id))?;
    let bytes: usize = scene.byte_size() + pixel_bytes;
    Ok(Artwork::Color(scene.into(), bytes))
}
