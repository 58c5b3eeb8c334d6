//! The subdivision formula: curves into lines. `curve.wgsl` is its twin.
//!
//! A curve is cut at equal steps of its parameter. Halving a step quarters its error, so the
//! count grows as the root of the curve's deviation from its chord (Wang's formula).
//!
//! Chords all lie on the inner side of a bend, which would make small shapes visibly thin. So each
//! inner vertex moves outward by as much as makes the area right, but never by more than a chord
//! strays, `B″ h² / 8`.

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
        /// A handle shorter than this share of the way to the other control points gives its end no
        /// direction. The turn to it is far too tight to see, but a wide stroke would swing around it.
        SHORTEST_HANDLE: f32 = 0.001_97;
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

    /// The square of a bound on its distance from its chord, in its own units.
    #[inline]
    pub fn squared_deviation(&self) -> f64 {
        let (start, end): (f64, f64) = (self.terms[1].hypot2(), (self.terms[1] + self.terms[2] * 3.0).hypot2());
        (if start > end { start } else { end }) * (1.0 / 16.0)
    }

    /// How many lines it needs where a unit is `scale` pixels.
    #[inline]
    pub fn line_count(&self, scale: f64) -> u32 {
        let squared: f64 = self.squared_deviation() * (scale * scale);
        let needs_more_than =
            |lines: u32| -> bool { squared >= (f64::from(lines * lines) * f64::from(TOLERANCE)).powi(2) };
        if needs_more_than(4) {
            ((squared.sqrt() * (1.0 / f64::from(TOLERANCE))).sqrt() as u32).saturating_add(1)
        } else {
            // Most curves are small, and need not wait for two roots.
            1 + u32::from(squared > f64::from(CHORD_TOLERANCE).powi(2))
                + u32::from(needs_more_than(2))
                + u32::from(needs_more_than(3))
        }
    }

    /// The vertex at `t`, which is neither end.
    #[inline]
    pub fn vertex(&self, t: f64, steps: Steps) -> Point {
        let [a, b, c]: [Vec2; 3] = self.terms;
        self.start + (a + (b + c * t) * t) * t - (b + c * (3.0 * t)) * steps.outward
    }

    /// Its direction at `t`.
    #[inline]
    pub fn tangent(&self, t: f64) -> Vec2 {
        let [a, b, c]: [Vec2; 3] = self.terms;
        a + (b * 2.0 + c * (3.0 * t)) * t
    }
}

/// Equal steps of a curve's parameter.
#[derive(Clone, Copy, Debug)]
pub struct Steps {
    /// The length of one.
    pub length: f64,
    /// The share of half the second derivative by which inner vertices move.
    outward: f64,
}

impl Steps {
    /// So many steps from 0 to 1.
    #[inline]
    pub fn new(count: u32) -> Self {
        const fn steps(count: u32) -> Steps {
            let length: f64 = 1.0 / count as f64;
            Steps { length, outward: length * length / (6.0 - 6.0 * length).max(4.0) }
        }
        const FEW: [Steps; 6] = [steps(1), steps(2), steps(3), steps(4), steps(5), steps(6)];
        FEW.get(count as usize - 1).copied().unwrap_or_else(|| steps(count))
    }
}

/// Gives `sink` the `count` lines of a filled curve, from the vertex of its start to that of its end.
#[inline(always)]
pub fn fill_curve<S: LineSink>(curve: &Curve, count: u32, mut from: S::Vertex, end: S::Vertex, sink: &mut S) {
    let steps = Steps::new(count);
    for index in 1..count {
        let to: S::Vertex = sink.vertex(curve.vertex(f64::from(index) * steps.length, steps));
        sink.line(from, to);
        from = to;
    }
    sink.line(from, end);
}
