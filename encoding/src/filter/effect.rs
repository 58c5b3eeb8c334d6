//! What a primitive can do: one variant for each of SVG's, with the meaning that
//! [Filter Effects 1](https://drafts.fxtf.org/filter-effects-1/) gives it.

use kurbo::{Affine, Vec2};
use peniko::{BlendMode, Color};

use super::{ColorMatrix, Input};
use crate::Part;

/// A step of a filter. Those up to [`Image`](Self::Image) run on either back end, and the rest on
/// the CPU alone.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant documents its fields")]
pub enum Effect {
    /// A Gaussian blur, with the standard deviation `sigma` along each axis.
    Blur { input: Input, sigma: Vec2 },
    /// `input` over its own alpha, which is blurred, moved and painted in `color`.
    DropShadow { input: Input, offset: Vec2, sigma: Vec2, color: Color },
    /// `input`, moved by the whole number of pixels that is nearest to `offset`.
    Offset { input: Input, offset: Vec2 },
    /// One colour, all over the subregion.
    Flood(Color),
    /// A linear change of each pixel's colour.
    ColorMatrix { input: Input, matrix: ColorMatrix },
    /// `source` blended onto `backdrop`: both `feBlend` and `feComposite`.
    Blend { source: Input, backdrop: Input, mode: BlendMode },
    /// `k[0] a b + k[1] a + k[2] b + k[3]`, for each premultiplied channel of the `inputs` a and b.
    Arithmetic { inputs: [Input; 2], k: [f32; 4] },
    /// Each input over those before it.
    Merge(Vec<Input>),
    /// Another drawing, with the `transform` from its units to the content's.
    Image { part: Part, transform: Affine },
    /// A function for each of red, green, blue and alpha, on straight colours. Where all four are
    /// straight lines, it runs on either back end.
    Transfer { input: Input, functions: Box<[Transfer; 4]> },
    /// A weighted sum of neighbouring pixels.
    Convolve { input: Input, kernel: Kernel },
    /// The least of each channel within `radius` along each axis.
    Erode { input: Input, radius: Vec2 },
    /// The greatest of each channel within `radius` along each axis.
    Dilate { input: Input, radius: Vec2 },
    /// `input`, read at a distance of `scale` × (c − ½), where c is one of the `channels` of `map`
    /// for x and the other for y.
    Displace { input: Input, map: Input, scale: f64, channels: [Channel; 2] },
    /// The light that a surface reflects whose height is the alpha of `input`.
    Lighting { input: Input, lighting: Lighting },
    /// The input's subregion, repeated.
    Tile(Input),
    /// Perlin noise.
    Noise(Noise),
}

impl Effect {
    /// What it reads, in the order of its fields.
    pub fn inputs(&self) -> Vec<Input> {
        match self {
            Self::Flood(_) | Self::Image { .. } | Self::Noise(_) => Vec::new(),
            Self::Blur { input, .. }
            | Self::DropShadow { input, .. }
            | Self::Offset { input, .. }
            | Self::ColorMatrix { input, .. }
            | Self::Transfer { input, .. }
            | Self::Convolve { input, .. }
            | Self::Erode { input, .. }
            | Self::Dilate { input, .. }
            | Self::Lighting { input, .. }
            | Self::Tile(input) => vec![*input],
            Self::Blend { source: first, backdrop: second, .. }
            | Self::Arithmetic { inputs: [first, second], .. }
            | Self::Displace { input: first, map: second, .. } => vec![*first, *second],
            Self::Merge(inputs) => inputs.clone(),
        }
    }

    /// Whether it may paint anywhere in its subregion, however little its inputs cover.
    pub fn fills_subregion(&self) -> bool {
        match self {
            Self::Flood(color) => color.components[3] > 0.0,
            Self::ColorMatrix { matrix, .. } => matrix.0[3][4] > 0.0,
            Self::Arithmetic { k, .. } => k[3] > 0.0,
            Self::Transfer { functions, .. } => functions[3].pieces()[0][0] > 0.0,
            Self::Convolve { .. } | Self::Lighting { .. } | Self::Tile(_) | Self::Noise(_) => true,
            _ => false,
        }
    }
}

