//! Between a band's columns and an image's rows.

use fearless_simd::prelude::*;
use fearless_simd::{u32x8, u32x16};

use super::BAND;
use super::blend::load_pair;
use super::coverage::Column;

/// In pixels.
const NARROW_ROW: usize = 512;

/// By three perfect shuffles.
#[inline(always)]
pub(super) fn transposed<S: Simd>(mut vectors: [u32x8<S>; BAND]) -> [u32x8<S>; BAND] {
    for _ in 0..3 {
        let old: [u32x8<S>; BAND] = vectors;
        for pair in 0..BAND / 2 {
            (vectors[2 * pair], vectors[2 * pair + 1]) = old[pair].interleave(old[pair + BAND / 2]);
        }
    }
    vectors
}

/// Writes `columns` to `rows`, which begin at row `first` of the band.
#[inline(always)]
pub(super) fn write_rows<S: Simd>(simd: S, columns: &[Column], first: usize, rows: &mut [u8]) {
    let stride: usize = columns.len() * 4;
    // So that no store straddles two cache lines. Narrow rows are in the cache anyway.
    let unaligned: usize = if columns.len() < NARROW_ROW { 0 } else { rows.as_ptr().addr().wrapping_neg() % 64 / 4 };
    let (head, columns): (&[Column], &[Column]) = columns.split_at(unaligned);
    let (blocks, rest): (&[[Column; 2 * BAND]], &[Column]) = columns.as_chunks();
    let mut rows: Vec<&mut [u8]> = rows.chunks_exact_mut(stride).collect();
    for (row, lane) in rows.iter_mut().zip(first..) {
        write_row(head, lane, row);
        *row = &mut std::mem::take(row)[head.len() * 4..];
    }
    for (index, block) in blocks.iter().enumerate() {
        let mut vectors: [u32x16<S>; BAND] = [u32x16::splat(simd, 0); BAND];
        for (vector, pair) in vectors.iter_mut().zip(block.as_chunks().0) {
            *vector = load_pair(simd, pair);
        }
        // Three inverse shuffles take the row from the lowest bits of a pixel's index to the highest.
        for _ in 0..3 {
            let old: [u32x16<S>; BAND] = vectors;
            for pair in 0..BAND / 2 {
                (vectors[pair], vectors[pair + BAND / 2]) = old[2 * pair].deinterleave(old[2 * pair + 1]);
            }
        }
        for (lane, vector) in vectors.into_iter().enumerate() {
            if let Some(row) = rows.get_mut(lane.wrapping_sub(first)) {
                row[index * 8 * BAND..][..8 * BAND]
                    .copy_from_slice(bytemuck::cast_slice(&vector.to_array().map(u32::to_le)));
            }
        }
    }
    for (row, lane) in rows.into_iter().zip(first..) {
        write_row(rest, lane, &mut row[blocks.len() * 8 * BAND..]);
    }
}

#[inline(always)]
fn write_row(columns: &[Column], lane: usize, row: &mut [u8]) {
    for (pixel, column) in row.chunks_exact_mut(4).zip(columns) {
        pixel.copy_from_slice(&column.0[lane].to_le_bytes());
    }
}
