//! The second phase: draws one band.
//!
//! Entries are first walked from the front, turning into spans of coverage and marking the columns
//! that they hide; an entry that lies wholly behind such columns costs nothing more. The spans
//! are then blended from the back.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, u32x8};
use inkfold_encoding::grid::{GRID, GRID_BITS};
use inkfold_encoding::passes::{BOX_ONLY, CONVEX};
use inkfold_encoding::premultiplied;
use inkfold_encoding::records::{DRAW, EVEN_ODD, GRADIENT, KIND, LAYER, OPAQUE, POP, PUSH};

use super::BAND;
use super::blend::{blend, faded, product, write_rows};
use super::coverage::{Accumulator, Column, CoverageSink, Origin};
use super::order::GridBox;
use super::prepare::{BOXED, BandList, Entry, Prepared};
use super::runs::Columns;
use crate::{Antialias, Region, RenderParams};

/// The rows of a region that lie in one band.
pub(super) struct Band<'a> {
    /// Among the region's bands.
    index: usize,
    rows: Region,
    pixels: &'a mut [u8],
}

impl<'a> Band<'a> {
    pub(super) fn split(region: Region, mut pixels: &'a mut [u8]) -> Vec<Self> {
        let (mut bands, mut y): (Vec<Self>, u32) = (Vec::new(), region.y);
        while !pixels.is_empty() {
            let height: u32 = (BAND as u32 - y % BAND as u32).min(region.y + region.height - y);
            let (own, rest) = pixels.split_at_mut(height as usize * region.width as usize * 4);
            bands.push(Self { index: bands.len(), rows: Region { y, height, ..region }, pixels: own });
            (pixels, y) = (rest, y + height);
        }
        bands
    }
}

#[derive(Clone, Copy, Debug)]
enum Action {
    /// Every pixel is covered.
    Full,
    /// Every column has the coverage at this index of the masks.
    Even(u32),
    /// The columns' coverage starts at this index of the masks.
    Varied(u32),
    OpenLayer,
    CloseLayer,
}

#[derive(Clone, Copy, Debug)]
struct Span {
    start: u32,
    end: u32,
    action: Action,
    /// As in the entry.
    paint: u32,
    /// The stretch that holds its brush, or `None` for a colour.
    brushes: Option<u16>,
    opaque: bool,
}

/// What the walk from the front builds.
#[derive(Debug, Default)]
struct Plan {
    spans: Vec<Span>,
    /// A buffer, of which the first `masks_used` are in use.
    masks: Vec<Column>,
    masks_used: usize,
    hidden: Columns,
    /// For each open clip: its first column, and where its coverage starts in `clip_coverage`.
    clips: Vec<(usize, usize)>,
    /// Each within the clips around it.
    clip_coverage: Vec<Column>,
    layers: u32,
}

/// One thread's memory.
#[derive(Debug, Default)]
pub(super) struct BandPainter {
    accumulator: Accumulator,
    plan: Plan,
    pixels: Vec<Column>,
    /// What the open layers hide.
    beneath: Vec<Column>,
}

impl BandPainter {
    #[inline(always)]
    pub(super) fn paint<S: Simd>(&mut self, simd: S, stretches: &[Prepared], params: &RenderParams, band: Band<'_>) {
        let (width, top): (usize, u32) = (band.rows.width as usize, band.rows.y - band.rows.y % BAND as u32);
        let origin = Origin { left: band.rows.x as i32, top: top as i32 * GRID };
        self.accumulator.fit(width);
        self.pixels.resize(width, Column::default());
        self.plan.spans.clear();
        self.plan.masks_used = 0;
        self.plan.hidden.reset(width);
        // The depth within a group that is hidden whole.
        let mut skipping: u32 = 0;
        for (index, stretch) in stretches.iter().enumerate().rev() {
            let list: &BandList = &stretch.bands[band.index];
            for entry in list.entries.iter().rev() {
                let columns: Range<usize> = columns_of(entry.bounds, origin, width);
                if skipping > 0 || (entry.flags & PUSH == 0 && self.plan.hidden.next(false, columns.clone()) == columns.end) {
                    skipping = skipping + u32::from(entry.flags & POP != 0) - u32::from(entry.flags & PUSH != 0);
                    continue;
                }
                self.plan_entry(simd, origin, (index, list, entry), columns, params.antialias);
            }
        }

        let background = Column([premultiplied(params.background); BAND]);
        let mut rest: Range<usize> = 0..width;
        while let Some(gap) = self.plan.hidden.take_gap(&mut rest) {
            self.pixels[gap].fill(background);
        }
        for index in (0..self.plan.spans.len()).rev() {
            self.blend_span(simd, origin, stretches, self.plan.spans[index]);
        }
        write_rows(simd, &self.pixels, (band.rows.y - top) as usize, band.pixels);
    }

