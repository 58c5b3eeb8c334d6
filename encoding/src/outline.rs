//! Writes a path's tags and points, and measures it on the way.

use kurbo::{Cap, Join, PathEl, Point, Shape, Stroke, Vec2};

use crate::error::{Fault, LARGEST, in_range, non_negative};
use crate::records::{
    Bounds, FLAT, NONE, ON_HOST, ONE_SUBPATH, Origin, Outline, POINTED, RECT, ROUND, STROKE, Style, narrow,
};
use crate::streams::{OutlineInfo, Streams};
use crate::tags::{CLOSING_TANGENT, DEGREE, GENTLE, LINE, START_CAP, SUBPATH_END};

/// An outline that starts farther out than this keeps the part's origin, since its nearer
/// points would be lost in the subtraction.
const FARTHEST_ORIGIN: f64 = (1_u64 << 40) as f64;
/// A stroke's points that lie closer than this share of its radius count as one. The direction
/// between them is rounding noise, which a join would magnify.
const SAME_POINT: f64 = 1.0 / (1 << 23) as f64;
/// Lengths between this and its inverse can be squared twice over in `f32`.
pub(crate) const SMALLEST_SAFE: f64 = 1e-9;

/// An outline in the streams.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Written {
    pub(crate) index: u32,
    pub(crate) origin: Point,
    pub(crate) flags: u32,
}

/// A shape's elements. kurbo gives an arc of absurd radius or sweep next to endlessly many, so
/// those of any shape but a path end in a NaN, and so in an error, after more than any sane one has.
#[inline(always)]
pub(crate) fn elements_of(shape: &impl Shape, tolerance: f64) -> impl Iterator<Item = PathEl> {
    const MOST_GENERATED: usize = 1 << 24;
    let is_path: bool = shape.as_path_slice().is_some();
    let mut left: usize = MOST_GENERATED;
    shape.path_elements(tolerance).map_while(move |element| {
        if is_path {
            return Some(element);
        }
        left = left.checked_sub(1)?;
        if left == 0 || element.end_point().is_some_and(|end| in_range([end.x, end.y], "").is_err()) {
            left = 0;
            return Some(PathEl::MoveTo(Point::new(f64::NAN, f64::NAN)));
        }
        Some(element)
    })
}

pub(crate) fn style_of(stroke: &Stroke) -> Result<Style, Fault> {
    non_negative(stroke.width, "stroke width")?;
    non_negative(stroke.miter_limit, "miter limit")?;
    let cap = |cap: Cap| -> u32 {
        match cap {
            Cap::Butt => FLAT,
            Cap::Round => ROUND,
            Cap::Square => POINTED,
        }
    };
    let join: u32 = match stroke.join {
        Join::Bevel => FLAT,
        Join::Round => ROUND,
        Join::Miter => POINTED,
    };
    Ok(Style {
        radius: (stroke.width * 0.5) as f32,
        // Past this, `f32` cannot tell a corner from a reversal.
        miter_limit: stroke.miter_limit.min(1000.0) as f32,
        join,
        start_cap: cap(stroke.start_cap),
        end_cap: cap(stroke.end_cap),
    })
}

/// What fills and strokes share.
struct Writer<'a> {
    streams: &'a mut Streams,
    origin: Point,
    bounds: Bounds,
    first_tag: usize,
    info: OutlineInfo,
    /// Summed in `f64`, which also carries any NaN or infinity to the end.
    length: Vec2,
    subpaths: u32,
    start: Point,
    last: Point,
    /// Whether the current subpath has a segment.
    open: bool,
}

