//! Values drawn from a fuzzer's bytes: mostly ordinary ones, so that things show, and some extreme.

use inkfold::kurbo::{Affine, BezPath, Cap, Circle, Join, Point, Rect, Shape, Stroke, Vec2};
use inkfold::peniko::{
    BlendMode, Brush, Color, Compose, Extend, Fill, Gradient, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
    ImageQuality, Mix,
};
use inkfold::{Antialias, Region, RenderParams};

use crate::SIDE;

/// The bytes that are left. After them come zeros.
pub struct Dice<'a>(pub &'a [u8]);

impl Dice<'_> {
    pub(crate) fn byte(&mut self) -> u8 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    pub(crate) fn below(&mut self, end: u32) -> u32 {
        u32::from(self.byte()) % end
    }

    pub(crate) fn flag(&mut self) -> bool {
        self.below(2) == 1
    }

    pub(crate) fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[usize::from(self.byte()) % choices.len()].clone()
    }

    pub(crate) fn list<T>(&mut self, most: u32, item: fn(&mut Self) -> T) -> Vec<T> {
        (0..self.below(most + 1)).map(|_| item(self)).collect()
    }

    pub(crate) fn number(&mut self) -> f64 {
        match self.byte() {
            byte @ ..200 => f64::from(byte) / 4.0,
            200..220 => -f64::from(self.byte()) / 5.0,
            220..232 => f64::from(self.byte()) / 255.0,
            byte @ 232..244 => 2_f64.powi((self.byte() as i8).into()) * if byte < 240 { 1.0 } else { -1.0 },
            244..254 => self.pick(&[1e-300, 1e-37, 1e-9, 1e-6, 1e3, 1e6, 1e9, -1e9, 1e12, 1e37, -1e37]),
            254 => f64::from_le_bytes(std::array::from_fn(|_| self.byte())),
            255 => self.pick(&[f64::NAN, f64::INFINITY, f64::NEG_INFINITY, f64::MAX, -0.0]),
        }
    }

    /// Mostly from 0 to 1.
    pub(crate) fn share(&mut self) -> f32 {
        (1.0 - self.number() / 48.0) as f32
    }

    pub(crate) fn point(&mut self) -> Point {
        Point::new(self.number(), self.number())
    }

    pub(crate) fn vector(&mut self) -> Vec2 {
        self.point().to_vec2()
    }

    pub(crate) fn rect(&mut self) -> Rect {
        Rect::new(self.number(), self.number(), self.number(), self.number())
    }

    pub(crate) fn transform(&mut self) -> Affine {
        match self.below(8) {
            ..3 => Affine::IDENTITY,
            3 => Affine::translate(self.vector()),
            4 => Affine::scale_about(self.number() / 8.0, self.point()),
            5 => Affine::rotate_about(self.number(), self.point()),
            6 => Affine::scale_non_uniform(self.number() / 8.0, self.number() / 8.0),
            _ => Affine::new(std::array::from_fn(|_| self.number() / 8.0)),
        }
    }

    pub(crate) fn rule(&mut self) -> Fill {
        self.pick(&[Fill::NonZero, Fill::EvenOdd])
    }

    pub(crate) fn path(&mut self) -> BezPath {
        let mut path = BezPath::new();
        match self.below(4) {
            0 => return self.rect().to_path(0.1),
            1 => return self.transform() * Circle::new(self.point(), f64::from(self.below(40))).to_path(0.1),
            _ => path.move_to(self.point()),
        }
        for _ in 0..self.below(8) {
            match self.below(6) {
                0 | 1 => path.line_to(self.point()),
                2 => path.quad_to(self.point(), self.point()),
                3 => path.curve_to(self.point(), self.point(), self.point()),
                4 => path.close_path(),
                _ => path.move_to(self.point()),
            }
        }
        path
    }

    pub(crate) fn stroke(&mut self) -> Stroke {
        let caps: [Cap; 3] = [Cap::Butt, Cap::Round, Cap::Square];
        let stroke: Stroke = Stroke::new(self.number())
            .with_join(self.pick(&[Join::Bevel, Join::Miter, Join::Round]))
            .with_start_cap(self.pick(&caps))
            .with_end_cap(self.pick(&caps))
            .with_miter_limit(self.number());
        if self.below(4) == 3 { stroke.with_dashes(self.number(), self.list(3, Self::number)) } else { stroke }
    }

    pub(crate) fn color(&mut self) -> Color {
        let rgb: [f32; 3] = self.pick(&[[1.0, 0.0, 0.0], [0.2, 0.9, 0.4], [1.0; 3], [0.0; 3], [-3.0, 1e30, 0.5]]);
        Color::new([rgb[0], rgb[1], rgb[2], self.share()])
    }

    pub(crate) fn blend_mode(&mut self) -> BlendMode {
        use {Compose::*, Mix::*};
        BlendMode::new(
            self.pick(&[Normal, Multiply, Overlay, ColorDodge, ColorBurn, SoftLight, Difference, Hue, Luminosity]),
            self.pick(&[SrcOver, Clear, Copy, Dest, DestOver, SrcIn, DestIn, SrcOut, DestOut, DestAtop, Xor, Plus]),
        )
    }

    fn extend(&mut self) -> Extend {
        self.pick(&[Extend::Pad, Extend::Repeat, Extend::Reflect])
    }

    pub(crate) fn image(&mut self) -> ImageBrush {
        let (width, height): (u32, u32) = (self.below(70), self.below(70));
        let data: Vec<u8> = (0..width * height * 4).map(|index| (index * 37 % 251) as u8).collect();
        let alpha_type: ImageAlphaType = self.pick(&[ImageAlphaType::Alpha, ImageAlphaType::AlphaPremultiplied]);
        ImageBrush::new(ImageData { data: data.into(), format: ImageFormat::Rgba8, alpha_type, width, height })
            .with_x_extend(self.extend())
            .with_y_extend(self.extend())
            .with_quality(self.pick(&[ImageQuality::Low, ImageQuality::Medium, ImageQuality::High]))
    }

    pub(crate) fn brush(&mut self) -> Brush {
        let gradient: Gradient = match self.below(8) {
            ..4 => return self.color().into(),
            4 => return self.image().into(),
            5 => Gradient::new_linear(self.point(), self.point()),
            6 => Gradient::new_two_point_radial(self.point(), self.number() as f32, self.point(), self.number() as f32),
            _ => Gradient::new_sweep(self.point(), self.number() as f32, self.number() as f32),
        };
        let stops: Vec<(f32, Color)> = self.list(4, |dice| (dice.share(), dice.color()));
        gradient.with_stops(stops.as_slice()).with_extend(self.extend()).into()
    }

    /// An image to draw, and a region of it.
    pub fn view(&mut self) -> (RenderParams, Region) {
        let (x, y): (u32, u32) = (self.below(SIDE), self.below(SIDE));
        let region = Region { x, y, width: 1 + self.below(SIDE - x), height: 1 + self.below(SIDE - y) };
        let antialias: Antialias = self.pick(&[Antialias::Accurate, Antialias::Fast]);
        (RenderParams::new(SIDE, SIDE).with_antialias(antialias).with_view(self.transform()), region)
    }
}
