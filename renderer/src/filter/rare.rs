//! The rare primitives, which filtra's kernels compute, on the CPU alone.
//!
//! Its convolution and lighting take the edges of their target for those of the image. They get a
//! target with a margin, so that only the edges of their *domain*, the subregion, show.

use filtra_kernels::{self as kernels, Convolution, IntRect, Target, Turbulence, types};
use inkfold_encoding::filter::{Channel, ColorSpace, EdgeMode, Kernel, Light, Lighting, Noise, Reflection};
use inkfold_encoding::kurbo::Rect;

use super::graph::color_in;
use super::grid::{Grid, is_bounded};
use super::op::Op;
use super::plan::Fill;
use super::rect::PixelRect;
use super::surface::{Band, Reader};

/// Lighting rounds positions in runs of this many pixels, from its target's left edge.
const LIGHTING_RUN: i64 = 8;

/// filtra sums no more, since they would add far less than a level.
const MOST_OCTAVES: u32 = 24;

/// A primitive in pixels.
#[derive(Clone, Debug)]
pub(crate) enum Rare {
    Transfer([Vec<[f32; 2]>; 4]),
    /// With its domain.
    Convolve(Convolution, PixelRect),
    Morphology {
        dilate: bool,
        radius: [u32; 2],
    },
    Displace {
        scale: [f32; 2],
        channels: [Channel; 2],
    },
    /// With its domain.
    Lighting(kernels::Lighting, PixelRect),
    /// The pixels that are repeated.
    Tile(PixelRect),
    Noise(Turbulence),
}

impl From<Rare> for Op {
    fn from(rare: Rare) -> Self {
        Self::Rare(Box::new(rare))
    }
}

fn int_rect(PixelRect { min, max }: PixelRect) -> IntRect {
    IntRect::new(min[0], min[1], max[0], max[1])
}

impl Rare {
    pub(super) fn convolve(kernel: &Kernel, clip: Rect, domain: PixelRect) -> Self {
        let edge_mode: types::EdgeMode = match kernel.edges {
            EdgeMode::Pad => types::EdgeMode::Duplicate,
            EdgeMode::Reflect => types::EdgeMode::Mirror,
            EdgeMode::Repeat if is_bounded(clip) => types::EdgeMode::Wrap,
            EdgeMode::Repeat | EdgeMode::Transparent => types::EdgeMode::None,
        };
        let &Kernel { size, target, bias, keeps_alpha: preserve_alpha, .. } = kernel;
        let weights: Vec<f32> = kernel.weights.clone();
        Self::Convolve(Convolution { size, weights, target, bias, edge_mode, preserve_alpha }, domain)
    }

    /// filtra measures slopes and heights in the units of the light's position. Browsers measure
    /// them in pixels, so it gets the light in pixels too: in square ones of the grid's mean size.
    pub(super) fn lighting(lighting: &Lighting, space: ColorSpace, grid: Grid, domain: PixelRect) -> Self {
        let mean: f64 = grid.scale[0].hypot(grid.scale[1]) / std::f64::consts::SQRT_2;
        let place = |point: [f64; 3]| -> [f32; 3] { point.map(|value| (value * mean) as f32) };
        let light: kernels::Light = match lighting.light {
            Light::Distant { azimuth, elevation } => {
                let (rise, run): (f64, f64) = elevation.sin_cos();
                let direction: [f64; 3] = [azimuth.cos() * run, azimuth.sin() * run, rise];
                kernels::Light::Distant { direction: direction.map(|value| value as f32) }
            }
            Light::Point(position) => kernels::Light::Point { position: place(position) },
            Light::Spot { position, target, focus, cone } => {
                let axis: [f64; 3] = std::array::from_fn(|index| target[index] - position[index]);
                let length: f64 = axis[0].hypot(axis[1]).hypot(axis[2]).max(f64::MIN_POSITIVE);
                kernels::Light::Spot {
                    position: place(position),
                    direction: axis.map(|value| (value / length) as f32),
                    exponent: focus,
                    cone: cone.map(|angle| angle.cos() as f32),
                }
            }
        };
        let constant: f32 = lighting.strength;
        let reflection: kernels::Reflection = match lighting.reflection {
            Reflection::Diffuse => kernels::Reflection::Diffuse { constant },
            Reflection::Specular { shininess } => kernels::Reflection::Specular { constant, exponent: shininess },
        };
        let lighting = kernels::Lighting {
            reflection,
            surface_scale: lighting.height,
            light,
            color: color_in(lighting.color, space).discard_alpha().components,
            scale: grid.scale.map(|scale| (scale / mean) as f32),
            origin: grid.origin.map(|at| at as f32),
        };
        Self::Lighting(lighting, domain)
    }

