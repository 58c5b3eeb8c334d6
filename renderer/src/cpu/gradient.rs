//! A gradient's colours, two columns at a time. `gradient.wgsl` is its twin.

use std::f32::consts::{FRAC_PI_2, PI, TAU};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f32x16, i32x16, mask32x16, u32x16};
use inkfold_encoding::kurbo::{Affine, Point, Rect, Vec2};
use inkfold_encoding::records::{Gradient, Interval, LINEAR, RADIAL, REFLECT, REPEAT, SWEEP, narrow};
use inkfold_encoding::{Scene, Streams, peniko};

use super::BAND;
use super::blend::store_pair;
use super::coverage::Column;

/// A gradient on screen.
#[derive(Debug)]
pub(super) struct Brush {
    gradient: Gradient,
    /// From pixels to the gradient's space.
    inverse: Affine,
    intervals: Vec<Interval>,
}

impl Brush {
    pub(super) fn new(streams: &Streams, index: usize, outer: Affine) -> Self {
        let gradient: Gradient = streams.gradients[index];
        let inverse: Affine = (outer * streams.exact_gradients[index].transform).inverse();
        let intervals: &[Interval] =
            &streams.intervals[gradient.first_interval as usize..][..gradient.interval_count as usize];
        // In levels.
        let scaled = |interval: &Interval| Interval {
            color: interval.color.map(|value| value * 255.0),
            slope: interval.slope.map(|value| value * 255.0),
            ..*interval
        };
        Self { gradient, inverse, intervals: intervals.iter().map(scaled).collect() }
    }

    /// `None` if it has no extent.
    pub(super) fn in_pixels(gradient: &peniko::Gradient) -> Option<Self> {
        let mut scene = Scene::new();
        scene.fill(peniko::Fill::NonZero, Affine::IDENTITY, gradient, None, &Rect::ZERO);
        (!scene.streams().gradients.is_empty()).then(|| Self::new(scene.streams(), 0, Affine::IDENTITY))
    }

    /// For the band whose top row is `y`.
    #[inline(always)]
    pub(super) fn shader<S: Simd>(&self, simd: S, y: i32) -> Shader<'_, S> {
        let [a, b, c, d, ..]: [f64; 6] = self.inverse.as_coeffs();
        let rows = f32x16::from_fn(simd, |lane| (lane % BAND) as f32);
        Shader {
            brush: self,
            start: self.inverse * Point::new(0.5, f64::from(y) + 0.5),
            across: Vec2::new(a, b),
            down: [rows * c as f32, rows * d as f32],
            interval: 0,
        }
    }
}

pub(super) struct Shader<'a, S: Simd> {
    brush: &'a Brush,
    start: Point,
    across: Vec2,
    down: [f32x16<S>; 2],
    /// Where the last column lay, and most likely the next.
    interval: usize,
}

impl<S: Simd> Shader<'_, S> {
    /// The premultiplied colours of an even number of the image's columns, from `x` on.
    #[inline(always)]
    pub(super) fn shade(&mut self, x: i32, colors: &mut [Column]) {
        if self.brush.gradient.shape == LINEAR && self.across.x == 0.0 {
            return colors.fill(Column::of(self.pair(x).split().0));
        }
        for (pair, x) in colors.as_chunks_mut().0.iter_mut().zip((x..).step_by(2)) {
            store_pair(self.pair(x), pair);
        }
    }

    #[inline(always)]
    fn pair(&mut self, x: i32) -> u32x16<S> {
        let Gradient { shape, extend, geometry, .. } = self.brush.gradient;
        // Each column on its own, so that it is the same whichever it is paired with.
        let top = |x: i32| -> [f32; 2] { narrow(self.start.to_vec2() + self.across * f64::from(x)) };
        let (simd, left, right): (S, [f32; 2], [f32; 2]) = (self.down[0].simd, top(x), top(x + 1));
        let x: f32x16<S> = self.down[0] + f32x8::splat(simd, left[0]).combine(f32x8::splat(simd, right[0]));
        let y: f32x16<S> = self.down[1] + f32x8::splat(simd, left[1]).combine(f32x8::splat(simd, right[1]));
        let (t, defined): (f32x16<S>, Option<mask32x16<S>>) = match shape {
            RADIAL => radial(x, y, geometry),
            SWEEP => ((angle(x, y) - geometry[0]) * geometry[1], None),
            _ => (x, None),
        };
        let t: f32x16<S> = match extend {
            REPEAT => t - t.floor(),
            REFLECT => (t - (t * 0.5 + 0.5).floor() * 2.0).abs(),
            _ => t,
        };
        // By comparisons, which treat NaN alike at every SIMD level.
        let t: f32x16<S> =
            t.simd_lt(1.0).select(t.simd_gt(-1.0).select(t, f32x16::splat(t.simd, -1.0)), f32x16::splat(t.simd, 1.0));
        let colors: u32x16<S> = self.ramp(t);
        defined.map_or(colors, |defined| defined.select(colors, u32x16::splat(t.simd, 0)))
    }

    #[inline(always)]
    fn ramp(&mut self, t: f32x16<S>) -> u32x16<S> {
        let intervals: &[Interval] = &self.brush.intervals;
        while self.interval > 0 && t.simd_lt(intervals[self.interval].start).any_true() {
            self.interval -= 1;
        }
        let mut colors: u32x16<S> = color_in(&intervals[self.interval], t);
        for (index, later) in intervals.iter().enumerate().skip(self.interval + 1) {
            let reached: mask32x16<S> = t.simd_ge(later.start);
            if !reached.any_true() {
                break;
            }
            if reached.all_true() {
                self.interval = index;
            }
            colors = reached.select(color_in(later, t), colors);
        }
        colors
    }
}

