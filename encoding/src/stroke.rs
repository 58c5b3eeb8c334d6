//! The stroke construction: a stroke's outline as lines. `stroke.wgsl` is its twin.
//!
//! A stroke is what a bar sweeps as it is carried along the path, square to it. Between two
//! positions of the bar lies a quadrilateral. Neighbours share a bar, which cancels, so only
//! the two sides are emitted:
//!
//! ```text
//!   left   o────►o────►o          o────►o    Where the path bends tighter than the
//!          ¦     ¦     ¦           ╲   ╱     stroke is wide, the bars cross and one side
//!   path   ·─────·─────·            ╲ ╱      runs backward. Such a step is emitted as
//!          ¦     ¦     ¦            ╱ ╲      two triangles that both wind forward.
//!   right  o◄────o◄────o           o◄──o
//! ```
//!
//! Every piece winds the same way, so the non-zero rule gives their union: no holes at cusps,
//! or inside short legs. All of it happens in the outline's space, so any transform is right.

use kurbo::{CubicBez, Point, Vec2};

use crate::flatten::{ARC_TOLERANCE, Curve, LineSink, MIN_ARC_STEPS, SMOOTH_JOIN, Steps, THIN_STROKE};
use crate::records::{CLIPPED, POINTED, ROUND, Style};
use crate::segments::Segment;
use crate::tags::{START_CAP, SUBPATH_END};

/// Caps the steps of one arc. They then stray by a billionth of the radius.
const MAX_STEPS_PER_RADIAN: f64 = 16_384.0;

/// A style under a transform.
#[derive(Clone, Copy, Debug)]
pub struct Pen {
    style: Style,
    radius: f64,
    scale: f64,
    steps_per_radian: f64,
    /// Two normals whose dot product is above this are one step apart at most.
    one_step: f64,
    /// The squared distance between normals below which a join is smooth.
    smooth: f64,
}

/// The bar, at one place on the path.
#[derive(Clone, Copy, Debug)]
pub struct Bar<V> {
    centre: Point,
    /// From the centre to the left end.
    normal: Vec2,
    /// The left end.
    pub left: V,
    /// The right end.
    pub right: V,
}

impl Style {
    /// How far a join can reach from its corner, in radii.
    #[inline]
    pub fn join_reach(&self) -> f64 {
        if self.join < POINTED { 1.0 } else { f64::from(self.miter_limit) + f64::from(self.join - POINTED) }
    }
}

impl Pen {
    /// `scale` is the most that the transform to pixels stretches any vector.
    #[inline]
    pub fn new(style: Style, scale: f64) -> Self {
        Self::seen_within(style, scale, f64::INFINITY)
    }

    /// For a view whose every point lies within `distance` of every point of the path. A rim far beyond that
    /// needs few steps, and many would cross the view as slivers that rounding turns over.
    #[inline]
    pub fn seen_within(style: Style, scale: f64, distance: f64) -> Self {
        let radius = f64::from(style.radius);
        let steps_per_radian: f64 = (radius.min(2.0 * distance) * scale / f64::from(8.0 * ARC_TOLERANCE))
            .sqrt()
            .clamp(f64::from(MIN_ARC_STEPS), MAX_STEPS_PER_RADIAN);
        Self {
            style,
            radius,
            scale,
            steps_per_radian,
            // An upper bound on the cosine of one step, from its series.
            one_step: radius
                * radius
                * (1.0 - 0.5 / steps_per_radian.powi(2) + 1.0 / (24.0 * steps_per_radian.powi(4))),
            smooth: (f64::from(SMOOTH_JOIN) / scale).powi(2),
        }
    }

    /// Half the stroke's width, in pixels, where that is greatest.
    #[inline]
    pub fn pixel_radius(&self) -> f64 {
        self.radius * self.scale
    }

    /// How far a segment and its join or caps can reach from its control points, in pixels.
    #[inline]
    pub fn reach(&self) -> f64 {
        self.radius * self.scale * self.style.join_reach().max(1.5)
    }

    /// How many steps a stroked curve needs.
    #[inline]
    pub fn step_count(&self, curve: &Curve) -> u32 {
        let widening: f64 = if self.radius * self.scale > f64::from(THIN_STROKE) { 2.0 } else { 1.0 };
        curve.line_count(self.scale * widening)
    }

    /// The bar at `centre`, square to `tangent`; or to the x axis if that is zero.
    #[inline(always)]
    pub fn bar<S: LineSink>(&self, centre: Point, tangent: Vec2, sink: &S) -> Bar<S::Vertex> {
        let squared: f64 = tangent.hypot2();
        let normal: Vec2 = if squared > 0.0 {
            tangent.turn_90() * (self.radius / squared.sqrt())
        } else {
            Vec2::new(0.0, self.radius)
        };
        bar_along(centre, normal, sink)
    }

