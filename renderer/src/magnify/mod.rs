//! Draws that are too large on screen for `f32`: how to tell them, and their stand-ins for one view.

mod gradient;
mod outline;

use inkfold_encoding::Streams;
use inkfold_encoding::flatten::max_scale;
use inkfold_encoding::grid::MAX_REACH;
use inkfold_encoding::kurbo::{Affine, Vec2};
use inkfold_encoding::records::{Bounds, GRADIENT, NONE, ON_HOST, Style};

pub(crate) use self::gradient::magnify_gradient;
pub(crate) use self::outline::{HostLines, Magnified, is_upright, magnify};

/// The widest stroke, as a radius in pixels, that a back end expands itself. Bounds one join's work.
const MAX_RADIUS: f64 = 1024.0;
/// Scales between this and its inverse multiply without leaving the range of `f32`.
const SMALLEST_SCALE: f64 = 1e-9;

/// How hard some nodes are on `f32`; the greatest of each figure.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Strain {
    /// From an outline's origin, or its gradient's, to its farthest point.
    pub(crate) reach: f64,
    /// From the part's origin to an outline's.
    origin: f64,
    pub(crate) radius: f64,
    forced: bool,
}

impl Strain {
    /// In the part's units.
    #[inline]
    pub(crate) fn of_node(streams: &Streams, index: usize) -> Self {
        let node = &streams.nodes[index];
        if node.outline == NONE {
            return Self::default();
        }
        let scale: f64 = streams.exact_transforms[streams.node_infos[index].transform as usize].scale;
        let Bounds { min, max } = streams.outlines[node.outline as usize].bounds;
        let style: Option<&Style> = streams.styles.get(streams.outline_infos[node.outline as usize].style as usize);
        let to_gradient: Vec2 = if node.flags & GRADIENT == 0 {
            Vec2::ZERO
        } else {
            streams.gradients[node.paint as usize].origin.to_vec2() - node.origin.to_vec2()
        };
        Self {
            reach: scale * (f64::from(max[0].max(-min[0])) + f64::from(max[1].max(-min[1])))
                + (to_gradient.x.abs() + to_gradient.y.abs()),
            origin: f64::from(node.origin.high[0].abs()) + f64::from(node.origin.high[1].abs()),
            radius: scale * style.map_or(0.0, |style| f64::from(style.radius)),
            forced: node.flags & ON_HOST != 0,
        }
    }

    #[inline]
    #[cfg(feature = "gpu")]
    pub(crate) fn max(self, other: Self) -> Self {
        let greater = |a: f64, b: f64| -> f64 { if a > b { a } else { b } };
        Self {
            reach: greater(self.reach, other.reach),
            origin: greater(self.origin, other.origin),
            radius: greater(self.radius, other.radius),
            forced: self.forced | other.forced,
        }
    }

    #[inline]
    pub(crate) fn under(self, lens: Lens) -> Self {
        Self {
            reach: (self.reach + if lens.moves_origins { self.origin } else { 0.0 }) * lens.scale,
            origin: 0.0,
            radius: self.radius * lens.scale,
            forced: self.forced | lens.extreme,
        }
    }

    /// For a strain in pixels.
    #[inline]
    pub(crate) fn needs_host(self) -> bool {
        self.forced || self.reach > f64::from(MAX_REACH) || self.radius > MAX_RADIUS
    }
}

/// What a transform does to a [`Strain`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lens {
    pub(crate) scale: f64,
    /// A placement transforms origins in plain `f32`; the view alone keeps their 48 bits.
    moves_origins: bool,
    extreme: bool,
}

impl Lens {
    pub(crate) fn of_placement(transform: Affine) -> Self {
        let scale: f64 = max_scale(transform);
        let extreme: bool = !(SMALLEST_SCALE..=1.0 / SMALLEST_SCALE).contains(&scale);
        Self { scale, moves_origins: transform != Affine::IDENTITY, extreme }
    }

    pub(crate) fn of_view(view: Affine) -> Self {
        let lens = Self::of_placement(view);
        // The anchor of a view that squashes a slanted axis lies far off, and is no help.
        let ([a, b, c, d, ..], area): ([f64; 6], f64) = (view.as_coeffs(), view.determinant().abs());
        let slanted: bool = (a * d).abs() + (b * c).abs() > 256.0 * area;
        Self { moves_origins: false, extreme: lens.extreme || slanted, ..lens }
    }
}
