//! The first phase: a stretch of the paint order becomes entries and lines in each band.

use std::ops::Range;

use fearless_simd::Level;
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::layout::{Layout, Run};
use inkfold_encoding::passes::{BOX_ONLY, CONVEX};
use inkfold_encoding::records::{DRAW, GRADIENT, KIND, LAYER, NONE, Node, ONE_SUBPATH, PICTURE, PUSH, STROKE};
use inkfold_encoding::{Scene, Streams};

use super::gradient::Brush;
use super::order::{GridBox, Item, PaintOrder, own_box};
use super::trace::{BAND_GRID_BITS, Line, Tracer, is_convex};
use crate::magnify::{Lens, Magnified, Strain, magnify, magnify_gradient};
use crate::offscreen::Pictures;
use crate::{Antialias, Region, RenderError, RenderParams};

/// In an entry's flags: a clip's box cuts into its own, and so limits its coverage.
pub(super) const BOXED: u32 = 1 << 12;

/// A node in one band.
#[derive(Clone, Debug)]
pub(super) struct Entry {
    /// Within the clips and the image.
    pub(super) bounds: GridBox,
    /// A colour, the index of a brush or a sampler, or a layer's blending.
    pub(super) paint: u32,
    pub(super) flags: u32,
    pub(super) lines: Range<u32>,
}

#[derive(Debug, Default)]
pub(super) struct BandList {
    pub(super) entries: Vec<Entry>,
    pub(super) lines: Vec<Line>,
}

#[derive(Debug, Default)]
pub(super) struct Prepared {
    /// One for each band of the region.
    pub(super) bands: Vec<BandList>,
    pub(super) brushes: Vec<Brush>,
}

/// What a frame is prepared from.
#[derive(Clone, Copy)]
pub(super) struct Sources<'a> {
    pub(super) scene: &'a Scene,
    pub(super) layout: &'a Layout,
    pub(super) order: &'a PaintOrder,
    pub(super) pictures: &'a Pictures,
}

/// What the nodes of one run share.
struct Placement<'a> {
    streams: &'a Streams,
    /// From the part to pixels.
    outer: Affine,
    outer_scale: f64,
    lenses: [Lens; 2],
    pictures: &'a Pictures,
    /// From a node's index in the part to that in the whole scene, wrapping.
    shift: u32,
}

impl Prepared {
    #[inline(never)]
    pub(super) fn prepare(
        &mut self,
        level: Level,
        Sources { scene, layout, order, pictures }: Sources<'_>,
        items: &[Item],
        params: &RenderParams,
        region: Region,
    ) -> Result<(), RenderError> {
        let region: GridBox = GridBox::of(region.to_rect());
        self.bands.resize_with(bands_of(region).len(), BandList::default);
        for band in &mut self.bands {
            band.entries.clear();
            band.lines.clear();
        }
        self.brushes.clear();
        let view_lens = Lens::of_view(params.view);
        for items in items.chunk_by(|a, b| a.run == b.run) {
            let run: &Run = &layout.runs[items[0].run as usize];
            let outer: Affine = params.view * run.transform;
            let placement = Placement {
                streams: layout.part(scene, run.part).streams(),
                outer,
                outer_scale: Lens::of_placement(outer).scale,
                lenses: [Lens::of_placement(run.transform), view_lens],
                pictures,
                shift: run.first.wrapping_sub(run.nodes.start),
            };
            fearless_simd::dispatch!(level, _ => self.add_nodes(&placement, items, order, region, params))?;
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
            self.add_node(placement, item.node as usize, order.clips[item.clip as usize], region, params)?;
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
        let (mut own, box_only): (GridBox, bool) =
            if outline == NONE { (clip, true) } else { own_box(streams, index, transform) };
        if flags & PICTURE != 0 {
            let Pictures { nodes, samplers, .. } = placement.pictures;
            let Ok(found) = nodes.binary_search(&placement.shift.wrapping_add(index as u32)) else { return Ok(()) };
            paint = found as u32;
            if outline == NONE {
                own = GridBox::of(samplers[found].bounds.to_rect());
            }
        }
        let bounds: GridBox = own.intersect(clip);
        let visible: GridBox = bounds.intersect(region);
        let is_clip: bool = flags & KIND != DRAW && flags & LAYER == 0;
        // A rectangular clip is only a box, which the paint order has applied.
        if visible.is_empty() || (is_clip && box_only) || (flags & (KIND | GRADIENT | PICTURE) == DRAW && paint == 0) {
            return Ok(());
        }
        let on_host: bool =
            placement.lenses.into_iter().fold(Strain::of_node(streams, index), Strain::under).needs_host();
        if flags & LAYER != 0 {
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
            let mut tracer = Tracer::new(bands, visible, visible != own, transform);
            if on_host {
                let image: Rect = params.whole().to_rect();
                if let Magnified::Edges(edges) = magnify(streams, index, placement.outer, image)? {
                    tracer.edges(&edges);
                }
            } else if flags & STROKE != 0 {
                let style = streams.styles[streams.outline_infos[outline as usize].style as usize];
                let exact = &streams.exact_transforms[streams.node_infos[index].transform as usize];
                let scale: f64 = if exact.affine == Affine::IDENTITY {
                    placement.outer_scale
                } else {
                    Lens::of_placement(transform).scale
                };
                tracer.stroke(streams, outline, style, scale);
            } else {
                tracer.fill(streams, outline);
                let convex: bool =
                    params.antialias == Antialias::Accurate && flags & ONE_SUBPATH != 0 && is_convex(streams, outline);
                flags |= if convex { CONVEX } else { 0 };
            }
        }
        for band in bands {
            let lines: Range<u32> = band.entries.last().map_or(0, |last| last.lines.end)..band.lines.len() as u32;
            if !lines.is_empty() || flags & (KIND | BOX_ONLY) != 0 {
                band.entries.push(Entry { bounds, paint, flags, lines });
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn bands_of(bounds: GridBox) -> Range<usize> {
    (bounds.min[1] >> BAND_GRID_BITS) as usize..((bounds.max[1] - 1) >> BAND_GRID_BITS) as usize + 1
}
