//! Premultiplied RGBA8 arithmetic on columns. It is exact, and the same as `color.wgsl`'s.

use fearless_simd::prelude::*;
use fearless_simd::{u16x16, u32x8};

use super::BAND;
use super::coverage::Column;

/// `round(a × b / 255)`
#[inline(always)]
fn product16<S: Simd>(a: u16x16<S>, b: u16x16<S>) -> u16x16<S> {
    let wide: u16x16<S> = a * b + 128;
    (wide + (wide >> 8)) >> 8
}

/// The product of two coverages.
#[inline(always)]
pub(super) fn product<S: Simd>(a: u32x8<S>, b: u32x8<S>) -> u32x8<S> {
    product16(a.bitcast(), b.bitcast()).bitcast()
}

#[inline(always)]
pub(super) fn faded<S: Simd>(pixels: u32x8<S>, share: u32x8<S>) -> u32x8<S> {
    let (channels, share): (u16x16<S>, u16x16<S>) = (pixels.bitcast(), (share | (share << 16)).bitcast());
    (product16(channels & 0xff, share) | (product16(channels >> 8, share) << 8)).bitcast()
}

#[inline(always)]
pub(super) fn blend<S: Simd>(source: u32x8<S>, pixels: &mut Column) {
    *pixels = Column::of(source + faded(pixels.load(source.simd), !source >> 24));
}

/// Writes `columns` to `rows`, which begin at row `first` of the band.
#[inline(always)]
pub(super) fn write_rows<S: Simd>(simd: S, columns: &[Column], first: usize, rows: &mut [u8]) {
    let stride: usize = columns.len() * 4;
    let (blocks, rest): (&[[Column; BAND]], &[Column]) = columns.as_chunks();
    let mut rows: Vec<&mut [u8]> = rows.chunks_exact_mut(stride).collect();
    for (index, block) in blocks.iter().enumerate() {
        let mut vectors: [u32x8<S>; BAND] = [block[0].load(simd); BAND];
        for (vector, column) in vectors.iter_mut().zip(block) {
            *vector = column.load(simd);
        }
        // Three perfect shuffles transpose eight vectors of eight.
        for _ in 0..3 {
            let old: [u32x8<S>; BAND] = vectors;
            for pair in 0..BAND / 2 {
                (vectors[2 * pair], vectors[2 * pair + 1]) = old[pair].interleave(old[pair + BAND / 2]);
            }
        }
        for (row, vector) in rows.iter_mut().zip(&vectors[first..]) {
            row[index * 4 * BAND..][..4 * BAND].copy_from_slice(bytemuck::cast_slice(&vector.to_array().map(u32::to_le)));
        }
    }
    for (row, lane) in rows.into_iter().zip(first..) {
        for (pixel, column) in row[blocks.len() * 4 * BAND..].chunks_exact_mut(4).zip(rest) {
            pixel.copy_from_slice(&column.0[lane].to_le_bytes());
        }
    }
}
