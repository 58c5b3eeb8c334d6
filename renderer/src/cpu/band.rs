//! The second phase: draws one band.
//!
//! Entries are first walked from the front, turning into spans of coverage and marking the columns
//! that they hide; an entry that lies wholly behind such columns costs nothing more. The spans
//! are then blended from the back.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x8};
use inkfold_encoding::grid::{GRID, GRID_BITS};
use inkfold_encoding::passes::{BOX_ONLY, CONVEX};
use inkfold_encoding::premultiplied;
use inkfold_encoding::records::{CRISP, GRADIENT, KIND, LAYER, OPACITY, OPAQUE, PICTURE, POP, PUSH, RESTORES, UNCLIPS};

use super::BAND;
use super::blend::{blend_all, blend_each, blend_each_masked, blend_faded, blend_masked, faded};
use super::boxes::GridBox;
use super::coverage::{Accumulator, Column, CoverageSink, Lines, Origin};
use super::layer::mix_layer;
use super::plan::{Action, Cover, Ink, Plan, Sink, Span};
use super::prepare::{BOXED, BandList, Entry, KEPT, Prepared, SEQUEL};
use super::rows::write_rows;
use super::surfaces::Gallery;
use crate::{Antialias, Region, RenderParams};

/// Columns of a gradient or picture that are shaded at a time.
const SHADED: usize = 64;

/// The rows of a region that lie in one band.
pub(super) struct Band<'a> {
    /// Among the region's bands.
    index: usize,
    rows: Region,
    pixels: &'a mut [u8],
}

impl<'a> Band<'a> {
    /// `pixels` are those of `strip`, which is some of the rows of `region`.
    pub(super) fn split(region: Region, strip: Region, mut pixels: &'a mut [u8]) -> Vec<Self> {
        let (mut bands, mut y): (Vec<Self>, u32) = (Vec::new(), strip.y);
        while !pixels.is_empty() {
            let height: u32 = (BAND as u32 - y % BAND as u32).min(strip.y + strip.height - y);
            let (own, rest) = pixels.split_at_mut(height as usize * strip.width as usize * 4);
            let index: usize = y as usize / BAND - region.y as usize / BAND;
            bands.push(Self { index, rows: Region { y, height, ..strip }, pixels: own });
            (pixels, y) = (rest, y + height);
        }
        bands
    }
}

/// Where spans find their gradients and pictures.
type Inks<'a> = (&'a [Prepared], &'a Gallery);

/// One thread's memory.
#[derive(Debug, Default)]
pub(super) struct BandPainter {
    accumulator: Accumulator,
    plan: Plan,
    /// The band's, and then those of each open layer.
    pixels: Vec<Column>,
    /// For each open layer, from a column of the band to its place in `pixels`.
    layer_offsets: Vec<usize>,
    /// All zeros, but between the spans of [`Ink::Visibility`] and their layer's close.
    visibility: Vec<Column>,
    shaded: Vec<Column>,
}

impl BandPainter {
    #[inline(never)]
    pub(super) fn paint(&mut self, level: Level, inks: Inks<'_>, params: &RenderParams, band: Band<'_>) {
        let (width, top): (usize, u32) = (band.rows.width as usize, band.rows.y - band.rows.y % BAND as u32);
        let origin = Origin { left: band.rows.x as i32, top: top as i32 * GRID };
        // Compiled apart, each keeps more in registers.
        match params.antialias {
            Antialias::Fast => {
                dispatch!(level, simd => self.plan_band(simd, origin, (inks.0, band.index), width, false))
            }
            Antialias::Accurate => {
                dispatch!(level, simd => self.plan_band(simd, origin, (inks.0, band.index), width, true))
            }
        }
        dispatch!(level, simd => self.blend_band(simd, origin, inks, premultiplied(params.background)));
        dispatch!(level, simd => write_rows(simd, &self.pixels, (band.rows.y - top) as usize, band.pixels));
    }

