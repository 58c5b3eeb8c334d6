//! A band's spans, built from the front: each entry's coverage, through its box and the open clips.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};
use inkfold_encoding::grid::{GRID, GRID_BITS};

use super::blend::product;
use super::boxes::GridBox;
use super::coverage::{Column, CoverageSink, Origin};
use super::runs::Columns;

/// The coverage of neighbouring columns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Cover {
    Full,
    /// Every column has the mask at this index.
    Even(u32),
    /// The columns' masks start at this index.
    Varied(u32),
}

impl Cover {
    #[inline(always)]
    pub(super) fn at<S: Simd>(self, simd: S, masks: &[Column], offset: usize) -> u32x8<S> {
        match self {
            Self::Full => u32x8::splat(simd, 255),
            Self::Even(mask) => masks[mask as usize].load(simd),
            Self::Varied(first) => masks[first as usize + offset].load(simd),
        }
    }

    /// Without its first columns.
    #[inline(always)]
    pub(super) fn skip(self, columns: usize) -> Self {
        if let Self::Varied(first) = self { Self::Varied(first + columns as u32) } else { self }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Action {
    Paint(Cover),
    OpenLayer,
    CloseLayer,
}

/// What a span's paint is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Ink {
    Color,
    /// A brush of this stretch.
    Gradient(u16),
    Picture,
    /// None: the span tells the layer that closes next how much the clips leave of it.
    Visibility,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub(super) start: u32,
    pub(super) end: u32,
    pub(super) action: Action,
    /// As in the entry.
    pub(super) paint: u32,
    pub(super) ink: Ink,
    pub(super) opaque: bool,
}

#[derive(Debug, Default)]
pub(super) struct Plan {
    pub(super) spans: Vec<Span>,
    /// A buffer, of which the first `masks_used` are in use.
    pub(super) masks: Vec<Column>,
    masks_used: usize,
    /// Behind an opaque span.
    pub(super) hidden: Columns,
    /// What each open clip lets through, within those around it, from left to right.
    clip_runs: Vec<(Range<usize>, Cover)>,
    /// Each open clip's runs.
    clips: Vec<Range<usize>>,
    pub(super) layers: u32,
}

impl Plan {
    pub(super) fn reset(&mut self, width: usize) {
        self.spans.clear();
        self.masks_used = 0;
        self.hidden.reset(width);
    }

    /// Makes a clip of the runs that a [`Sink`] has just added.
    pub(super) fn open_clip(&mut self) {
        self.clips.push(self.clips.last().map_or(0, |outer| outer.end)..self.clip_runs.len());
    }

    pub(super) fn close_clip(&mut self) {
        self.clip_runs.truncate(self.clips.pop().map_or(0, |runs| runs.start));
    }
}

/// Takes one entry's coverage into spans, or into a new clip.
pub(super) struct Sink<'a, S> {
    pub(super) simd: S,
    pub(super) origin: Origin,
    pub(super) plan: &'a mut Plan,
    /// The whole entry.
    pub(super) span: Span,
    /// The box, where it cuts pixels.
    pub(super) bounds: Option<GridBox>,
    pub(super) is_clip: bool,
}