impl<'a> Writer<'a> {
    #[inline(always)]
    fn new(streams: &'a mut Streams, first: Option<&PathEl>, style: u32) -> Self {
        let start: Point = first.and_then(PathEl::end_point).unwrap_or_default();
        let near: bool = start.x.abs() + start.y.abs() < FARTHEST_ORIGIN;
        Self {
            origin: if near { start } else { Point::ZERO },
            bounds: Bounds::EMPTY,
            first_tag: streams.tags.len(),
            info: OutlineInfo { first_point: streams.points.len() as u32, style, ..OutlineInfo::default() },
            streams,
            length: Vec2::ZERO,
            subpaths: 0,
            start,
            last: start,
            open: false,
        }
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, points: [Point; N]) {
        let split: [Origin; N] = points.map(|point| Origin::from(point - self.origin));
        for Origin { high, .. } in split {
            self.bounds = self.bounds.union(Bounds { min: high, max: high });
        }
        self.streams.points.extend_from_slice(&split.map(|point| point.high));
        self.streams.residuals.extend_from_slice(&split.map(|point| point.low));
    }

    #[inline(always)]
    fn segment<const N: usize>(&mut self, points: [Point; N], flags: u32) {
        if !self.open {
            self.store([self.start]);
            self.open = true;
            self.subpaths += 1;
        }
        self.store(points);
        for point in points {
            self.length += Vec2::new((point.x - self.last.x).abs(), (point.y - self.last.y).abs());
            self.last = point;
        }
        self.info.curves += u32::from(N > 1);
        self.streams.tags.push((N as u32 | flags) as u8);
    }

    #[inline(always)]
    fn end_subpath(&mut self) {
        if let (true, Some(tag)) = (self.open, self.streams.tags.last_mut()) {
            *tag |= SUBPATH_END as u8;
        }
        self.open = false;
        self.last = self.start;
    }

    #[inline(always)]
    fn move_to(&mut self, point: Point) {
        // A lone move draws nothing, but must be finite like the rest.
        self.length += point.to_vec2() * 0.0;
        (self.start, self.last) = (point, point);
    }

    #[inline(always)]
    fn close_fill(&mut self) {
        if self.open && self.last != self.start {
            self.segment([self.start], 0);
        }
        self.end_subpath();
    }

    #[inline(always)]
    fn finish(mut self, reach: f64, mut flags: u32) -> Result<Written, Fault> {
        if self.subpaths == 0 {
            self.bounds = Bounds::default();
        }
        let [x0, y0, x1, y1]: [f64; 4] = bytemuck::cast::<Bounds, [f32; 4]>(self.bounds).map(f64::from);
        let (min, max) = (Vec2::new(x0 - reach, y0 - reach), Vec2::new(x1 + reach, y1 + reach));
        let length: f64 = self.length.x + self.length.y;
        in_range([min.x, min.y, max.x, max.y, length * 0.0], "coordinate")?;
        if (max.x - min.x) + (max.y - min.y) > 1.0 / SMALLEST_SAFE {
            flags |= ON_HOST;
        }
        if self.subpaths == 1 {
            flags |= ONE_SUBPATH;
        }
        self.info.length = length.min(LARGEST) as f32;
        let index: u32 = self.streams.outlines.len() as u32;
        self.streams.outline_infos.push(self.info);
        self.streams.outlines.push(Outline {
            bounds: Bounds { min: narrow(min), max: narrow(max) },
            first_tag: self.first_tag as u32,
            tag_count: (self.streams.tags.len() - self.first_tag) as u32,
        });
        Ok(Written { index, origin: self.origin, flags })
    }

    #[inline(always)]
    fn is_rect(&self) -> bool {
        let first: usize = self.info.first_point as usize;
        let traces_rect = |points: &[[f32; 2]]| -> bool {
            let &[a, b, c, d, _] = points else { return false };
            (a[1] == b[1] && b[0] == c[0] && c[1] == d[1] && d[0] == a[0])
                || (a[0] == b[0] && b[1] == c[1] && c[0] == d[0] && d[1] == a[1])
        };
        self.info.curves == 0
            && self.subpaths == 1
            && traces_rect(&self.streams.points[first..])
            && traces_rect(&self.streams.residuals[first..])
    }
}

