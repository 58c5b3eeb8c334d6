//! A gradient's colours, two columns at a time. `gradient.wgsl` is its twin.

use std::f32::consts::{FRAC_PI_2, PI, TAU};
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, i32x16, mask32x16, u32x16};
use inkfold_encoding::kurbo::{Affine, Point, Rect};
use inkfold_encoding::records::{Gradient, Interval, LINEAR, PAD, RADIAL, REPEAT, SWEEP};
use inkfold_encoding::{Scene, Streams, peniko};

use super::BAND;
use super::blend::{load_pair, store_pair};
use super::coverage::Column;

/// Columns that count from one place, which is found in `f64`.
const ANCHORED: i32 = 64;

/// A gradient on screen.
#[derive(Debug)]
pub(super) struct Brush {
    gradient: Gradient,
    /// From pixels to the gradient's space.
    inverse: Affine,
    pieces: Vec<Piece>,
}

/// An interval of a ramp, in levels.
#[derive(Debug)]
struct Piece {
    /// Of the `t` that it serves. The first and last are flat, and reach to infinity.
    range: Range<f32>,
    color: [f32; 4],
    slope: [f32; 4],
    kind: Kind,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Kind {
    Flat(u32),
    Opaque,
    Premultiplied,
    Straight,
}

impl Piece {
    fn new(&Interval { mut color, mut slope, straight, .. }: &Interval, range: Range<f32>) -> Self {
        let is_linear: bool = straight == 0 || slope[3] == 0.0 || slope[..3] == [0.0; 3];
        for channel in (0..3).filter(|_| straight == 1 && is_linear) {
            slope[channel] = slope[channel] * color[3] + color[channel] * slope[3];
            color[channel] *= color[3];
        }
        // Half a level more, so that cutting the fraction off rounds.
        let half: f32 = if is_linear { 0.5 } else { 0.0 };
        let (color, slope) = (color.map(|value| value * 255.0 + half), slope.map(|value| value * 255.0));
        let kind: Kind = match slope {
            [0.0, 0.0, 0.0, 0.0] => Kind::Flat(u32::from_le_bytes(color.map(|level| level as u8))),
            [.., 0.0] if color[3] >= 255.0 => Kind::Opaque,
            _ if is_linear => Kind::Premultiplied,
            _ => Kind::Straight,
        };
        Self { range, color, slope, kind }
    }

    /// Turns `pairs` from `t` into colours, for as long as they lie wholly in its range. Returns how many do.
    #[inline(always)]
    fn shade_run<S: Simd>(&self, simd: S, pairs: &mut [[Column; 2]]) -> usize {
        match self.kind {
            Kind::Flat(color) => self.shade_run_as(Kind::Flat(color), simd, pairs),
            Kind::Opaque => self.shade_run_as(Kind::Opaque, simd, pairs),
            Kind::Premultiplied => self.shade_run_as(Kind::Premultiplied, simd, pairs),
            Kind::Straight => self.shade_run_as(Kind::Straight, simd, pairs),
        }
    }

    /// `kind` is its own, as a constant.
    #[inline(always)]
    fn shade_run_as<S: Simd>(&self, kind: Kind, simd: S, pairs: &mut [[Column; 2]]) -> usize {
        let piece = Self { kind, range: self.range.clone(), ..*self };
        for (index, pair) in pairs.iter_mut().enumerate() {
            let t: f32x16<S> = load_pair(simd, pair).bitcast();
            if !(t.simd_ge(piece.range.start) & t.simd_lt(piece.range.end)).all_true() {
                return index;
            }
            store_pair(piece.colors(t), pair);
        }
        pairs.len()
    }

