//! A picture's colours. `picture.wgsl` is its twin.

use inkfold_encoding::records::{CLEAR, CORNER_STRIPS, MITCHELL, NEAREST, REFLECT, REPEAT, SHADOW, Sampler};

use super::BAND;
use super::coverage::Column;

/// Deviations beyond which a shadow's corner has no effect.
const CORNER_REACH: f32 = 3.5;

/// A sampler with its surface.
#[derive(Clone, Copy)]
pub(super) struct Shader<'a> {
    pub(super) sampler: &'a Sampler,
    pub(super) texels: &'a [u32],
}

impl Shader<'_> {
    /// The columns of the band whose top row is `y`, from `x` on, before the picture's opacity.
    #[inline(never)]
    pub(super) fn shade(self, x: i32, y: i32, colors: &mut [Column]) {
        let Sampler { linear, anchor, origin, kernel, .. } = *self.sampler;
        let point = |column: usize, row: usize| -> [f32; 2] {
            let offset: [f32; 2] =
                [(x + column as i32) as f32 + 0.5 - anchor[0], (y + row as i32) as f32 + 0.5 - anchor[1]];
            [0, 1].map(|axis| (linear.x[axis] * offset[0] + linear.y[axis] * offset[1] + origin[axis]).clamp(-1e9, 1e9))
        };
        if kernel == NEAREST
            && linear.x == [1.0, 0.0]
            && linear.y == [0.0, 1.0]
            && self.copy(point(0, 0).map(floor), colors)
        {
            return;
        }
        for (column, Column(colors)) in colors.iter_mut().enumerate() {
            for (row, color) in colors.iter_mut().enumerate() {
                let point: [f32; 2] = point(column, row);
                *color = match kernel {
                    NEAREST => self.fetch(self.stored(0, floor(point[0])), self.stored(1, floor(point[1]))),
                    SHADOW => self.shadow(point),
                    _ => self.filtered(point),
                };
            }
        }
    }

    /// Takes the texels from `first` on as they are, if its columns are all stored side by side.
    fn copy(self, first: [i32; 2], colors: &mut [Column]) -> bool {
        let (left, Sampler { min, max, .. }) = (first[0] + self.sampler.texel[0], *self.sampler);
        if left < min[0] || left + colors.len() as i32 - 1 > max[0] {
            return false;
        }
        for row in 0..BAND {
            match self.stored(1, first[1] + row as i32) {
                Some(y) => {
                    let texels: &[u32] = &self.texels[y * self.stride() + (left - min[0]) as usize..];
                    colors.iter_mut().zip(texels).for_each(|(column, &texel)| column.0[row] = texel);
                }
                None => colors.iter_mut().for_each(|column| column.0[row] = 0),
            }
        }
        true
    }

    #[inline(always)]
    fn stride(self) -> usize {
        (self.sampler.max[0] - self.sampler.min[0] + 1) as usize
    }

    /// The place in the surface, along `axis`, of the texel at `at` from the sampler's own.
    #[inline(always)]
    fn stored(self, axis: usize, at: i32) -> Option<usize> {
        let Sampler { texel, size, min, max, extend, .. } = self.sampler;
        let mut texel: i32 = at + texel[axis];
        if !(min[axis]..=max[axis]).contains(&texel) {
            texel = match extend[axis] {
                CLEAR => return None,
                REPEAT => texel.rem_euclid(size[axis]),
                REFLECT => texel.rem_euclid(2 * size[axis]).min((-1 - texel).rem_euclid(2 * size[axis])),
                _ => texel,
            };
        }
        Some((texel.min(max[axis]).max(min[axis]) - min[axis]) as usize)
    }

    #[inline(always)]
    fn fetch(self, x: Option<usize>, y: Option<usize>) -> u32 {
        x.zip(y).map_or(0, |(x, y)| self.texels[y * self.stride() + x])
    }

    /// The four texels around `at` along `axis`, with their weights.
    #[inline(always)]
    fn taps(self, axis: usize, at: f32) -> [(Option<usize>, f32); 4] {
        let second: i32 = floor(at - 0.5);
        let weights: [f32; 4] = [-1.0, 0.0, 1.0, 2.0].map(|place: f32| {
            let d: f32 = (place - (at - 0.5 - second as f32)).abs();
            match self.sampler.kernel {
                MITCHELL if d < 1.0 => (21.0 * d - 36.0) * d * d + 16.0,
                MITCHELL => ((-7.0 * d + 36.0) * d - 60.0) * d + 32.0,
                _ => (self.sampler.reach[axis] - d).max(0.0),
            }
        });
        let scale: f32 = weights.iter().sum::<f32>().recip();
        std::array::from_fn(|tap| {
            (self.stored(axis, second + tap as i32 - 1).filter(|_| weights[tap] != 0.0), weights[tap] * scale)
        })
    }

    #[inline(always)]
    fn filtered(self, point: [f32; 2]) -> u32 {
        let across: [(Option<usize>, f32); 4] = self.taps(0, point[0]);
        let mut sums: [f32; 4] = [0.0; 4];
        for (y, height) in self.taps(1, point[1]).into_iter().filter(|tap| tap.0.is_some()) {
            for (x, width) in across.into_iter().filter(|tap| tap.0.is_some()) {
                let levels = sums.iter_mut().zip(self.fetch(x, y).to_le_bytes());
                levels.for_each(|(sum, level)| *sum += width * height * f32::from(level));
            }
        }
        u32::from_le_bytes(sums.map(|sum| (sum.min(sums[3]) + 0.5) as u8))
    }

    /// The blurred rectangle, less the blur of what its corners round off, in strips.
    fn shadow(self, [x, y]: [f32; 2]) -> u32 {
        let Sampler { reach: half, corner, first, .. } = *self.sampler;
        let full_row: f32 = gaussian_between(x, -half[0], half[0]);
        let mut share: f32 = full_row * gaussian_between(y, -half[1], half[1]);
        for y in
            [y, -y].map(|y| y - (half[1] - corner)).into_iter().filter(|_| x.abs() > half[0] - corner - CORNER_REACH)
        {
            let top: f32 = (y - CORNER_REACH).max(0.0);
            let height: f32 = ((y + CORNER_REACH).min(corner) - top) / CORNER_STRIPS as f32;
            for middle in
                (0..CORNER_STRIPS).take_while(|_| height > 0.0).map(|strip| top + (strip as f32 + 0.5) * height)
            {
                let width: f32 = half[0] - corner + ((corner - middle) * (corner + middle)).max(0.0).sqrt();
                share -= gaussian_between(y, middle - 0.5 * height, middle + 0.5 * height)
                    * (full_row - gaussian_between(x, -width, width));
            }
        }
        u32::from_le_bytes(first.to_le_bytes().map(|level| (f32::from(level) * share.clamp(0.0, 1.0) + 0.5) as u8))
    }
}

/// The share between `low` and `high` of a unit Gaussian about `at`: Abramowitz and Stegun 7.1.27.
#[inline(always)]
fn gaussian_between(at: f32, low: f32, high: f32) -> f32 {
    let below = |value: f32| -> f32 {
        let x: f32 = value.abs().min(8.0);
        let sum: f32 = 1.0 + x * (0.196_854 + x * (0.115_194 + x * (0.000_344 + x * 0.019_527)));
        let tail: f32 = 0.5 / (sum * sum * sum * sum);
        if value < 0.0 { tail } else { 1.0 - tail }
    };
    below(high - at) - below(low - at)
}

/// Exact however near `value` is to an integer, and without a call to the C library.
#[inline(always)]
fn floor(value: f32) -> i32 {
    value as i32 - i32::from((value as i32) as f32 > value)
}
