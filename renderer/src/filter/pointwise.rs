//! The operations that make each pixel from the same pixel of their inputs, on the CPU.
//! The arithmetic is exact, and the same as `filter.wgsl`'s.

use std::array::from_fn;
use std::sync::LazyLock;

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, i32x8, u32x8};
use inkfold_encoding::blend::pack;
use inkfold_encoding::filter::ColorSpace;
use inkfold_encoding::peniko::color::{ColorSpace as _, LinearSrgb, Srgb};
use inkfold_encoding::peniko::{BlendMode, Compose, Mix};

use super::op::Sum;
use super::surface::{Band, Reader};
use crate::cpu::mix::{channel, mix};

const LANES: usize = 8;

/// For each alpha, what becomes of each premultiplied level.
type Table = Vec<[u8; 256]>;

static TO_LINEAR: LazyLock<Table> = LazyLock::new(|| table(Srgb::convert::<LinearSrgb>));
static TO_SRGB: LazyLock<Table> = LazyLock::new(|| table(LinearSrgb::convert::<Srgb>));

/// The curve maps whole straight levels to whole ones, so that a GPU's rougher powers round alike.
fn table(curve: fn([f32; 3]) -> [f32; 3]) -> Table {
    let levels: [u32; 256] = from_fn(|level| (curve([level as f32 / 255.0; 3])[0] * 255.0 + 0.5) as u32);
    let row = |alpha: u32| -> [u8; 256] {
        let mut row: [u8; 256] = [alpha as u8; 256];
        for level in 0..alpha {
            row[level as usize] = ((levels[((level * 255 + alpha / 2) / alpha) as usize] * alpha + 127) / 255) as u8;
        }
        row
    };
    (0..256).map(row).collect()
}

#[inline(always)]
pub(super) fn copy(input: &Reader<'_>, mut band: Band<'_>) {
    let (x, mut spare): (i32, Vec<u32>) = (band.rect.min[0], vec![0; band.rect.width() as usize]);
    for (y, row) in band.rows() {
        row.copy_from_slice(input.row(x, y, &mut spare));
    }
}

#[inline(always)]
pub(super) fn convert(to: ColorSpace, input: &Reader<'_>, mut band: Band<'_>) {
    let table: &[[u8; 256]] = &(if to == ColorSpace::Srgb { &TO_SRGB } else { &TO_LINEAR })[..256];
    let convert = |pixel: u32| -> u32 {
        let (levels, [red, green, blue, _]): (&[u8; 256], [u8; 4]) =
            (&table[pixel as usize >> 24], pixel.to_le_bytes());
        let level = |level: u8| -> u32 { levels[usize::from(level)].into() };
        level(red) | level(green) << 8 | level(blue) << 16 | pixel & 0xff00_0000
    };
    let (x, mut spare): (i32, Vec<u32>) = (band.rect.min[0], vec![0; band.rect.width() as usize]);
    for (y, row) in band.rows() {
        let (runs, rest): (&[[u32; LANES]], &[u32]) = input.row(x, y, &mut spare).as_chunks();
        let (made, last): (&mut [[u32; LANES]], &mut [u32]) = row.as_chunks_mut();
        for (made, run) in made.iter_mut().zip(runs) {
            // Drawings are mostly flat, and a look-up does not vectorize.
            if *run == [run[0]; LANES] {
                *made = [convert(run[0]); LANES];
            } else {
                made.iter_mut().zip(run).for_each(|(made, &pixel)| *made = convert(pixel));
            }
        }
        last.iter_mut().zip(rest).for_each(|(made, &pixel)| *made = convert(pixel));
    }
}

