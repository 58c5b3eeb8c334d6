//! An entry's coverage in one band, from its lines.
//!
//! Each line adds, to the columns that it passes, how the signed area changes from the column on
//! their left, for all eight rows at once. Heights are integers and the sums are exact, so a column
//! gets the same value wherever the region begins.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use inkfold_encoding::grid::{AREA_BITS, GRID, GRID_BITS, SAMPLE_NUDGE};
use inkfold_encoding::records::{CRISP, EVEN_ODD};

use super::BAND;
use super::runs::Columns;
use super::samples::Samples;
use super::trace::Line;

pub(super) const WHOLE_AREA: i32 = 1 << AREA_BITS;
/// Up to this many columns are all resolved, which is cheaper than tracking those that lines touch.
const NARROW: usize = 24;

/// One value for each row of a band.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(32))]
pub(super) struct Column(pub(super) [u32; BAND]);

impl Column {
    #[inline(always)]
    pub(super) fn load<S: Simd>(&self, simd: S) -> u32x8<S> {
        u32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub(super) fn of<S: Simd>(vector: u32x8<S>) -> Self {
        Self(vector.to_array())
    }
}

/// Takes coverage, of 255, from left to right.
pub(super) trait CoverageSink<S: Simd> {
    /// Columns that are all alike.
    fn even(&mut self, columns: Range<usize>, coverage: u32x8<S>);
    /// Room for the coverage of `columns`, to be followed by [`varied`](Self::varied).
    fn room(&mut self, columns: Range<usize>) -> &mut [Column];
    fn varied(&mut self, columns: Range<usize>);
}

/// Where a band lies. Columns count from its left.
#[derive(Clone, Copy, Debug)]
pub(super) struct Origin {
    /// In pixels.
    pub(super) left: i32,
    /// On the grid.
    pub(super) top: i32,
}

/// Is all zeros between entries.
#[derive(Debug, Default)]
pub(super) struct Accumulator {
    changes: Vec<Column>,
    touched: Columns,
    samples: Samples,
}

impl Accumulator {
    pub(super) fn fit(&mut self, width: usize) {
        self.changes.resize(width + 1, Column::default());
        self.touched.reset(width + 1);
    }

    /// Gives `sink` the coverage of `lines` in `columns`. With `SAMPLED`, the fill rule applies within pixels.
    #[inline(always)]
    pub(super) fn cover<S: Simd, const SAMPLED: bool>(
        &mut self,
        simd: S,
        origin: Origin,
        lines: &[Line],
        columns: Range<usize>,
        flags: u32,
        sink: &mut impl CoverageSink<S>,
    ) {
        let (narrow, even_odd): (bool, bool) = (columns.len() <= NARROW, flags & EVEN_ODD != 0);
        if SAMPLED {
            self.samples.begin(self.changes.len());
        }
        for line in lines {
            let touched: Range<usize> = if !SAMPLED && flags & CRISP != 0 {
                self.add_crisp_line(origin, line, &columns)
            } else {
                self.add_line(simd, origin, line, &columns)
            };
            if !narrow && !touched.is_empty() {
                self.touched.insert(touched.clone());
            }
            if SAMPLED && !touched.is_empty() {
                self.samples.add_line(simd, origin, line, touched);
            }
        }
        let mut area = i32x8::splat(simd, 0);
        let mut at: usize = columns.start;
        while at < columns.end {
            let start: usize = if narrow { at } else { self.touched.next(true, at..columns.end) };
            if start > at {
                let coverage: u32x8<S> = apply_rule(area, even_odd);
                sink.even(at..start, if SAMPLED { self.samples.correct(coverage) } else { coverage });
            }
            at = if narrow { columns.end } else { self.touched.next(false, start..columns.end) };
            if start < at {
                for ((change, coverage), column) in
                    self.changes[start..at].iter_mut().zip(sink.room(start..at)).zip(start..)
                {
                    area += std::mem::take(change).load(simd).bitcast::<i32x8<S>>();
                    *coverage = Column::of(apply_rule(area, even_odd));
                    if SAMPLED {
                        self.samples.advance(simd, column, area, even_odd);
                        *coverage = Column::of(self.samples.correct(coverage.load(simd)));
                    }
                }
                sink.varied(start..at);
            }
        }
        if !narrow {
            self.touched.clear_around(columns);
        }
    }

    /// As [`add_line`](Self::add_line), but counts only the pixels' centres.
    #[cold]
    fn add_crisp_line(&mut self, origin: Origin, &Line { from, to }: &Line, columns: &Range<usize>) -> Range<usize> {
        let (top, bottom, change): ([i32; 2], [i32; 2], i32) =
            if to[1] > from[1] { (from, to, WHOLE_AREA) } else { (to, from, -WHOLE_AREA) };
        let slope: f64 = f64::from(bottom[0] - top[0]) / f64::from(bottom[1] - top[1]);
        let (mut first, mut past): (usize, usize) = (columns.end, 0);
        for (row, y) in (origin.top + GRID / 2..).step_by(GRID as usize).take(BAND).enumerate() {
            let x: f64 =
                f64::from(top[0] + GRID / 2) + slope * (f64::from(y) - f64::from(top[1])) + f64::from(SAMPLE_NUDGE);
            let column: usize =
                ((x / f64::from(GRID)).floor() - f64::from(origin.left)).max(columns.start as f64) as usize;
            if top[1] < y && y <= bottom[1] && column < columns.end {
                self.changes[column].0[row] = self.changes[column].0[row].wrapping_add_signed(change);
                (first, past) = (first.min(column), past.max(column + 1));
            }
        }
        first..past
    }

