//! Rectangles of whole pixels, which may lie outside the image.

use std::array::from_fn;

use inkfold_encoding::kurbo::Rect;

use crate::Region;

/// Edges stop here, far beyond any image, so that a size or a doubled coordinate fits an `i32`.
const FARTHEST: i32 = 1 << 29;
/// An edge this near to a pixel's boundary is taken to be on it: SVG's regions come as `f32`.
const SNAP: f64 = 1.0 / 512.0;

/// The pixels from `min` up to, but without, `max`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct PixelRect {
    pub(crate) min: [i32; 2],
    pub(crate) max: [i32; 2],
}

impl From<Region> for PixelRect {
    fn from(region: Region) -> Self {
        Self::covering(region.to_rect())
    }
}

impl PixelRect {
    pub(crate) const EMPTY: Self = Self { min: [0; 2], max: [0; 2] };
    pub(crate) const EVERYWHERE: Self = Self { min: [-FARTHEST; 2], max: [FARTHEST; 2] };

    /// The pixels that `rect` touches.
    pub(crate) fn covering(rect: Rect) -> Self {
        if !(rect.x0 < rect.x1 && rect.y0 < rect.y1) {
            return Self::EMPTY;
        }
        let edges: [[f64; 2]; 2] = [[rect.x0, rect.x1], [rect.y0, rect.y1]];
        Self::of_spans(edges.map(|[from, to]| {
            let first: i64 = (from + SNAP).floor() as i64;
            [first, ((to - SNAP).ceil() as i64).max(first.saturating_add(1))]
        }))
    }

    fn of_spans(spans: [[i64; 2]; 2]) -> Self {
        let edge = |side: usize| spans.map(|span| span[side].clamp((-FARTHEST).into(), FARTHEST.into()) as i32);
        let rect = Self { min: edge(0), max: edge(1) };
        if rect.is_empty() { Self::EMPTY } else { rect }
    }

    pub(crate) fn to_rect(self) -> Rect {
        Rect::new(self.min[0].into(), self.min[1].into(), self.max[0].into(), self.max[1].into())
    }

    pub(crate) fn is_empty(self) -> bool {
        self.min[0] >= self.max[0] || self.min[1] >= self.max[1]
    }

    pub(crate) fn width(self) -> u32 {
        self.max[0].abs_diff(self.min[0])
    }

    pub(crate) fn height(self) -> u32 {
        self.max[1].abs_diff(self.min[1])
    }

    pub(crate) fn area(self) -> u64 {
        u64::from(self.width()) * u64::from(self.height())
    }

    /// Gives each axis the edges that `edges(axis, min, max)` returns. An empty rectangle stays so.
    pub(crate) fn map(self, edges: impl Fn(usize, i64, i64) -> [i64; 2]) -> Self {
        if self.is_empty() {
            return Self::EMPTY;
        }
        Self::of_spans(from_fn(|axis| edges(axis, self.min[axis].into(), self.max[axis].into())))
    }

    pub(crate) fn intersect(self, other: Self) -> Self {
        self.map(|axis, min, max| [min.max(other.min[axis].into()), max.min(other.max[axis].into())])
    }

    pub(crate) fn union(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => self.map(|axis, min, max| [min.min(other.min[axis].into()), max.max(other.max[axis].into())]),
        }
    }

    pub(crate) fn inflate(self, by: [u32; 2]) -> Self {
        self.map(|axis, min, max| [min - i64::from(by[axis]), max + i64::from(by[axis])])
    }

    pub(crate) fn shift(self, by: [i32; 2]) -> Self {
        self.map(|axis, min, max| [min + i64::from(by[axis]), max + i64::from(by[axis])])
    }
}