#[inline(always)]
fn color_in<S: Simd>(interval: &Interval, t: f32x16<S>) -> u32x16<S> {
    let along: f32x16<S> = t - interval.start;
    let alpha: f32x16<S> = (along * interval.slope[3] + interval.color[3]).max(0.0).min(255.0);
    let weight: f32x16<S> = if interval.straight == 1 { alpha * (1.0 / 255.0) } else { f32x16::splat(t.simd, 1.0) };
    let mut pixels: i32x16<S> = (alpha + 0.5).to_int::<i32x16<S>>() << 24;
    for channel in 0..3 {
        let level: f32x16<S> =
            ((along * interval.slope[channel] + interval.color[channel]).max(0.0) * weight).min(alpha);
        pixels |= (level + 0.5).to_int::<i32x16<S>>() << (8 * channel as u32);
    }
    pixels.bitcast()
}

/// The greatest `t` whose circle passes through each point, and where there is one.
#[inline(always)]
fn radial<S: Simd>(
    x: f32x16<S>,
    y: f32x16<S>,
    [axis_x, axis_y, radius, growth]: [f32; 4],
) -> (f32x16<S>, Option<mask32x16<S>>) {
    if axis_x == 0.0 && axis_y == 0.0 {
        // The space is scaled so that the growth is ±1.
        return (((x * x + y * y).sqrt() - radius) * growth, None);
    }
    let zero = f32x16::splat(x.simd, 0.0);
    let a: f32 = axis_x * axis_x + axis_y * axis_y - growth * growth;
    let (b, c): (f32x16<S>, f32x16<S>) = (x * axis_x + y * axis_y + radius * growth, x * x + y * y - radius * radius);
    let discriminant: f32x16<S> = b * b - c * a;
    let root: f32x16<S> = discriminant.simd_gt(0.0).select(discriminant, zero).sqrt();
    let q: f32x16<S> = b.simd_ge(0.0).select(b + root, b - root);
    let near: f32x16<S> = q.simd_eq(0.0).select(zero, c / q);
    let far: f32x16<S> = if a.abs() < 1e-6 { near } else { q * a.recip() };
    let (greater, lesser): (f32x16<S>, f32x16<S>) =
        (near.simd_gt(far).select(near, far), near.simd_gt(far).select(far, near));
    let t: f32x16<S> = (greater * growth + radius).simd_ge(0.0).select(greater, lesser);
    (t, (a >= -1e-6).then_some(discriminant.simd_ge(0.0) & (t * growth + radius).simd_ge(0.0)))
}

/// From 0 to a full turn, within 10⁻⁵: Hastings's odd polynomial for the arctangent, folded by octants.
#[inline(always)]
fn angle<S: Simd>(x: f32x16<S>, y: f32x16<S>) -> f32x16<S> {
    let steep: mask32x16<S> = y.abs().simd_gt(x.abs());
    let ratio: f32x16<S> = steep.select(x, y).abs() / (steep.select(y, x).abs() + f32::MIN_POSITIVE);
    let square: f32x16<S> = ratio * ratio;
    let octant: f32x16<S> =
        ((((square * 0.020_835_1 - 0.085_133) * square + 0.180_141) * square - 0.330_299_5) * square + 0.999_866)
            * ratio;
    let quadrant: f32x16<S> = steep.select(-octant + FRAC_PI_2, octant);
    let half: f32x16<S> = x.simd_lt(0.0).select(-quadrant + PI, quadrant);
    y.simd_lt(0.0).select(-half + TAU, half)
}