    #[inline(always)]
    fn plan_entry<S: Simd>(
        &mut self,
        simd: S,
        origin: Origin,
        (stretch, list, entry): (usize, &BandList, &Entry),
        columns: Range<usize>,
        antialias: Antialias,
    ) {
        let (plan, flags): (&mut Plan, u32) = (&mut self.plan, entry.flags);
        let span = Span {
            start: columns.start as u32,
            end: columns.end as u32,
            action: Action::Full,
            paint: entry.paint,
            brushes: (flags & GRADIENT != 0).then_some(stretch as u16),
            opaque: flags & OPAQUE != 0,
        };
        if flags & LAYER != 0 {
            plan.spans.push(Span { action: if flags & POP != 0 { Action::CloseLayer } else { Action::OpenLayer }, ..span });
            plan.layers = if flags & POP != 0 { plan.layers + 1 } else { plan.layers - 1 };
            return;
        }
        if flags & PUSH != 0 {
            plan.clip_coverage.truncate(plan.clips.pop().map_or(0, |(_, start)| start));
            return;
        }
        let clip_start: usize = plan.clip_coverage.len();
        let bounds: Option<GridBox> = (flags & BOXED != 0 && cuts_pixels(entry.bounds, origin)).then_some(entry.bounds);
        let mut sink = Sink { simd, origin, plan, span, bounds, is_clip: flags & KIND != DRAW };
        let lines = &list.lines[entry.lines.start as usize..entry.lines.end as usize];
        if flags & BOX_ONLY != 0 {
            sink.even(columns.clone(), u32x8::splat(simd, 255));
        } else if antialias == Antialias::Accurate && flags & CONVEX == 0 {
            self.accumulator.cover::<S, true>(simd, origin, lines, columns.clone(), flags & EVEN_ODD != 0, &mut sink);
        } else {
            self.accumulator.cover::<S, false>(simd, origin, lines, columns.clone(), flags & EVEN_ODD != 0, &mut sink);
        }
        if flags & POP != 0 {
            plan.clips.push((columns.start, clip_start));
        }
    }

    #[inline(always)]
    fn blend_span<S: Simd>(&mut self, simd: S, origin: Origin, stretches: &[Prepared], span: Span) {
        let pixels: &mut [Column] = &mut self.pixels[span.start as usize..span.end as usize];
        let (masks, paint): (&[Column], u32x8<S>) = (&self.plan.masks, u32x8::splat(simd, span.paint));
        if let Some(stretch) = span.brushes {
            let mut shader = stretches[usize::from(stretch)].brushes[span.paint as usize].shader(simd, origin.top >> GRID_BITS);
            for (index, column) in pixels.iter_mut().enumerate() {
                let source: u32x8<S> = shader.column(origin.left + (span.start as usize + index) as i32);
                match span.action {
                    Action::Even(mask) => blend(faded(source, masks[mask as usize].load(simd)), column),
                    Action::Varied(first) => blend(faded(source, masks[first as usize + index].load(simd)), column),
                    _ if span.opaque => *column = Column::of(source),
                    _ => blend(source, column),
                }
            }
            return;
        }
        match span.action {
            Action::Full if span.opaque => pixels.fill(Column::of(paint)),
            Action::Full | Action::Even(_) => {
                let source: u32x8<S> = if let Action::Even(mask) = span.action { faded(paint, masks[mask as usize].load(simd)) } else { paint };
                for column in pixels {
                    blend(source, column);
                }
            }
            Action::Varied(first) => {
                for (column, mask) in pixels.iter_mut().zip(&masks[first as usize..]) {
                    blend(faded(paint, mask.load(simd)), column);
                }
            }
            Action::OpenLayer => {
                self.beneath.extend_from_slice(pixels);
                pixels.fill(Column::default());
            }
            Action::CloseLayer => {
                let saved: usize = self.beneath.len() - pixels.len();
                for (column, beneath) in pixels.iter_mut().zip(self.beneath.drain(saved..)) {
                    let layer: Column = std::mem::replace(column, beneath);
                    blend(faded(layer.load(simd), paint), column);
                }
            }
        }
    }
}

#[inline(always)]
fn columns_of(bounds: GridBox, origin: Origin, width: usize) -> Range<usize> {
    let column = |x: i32| -> usize { (((x >> GRID_BITS) - origin.left).max(0) as usize).min(width) };
    column(bounds.min[0])..column(bounds.max[0] + GRID - 1)
}

/// Whether `bounds` leaves out any part of its columns of the band.
#[inline(always)]
fn cuts_pixels(bounds: GridBox, origin: Origin) -> bool {
    (bounds.min[0] | bounds.max[0]) & (GRID - 1) != 0 || bounds.min[1] > origin.top || bounds.max[1] < origin.top + BAND as i32 * GRID
}