impl<S: Simd> Sink<'_, S> {
    /// How much of each pixel of `column` lies in `bounds`.
    #[inline(always)]
    fn share(&self, bounds: GridBox, column: usize) -> u32x8<S> {
        let left: i32 = (self.origin.left + column as i32) * GRID;
        let tops: i32x8<S> = i32x8::from_fn(self.simd, |row| row as i32 * GRID) + self.origin.top;
        let heights: i32x8<S> = ((tops + GRID).min(bounds.max[1]) - tops.max(bounds.min[1])).max(0);
        ((heights * ((bounds.max[0].min(left + GRID) - bounds.min[0].max(left)) * 255) + GRID * GRID / 2)
            >> (2 * GRID_BITS))
            .bitcast()
    }

    /// Keeps the masks last written to [`room`](CoverageSink::room), and returns their index.
    #[inline(always)]
    fn keep(&mut self, count: usize) -> u32 {
        self.plan.masks_used += count;
        (self.plan.masks_used - count) as u32
    }

    #[inline(always)]
    fn even_cover(&mut self, coverage: u32x8<S>) -> Option<Cover> {
        if coverage.simd_eq(0).all_true() {
            None
        } else if coverage.simd_eq(255).all_true() {
            Some(Cover::Full)
        } else {
            self.room(0..1)[0] = Column::of(coverage);
            Some(Cover::Even(self.keep(1)))
        }
    }

    #[inline(always)]
    fn through_clips(&mut self, columns: Range<usize>, cover: Cover) {
        let Some(runs) = self.plan.clips.last().cloned() else { return self.emit(columns, cover) };
        let before: usize = self.plan.clip_runs[runs.clone()].partition_point(|(run, _)| run.end <= columns.start);
        for index in runs.start + before..runs.end {
            let (run, clip): (Range<usize>, Cover) = self.plan.clip_runs[index].clone();
            let both: Range<usize> = run.start.max(columns.start)..run.end.min(columns.end);
            if both.is_empty() {
                break;
            }
            let combined: Cover = match (cover.skip(both.start - columns.start), clip.skip(both.start - run.start)) {
                (Cover::Full, other) | (other, Cover::Full) => other,
                (own, clip) => {
                    let even: bool = matches!((own, clip), (Cover::Even(_), Cover::Even(_)));
                    let count: usize = if even { 1 } else { both.len() };
                    self.room(0..count);
                    let (first, masks): (u32, &mut [Column]) = (self.keep(count), &mut self.plan.masks);
                    for offset in 0..count {
                        masks[first as usize + offset] =
                            Column::of(product(own.at(self.simd, masks, offset), clip.at(self.simd, masks, offset)));
                    }
                    if even { Cover::Even(first) } else { Cover::Varied(first) }
                }
            };
            self.emit(both, combined);
        }
    }

    #[inline(always)]
    fn emit(&mut self, columns: Range<usize>, cover: Cover) {
        if self.is_clip {
            return self.plan.clip_runs.push((columns, cover));
        }
        let mut rest: Range<usize> = columns.clone();
        while let Some(gap) = self.plan.hidden.take_gap(&mut rest) {
            let action = Action::Paint(cover.skip(gap.start - columns.start));
            self.plan.spans.push(Span { start: gap.start as u32, end: gap.end as u32, action, ..self.span });
            if cover == Cover::Full && self.span.opaque && self.plan.layers == 0 {
                self.plan.hidden.insert(gap);
            }
            if rest.is_empty() {
                break;
            }
        }
    }
}

impl<S: Simd> CoverageSink<S> for Sink<'_, S> {
    #[inline(always)]
    fn even(&mut self, columns: Range<usize>, coverage: u32x8<S>) {
        let mut at: usize = columns.start;
        while at < columns.end {
            // A box can cut only into its first and last columns.
            let (mut end, mut own): (usize, u32x8<S>) = (columns.end, coverage);
            if let Some(bounds) = self.bounds {
                let last: usize = self.span.end as usize - 1;
                end = if at == self.span.start as usize || at == last { at + 1 } else { end.min(last) };
                own = product(own, self.share(bounds, at));
            }
            if let Some(cover) = self.even_cover(own) {
                self.through_clips(at..end, cover);
            }
            at = end;
        }
    }

    #[inline(always)]
    fn room(&mut self, columns: Range<usize>) -> &mut [Column] {
        let Plan { masks, masks_used, .. } = self.plan;
        if masks.len() < *masks_used + columns.len() {
            masks.resize(2 * (*masks_used + columns.len()), Column::default());
        }
        &mut masks[*masks_used..][..columns.len()]
    }

    #[inline(always)]
    fn varied(&mut self, columns: Range<usize>) {
        let first: u32 = self.keep(columns.len());
        if let Some(bounds) = self.bounds {
            for (column, index) in columns.clone().zip(first as usize..) {
                self.plan.masks[index] =
                    Column::of(product(self.plan.masks[index].load(self.simd), self.share(bounds, column)));
            }
        }
        self.through_clips(columns, Cover::Varied(first));
    }
}
