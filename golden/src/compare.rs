//! Measures where and how much two images of one size differ.
//!
//! Equal rows, the common case, cost one comparison of bytes.

use std::fmt;

use image::{GrayImage, Rgba, RgbaImage};
use inkfold::Region;

use crate::Tolerance;
use crate::tolerance::{GPU_MEAN_LEVEL, Histogram, Tally};

const OVER_COLOR: [u8; 4] = [230, 0, 60, 255];
const WITHIN_COLOR: [u8; 4] = [255, 200, 0, 255];

/// How a picture differs from its golden by more than the tolerance.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// The test's tolerance.
    pub tolerance: Tolerance,
    /// The difference that every pixel may have: the tolerance's level, and more on a GPU.
    pub limit: u8,
    /// How many pixels differ by more than `limit`.
    pub pixels: u64,
    /// The box around those pixels.
    pub bounds: Region,
    /// On a GPU, how many means of 3 × 3 pixels differ by too much.
    pub blocks: u64,
    /// The greatest difference.
    pub worst: u8,
    /// The column and row of the first pixel that has it.
    pub worst_at: [u32; 2],
    /// That pixel in the golden, with straight alpha.
    pub expected: [u8; 4],
    /// That pixel in the picture, with straight alpha.
    pub actual: [u8; 4],
    /// The least tolerances that pass: with a higher level, and with more pixels.
    pub would_pass: [Tolerance; 2],
}

impl fmt::Display for Mismatch {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { tolerance, limit, pixels, blocks, worst, expected, actual, .. } = self;
        let Region { x, y, width, height } = self.bounds;
        writeln!(out, "is beyond {tolerance}")?;
        writeln!(out, "  pixels over level {limit}: {pixels}, in a box of {width} × {height} at ({x}, {y})")?;
        if *blocks > 0 {
            writeln!(out, "  3 × 3 means further apart than back ends may be: {blocks}")?;
        }
        let ([x, y], [by_level, by_count]): ([u32; 2], [Tolerance; 2]) = (self.worst_at, self.would_pass);
        writeln!(out, "  worst: level {worst} at ({x}, {y}), which is {actual:?} and should be {expected:?}")?;
        write!(out, "  would pass: {by_level} or {by_count}")
    }
}

/// Gives the mismatch and a picture of it, or `None` if `actual` passes.
pub(crate) fn compare(
    expected: &RgbaImage,
    actual: &RgbaImage,
    tolerance: Tolerance,
    on_gpu: bool,
) -> Option<(Mismatch, RgbaImage)> {
    if expected.as_raw() == actual.as_raw() {
        return None;
    }
    let (levels, pixels): (GrayImage, Box<Histogram>) = differences(expected, actual);
    if pixels.over(tolerance.level) == 0 {
        return None;
    }
    let tally: Tally = if on_gpu {
        Tally::Gpu { pixels, means: mean_differences(expected, actual, &levels), area: levels.len() as u64 }
    } else {
        Tally::Cpu { pixels }
    };
    let by_count: Tolerance = tally.passing_at(tolerance.level);
    if by_count.pixels <= tolerance.pixels {
        return None;
    }

    let limit: u8 = tally.limit(tolerance.level);
    let (mut pixels, mut worst, mut worst_at): (u64, u8, [u32; 2]) = (0, 0, [0; 2]);
    let [mut left, mut top, mut right, mut bottom]: [u32; 4] = [u32::MAX, u32::MAX, 0, 0];
    for (x, y, level) in levels.enumerate_pixels().filter(|(_, _, level)| level[0] > limit) {
        pixels += 1;
        [left, top, right, bottom] = [left.min(x), top.min(y), right.max(x), y];
        if level[0] > worst {
            (worst, worst_at) = (level[0], [x, y]);
        }
    }
    let mismatch: Mismatch = Mismatch {
        tolerance,
        limit,
        pixels,
        bounds: Region { x: left, y: top, width: right - left + 1, height: bottom - top + 1 },
        blocks: tally.blocks_over(tolerance.level),
        worst,
        worst_at,
        expected: expected[worst_at.into()].0,
        actual: actual[worst_at.into()].0,
        would_pass: [tally.passing_with(tolerance.pixels), by_count],
    };
    Some((mismatch, highlight(expected, &levels, limit)))
}