    /// Only lanes within its range mean anything.
    #[inline(always)]
    fn colors<S: Simd>(&self, t: f32x16<S>) -> u32x16<S> {
        let along: f32x16<S> = t - self.range.start;
        let level = |channel: usize| -> f32x16<S> { along * self.slope[channel] + self.color[channel] };
        let (red, green, blue, alpha): (f32x16<S>, f32x16<S>, f32x16<S>, f32x16<S>) = match self.kind {
            Kind::Flat(color) => return u32x16::splat(t.simd, color),
            Kind::Opaque => (level(0), level(1), level(2), f32x16::splat(t.simd, 255.0)),
            Kind::Premultiplied => (level(0).min(level(3)), level(1).min(level(3)), level(2).min(level(3)), level(3)),
            Kind::Straight => {
                let (weight, alpha): (f32x16<S>, f32x16<S>) = (level(3) * (1.0 / 255.0), level(3) + 0.5);
                let faded = |channel: usize| -> f32x16<S> { (level(channel) * weight + 0.5).min(alpha) };
                (faded(0), faded(1), faded(2), alpha)
            }
        };
        let whole = |levels: f32x16<S>| -> u32x16<S> { levels.to_int::<i32x16<S>>().bitcast() };
        whole(red) | (whole(green) << 8) | (whole(blue) << 16) | (whole(alpha) << 24)
    }
}

impl Brush {
    pub(super) fn new(streams: &Streams, index: usize, outer: Affine) -> Self {
        let gradient: Gradient = streams.gradients[index];
        let inverse: Affine = (outer * streams.exact_gradients[index].transform).inverse();
        let intervals: &[Interval] =
            &streams.intervals[gradient.first_interval as usize..][..gradient.interval_count as usize];
        let start = |index: usize| -> f32 {
            if index == 0 { f32::NEG_INFINITY } else { intervals.get(index).map_or(f32::INFINITY, |next| next.start) }
        };
        let piece = |(index, interval): (usize, &Interval)| Piece::new(interval, start(index)..start(index + 1));
        Self { gradient, inverse, pieces: intervals.iter().enumerate().map(piece).collect() }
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
        Shader { simd, brush: self, y, piece: 0 }
    }
}

pub(super) struct Shader<'a, S> {
    simd: S,
    brush: &'a Brush,
    y: i32,
    /// Where the last column lay, and most likely the next.
    piece: usize,
}

/// Where neighbouring pairs of columns lie in the gradient's space.
struct Row<S: Simd> {
    start: [f32x16<S>; 2],
    step: [f32; 2],
    /// The first pair's steps from the start.
    along: f32x16<S>,
}

impl<S: Simd> Row<S> {
    /// `t` gets a pair's index and place.
    #[inline(always)]
    fn fill(mut self, pairs: &mut [[Column; 2]], mut t: impl FnMut(usize, f32x16<S>, f32x16<S>) -> f32x16<S>) {
        for (index, pair) in pairs.iter_mut().enumerate() {
            let (x, y) = (self.along * self.step[0] + self.start[0], self.along * self.step[1] + self.start[1]);
            store_pair::<S>(t(index, x, y).bitcast(), pair);
            self.along += 2.0;
        }
    }
}