    /// Strokes `segment`, which starts at the bar `from`, with its caps and its join to `next`.
    /// `body` sweeps a curve between two bars. Returns the bar at which `next` starts.
    #[inline(always)]
    pub fn segment<S: LineSink>(
        &self,
        segment: &Segment,
        from: Bar<S::Vertex>,
        next: Option<&Segment>,
        sink: &mut S,
        body: impl FnOnce(&CubicBez, Bar<S::Vertex>, Bar<S::Vertex>, &mut S),
    ) -> Option<Bar<S::Vertex>> {
        if segment.tag & START_CAP != 0 {
            self.cap(self.style.start_cap, from.reversed(), sink);
        }
        let to: Bar<S::Vertex> = if segment.is_line() {
            let to: Bar<S::Vertex> = bar_along(segment.points[3], from.normal, sink);
            sides(from, to, sink);
            to
        } else {
            let to: Bar<S::Vertex> = self.bar(segment.points[3], segment.end_tangent(), sink);
            body(&segment.to_cubic(), from, to, sink);
            to
        };
        let Some(next) = next.filter(|_| segment.tag & SUBPATH_END == 0) else {
            self.cap(self.style.end_cap, to, sink);
            return None;
        };
        let heading: Vec2 = next.start_tangent();
        let onward: Bar<S::Vertex> = self.bar(to.centre, heading, sink);
        let both_lines: bool = segment.is_line() && next.stands_for_line();
        let shorter_leg: f64 = if both_lines { segment.end_tangent().hypot2().min(heading.hypot2()) } else { 0.0 };
        self.join(to, onward, shorter_leg, sink);
        Some(onward)
    }

    /// Sweeps the bar along `curve` in `count` steps.
    #[inline(always)]
    pub fn curve<S: LineSink>(
        &self,
        curve: &Curve,
        count: u32,
        gentle: bool,
        [mut from, end]: [Bar<S::Vertex>; 2],
        sink: &mut S,
    ) {
        let steps = Steps::new(count);
        for index in 1..=count {
            let to: Bar<S::Vertex> = if index == count {
                end
            } else {
                let t: f64 = f64::from(index) * steps.length;
                self.bar(curve.vertex(t, steps), curve.tangent(t), sink)
            };
            if gentle {
                sides(from, to, sink)
            } else {
                self.sweep(from, to, sink)
            }
            from = to;
        }
    }

    /// One step that may turn by any angle.
    fn sweep<S: LineSink>(&self, start: Bar<S::Vertex>, end: Bar<S::Vertex>, sink: &mut S) {
        let mut from: Bar<S::Vertex> = start;
        if start.normal.dot(end.normal) < self.one_step {
            let angle: f64 = start.normal.cross(end.normal).atan2(start.normal.dot(end.normal));
            let steps: u32 = self.arc_steps(angle);
            let turn: Vec2 = Vec2::from_angle(angle / f64::from(steps));
            for step in 1..steps {
                let centre: Point = start.centre.lerp(end.centre, f64::from(step) / f64::from(steps));
                let to: Bar<S::Vertex> = bar_along(centre, rotate(from.normal, turn), sink);
                small_step(from, to, sink);
                from = to;
            }
        }
        small_step(from, end, sink);
    }

    #[inline(always)]
    fn arc_steps(&self, angle: f64) -> u32 {
        (angle.abs() * self.steps_per_radian) as u32 + 1
    }

    /// `shorter_leg` is the squared length of the shorter segment, or zero if either is a curve.
    #[inline(always)]
    fn join<S: LineSink>(&self, from: Bar<S::Vertex>, to: Bar<S::Vertex>, shorter_leg: f64, sink: &mut S) {
        if (to.normal - from.normal).hypot2() < self.smooth {
            return sides(from, to, sink);
        }
        // Seen from the other way, a left turn is a right turn: the left side is the outer one.
        let (from, to) = if from.normal.cross(to.normal) > 0.0 { (to.reversed(), from.reversed()) } else { (from, to) };
        let (square, dot): (f64, f64) = (self.radius * self.radius, from.normal.dot(to.normal));
        match self.style.join {
            ROUND if dot < self.one_step => {
                self.arc(from, to.left, from.normal.cross(to.normal).abs().atan2(dot), sink);
            }
            POINTED | CLIPPED if 2.0 * square <= f64::from(self.style.miter_limit).powi(2) * (square + dot) => {
                let tip: S::Vertex = sink.vertex(from.centre + (from.normal + to.normal) * (square / (square + dot)));
                sink.line(from.left, tip);
                sink.line(tip, to.left);
            }
            CLIPPED => {
                // How far each side goes on, in radii, before it meets the cut.
                let cosine: f64 = dot / square;
                let onward: f64 = (f64::from(self.style.miter_limit) - ((1.0 + cosine).max(0.0) * 0.5).sqrt())
                    / ((1.0 - cosine) * 0.5).max(1e-4).sqrt();
                let near: S::Vertex = sink.vertex(from.centre + from.normal - from.normal.turn_90() * onward);
                let far: S::Vertex = sink.vertex(from.centre + to.normal + to.normal.turn_90() * onward);
                for (a, b) in [(from.left, near), (near, far), (far, to.left)] {
                    sink.line(a, b);
                }
            }
            _ => sink.line(from.left, to.left),
        }
        // Long legs both cover the triangle between the inner ends and the centre, and can spare it once.
        let overlap: f64 = if dot > 0.0 { square - dot * dot / square } else { square };
        if shorter_leg > 4.0 * overlap {
            sink.line(to.right, from.right);
        } else {
            let centre: S::Vertex = sink.vertex(from.centre);
            sink.line(to.right, centre);
            sink.line(centre, from.right);
        }
    }

