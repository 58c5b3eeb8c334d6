//! A rounded rectangle under a unit Gaussian: the blurred rectangle, less the blur of what its corners
//! round off, summed in strips. `shadow` in `picture.wgsl` is its twin.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};
use inkfold_encoding::records::{CORNER_REACH, CORNER_STRIPS, Sampler};

const STRIPS: usize = CORNER_STRIPS as usize;

/// The corners at one end of the rectangle, as eight points see them.
struct Corners<S: Simd> {
    is_near: mask32x8<S>,
    /// Each strip's share along y, and its half width.
    strips: [(f32x8<S>, f32x8<S>); STRIPS],
}

/// All that depends only on the y of eight points.
pub(super) struct Rows<'a, S: Simd> {
    sampler: &'a Sampler,
    y: f32x8<S>,
    share: f32x8<S>,
    /// Found once a point is near them in x too.
    corners: Option<[Option<Corners<S>>; 2]>,
}

impl<'a, S: Simd> Rows<'a, S> {
    #[inline(always)]
    pub(super) fn new(sampler: &'a Sampler, y: f32x8<S>) -> Self {
        Self { sampler, y, share: between(y, f32x8::splat(y.simd, sampler.reach[1])), corners: None }
    }

    /// From 0 to 1. `full_row` is the share [`across`] at `x`.
    #[inline(always)]
    pub(super) fn shadow(&mut self, x: f32x8<S>, full_row: f32x8<S>) -> f32x8<S> {
        let (&Sampler { reach: half, corner, .. }, y) = (self.sampler, self.y);
        let (mut share, is_beside) = (full_row * self.share, x.abs().simd_gt(half[0] - corner - CORNER_REACH));
        if is_beside.any_true() {
            if self.corners.is_none() {
                self.corners = Some([corners(self.sampler, y), corners(self.sampler, -y)]);
            }
            for Corners { is_near, strips } in self.corners.iter().flatten().flatten() {
                let mut lost = f32x8::splat(x.simd, 0.0);
                for &(along, width) in strips {
                    lost += along * (full_row - between(x, width));
                }
                share = (*is_near & is_beside).select(share - lost, share);
            }
        }
        share.simd_gt(0.0).select(share, f32x8::splat(x.simd, 0.0)).min(1.0)
    }
}

/// The share of the blurred rectangle along x.
#[inline(always)]
pub(super) fn across<S: Simd>(sampler: &Sampler, x: f32x8<S>) -> f32x8<S> {
    between(x, f32x8::splat(x.simd, sampler.reach[0]))
}

/// Those at the end where y is positive; `None` if no point is near them.
#[inline(always)]
fn corners<S: Simd>(&Sampler { reach: half, corner, .. }: &Sampler, y: f32x8<S>) -> Option<Corners<S>> {
    let y: f32x8<S> = y - (half[1] - corner);
    let top: f32x8<S> = (y - CORNER_REACH).max(0.0);
    let height: f32x8<S> = ((y + CORNER_REACH).min(corner) - top) * (1.0 / STRIPS as f32);
    let mut corners = Corners { is_near: height.simd_gt(0.0), strips: [(y, y); STRIPS] };
    if !corners.is_near.any_true() {
        return None;
    }
    for (index, strip) in corners.strips.iter_mut().enumerate() {
        let middle: f32x8<S> = top + height * (index as f32 + 0.5);
        let width: f32x8<S> = ((-middle + corner) * (middle + corner)).max(0.0).sqrt() + (half[0] - corner);
        *strip = (between(y - middle, height * 0.5), width);
    }
    Some(corners)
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
