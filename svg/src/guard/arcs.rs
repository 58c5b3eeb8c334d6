//! Bounds the curves that usvg makes of arcs.
//!
//! It keeps within 0.1 of an arc at any size, so a full turn takes about `(11 × radius)^(1/6)` curves:
//! ten for a radius of 10⁵, but ten billion for 10⁵⁹.

use svgtypes::{Length, PathParser, PathSegment};

/// The memory that a curve takes on its way.
const BYTES_PER_CURVE: f64 = 64.0;
/// Numbers with no more digits than this before the point make too few curves to be worth parsing for.
const MODEST_DIGITS: i32 = 5;
/// The bound for an ordinary arc in a long path stays below this, and is not charged.
const FREE_CURVES: f64 = 64.0;

/// What the arcs of path data or of a radius take, if any of them may be vast.
pub(super) fn arc_bytes(name: &str, value: &str) -> usize {
    let curves: f64 = match name {
        "d" if memchr::memchr2(b'a', b'A', value.as_bytes()).is_none() => return 0,
        _ if !may_be_vast(value) => return 0,
        "d" => curves_in_path(value),
        _ => value.parse().map_or(0.0, |radius: Length| curves(radius.number)),
    };
    (curves * BYTES_PER_CURVE) as usize
}

/// The same for a radius that is `multiple` times a length of at most `unit`.
pub(super) fn relative_arc_bytes(multiple: f32, unit: f32) -> usize {
    ((curves((multiple * unit).min(f32::MAX).into()) - FREE_CURVES).max(0.0) * BYTES_PER_CURVE) as usize
}

fn curves(radius: f64) -> f64 {
    (11.0 * radius.abs()).powf(1.0 / 6.0)
}

fn may_be_vast(numbers: &str) -> bool {
    // The sign bit marks a fraction, whose digits do not count.
    let (mut digits, mut most): (i32, i32) = (0, 0);
    for byte in numbers.bytes() {
        digits = match byte {
            b'0'..=b'9' => digits.saturating_add(1),
            b'.' => i32::MIN,
            _ => 0,
        };
        most = most.max(digits);
    }
    most > MODEST_DIGITS || memchr::memchr2(b'e', b'E', numbers.as_bytes()).is_some()
}

fn curves_in_path(data: &str) -> f64 {
    // No two points so far lie further apart than `reach`.
    let (mut reach, mut total): (f64, f64) = (0.0, 0.0);
    for segment in PathParser::from(data).map_while(Result::ok) {
        reach += match segment {
            PathSegment::MoveTo { x, y, .. }
            | PathSegment::LineTo { x, y, .. }
            | PathSegment::CurveTo { x, y, .. }
            | PathSegment::SmoothCurveTo { x, y, .. }
            | PathSegment::Quadratic { x, y, .. }
            | PathSegment::SmoothQuadratic { x, y, .. }
            | PathSegment::EllipticalArc { x, y, .. } => x.abs() + y.abs(),
            PathSegment::HorizontalLineTo { x: along, .. } | PathSegment::VerticalLineTo { y: along, .. } => {
                along.abs()
            }
            PathSegment::ClosePath { .. } => 0.0,
        };
        if let PathSegment::EllipticalArc { rx, ry, .. } = segment
            && let (short, long) = (rx.abs().min(ry.abs()), rx.abs().max(ry.abs()))
            && short > 0.0
        {
            // An ellipse grows until it spans its end points.
            total += (curves(long * (reach / short).max(1.0)) - FREE_CURVES).max(0.0);
        }
    }
    total
}
