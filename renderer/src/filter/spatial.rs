//! The three parts of a blur, on the CPU: shrinking, convolving and enlarging.
//!
//! All four channels are treated alike, in 16 bits, in loops that the compiler vectorizes.
//! The arithmetic is exact, and the same as `filter.wgsl`'s.

use bytemuck::{cast_slice, cast_slice_mut};
use fearless_simd::prelude::*;
use fearless_simd::u16x32;
use inkfold_encoding::filter::step::BLUR_FRACTION;

use super::op::{along, between};
use super::surface::{Band, Reader};

/// Pixels whose sums a convolution keeps in registers.
const RUN: usize = 16;
/// Columns that are convolved at a time, so that the rows around them stay in the cache.
const STRIP: usize = 8 * RUN;

/// Eight pixels of 16-bit channels, on a cache line of their own.
#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Line([u16; 32]);

#[inline(always)]
pub(super) fn shrink([across, down]: [u32; 2], input: &Reader<'_>, mut band: Band<'_>) {
    let (x, width): (i32, usize) = (band.rect.min[0] << across, (band.rect.width() as usize) << across);
    // Each holds a pixel's four sums. One addition serves them all, as none can carry.
    let (mut spare, mut sums): (Vec<u32>, Vec<u64>) = (vec![0; width], vec![0; width]);
    for (y, row) in band.rows() {
        sums.fill(0);
        for y in y << down..(y + 1) << down {
            let levels: &[u8] = cast_slice(input.row(x, y, &mut spare));
            for (sum, &level) in cast_slice_mut::<u64, u16>(&mut sums).iter_mut().zip(levels) {
                *sum += u16::from(level);
            }
        }
        match across {
            0 => {}
            1 => fold::<2>(&mut sums),
            2 => fold::<4>(&mut sums),
            _ => fold::<8>(&mut sums),
        }
        let half: u16 = 1 << (across + down) >> 1;
        for (level, sum) in cast_slice_mut::<u32, u8>(row).iter_mut().zip(cast_slice::<u64, u16>(&sums)) {
            *level = ((sum + half) >> (across + down)) as u8;
        }
    }
}

/// Moves the sum of each `N` to the front.
#[inline(always)]
fn fold<const N: usize>(sums: &mut [u64]) {
    for index in 0..sums.len() / N {
        sums[index] = sums[index * N..][..N].iter().sum();
    }
}

#[inline(always)]
pub(super) fn blur<S: Simd>(simd: S, axis: usize, weights: &[u16], input: &Reader<'_>, band: Band<'_>) {
    let Band { rect, pixels } = band;
    let [beside, above]: [usize; 2] = along(axis, weights.len() as u32 - 1).map(|reach| reach as usize);
    let (width, height): (usize, usize) = (rect.width() as usize, rect.height() as usize);
    // Rows are an odd number of cache lines, or a column of them would compete for a few sets.
    let span: usize = STRIP.min(width.next_multiple_of(RUN)) + (2 * beside).next_multiple_of(RUN) + RUN / 2;
    let mut lines: Vec<Line> = vec![Line([0; 32]); span / (RUN / 2) * (height + 2 * above)];
    let (mut spare, wide): (Vec<u32>, &mut [u16]) = (vec![0; span], cast_slice_mut(&mut lines));
    // With one weight for each lane, the compiler finds the instruction for a product's upper half.
    let weights: Vec<Line> = weights.iter().map(|&weight| Line([weight; 32])).collect();
    let step: usize = if axis == 0 { 4 } else { 4 * span };
    for left in (0..width).step_by(STRIP) {
        for (y, row) in (rect.min[1] - above as i32..).zip(wide.chunks_exact_mut(4 * span)) {
            let levels: &[u8] = cast_slice(input.row(rect.min[0] + left as i32 - beside as i32, y, &mut spare));
            for (wide, &level) in row.iter_mut().zip(levels) {
                *wide = u16::from(level) << BLUR_FRACTION;
            }
        }
        for (y, row) in pixels.chunks_exact_mut(width).enumerate() {
            for (index, made) in row[left..width.min(left + STRIP)].chunks_mut(RUN).enumerate() {
                let run: [u32; RUN] =
                    convolve(simd, wide, 4 * ((y + above) * span + beside + index * RUN), step, &weights);
                match made.first_chunk_mut() {
                    Some(whole) => *whole = run,
                    None => made.copy_from_slice(&run[..made.len()]),
                }
            }
        }
    }
}

