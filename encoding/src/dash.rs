//! Cuts a path into dashes.
//!
//! Stretches that cannot be seen only advance the pattern, so the cost of a long line follows
//! its visible part.

use kurbo::{
    BezPath, CubicBez, ParamCurve, ParamCurveArclen, ParamCurveDeriv, PathEl, PathSeg, Point, QuadBez, Rect, Stroke,
    Vec2,
};

use crate::error::{Fault, in_range, non_negative};

/// Dashes, beyond a few for each segment, that a stroke may keep for all views.
pub(crate) const RETAINED_DASHES: f64 = 16_384.0;
/// A stretch with more dashes than this is halved, to see if half of it is hidden.
const DASHES_PER_STRETCH: f64 = 64.0;
/// Steps in the table from which a curve's arc length is inverted.
const ARC_STEPS: usize = 16;
const MOST_NEWTON_STEPS: usize = 4;

/// A path with the dash pattern that it is stroked with.
#[derive(Clone, Debug)]
pub struct DashedOutline {
    path: BezPath,
    /// An even number of lengths, on and off in turn.
    pattern: Vec<f64>,
    period: f64,
    offset: f64,
    /// The stroke to draw the dashes with; it has no pattern.
    pub solid: Stroke,
    /// See [`Scene::set_clipped_miters`](crate::Scene::set_clipped_miters).
    pub clipped_miters: bool,
}

impl DashedOutline {
    /// Whether `stroke` has gaps.
    pub(crate) fn applies(stroke: &Stroke) -> Result<bool, Fault> {
        if stroke.dash_pattern.is_empty() {
            return Ok(false);
        }
        in_range([stroke.dash_offset], "dash offset")?;
        stroke.dash_pattern.iter().try_for_each(|&length| non_negative(length, "dash length"))?;
        Ok(stroke.dash_pattern.iter().any(|&length| length > 0.0))
    }

    pub(crate) fn new(path: BezPath, stroke: &Stroke, clipped_miters: bool) -> Self {
        let pattern: Vec<f64> = stroke.dash_pattern.repeat(1 + stroke.dash_pattern.len() % 2);
        let solid: Stroke = stroke.clone().with_dashes(0.0, [0.0; 0]);
        Self { path, period: pattern.iter().sum(), pattern, offset: stroke.dash_offset, solid, clipped_miters }
    }

    pub(crate) fn path(&self) -> &BezPath {
        &self.path
    }

    /// Makes the path relative to `origin`.
    pub(crate) fn relative_to(mut self, origin: Point) -> Self {
        self.path.apply_affine(kurbo::Affine::translate(-origin.to_vec2()));
        self
    }

    /// All dashes, unless they are too many to keep.
    pub(crate) fn retained(&self) -> Option<BezPath> {
        let limit: f64 = RETAINED_DASHES + 4.0 * self.path.elements().len() as f64;
        self.dashes(&|_| true, limit)
    }

    /// The dashes on those stretches of the path whose boxes are `visible`, or `None` if there
    /// are more than about `limit`.
    pub fn dashes(&self, visible: &dyn Fn(Rect) -> bool, limit: f64) -> Option<BezPath> {
        let mut cutter =
            Cutter { outline: self, visible, allowance: limit, out: Vec::new(), entry: 0, left: 0.0, down: false };
        let mut start: Point = self.path.elements().first().and_then(PathEl::end_point).unwrap_or_default();
        let mut segments: Vec<PathSeg> = Vec::new();
        let mut last: Point = start;
        for &element in self.path.elements() {
            match element {
                PathEl::LineTo(a) => segments.push(kurbo::Line::new(last, a).into()),
                PathEl::QuadTo(a, b) => segments.push(QuadBez::new(last, a, b).into()),
                PathEl::CurveTo(a, b, c) => segments.push(CubicBez::new(last, a, b, c).into()),
                PathEl::ClosePath => {
                    segments.push(kurbo::Line::new(last, start).into());
                    cutter.subpath(&mut segments, true)?;
                }
                PathEl::MoveTo(point) => {
                    cutter.subpath(&mut segments, false)?;
                    start = point;
                }
            }
            last = element.end_point().unwrap_or(start);
        }
        cutter.subpath(&mut segments, false)?;
        Some(BezPath::from_vec(cutter.out))
    }
}