fn premultiplied([red, green, blue, alpha]: [u8; 4]) -> [u8; 4] {
    let scale = |channel: u8| -> u8 { ((u32::from(channel) * u32::from(alpha) + 127) / 255) as u8 };
    [scale(red), scale(green), scale(blue), alpha]
}

fn difference(one: [u8; 4], other: [u8; 4]) -> u8 {
    if one == other || one[3] | other[3] == 0 {
        return 0;
    }
    // From 1, since premultiplying can round a change away.
    premultiplied(one).into_iter().zip(premultiplied(other)).map(|(one, other)| one.abs_diff(other)).fold(1, u8::max)
}

/// Each pixel's difference, and their histogram, which leaves out equal rows.
fn differences(expected: &RgbaImage, actual: &RgbaImage) -> (GrayImage, Box<Histogram>) {
    let width: usize = actual.width() as usize;
    let mut levels: GrayImage = GrayImage::new(actual.width(), actual.height());
    let mut histogram: Box<Histogram> = Histogram::new().into();
    for (row, (old, new)) in levels.chunks_mut(width).zip(expected.chunks(width * 4).zip(actual.chunks(width * 4))) {
        if old != new {
            for (level, (&old, &new)) in row.iter_mut().zip(old.as_chunks().0.iter().zip(new.as_chunks().0)) {
                *level = difference(old, new);
                histogram.add(*level);
            }
        }
    }
    (levels, histogram)
}

/// The differences of the 3 × 3 means, rounded up. It leaves out rows where none can be too great.
fn mean_differences(expected: &RgbaImage, actual: &RgbaImage, levels: &GrayImage) -> Box<Histogram> {
    let is_far: Vec<bool> =
        levels.chunks(levels.width() as usize).map(|row| row.iter().any(|&level| level > GPU_MEAN_LEVEL)).collect();
    let mut histogram: Box<Histogram> = Histogram::new().into();
    for (top, _) in (0..).zip(is_far.windows(3)).filter(|(_, rows)| rows.contains(&true)) {
        let column = |x: u32| -> [i32; 4] {
            (top..top + 3).fold([0; 4], |sum, y| {
                let [old, new]: [[u8; 4]; 2] = [expected, actual].map(|image| premultiplied(image[(x, y)].0));
                std::array::from_fn(|channel| sum[channel] + i32::from(new[channel]) - i32::from(old[channel]))
            })
        };
        let columns: Vec<[i32; 4]> = (0..levels.width()).map(column).collect();
        for [left, middle, right] in columns.array_windows() {
            let sum = |channel: usize| -> u32 { (left[channel] + middle[channel] + right[channel]).unsigned_abs() };
            histogram.add((0..4).map(sum).fold(0, u32::max).div_ceil(9) as u8);
        }
    }
    histogram
}

/// The golden in pale grey, with changes marked by whether they are over `limit`.
fn highlight(expected: &RgbaImage, levels: &GrayImage, limit: u8) -> RgbaImage {
    RgbaImage::from_fn(levels.width(), levels.height(), |x, y| match levels[(x, y)][0] {
        0 => {
            let [red, green, blue, alpha]: [u32; 4] = premultiplied(expected[(x, y)].0).map(u32::from);
            let darkness: u32 = alpha - (red + 2 * green + blue) / 4;
            let grey: u8 = (255 - darkness / 4) as u8;
            Rgba([grey, grey, grey, 255])
        }
        level if level <= limit => Rgba(WITHIN_COLOR),
        _ => Rgba(OVER_COLOR),
    })
}
