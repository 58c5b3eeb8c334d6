//! The first phase: a stretch of the paint order becomes entries and lines in each band.

use std::ops::Range;

use fearless_simd::Level;
use inkfold_encoding::kurbo::Affine;
use inkfold_encoding::layout::Layout;
use inkfold_encoding::passes::{BOX_ONLY, CONVEX};
use inkfold_encoding::records::{CRISP, DRAW, GRADIENT, KIND, LAYER, Node, ONE_SUBPATH, PICTURE, PUSH, STROKE};
use inkfold_encoding::{Scene, Streams};

use super::area::BATCH;
use super::boxes::GridBox;
use super::gradient::Brush;
use super::order::{Item, PaintOrder, WHOLE};
use super::placement::Placement;
use super::repeats::{KEPT_SHIFT, Kept, Key, Repeats};
use super::trace::{BAND_GRID_BITS, GridTransform, Line, Tracer, is_convex};
use crate::magnify::{HostLines, magnify_gradient};
use crate::offscreen::Pictures;
use crate::{Antialias, CancelToken, Region, RenderError, RenderParams};

/// In an entry's flags: a clip's box cuts into its own, and so limits its coverage.
pub(super) const BOXED: u32 = 1 << 12;

/// The nodes between two looks at the cancel token.
const UNCANCELLED: usize = 256;
/// In an entry's flags: its lines are the whole of an outline that is repeated.
pub(super) const KEPT: u32 = 1 << 30;
/// In an entry's flags: it only has more lines for the entry before it, which an earlier stretch began.
pub(super) const SEQUEL: u32 = 1 << 29;

/// A node in one band.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Within the clips and the image.
    pub(super) bounds: GridBox,
    /// A colour, the index of a brush or a sampler, or a layer's blending.
    pub(super) paint: u32,
    pub(super) flags: u32,
    /// In its band's list; or, with [`KEPT`], in the stretch's repeats.
    pub(super) lines: Range<u32>,
    /// Still to be added to those lines.
    pub(super) shift: [i32; 2],
}

#[derive(Debug, Default)]
pub(super) struct BandList {
    pub(super) entries: Vec<Entry>,
    pub(super) lines: Vec<Line>,
    /// How many of those belong to entries.
    claimed: u32,
}

#[derive(Debug, Default)]
pub(super) struct Prepared {
    /// One for each band of the region.
    pub(super) bands: Vec<BandList>,
    pub(super) brushes: Vec<Brush>,
    pub(super) repeats: Repeats,
}

/// What a frame is prepared from.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) scene: &'a Scene,
    pub(super) layout: &'a Layout,
    pub(super) order: &'a PaintOrder,
    pub(super) pictures: &'a Pictures,
    pub(super) host_lines: &'a HostLines,
}

impl Prepared {
    #[inline(never)]
    pub(super) fn prepare(
        &mut self,
        level: Level,
        sources: Sources<'_>,
        stretch: [(&[Item], Range<u32>); 3],
        params: &RenderParams,
        region: Region,
        cancel: &CancelToken,
    ) -> Result<(), RenderError> {
        let region: GridBox = GridBox::of(region.to_rect());
        self.bands.resize_with(bands_of(region).len(), BandList::default);
        for band in &mut self.bands {
            band.entries.clear();
            band.lines.clear();
            band.claimed = 0;
        }
        self.brushes.clear();
        self.repeats.reset(stretch.iter().map(|(items, _)| items.len()).sum());
        for (items, segments) in stretch {
            for items in items.chunk_by(|a, b| a.run == b.run).flat_map(|items| items.chunks(UNCANCELLED)) {
                cancel.check()?;
                let placement = Placement::new(sources, items[0].run, params.view).with_segments(segments.clone());
                fearless_simd::dispatch!(level, _ => self.add_nodes(&placement, items, sources.order, region, params))?;
            }
        }
        for band in self.bands.iter_mut().chain([&mut self.repeats.list]).filter(|band| !band.lines.is_empty()) {
            band.lines.extend([Line::PADDING; BATCH - 1]);
        }
        Ok(())
    }

    #[inline(always)]
    fn add_nodes(
        &mut self,
        placement: &Placement<'_>,
        items: &[Item],
        order: &PaintOrder,
        region: GridBox,
        params: &RenderParams,
    ) -> Result<(), RenderError> {
        for item in items {
            self.add_node(placement, item.node as usize, order.clip(item), region, params)?;
        }
        Ok(())
    }

