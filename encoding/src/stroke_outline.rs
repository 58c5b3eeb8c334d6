//! Writes a stroked path, with what each segment needs to know of its neighbours.

use kurbo::{Cap, Join, PathEl, Point, Rect, Stroke, Vec2};

use crate::error::{Fault, non_negative};
use crate::outline::{SMALLEST_SAFE, Writer, Written, extent_of, write_with};
use crate::records::{CLIPPED, FLAT, ON_HOST, POINTED, ROUND, STROKE, Style, narrow};
use crate::segments::{lead, rounded};
use crate::streams::Streams;
use crate::tags::{CLOSING_TANGENT, DEGREE, GENTLE, START_CAP};

/// A stroke's points that lie closer than this share of its radius count as one. The direction
/// between them is rounding noise, which a join would magnify.
const SAME_POINT: f64 = 1.0 / (1 << 23) as f64;
/// For that, a radius counts as at most so many times the path's size, or a vast pen would leave no path.
const WIDEST_PEN: f64 = 16.0;

pub(crate) fn style_of(stroke: &Stroke, clipped_miters: bool) -> Result<Style, Fault> {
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
        Join::Miter if clipped_miters => CLIPPED,
        Join::Miter => POINTED,
    };
    Ok(Style {
        radius: (stroke.width * 0.5) as f32,
        // Past this, `f32` cannot tell a corner from a reversal.
        miter_limit: stroke.miter_limit.clamp(1.0, 1000.0) as f32,
        join,
        start_cap: cap(stroke.start_cap),
        end_cap: cap(stroke.end_cap),
    })
}

/// Writes a stroke in the style that `streams` holds last.
pub(crate) fn write(streams: &mut Streams, style: Style, path: &[PathEl]) -> Result<Written, Fault> {
    let (style_index, radius): (u32, f64) = (streams.styles.len() as u32 - 1, style.radius.into());
    write_with(
        streams,
        extent_of(path),
        #[inline(always)]
        |writer| {
            writer.measures.info.style = style_index;
            writer.measures.flags = if radius < SMALLEST_SAFE { STROKE | ON_HOST } else { STROKE };
            let has_corners: bool = style.start_cap == POINTED || style.end_cap == POINTED;
            let mut stroke = StrokeWriter {
                writer,
                style,
                path,
                yardstick: None,
                squared_reach: if has_corners { 2.0 } else { 1.0 },
                subpath: (0, 0),
                heading: Vec2::ZERO,
                has_dot: false,
            };
            for element in path {
                match *element {
                    PathEl::MoveTo(point) => {
                        stroke.end_open();
                        stroke.writer.move_to(stroke.writer.relative([point])[0]);
                    }
                    PathEl::LineTo(a) => stroke.segment(stroke.writer.relative([a])),
                    PathEl::QuadTo(a, b) => stroke.segment(stroke.writer.relative([a, b])),
                    PathEl::CurveTo(a, b, c) => stroke.segment(stroke.writer.relative([a, b, c])),
                    PathEl::ClosePath => stroke.close(),
                }
            }
            stroke.end_open();
            stroke.writer.measures.reach = stroke.squared_reach.sqrt() * radius;
        },
    )
}

/// Keeps only segments that have a direction, so that each can find its neighbour's.
struct StrokeWriter<'w, 'a, 'p, 't> {
    writer: &'w mut Writer<'a, 'p, 't>,
    style: Style,
    path: &'w [PathEl],
    /// What a step is compared with, once one has been short beside the radius.
    yardstick: Option<f64>,
    /// How far the stroke reaches from the path, in radii.
    squared_reach: f64,
    /// The first tag and the first point of the current subpath.
    subpath: (usize, usize),
    /// The last segment's direction at its end.
    heading: Vec2,
    /// Whether a segment of no length was dropped, which alone would still get its caps.
    has_dot: bool,
}