    #[inline(always)]
    fn plan_band<S: Simd>(
        &mut self,
        simd: S,
        origin: Origin,
        (stretches, band): (&[Prepared], usize),
        width: usize,
        accurate: bool,
    ) {
        self.accumulator.fit(width);
        self.pixels.resize(width, Column::default());
        self.shaded.resize(SHADED + 2, Column::default());
        self.plan.reset(width);
        // The depth within a group that is hidden whole.
        let mut skipping: u32 = 0;
        let mut sequels: Vec<Lines<'_>> = Vec::new();
        for (index, stretch) in stretches.iter().enumerate().rev() {
            let list: &BandList = &stretch.bands[band];
            for entry in list.entries.iter().rev() {
                let columns: Range<usize> = columns_of(entry.bounds, origin, width);
                if entry.flags & SEQUEL != 0 {
                    sequels.push(lines_of(entry, list));
                    continue;
                }
                if skipping > 0
                    || (entry.flags & PUSH == 0 && self.plan.hidden.next(false, columns.clone()) == columns.end)
                {
                    skipping = skipping + u32::from(entry.flags & POP != 0) - u32::from(entry.flags & PUSH != 0);
                } else {
                    let lines = lines_of(entry, if entry.flags & KEPT == 0 { list } else { &stretch.repeats.list });
                    self.plan_entry(simd, origin, (index, entry), (lines, &sequels), columns, accurate);
                }
                sequels.clear();
            }
        }
    }

    #[inline(always)]
    fn blend_band<S: Simd>(&mut self, simd: S, origin: Origin, inks: Inks<'_>, background: u32) {
        let (background, mut rest): (Column, Range<usize>) = (Column([background; BAND]), 0..self.pixels.len());
        while let Some(gap) = self.plan.hidden.take_gap(&mut rest) {
            self.pixels[gap].fill(background);
        }
        for index in (0..self.plan.spans.len()).rev() {
            self.blend_span(simd, origin, inks, self.plan.spans[index]);
        }
    }

