//! Tells a wrong picture from one that is only smoothed differently.

use rayon::prelude::*;

/// Levels by which a softened channel may lie outside the range of the other picture's nearby.
const SLACK: u8 = 16;
/// The share of pixels that may do so.
pub(crate) const MOST_WRONG: f64 = 0.001;

/// The share of pixels of either picture that nothing near them in the other accounts for.
/// Both are premultiplied RGBA8.
pub(crate) fn wrong_share(a: &[u8], b: &[u8], width: usize) -> f64 {
    let soften = |pixels: &[u8]| around(pixels, width, |near| (near.iter().map(|&level| u32::from(level)).sum::<u32>() / 9) as u8);
    let strays = |own: &[u8], other: &[u8]| -> Vec<bool> {
        let low: Vec<u8> = around(other, width, |near| near.into_iter().fold(255, u8::min).saturating_sub(SLACK));
        let high: Vec<u8> = around(other, width, |near| near.into_iter().fold(0, u8::max).saturating_add(SLACK));
        (0..own.len() / 4).map(|pixel| (4 * pixel..4 * pixel + 4).any(|at| !(low[at]..=high[at]).contains(&own[at]))).collect()
    };
    let (a, b): (Vec<u8>, Vec<u8>) = (soften(a), soften(b));
    strays(&a, &b).into_iter().zip(strays(&b, &a)).filter(|&(a, b)| a || b).count() as f64 / (a.len() / 4) as f64
}

/// Folds each channel's 3 × 3 neighbourhood.
fn around(pixels: &[u8], width: usize, fold: impl Fn([u8; 9]) -> u8 + Sync) -> Vec<u8> {
    let (stride, height): (usize, usize) = (width * 4, pixels.len() / (width * 4));
    let mut out: Vec<u8> = vec![0; pixels.len()];
    out.par_chunks_mut(stride).enumerate().for_each(|(y, row)| {
        let rows: [usize; 3] = [y.saturating_sub(1), y, (y + 1).min(height - 1)];
        for (at, level) in row.iter_mut().enumerate() {
            let columns: [usize; 3] = [at.checked_sub(4).unwrap_or(at), at, if at + 4 < stride { at + 4 } else { at }];
            *level = fold(std::array::from_fn(|near| pixels[rows[near / 3] * stride + columns[near % 3]]));
        }
    });
    out
}
