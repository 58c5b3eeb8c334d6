//! The operations on pixels that filters come down to, and how far each reaches.
//!
//! All but the rare ones are defined in integers, so that both back ends give the same bytes.

use std::array::from_fn;

use inkfold_encoding::blend::kept_alone;
use inkfold_encoding::filter::step::MOST_DOUBLINGS;
use inkfold_encoding::filter::{ColorMatrix, ColorSpace};

use super::rare::Rare;
use super::rect::PixelRect;

/// Makes an image from one or two others.
#[derive(Clone, Debug)]
pub(crate) enum Op {
    Copy,
    /// Into this colour space, from the other.
    Convert(ColorSpace),
    /// For each straight channel, a sum of the straight red, green, blue and alpha.
    Matrix(Box<[Sum; 4]>),
    /// For each premultiplied channel, a sum of a × b, a and b.
    Arithmetic(Sum),
    /// The first input onto the second, in a packed blend mode.
    Mix(u32),
    /// Means of blocks, which halve each axis so many times.
    Shrink([u32; 2]),
    /// A convolution along one axis, with the weights of a [`Gaussian`](super::gaussian::Gaussian).
    Blur {
        axis: usize,
        weights: Vec<u16>,
    },
    /// Linear interpolation, which doubles each axis so many times: first x, then y.
    Enlarge([u32; 2]),
    Rare(Box<Rare>),
}

/// A weighted sum of four terms in fixed point, as a level: `(weights · terms + constant) >> shift`,
/// held to 0..=255.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sum {
    pub(crate) weights: [i32; 4],
    pub(crate) constant: i32,
    pub(crate) shift: u32,
}

impl Sum {
    /// The finest that cannot overflow, for terms up to `largest`.
    fn new(weights: [f64; 4], constant: f64, largest: [f64; 4]) -> Self {
        const ROOM: f64 = (1 << 30) as f64;
        let most: f64 = weights.iter().zip(largest).map(|(weight, term)| weight.abs() * term).sum();
        let finest: f64 = ROOM / (most + constant.abs() + 1.0);
        let shift: u32 = (finest as u32).checked_ilog2().unwrap_or(0);
        // Where even whole numbers are too fine, little but the sum's sign matters.
        let unit: f64 = f64::from(1 << shift).min(finest);
        let fixed = |value: f64| -> i32 { (value * unit).round() as i32 };
        Self { weights: weights.map(fixed), constant: fixed(constant) + (1 << shift >> 1), shift }
    }
}

impl Op {
    pub(super) fn matrix(matrix: &ColorMatrix) -> Self {
        let sum = |row: [f32; 5]| Sum::new(from_fn(|term| row[term].into()), f64::from(row[4]) * 255.0, [255.0; 4]);
        Self::Matrix(Box::new(matrix.0.map(sum)))
    }

    pub(super) fn arithmetic(k: [f32; 4]) -> Self {
        let [both, first, second, constant]: [f64; 4] = k.map(f64::from);
        let largest: [f64; 4] = [255.0 * 255.0, 255.0, 255.0, 0.0];
        Self::Arithmetic(Sum::new([both / 255.0, first, second, 0.0], constant * 255.0, largest))
    }

    /// The pixels of input `index` that those of `rect` depend on.
    pub(super) fn reads(&self, rect: PixelRect, index: usize) -> PixelRect {
        match self {
            Self::Shrink(halvings) => rect.map(|axis, min, max| [min << halvings[axis], max << halvings[axis]]),
            Self::Blur { axis, weights } => rect.inflate(along(*axis, weights.len() as u32 - 1)),
            Self::Enlarge(doublings) => rect.map(|axis, min, max| {
                let before = |pixel: i64| -> i64 { between(pixel as i32, doublings[axis]).0.into() };
                [before(min), before(max - 1) + 2]
            }),
            Self::Rare(rare) => rare.reads(rect, index),
            Self::Copy | Self::Convert(_) | Self::Matrix(_) | Self::Arithmetic(_) | Self::Mix(_) => rect,
        }
    }

    /// The pixels that inputs within these rectangles can affect.
    pub(super) fn paints(&self, [first, second]: [PixelRect; 2]) -> PixelRect {
        match self {
            Self::Shrink(halvings) => {
                first.map(|axis, min, max| [min >> halvings[axis], ((max - 1) >> halvings[axis]) + 1])
            }
            Self::Blur { .. } => self.reads(first, 0),
            Self::Enlarge(doublings) => first
                .map(|axis, min, max| [min << doublings[axis], max << doublings[axis]])
                .inflate(doublings.map(|count| 1 << count >> 1)),
            Self::Mix(mode) => match kept_alone(*mode) {
                [true, true] => first.union(second),
                [true, false] => first,
                [false, true] => second,
                [false, false] => first.intersect(second),
            },
            Self::Rare(rare) => first.inflate(rare.reach()),
            Self::Copy | Self::Convert(_) | Self::Matrix(_) | Self::Arithmetic(_) => first.union(second),
        }
    }

    /// Whether black inputs give a black result.
    pub(super) fn keeps_black(&self) -> bool {
        !matches!(self, Self::Matrix(_) | Self::Arithmetic(_) | Self::Rare(_))
    }
}

/// `length` on one axis, and 0 on the other.
pub(super) fn along(axis: usize, length: u32) -> [u32; 2] {
    from_fn(|other| if other == axis { length } else { 0 })
}

/// Where the centre of an enlarged pixel lies: after that of which original, and by how many 256ths.
#[inline(always)]
pub(super) fn between(pixel: i32, doublings: u32) -> (i32, u32) {
    let halves: i32 = 2 * pixel + 1 - (1 << doublings);
    (halves >> (doublings + 1), ((halves as u32) << (MOST_DOUBLINGS - doublings)) & 0xff)
}