#[inline]
pub(crate) fn write_fill(streams: &mut Streams, elements: impl Iterator<Item = PathEl>) -> Result<Written, Fault> {
    let mut elements = elements.peekable();
    let mut writer = Writer::new(streams, elements.peek(), NONE);
    for element in elements {
        match element {
            PathEl::MoveTo(point) => {
                writer.close_fill();
                writer.move_to(point);
            }
            PathEl::LineTo(a) => writer.segment([a], 0),
            PathEl::QuadTo(a, b) => writer.segment([a, b], 0),
            PathEl::CurveTo(a, b, c) => writer.segment([a, b, c], 0),
            PathEl::ClosePath => writer.close_fill(),
        }
    }
    writer.close_fill();
    let flags: u32 = if writer.is_rect() { RECT } else { 0 };
    writer.finish(0.0, flags)
}

/// Writes lines that together wind like closed paths, in any order.
pub(crate) fn write_edges(streams: &mut Streams, edges: &[[Point; 2]]) -> Result<Written, Fault> {
    let mut writer = Writer::new(streams, None, NONE);
    for &[from, to] in edges {
        if from != writer.last {
            writer.end_subpath();
            writer.move_to(from);
        }
        writer.segment([to], 0);
    }
    writer.end_subpath();
    writer.finish(0.0, 0)
}

/// Writes a stroke in the style that `streams` holds last.
pub(crate) fn write_stroke(
    streams: &mut Streams,
    style: Style,
    elements: impl Iterator<Item = PathEl>,
) -> Result<Written, Fault> {
    let mut elements = elements.peekable();
    let style_index: u32 = streams.styles.len() as u32 - 1;
    let radius = f64::from(style.radius);
    let mut stroke = StrokeWriter {
        writer: Writer::new(streams, elements.peek(), style_index),
        style,
        same_point: (radius * SAME_POINT).powi(2),
        reach: if style.start_cap == POINTED || style.end_cap == POINTED { 2_f64.sqrt() } else { 1.0 },
        flags: if radius < SMALLEST_SAFE { STROKE | ON_HOST } else { STROKE },
        subpath_tag: 0,
        second_point: Point::ZERO,
        heading: Vec2::ZERO,
        has_dot: false,
    };
    for element in elements {
        match element {
            PathEl::MoveTo(point) => {
                stroke.end_open();
                stroke.writer.move_to(point);
            }
            PathEl::LineTo(a) => stroke.segment([a]),
            PathEl::QuadTo(a, b) => stroke.segment([a, b]),
            PathEl::CurveTo(a, b, c) => stroke.segment([a, b, c]),
            PathEl::ClosePath => stroke.close(),
        }
    }
    stroke.end_open();
    let reach: f64 = if stroke.writer.subpaths == 0 { 0.0 } else { stroke.reach * radius };
    stroke.writer.finish(reach, stroke.flags)
}

/// Keeps only segments that have a direction, so that each can find its neighbour's.
struct StrokeWriter<'a> {
    writer: Writer<'a>,
    style: Style,
    /// A squared distance.
    same_point: f64,
    /// How far the stroke reaches from the path, in radii.
    reach: f64,
    flags: u32,
    subpath_tag: usize,
    /// The subpath's first point that differs from its start.
    second_point: Point,
    /// The last segment's direction at its end.
    heading: Vec2,
    /// Whether a segment of no length was dropped, which alone would still get its caps.
    has_dot: bool,
}