struct Cutter<'a> {
    outline: &'a DashedOutline,
    visible: &'a dyn Fn(Rect) -> bool,
    allowance: f64,
    out: Vec<PathEl>,
    /// The current entry of the pattern, and how much of it is left.
    entry: usize,
    left: f64,
    /// Whether `out` ends in a dash that is still going on.
    down: bool,
}

impl Cutter<'_> {
    fn subpath(&mut self, segments: &mut Vec<PathSeg>, closed: bool) -> Option<()> {
        let Some(start) = segments.first().map(PathSeg::start) else { return Some(()) };
        let first: usize = self.out.len();
        self.seek(self.outline.offset);
        let starts_on: bool = self.entry.is_multiple_of(2);
        for segment in segments.drain(..) {
            self.stretch(segment, 0)?;
        }
        if closed && starts_on && self.down && self.out[first] == PathEl::MoveTo(start) {
            // The last dash runs on into the first, with a join and no caps.
            let dashes: &[PathEl] = &self.out[first + 1..];
            match dashes.iter().position(|element| matches!(element, PathEl::MoveTo(_))) {
                Some(length) => {
                    self.out.remove(first);
                    self.out[first..].rotate_left(length);
                }
                None => self.out.push(PathEl::ClosePath),
            }
        }
        Some(())
    }

    /// Lifts the pen, and goes to `distance` from the pattern's start.
    fn seek(&mut self, distance: f64) {
        let pattern: &[f64] = &self.outline.pattern;
        let mut into: f64 = distance.rem_euclid(self.outline.period);
        self.entry = 0;
        while into > 0.0 && into >= pattern[self.entry] {
            into -= pattern[self.entry];
            self.entry = (self.entry + 1) % pattern.len();
        }
        self.left = pattern[self.entry] - into;
        self.down = false;
    }

    fn stretch(&mut self, segment: PathSeg, depth: u32) -> Option<()> {
        let hull: Rect = crate::flatten::hull(&segment.to_cubic());
        let pattern: &[f64] = &self.outline.pattern;
        if !(self.visible)(hull) {
            let length: f64 = segment.arclen((hull.width() + hull.height()) * 1e-12);
            // kurbo's formula divides by zero for a degenerate quadratic, and no dash would end after that.
            let length: f64 = if length.is_finite() { length } else { Ruler::new(segment).length() };
            self.seek(pattern[..=self.entry].iter().sum::<f64>() - self.left + length);
            return Some(());
        }
        let ruler = Ruler::new(segment);
        let count: f64 = ruler.length() / self.outline.period * (pattern.len() / 2) as f64;
        // 52 halvings exhaust an `f64`.
        if count > DASHES_PER_STRETCH.max(pattern.len() as f64) && depth < 52 {
            let (near, far): (PathSeg, PathSeg) = segment.subdivide();
            self.stretch(near, depth + 1)?;
            return self.stretch(far, depth + 1);
        }
        self.allowance -= count;
        (self.allowance >= 0.0).then(|| self.cut(&ruler))
    }

    fn cut(&mut self, ruler: &Ruler) {
        let (mut at, mut t): (f64, f64) = (0.0, 0.0);
        loop {
            let runs_on: bool = at + self.left >= ruler.length();
            let step: f64 = if runs_on { ruler.length() - at } else { self.left };
            let next: f64 = if runs_on { 1.0 } else { ruler.parameter(at + step) };
            let is_dot: bool = self.outline.pattern[self.entry] == 0.0;
            if self.entry.is_multiple_of(2) && (step > 0.0 || is_dot || (!self.down && ruler.length() == 0.0)) {
                self.draw(ruler, t..next, is_dot);
            }
            if runs_on {
                self.left = (self.left - step).max(0.0);
                return;
            }
            (at, t) = (at + step, next);
            self.entry = if self.entry + 1 < self.outline.pattern.len() { self.entry + 1 } else { 0 };
            self.left = self.outline.pattern[self.entry];
            self.down = false;
        }
    }

    fn draw(&mut self, ruler: &Ruler, range: std::ops::Range<f64>, is_dot: bool) {
        let piece: PathSeg = ruler.segment.subsegment(range.clone());
        if !std::mem::replace(&mut self.down, true) {
            self.out.push(PathEl::MoveTo(piece.start()));
        }
        let solid: &Stroke = &self.outline.solid;
        let velocity: Vec2 = ruler.velocity.eval(range.start).to_vec2();
        let shows_direction: bool = solid.start_cap == kurbo::Cap::Square || solid.end_cap == kurbo::Cap::Square;
        self.out.push(if is_dot && shows_direction && velocity != Vec2::ZERO {
            PathEl::LineTo(piece.start() + velocity.normalize() * (solid.width / 256.0))
        } else {
            piece.as_path_el()
        });
    }
}

