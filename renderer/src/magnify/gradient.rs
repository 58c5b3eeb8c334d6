//! Gradients whose origin is too far off for `f32`: restated around the image.
//!
//! So far from its origin, any gradient's bands are nearly straight. It becomes a linear one that
//! spans the image, with the stretch of the ramp that shows there.

use std::f64::consts::TAU;

use inkfold_encoding::Streams;
use inkfold_encoding::kurbo::{Affine, Point, Rect, Vec2};
use inkfold_encoding::peniko::color::{PremulColor, Srgb};
use inkfold_encoding::peniko::{self, Color, ColorStop, Extend, InterpolationAlphaSpace};
use inkfold_encoding::records::{GRADIENT, Gradient, Interval, PAD, RADIAL, REFLECT, SWEEP};
use inkfold_encoding::streams::ExactGradient;

/// The error of `t` in `f32`, as a share of the distance from the gradient's origin.
const ROUNDING: f64 = 1e-7;

/// The gradient of `node` in the pixels of `image`, to which `outer` leads from its part; or `None`
/// if it has none, or is itself more precise than that.
pub(crate) fn magnify_gradient(streams: &Streams, node: usize, outer: Affine, image: Rect) -> Option<peniko::Gradient> {
    let index: usize = Some(streams.nodes[node]).filter(|node| node.flags & GRADIENT != 0)?.paint as usize;
    let (gradient, ExactGradient { transform, geometry }) = (streams.gradients[index], streams.exact_gradients[index]);
    let (to_pixels, centre, radius): (Affine, Point, f64) =
        (outer * transform, image.center(), image.size().to_vec2().length() * 0.5);
    let (origin, inverse): (Vec2, Affine) = (to_pixels.translation(), to_pixels.with_translation(Vec2::ZERO).inverse());
    let t = |offset: Vec2| -> f64 { parameter(gradient.shape, geometry, inverse * (centre - origin + offset)) };
    let change = |step: Vec2| -> f64 { (t(step * radius) - t(-step * radius)) / (2.0 * radius) };
    let (middle, slope): (f64, Vec2) =
        (t(Vec2::ZERO), Vec2::new(change(Vec2::new(1.0, 0.0)), change(Vec2::new(0.0, 1.0))));
    let is_straight = |eighth: u8| -> bool {
        let offset: Vec2 = Vec2::from_angle(f64::from(eighth) * TAU / 8.0) * radius;
        (t(offset) - middle - slope.dot(offset)).abs()
            < slope.length() * (centre - origin).to_vec2().length() * ROUNDING
    };
    if !(0..8).all(is_straight) {
        return None;
    }

    // Two periods repeat, whether the gradient reflects or not.
    let (half, even): (f64, f64) = (slope.length() * radius, (middle * 0.5).floor() * 2.0);
    let repeats: bool = gradient.extend != PAD && half > 1.0;
    let [low, high]: [f64; 2] = if repeats { [even, even + 2.0] } else { [middle - half, middle + half] };
    let [start, end]: [Point; 2] = [low, high].map(|t| centre + slope * ((t - middle) / slope.hypot2()));
    let intervals: &[Interval] =
        &streams.intervals[gradient.first_interval as usize..][..gradient.interval_count as usize];
    let mut local =
        peniko::Gradient::new_linear(start, end).with_extend(if repeats { Extend::Repeat } else { Extend::Pad });
    if intervals[0].straight == 1 {
        local.interpolation_alpha_space = InterpolationAlphaSpace::Unpremultiplied;
    }
    local.stops.extend(stops_between(&gradient, intervals, low, high));
    (low < high && !local.stops.is_empty()).then_some(local)
}

/// The `t` of a point in the gradient's space; NaN where it has none.
fn parameter(shape: u32, geometry: [f64; 4], point: Point) -> f64 {
    let point: Vec2 = point.to_vec2();
    match (shape, geometry) {
        (RADIAL, [x, y, radius, growth]) => {
            let axis = Vec2::new(x, y);
            let (a, b, c): (f64, f64, f64) =
                (axis.hypot2() - growth * growth, point.dot(axis) + radius * growth, point.hypot2() - radius * radius);
            let q: f64 = b + (b * b - a * c).sqrt().copysign(b);
            [c / q, q / a].into_iter().filter(|t| t.is_finite() && radius + t * growth >= 0.0).fold(f64::NAN, f64::max)
        }
        (SWEEP, [start, per_radian, ..]) => (point.atan2().rem_euclid(TAU) - start) * per_radian,
        _ => point.x,
    }
}

/// Both ends of every interval that shows from `low` to `high`, which become 0 and 1.
fn stops_between(gradient: &Gradient, intervals: &[Interval], low: f64, high: f64) -> Vec<ColorStop> {
    let mut stops: Vec<ColorStop> = Vec::new();
    let pads: bool = gradient.extend == PAD;
    for period in (0..if pads { 1 } else { 3 }).map(|step| if pads { 0.0 } else { low.floor() + f64::from(step) }) {
        let backward: bool = gradient.extend == REFLECT && period % 2.0 != 0.0;
        let (base, sign): (f64, f64) = if backward { (period + 1.0, -1.0) } else { (period, 1.0) };
        let [near, far]: [f64; 2] = if backward { [base - high, base - low] } else { [low - base, high - base] };
        let [near, far]: [f64; 2] = if pads { [near, far] } else { [near.max(0.0), far.min(1.0)] };
        let first: usize = stops.len();
        for (index, interval) in intervals.iter().enumerate() {
            let start = f64::from(interval.start);
            let from: f64 = if index == 0 { near } else { near.max(start) };
            let to: f64 = intervals.get(index + 1).map_or(far, |next| far.min(next.start.into()));
            for t in [from, to].into_iter().filter(|_| from < to) {
                let along: f32 = (t - start).clamp(0.0, 2.0) as f32;
                let channels: [f32; 4] = std::array::from_fn(|at| interval.color[at] + interval.slope[at] * along);
                let color: Color = if interval.straight == 1 {
                    Color::new(channels)
                } else {
                    PremulColor::<Srgb>::new(channels).un_premultiply()
                };
                stops.push((((base + sign * t - low) / (high - low)) as f32, color).into());
            }
        }
        if backward {
            stops[first..].reverse();
        }
    }
    stops
}