impl StrokeWriter<'_> {
    #[inline(always)]
    fn same(&self, a: Point, b: Point) -> bool {
        a.distance_squared(b) <= self.same_point
    }

    #[inline(always)]
    fn segment<const N: usize>(&mut self, mut points: [Point; N]) {
        let (from, to): (Point, Point) = (self.writer.last, points[N - 1]);
        if points.iter().all(|&point| self.same(point, from)) {
            self.has_dot = true;
            return;
        }
        let origin: Point = self.writer.origin;
        let rounds_to = |a: Point, b: Point| -> bool { narrow(a - origin) == narrow(b - origin) };
        // A handle gives the same tangent at either precision, or lies on its end.
        for control in &mut points[..N - 1] {
            if self.same(*control, from) || rounds_to(*control, from) {
                *control = from;
            } else if self.same(*control, to) || rounds_to(*control, to) {
                *control = to;
            }
        }
        let second: Point = points.into_iter().find(|&point| point != from).unwrap_or(to);
        let penultimate: Point = points.into_iter().rev().find(|&point| point != to).unwrap_or(from);
        if rounds_to(second, from) {
            // A direction that only the residuals show. Where the turn is far below the stroke's
            // own size it is rounding in the source.
            if from.distance(second) < f64::from(self.style.radius) / 512.0 {
                self.has_dot = true;
                return;
            }
            self.flags |= ON_HOST;
        }
        if self.writer.open {
            self.reach_for_miter(second - from);
        } else {
            (self.subpath_tag, self.second_point) = (self.writer.streams.tags.len(), second);
        }
        self.heading = to - penultimate;
        let gentle: bool = N > 1 && is_gentle(from, &points, f64::from(self.style.radius));
        self.writer.info.tight_curves += u32::from(N > 1 && !gentle);
        self.writer.segment(points, if gentle { GENTLE } else { 0 });
    }

    #[inline(always)]
    fn reach_for_miter(&mut self, next: Vec2) {
        if self.style.join != POINTED {
            return;
        }
        let mut miter: f64 = 2_f64.sqrt();
        if self.heading.dot(next) < 0.0 {
            let cosine: f64 = self.heading.dot(next) / (self.heading.hypot2() * next.hypot2()).sqrt();
            // The margin covers what `f32` tangents make of a sharp corner.
            miter = (2.0 / (1.0 + cosine).max(0.0)).sqrt() * 1.05;
        }
        self.reach = self.reach.max(miter.min(f64::from(self.style.miter_limit)));
    }

    fn end_open(&mut self) {
        if !self.writer.open && self.has_dot {
            self.subpath_tag = self.writer.streams.tags.len();
            self.writer.segment([self.writer.start], 0);
        }
        if self.writer.open {
            self.writer.streams.tags[self.subpath_tag] |= START_CAP as u8;
            self.writer.info.caps += 2;
        }
        self.writer.end_subpath();
        self.has_dot = false;
    }

    fn close(&mut self) {
        if !self.writer.open {
            self.has_dot = true;
            return self.end_open();
        }
        let start: Point = self.writer.start;
        self.segment([start]);
        if self.writer.last != start {
            self.move_end_to(start);
        }
        self.reach_for_miter(self.second_point - start);
        let curved: bool = u32::from(self.writer.streams.tags[self.subpath_tag]) & DEGREE != LINE;
        self.writer.segment([self.second_point], CLOSING_TANGENT | if curved { START_CAP } else { 0 });
        self.writer.end_subpath();
        self.has_dot = false;
    }

    /// Moves the last point, and the handles that lie on it, by a negligible step.
    fn move_end_to(&mut self, point: Point) {
        let Streams { points, residuals, .. } = self.writer.streams;
        let (old, new) =
            (Origin::from(self.writer.last - self.writer.origin), Origin::from(point - self.writer.origin));
        let ends = points.iter_mut().zip(residuals).rev().take(3);
        for (high, low) in ends.take_while(|(high, low)| (**high, **low) == (old.high, old.low)) {
            (*high, *low) = (new.high, new.low);
        }
        self.writer.last = point;
    }
}

/// Whether the curve's radius of curvature provably stays above `radius`.
///
/// Curvature is `|B′ × B″| / |B′|³`. Both factors are Bézier polynomials in the legs of the
/// control polygon, so their coefficients bound them.
#[inline]
fn is_gentle(from: Point, points: &[Point], radius: f64) -> bool {
    let [a, b, c]: [Vec2; 3] = match *points {
        [p1, p2, p3] => [p1 - from, p2 - p1, p3 - p2],
        [p1, p2] => [(p1 - from) * (2.0 / 3.0), (p2 - from) / 3.0, (p2 - p1) * (2.0 / 3.0)],
        _ => return true,
    };
    let chord: Vec2 = a + b + c;
    let advance: f64 = a.dot(chord).min(b.dot(chord)).min(c.dot(chord));
    let turn: f64 = a.cross(b).abs().max(a.cross(c).abs() * 0.5).max(b.cross(c).abs());
    advance >= 0.0 && chord.hypot2() > 0.0 && (radius * turn).powi(2) * chord.hypot2().powi(3) <= 1.8 * advance.powi(6)
}
