//! A rounded rectangle under a unit Gaussian: the blurred rectangle, less the blur of what its corners
//! round off, summed in strips. `shadow` in `picture.wgsl` is its twin.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;
use inkfold_encoding::records::{CORNER_REACH, CORNER_STRIPS, Sampler};

/// From 0 to 1.
#[inline(always)]
pub(super) fn shadow<S: Simd>(&Sampler { reach: half, corner, .. }: &Sampler, x: f32x8<S>, y: f32x8<S>) -> f32x8<S> {
    let full_row: f32x8<S> = between(x, f32x8::splat(x.simd, half[0]));
    let mut share: f32x8<S> = full_row * between(y, f32x8::splat(x.simd, half[1]));
    for y in [y - (half[1] - corner), -y - (half[1] - corner)] {
        let top: f32x8<S> = (y - CORNER_REACH).max(0.0);
        let height: f32x8<S> = ((y + CORNER_REACH).min(corner) - top) * (1.0 / CORNER_STRIPS as f32);
        let is_near = height.simd_gt(0.0) & x.abs().simd_gt(half[0] - corner - CORNER_REACH);
        for strip in 0..if is_near.any_true() { CORNER_STRIPS } else { 0 } {
            let middle: f32x8<S> = top + height * (strip as f32 + 0.5);
            let width: f32x8<S> = ((-middle + corner) * (middle + corner)).max(0.0).sqrt() + (half[0] - corner);
            share = is_near.select(share - between(y - middle, height * 0.5) * (full_row - between(x, width)), share);
        }
    }
    share.simd_gt(0.0).select(share, f32x8::splat(x.simd, 0.0)).min(1.0)
}

/// The share of a unit Gaussian about `at` that lies within `half` of the origin.
#[inline(always)]
fn between<S: Simd>(at: f32x8<S>, half: f32x8<S>) -> f32x8<S> {
    below(half - at) - below(-half - at)
}

/// The share below `value`, within 1/4000: Abramowitz and Stegun 7.1.27.
#[inline(always)]
fn below<S: Simd>(value: f32x8<S>) -> f32x8<S> {
    let x: f32x8<S> = value.abs().min(8.0);
    let sum: f32x8<S> = (((x * 0.019_527 + 0.000_344) * x + 0.115_194) * x + 0.196_854) * x + 1.0;
    let tail: f32x8<S> = f32x8::splat(x.simd, 0.5) / ((sum * sum) * (sum * sum));
    value.simd_lt(0.0).select(tail, -tail + 1.0)
}