/// A function of one channel, from 0 to 1. A list with no values changes nothing.
#[derive(Clone, Debug, Default, PartialEq)]
#[expect(missing_docs, reason = "each variant documents its fields")]
pub enum Transfer {
    /// c.
    #[default]
    Identity,
    /// Straight lines between evenly spread values.
    Table(Vec<f32>),
    /// Steps of equal width.
    Discrete(Vec<f32>),
    /// `slope` × c + `intercept`.
    Linear { slope: f32, intercept: f32 },
    /// `amplitude` × c ^ `exponent` + `offset`.
    Gamma { amplitude: f32, exponent: f32, offset: f32 },
}

impl Transfer {
    /// The function as one or more straight pieces of equal width, each with its first and last value.
    pub fn pieces(&self) -> Vec<[f32; 2]> {
        let between = |values: &[f32]| -> Vec<[f32; 2]> { values.array_windows().copied().collect() };
        match self {
            Self::Table(values) if values.len() > 1 => between(values),
            Self::Table(steps) | Self::Discrete(steps) if !steps.is_empty() => {
                steps.iter().map(|&value| [value; 2]).collect()
            }
            Self::Identity | Self::Table(_) | Self::Discrete(_) => vec![[0.0, 1.0]],
            Self::Linear { slope, intercept } => vec![[*intercept, intercept + slope]],
            Self::Gamma { amplitude, exponent, offset } => {
                // A negative exponent makes the power of 0 infinite.
                let power = |level: usize| -> f32 { (level as f32 / 255.0).powf(*exponent).min(1e9) };
                between(&std::array::from_fn::<f32, 256, _>(|level| amplitude * power(level) + offset))
            }
        }
    }
}

/// The weights of a convolution. They lie one pixel apart, at any scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Kernel {
    /// The number of columns and of rows.
    pub size: [u32; 2],
    /// Row by row, as they lie on the input.
    pub weights: Vec<f32>,
    /// The column and row that lie on the pixel being computed.
    pub target: [u32; 2],
    /// Added to each sum.
    pub bias: f32,
    /// What lies beyond the subregion.
    pub edges: EdgeMode,
    /// Whether only straight colours are summed, and alpha stays.
    pub keeps_alpha: bool,
}

impl Kernel {
    /// A centred kernel with no bias.
    pub fn new(size: [u32; 2], weights: Vec<f32>) -> Self {
        let target: [u32; 2] = size.map(|count| count / 2);
        Self { size, weights, target, bias: 0.0, edges: EdgeMode::Pad, keeps_alpha: false }
    }
}

/// How an image goes on beyond its edges.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EdgeMode {
    /// It does not.
    Transparent,
    /// With the nearest pixel.
    Pad,
    /// From the opposite edge.
    Repeat,
    /// As in a mirror.
    Reflect,
}

/// A channel of a straight colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Channel {
    Red,
    Green,
    Blue,
    Alpha,
}

/// A light and a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    /// Where the light comes from.
    pub light: Light,
    /// The light's colour. Its alpha is ignored.
    pub color: Color,
    /// The surface's height where alpha is 1. It is in pixels, as are the steps that slopes are taken over.
    pub height: f32,
    /// How the surface reflects.
    pub reflection: Reflection,
    /// The share of the light that it reflects.
    pub strength: f32,
}

/// A source of light. Angles are in radians, and z points at the viewer.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant documents its fields")]
pub enum Light {
    /// From far away: `azimuth` turns from x toward y, and `elevation` rises toward z.
    Distant { azimuth: f64, elevation: f64 },
    /// From a point, in all directions.
    Point([f64; 3]),
    /// From `position` toward `target`. It falls off as the cosine of the angle from that line, to
    /// the power `focus`, and ends at the angle `cone`.
    Spot { position: [f64; 3], target: [f64; 3], focus: f32, cone: Option<f64> },
}

/// A term of Phong's model.
#[derive(Clone, Copy, Debug, PartialEq)]
#[expect(missing_docs, reason = "each variant documents its fields")]
pub enum Reflection {
    /// A matt surface. The result is opaque.
    Diffuse,
    /// Highlights alone, which get smaller as `shininess` grows.
    Specular { shininess: f32 },
}

/// Perlin noise in each channel, as SVG defines it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Noise {
    /// That of the first octave along each axis, in cycles a unit.
    pub frequency: Vec2,
    /// How many are summed, each of twice the frequency and half the strength of the last.
    pub octaves: u32,
    /// Chooses the pattern.
    pub seed: i32,
    /// Whether the octaves are summed as they are, which looks like clouds, or by magnitude.
    pub fractal: bool,
    /// Whether the frequency is adjusted so that the subregion tiles without seams.
    pub stitched: bool,
}