    /// Goes from the bar's left end around its front to its right end.
    fn cap<S: LineSink>(&self, kind: u32, bar: Bar<S::Vertex>, sink: &mut S) {
        match kind {
            ROUND => self.arc(bar, bar.right, std::f64::consts::PI, sink),
            POINTED => {
                let front: Bar<S::Vertex> = bar_along(bar.centre - bar.normal.turn_90(), bar.normal, sink);
                sides(bar, front, sink);
                sink.line(front.left, front.right);
            }
            _ => sink.line(bar.left, bar.right),
        }
    }

    /// Goes from the bar's left end around its front, by `angle`, to `end`.
    fn arc<S: LineSink>(&self, bar: Bar<S::Vertex>, end: S::Vertex, angle: f64, sink: &mut S) {
        let steps: u32 = self.arc_steps(angle);
        let step: f64 = angle / f64::from(steps);
        let turn: Vec2 = Vec2::from_angle(-step);
        // Inner vertices move out by the chords' mean error, as a curve's do.
        let (mut from, mut spoke): (S::Vertex, Vec2) = (bar.left, bar.normal * (1.0 + step * step / 12.0));
        for _ in 1..steps {
            spoke = rotate(spoke, turn);
            let to: S::Vertex = sink.vertex(bar.centre + spoke);
            sink.line(from, to);
            from = to;
        }
        sink.line(from, end);
    }
}

impl<V> Bar<V> {
    #[inline(always)]
    fn reversed(self) -> Self {
        Self { centre: self.centre, normal: -self.normal, left: self.right, right: self.left }
    }
}

#[inline(always)]
fn bar_along<S: LineSink>(centre: Point, normal: Vec2, sink: &S) -> Bar<S::Vertex> {
    Bar { centre, normal, left: sink.vertex(centre + normal), right: sink.vertex(centre - normal) }
}

#[inline(always)]
fn rotate(vector: Vec2, turn: Vec2) -> Vec2 {
    vector * turn.x + vector.turn_90() * turn.y
}

#[inline(always)]
fn sides<S: LineSink>(from: Bar<S::Vertex>, to: Bar<S::Vertex>, sink: &mut S) {
    sink.line(from.left, to.left);
    sink.line(to.right, from.right);
}

/// One step that turns little, but in which either side may run backward.
fn small_step<S: LineSink>(from: Bar<S::Vertex>, to: Bar<S::Vertex>, sink: &mut S) {
    let (travel, spin): (Vec2, Vec2) = (to.centre - from.centre, to.normal - from.normal);
    let across: Vec2 = from.normal + to.normal;
    let (left, right): (f64, f64) = ((travel + spin).cross(across), (travel - spin).cross(across));
    if left >= 0.0 && right >= 0.0 {
        return sides(from, to, sink);
    }
    sink.line(from.left, from.right);
    sink.line(to.right, to.left);
    let apexes: [S::Vertex; 2] = if left < 0.0 && right < 0.0 {
        [from.right, to.left]
    } else {
        let crossing: f64 = travel.cross(to.normal) / from.normal.cross(to.normal);
        let along: f64 = if crossing.abs() < 1.0 { crossing } else { 1_f64.copysign(right - left) };
        [sink.vertex(from.centre + from.normal * along); 2]
    };
    for (a, b, apex, forward) in
        [(from.left, to.left, apexes[0], left >= 0.0), (to.right, from.right, apexes[1], right >= 0.0)]
    {
        let (a, b): (S::Vertex, S::Vertex) = if forward { (a, b) } else { (b, a) };
        sink.line(a, b);
        sink.line(b, apex);
        sink.line(apex, a);
    }
}
