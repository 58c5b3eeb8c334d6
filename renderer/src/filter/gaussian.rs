//! A Gaussian blur at a cost that does not grow with its radius.
//!
//! A blurred image has no fine detail, so it can be computed from few pixels. Each axis is shrunk
//! by a power of two until the deviation is between 3 and 6 pixels, convolved there with at most
//! 37 taps, and enlarged by linear interpolation. An edge comes out within two levels of the true
//! one. Blocks are aligned to the grid, and not to any surface.

use super::grid::halvings;

/// The largest deviation that is convolved directly, in pixels.
const LARGEST_DIRECT: f64 = 6.0;
/// The largest that is taken from a shrunk input. Blocks are then 8 × 8, whose sums fit 16 bits.
pub(super) const LARGEST_SIGMA: f64 = 8.0 * LARGEST_DIRECT;
/// Below this deviation, samples of the bell have too little variance.
const LEAST_SAMPLED: f64 = 0.6;
/// The variance that shrinking (1/12) and enlarging (1/6) add, in shrunk pixels.
const RESAMPLING_VARIANCE: f64 = 0.25;
/// What the weights of both sides add up to.
const WHOLE: f64 = 65_536.0;

/// The blur of one axis.
pub(super) struct Gaussian {
    /// How often the axis is halved first.
    pub(super) halvings: u32,
    /// The weights of the pixels at distance 0, 1, 2 and so on, on either side, in 65,536ths. The
    /// centre counts as being on both sides. There is only one if nothing is blurred.
    pub(super) weights: Vec<u16>,
}

impl Gaussian {
    pub(super) fn new(sigma: f64) -> Self {
        let halvings: u32 = halvings(sigma, LARGEST_DIRECT);
        let shrunk: f64 = sigma / f64::from(1 << halvings);
        let variance: f64 = shrunk * shrunk - if halvings > 0 { RESAMPLING_VARIANCE } else { 0.0 };
        let shares: Vec<f64> = if shrunk < LEAST_SAMPLED {
            vec![(1.0 - variance) / 2.0, variance / 2.0]
        } else {
            // Cutting off its tails narrows the bell, so it is widened by as much.
            let radius: u32 = (3.0 * shrunk).ceil() as u32;
            let left: f64 = (0..).zip(bell(variance, radius)).map(|(at, share)| 2.0 * f64::from(at * at) * share).sum();
            bell(variance * variance / left, radius)
        };
        let mut weights: Vec<u16> = shares.iter().map(|share| (share * WHOLE).round() as u16).collect();
        // A flat colour must stay exactly as it is.
        weights[0] = (WHOLE / 2.0) as u16 - weights[1..].iter().sum::<u16>();
        // Weights this small cannot move a pixel by a quarter of a level.
        while weights.len() > 1 && weights[weights.len() - 1] < 32 {
            weights[0] += weights.pop().unwrap_or(0);
        }
        Self { halvings, weights }
    }
}

/// One side of a sampled bell, with half of its centre. It sums to a half.
fn bell(variance: f64, radius: u32) -> Vec<f64> {
    let mut heights: Vec<f64> = (0..=radius).map(|at| (-f64::from(at * at) / (2.0 * variance)).exp()).collect();
    heights[0] /= 2.0;
    let total: f64 = 2.0 * heights.iter().sum::<f64>();
    heights.into_iter().map(|height| height / total).collect()
}
