//! Windings at each pixel's samples, which take over from the area where the fill rule is not linear.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i16x16, i32x8, u32x8};
use inkfold_encoding::grid::{AREA_BITS, GRID, GRID_BITS, SAMPLE_NUDGE, SAMPLES, sample};

use super::BAND;
use super::area::WHOLE_AREA;
use super::coverage::{Column, Origin};
use super::trace::Line;

/// The low bit of each of the four corners' counters.
const EACH_CORNER: u64 = 0x0001_0001_0001_0001;

/// A counter for each of a pixel's samples.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Counters([i16; SAMPLES as usize]);

/// How windings change from the column on the left. The corners' counters are summed as one integer.
#[derive(Clone, Copy, Debug, Default)]
struct Changes {
    inner: [Counters; BAND],
    corners: [u64; BAND],
}

#[derive(Debug, Default)]
pub(super) struct Samples {
    /// Is all zeros between entries.
    changes: Vec<Changes>,
    /// For each column, a bit for each row that has changes.
    rows: Vec<u8>,
    windings: Changes,
    /// The coverage of the rows that samples decide, plus one; 0 in the others. It holds until a line
    /// next passes, since a horizontal edge has no line.
    sampled: Column,
}

impl Samples {
    #[inline(always)]
    pub(super) fn begin(&mut self, width: usize) {
        if self.changes.len() < width {
            self.changes.resize(width, Changes::default());
            self.rows.resize(width, 0);
        }
        (self.windings, self.sampled) = Default::default();
    }

    /// `columns` are those in which the line changes the area.
    #[inline(always)]
    pub(super) fn add_line<S: Simd>(
        &mut self,
        simd: S,
        origin: Origin,
        &Line { from, to }: &Line,
        columns: Range<usize>,
    ) {
        let (top, bottom, winding): ([i32; 2], [i32; 2], i16) =
            if to[1] > from[1] { (from, to, 1) } else { (to, from, -1) };
        let slope: f32 = (bottom[0] - top[0]) as f32 / (bottom[1] - top[1]) as f32;
        // x counts pixels from the column of the line's top. A sample in column c is right of
        // the line if x, less the sample's place, is below c.
        let base: i32 = (top[0] >> GRID_BITS) - origin.left;
        let start_x: f32 = ((top[0] & (GRID - 1)) as f32 - SAMPLE_NUDGE) / GRID as f32;
        let place = |first: u32, axis: usize| {
            f32x8::from_fn(simd, |lane| sample(first + lane as u32)[axis] as f32 / GRID as f32)
        };
        let offsets: [f32x8<S>; 2] = [place(0, 1) * slope - place(0, 0), place(8, 1) * slope - place(8, 0)];
        let heights = i16x16::from_fn(simd, |lane| sample(lane as u32)[1] as i16);

        let (enters, leaves): (i32, i32) =
            ((top[1] - origin.top).max(0), (bottom[1] - origin.top).min(BAND as i32 * GRID));
        for row in (enters >> GRID_BITS) as usize..=((leaves - 1) >> GRID_BITS) as usize % BAND {
            let row_top: i32 = row as i32 * GRID;
            let (upper, lower): (i32, i32) = ((enters - row_top).max(0), (leaves - row_top).min(GRID));
            let x_at = |y: i32| -> f32 { (origin.top + row_top + y - top[1]) as f32 / GRID as f32 * slope + start_x };
            let row_x: f32 = x_at(0);
            let ends: [i32; 2] = [base + floor(x_at(upper)), base + floor(x_at(lower))];
            let first: usize = ends[0].min(ends[1]).max(columns.start as i32) as usize;
            let last: usize = (ends[0].max(ends[1]) + 1).max(columns.start as i32) as usize;
            let signs: i16x16<S> = (heights.simd_ge(upper as i16) & heights.simd_lt(lower as i16))
                .select(i16x16::splat(simd, winding), i16x16::splat(simd, 0));
            let mut added = i16x16::splat(simd, 0);
            for column in first..(last + 1).min(columns.end) {
                let limit: f32 = (column as i32 - base) as f32 - row_x;
                let right_of = |half: usize| -> i32x8<S> {
                    offsets[half].simd_lt(limit).select(i32x8::splat(simd, -1), i32x8::splat(simd, 0))
                };
                let sum: i16x16<S> =
                    if column == last { signs } else { right_of(0).saturating_narrow(right_of(1)) & signs };
                let Counters(counters) = &mut self.changes[column].inner[row];
                *counters = (i16x16::load_array_ref(simd, counters) + sum - added).to_array();
                self.rows[column] |= 1 << row;
                added = sum;
            }
            for (crosses, y, shift) in [(upper == 0, 0, 0), (lower == GRID, GRID - 1, 32)] {
                if crosses {
                    let x: f32 = x_at(y);
                    for (x, shift) in [(x, shift), (x - (GRID - 1) as f32 / GRID as f32, shift + 16)] {
                        let column: usize = ((base + floor(x) + 1).max(first as i32) as usize).min(last);
                        if column < columns.end {
                            let corners: &mut u64 = &mut self.changes[column].corners[row];
                            *corners = corners.wrapping_add((i64::from(winding) << shift) as u64);
                        }
                    }
                }
            }
        }
    }

    /// Takes in the changes of `column`, and finds the pixels where its `area` is misleading.
    #[inline(always)]
    pub(super) fn advance<S: Simd>(&mut self, simd: S, column: usize, area: i32x8<S>, even_odd: bool) {
        let mut rows: u8 = std::mem::take(&mut self.rows[column]);
        let changes: &mut Changes = &mut self.changes[column];
        // The rule is linear between two neighbouring windings. An area that is an integer but for
        // rounding counts to the pair nearer zero.
        let lower: [i32; BAND] = ((area - area.max(-1).min(1) * (WHOLE_AREA / 256)) >> AREA_BITS).to_array();
        while rows != 0 {
            let row: usize = rows.trailing_zeros() as usize % BAND;
            rows &= rows - 1;
            let windings: i16x16<S> = i16x16::load_array_ref(simd, &self.windings.inner[row].0)
                + i16x16::load_array(simd, std::mem::take(&mut changes.inner[row]).0);
            self.windings.inner[row] = Counters(windings.to_array());
            let corners: u64 = self.windings.corners[row].wrapping_add(std::mem::take(&mut changes.corners[row]));
            self.windings.corners[row] = corners;
            let corners_stray: bool =
                corners.wrapping_sub((i64::from(lower[row]) as u64).wrapping_mul(EACH_CORNER)) & !EACH_CORNER != 0;
            self.sampled.0[row] = 0;
            if corners_stray | ((windings - lower[row] as i16) & !1).simd_eq(0).any_false() {
                let outside: u32 = (windings & if even_odd { 1 } else { -1 }).simd_eq(0).to_bitmask().count_ones();
                self.sampled.0[row] = ((SAMPLES - outside) * 255 + SAMPLES / 2) / SAMPLES + 1;
            }
        }
    }

    /// Mends the `coverage` that the area gives.
    #[inline(always)]
    pub(super) fn correct<S: Simd>(&self, coverage: u32x8<S>) -> u32x8<S> {
        let sampled: u32x8<S> = self.sampled.load(coverage.simd);
        sampled.simd_eq(0).select(coverage, sampled - 1)
    }
}

/// Without a call to the C library, where the processor has no instruction for it.
#[inline(always)]
fn floor(value: f32) -> i32 {
    const SHIFTER: f64 = (3_u64 << 35) as f64;
    ((f64::from(value) + SHIFTER).to_bits() >> 16) as i32
}