    pub(super) fn noise(noise: &Noise, grid: Grid, subregion: Rect) -> Self {
        Self::Noise(Turbulence {
            base_frequency: [(noise.frequency.x / grid.scale[0]) as f32, (noise.frequency.y / grid.scale[1]) as f32],
            octaves: noise.octaves.min(MOST_OCTAVES),
            seed: noise.seed.into(),
            stitch_tile: (noise.stitched && is_bounded(subregion)).then(|| int_rect(grid.pixels(subregion))),
            fractal_noise: noise.fractal,
            origin: grid.origin.map(|at| at as f32),
        })
    }

    /// How far a pixel of the first input has an effect, but for repeats.
    pub(super) fn reach(&self) -> [u32; 2] {
        match self {
            Self::Convolve(convolution, _) => convolution.size,
            Self::Morphology { radius, .. } => *radius,
            Self::Displace { scale, .. } => scale.map(|scale| (scale.abs() / 2.0).ceil() as u32),
            Self::Lighting(..) => [1; 2],
            Self::Transfer(_) | Self::Tile(_) | Self::Noise(_) => [0; 2],
        }
    }

    pub(super) fn reads(&self, rect: PixelRect, index: usize) -> PixelRect {
        match self {
            Self::Convolve(..) | Self::Lighting(..) => self.target(rect),
            Self::Tile(cell) => *cell,
            _ if index == 0 => rect.inflate(self.reach()),
            _ => rect,
        }
    }

    /// The work for one pixel, in pixels copied.
    pub(super) fn work(&self) -> u64 {
        match self {
            Self::Convolve(convolution, _) => convolution.weights.len() as u64,
            Self::Noise(turbulence) => 1 + 4 * u64::from(turbulence.octaves),
            _ => 4,
        }
    }

    /// The fewest rows that are worth a band of their own.
    pub(super) fn least_rows(&self) -> u32 {
        match self {
            Self::Convolve(Convolution { edge_mode: types::EdgeMode::Wrap, .. }, _) => u32::MAX,
            Self::Convolve(..) | Self::Morphology { .. } => self.reach()[1],
            _ => 1,
        }
    }

    /// What must be computed for `rect` to be right.
    fn target(&self, rect: PixelRect) -> PixelRect {
        match self {
            Self::Convolve(Convolution { edge_mode: types::EdgeMode::Wrap, .. }, domain) => *domain,
            Self::Convolve(_, domain) => rect.inflate(self.reach()).intersect(*domain),
            Self::Lighting(_, domain) => rect.inflate(self.reach()).intersect(*domain).map(|axis, min, max| {
                [if axis == 0 { min - (min - i64::from(domain.min[0])) % LIGHTING_RUN } else { min }, max]
            }),
            _ => rect,
        }
    }

    pub(super) fn run(&self, inputs: &[Reader<'_>; 2], mut band: Band<'_>) {
        let rect: PixelRect = self.target(band.rect);
        if rect == band.rect {
            return self.compute(inputs, rect, band.pixels);
        }
        let mut pixels: Vec<u32> = vec![0; rect.area() as usize];
        self.compute(inputs, rect, &mut pixels);
        let left: usize = (band.rect.min[0] - rect.min[0]) as usize;
        for (y, row) in band.rows() {
            row.copy_from_slice(&pixels[(y - rect.min[1]) as usize * rect.width() as usize + left..][..row.len()]);
        }
    }

    fn compute(&self, inputs: &[Reader<'_>; 2], rect: PixelRect, pixels: &mut [u32]) {
        let [first, second]: [kernels::Source<'_>; 2] = inputs.each_ref().map(|input| {
            // The graph stores every colour that a rare step reads, so any other is transparent.
            let place: PixelRect = if let Fill::Surface(_, place) = input.view.fill { place } else { PixelRect::EMPTY };
            let bytes: &[u8] = bytemuck::cast_slice(input.pixels);
            kernels::Source::new(bytes, place.width(), place.height(), place.min[0], place.min[1])
                .clip(int_rect(input.view.clip))
        });
        let bytes: &mut [u8] = bytemuck::cast_slice_mut(pixels);
        let target: Target<'_> = Target::new(bytes, rect.width(), rect.height(), rect.min[0], rect.min[1]);
        match self {
            Self::Transfer(pieces) => kernels::component_transfer(first, target, pieces.each_ref().map(Vec::as_slice)),
            Self::Convolve(convolution, _) => kernels::convolve_matrix(first, target, convolution),
            Self::Morphology { dilate, radius } => {
                use types::MorphologyOperator::{Dilate, Erode};
                kernels::morphology(first, target, if *dilate { Dilate } else { Erode }, *radius);
            }
            Self::Displace { scale, channels } => {
                use types::ColorChannel::{A, B, G, R};
                kernels::displacement_map(first, second, target, *scale, channels.map(|at| [R, G, B, A][at as usize]));
            }
            Self::Lighting(lighting, _) => kernels::lighting(first, target, lighting),
            Self::Tile(cell) => kernels::tile(first, target, int_rect(*cell)),
            Self::Noise(turbulence) => kernels::turbulence(target, turbulence),
        }
    }
}