impl<S: Simd> Shader<'_, S> {
    /// The premultiplied colours of `count` of the image's columns, from `x` on. `room` has two more.
    #[inline(always)]
    pub(super) fn shade<'r>(&mut self, x: i32, count: usize, room: &'r mut [Column]) -> &'r mut [Column] {
        let (simd, [a, b, c, d, ..]): (S, [f64; 6]) = (self.simd, self.brush.inverse.as_coeffs());
        let (rows, columns) =
            (f32x16::from_fn(simd, |lane| (lane % BAND) as f32), f32x16::from_fn(simd, |lane| (lane / BAND) as f32));
        // Pairs and anchors are the whole image's, so that a column is the same in any region.
        let (odd, mut x): (usize, i32) = ((x & 1) as usize, x & !1);
        let is_uniform: bool = self.brush.gradient.shape == LINEAR && a == 0.0;
        let mut pairs: &mut [[Column; 2]] =
            &mut room.as_chunks_mut().0[..if is_uniform { 1 } else { (odd + count).div_ceil(2) }];
        while !pairs.is_empty() {
            let within: i32 = x & (ANCHORED - 1);
            let anchor: Point = self.brush.inverse * Point::new(f64::from(x - within) + 0.5, f64::from(self.y) + 0.5);
            let start: [f32x16<S>; 2] = [rows * c as f32 + anchor.x as f32, rows * d as f32 + anchor.y as f32];
            let (own, rest) = pairs.split_at_mut(pairs.len().min((ANCHORED - within) as usize / 2));
            self.shade_row(Row { start, step: [a as f32, b as f32], along: columns + within as f32 }, own);
            (pairs, x) = (rest, x - within + ANCHORED);
        }
        if is_uniform {
            let column: Column = room[0];
            room[odd..][..count].fill(column);
        }
        &mut room[odd..][..count]
    }

    /// In several short loops, each with its choices made ahead. Between them, `pairs` hold the bits of `t`.
    #[inline(always)]
    fn shade_row(&mut self, row: Row<S>, pairs: &mut [[Column; 2]]) {
        let Gradient { shape, extend, geometry, .. } = self.brush.gradient;
        let mut defined: [u16; ANCHORED as usize / 2] = [u16::MAX; _];
        let [axis_x, axis_y, radius, growth]: [f32; 4] = geometry;
        let mut has_gaps: bool = false;
        match shape {
            // The space is scaled so that the growth is ±1.
            RADIAL if axis_x == 0.0 && axis_y == 0.0 => {
                row.fill(
                    pairs,
                    #[inline(always)]
                    |_, x, y| ((x * x + y * y).sqrt() - radius) * growth,
                );
            }
            RADIAL => row.fill(
                pairs,
                #[inline(always)]
                |index, x, y| {
                    let (t, mask): (f32x16<S>, Option<mask32x16<S>>) = radial(x, y, geometry);
                    if let Some(mask) = mask {
                        (defined[index], has_gaps) = (mask.to_bitmask() as u16, true);
                    }
                    t
                },
            ),
            SWEEP => row.fill(
                pairs,
                #[inline(always)]
                |_, x, y| (angle(x, y) - geometry[0]) * geometry[1],
            ),
            _ => row.fill(
                pairs,
                #[inline(always)]
                |_, x, _| x,
            ),
        }
        for pair in pairs.iter_mut().filter(|_| extend != PAD) {
            let t: f32x16<S> = load_pair(self.simd, pair).bitcast();
            let t: f32x16<S> = if extend == REPEAT { t - t.floor() } else { (t - (t * 0.5 + 0.5).floor() * 2.0).abs() };
            store_pair::<S>(t.bitcast(), pair);
        }
        let mut rest: &mut [[Column; 2]] = pairs;
        loop {
            let done: usize = self.brush.pieces[self.piece].shade_run(self.simd, rest);
            let Some((pair, after)) = rest[done..].split_first_mut() else { break };
            store_pair(self.ramp(load_pair(self.simd, pair).bitcast()), pair);
            rest = after;
        }
        for (pair, defined) in pairs.iter_mut().zip(defined).filter(|_| has_gaps) {
            let defined = mask32x16::from_bitmask(self.simd, defined.into());
            store_pair(defined.select(load_pair(self.simd, pair), u32x16::splat(self.simd, 0)), pair);
        }
    }

    #[inline(always)]
    fn ramp(&mut self, t: f32x16<S>) -> u32x16<S> {
        let pieces: &[Piece] = &self.brush.pieces;
        // By a comparison, which treats NaN alike at every SIMD level.
        let t: f32x16<S> = t.simd_lt(1.0).select(t, f32x16::splat(t.simd, 1.0));
        while t.simd_lt(pieces[self.piece].range.start).any_true() {
            self.piece -= 1;
        }
        while t.simd_ge(pieces[self.piece].range.end).all_true() {
            self.piece += 1;
        }
        let mut colors: u32x16<S> = pieces[self.piece].colors(t);
        for later in &pieces[self.piece + 1..] {
            let reached: mask32x16<S> = t.simd_ge(later.range.start);
            if !reached.any_true() {
                break;
            }
            colors = reached.select(later.colors(t), colors);
        }
        colors
    }
}

/// The greatest `t` whose circle passes through each point, and where there is one.
#[inline(always)]
fn radial<S: Simd>(
    x: f32x16<S>,
    y: f32x16<S>,
    [axis_x, axis_y, radius, growth]: [f32; 4],
) -> (f32x16<S>, Option<mask32x16<S>>) {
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
