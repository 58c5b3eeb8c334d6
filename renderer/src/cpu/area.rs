//! How lines change the signed area from one column of a band to the next.
//!
//! Eight lines are set up at a time, a lane for each. Each then visits its columns, a lane for each row.
//! In a row, a line runs from `left` to `right`, and some share of it lies before a column's right edge:
//!
//! ```text
//!   left   before  after          The column is covered for the whole height of the part before it,
//!     o──────┼───────┼────o       and for the height of the part within it, from that part's
//!            │column │   right    middle to the edge.
//! ```

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use inkfold_encoding::grid::{AREA_BITS, GRID, GRID_BITS, SAMPLE_NUDGE};

use super::BAND;
use super::coverage::{Column, Origin};
use super::trace::Line;

pub(super) const WHOLE_AREA: i32 = 1 << AREA_BITS;
/// Lines that are set up at a time.
pub(super) const BATCH: usize = 8;
/// Stands in for the width of an upright line, in pixels.
const THINNEST: f32 = 1.0 / (1 << 24) as f32;

/// Some lines within a band. x counts pixels from the column of a line's top, and y grid steps from the band's.
pub(super) struct Batch {
    enters: [f32; BATCH],
    leaves: [f32; BATCH],
    /// Where it enters.
    x: [f32; BATCH],
    slope: [f32; BATCH],
    /// The signed area of a grid step's height.
    weight: [f32; BATCH],
    /// The right edge of its first column.
    edge: [f32; BATCH],
    first: [i32; BATCH],
    past: [i32; BATCH],
    /// A bit for each line that is in the band.
    pub(super) within: u32,
    /// A bit for each that stays in one column.
    pub(super) steep: u32,
}

impl Batch {
    /// For the first `width` columns, and `lines` moved by `shift`.
    #[inline(always)]
    pub(super) fn new<S: Simd>(simd: S, origin: Origin, lines: &[Line; BATCH], shift: [i32; 2], width: usize) -> Self {
        let pairs: &[[i32; BATCH]; 4] = bytemuck::cast_ref(lines);
        let load = |index: usize| -> i32x8<S> { i32x8::load_array_ref(simd, &pairs[index]) };
        let (near, far) = (load(0).deinterleave(load(1)), load(2).deinterleave(load(3)));
        let ((from_x, to_x), (from_y, to_y)) = (near.0.deinterleave(far.0), near.1.deinterleave(far.1));
        let (downward, top, bottom) = (to_y.simd_gt(from_y), from_y.min(to_y), from_y.max(to_y));
        let (top_x, band_top): (i32x8<S>, i32) =
            (downward.select(from_x, to_x) + shift[0], origin.top.wrapping_sub(shift[1]));
        let float = |values: i32x8<S>| -> f32x8<S> { values.to_float() };

        let slope: f32x8<S> = float(to_x - from_x) / (float(to_y - from_y) * GRID as f32);
        let above: i32x8<S> = (-top + band_top).max(0);
        let (enters, leaves): (f32x8<S>, f32x8<S>) =
            (float((top - band_top).max(0)), float((bottom - band_top).min(BAND as i32 * GRID)));
        let x: f32x8<S> = float(above) * slope + float(top_x & (GRID - 1)) * (1.0 / GRID as f32);
        let last_x: f32x8<S> = (leaves - enters) * slope + x;
        let base: i32x8<S> = (top_x >> GRID_BITS) - origin.left;
        let (first, last): (i32x8<S>, i32x8<S>) =
            (x.min(last_x).floor().to_int::<i32x8<S>>() + base, x.max(last_x).floor().to_int::<i32x8<S>>() + base);
        let (steep, past): (u32, i32x8<S>) =
            (first.simd_eq(last).to_bitmask() as u32, (last + 1).max(0).min(width as i32));
        let first: i32x8<S> = first.max(0).min(width as i32);
        let weight = f32x8::splat(simd, (WHOLE_AREA / GRID) as f32);
        Self {
            enters: enters.to_array(),
            leaves: leaves.to_array(),
            x: x.to_array(),
            slope: slope.to_array(),
            weight: downward.select(weight, -weight).to_array(),
            edge: float(first - base + 1).to_array(),
            first: first.to_array(),
            past: past.to_array(),
            within: enters.simd_lt(leaves).to_bitmask() as u32,
            steep,
        }
    }

