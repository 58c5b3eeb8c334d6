//! Encodes brushes: solid colours, and gradients with their ramps.
//!
//! A ramp is a list of intervals over which the colour is linear, not a table of texels, so a
//! hard stop stays sharp at any zoom.

use kurbo::{Affine, Vec2};
use peniko::color::{self, AlphaColor, ColorSpaceTag, DynamicColor, Srgb};
use peniko::{ColorStop, Extend, GradientKind, InterpolationAlphaSpace};

use crate::error::{Fault, LARGEST, in_range, non_negative};
use crate::records::{GRADIENT, Gradient, Interval, LINEAR, OPAQUE, PAD, RADIAL, REFLECT, REPEAT, SWEEP};
use crate::streams::{ExactGradient, Streams};

/// How far, in Oklab, a ramp may stray from a gradient through another colour space.
const COLOR_TOLERANCE: f32 = 0.002;

/// A node's paint, and the flags that go with it.
#[derive(Clone, Copy)]
pub(crate) struct Paint {
    pub(crate) value: u32,
    pub(crate) flags: u32,
}

impl Paint {
    pub(crate) const CLEAR: Self = Self { value: 0, flags: 0 };

    #[inline(always)]
    pub(crate) fn solid(color: AlphaColor<Srgb>) -> Result<Self, Fault> {
        if !color.components.iter().fold(true, |all, value| all & (value.abs() <= LARGEST as f32)) {
            return Err(Fault::NonFinite("colour"));
        }
        let value: u32 = premultiplied(color);
        Ok(Self { value, flags: if value >> 24 == 255 { OPAQUE } else { 0 } })
    }

    /// `transform` leads from the brush's space to the part's.
    pub(crate) fn gradient(
        streams: &mut Streams,
        gradient: &peniko::Gradient,
        transform: Affine,
    ) -> Result<Self, Fault> {
        for ColorStop { offset, color } in gradient.stops.iter() {
            in_range([f64::from(*offset)], "gradient stop")?;
            in_range(color.components.map(f64::from), "colour")?;
        }
        let Some(last) = gradient.stops.last() else { return Ok(Self::CLEAR) };
        let Some((shape, unit, geometry)) = unit_space(&gradient.kind)? else {
            return Self::solid(last.color.to_alpha_color());
        };
        let placed: Affine = transform * unit;
        in_range(placed.as_coeffs(), "brush transform")?;
        if placed.determinant() == 0.0 {
            return Ok(Self::CLEAR);
        }
        let first_interval: usize = streams.intervals.len();
        write_ramp(&mut streams.intervals, gradient);
        streams.exact_gradients.push(ExactGradient { transform: placed, geometry });
        streams.gradients.push(Gradient {
            geometry: geometry.map(|value| value as f32),
            linear: placed.into(),
            origin: placed.translation().into(),
            shape,
            extend: match gradient.extend {
                Extend::Pad => PAD,
                Extend::Repeat => REPEAT,
                Extend::Reflect => REFLECT,
            },
            first_interval: first_interval as u32,
            interval_count: (streams.intervals.len() - first_interval) as u32,
        });
        // Circles that do not nest sweep out a cone, and leave the rest of the plane clear.
        let covers_plane: bool = shape != RADIAL || geometry[0].hypot(geometry[1]) < geometry[3].abs() * 0.999;
        let opaque: bool = covers_plane && gradient.stops.iter().all(|stop| stop.color.components[3] >= 1.0);
        Ok(Self { value: streams.gradients.len() as u32 - 1, flags: GRADIENT | if opaque { OPAQUE } else { 0 } })
    }
}

