//! Every blend mode of [Compositing and Blending 1](https://www.w3.org/TR/compositing-1/), on
//! premultiplied RGBA8. The arithmetic is the same as `mix.wgsl`'s.
//!
//! The source is first *mixed* with the backdrop, keeping its alpha, and then *composed* with it.
//! A mix is defined on straight colours. Scaled by the product of both alphas, most need no
//! division, and then every value here is a whole number that `f32` holds exactly.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u8x32, u32x8};
use inkfold_encoding::blend::{
    BACKDROP_FACTOR, FACTOR_ALPHA, FACTOR_COMPLEMENT, MIX_BITS, MIX_COLOR, MIX_COLOR_BURN, MIX_COLOR_DODGE, MIX_DARKEN,
    MIX_DIFFERENCE, MIX_EXCLUSION, MIX_HARD_LIGHT, MIX_HUE, MIX_LIGHTEN, MIX_MULTIPLY, MIX_OVERLAY, MIX_SATURATION,
    MIX_SCREEN, SOURCE_FACTOR,
};

use super::blend::faded;

/// Stands in for a divisor of 0. Any quotient but 0 then passes the limit that it is held to.
const TINY: f32 = 1.0 / 1024.0;

type Rgb<S> = [f32x8<S>; 3];

/// `source` blended onto `backdrop`, in a mode from [`inkfold_encoding::blend::pack`].
#[inline(always)]
pub(crate) fn mix<S: Simd>(mode: u32, source: u32x8<S>, backdrop: u32x8<S>) -> u32x8<S> {
    let source: u32x8<S> = if mode & MIX_BITS == 0 { source } else { mixed(mode & MIX_BITS, source, backdrop) };
    let of_source: u8x32<S> = share(mode >> SOURCE_FACTOR, source, backdrop).bitcast();
    let of_backdrop: u8x32<S> = share(mode >> BACKDROP_FACTOR, backdrop, source).bitcast();
    of_source.saturating_add(of_backdrop).bitcast()
}

#[inline(always)]
fn share<S: Simd>(factor: u32, pixels: u32x8<S>, other: u32x8<S>) -> u32x8<S> {
    match (factor & FACTOR_ALPHA != 0, factor & FACTOR_COMPLEMENT != 0) {
        (false, false) => u32x8::splat(pixels.simd, 0),
        (false, true) => pixels,
        (true, false) => faded(pixels, other >> 24),
        (true, true) => faded(pixels, !other >> 24),
    }
}

/// One channel of each pixel, from 0 to 255.
#[inline(always)]
pub(crate) fn channel<S: Simd>(pixels: u32x8<S>, index: usize) -> f32x8<S> {
    ((pixels >> (8 * index as u32)) & 0xff).bitcast::<i32x8<S>>().to_float()
}

#[inline(always)]
fn mixed<S: Simd>(kind: u32, source: u32x8<S>, backdrop: u32x8<S>) -> u32x8<S> {
    let (sa, ba): (f32x8<S>, f32x8<S>) = (channel(source, 3), channel(backdrop, 3));
    let s: Rgb<S> = [channel(source, 0), channel(source, 1), channel(source, 2)];
    let b: Rgb<S> = [channel(backdrop, 0), channel(backdrop, 1), channel(backdrop, 2)];
    let mut both: Rgb<S> = s;
    if kind < MIX_HUE {
        for index in 0..3 {
            both[index] = separable(kind, s[index], sa, b[index], ba);
        }
    } else {
        both = non_separable(kind, [s[0] * ba, s[1] * ba, s[2] * ba], [b[0] * sa, b[1] * sa, b[2] * sa], sa * ba);
    }
    let mut pixels: u32x8<S> = source & 0xff00_0000;
    for index in 0..3 {
        let level: f32x8<S> = (s[index] * (255.0 - ba) + both[index]) * (1.0 / 255.0) + 0.5;
        pixels |= level.max(0.0).min(sa).to_int::<i32x8<S>>().bitcast::<u32x8<S>>() << (8 * index as u32);
    }
    pixels
}

