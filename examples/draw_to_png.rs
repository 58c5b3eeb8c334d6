//! Draws a fan of cards, one part placed seven times with the middle one in front, into `cards.png`.

use std::fs::File;

use inkfold::kurbo::{Affine, Circle, RoundedRect, Stroke};
use inkfold::peniko::color::palette::css;
use inkfold::peniko::{Fill, Gradient};
use inkfold::{Backend, Part, RenderError, RenderParams, Renderer, Scene};

fn card() -> Part {
    let outline = RoundedRect::new(-70.0, -320.0, 70.0, -110.0, 14.0);
    let sky = Gradient::new_linear((0.0, -320.0), (0.0, -110.0)).with_stops([css::MIDNIGHT_BLUE, css::CORAL]);
    let mut scene = Scene::new();
    scene.push_clip(Fill::NonZero, Affine::IDENTITY, &outline);
    scene.fill(Fill::NonZero, Affine::IDENTITY, &sky, None, &outline);
    scene.fill(Fill::NonZero, Affine::IDENTITY, css::GOLD, None, &Circle::new((30.0, -120.0), 55.0));
    scene.pop();
    scene.stroke(&Stroke::new(4.0), Affine::IDENTITY, css::IVORY, None, &outline);
    scene.into()
}

fn main() -> Result<(), RenderError> {
    let (card, mut scene): (Part, Scene) = (card(), Scene::new());
    for place in -3..=3_i16 {
        let turn: Affine = Affine::rotate(f64::from(place) * 0.25).then_translate((320.0, 360.0).into());
        scene.place(&card, turn).z(-f32::from(place.abs()));
    }
    let params: RenderParams = RenderParams::new(640, 360).with_background(css::DARK_SLATE_GRAY);
    Renderer::new(Backend::Auto)?.write_png(&scene, &params, File::create("cards.png")?)
}