    #[inline(always)]
    fn plan_entry<S: Simd>(
        &mut self,
        simd: S,
        origin: Origin,
        (stretch, entry): (usize, &Entry),
        lines: (Lines<'_>, &[Lines<'_>]),
        columns: Range<usize>,
        accurate: bool,
    ) {
        let (plan, flags): (&mut Plan, u32) = (&mut self.plan, entry.flags);
        let span = Span {
            start: columns.start as u32,
            end: columns.end as u32,
            action: Action::OpenLayer,
            paint: entry.paint,
            ink: match flags & (GRADIENT | PICTURE | LAYER) {
                GRADIENT => Ink::Gradient(stretch as u16),
                PICTURE => Ink::Picture,
                LAYER => Ink::Visibility,
                _ => Ink::Color,
            },
            opaque: flags & OPAQUE != 0,
        };
        if flags & LAYER != 0 {
            self.visibility.resize(self.pixels.len(), Column::default());
            plan.spans
                .push(Span { action: if flags & POP != 0 { Action::CloseLayer } else { Action::OpenLayer }, ..span });
            plan.layers = if flags & POP != 0 { plan.layers + 1 } else { plan.layers - 1 };
            if flags & PUSH != 0 || entry.paint & (RESTORES | UNCLIPS) == 0 {
                return;
            }
        }
        if flags & PUSH != 0 {
            return plan.close_clip();
        }
        let bounds: Option<GridBox> = (flags & BOXED != 0 && cuts_pixels(entry.bounds, origin)).then_some(entry.bounds);
        let is_clip: bool = flags & KIND == POP;
        let columns: Range<usize> = plan.hidden.trim(columns);
        let mut sink = Sink { simd, origin, plan, span, bounds, is_clip };
        if flags & BOX_ONLY != 0 {
            sink.even(columns.clone(), u32x8::splat(simd, 255));
        } else if accurate && flags & (CONVEX | CRISP) == 0 {
            self.accumulator.cover::<S, true>(simd, origin, lines, columns.clone(), flags, &mut sink);
        } else {
            self.accumulator.cover::<S, false>(simd, origin, lines, columns.clone(), flags, &mut sink);
        }
        if is_clip {
            plan.open_clip();
        }
    }

    #[inline(always)]
    fn blend_span<S: Simd>(&mut self, simd: S, origin: Origin, (stretches, gallery): Inks<'_>, span: Span) {
        let columns: Range<usize> = span.start as usize..span.end as usize;
        let layer_start: usize = self.pixels.len() - columns.len();
        if let Action::CloseLayer = span.action {
            self.layer_offsets.pop();
        }
        let offset: usize = self.layer_offsets.last().copied().unwrap_or(0);
        let (pixels, above): (&mut [Column], &mut [Column]) =
            self.pixels[offset + columns.start..].split_at_mut(columns.len());
        let (masks, paint): (&[Column], u32x8<S>) = (&self.plan.masks, u32x8::splat(simd, span.paint));
        let (left, top): (i32, i32) = (origin.left + span.start as i32, origin.top >> GRID_BITS);
        match (span.action, span.ink) {
            (Action::Paint(Cover::Full), Ink::Color) if span.opaque => pixels.fill(Column::of(paint)),
            (Action::Paint(Cover::Varied(first)), Ink::Color) => {
                blend_masked(paint, &masks[first as usize..][..pixels.len()], pixels)
            }
            (Action::Paint(cover), Ink::Color) => blend_all(faded(paint, cover.at(simd, masks, 0)), pixels),
            (Action::Paint(cover), Ink::Gradient(stretch)) => {
                let mut shader = stretches[usize::from(stretch)].brushes[span.paint as usize].shader(simd, top);
                for (first, pixels) in (0..).step_by(SHADED).zip(pixels.chunks_mut(SHADED)) {
                    let colors: &mut [Column] = shader.shade(left + first as i32, pixels.len(), &mut self.shaded);
                    if cover == Cover::Full && span.opaque {
                        pixels.copy_from_slice(colors);
                    } else {
                        blend_shaded(simd, colors, cover.skip(first), masks, pixels);
                    }
                }
            }
            (Action::Paint(cover), Ink::Picture) => {
                let shader = gallery.shader(span.paint);
                for (first, pixels) in (0..).step_by(SHADED).zip(pixels.chunks_mut(SHADED)) {
                    if shader.is_clear(left + first as i32, top, pixels.len()) {
                        continue;
                    }
                    let colors: &mut [Column] = &mut self.shaded[..pixels.len()];
                    shader.shade(simd.level(), left + first as i32, top, colors);
                    for color in colors.iter_mut().filter(|_| shader.sampler.opacity < 255) {
                        *color = Column::of(faded(color.load(simd), u32x8::splat(simd, shader.sampler.opacity)));
                    }
                    blend_shaded(simd, colors, cover.skip(first), masks, pixels);
                }
            }
            (Action::Paint(cover), Ink::Visibility) => {
                for (index, visible) in self.visibility[columns].iter_mut().enumerate() {
                    *visible = Column::of(cover.at(simd, masks, index));
                }
            }
            (Action::OpenLayer, _) => {
                self.layer_offsets.push(self.pixels.len() - columns.start);
                self.pixels.resize(self.pixels.len() + columns.len(), Column::default());
            }
            (Action::CloseLayer, _) => {
                let layer: &[Column] = &above[above.len() - pixels.len()..];
                match span.paint {
                    OPACITY => blend_each(simd, layer, pixels),
                    0..OPACITY => blend_faded(layer, paint, pixels),
                    _ => mix_layer(simd.level(), span.paint, layer, &mut self.visibility[columns], pixels),
                }
                self.pixels.truncate(layer_start);
            }
        }
    }
}

#[inline(always)]
fn blend_shaded<S: Simd>(simd: S, colors: &[Column], cover: Cover, masks: &[Column], pixels: &mut [Column]) {
    match cover {
        Cover::Full => blend_each(simd, colors, pixels),
        Cover::Even(mask) => blend_faded(colors, masks[mask as usize].load(simd), pixels),
        Cover::Varied(first) => blend_each_masked(simd, colors, &masks[first as usize..], pixels),
    }
}

#[inline(always)]
fn lines_of<'a>(entry: &Entry, list: &'a BandList) -> Lines<'a> {
    Lines { from: &list.lines[entry.lines.start as usize..], count: entry.lines.len(), shift: entry.shift }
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