impl StrokeWriter<'_, '_, '_, '_> {
    #[inline(always)]
    fn segment<const N: usize>(&mut self, points: [Point; N]) {
        let (from, to, radius): (Point, Point, f64) = (self.writer.last, points[N - 1], self.style.radius.into());
        let (first, last): (Point, Point) = (points[0], points[N.saturating_sub(2)]);
        let (onward, backward): ([Point; 3], [Point; 3]) = ([first, last, to], [last, first, from]);
        let [second, penultimate]: [Point; 2] =
            if N == 1 { [to, from] } else { [onward[lead(from, onward)], backward[lead(to, backward)]] };
        let step: Vec2 = second - from;
        let distance: f64 = step.x.abs() + step.y.abs();
        if distance <= (from.x.abs() + from.y.abs() + radius) * SAME_POINT {
            // A direction that only `f64` shows. Where the step is far below the stroke's own size
            // it is rounding in the source.
            let collapses: bool = narrow(second.to_vec2()) == narrow(from.to_vec2());
            let share: f64 = if collapses { 1.0 / 512.0 } else { SAME_POINT };
            let is_short: bool = distance <= radius * share;
            if is_short && (distance == 0.0 || distance <= self.yardstick() * share) {
                self.writer.measures.length += (to - from + (first - last)) * 0.0;
                self.has_dot = true;
                return;
            }
            self.writer.measures.flags |= if collapses || is_short { ON_HOST } else { 0 };
        }
        if self.writer.open {
            self.reach_for_miter(step);
        } else {
            self.begin_subpath();
        }
        self.heading = to - penultimate;
        let gentle: bool = N > 1 && is_gentle(from, &points, radius);
        self.writer.measures.info.tight_curves += u32::from(N > 1 && !gentle);
        self.writer.segment(points, if gentle { GENTLE } else { 0 });
    }

    #[inline(always)]
    fn yardstick(&mut self) -> f64 {
        let (path, radius): (&[PathEl], f64) = (self.path, self.style.radius.into());
        *self.yardstick.get_or_insert_with(|| radius.min((WIDEST_PEN * size_of_path(path)).max(radius * SAME_POINT)))
    }

    #[inline(always)]
    fn begin_subpath(&mut self) {
        self.subpath = (self.writer.tags.written().len(), self.writer.points.written().len());
    }

    #[inline(always)]
    fn reach_for_miter(&mut self, next: Vec2) {
        let longest: f64 = self.style.join_reach().powi(2);
        if self.style.join < POINTED || self.squared_reach >= longest {
            return;
        }
        let mut miter: f64 = 2.0;
        if self.heading.dot(next) < 0.0 {
            let cosine: f64 = self.heading.dot(next) / (self.heading.hypot2() * next.hypot2()).sqrt();
            // The margin covers what `f32` tangents make of a sharp corner.
            miter = 2.2 / (1.0 + cosine).max(0.0);
        }
        if miter > self.squared_reach {
            self.squared_reach = miter.min(longest);
        }
    }

    #[inline(always)]
    fn end_open(&mut self) {
        if !self.writer.open && self.has_dot {
            self.begin_subpath();
            self.writer.segment([self.writer.start], 0);
        }
        if self.writer.open {
            self.writer.tags.written()[self.subpath.0] |= START_CAP as u8;
            self.writer.measures.info.caps += 2;
        }
        self.writer.end_subpath();
        self.has_dot = false;
    }

    #[inline(always)]
    fn close(&mut self) {
        if !self.writer.open {
            self.has_dot = true;
            return self.end_open();
        }
        let start: Point = self.writer.start;
        self.segment([start]);
        // If that segment was dropped, this is a negligible step.
        let points: &mut [Point] = self.writer.points.written();
        (points[points.len() - 1], self.writer.last) = (start, start);

        let degree: usize = (u32::from(self.writer.tags.written()[self.subpath.0]) & DEGREE) as usize;
        let mut second: Point = points[self.subpath.1 + degree];
        if degree > 1 {
            // The very point that the back ends will pick, once they have rounded them all.
            let others: [Point; 3] = [1, degree - 1, degree].map(|offset| points[self.subpath.1 + offset]);
            second = others[lead(rounded(start), others.map(rounded))];
        }
        self.reach_for_miter(second - start);
        self.writer.segment([second], CLOSING_TANGENT | if degree > 1 { START_CAP } else { 0 });
        self.writer.end_subpath();
        self.has_dot = false;
    }
}

/// The longer side of the box around its points.
#[cold]
fn size_of_path(path: &[PathEl]) -> f64 {
    let boxes = path.iter().filter_map(|element| match *element {
        PathEl::MoveTo(a) | PathEl::LineTo(a) => Some(Rect::from_points(a, a)),
        PathEl::QuadTo(a, b) => Some(Rect::from_points(a, b)),
        PathEl::CurveTo(a, b, c) => Some(Rect::from_points(a, b).union_pt(c)),
        PathEl::ClosePath => None,
    });
    boxes.reduce(|all, next| all.union(next)).map_or(0.0, |all| all.size().max_side())
}

/// Whether the curve's radius of curvature provably stays above `radius`.
///
/// Curvature is `|B′ × B″| / |B′|³`. Both factors are Bézier polynomials in the legs of the
/// control polygon, so their coefficients bound them.
#[inline(always)]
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
