//! The generated scenes, from a fixed seed.

use fastrand::Rng;
use inkfold::kurbo::{Affine, BezPath, Circle, CubicBez, Ellipse, Point, Rect, RoundedRect, Shape, Stroke, Vec2};
use inkfold::peniko::{Color, Fill, Gradient};
use inkfold::svg::Paint;

use crate::drawing::{Call, Drawing, Ink, SIDE};

pub(crate) const DEFAULTS: [&str; 7] =
    ["circles-10000", "circles-100000", "cards-1000", "cards-20000", "depth-20000", "nest-16", "screen"];

/// `screen`, or `circles`, `cards`, `depth`, `nest`, `curves` or `panels` with a dash and any count.
pub(crate) fn by_name(name: &str) -> Option<Drawing> {
    let (mut drawing, mut rng) = (Drawing { name: name.to_owned(), ..Drawing::default() }, Rng::with_seed(7));
    match name.split_once('-').map(|(kind, count)| (kind, count.parse::<usize>())) {
        None if name == "screen" => screen(&mut drawing, &mut rng),
        Some(("circles", Ok(count))) => circles(&mut drawing, &mut rng, count),
        Some(("cards", Ok(count))) => cards(&mut drawing, &mut rng, count),
        Some(("depth", Ok(count))) => {
            cards(&mut drawing, &mut rng, count);
            drawing.shuffled = (0..count).map(|card| 4 * card..4 * card + 4).collect();
        }
        Some(("nest", Ok(count))) => nest(&mut drawing, &mut rng, count),
        Some(("curves", Ok(count))) => curves(&mut drawing, &mut rng, count),
        Some(("panels", Ok(count))) => panels(&mut drawing, &mut rng, count),
        _ => return None,
    }
    Some(drawing)
}

pub(crate) fn color(rng: &mut Rng, alpha: u8) -> Color {
    Color::from_rgba8(rng.u8(..), rng.u8(..), rng.u8(..), alpha)
}

fn point(rng: &mut Rng) -> Point {
    Point::new(rng.f64() * SIDE, rng.f64() * SIDE)
}

pub(crate) fn fill(color: Color, shape: impl Shape) -> Call {
    Call::Fill { rule: Fill::NonZero, transform: Affine::IDENTITY, paint: Ink::Solid(color), path: shape.to_path(0.1) }
}

pub(crate) fn clip(shape: impl Shape) -> Call {
    Call::PushClip { rule: Fill::NonZero, transform: Affine::IDENTITY, path: shape.to_path(0.1) }
}

fn circles(drawing: &mut Drawing, rng: &mut Rng, count: usize) {
    drawing.calls.extend((0..count).map(|_| fill(color(rng, 128), Circle::new(point(rng), 2.0 + 6.0 * rng.f64()))));
}

/// A rounded clip that holds a body and a round badge across its corner.
fn cards(drawing: &mut Drawing, rng: &mut Rng, count: usize) {
    for _ in 0..count {
        let card = Rect::from_center_size(point(rng), (40.0 + 40.0 * rng.f64(), 28.0 + 24.0 * rng.f64()));
        drawing.calls.extend([
            clip(RoundedRect::from_rect(card, 8.0)),
            Call::Rect { color: color(rng, 255), rect: card.inflate(2.0, 2.0) },
            fill(color(rng, 200), Circle::new(card.origin() + Vec2::new(6.0, 6.0), 16.0)),
            Call::PopClip,
        ]);
    }
}

fn nest(drawing: &mut Drawing, rng: &mut Rng, count: usize) {
    for level in 0..count {
        let share: f64 = level as f64 / count as f64;
        let radius: f64 = SIDE * 0.5 * (1.0 - 0.9 * share);
        drawing.calls.push(clip(Ellipse::new((SIDE / 2.0, SIDE / 2.0), (radius, radius * 0.85), share * 6.0)));
        drawing.calls.push(Call::Rect { color: color(rng, 160), rect: Rect::new(0.0, 0.0, SIDE, SIDE) });
    }
    drawing.calls.extend((0..count).map(|_| Call::PopClip));
}

