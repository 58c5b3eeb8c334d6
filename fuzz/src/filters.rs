//! Filters from bytes.

use inkfold::Part;
use inkfold::filters::{
    Channel, ColorMatrix, ColorSpace, EdgeMode, Effect, Filter, Input, Kernel, Light, Lighting, Noise, Primitive,
    Reflection, Transfer,
};

use crate::Dice;

impl Dice<'_> {
    /// Its images show `part`.
    pub(crate) fn filter(&mut self, part: &Part) -> Filter {
        let mut filter = Filter::new(self.flag().then(|| self.rect()));
        let mut inputs: Vec<Input> = vec![Input::Source, Input::SourceAlpha];
        for _ in 0..=self.below(4) {
            let read: [Input; 2] = [self.pick(&inputs), self.pick(&inputs)];
            let primitive = Primitive {
                effect: self.effect(read, part),
                subregion: (self.below(4) == 3).then(|| self.rect()),
                space: self.pick(&[ColorSpace::Srgb, ColorSpace::LinearRgb]),
            };
            inputs.insert(0, filter.push(primitive));
        }
        filter
    }

    fn effect(&mut self, [input, other]: [Input; 2], part: &Part) -> Effect {
        match self.below(17) {
            0 => Effect::Blur { input, sigma: self.vector() },
            1 => Effect::DropShadow { input, offset: self.vector(), sigma: self.vector(), color: self.color() },
            2 => Effect::Offset { input, offset: self.vector() },
            3 => Effect::Flood(self.color()),
            4 => Effect::ColorMatrix {
                input,
                matrix: ColorMatrix([self.shares(), self.shares(), [0.0; 5], self.shares()]),
            },
            5 => Effect::Blend { source: input, backdrop: other, mode: self.blend_mode() },
            6 => Effect::Arithmetic { inputs: [input, other], k: self.shares() },
            7 => Effect::Merge(vec![input, other]),
            8 => Effect::Image { part: part.clone(), transform: self.transform() },
            9 => Effect::Transfer { input, functions: Box::new(std::array::from_fn(|_| self.transfer())) },
            10 => Effect::Convolve { input, kernel: self.kernel() },
            11 => Effect::Erode { input, radius: self.vector() },
            12 => Effect::Dilate { input, radius: self.vector() },
            13 => {
                Effect::Displace { input, map: other, scale: self.number(), channels: [Channel::Red, Channel::Alpha] }
            }
            14 => Effect::Lighting { input, lighting: self.lighting() },
            15 => Effect::Tile(input),
            _ => Effect::Noise(Noise {
                frequency: self.vector() / 64.0,
                octaves: self.number() as u32,
                seed: self.number() as i32,
                fractal: self.flag(),
                stitched: self.flag(),
            }),
        }
    }

    fn shares<const N: usize>(&mut self) -> [f32; N] {
        std::array::from_fn(|_| self.share())
    }

    fn transfer(&mut self) -> Transfer {
        match self.below(5) {
            0 => Transfer::Identity,
            1 => Transfer::Table(self.list(3, Self::share)),
            2 => Transfer::Discrete(self.list(3, Self::share)),
            3 => Transfer::Linear { slope: self.share(), intercept: self.share() },
            _ => Transfer::Gamma { amplitude: self.share(), exponent: self.share(), offset: self.share() },
        }
    }

    fn kernel(&mut self) -> Kernel {
        let size: [u32; 2] = [self.below(4), self.below(4)];
        Kernel {
            size,
            weights: (0..size[0] * size[1]).map(|_| self.share() / 4.0).collect(),
            target: [self.below(3), self.below(3)],
            bias: 1.0 - self.share(),
            edges: self.pick(&[EdgeMode::Transparent, EdgeMode::Pad, EdgeMode::Repeat, EdgeMode::Reflect]),
            keeps_alpha: self.flag(),
        }
    }

    fn lighting(&mut self) -> Lighting {
        let [position, target]: [[f64; 3]; 2] = [(); 2].map(|()| std::array::from_fn(|_| self.number()));
        let light: Light = match self.below(3) {
            0 => Light::Distant { azimuth: position[0], elevation: position[1] },
            1 => Light::Point(position),
            _ => Light::Spot { position, target, focus: self.share(), cone: self.flag().then(|| self.number()) },
        };
        let reflection: Reflection =
            if self.flag() { Reflection::Specular { shininess: self.number() as f32 } } else { Reflection::Diffuse };
        Lighting { light, color: self.color(), height: self.number() as f32, reflection, strength: self.share() }
    }
}