#[inline(always)]
fn convolve<S: Simd>(simd: S, wide: &[u16], centre: usize, step: usize, weights: &[Line]) -> [u32; RUN] {
    // Half a level to round, and half a unit for each product that is truncated.
    let mut sums: [u16x32<S>; 2] = [u16x32::splat(simd, (1 << BLUR_FRACTION >> 1) + weights.len() as u16 / 2); 2];
    for (distance, Line(weight)) in weights.iter().enumerate() {
        let before: &[[u16; 32]] = wide[centre - distance * step..][..4 * RUN].as_chunks().0;
        let after: &[[u16; 32]] = wide[centre + distance * step..][..4 * RUN].as_chunks().0;
        for half in 0..2 {
            let mut both: [u16; 32] =
                (u16x32::load_array_ref(simd, &before[half]) + u16x32::load_array_ref(simd, &after[half])).to_array();
            for lane in 0..32 {
                both[lane] = ((u32::from(both[lane]) * u32::from(weight[lane])) >> 16) as u16;
            }
            sums[half] += u16x32::load_array(simd, both);
        }
    }
    bytemuck::cast((sums[0] >> BLUR_FRACTION).relaxed_narrow(sums[1] >> BLUR_FRACTION).to_array())
}

/// From `a` toward `b` by `share` 256ths, rounded.
#[inline(always)]
fn lerp(a: u8, b: u8, share: u16) -> u8 {
    ((u16::from(a) * (256 - share) + u16::from(b) * share + 128) >> 8) as u8
}

#[inline(always)]
pub(super) fn enlarge([across, down]: [u32; 2], input: &Reader<'_>, mut band: Band<'_>) {
    let (left, width): (i32, usize) = (band.rect.min[0], band.rect.width() as usize);
    let first: i32 = between(left, across).0;
    let count: usize = (between(band.rect.max[0] - 1, across).0 - first) as usize + 2;
    // Rows are widened by whole intervals, the first of which starts this far before the band.
    let skipped: usize = (left - (first << across) - (1 << across >> 1)) as usize;
    let widened: usize = (count - 1) << across;
    let shares: Vec<u16> =
        (0..widened).flat_map(|at| [between(left - skipped as i32 + at as i32, across).1 as u16; 4]).collect();
    let mut spare: Vec<u32> = vec![0; count];
    let [mut repeated, mut upper, mut lower]: [Vec<u32>; 3] =
        [vec![0; count << across], vec![0; widened], vec![0; widened]];
    let mut next: i32 = between(band.rect.min[1], down).0;
    for (y, row) in band.rows() {
        let (above, share): (i32, u32) = between(y, down);
        while next <= above + 1 {
            let small: &[u32] = input.row(first, next, &mut spare);
            match across {
                1 => repeat(small, 2, &mut repeated),
                2 => repeat(small, 4, &mut repeated),
                3 => repeat(small, 8, &mut repeated),
                _ => repeat(small, 1 << across, &mut repeated),
            }
            std::mem::swap(&mut upper, &mut lower);
            let pairs = cast_slice::<u32, u8>(&repeated).iter().zip(cast_slice::<u32, u8>(&repeated[1 << across..]));
            for ((level, (&a, &b)), &share) in cast_slice_mut::<u32, u8>(&mut lower).iter_mut().zip(pairs).zip(&shares)
            {
                *level = lerp(a, b, share);
            }
            next += 1;
        }
        let (upper, lower): (&[u8], &[u8]) =
            (cast_slice(&upper[skipped..][..width]), cast_slice(&lower[skipped..][..width]));
        for ((level, &a), &b) in cast_slice_mut::<u32, u8>(row).iter_mut().zip(upper).zip(lower) {
            *level = lerp(a, b, share as u16);
        }
    }
}

#[inline(always)]
fn repeat(pixels: &[u32], times: usize, repeated: &mut [u32]) {
    for (run, &pixel) in repeated.chunks_exact_mut(times).zip(pixels) {
        run.fill(pixel);
    }
}