/// Long stroked cubics, like the edges of a graph.
fn curves(drawing: &mut Drawing, rng: &mut Rng, count: usize) {
    for _ in 0..count {
        let start: Point = point(rng);
        let [a, b, c]: [Point; 3] = [0.1, 0.2, 0.3].map(|share| start.lerp(point(rng), share));
        let (stroke, path) = (Stroke::new(0.5 + 4.0 * rng.f64()).into(), CubicBez::new(start, a, b, c).to_path(0.1));
        drawing.calls.push(Call::Stroke {
            stroke,
            transform: Affine::IDENTITY,
            paint: Ink::Solid(color(rng, 200)),
            path,
        });
    }
}

/// Turned, rounded rectangles with gradients, each in a layer.
fn panels(drawing: &mut Drawing, rng: &mut Rng, count: usize) {
    for _ in 0..count {
        let transform: Affine = Affine::rotate(rng.f64()).with_translation(point(rng).to_vec2());
        let panel = RoundedRect::new(0.0, 0.0, 60.0 + 200.0 * rng.f64(), 40.0 + 100.0 * rng.f64(), 12.0);
        let brush =
            Gradient::new_linear((0.0, 0.0), (200.0, 80.0)).with_stops([color(rng, 255), color(rng, 255)]).into();
        let paint = Ink::Other(Paint { brush, transform: None }.into());
        drawing.calls.extend([
            Call::PushLayer { opacity: 0.8, bounds: transform.transform_rect_bbox(panel.rect()).inflate(2.0, 2.0) },
            Call::Fill { rule: Fill::NonZero, transform, paint, path: panel.to_path(0.1) },
            Call::PopLayer,
        ]);
    }
}

/// Four scrolling panes of striped rows with buttons, and 10,000 glyphs.
fn screen(drawing: &mut Drawing, rng: &mut Rng) {
    drawing.outlines = (0..64).map(|_| glyph(rng)).collect();
    drawing.calls.push(Call::Rect { color: Color::from_rgb8(235, 236, 240), rect: Rect::new(0.0, 0.0, SIDE, SIDE) });
    for pane in 0..4 {
        let frame = Rect::from_origin_size((12.0 + 396.0 * f64::from(pane), 12.0), (386.0, SIDE - 24.0));
        drawing.calls.push(clip(frame));
        for row in 0..50 {
            let stripe =
                Rect::from_origin_size((frame.x0, frame.y0 + 32.0 * f64::from(row) - 10.0), (frame.width(), 31.0));
            drawing.calls.push(Call::Rect { color: Color::from_rgb8(255, 255, 255 - 12 * (row % 2)), rect: stripe });
            let button = Rect::from_origin_size(stripe.origin() + Vec2::new(4.0, 6.0), (20.0, 20.0));
            drawing.calls.push(fill(color(rng, 255), RoundedRect::from_rect(button, 4.0)));
            for column in 0..50 {
                let transform = Affine::translate((stripe.x0 + 28.0 + 7.1 * f64::from(column), stripe.y0 + 16.0));
                drawing.calls.push(Call::Glyph {
                    outline: rng.usize(..64),
                    transform,
                    color: Color::from_rgb8(20, 22, 30),
                });
            }
        }
        drawing.calls.push(Call::PopClip);
    }
}

/// About a letter's worth of outline at 13 px: two contours of eight quadratics, one within the other.
fn glyph(rng: &mut Rng) -> BezPath {
    let radii: Vec<f64> = (0..8).map(|_| 0.75 + 0.25 * rng.f64()).collect();
    let mut path = BezPath::new();
    for (size, turn) in [(1.0, 1.0), (0.62, -1.0)] {
        let control = |index: usize| -> Point {
            let spoke: Vec2 =
                Vec2::from_angle(turn * index as f64 * std::f64::consts::FRAC_PI_4) * radii[index % 8] * size;
            Point::new(spoke.x * 3.6, spoke.y * 5.4)
        };
        path.move_to(control(0).midpoint(control(1)));
        (1..=8).for_each(|index| path.quad_to(control(index), control(index % 8).midpoint(control(index % 8 + 1))));
        path.close_path();
    }
    path
}
