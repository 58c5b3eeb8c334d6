//! The subdivision formula: curves into lines. `curve.wgsl` is its twin.
//!
//! A curve is cut at equal steps of its parameter. Halving a step quarters its error, so the
//! count grows as the root of the curve's deviation from its chord (Wang's formula).
//!
//! Chords all lie on the inner side of a bend, which would make small shapes visibly thin. So each
//! inner vertex moves outward by the chords' mean error, `B″ h² / 12`: the area comes out right,
//! and the largest error drops by a third.

use kurbo::{Affine, CubicBez, Point, Rect, Vec2};

use crate::shared::shared_with_wgsl;

shared_with_wgsl! {
    constants {
        /// The most that a chord strays from its curve, in pixels, before its ends are moved.
        /// Not quite 1/4, so that round coordinates do not land on a change of count, where
        /// `f32` and `f64` could disagree.
        TOLERANCE: f32 = 0.2497;
        /// A curve that strays more than this from its chord gets at least two lines.
        CHORD_TOLERANCE: f32 = 0.0999;
        /// The most that a round join or cap strays from its circle, in pixels.
        ARC_TOLERANCE: f32 = 0.0999;
        /// However thin the stroke, arcs take at least this many steps for a radian.
        MIN_ARC_STEPS: f32 = 0.7;
        /// A join whose sides open by fewer pixels than this is bridged by one line on each.
        SMOOTH_JOIN: f32 = 0.015_63;
        /// A stroke of a radius above this many pixels is subdivided twice as finely, since its
        /// outer edge strays up to twice as far as its middle.
        THIN_STROKE: f32 = 1.001;
    }
}

/// Takes the lines of an outline.
pub trait LineSink {
    /// A point, transformed and rounded. Neighbouring lines share these bit for bit: any gap
    /// would leak winding across the row.
    type Vertex: Copy;

    /// Transforms a point of the outline's space.
    fn vertex(&self, point: Point) -> Self::Vertex;

    /// Takes one line.
    fn line(&mut self, from: Self::Vertex, to: Self::Vertex);
}

/// The most that `transform` stretches any vector.
#[inline]
pub fn max_scale(transform: Affine) -> f64 {
    let [a, b, c, d, ..]: [f64; 6] = transform.as_coeffs();
    (((a + d).powi(2) + (b - c).powi(2)).sqrt() + ((a - d).powi(2) + (b + c).powi(2)).sqrt()) * 0.5
}

/// The box around a curve's control points.
#[inline]
pub fn hull(curve: &CubicBez) -> Rect {
    Rect::from_points(curve.p0, curve.p1).union_pt(curve.p2).union_pt(curve.p3)
}

/// A cubic in the power basis.
#[derive(Clone, Copy, Debug)]
pub struct Curve {
    start: Point,
    terms: [Vec2; 3],
}

impl Curve {
    /// The same curve as `bezier`.
    #[inline]
    pub fn new(bezier: &CubicBez) -> Self {
        let [a, b, c]: [Vec2; 3] = [bezier.p1 - bezier.p0, bezier.p2 - bezier.p1, bezier.p3 - bezier.p2];
        Self { start: bezier.p0, terms: [a * 3.0, (b - a) * 3.0, (c - b) - (b - a)] }
    }

    /// A bound on its distance from its chord, in its own units.
    #[inline]
    pub fn deviation(&self) -> f64 {
        self.terms[1].hypot2().max((self.terms[1] + self.terms[2] * 3.0).hypot2()).sqrt() * 0.25
    }

    /// Vertex `index` of those that `step` apart, for neither end.
    #[inline]
    pub fn vertex(&self, index: u32, step: f64) -> Point {
        let [a, b, c]: [Vec2; 3] = self.terms;
        let t: f64 = f64::from(index) * step;
        self.start + (a + (b + c * t) * t) * t - (b + c * (3.0 * t)) * (step * step / 6.0)
    }

    /// Its direction at `t`.
    #[inline]
    pub fn tangent(&self, t: f64) -> Vec2 {
        let [a, b, c]: [Vec2; 3] = self.terms;
        a + (b * 2.0 + c * (3.0 * t)) * t
    }
}

/// How many lines a curve needs that strays `deviation` pixels from its chord.
#[inline]
pub fn line_count(deviation: f64) -> u32 {
    if deviation > f64::from(CHORD_TOLERANCE) {
        ((deviation * (1.0 / f64::from(TOLERANCE))).sqrt() as u32).saturating_add(1).max(2)
    } else {
        1
    }
}

/// Gives `sink` the `count` lines of a filled curve, from the vertex of its start to that of its end.
#[inline(always)]
pub fn fill_curve<S: LineSink>(curve: &Curve, count: u32, mut from: S::Vertex, end: S::Vertex, sink: &mut S) {
    let step: f64 = 1.0 / f64::from(count);
    for index in 1..count {
        let to: S::Vertex = sink.vertex(curve.vertex(index, step));
        sink.line(from, to);
        from = to;
    }
    sink.line(from, end);
}
