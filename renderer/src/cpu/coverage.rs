//! An entry's coverage in one band, from its lines.
//!
//! Each line adds, to the columns that it passes, how the signed area changes from the column on
//! their left, for all eight rows at once. Heights are integers and the sums are exact, so a column
//! gets the same value wherever the region begins.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};
use inkfold_encoding::grid::AREA_BITS;
use inkfold_encoding::records::{CRISP, EVEN_ODD};

use super::BAND;
use super::area::{BATCH, Batch, WHOLE_AREA, add_crisp};
use super::runs::Columns;
use super::samples::Samples;
use super::trace::Line;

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

/// An entry's lines. Some may lie above or below the band.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    /// Starts with them, and goes on to the end of a batch.
    pub(super) from: &'a [Line],
    pub(super) count: usize,
    /// Still to be added.
    pub(super) shift: [i32; 2],
}

/// Is all zeros between entries. Its columns count from an entry's first, so that few are ever in use.
#[derive(Debug, Default)]
pub(super) struct Accumulator {
    changes: Vec<Column>,
    touched: Columns,
    samples: Samples,
    /// In the last column that was resolved. As a local that outlives calls, it would be in memory within loops too.
    area: Column,
}

impl Accumulator {
    pub(super) fn fit(&mut self, width: usize) {
        self.changes.resize(width + 1, Column::default());
        self.touched.reset(width + 1);
    }

    #[inline(always)]
    fn add<S: Simd, const SAMPLED: bool>(
        &mut self,
        simd: S,
        origin: Origin,
        Lines { from: lines, count, shift }: Lines<'_>,
        width: usize,
        flags: u32,
    ) {
        let changes: &mut [Column] = &mut self.changes[..=width];
        // Backward like the entries, so that the processor foresees which memory comes next.
        for (index, lines) in lines.as_chunks().0[..count.div_ceil(BATCH)].iter().enumerate().rev() {
            let batch = Batch::new(simd, origin, lines, shift, width);
            let lanes: u32 = batch.within & !(!0 << (count - index * BATCH).min(BATCH));
            // A loop for each kind of line saves a branch that cannot be predicted.
            macro_rules! add_each {
                ($lanes:expr, |$lane:ident| $add:expr) => {
                    let mut lanes: u32 = $lanes;
                    while lanes != 0 {
                        let $lane: usize = lanes.trailing_zeros() as usize % BATCH;
                        let touched: Range<usize> = $add;
                        lanes &= lanes - 1;
                        if width > NARROW {
                            self.touched.insert(touched.clone());
                        }
                        if SAMPLED && touched.start < width {
                            let columns: Range<usize> = touched.start..touched.end.min(width);
                            self.samples.add_line(simd, origin, &lines[$lane].moved(shift), columns);
                        }
                    }
                };
            }
            if !SAMPLED && flags & CRISP != 0 {
                add_each!(lanes, |lane| add_crisp(origin, &lines[lane].moved(shift), changes));
            } else {
                add_each!(lanes & batch.steep, |lane| batch.add_steep(simd, lane, changes));
                add_each!(lanes & !batch.steep, |lane| batch.add(simd, lane, changes));
            }
        }
    }

    /// Sums the changes in `columns` into their coverage, and clears them.
    #[inline(always)]
    fn resolve<S: Simd, const SAMPLED: bool>(
        &mut self,
        simd: S,
        columns: Range<usize>,
        even_odd: bool,
        room: &mut [Column],
    ) {
        let mut area: i32x8<S> = self.area.load(simd).bitcast();
        for ((change, coverage), column) in self.changes[columns.clone()].iter_mut().zip(room).zip(columns.start..) {
            area += std::mem::take(change).load(simd).bitcast::<i32x8<S>>();
            *coverage = Column::of(apply_rule(area, even_odd));
            if SAMPLED {
                self.samples.advance(simd, column, area, even_odd);
                *coverage = Column::of(self.samples.correct(coverage.load(simd)));
            }
        }
        self.area = Column::of::<S>(area.bitcast());
    }

    /// Gives `sink` the coverage of `lines` in `columns`. With `SAMPLED`, the fill rule applies within pixels.
    #[inline(always)]
    pub(super) fn cover<S: Simd, const SAMPLED: bool>(
        &mut self,
        simd: S,
        origin: Origin,
        (mut lines, mut sequels): (Lines<'_>, &[Lines<'_>]),
        columns: Range<usize>,
        flags: u32,
        sink: &mut impl CoverageSink<S>,
    ) {
        let (left, width): (usize, usize) = (columns.start, columns.len());
        let (narrow, even_odd): (bool, bool) = (width <= NARROW, flags & EVEN_ODD != 0);
        let origin = Origin { left: origin.left + left as i32, ..origin };
        if SAMPLED {
            self.samples.begin(width);
        }
        loop {
            self.add::<S, SAMPLED>(simd, origin, lines, width, flags);
            let Some(&next) = sequels.split_off_first() else { break };
            lines = next;
        }
        self.changes[width] = Column::default();
        self.area = Column::default();
        let mut at: usize = 0;
        while at < width {
            let start: usize = if narrow { at } else { self.touched.next(true, at..width) };
            if start > at {
                let coverage: u32x8<S> = apply_rule(self.area.load(simd).bitcast(), even_odd);
                sink.even(left + at..left + start, if SAMPLED { self.samples.correct(coverage) } else { coverage });
            }
            at = if narrow { width } else { self.touched.next(false, start..width) };
            if start < at {
                // A loop for each rule.
                match even_odd {
                    true => self.resolve::<S, SAMPLED>(simd, start..at, true, sink.room(start..at)),
                    false => self.resolve::<S, SAMPLED>(simd, start..at, false, sink.room(start..at)),
                }
                sink.varied(left + start..left + at);
            }
        }
        if !narrow {
            self.touched.clear_around(0..width);
        }
    }
}

#[inline(always)]
fn apply_rule<S: Simd>(area: i32x8<S>, even_odd: bool) -> u32x8<S> {
    let folded: i32x8<S> = if even_odd { ((area + WHOLE_AREA) & (2 * WHOLE_AREA - 1)) - WHOLE_AREA } else { area };
    let covered: u32x8<S> = folded.abs().bitcast::<u32x8<S>>().min(WHOLE_AREA as u32);
    ((covered << 8) - covered + (WHOLE_AREA / 2) as u32) >> AREA_BITS
}