    /// For each row: the heights at which a line enters and leaves it, from where it enters the band, and its area.
    #[inline(always)]
    fn rows<S: Simd>(&self, simd: S, lane: usize) -> [f32x8<S>; 3] {
        let (enters, leaves): (f32, f32) = (self.enters[lane], self.leaves[lane]);
        let row_tops = f32x8::from_fn(simd, |row| (row as i32 * GRID) as f32);
        let upper: f32x8<S> = row_tops.max(enters).min(leaves) - enters;
        let lower: f32x8<S> = (row_tops + GRID as f32).max(enters).min(leaves) - enters;
        [upper, lower, (lower - upper) * self.weight[lane]]
    }

    /// As [`add`](Self::add), for a line that is [`steep`](Self::steep).
    #[inline(always)]
    pub(super) fn add_steep<S: Simd>(&self, simd: S, lane: usize, changes: &mut [Column]) -> Range<usize> {
        let [upper, lower, total]: [f32x8<S>; 3] = self.rows(simd, lane);
        let to_edge: f32x8<S> = (upper + lower) * (self.slope[lane] * -0.5) + (self.edge[lane] - self.x[lane]);
        let (first, past): (usize, usize) = (self.first[lane] as usize, self.past[lane] as usize);
        let sum: i32x8<S> = (to_edge * total).to_int();
        add(simd, &mut changes[first], sum);
        add(simd, &mut changes[past], total.to_int::<i32x8<S>>() - sum);
        first..past + 1
    }

    /// Adds a line to `changes`, which has one column more than the width. Returns those that it changed.
    #[inline(always)]
    pub(super) fn add<S: Simd>(&self, simd: S, lane: usize, changes: &mut [Column]) -> Range<usize> {
        let ([upper, lower, total], x, slope) = (self.rows(simd, lane), self.x[lane], self.slope[lane]);
        let (upper_x, lower_x): (f32x8<S>, f32x8<S>) = (upper * slope + x, lower * slope + x);
        let (left, width): (f32x8<S>, f32x8<S>) = (upper_x.min(lower_x), (lower_x - upper_x).abs());
        let (inverse, half): (f32x8<S>, f32x8<S>) = (f32x8::splat(simd, 1.0) / width.max(THINNEST), width * 0.5);

        let (first, past): (usize, usize) = (self.first[lane] as usize, self.past[lane] as usize);
        let mut edge = f32x8::splat(simd, self.edge[lane]);
        let mut before: f32x8<S> = ((edge - 1.0 - left) * inverse).max(0.0).min(1.0);
        let mut added = i32x8::splat(simd, 0);
        for change in &mut changes[first..past] {
            let reach: f32x8<S> = edge - left;
            let after: f32x8<S> = (reach * inverse).max(0.0).min(1.0);
            let sum: i32x8<S> = ((before + (after - before) * (reach - (before + after) * half)) * total).to_int();
            add(simd, change, sum - added);
            (before, added, edge) = (after, sum, edge + 1.0);
        }
        add(simd, &mut changes[past], total.to_int::<i32x8<S>>() - added);
        first..past + 1
    }
}

/// As [`Batch::add`], but counts only the pixels' centres.
#[cold]
pub(super) fn add_crisp(origin: Origin, &Line { from, to }: &Line, changes: &mut [Column]) -> Range<usize> {
    let (top, bottom, change): ([i32; 2], [i32; 2], i32) =
        if to[1] > from[1] { (from, to, WHOLE_AREA) } else { (to, from, -WHOLE_AREA) };
    let slope: f64 = f64::from(bottom[0] - top[0]) / f64::from(bottom[1] - top[1]);
    let (mut first, mut past): (usize, usize) = (changes.len() - 1, 0);
    for (row, y) in (origin.top + GRID / 2..).step_by(GRID as usize).take(BAND).enumerate() {
        let x: f64 =
            f64::from(top[0] + GRID / 2) + slope * (f64::from(y) - f64::from(top[1])) + f64::from(SAMPLE_NUDGE);
        let column: usize = ((x / f64::from(GRID)).floor() - f64::from(origin.left)) as usize;
        if top[1] < y && y <= bottom[1] && column < changes.len() {
            changes[column].0[row] = changes[column].0[row].wrapping_add_signed(change);
            (first, past) = (first.min(column), past.max(column + 1));
        }
    }
    first..past.max(first + 1)
}

#[inline(always)]
fn add<S: Simd>(simd: S, column: &mut Column, change: i32x8<S>) {
    *column = Column::of(column.load(simd) + change.bitcast::<u32x8<S>>());
}
