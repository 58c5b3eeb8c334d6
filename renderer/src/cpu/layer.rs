//! Closes a layer that is a mask or has a blend mode. `blend_pixel` in `composite.wgsl` is its twin.

use fearless_simd::prelude::*;
use fearless_simd::{Level, u8x32, u32x8};
use inkfold_encoding::blend::{LUMA_BLUE, LUMA_GREEN, LUMA_RED};
use inkfold_encoding::records::{LUMINANCE, MODE_SHIFT, OPACITY, RESTORES, UNCLIPS};

use super::blend::faded;
use super::coverage::Column;
use super::mix::mix;

/// Blends `layer` onto `pixels`. `visibility` is what the open clips have left of it, and is cleared.
#[inline(never)]
pub(super) fn mix_layer(
    level: Level,
    blending: u32,
    layer: &[Column],
    visibility: &mut [Column],
    pixels: &mut [Column],
) {
    fearless_simd::dispatch!(level, simd => {
        for ((beneath, layer), visible) in pixels.iter_mut().zip(layer).zip(visibility) {
            *beneath = Column::of(mixed(blending, layer.load(simd), beneath.load(simd), std::mem::take(visible)));
        }
    });
}

#[inline(always)]
fn mixed<S: Simd>(blending: u32, layer: u32x8<S>, backdrop: u32x8<S>, visible: Column) -> u32x8<S> {
    let simd: S = layer.simd;
    let mut source: u32x8<S> = faded(layer, u32x8::splat(simd, blending & OPACITY));
    if blending & LUMINANCE != 0 {
        let sum: u32x8<S> =
            (source & 0xff) * LUMA_RED + ((source >> 8) & 0xff) * LUMA_GREEN + ((source >> 16) & 0xff) * LUMA_BLUE;
        source = ((sum + 0x8000) >> 16) << 24;
    }
    if blending & UNCLIPS != 0 && !visible.load(simd).simd_eq(255).all_true() {
        let mut levels: [u32; 8] = source.to_array();
        for (level, visible) in levels.iter_mut().zip(visible.0) {
            *level = (((*level >> 24) * 255 + visible / 2) / visible.max(1)).min(255) << 24;
        }
        source = Column(levels).load(simd);
    }
    let result: u32x8<S> = mix((blending >> MODE_SHIFT) & 0xff, source, backdrop);
    if blending & RESTORES == 0 {
        return result;
    }
    result
        .bitcast::<u8x32<S>>()
        .saturating_add(faded(backdrop, visible.load(simd) ^ 255).bitcast::<u8x32<S>>())
        .bitcast()
}
