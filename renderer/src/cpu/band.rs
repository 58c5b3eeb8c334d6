//! The second phase: draws one band.
//!
//! Entries are first walked from the front, turning into spans of coverage and marking the columns
//! that they hide; an entry that lies wholly behind such columns costs nothing more. The spans
//! are then blended from the back.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, u32x8};
use inkfold_encoding::grid::{GRID, GRID_BITS};
use inkfold_encoding::passes::{BOX_ONLY, CONVEX};
use inkfold_encoding::premultiplied;
use inkfold_encoding::records::{DRAW, EVEN_ODD, GRADIENT, KIND, LAYER, OPAQUE, POP, PUSH};

use super::BAND;
use super::blend::{blend_all, blend_each, blend_layer, blend_masked, faded, write_rows};
use super::coverage::{Accumulator, Column, CoverageSink, Origin};
use super::order::GridBox;
use super::plan::{Action, Cover, Plan, Sink, Span};
use super::prepare::{BOXED, BandList, Entry, Prepared};
use crate::{Antialias, Region, RenderParams};

/// Columns of a gradient that are shaded at a time.
const SHADED: usize = 32;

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

/// One thread's memory.
#[derive(Debug, Default)]
pub(super) struct BandPainter {
    accumulator: Accumulator,
    plan: Plan,
    pixels: Vec<Column>,
    /// What the open layers hide.
    beneath: Vec<Column>,
    shaded: [Column; SHADED],
}

impl BandPainter {
    #[inline(never)]
    pub(super) fn paint(&mut self, level: Level, stretches: &[Prepared], params: &RenderParams, band: Band<'_>) {
        fearless_simd::dispatch!(level, simd => self.paint_with(simd, stretches, params, band));
    }

    #[inline(always)]
    fn paint_with<S: Simd>(&mut self, simd: S, stretches: &[Prepared], params: &RenderParams, band: Band<'_>) {
        let (width, top): (usize, u32) = (band.rows.width as usize, band.rows.y - band.rows.y % BAND as u32);
        let origin = Origin { left: band.rows.x as i32, top: top as i32 * GRID };
        self.accumulator.fit(width);
        self.pixels.resize(width, Column::default());
        self.plan.reset(width);
        // The depth within a group that is hidden whole.
        let mut skipping: u32 = 0;
        for (index, stretch) in stretches.iter().enumerate().rev() {
            let list: &BandList = &stretch.bands[band.index];
            for entry in list.entries.iter().rev() {
                let columns: Range<usize> = columns_of(entry.bounds, origin, width);
                if skipping > 0
                    || (entry.flags & PUSH == 0 && self.plan.hidden.next(false, columns.clone()) == columns.end)
                {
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
            action: Action::OpenLayer,
            paint: entry.paint,
            brushes: (flags & GRADIENT != 0).then_some(stretch as u16),
            opaque: flags & OPAQUE != 0,
        };
        if flags & LAYER != 0 {
            plan.spans
                .push(Span { action: if flags & POP != 0 { Action::CloseLayer } else { Action::OpenLayer }, ..span });
            plan.layers = if flags & POP != 0 { plan.layers + 1 } else { plan.layers - 1 };
            return;
        }
        if flags & PUSH != 0 {
            return plan.close_clip();
        }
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
            plan.open_clip();
        }
    }

    #[inline(always)]
    fn blend_span<S: Simd>(&mut self, simd: S, origin: Origin, stretches: &[Prepared], span: Span) {
        let pixels: &mut [Column] = &mut self.pixels[span.start as usize..span.end as usize];
        let (masks, paint): (&[Column], u32x8<S>) = (&self.plan.masks, u32x8::splat(simd, span.paint));
        match (span.action, span.brushes) {
            (Action::Paint(cover), Some(stretch)) => {
                let mut shader =
                    stretches[usize::from(stretch)].brushes[span.paint as usize].shader(simd, origin.top >> GRID_BITS);
                for (first, pixels) in (0..).step_by(SHADED).zip(pixels.chunks_mut(SHADED)) {
                    let colors: &mut [Column] = &mut self.shaded[..pixels.len().next_multiple_of(2)];
                    shader.shade(origin.left + (span.start as usize + first) as i32, colors);
                    if cover == Cover::Full && span.opaque {
                        pixels.copy_from_slice(&colors[..pixels.len()]);
                        continue;
                    }
                    if cover != Cover::Full {
                        for (color, index) in colors[..pixels.len()].iter_mut().zip(first..) {
                            *color = Column::of(faded(color.load(simd), cover.at(simd, masks, index)));
                        }
                    }
                    blend_each(simd, colors, pixels);
                }
            }
            (Action::Paint(Cover::Full), None) if span.opaque => pixels.fill(Column::of(paint)),
            (Action::Paint(Cover::Varied(first)), None) => {
                blend_masked(paint, &masks[first as usize..][..pixels.len()], pixels)
            }
            (Action::Paint(cover), None) => blend_all(faded(paint, cover.at(simd, masks, 0)), pixels),
            (Action::OpenLayer, _) => {
                self.beneath.extend_from_slice(pixels);
                pixels.fill(Column::default());
            }
            (Action::CloseLayer, _) => {
                let saved: usize = self.beneath.len() - pixels.len();
                blend_layer(paint, &self.beneath[saved..], pixels);
                self.beneath.truncate(saved);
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
    (bounds.min[0] | bounds.max[0]) & (GRID - 1) != 0
        || bounds.min[1] > origin.top
        || bounds.max[1] < origin.top + BAND as i32 * GRID
}
