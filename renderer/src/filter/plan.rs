//! What to render and compute for some pixels of a filter's result, on either back end.
//!
//! Working backward from those pixels, each image is cut down to what its readers need. Surfaces
//! are numbered: first one for each source, then one for each step. The last is the result. All
//! hold premultiplied RGBA8, row by row.

use inkfold_encoding::filter::Filter;
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::{Part, premultiplied};

use super::graph::{Graph, Id, Kind};
use super::grid::Grid;
use super::lower::lower;
use super::op::Op;
use super::rect::PixelRect;
use crate::RenderError;

/// The most bytes of surfaces that are alive at once.
const MOST_BYTES: u64 = 1 << 31;
/// Any length of a filter, times a transform within this, is still finite.
const LARGEST_COEFFICIENT: f64 = 1e150;

/// What is filtered, and how the result is read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Content {
    /// In its own units.
    pub(crate) bounds: Rect,
    /// Whether drawing it on a coarser grid gives the means of its pixels, as it does for one shape in one colour.
    pub(crate) is_plain: bool,
    /// Whether the result is read through a bilinear sampler, which can do its last enlargement.
    pub(crate) is_sampled: bool,
}

impl From<Rect> for Content {
    fn from(bounds: Rect) -> Self {
        Self { bounds, is_plain: false, is_sampled: false }
    }
}

/// A drawing that must be rendered before the steps run, onto transparency.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    /// Tells it from the filter's others, whatever is wanted.
    pub(crate) id: usize,
    /// `None` for the filtered content.
    pub(crate) part: Option<Part>,
    /// From its units to the pixels that `rect` counts. It does not depend on what is wanted.
    pub(crate) transform: Affine,
    pub(crate) rect: PixelRect,
}

/// What a view shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Fill {
    Color(u32),
    /// A surface, with the place where the reader sees it.
    Surface(usize, PixelRect),
}

/// An input of a step. It is transparent outside `clip`, which lies within any surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct View {
    pub(crate) fill: Fill,
    pub(crate) clip: PixelRect,
}

impl View {
    const NOTHING: Self = Self { fill: Fill::Color(0), clip: PixelRect::EMPTY };
}

/// Writes every pixel of a new surface.
#[derive(Clone, Debug)]
pub(crate) struct Step {
    pub(crate) op: Op,
    pub(crate) inputs: [View; 2],
    pub(crate) rect: PixelRect,
    /// The surfaces that no later step reads.
    pub(crate) frees: Vec<usize>,
}

#[derive(Clone, Debug)]
pub(crate) struct FilterPlan {
    pub(crate) sources: Vec<Source>,
    pub(crate) steps: Vec<Step>,
    /// The pixels of the result. It is transparent beyond them, or not wanted.
    pub(crate) result: PixelRect,
    /// From the pixels that `result` counts to the image's. It does not depend on what is wanted.
    /// It is the identity unless the content is flipped, rotated or skewed or the result is left small, and
    /// then the result has a margin for bilinear sampling.
    pub(crate) upright_to_image: Affine,
    /// The pixels of the image that show the result, unless it is flipped, rotated or skewed.
    pub(crate) shown: Option<PixelRect>,
    /// Of the surfaces that are alive at once.
    pub(crate) peak_bytes: u64,
}

impl FilterPlan {
    /// Plans the `wanted` pixels of the image. `None` if they are all transparent.
    pub(crate) fn new(
        filter: &Filter,
        to_pixels: Affine,
        content: impl Into<Content>,
        wanted: PixelRect,
    ) -> Result<Option<Self>, RenderError> {
        let content: Content = content.into();
        filter.check()?;
        if !to_pixels.as_coeffs().iter().all(|value| value.abs() <= LARGEST_COEFFICIENT) || content.bounds.is_nan() {
            return Err(RenderError::NonFinite("place of a filter"));
        }
        let Some((grid, mut rest)) = Grid::upright(to_pixels).filter(|_| !wanted.is_empty()) else { return Ok(None) };
        let mut upright: PixelRect = if rest == Affine::IDENTITY {
            wanted
        } else {
            PixelRect::covering(rest.inverse().transform_rect_bbox(wanted.to_rect())).inflate([1; 2])
        };
        let (graph, mut result): (Graph, Id) = lower(&filter.operations(), grid, content)?;
        let shown: Option<PixelRect> = (rest == Affine::IDENTITY).then(|| wanted.intersect(graph.nodes[result].extent));
        if let Some((shown, (small, doublings))) = shown.zip(graph.original(result)).filter(|_| content.is_sampled) {
            rest = Affine::scale_non_uniform((1 << doublings[0]).into(), (1 << doublings[1]).into());
            (result, upright) = (small, Op::Enlarge(doublings).reads(shown, 0));
        }
        let needs: Vec<PixelRect> = needs(&graph, result, upright);
        let rect: PixelRect = needs[result];
        if rect.is_empty() {
            return Ok(None);
        }
        let mut plan =
            Self { sources: Vec::new(), steps: Vec::new(), result: rect, upright_to_image: rest, shown, peak_bytes: 0 };
        plan.list(graph, &needs, result);
        plan.free_surfaces()?;
        Ok(Some(plan))
    }