/// Finds the parameter at a given arc length of one segment.
struct Ruler {
    segment: PathSeg,
    velocity: QuadBez,
    /// The arc length at equal steps of the parameter. A line uses only the last.
    marks: [f64; ARC_STEPS + 1],
}

impl Ruler {
    fn new(segment: PathSeg) -> Self {
        let mut ruler = Self { segment, velocity: segment.to_cubic().deriv(), marks: [0.0; ARC_STEPS + 1] };
        if let PathSeg::Line(line) = segment {
            let velocity: Point = (line.p1 - line.p0).to_point();
            ruler.velocity = QuadBez::new(velocity, velocity, velocity);
            ruler.marks[ARC_STEPS] = line.length();
        } else {
            for step in 0..ARC_STEPS {
                let t: f64 = step as f64 / ARC_STEPS as f64;
                ruler.marks[step + 1] = ruler.marks[step] + ruler.arc(t, 1.0 / ARC_STEPS as f64);
            }
        }
        ruler
    }

    fn length(&self) -> f64 {
        self.marks[ARC_STEPS]
    }

    fn speed(&self, t: f64) -> f64 {
        self.velocity.eval(t).to_vec2().hypot2().sqrt()
    }

    /// The length of a short arc, by four-point Gauss–Legendre quadrature.
    fn arc(&self, from: f64, span: f64) -> f64 {
        const NODES: [(f64, f64); 2] = [
            (0.069_431_844_202_973_71, 0.173_927_422_568_726_93),
            (0.330_009_478_207_571_87, 0.326_072_577_431_273_07),
        ];
        let pair = |(node, weight): (f64, f64)| -> f64 {
            (self.speed(from + span * node) + self.speed(from + span * (1.0 - node))) * weight
        };
        (pair(NODES[0]) + pair(NODES[1])) * span
    }

    fn parameter(&self, length: f64) -> f64 {
        if matches!(self.segment, PathSeg::Line(_)) {
            return length / self.length();
        }
        let step: usize = self.marks[1..ARC_STEPS].partition_point(|&mark| mark <= length);
        let (from, span): (f64, f64) = (step as f64 / ARC_STEPS as f64, 1.0 / ARC_STEPS as f64);
        let wanted: f64 = length - self.marks[step];
        let mean_speed: f64 = (self.marks[step + 1] - self.marks[step]) / span;
        // A cubic with the right slopes at both marks is mostly close enough for one step.
        let slope = |at: f64| -> f64 { mean_speed / self.speed(at).max(0.5 * mean_speed) - 1.0 };
        let share: f64 = wanted / (mean_speed * span);
        let bend: f64 = share * (1.0 - share) * (slope(from) * (1.0 - share) - slope(from + span) * share);
        let mut guess: f64 = (share + bend) * span;
        // Newton's method; the mean speed keeps it sane near a cusp.
        for _ in 0..MOST_NEWTON_STEPS {
            let change: f64 = (wanted - self.arc(from, guess)) / self.speed(from + guess).max(0.5 * mean_speed);
            guess = (guess + change).clamp(0.0, span);
            // The error that is left is about the square of this.
            if change.abs() < 2e-5 {
                break;
            }
        }
        from + guess
    }
}
