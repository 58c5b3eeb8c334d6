//! The pixel grids that a filter is computed on.
//!
//! An effect that reaches very far would need a vast input. It is computed on a coarser grid
//! instead, with all that leads up to it, and only its result is enlarged. So the shape above a
//! huge shadow stays sharp. Likewise a far offset moves its input's grid, and no pixels.

use inkfold_encoding::filter::{EdgeMode, Effect, Operation, UNBOUNDED};
use inkfold_encoding::kurbo::{Affine, Rect, Vec2};

use super::gaussian::LARGEST_SIGMA;
use super::rect::PixelRect;

/// The farthest that a morphology or a displacement reaches on its grid, in pixels.
const LONGEST_REACH: f64 = 512.0;
/// Plain content is drawn on a grid where its blur is at most this, and so over half of it. Flattening
/// there moves no pixel of the result by over two levels.
const LARGEST_PLAIN_SIGMA: f64 = 12.0;
/// The largest side of an image that is needed whole, such as a tile.
const LARGEST_WHOLE: f64 = 4096.0;
/// Up to this offset, one surface serves both those who read it moved and those who do not.
const NEAR_OFFSET: f64 = 256.0;
/// A tile this far from the origin is fetched from a nearer repeat.
const NEAR_TILE: f64 = (1 << 22) as f64;
/// Below this sine between the axes, an upright grid of the image's scale would be wastefully fine.
const LEAST_SINE: f64 = 0.25;

/// Upright pixels: a point p of the content lies at `scale` × p + `origin`. Scales are positive.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Grid {
    pub(super) scale: [f64; 2],
    pub(super) origin: [f64; 2],
}

/// How an operation's result on some grid comes about.
pub(super) struct Route {
    /// How often each axis of that grid is halved to give `work`.
    pub(super) halvings: [u32; 2],
    /// Where it is computed.
    pub(super) work: Grid,
    /// Where its inputs are: the same, but for a translation by whole pixels.
    pub(super) inputs: Grid,
}

/// How often `length` must be halved to be at most `limit`.
pub(super) fn halvings(length: f64, limit: f64) -> u32 {
    std::iter::successors(Some(limit), |limit| Some(limit * 2.0)).take_while(|&limit| length > limit).count() as u32
}

impl Grid {
    /// Splits `to_pixels` into a grid, and the flip, rotation or skew that is left. `None` if it
    /// flattens everything.
    pub(super) fn upright(to_pixels: Affine) -> Option<(Self, Affine)> {
        let [a, b, c, d, x, y]: [f64; 6] = to_pixels.as_coeffs();
        let lengths: [f64; 2] = [a.hypot(b), c.hypot(d)];
        let sine: f64 = (a / lengths[0] * (d / lengths[1]) - b / lengths[0] * (c / lengths[1])).abs();
        let scale: [f64; 2] = lengths.map(|length| length * (sine / LEAST_SINE).min(1.0));
        let rest = Affine::new([a / scale[0], b / scale[0], c / scale[1], d / scale[1], 0.0, 0.0]);
        let origin: Vec2 = (rest.inverse() * Vec2::new(x, y).to_point()).to_vec2();
        (sine > 0.0 && rest.is_finite() && origin.is_finite())
            .then_some((Self { scale, origin: [origin.x, origin.y] }, rest))
    }

    pub(super) fn transform(self) -> Affine {
        Affine::new([self.scale[0], 0.0, 0.0, self.scale[1], self.origin[0], self.origin[1]])
    }

    pub(super) fn lengths(self, lengths: Vec2) -> [f64; 2] {
        [lengths.x * self.scale[0], lengths.y * self.scale[1]]
    }

    fn place(self, rect: Rect) -> Rect {
        Rect::new(
            rect.x0 * self.scale[0] + self.origin[0],
            rect.y0 * self.scale[1] + self.origin[1],
            rect.x1 * self.scale[0] + self.origin[0],
            rect.y1 * self.scale[1] + self.origin[1],
        )
    }

    /// The pixels that `rect` of the content's space touches.
    pub(super) fn pixels(self, rect: Rect) -> PixelRect {
        PixelRect::covering(self.place(rect))
    }

    fn moved(self, by: [f64; 2]) -> Self {
        Self { origin: [self.origin[0] + by[0], self.origin[1] + by[1]], ..self }
    }