    /// Makes the result a surface of its own, where it would be a source.
    pub(crate) fn end_in_step(&mut self) {
        if self.steps.is_empty() {
            let source = View { fill: Fill::Surface(self.sources.len() - 1, self.result), clip: self.result };
            self.steps.push(Step {
                op: Op::Copy,
                inputs: [source, View::NOTHING],
                rect: self.result,
                frees: Vec::new(),
            });
        }
    }

    /// Whether the GPU can run every step.
    pub(crate) fn is_native(&self) -> bool {
        !self.steps.iter().any(|step| matches!(step.op, Op::Rare(_)))
    }

    /// The work of the steps, in pixels written or their worth.
    pub(crate) fn work(&self) -> u64 {
        let work = |Step { op, rect, .. }: &Step| -> u64 {
            let each: u64 = if let Op::Rare(rare) = op { rare.work() } else { 1 };
            op.reads(*rect, 0).area().max(rect.area()).saturating_mul(each)
        };
        self.steps.iter().map(work).fold(0, u64::saturating_add)
    }

    /// The pixels of each surface.
    pub(crate) fn surfaces(&self) -> impl Iterator<Item = PixelRect> {
        self.sources.iter().map(|source| source.rect).chain(self.steps.iter().map(|step| step.rect))
    }

    fn list(&mut self, graph: Graph, needs: &[PixelRect], result: Id) {
        let is_source = |kind: &Kind| matches!(kind, Kind::Source(..));
        let sources: usize =
            graph.nodes.iter().zip(needs).filter(|(node, need)| is_source(&node.kind) && !need.is_empty()).count();
        let mut views: Vec<View> = Vec::with_capacity(needs.len());
        for (node, &rect) in graph.nodes.into_iter().zip(needs) {
            let fill: Fill = match node.kind {
                _ if rect.is_empty() => View::NOTHING.fill,
                Kind::Solid(color) => Fill::Color(premultiplied(color)),
                Kind::Window(image, shift) => match views[image].fill {
                    Fill::Surface(surface, place) => Fill::Surface(surface, place.shift(shift)),
                    color => color,
                },
                Kind::Source(part, transform) => {
                    self.sources.push(Source { id: views.len(), part, transform, rect });
                    Fill::Surface(self.sources.len() - 1, rect)
                }
                Kind::Step(op, inputs) => {
                    self.steps.push(Step { op, inputs: inputs.map(|input| views[input]), rect, frees: Vec::new() });
                    Fill::Surface(sources + self.steps.len() - 1, rect)
                }
            };
            views.push(View { fill, clip: rect });
        }
        let view: View = views[result];
        if !matches!(view.fill, Fill::Surface(_, place) if place == view.clip) {
            self.steps.push(Step { op: Op::Copy, inputs: [view, View::NOTHING], rect: view.clip, frees: Vec::new() });
        }
    }

    /// Finds each surface's last reader.
    fn free_surfaces(&mut self) -> Result<(), RenderError> {
        let bytes: Vec<u64> = self.surfaces().map(|rect| rect.area().saturating_mul(4)).collect();
        let mut is_read: Vec<bool> = vec![false; bytes.len()];
        let mut alive: u64 = bytes[bytes.len() - 1];
        let mut needed: u64 = alive;
        for (step, &made) in self.steps.iter_mut().zip(&bytes[self.sources.len()..]).rev() {
            for view in step.inputs {
                if let Fill::Surface(surface, _) = view.fill
                    && !std::mem::replace(&mut is_read[surface], true)
                {
                    step.frees.push(surface);
                    alive = alive.saturating_add(bytes[surface]);
                }
            }
            needed = needed.max(alive);
            alive = alive.saturating_sub(made);
        }
        if needed > MOST_BYTES {
            return Err(RenderError::TooLarge { what: "a filter", needed, limit: MOST_BYTES });
        }
        self.peak_bytes = needed;
        Ok(())
    }
}

/// The pixels of each node that can reach the `wanted` ones of `result`.
fn needs(graph: &Graph, result: Id, wanted: PixelRect) -> Vec<PixelRect> {
    let mut needs: Vec<PixelRect> = vec![PixelRect::EMPTY; graph.nodes.len()];
    needs[result] = wanted.intersect(graph.nodes[result].extent);
    for (id, node) in graph.nodes.iter().enumerate().rev() {
        let own: PixelRect = needs[id];
        let mut ask = |input: Id, rect: PixelRect| {
            needs[input] = needs[input].union(rect.intersect(graph.nodes[input].extent));
        };
        match &node.kind {
            _ if own.is_empty() => {}
            Kind::Window(image, shift) => ask(*image, own.shift(shift.map(i32::saturating_neg))),
            Kind::Step(op, inputs) => (0..2).for_each(|index| ask(inputs[index], op.reads(own, index))),
            Kind::Source(..) | Kind::Solid(_) => {}
        }
    }
    needs
}
