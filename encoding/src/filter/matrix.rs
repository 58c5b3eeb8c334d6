//! Linear changes of colour, with the coefficients of Filter Effects 1.

use std::array::from_fn;

/// The luminance of red, green and blue in Rec. 709.
const LUMINANCE: [f32; 3] = [0.2126, 0.7152, 0.0722];
/// The same, as the specification rounds it for saturation and hue.
const ROUNDED_LUMINANCE: [f32; 3] = [0.213, 0.715, 0.072];

/// A row for each of red, green, blue and alpha, which weighs the straight red, green, blue and
/// alpha of a pixel, and 1. Channels run from 0 to 1.
///
/// The constructors that take an `amount` are the CSS functions of the same names; 1 is 100%.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColorMatrix(pub [[f32; 5]; 4]);

impl ColorMatrix {
    /// Multiplies each channel by the first of its pair, and adds the second.
    pub fn per_channel(lines: [[f32; 2]; 4]) -> Self {
        let mut rows: [[f32; 5]; 4] = [[0.0; 5]; 4];
        for (channel, [slope, intercept]) in lines.into_iter().enumerate() {
            (rows[channel][channel], rows[channel][4]) = (slope, intercept);
        }
        Self(rows)
    }

    /// 0 is black, and 1 no change.
    pub fn brightness(amount: f32) -> Self {
        Self::color_line(amount, 0.0)
    }

    /// 0 is a flat grey, and 1 no change.
    pub fn contrast(amount: f32) -> Self {
        Self::color_line(amount, (1.0 - amount) / 2.0)
    }

    /// 0 is no change, and 1 the negative.
    pub fn invert(amount: f32) -> Self {
        let amount: f32 = amount.clamp(0.0, 1.0);
        Self::color_line(1.0 - 2.0 * amount, amount)
    }

    /// 0 is transparent, and 1 no change.
    pub fn opacity(amount: f32) -> Self {
        Self::per_channel([[1.0, 0.0], [1.0, 0.0], [1.0, 0.0], [amount.clamp(0.0, 1.0), 0.0]])
    }

    /// 0 is no change, and 1 leaves no colour.
    pub fn grayscale(amount: f32) -> Self {
        Self::toward([LUMINANCE; 3], amount.clamp(0.0, 1.0))
    }

    /// 0 is no change, and 1 an old photograph.
    pub fn sepia(amount: f32) -> Self {
        Self::toward([[0.393, 0.769, 0.189], [0.349, 0.686, 0.168], [0.272, 0.534, 0.131]], amount.clamp(0.0, 1.0))
    }

    /// 0 leaves no colour, 1 is no change, and more is more vivid.
    pub fn saturate(amount: f32) -> Self {
        Self::toward([ROUNDED_LUMINANCE; 3], 1.0 - amount)
    }

    /// Turns hues by an angle in radians.
    pub fn hue_rotate(angle: f32) -> Self {
        const QUARTER_TURN: [[f32; 3]; 3] = [[-0.213, -0.715, 0.928], [0.143, 0.140, -0.283], [-0.787, 0.715, 0.072]];
        let mut matrix: Self = Self::saturate(angle.cos());
        for (row, turn) in matrix.0.iter_mut().zip(QUARTER_TURN) {
            row.iter_mut().zip(turn).for_each(|(weight, turn)| *weight += turn * angle.sin());
        }
        matrix
    }

    /// Black, with the luminance as alpha.
    pub fn luminance_to_alpha() -> Self {
        let [red, green, blue]: [f32; 3] = LUMINANCE;
        Self([[0.0; 5], [0.0; 5], [0.0; 5], [red, green, blue, 0.0, 0.0]])
    }

    fn color_line(slope: f32, intercept: f32) -> Self {
        Self::per_channel([[slope, intercept], [slope, intercept], [slope, intercept], [1.0, 0.0]])
    }

    /// The identity, moved by `amount` of the way to `colors`.
    fn toward(colors: [[f32; 3]; 3], amount: f32) -> Self {
        Self(from_fn(|row| {
            from_fn(|column| {
                let identity: f32 = f32::from(row == column);
                if row < 3 && column < 3 { identity + (colors[row][column] - identity) * amount } else { identity }
            })
        }))
    }
}