/// Fills `band` with `pixels` of each vector of the two inputs.
#[inline(always)]
fn each<S: Simd>(
    simd: S,
    inputs: &[Reader<'_>; 2],
    mut band: Band<'_>,
    pixels: impl Fn(u32x8<S>, u32x8<S>) -> u32x8<S>,
) {
    let (x, padded): (i32, usize) = (band.rect.min[0], (band.rect.width() as usize).next_multiple_of(LANES));
    let [mut first, mut second]: [Vec<u32>; 2] = [vec![0; padded], vec![0; padded]];
    let mut last: [u32x8<S>; 2] = [u32x8::splat(simd, 0); 2];
    let mut vector: u32x8<S> = pixels(last[0], last[1]);
    for (y, row) in band.rows() {
        let first: &[[u32; LANES]] = inputs[0].row(x, y, &mut first).as_chunks().0;
        let second: &[[u32; LANES]] = inputs[1].row(x, y, &mut second).as_chunks().0;
        for ((made, a), b) in row.chunks_mut(LANES).zip(first).zip(second) {
            let (a, b): (u32x8<S>, u32x8<S>) = (u32x8::load_array_ref(simd, a), u32x8::load_array_ref(simd, b));
            // Drawings are mostly flat.
            if ((a ^ last[0]) | (b ^ last[1])).simd_ne(0).any_true() {
                (last, vector) = ([a, b], pixels(a, b));
            }
            match made.first_chunk_mut() {
                Some(whole) => vector.store_array(whole),
                None => made.copy_from_slice(&vector.to_array()[..made.len()]),
            }
        }
    }
}

#[inline(always)]
pub(super) fn blend<S: Simd>(simd: S, mode: u32, inputs: &[Reader<'_>; 2], band: Band<'_>) {
    each(
        simd,
        inputs,
        band,
        #[inline(always)]
        |source, backdrop| mix(mode, source, backdrop),
    );
}

#[inline(always)]
fn level<S: Simd>(sum: &Sum, terms: &[i32x8<S>]) -> i32x8<S> {
    let mut total: i32x8<S> = i32x8::splat(terms[0].simd, sum.constant);
    for (&term, weight) in terms.iter().zip(sum.weights) {
        total += term * weight;
    }
    (total >> sum.shift).max(0).min(255)
}

#[inline(always)]
fn whole_channel<S: Simd>(pixels: u32x8<S>, index: u32) -> i32x8<S> {
    ((pixels >> (8 * index)) & 0xff).bitcast()
}

#[inline(always)]
pub(super) fn matrix<S: Simd>(simd: S, sums: &[Sum; 4], inputs: &[Reader<'_>; 2], band: Band<'_>) {
    const WITHIN: u32 = pack(BlendMode::new(Mix::Normal, Compose::SrcIn));
    each(
        simd,
        inputs,
        band,
        #[inline(always)]
        |pixels, _| {
            let alpha: f32x8<S> = channel(pixels, 3);
            let mut straight: [i32x8<S>; 4] = [whole_channel(pixels, 3); 4];
            for (index, straight) in straight[..3].iter_mut().enumerate() {
                // A correctly rounded quotient of numbers this small truncates as the integers' does.
                *straight = ((channel(pixels, index) * 255.0 + alpha * 0.5) / alpha.max(1.0)).min(255.0).to_int();
            }
            let mut opaque: i32x8<S> = i32x8::splat(simd, -1 << 24);
            for (index, sum) in (0..).zip(&sums[..3]) {
                opaque |= level(sum, &straight) << (8 * index);
            }
            mix(WITHIN, opaque.bitcast(), (level(&sums[3], &straight) << 24).bitcast())
        },
    );
}

#[inline(always)]
pub(super) fn arithmetic<S: Simd>(simd: S, sum: &Sum, inputs: &[Reader<'_>; 2], band: Band<'_>) {
    each(
        simd,
        inputs,
        band,
        #[inline(always)]
        |first, second| {
            let (mut pixels, mut most): (i32x8<S>, i32x8<S>) = (i32x8::splat(simd, 0), i32x8::splat(simd, 255));
            for index in (0..4).rev() {
                let (a, b): (i32x8<S>, i32x8<S>) = (whole_channel(first, index), whole_channel(second, index));
                let value: i32x8<S> = level(sum, &[a * b, a, b]).min(most);
                pixels |= value << (8 * index);
                if index == 3 {
                    most = value;
                }
            }
            pixels.bitcast()
        },
    );
}
