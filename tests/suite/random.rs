//! Random paths and scenes, from a seed.

use fastrand::Rng;
use inkfold::filters::Filter;
use inkfold::kurbo::{Affine, BezPath, Cap, Circle, Join, Point, Rect, RoundedRect, Shape, Stroke};
use inkfold::peniko::{
    BlendMode, Brush, Color, Compose, Extend, Fill, Gradient, ImageQuality, InterpolationAlphaSpace, Mix,
};
use inkfold::{MaskKind, Part, Pattern, Scene};

use crate::support::image;

pub(crate) struct Random {
    pub(crate) rng: Rng,
    /// Points fall in and a little around a square of this side.
    side: f64,
    /// Whether scenes have pictures, masks and blend modes too.
    pub(crate) effects: bool,
}

impl Random {
    pub(crate) fn new(seed: u64, side: u32) -> Self {
        Self { rng: Rng::with_seed(seed), side: side.into(), effects: false }
    }

    pub(crate) fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.rng.f64()
    }

    pub(crate) fn pick<T, const N: usize>(&mut self, choices: [T; N]) -> T {
        self.rng.choice(choices).unwrap()
    }

    /// Some lie on the corners of pixels and of tiles.
    pub(crate) fn point(&mut self) -> Point {
        let point = Point::new(self.between(-0.2, 1.2) * self.side, self.between(-0.2, 1.2) * self.side);
        self.pick([point, point, point, point.round(), ((point.to_vec2() / 16.0).round() * 16.0).to_point()])
    }

    /// It crosses itself as it may.
    pub(crate) fn path(&mut self, highest_degree: u32) -> BezPath {
        let mut path = BezPath::new();
        for _ in 0..self.rng.u32(1..=2) {
            path.move_to(self.point());
            for _ in 0..self.rng.u32(2..=5) {
                match self.rng.u32(1..=highest_degree) {
                    1 => path.line_to(self.point()),
                    2 => path.quad_to(self.point(), self.point()),
                    _ => path.curve_to(self.point(), self.point(), self.point()),
                }
            }
            if self.rng.bool() {
                path.close_path();
            }
        }
        path
    }

    fn shape(&mut self) -> BezPath {
        let rect = Rect::from_points(self.point(), self.point());
        match self.rng.u32(..5) {
            0 => rect.to_path(0.1),
            1 => RoundedRect::from_rect(rect, self.between(0.0, 9.0)).to_path(0.1),
            2 => Circle::new(self.point(), self.between(0.0, 0.6) * self.side).to_path(0.1),
            _ => self.path(3),
        }
    }

    /// About the middle of the square.
    pub(crate) fn transform(&mut self) -> Affine {
        let scale = Affine::scale_non_uniform(self.between(0.4, 1.6) * self.pick([1.0, -1.0]), self.between(0.4, 1.6));
        let slanted = Affine::rotate(self.between(0.0, 7.0)) * scale * Affine::skew(self.between(-0.5, 0.5), 0.0);
        let middle = Affine::translate((self.side / 2.0, self.side / 2.0));
        middle * self.pick([Affine::IDENTITY, scale, slanted]) * middle.inverse()
    }

    fn color(&mut self) -> Color {
        let alpha = self.rng.u8(..);
        Color::from_rgba8(self.rng.u8(..), self.rng.u8(..), self.rng.u8(..), self.pick([alpha, 255]))
    }

    fn brush(&mut self) -> Brush {
        let radii = [0.3, 0.8].map(|share| (self.between(0.0, share) * self.side) as f32);
        let mut gradient = match self.rng.u32(..7) {
            0 => Gradient::new_linear(self.point(), self.point()),
            1 => Gradient::new_two_point_radial(self.point(), radii[0], self.point(), radii[1]),
            2 => Gradient::new_sweep(self.point(), self.rng.f32(), 2.0 + 4.0 * self.rng.f32()),
            _ => return self.color().into(),
        };
        gradient.interpolation_alpha_space =
            self.pick([InterpolationAlphaSpace::Premultiplied, InterpolationAlphaSpace::Unpremultiplied]);
        let stops = [(0.0, self.color()), (self.rng.f32(), self.color()), (1.0, self.color())];
        gradient.with_stops(stops).with_extend(self.pick([Extend::Pad, Extend::Repeat, Extend::Reflect])).into()
    }

    pub(crate) fn stroke(&mut self) -> Stroke {
        let widest = self.pick([1.5, 6.0, 20.0]);
        Stroke::new(self.between(0.2, widest))
            .with_join(self.pick([Join::Bevel, Join::Miter, Join::Round]))
            .with_start_cap(self.pick([Cap::Butt, Cap::Round, Cap::Square]))
            .with_end_cap(self.pick([Cap::Butt, Cap::Round, Cap::Square]))
            .with_miter_limit(self.between(1.0, 8.0))
    }

    /// Every feature, nested `levels` deep.
    pub(crate) fn scene(&mut self, levels: u32) -> Scene {
        let mut scene = Scene::new();
        self.add_to(&mut scene, levels);
        scene
    }

    fn add_effect(&mut self, scene: &mut Scene, transform: Affine, levels: u32) {
        let rect = Rect::from_points(self.point(), self.point());
        match self.rng.u32(..if levels == 0 { 2 } else { 6 }) {
            0 => {
                let [near, far] = [self.color(), self.color()];
                let brush = image(self.rng.u32(1..300), self.rng.u32(1..300), |x, y| {
                    if (x / 9 + y / 7) % 2 == 0 { near } else { far }.to_rgba8().to_u8_array()
                })
                .with_x_extend(self.pick([Extend::Pad, Extend::Repeat, Extend::Reflect]))
                .with_y_extend(self.pick([Extend::Pad, Extend::Repeat, Extend::Reflect]))
                .with_quality(self.pick([
                    ImageQuality::Low,
                    ImageQuality::Medium,
                    ImageQuality::High,
                ]));
                let placed = self.transform().pre_scale(self.pick([0.2, 1.0, 3.0]));
                scene.fill(Fill::NonZero, transform, &brush, Some(placed), &self.shape());
            }
            1 => {
                _ = scene.draw_box_shadow(
                    transform,
                    rect,
                    self.color(),
                    self.between(0.0, 20.0),
                    self.between(0.0, 9.0),
                )
            }
            2 => {
                let (pattern, placed) =
                    (Pattern::new(self.scene(0), rect), self.transform().pre_scale(self.pick([0.3, 1.0])));
                scene.stroke(&self.stroke(), transform, &pattern, Some(placed), &self.shape());
            }
            3 => {
                let filters =
                    [Filter::blur(self.between(0.0, 9.0)), Filter::drop_shadow((7.0, -4.0), 2.0, self.color())];
                scene.draw_filtered(&self.scene(levels - 1).into(), self.pick(filters), transform);
            }
            kind => {
                let mix = self.pick([Mix::Normal, Mix::Multiply, Mix::Screen, Mix::Darken, Mix::Difference]);
                let compose =
                    self.pick([Compose::SrcOver, Compose::SrcOver, Compose::Xor, Compose::SrcAtop, Compose::DestAtop]);
                scene.push_blend_layer(BlendMode::new(mix, compose), self.rng.f32());
                self.add_to(scene, levels - 1);
                if kind == 5 {
                    scene.push_mask(self.pick([MaskKind::Alpha, MaskKind::Luminance]));
                    self.add_to(scene, 0);
                    scene.pop();
                }
                scene.pop();
            }
        }
    }

    pub(crate) fn add_to(&mut self, scene: &mut Scene, levels: u32) {
        for _ in 0..self.rng.u32(2..=5) {
            let (rule, transform, z) =
                (self.pick([Fill::NonZero, Fill::EvenOdd]), self.transform(), self.pick([0.0, 0.0, 1.0, -2.5]));
            if self.effects && self.rng.u32(..3) == 0 {
                self.add_effect(scene, transform, levels);
                continue;
            }
            let kind = self.rng.u32(..if levels == 0 { 4 } else { 8 });
            match kind {
                0 => _ = scene.fill(rule, transform, &self.brush(), Some(self.transform()), &self.shape()).z(z),
                1 => _ = scene.stroke(&self.stroke(), transform, &self.brush(), None, &self.shape()).z(z),
                2 => {
                    let dashed = self
                        .stroke()
                        .with_dashes(self.between(-9.0, 9.0), [self.between(0.0, 20.0), self.between(3.0, 20.0)]);
                    scene.stroke(&dashed, transform, self.color(), None, &self.shape()).z(z);
                }
                3 => {
                    let geometry = scene.define_fill(rule, &self.shape());
                    scene.draw(geometry, transform, &self.brush(), None).z(z);
                    scene.draw(geometry, self.transform(), self.color(), None);
                }
                4 => {
                    let part = Part::from(self.scene(levels - 1));
                    scene.place(&Scene::new().into(), transform).z(z + 0.5);
                    scene.place(&part, transform).z(z);
                    scene.place(&part, self.transform());
                }
                _ => {
                    if kind == 5 {
                        scene.push_layer(self.rng.f32())
                    } else {
                        scene.push_clip(rule, transform, &self.shape())
                    }
                    .z(z);
                    self.add_to(scene, levels - 1);
                    scene.pop();
                }
            }
        }
    }
}