    #[inline(always)]
    fn add_node(
        &mut self,
        placement: &Placement<'_>,
        index: usize,
        clip: GridBox,
        region: GridBox,
        params: &RenderParams,
    ) -> Result<(), RenderError> {
        let streams: &Streams = placement.streams;
        let Node { outline, mut paint, mut flags, .. } = streams.nodes[index];
        let transform: Affine = placement.outer * streams.node_transform(index);
        let Some((own, box_only, picture)) = placement.own_box(index, transform, clip) else { return Ok(()) };
        paint = picture.unwrap_or(paint);
        let bounds: GridBox = own.intersect(clip);
        let visible: GridBox = bounds.intersect(region);
        let is_clip: bool = flags & KIND != DRAW && flags & LAYER == 0;
        // A rectangular clip is only a box, which the paint order has applied.
        if visible.is_empty() || (is_clip && box_only) || (flags & (KIND | GRADIENT | PICTURE) == DRAW && paint == 0) {
            return Ok(());
        }
        let on_host: bool = placement.needs_host(index);
        let is_whole: bool = placement.segments == WHOLE;
        if placement.segments.start > 0 {
            if on_host || box_only || flags & PUSH != 0 {
                return Ok(());
            }
            flags |= SEQUEL;
        } else if flags & LAYER != 0 {
            paint = streams.groups[paint as usize].blending;
        } else if flags & GRADIENT != 0 {
            let local = on_host.then(|| magnify_gradient(streams, index, placement.outer, params.whole().to_rect()));
            let local: Option<Brush> = local.flatten().as_ref().and_then(Brush::in_pixels);
            self.brushes.push(local.unwrap_or_else(|| Brush::new(streams, paint as usize, placement.outer)));
            paint = self.brushes.len() as u32 - 1;
        }
        flags |= if box_only {
            BOX_ONLY | BOXED
        } else if bounds == own || is_clip {
            0
        } else {
            BOXED
        };

        let (first, own_bands): (usize, Range<usize>) = (bands_of(region).start, bands_of(visible));
        let bands: &mut [BandList] = &mut self.bands[own_bands.start - first..own_bands.end - first];
        // Bands are drawn from the front, so it is a clip's pop that needs the outline.
        if !box_only && flags & PUSH == 0 {
            let may_be_convex: bool =
                params.antialias == Antialias::Accurate && !on_host && flags & (ONE_SUBPATH | STROKE) == ONE_SUBPATH;
            let is_exact: bool = on_host || flags & CRISP != 0;
            let to_grid = if is_exact { GridTransform::exact(transform) } else { GridTransform::new(transform) };
            let key: Option<Key> = Key::new(placement.part, outline, &to_grid, own).filter(|_| is_whole && !is_exact);
            let mut repeat: Option<(&mut Option<Kept>, &mut BandList)> = key.and_then(|key| self.repeats.find(key));
            if repeat.as_ref().is_none_or(|(kept, _)| kept.is_none()) {
                let start: usize = repeat.as_ref().map_or(0, |(_, list)| list.lines.len());
                let tracer: Tracer<'_> = match &mut repeat {
                    Some((_, list)) => Tracer::unfiled(list, GridTransform { shift: KEPT_SHIFT, ..to_grid }),
                    None => Tracer::new(bands, visible, visible != own, to_grid),
                };
                placement.trace(tracer, index, on_host, params)?;
                flags |= if may_be_convex && is_convex(streams, outline) { CONVEX } else { 0 };
                if let Some((kept, list)) = &mut repeat {
                    // So that most batches lie in one band.
                    list.lines[start..].sort_unstable_by_key(|line| line.from[1] / 2 + line.to[1] / 2);
                    **kept = Some(Kept { lines: start as u32..list.lines.len() as u32, flags: flags & CONVEX });
                }
            }
            if let Some((Some(kept), _)) = repeat {
                let shift: [i32; 2] = [to_grid.shift[0], to_grid.shift[1].wrapping_sub(KEPT_SHIFT[1])];
                let entry = Entry { bounds, paint, flags: flags | kept.flags | KEPT, lines: kept.lines.clone(), shift };
                bands.iter_mut().for_each(|band| band.entries.push(entry.clone()));
                return Ok(());
            }
        }
        for band in bands {
            let lines: Range<u32> = std::mem::replace(&mut band.claimed, band.lines.len() as u32)..band.claimed;
            if !lines.is_empty() || flags & (KIND | BOX_ONLY) != 0 || !is_whole {
                band.entries.push(Entry { bounds, paint, flags, lines, shift: [0; 2] });
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn bands_of(bounds: GridBox) -> Range<usize> {
    (bounds.min[1] >> BAND_GRID_BITS) as usize..((bounds.max[1] - 1) >> BAND_GRID_BITS) as usize + 1
}