/// The shape, the transform from its unit space, and its geometry there; `None` if it has no extent.
fn unit_space(kind: &GradientKind) -> Result<Option<(u32, Affine, [f64; 4])>, Fault> {
    const WHAT: &str = "gradient position";
    Ok(match *kind {
        GradientKind::Linear(line) => {
            let axis: Vec2 = line.end - line.start;
            let unit = Affine::new([axis.x, axis.y, -axis.y, axis.x, line.start.x, line.start.y]);
            in_range(unit.as_coeffs(), WHAT)?;
            (axis != Vec2::ZERO).then_some((LINEAR, unit, [0.0; 4]))
        }
        GradientKind::Radial(circles) => {
            let (start, end) = (f64::from(circles.start_radius), f64::from(circles.end_radius));
            let axis: Vec2 = circles.end_center - circles.start_center;
            in_range([axis.x, axis.y], WHAT)?;
            non_negative(start, "gradient radius")?;
            non_negative(end, "gradient radius")?;
            let size: f64 = axis.length().max((end - start).abs());
            let geometry: [f64; 4] = [axis.x, axis.y, start, end - start].map(|value| value / size);
            (size > 0.0)
                .then(|| (RADIAL, Affine::scale(size).with_translation(circles.start_center.to_vec2()), geometry))
        }
        GradientKind::Sweep(sweep) => {
            let span: f32 = sweep.end_angle - sweep.start_angle;
            in_range([sweep.center.x, sweep.center.y, f64::from(span)], WHAT)?;
            let start = f64::from(sweep.start_angle);
            let geometry: [f64; 4] = [start, (f64::from(sweep.end_angle) - start).recip(), 0.0, 0.0];
            span.recip().is_finite().then(|| (SWEEP, Affine::translate(sweep.center.to_vec2()), geometry))
        }
    })
}

/// Writes intervals that start below any `t`, and whose first and last are constant.
fn write_ramp(intervals: &mut Vec<Interval>, gradient: &peniko::Gradient) {
    let straight: bool = gradient.interpolation_alpha_space == InterpolationAlphaSpace::Unpremultiplied;
    let components = |color: AlphaColor<Srgb>| -> [f32; 4] {
        let color = AlphaColor::<Srgb>::new(color.components.map(|value| value.clamp(0.0, 1.0)));
        if straight { color.components } else { color.premultiply().components }
    };
    let constant = |start: f32, color: [f32; 4]| -> Interval {
        Interval { color, start, straight: u32::from(straight), ..Interval::default() }
    };
    let first: ColorStop = gradient.stops[0];
    // Padding gives `t` no less than -1, which only the first interval holds.
    let mut open: Interval = constant(-1.0, components(first.color.to_alpha_color()));
    let mut knot = |start: f32, color: AlphaColor<Srgb>| {
        let next: Interval = constant(start, components(color));
        let span: f32 = start - open.start;
        if span > 1e-30 {
            open.slope = std::array::from_fn(|channel| (next.color[channel] - open.color[channel]) / span);
            intervals.push(open);
        }
        open = next;
    };
    let (mut offset, mut from): (f32, DynamicColor) = (first.offset.clamp(0.0, 1.0), first.color);
    knot(offset, from.to_alpha_color());
    for stop in &gradient.stops[1..] {
        let end: f32 = stop.offset.clamp(offset, 1.0);
        let (space, hue) = (gradient.interpolation_cs, gradient.hue_direction);
        let at = |t: f32| -> f32 { (offset + (end - offset) * t).min(end) };
        if space == ColorSpaceTag::Srgb {
            knot(end, stop.color.to_alpha_color());
        } else if straight {
            color::gradient_unpremultiplied::<Srgb>(from, stop.color, space, hue, COLOR_TOLERANCE)
                .for_each(|(t, color)| knot(at(t), color));
        } else {
            color::gradient::<Srgb>(from, stop.color, space, hue, COLOR_TOLERANCE)
                .for_each(|(t, color)| knot(at(t), color.un_premultiply()));
        }
        (offset, from) = (end, stop.color);
    }
    intervals.push(open);
}

/// A colour as both back ends hold it: premultiplied RGBA8, red in the lowest byte.
#[inline(always)]
pub fn premultiplied(color: AlphaColor<Srgb>) -> u32 {
    // Adding this leaves the nearest integer in the lowest bits, without a conversion's checks.
    const SHIFTER: f32 = (1 << 23) as f32;
    let [red, green, blue, alpha]: [f32; 4] = color.components.map(|value| value.clamp(0.0, 1.0));
    u32::from_le_bytes([red, green, blue, 1.0].map(|value| (value * (alpha * 255.0) + SHIFTER).to_bits() as u8))
}