/// Takes one entry's coverage through the clips and its box, into spans or into a new clip.
struct Sink<'a, S> {
    simd: S,
    origin: Origin,
    plan: &'a mut Plan,
    span: Span,
    /// The box, where it cuts pixels.
    bounds: Option<GridBox>,
    is_clip: bool,
}

impl<S: Simd> Sink<'_, S> {
    /// How much of each pixel of `column` lies in `bounds`.
    #[inline(always)]
    fn share(&self, bounds: GridBox, column: usize) -> u32x8<S> {
        let left: i32 = (self.origin.left + column as i32) * GRID;
        let tops: i32x8<S> = i32x8::from_fn(self.simd, |row| row as i32 * GRID) + self.origin.top;
        let heights: i32x8<S> = ((tops + GRID).min(bounds.max[1]) - tops.max(bounds.min[1])).max(0);
        ((heights * ((bounds.max[0].min(left + GRID) - bounds.min[0].max(left)) * 255) + GRID * GRID / 2) >> (2 * GRID_BITS)).bitcast()
    }

    /// The innermost clip's coverage from `column` on.
    #[inline(always)]
    fn clip_from(&self, column: usize) -> Option<usize> {
        self.plan.clips.last().map(|&(first, start)| start + column - first)
    }

    #[inline(always)]
    fn push(&mut self, columns: Range<usize>, action: Action) {
        self.plan.spans.push(Span { start: columns.start as u32, end: columns.end as u32, action, ..self.span });
    }

    /// For a draw, in columns where no clip has any effect.
    #[inline(always)]
    fn unclipped(&mut self, mut columns: Range<usize>, coverage: u32x8<S>) {
        let full: bool = coverage.simd_eq(255).all_true();
        let action: Action = if full { Action::Full } else { Action::Even(self.plan.masks_used as u32) };
        if !full {
            self.room(0..1)[0] = Column::of(coverage);
            self.plan.masks_used += 1;
        }
        while let Some(gap) = self.plan.hidden.take_gap(&mut columns) {
            self.push(gap.clone(), action);
            if full && self.span.opaque && self.plan.layers == 0 {
                self.plan.hidden.insert(gap);
            }
        }
    }
}

impl<S: Simd> CoverageSink<S> for Sink<'_, S> {
    #[inline(always)]
    fn even(&mut self, columns: Range<usize>, coverage: u32x8<S>) {
        if self.is_clip {
            match self.clip_from(columns.start) {
                Some(outer) if coverage.simd_eq(255).all_true() => self.plan.clip_coverage.extend_from_within(outer..outer + columns.len()),
                _ => {
                    self.room(columns.clone()).fill(Column::of(coverage));
                    self.varied(columns);
                }
            }
            return;
        }
        if coverage.simd_eq(0).all_true() {
            return;
        }
        let mut at: usize = columns.start;
        while at < columns.end {
            // The columns from here on that the box and the clip treat alike.
            let mut end: usize = columns.end;
            let mut own: u32x8<S> = coverage;
            if let Some(bounds) = self.bounds {
                let last: usize = self.span.end as usize - 1;
                end = if at == self.span.start as usize || at == last { at + 1 } else { end.min(last) };
                own = product(own, self.share(bounds, at));
            }
            if let Some(first) = self.clip_from(at) {
                let clip: &[Column] = &self.plan.clip_coverage[first..first + end - at];
                let simd: S = self.simd;
                let is = |column: &Column, level: u32| -> bool { column.load(simd).simd_eq(level).all_true() };
                let (open, shut): (bool, bool) = (is(&clip[0], 255), is(&clip[0], 0));
                let mut length: usize = 1;
                while length < clip.len() && (is(&clip[length], 255), !open && is(&clip[length], 0)) == (open, shut) {
                    length += 1;
                }
                end = at + length;
                if !open {
                    if !shut {
                        self.room(at..end).fill(Column::of(coverage));
                        self.varied(at..end);
                    }
                    at = end;
                    continue;
                }
            }
            self.unclipped(at..end, own);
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
        let (simd, own): (S, Range<usize>) = (self.simd, self.plan.masks_used..self.plan.masks_used + columns.len());
        if let Some(first) = self.clip_from(columns.start) {
            for (mask, clip) in self.plan.masks[own.clone()].iter_mut().zip(&self.plan.clip_coverage[first..]) {
                *mask = Column::of(product(mask.load(simd), clip.load(simd)));
            }
        }
        if let Some(bounds) = self.bounds {
            for (index, column) in own.clone().zip(columns.clone()) {
                self.plan.masks[index] = Column::of(product(self.plan.masks[index].load(simd), self.share(bounds, column)));
            }
        }
        if self.is_clip {
            self.plan.clip_coverage.extend_from_slice(&self.plan.masks[own]);
        } else if self.plan.hidden.next(false, columns.clone()) < columns.end {
            self.push(columns, Action::Varied(own.start as u32));
            self.plan.masks_used = own.end;
        }
    }
}