    /// The whole pixels by which an offset moves its input: those that are left to a surface, and
    /// those that go into the input's grid.
    pub(super) fn split_offset(self, offset: Vec2) -> ([i32; 2], [f64; 2]) {
        let pixels: [f64; 2] = self.lengths(offset).map(f64::round);
        let near: bool = pixels.iter().all(|length| length.abs() <= NEAR_OFFSET);
        if near { (pixels.map(|length| length as i32), [0.0; 2]) } else { ([0; 2], pixels) }
    }

    /// The way to the result of `operations[index]` on this grid. See [`Content::is_plain`](super::Content::is_plain).
    pub(super) fn route(self, operations: &[Operation<'_>], index: usize, is_plain: bool) -> Route {
        let operation: &Operation<'_> = &operations[index];
        let (reach, limit): (Vec2, f64) = match &*operation.effect {
            Effect::Blur { sigma, .. } if is_plain && operation.reads_source() => (*sigma, LARGEST_PLAIN_SIGMA),
            Effect::Blur { sigma, .. } => (*sigma, LARGEST_SIGMA),
            Effect::Erode { radius, .. } | Effect::Dilate { radius, .. } => {
                (useful_radius(operation, *radius), LONGEST_REACH)
            }
            Effect::Displace { scale, .. } => (Vec2::splat(scale.abs() / 2.0), LONGEST_REACH),
            Effect::Convolve { kernel, .. } if kernel.edges == EdgeMode::Repeat && is_bounded(operation.clip()) => {
                (operation.clip().size().to_vec2(), LARGEST_WHOLE)
            }
            Effect::Tile(_) => {
                (tile_cell(operations, index).map_or(Vec2::ZERO, |cell| cell.size().to_vec2()), LARGEST_WHOLE)
            }
            _ => (Vec2::ZERO, 1.0),
        };
        let halvings: [u32; 2] = self.lengths(reach).map(|length| halvings(length, limit));
        let coarser = |values: [f64; 2]| [0, 1].map(|axis| values[axis] * 0.5_f64.powi(halvings[axis] as i32));
        let work = Self { scale: coarser(self.scale), origin: coarser(self.origin) };
        let inputs: Self = match &*operation.effect {
            Effect::Offset { offset, .. } => work.moved(work.split_offset(*offset).1),
            Effect::Tile(_) => tile_cell(operations, index).map_or(work, |cell| work.near(cell)),
            _ => work,
        };
        Route { halvings, work, inputs }
    }

    /// This grid, moved by whole repeats of `cell` if that lies far away.
    fn near(self, cell: Rect) -> Self {
        let placed: Rect = self.place(cell);
        let corner: Vec2 = placed.origin().to_vec2().floor();
        if corner.x.abs().max(corner.y.abs()) <= NEAR_TILE {
            return self;
        }
        let period = PixelRect::covering(placed - corner);
        let back = |at: f64, period: u32| -> f64 { at % f64::from(period.max(1)) - at };
        self.moved([back(corner.x, period.width()), back(corner.y, period.height())])
    }
}

/// A radius that spans the filter's region has the effect of any larger one.
pub(super) fn useful_radius(operation: &Operation<'_>, radius: Vec2) -> Vec2 {
    Vec2::new(radius.x.min(operation.region.width().abs()), radius.y.min(operation.region.height().abs()))
}

pub(super) fn is_bounded(rect: Rect) -> bool {
    rect != UNBOUNDED
}

/// What the tile `operations[index]` repeats. `None` if one copy covers all of its result.
pub(super) fn tile_cell(operations: &[Operation<'_>], index: usize) -> Option<Rect> {
    let cell: Rect = operations[operations[index].inputs[0].checked_sub(1)?].subregion;
    let clip: Rect = operations[index].clip();
    // Along an axis on which one copy is enough, the rest of it does not matter.
    let (x0, x1): (f64, f64) =
        if cell.x0 <= clip.x0 && clip.x1 <= cell.x1 { (clip.x0, clip.x1) } else { (cell.x0, cell.x1) };
    let (y0, y1): (f64, f64) =
        if cell.y0 <= clip.y0 && clip.y1 <= cell.y1 { (clip.y0, clip.y1) } else { (cell.y0, cell.y1) };
    Some(Rect::new(x0, y0, x1, y1)).filter(|&cell| cell != clip)
}
