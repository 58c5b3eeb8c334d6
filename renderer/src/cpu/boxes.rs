//! The boxes of nodes and groups, on the grid.

use inkfold_encoding::Streams;
use inkfold_encoding::grid::{BOX_MARGIN, GRID};
use inkfold_encoding::kurbo::{Affine, Point, Rect};
use inkfold_encoding::records::{Bounds, Group, NONE, RECT, STROKE};

use super::trace::snap;
use crate::magnify::is_upright;

/// A box on the grid, within the image.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct GridBox {
    pub(super) min: [i32; 2],
    pub(super) max: [i32; 2],
}

impl GridBox {
    /// `rect` is in pixels, and its sides are rounded to the grid.
    #[inline(always)]
    pub(super) fn of(rect: Rect) -> Self {
        let within = |side: f64| -> f64 { (side * f64::from(GRID)).max(i32::MIN.into()).min(i32::MAX.into()) };
        let corner = |x: f64, y: f64| -> [i32; 2] { snap(Point::new(within(x), within(y))) };
        Self { min: corner(rect.x0, rect.y0), max: corner(rect.x1, rect.y1) }
    }

    /// The whole pixels that hold `rect` and a `margin`.
    #[inline(always)]
    fn around(rect: Rect, margin: f64) -> Self {
        let Rect { x0, y0, x1, y1 } = rect.inflate(margin, margin);
        Self::of(Rect::new(x0.floor(), y0.floor(), x1.ceil(), y1.ceil()))
    }

    #[inline(always)]
    pub(super) fn intersect(self, other: Self) -> Self {
        let (a, b): (Self, Self) = (self, other);
        Self {
            min: [a.min[0].max(b.min[0]), a.min[1].max(b.min[1])],
            max: [a.max[0].min(b.max[0]), a.max[1].min(b.max[1])],
        }
    }

    #[inline(always)]
    pub(super) fn is_empty(self) -> bool {
        self.min[0] >= self.max[0] || self.min[1] >= self.max[1]
    }
}

/// A node's own box, and whether that box is all there is to its coverage. `transform` takes its
/// outline to pixels.
#[inline(always)]
pub(super) fn own_box(streams: &Streams, node: usize, transform: Affine) -> (GridBox, bool) {
    let (outline, flags): (u32, u32) = (streams.nodes[node].outline, streams.nodes[node].flags);
    let bounds: Bounds = streams.outlines[outline as usize].bounds;
    if bounds.is_empty() {
        return (GridBox::default(), false);
    }
    if flags & RECT != 0 && is_upright(transform) {
        let mut corners = streams.segments::<true>(outline).map(|side| transform * side.points[0]);
        if let (Some(near), Some(far)) = (corners.next(), corners.nth(1)) {
            return (GridBox::of(Rect::from_points(near, far)), true);
        }
    }
    let rect: Rect = bounds.under(transform);
    // Bounds are `f32`, and a deep zoom shows their rounding.
    let margin: f64 =
        if flags & STROKE != 0 { f64::from(BOX_MARGIN) } else { 0.0 } + (rect.width() + rect.height()) * 2e-7;
    (GridBox::around(rect, margin), false)
}

/// What the group that `node` pushes can show. `outer` takes the part to pixels. For `picking`, a
/// transparent layer keeps its box.
#[inline(always)]
pub(super) fn group_box(streams: &Streams, node: usize, outer: Affine, picking: bool) -> GridBox {
    let Group { content, blending, .. } = streams.groups[streams.nodes[node].paint as usize];
    if content.is_empty() || !(picking || blending > 0) {
        return GridBox::default();
    }
    let shown: GridBox = GridBox::around(content.under(outer), BOX_MARGIN.into());
    if streams.nodes[node].outline == NONE {
        return shown;
    }
    shown.intersect(own_box(streams, node, outer * streams.node_transform(node)).0)
}
