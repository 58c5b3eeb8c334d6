//! A picture's colours, a column at a time. `picture.wgsl` is its twin.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, f32x8, i32x8, u32x8};
use inkfold_encoding::records::{CLEAR, MITCHELL, NEAREST, REFLECT, REPEAT, SHADOW, Sampler};

use super::BAND;
use super::coverage::Column;
use super::mix::channel;
use super::rows::transposed;
use super::shadow::{Rows, across};

/// A sampler with its surface.
#[derive(Clone, Copy)]
pub(super) struct Shader<'a> {
    pub(super) sampler: &'a Sampler,
    pub(super) texels: &'a [u32],
}

/// For each of eight points, the four texels around it along one axis.
struct Taps<S: Simd> {
    /// In the surface.
    places: [[u32; BAND]; 4],
    weights: [f32x8<S>; 4],
}

type Channels<S> = [f32x8<S>; 4];

impl Shader<'_> {
    /// The columns of the band whose top row is `y`, from `x` on, before the picture's opacity.
    #[inline(never)]
    pub(super) fn shade(self, level: Level, x: i32, y: i32, colors: &mut [Column]) {
        let Sampler { linear, kernel, .. } = *self.sampler;
        let is_upright: bool = linear.x[1] == 0.0 && linear.y[0] == 0.0;
        if kernel == SHADOW {
            fearless_simd::dispatch!(level, simd => self.shade_shadow(simd, is_upright, x, y, colors));
        } else if is_upright && kernel == NEAREST {
            fearless_simd::dispatch!(level, simd => self.shade_nearest(simd, x, y, colors));
        } else {
            // With the taps as constants, their loops unroll.
            match (is_upright, self.used_taps().len()) {
                (true, 2) => fearless_simd::dispatch!(level, simd => self.shade_upright(simd, 1..3, x, y, colors)),
                (true, _) => fearless_simd::dispatch!(level, simd => self.shade_upright(simd, 0..4, x, y, colors)),
                (_, 1) => fearless_simd::dispatch!(level, simd => self.shade_slanted(simd, 1..2, x, y, colors)),
                (_, 2) => fearless_simd::dispatch!(level, simd => self.shade_slanted(simd, 1..3, x, y, colors)),
                _ => fearless_simd::dispatch!(level, simd => self.shade_slanted(simd, 0..4, x, y, colors)),
            }
        }
    }

    /// Whether so many `columns` of a band, from (`x`, `y`) on, all lie beyond a surface with nothing around it.
    pub(super) fn is_clear(self, x: i32, y: i32, columns: usize) -> bool {
        let Sampler { linear, anchor, origin, texel, min, max, extend, kernel, .. } = *self.sampler;
        let half: [f32; 2] = [columns as f32 * 0.5, BAND as f32 * 0.5];
        let offset: [f32; 2] = [x as f32 + half[0] - anchor[0], y as f32 + half[1] - anchor[1]];
        (0..2).filter(|&axis| extend[axis] == CLEAR && kernel != SHADOW).any(|axis| {
            let middle: f32 = linear.x[axis] * offset[0] + linear.y[axis] * offset[1] + origin[axis];
            let reach: f32 = linear.x[axis].abs() * half[0] + linear.y[axis].abs() * half[1] + 3.0;
            middle + reach < min[axis] as f32 - texel[axis] as f32
                || middle - reach > max[axis] as f32 - texel[axis] as f32
        })
    }

    /// Where pixels' centres lie along `axis` of the texels, from the sampler's own.
    #[inline(always)]
    fn point<S: Simd>(self, axis: usize, x: i32x8<S>, y: i32x8<S>) -> f32x8<S> {
        let Sampler { linear, anchor, origin, .. } = self.sampler;
        let (x, y): (f32x8<S>, f32x8<S>) =
            (x.to_float::<f32x8<S>>() + (0.5 - anchor[0]), y.to_float::<f32x8<S>>() + (0.5 - anchor[1]));
        let point: f32x8<S> = x * linear.x[axis] + y * linear.y[axis] + origin[axis];
        // By comparisons, which treat NaN alike at every SIMD level.
        point
            .simd_gt(-1e9)
            .select(point.simd_lt(1e9).select(point, f32x8::splat(x.simd, 1e9)), f32x8::splat(x.simd, -1e9))
    }

    #[inline(always)]
    fn shade_shadow<S: Simd>(self, simd: S, is_upright: bool, left: i32, top: i32, colors: &mut [Column]) {
        let (y, [red, green, blue, alpha]) = (counting(simd, top), self.sampler.first.to_le_bytes().map(f32::from));
        let mut rows: Rows<'_, S> = Rows::new(self.sampler, self.point(1, i32x8::splat(simd, left), y));
        for (colors, first) in colors.chunks_mut(BAND).zip((left..).step_by(BAND)) {
            // Upright, a column has one x, so a vector serves eight columns.
            let places: f32x8<S> = self.point(0, counting(simd, first), i32x8::splat(simd, top));
            let (places, shares): ([f32; BAND], [f32; BAND]) =
                (places.to_array(), across(self.sampler, places).to_array());
            for (lane, color) in colors.iter_mut().enumerate() {
                let (mut x, mut full_row) = (f32x8::splat(simd, places[lane]), f32x8::splat(simd, shares[lane]));
                if !is_upright {
                    let column: i32x8<S> = i32x8::splat(simd, first + lane as i32);
                    (x, rows) = (self.point(0, column, y), Rows::new(self.sampler, self.point(1, column, y)));
                    full_row = across(self.sampler, x);
                }
                let share: f32x8<S> = rows.shadow(x, full_row);
                *color = packed(held([share * red, share * green, share * blue, share * alpha]));
            }
        }
    }

    #[inline(always)]
    fn shade_nearest<S: Simd>(self, simd: S, left: i32, top: i32, colors: &mut [Column]) {
        let (x, y): (i32x8<S>, i32x8<S>) = (i32x8::splat(simd, left), i32x8::splat(simd, top));
        let (down, zero): (Taps<S>, u32x8<S>) =
            (self.taps(1..2, 1, self.point(1, x, counting(simd, top))), u32x8::splat(simd, 0));
        let is_clear = down.weights[1].simd_eq(0.0);
        for (colors, first) in colors.chunks_mut(BAND).zip((left..).step_by(BAND)) {
            let across: Taps<S> = self.taps(1..2, 0, self.point(0, counting(simd, first), y));
            let (places, mut block): ([u32; BAND], [u32x8<S>; BAND]) = (across.places[1], [zero; BAND]);
            // Filters' results and sprites have a texel for each pixel.
            if u32x8::load_array(simd, places)
                .simd_eq(counting(simd, places[0] as i32).bitcast::<u32x8<S>>())
                .all_true()
            {
                block = self.block(simd, places[0], &down.places[1]);
            } else {
                for lane in 0..colors.len() {
                    let is_same: bool = lane > 0 && places[lane] == places[lane - 1];
                    block[lane] = if is_same {
                        block[lane - 1]
                    } else {
                        self.fetch(simd, &[places[lane]; BAND], &down.places[1])
                    };
                }
            }
            for ((color, column), weight) in colors.iter_mut().zip(block).zip(across.weights[1].to_array()) {
                *color = Column::of(if weight == 0.0 { zero } else { is_clear.select(zero, column) });
            }
        }
    }

    /// Filters down each column of texels once, and then across.
    #[inline(always)]
    fn shade_upright<S: Simd>(self, simd: S, used: Range<usize>, left: i32, top: i32, colors: &mut [Column]) {
        let (x, y): (i32x8<S>, i32x8<S>) = (i32x8::splat(simd, left), i32x8::splat(simd, top));
        let down: Taps<S> = self.taps(used.clone(), 1, self.point(1, x, counting(simd, top)));
        let zeros: Channels<S> = [f32x8::splat(simd, 0.0); 4];
        let mut filtered: [(u32, Channels<S>); 4] = [(u32::MAX, zeros); 4];
        // A mirrored picture is read leftward.
        let lead: u32 = if self.sampler.linear.x[0] < 0.0 { 4 } else { 0 };
        // For each tap, the eight columns of texels from `block_start` on.
        let (mut block_start, mut blocks): (u32, [[u32x8<S>; BAND]; 4]) = (1 << 31, [[u32x8::splat(simd, 0); BAND]; 4]);
        for (colors, first) in colors.chunks_mut(BAND).zip((left..).step_by(BAND)) {
            let across: Taps<S> = self.taps(used.clone(), 0, self.point(0, counting(simd, first), y));
            for (lane, color) in colors.iter_mut().enumerate() {
                let mut sums: Channels<S> = zeros;
                for tap in used.clone() {
                    let place: u32 = across.places[tap][lane];
                    let (known, column): &mut (u32, Channels<S>) = &mut filtered[place as usize % 4];
                    if std::mem::replace(known, place) != place {
                        if place.wrapping_sub(block_start) >= BAND as u32 {
                            block_start = place.saturating_sub(lead);
                            for row in used.clone() {
                                blocks[row] = self.block(simd, block_start, &down.places[row]);
                            }
                        }
                        *column = zeros;
                        for row in used.clone() {
                            add_texels(column, blocks[row][(place - block_start) as usize % BAND], down.weights[row]);
                        }
                    }
                    for (sum, &level) in sums.iter_mut().zip(&*column) {
                        *sum += level * across.weights[tap][lane];
                    }
                }
                *color = packed(if self.sampler.kernel == MITCHELL { held(sums) } else { sums });
            }
        }
    }

    #[inline(always)]
    fn shade_slanted<S: Simd>(self, simd: S, used: Range<usize>, left: i32, top: i32, colors: &mut [Column]) {
        for (color, x) in colors.iter_mut().zip(left..) {
            let (x, y): (i32x8<S>, i32x8<S>) = (i32x8::splat(simd, x), counting(simd, top));
            let (across, down): (Taps<S>, Taps<S>) =
                (self.taps(used.clone(), 0, self.point(0, x, y)), self.taps(used.clone(), 1, self.point(1, x, y)));
            let mut sums: Channels<S> = [f32x8::splat(simd, 0.0); 4];
            for row in used.clone() {
                for tap in used.clone() {
                    let texels: u32x8<S> = self.fetch(simd, &across.places[tap], &down.places[row]);
                    add_texels(&mut sums, texels, across.weights[tap] * down.weights[row]);
                }
            }
            *color = packed(if self.sampler.kernel == MITCHELL { held(sums) } else { sums });
        }
    }

    /// Those of the four that can have any weight.
    #[inline(always)]
    fn used_taps(self) -> Range<usize> {
        match self.sampler.kernel {
            NEAREST => 1..2,
            kernel if kernel != MITCHELL && self.sampler.reach == [1.0; 2] => 1..3,
            _ => 0..4,
        }
    }

    #[inline(always)]
    fn taps<S: Simd>(self, used: Range<usize>, axis: usize, point: f32x8<S>) -> Taps<S> {
        let (simd, Sampler { kernel, reach, texel, min, max, .. }): (S, &Sampler) = (point.simd, self.sampler);
        let is_nearest: bool = used.len() == 1 || reach[axis] == 0.0;
        let centred: f32x8<S> = if is_nearest { point } else { point - 0.5 };
        let second: f32x8<S> = centred.floor();
        let mut total = f32x8::splat(simd, 0.0);
        let mut taps = Taps { places: [[0; BAND]; 4], weights: [total; 4] };
        for tap in used.clone() {
            let d: f32x8<S> = (centred - second + (1.0 - tap as f32)).abs();
            taps.weights[tap] = match *kernel {
                _ if is_nearest => f32x8::splat(simd, f32::from(tap == 1)),
                MITCHELL if matches!(tap, 1 | 2) => (d * 21.0 - 36.0) * d * d + 16.0,
                MITCHELL => ((d * -7.0 + 36.0) * d - 60.0) * d + 32.0,
                _ => (-d + reach[axis]).max(0.0),
            };
            total += taps.weights[tap];
            let mut texels: i32x8<S> = second.to_int::<i32x8<S>>() + (texel[axis] + tap as i32 - 1);
            let is_stored = texels.simd_ge(min[axis]) & texels.simd_le(max[axis]);
            if self.sampler.extend[axis] == CLEAR {
                taps.weights[tap] = is_stored.select(taps.weights[tap], f32x8::splat(simd, 0.0));
            } else if !is_stored.all_true() {
                texels = i32x8::load_array(simd, self.wrapped(axis, texels.to_array()));
            }
            taps.places[tap] = (texels.min(max[axis]).max(min[axis]) - min[axis]).bitcast::<u32x8<S>>().to_array();
        }
        // The two weights of a bilinear filter add up to one as they are.
        for tap in used.clone().filter(|_| !is_nearest && used.len() > 2) {
            taps.weights[tap] /= total;
        }
        taps
    }

    fn wrapped(self, axis: usize, texels: [i32; BAND]) -> [i32; BAND] {
        let size: i32 = self.sampler.size[axis];
        match self.sampler.extend[axis] {
            REPEAT => texels.map(|texel| texel.rem_euclid(size)),
            REFLECT => texels.map(|texel| texel.rem_euclid(2 * size)).map(|texel| texel.min(2 * size - 1 - texel)),
            _ => texels,
        }
    }

    #[inline(always)]
    fn fetch<S: Simd>(self, simd: S, x: &[u32; BAND], y: &[u32; BAND]) -> u32x8<S> {
        let Some(last) = self.texels.len().checked_sub(1) else { return u32x8::splat(simd, 0) };
        // With no branch for a check, the reads become one instruction.
        let mut texels: [u32; BAND] = [0; BAND];
        for ((texel, &x), &y) in texels.iter_mut().zip(x).zip(y) {
            *texel = self.texels[last.min(y as usize * self.stride() + x as usize)];
        }
        u32x8::load_array(simd, texels)
    }

    /// The eight columns from `x` on, of the rows `y`. Those beyond the surface mean nothing.
    #[inline(always)]
    fn block<S: Simd>(self, simd: S, x: u32, y: &[u32; BAND]) -> [u32x8<S>; BAND] {
        let mut rows: [u32x8<S>; BAND] = [u32x8::splat(simd, 0); BAND];
        for (row, &y) in rows.iter_mut().zip(y) {
            let rest: &[u32] = &self.texels[y as usize * self.stride() + x as usize..];
            *row = match rest.first_chunk() {
                Some(texels) => u32x8::load_array_ref(simd, texels),
                None => u32x8::from_fn(simd, |lane| rest.get(lane).copied().unwrap_or(0)),
            };
        }
        transposed(rows)
    }

    #[inline(always)]
    fn stride(self) -> usize {
        (self.sampler.max[0] - self.sampler.min[0] + 1) as u32 as usize
    }
}

#[inline(always)]
fn counting<S: Simd>(simd: S, first: i32) -> i32x8<S> {
    i32x8::from_fn(simd, |lane| lane as i32) + first
}

#[inline(always)]
fn add_texels<S: Simd>(sums: &mut Channels<S>, texels: u32x8<S>, weights: f32x8<S>) {
    for (index, sum) in sums.iter_mut().enumerate() {
        *sum += channel(texels, index) * weights;
    }
}

/// Each colour within its alpha, for a kernel that can overshoot.
#[inline(always)]
fn held<S: Simd>([red, green, blue, alpha]: Channels<S>) -> Channels<S> {
    let alpha: f32x8<S> = alpha.max(0.0).min(255.0);
    [red.max(0.0).min(alpha), green.max(0.0).min(alpha), blue.max(0.0).min(alpha), alpha]
}

#[inline(always)]
fn packed<S: Simd>(sums: Channels<S>) -> Column {
    let mut pixels = i32x8::splat(sums[0].simd, 0);
    for (sum, shift) in sums.into_iter().zip([0, 8, 16, 24]) {
        pixels |= (sum + 0.5).to_int::<i32x8<S>>() << shift;
    }
    Column::of::<S>(pixels.bitcast())
}
