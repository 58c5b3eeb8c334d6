//! The nodes of one run under a view: their boxes and their lines.

use std::ops::Range;

use inkfold_encoding::Streams;
use inkfold_encoding::kurbo::Affine;
use inkfold_encoding::layout::Run;
use inkfold_encoding::records::{NONE, Node, PICTURE, STROKE};

use super::boxes::{GridBox, own_box};
use super::order::WHOLE;
use super::prepare::Sources;
use super::trace::Tracer;
use crate::magnify::{HostLines, Lens, Magnified, Strain, magnify};
use crate::offscreen::Pictures;
use crate::{RenderError, RenderParams};

pub(super) struct Placement<'a> {
    pub(super) streams: &'a Streams,
    host_lines: &'a HostLines,
    /// In the layout.
    pub(super) part: u32,
    /// From the part to pixels.
    pub(super) outer: Affine,
    /// Those of each outline that are traced, unless it is prepared on the host.
    pub(super) segments: Range<u32>,
    outer_scale: f64,
    lenses: [Lens; 2],
    pictures: &'a Pictures,
    /// From a node's index in the part to that in the whole scene, wrapping.
    shift: u32,
}

impl<'a> Placement<'a> {
    pub(super) fn new(
        Sources { scene, layout, pictures, host_lines, .. }: Sources<'a>,
        run: u32,
        view: Affine,
    ) -> Self {
        let run: &Run = &layout.runs[run as usize];
        let outer: Affine = view * run.transform;
        Self {
            host_lines,
            streams: layout.part(scene, run.part).streams(),
            part: run.part,
            outer,
            segments: WHOLE,
            outer_scale: Lens::of_placement(outer).scale,
            lenses: [Lens::of_placement(run.transform), Lens::of_view(view)],
            pictures,
            shift: run.first.wrapping_sub(run.nodes.start),
        }
    }

    pub(super) fn with_segments(self, segments: Range<u32>) -> Self {
        Self { segments, ..self }
    }

    /// The index of `node` in the whole scene.
    #[inline(always)]
    pub(super) fn expanded(&self, node: usize) -> u32 {
        self.shift.wrapping_add(node as u32)
    }

    /// The node's box, whether that is all there is to its coverage, and its sampler if it has a picture;
    /// or `None` if that does not show. A layer has the box of its `clip`.
    #[inline(always)]
    pub(super) fn own_box(
        &self,
        node: usize,
        transform: Affine,
        clip: GridBox,
    ) -> Option<(GridBox, bool, Option<u32>)> {
        let Node { outline, flags, .. } = self.streams.nodes[node];
        let (own, box_only): (GridBox, bool) =
            if outline == NONE { (clip, true) } else { own_box(self.streams, node, transform) };
        if flags & PICTURE == 0 {
            return Some((own, box_only, None));
        }
        let found: usize = self.pictures.nodes.binary_search(&self.expanded(node)).ok()?;
        let own: GridBox =
            if outline == NONE { GridBox::of(self.pictures.samplers[found].bounds.to_rect()) } else { own };
        Some((own, box_only, Some(found as u32)))
    }

    #[inline(always)]
    pub(super) fn needs_host(&self, node: usize) -> bool {
        self.lenses.into_iter().fold(Strain::of_node(self.streams, node), Strain::under).needs_host()
    }

    /// Gives `tracer` the lines of a node that is more than its box.
    #[inline(always)]
    pub(super) fn trace(
        &self,
        mut tracer: Tracer<'_>,
        node: usize,
        on_host: bool,
        params: &RenderParams,
    ) -> Result<(), RenderError> {
        let (streams, Node { outline, flags, .. }): (&Streams, Node) = (self.streams, self.streams.nodes[node]);
        if on_host {
            if let Magnified::Edges(edges) =
                magnify(streams, node, self.outer, params.whole().to_rect(), self.host_lines)?
            {
                tracer.edges(&edges);
            }
        } else if flags & STROKE != 0 {
            let style = streams.styles[streams.outline_infos[outline as usize].style as usize];
            let own: Affine = streams.exact_transforms[streams.node_infos[node].transform as usize].affine;
            let scale: f64 =
                if own == Affine::IDENTITY { self.outer_scale } else { Lens::of_placement(self.outer * own).scale };
            tracer.stroke(streams.segments(outline).only(self.segments.clone()), style, scale);
        } else {
            tracer.fill(streams.segments(outline).only(self.segments.clone()).0);
        }
        Ok(())
    }
}