/// The mix of premultiplied `s` and `b`, times their alphas `sa` and `ba`.
#[inline(always)]
fn separable<S: Simd>(kind: u32, s: f32x8<S>, sa: f32x8<S>, b: f32x8<S>, ba: f32x8<S>) -> f32x8<S> {
    let (source, backdrop, white): (f32x8<S>, f32x8<S>, f32x8<S>) = (s * ba, b * sa, sa * ba);
    match kind {
        MIX_MULTIPLY => s * b,
        MIX_SCREEN => source + backdrop - s * b,
        MIX_OVERLAY | MIX_HARD_LIGHT => {
            let lead: f32x8<S> = if kind == MIX_OVERLAY { b * 2.0 - ba } else { s * 2.0 - sa };
            lead.simd_le(0.0).select(s * b * 2.0, white - (sa - s) * (ba - b) * 2.0)
        }
        MIX_DARKEN => source.min(backdrop),
        MIX_LIGHTEN => source.max(backdrop),
        MIX_COLOR_DODGE => white.min(backdrop * sa / (sa - s).max(TINY)),
        MIX_COLOR_BURN => white - white.min((white - backdrop) * sa / s.max(TINY)),
        MIX_DIFFERENCE => (source - backdrop).abs(),
        MIX_EXCLUSION => source + backdrop - s * b * 2.0,
        // Soft light.
        _ => {
            let (lead, c): (f32x8<S>, f32x8<S>) = (s * 2.0 - sa, b / ba.max(1.0));
            let lifted: f32x8<S> = c.simd_le(0.25).select(((c * 16.0 - 12.0) * c + 4.0) * c, c.sqrt());
            backdrop + lead * ba * lead.simd_le(0.0).select(c - c * c, lifted - c)
        }
    }
}

/// The mix of straight colours that run from 0 to `white`.
#[inline(always)]
fn non_separable<S: Simd>(kind: u32, source: Rgb<S>, backdrop: Rgb<S>, white: f32x8<S>) -> Rgb<S> {
    let (color, lit_like): (Rgb<S>, Rgb<S>) = match kind {
        MIX_HUE => (saturated_like(source, backdrop), backdrop),
        MIX_SATURATION => (saturated_like(backdrop, source), backdrop),
        MIX_COLOR => (source, backdrop),
        _ => (backdrop, source),
    };
    let (own, wanted): (f32x8<S>, f32x8<S>) = (luminosity(color), luminosity(lit_like));
    let tint: Rgb<S> = [color[0] - own, color[1] - own, color[2] - own];
    // The tint is weakened until it fits between black and white.
    let (least, most): (f32x8<S>, f32x8<S>) = range(tint);
    let fit: f32x8<S> = (wanted / (-least).max(TINY)).min((white - wanted) / most.max(TINY)).min(1.0);
    [wanted + tint[0] * fit, wanted + tint[1] * fit, wanted + tint[2] * fit]
}

#[inline(always)]
fn luminosity<S: Simd>([red, green, blue]: Rgb<S>) -> f32x8<S> {
    red * 0.3 + green * 0.59 + blue * 0.11
}

#[inline(always)]
fn range<S: Simd>([red, green, blue]: Rgb<S>) -> (f32x8<S>, f32x8<S>) {
    (red.min(green).min(blue), red.max(green).max(blue))
}

#[inline(always)]
fn saturated_like<S: Simd>(color: Rgb<S>, model: Rgb<S>) -> Rgb<S> {
    let (least, most): (f32x8<S>, f32x8<S>) = range(color);
    let (low, high): (f32x8<S>, f32x8<S>) = range(model);
    let gain: f32x8<S> = (high - low) / (most - least).max(TINY);
    [(color[0] - least) * gain, (color[1] - least) * gain, (color[2] - least) * gain]
}
