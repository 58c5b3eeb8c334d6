//! Premultiplied RGBA8 arithmetic on columns. It is exact, and the same as `color.wgsl`'s.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u16x32, u32x8, u32x16};

use super::coverage::Column;

/// Pixels, or their coverage: of one column, or of two for the widest vectors.
pub(super) trait Lanes<S: Simd>: SimdInt<S, Element = u32> {
    /// The same bits, as two halves for each pixel.
    type Halves: SimdInt<S, Element = u16, ByteVector = Self::ByteVector>;
}

impl<S: Simd> Lanes<S> for u32x8<S> {
    type Halves = u16x16<S>;
}

impl<S: Simd> Lanes<S> for u32x16<S> {
    type Halves = u16x32<S>;
}

/// `round(a × b / 255)`, in the upper byte.
#[inline(always)]
fn scaled<S: Simd, H: SimdInt<S, Element = u16>>(a: H, b: H) -> H {
    let wide: H = a * b + 128;
    wide + (wide >> 8)
}

/// The product of two coverages.
#[inline(always)]
pub(super) fn product<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    (scaled::<S, u16x16<S>>(a.bitcast(), b.bitcast()) >> 8).bitcast()
}

#[inline(always)]
pub(super) fn faded<S: Simd, V: Lanes<S>>(pixels: V, share: V) -> V {
    let (channels, share): (V::Halves, V::Halves) = (pixels.bitcast(), (share | (share << 16)).bitcast());
    ((scaled(channels & 0xff, share) >> 8) | (scaled(channels >> 8, share) & 0xff00)).bitcast()
}

#[inline(always)]
fn over<S: Simd, V: Lanes<S>>(source: V, backdrop: V) -> V {
    source + faded(backdrop, !source >> 24)
}

#[inline(always)]
fn blend<S: Simd>(source: u32x8<S>, pixels: &mut Column) {
    *pixels = Column::of(over(source, pixels.load(source.simd)));
}

#[inline(always)]
pub(super) fn load_pair<S: Simd>(simd: S, pair: &[Column; 2]) -> u32x16<S> {
    u32x16::load_array_ref(simd, bytemuck::cast_ref(pair))
}

#[inline(always)]
pub(super) fn store_pair<S: Simd>(vector: u32x16<S>, pair: &mut [Column; 2]) {
    vector.store_array(bytemuck::cast_mut(pair));
}

#[inline(always)]
pub(super) fn blend_all<S: Simd>(source: u32x8<S>, pixels: &mut [Column]) {
    let (pairs, rest): (&mut [[Column; 2]], &mut [Column]) = pixels.as_chunks_mut();
    let (runs, pairs): (&mut [[[Column; 2]; 4]], &mut [[Column; 2]]) = pairs.as_chunks_mut();
    let (simd, both): (S, u32x16<S>) = (source.simd, source.combine(source));
    let (mut backdrop, mut blended): (u32x16<S>, u32x16<S>) = (u32x16::splat(simd, 0), both);
    for run in runs {
        // Drawings are mostly flat.
        let differs = |index: usize| -> u32x16<S> { load_pair(simd, &run[index]) ^ backdrop };
        if (differs(0) | differs(1) | differs(2) | differs(3)).simd_eq(0).all_true() {
            run.iter_mut().for_each(|pair| store_pair(blended, pair));
            continue;
        }
        for pair in run {
            backdrop = load_pair(simd, pair);
            blended = over(both, backdrop);
            store_pair(blended, pair);
        }
    }
    for pair in pairs {
        store_pair(over(both, load_pair(simd, pair)), pair);
    }
    if let [last] = rest {
        blend(source, last);
    }
}

#[inline(always)]
pub(super) fn blend_each<S: Simd>(simd: S, sources: &[Column], pixels: &mut [Column]) {
    let (pairs, rest): (&mut [[Column; 2]], &mut [Column]) = pixels.as_chunks_mut();
    if let [last] = rest {
        blend(sources[2 * pairs.len()].load(simd), last);
    }
    for (pair, source) in pairs.iter_mut().zip(sources.as_chunks().0) {
        store_pair(over(load_pair(simd, source), load_pair(simd, pair)), pair);
    }
}

/// As [`blend_each`], with the coverage of each column.
#[inline(always)]
pub(super) fn blend_each_masked<S: Simd>(simd: S, sources: &[Column], masks: &[Column], pixels: &mut [Column]) {
    let (pairs, rest): (&mut [[Column; 2]], &mut [Column]) = pixels.as_chunks_mut();
    if let [last] = rest {
        blend(faded(sources[2 * pairs.len()].load(simd), masks[2 * pairs.len()].load(simd)), last);
    }
    for ((pair, source), mask) in pairs.iter_mut().zip(sources.as_chunks().0).zip(masks.as_chunks().0) {
        store_pair(over(faded(load_pair(simd, source), load_pair(simd, mask)), load_pair(simd, pair)), pair);
    }
}

#[inline(always)]
pub(super) fn blend_masked<S: Simd>(color: u32x8<S>, masks: &[Column], pixels: &mut [Column]) {
    let (simd, (pairs, rest)): (S, (&mut [[Column; 2]], &mut [Column])) = (color.simd, pixels.as_chunks_mut());
    if let [last] = rest {
        blend(faded(color, masks[2 * pairs.len()].load(simd)), last);
    }
    for (pair, mask) in pairs.iter_mut().zip(masks.as_chunks().0) {
        store_pair(over(faded(color.combine(color), load_pair(simd, mask)), load_pair(simd, pair)), pair);
    }
}

/// As [`blend_each`], with one coverage for all columns.
#[inline(always)]
pub(super) fn blend_faded<S: Simd>(sources: &[Column], share: u32x8<S>, pixels: &mut [Column]) {
    let (simd, (pairs, rest)): (S, (&mut [[Column; 2]], &mut [Column])) = (share.simd, pixels.as_chunks_mut());
    if let [last] = rest {
        blend(faded(sources[2 * pairs.len()].load(simd), share), last);
    }
    for (pair, source) in pairs.iter_mut().zip(sources.as_chunks().0) {
        store_pair(over(faded(load_pair(simd, source), share.combine(share)), load_pair(simd, pair)), pair);
    }
}
