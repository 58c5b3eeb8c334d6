//! The colours and gradients of a `COLR` glyph, as brushes.

use kurbo::{Affine, Point};
use peniko::{Brush, Color, ColorStop, Extend, Gradient};
use skrifa::{FontRef, MetadataProvider, color};

use super::face::point;
use crate::error::Fault;

/// The palette index that stands for the text's colour.
const FOREGROUND: u16 = 0xffff;

pub(super) struct Palette {
    colors: Vec<color::Color>,
    foreground: Color,
}

/// Offsets in ascending order, with their colours.
type Stops = Vec<(f32, Color)>;

impl Palette {
    pub(super) fn new(font: &FontRef<'_>, foreground: Color) -> Self {
        let colors = font.color_palettes().get(0).map(|palette| palette.colors().to_vec());
        Self { colors: colors.unwrap_or_default(), foreground }
    }

    /// The brush, and the transform from its space to the paint's.
    pub(super) fn brush(&self, brush: &color::Brush<'_>) -> Result<(Brush, Affine), Fault> {
        Ok(match *brush {
            color::Brush::Solid { palette_index, alpha } => {
                (self.color(palette_index, alpha)?.into(), Affine::IDENTITY)
            }
            color::Brush::LinearGradient { p0, p1, color_stops, extend } => {
                let line = Gradient::new_linear(point(p0.x, p0.y), point(p1.x, p1.y));
                (finish(line, self.stops(color_stops)?, extend), Affine::IDENTITY)
            }
            color::Brush::RadialGradient { c0, r0, c1, r1, color_stops, extend } => {
                let centres: [Point; 2] = [point(c0.x, c0.y), point(c1.x, c1.y)];
                (radial(centres, [r0, r1], self.stops(color_stops)?, extend), Affine::IDENTITY)
            }
            // skrifa's angles run clockwise, which in peniko's terms needs y down.
            color::Brush::SweepGradient { c0, start_angle, end_angle, color_stops, extend } => {
                let sweep = Gradient::new_sweep(point(c0.x, -c0.y), start_angle.to_radians(), end_angle.to_radians());
                (finish(sweep, self.stops(color_stops)?, extend), Affine::FLIP_Y)
            }
        })
    }

    fn color(&self, index: u16, alpha: f32) -> Result<Color, Fault> {
        let color: Color = match self.colors.get(usize::from(index)) {
            _ if index == FOREGROUND => self.foreground,
            Some(color) => Color::from_rgba8(color.red, color.green, color.blue, color.alpha),
            None => return Err(Fault::BadFont),
        };
        Ok(color.multiply_alpha(alpha.clamp(0.0, 1.0)))
    }

    fn stops(&self, stops: &[color::ColorStop]) -> Result<Stops, Fault> {
        stops.iter().map(|stop| Ok((stop.offset, self.color(stop.palette_index, stop.alpha)?))).collect()
    }
}

fn finish(mut gradient: Gradient, stops: Stops, extend: color::Extend) -> Brush {
    gradient.stops.extend(stops.into_iter().map(ColorStop::from));
    gradient.extend = match extend {
        color::Extend::Repeat => Extend::Repeat,
        color::Extend::Reflect => Extend::Reflect,
        _ => Extend::Pad,
    };
    gradient.into()
}

/// A font may give a negative radius, and a scene may not. Two other circles of the same cone then stand in.
fn radial(centres: [Point; 2], [first, last]: [f32; 2], mut stops: Stops, extend: color::Extend) -> Brush {
    let mut span: [f32; 2] = [0.0, 1.0];
    if first.min(last) < 0.0 {
        if first == last {
            return Color::TRANSPARENT.into();
        }
        let (apex, grows): (f32, bool) = (first / (first - last), last > first);
        if matches!(extend, color::Extend::Repeat | color::Extend::Reflect) {
            // Both patterns come back after two periods.
            let start: f32 = 2.0 * if grows { (apex / 2.0).ceil() } else { ((apex - 1.0) / 2.0).floor() };
            span = [start, start + 1.0];
        } else {
            span = if grows { [apex, apex + 1.0] } else { [apex - 1.0, apex] };
            stops = window(&stops, span[0]);
        }
    }
    let [(start, start_radius), (end, end_radius)]: [(Point, f32); 2] =
        span.map(|t| (centres[0].lerp(centres[1], t.into()), (first + (last - first) * t).max(0.0)));
    finish(Gradient::new_two_point_radial(start, start_radius, end, end_radius), stops, extend)
}

/// The padded stops from `start` to `start + 1`, moved to run from 0 to 1.
fn window(stops: &[(f32, Color)], start: f32) -> Stops {
    let color_at = |t: f32| -> Color {
        let (before, after) = stops.split_at(stops.partition_point(|&(offset, _)| offset <= t));
        match (before.last(), after.first()) {
            (Some(&(from, low)), Some(&(to, high))) => low.lerp_rect(high, (t - from) / (to - from)),
            (one, other) => one.or(other).map_or(Color::TRANSPARENT, |&(_, color)| color),
        }
    };
    let inner = stops.iter().map(|&(offset, color)| (offset - start, color)).filter(|&(t, _)| t > 0.0 && t <= 1.0);
    [(0.0, color_at(start))].into_iter().chain(inner).chain([(1.0, color_at(start + 1.0))]).collect()
}