    /// Returns the columns that it changed.
    #[inline(always)]
    fn add_line<S: Simd>(
        &mut self,
        simd: S,
        origin: Origin,
        &Line { from, to }: &Line,
        columns: &Range<usize>,
    ) -> Range<usize> {
        let (top, bottom, winding): ([i32; 2], [i32; 2], f32) =
            if to[1] > from[1] { (from, to, 1.0) } else { (to, from, -1.0) };
        let height: f32 = (bottom[1] - top[1]) as f32;
        // x counts pixels from the column of the line's top, and y grid steps from that top.
        let base: i32 = (top[0] >> GRID_BITS) - origin.left;
        let (start_x, width): (f32, f32) =
            ((top[0] & (GRID - 1)) as f32 / GRID as f32, (bottom[0] - top[0]) as f32 / GRID as f32);
        let slope: f32 = width / height;
        let band_top: f32 = (origin.top - top[1]) as f32;
        let row_tops = f32x8::from_fn(simd, |row| (row as i32 * GRID) as f32);
        // Clamped in the band's own terms first, where every value is exact.
        let (enters, leaves): (i32, i32) =
            ((top[1] - origin.top).max(0), (bottom[1] - origin.top).min(BAND as i32 * GRID));
        let upper: f32x8<S> = row_tops.max(enters as f32).min(leaves as f32);
        let lower: f32x8<S> = (row_tops + GRID as f32).max(enters as f32).min(leaves as f32);
        let total: f32x8<S> = (lower - upper) * (winding * (WHOLE_AREA / GRID) as f32);
        let (upper_x, lower_x): (f32x8<S>, f32x8<S>) =
            ((upper + band_top) * slope + start_x, (lower + band_top) * slope + start_x);
        let ends: [f32; 2] =
            [(enters as f32 + band_top) * slope + start_x, (leaves as f32 + band_top) * slope + start_x];
        let ends: [i32; 2] = [floor(ends[0]), floor(ends[1])];
        let (first, last): (i32, i32) = (base + ends[0].min(ends[1]), base + ends[0].max(ends[1]));
        let (start, end): (i32, i32) = (columns.start as i32, columns.end as i32);
        if first >= end {
            return 0..0;
        }

        // Most lines lie in one column or two. Treating them alike saves a branch that cannot be predicted.
        let (first, past): (usize, usize) =
            (first.max(start) as usize, (last.max(first + 1) + 1).clamp(start, end) as usize);
        let (left, right): (f32x8<S>, f32x8<S>) = (upper_x.min(lower_x), upper_x.max(lower_x));
        let per_pixel: f32 = winding * (WHOLE_AREA / GRID) as f32 * height / width.abs().max(0.5 / GRID as f32);
        let (least, most): (f32x8<S>, f32x8<S>) = (total.min(0.0), total.max(0.0));
        let mut added = i32x8::splat(simd, 0);
        let mut edge = f32x8::splat(simd, (first as i32 - base + 1) as f32);
        for change in &mut self.changes[first..past] {
            let (enters, leaves): (f32x8<S>, f32x8<S>) = (left.max(edge - 1.0).min(right), left.max(edge).min(right));
            // Rounding in a steep line's x must not add to its height.
            let before: f32x8<S> = ((enters - left) * per_pixel).max(least).min(most);
            let within: f32x8<S> = right.simd_le(edge).select(total - before, (leaves - enters) * per_pixel);
            let sum: i32x8<S> = (before + within * ((enters + leaves) * -0.5 + edge).min(1.0)).to_int();
            add(simd, change, sum - added);
            (added, edge) = (sum, edge + 1.0);
        }
        if past < columns.end {
            add(simd, &mut self.changes[past], total.to_int::<i32x8<S>>() - added);
        }
        first..(past + 1).min(columns.end)
    }
}

/// Without a call to the C library, where the processor has no instruction for it.
#[inline(always)]
pub(super) fn floor(value: f32) -> i32 {
    const SHIFTER: f64 = (3_u64 << 35) as f64;
    ((f64::from(value) + SHIFTER).to_bits() >> 16) as i32
}

#[inline(always)]
fn add<S: Simd>(simd: S, column: &mut Column, change: i32x8<S>) {
    *column = Column::of(column.load(simd) + change.bitcast::<u32x8<S>>());
}

#[inline(always)]
fn apply_rule<S: Simd>(area: i32x8<S>, even_odd: bool) -> u32x8<S> {
    let folded: i32x8<S> = if even_odd { ((area + WHOLE_AREA) & (2 * WHOLE_AREA - 1)) - WHOLE_AREA } else { area };
    let covered: u32x8<S> = folded.abs().bitcast::<u32x8<S>>().min(WHOLE_AREA as u32);
    ((covered << 8) - covered + (WHOLE_AREA / 2) as u32) >> AREA_BITS
}
