//! Scatters the elements of a feature over the square, from a fixed seed.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use fastrand::Rng;
use inkfold::image::{self, RgbaImage};
use inkfold::kurbo::{Affine, BezPath, Circle, CubicBez, Point, Rect, Shape, Stroke, Vec2};
use inkfold::peniko::{
    BlendMode, Color, Compose, Fill, FontData, Gradient, ImageAlphaType, ImageBrush, ImageData, ImageFormat,
    ImageQuality,
};
use inkfold::svg::Paint;
use inkfold::{Glyph, MaskKind};
use skrifa::instance::{LocationRef, Size};
use skrifa::{FontRef, MetadataProvider};
use vello_cpu::ImageSource;
use vello_cpu::filter_effects::{Filter, FilterPrimitive};

use crate::drawing::{Call, Drawing, Ink, SIDE};
use crate::generated::{color, fill};
use crate::rare::Rare;

pub(super) const FONT: &[u8] = epaint_default_fonts::HACK_REGULAR;
pub(super) const SMALL: u32 = 64;
const SQUARE: Rect = Rect::new(0.0, 0.0, SIDE, SIDE);
const FEW: usize = 4;
/// The radius of what is filtered, in its own units. The filter's region reaches 15.
const FILTERED_RADIUS: f64 = 10.0;

/// How much of a feature a large picture holds, so that resvg takes under a second.
#[derive(Clone, Copy)]
pub(super) struct Load {
    many: usize,
    /// Of each of the few, as a share of the side.
    radius: f64,
}

pub(super) const LIGHT: Load = Load { many: 4000, radius: 0.18 };
pub(super) const MEDIUM: Load = Load { many: 1200, radius: 0.12 };
pub(super) const HEAVY: Load = Load { many: 250, radius: 0.06 };

pub(super) struct Sketch {
    pub(super) drawing: Drawing,
    /// The length of a pixel.
    pub(super) pixel: f64,
    /// Of an element, on average.
    pub(super) radius: f64,
    /// One for each element.
    spots: Vec<Circle>,
    rng: Rng,
}

impl Sketch {
    pub(super) fn new(load: Load, side: u32, many: bool) -> Self {
        let (count, pixels): (usize, f64) = match (side <= SMALL, many) {
            (true, false) => (FEW, 14.0),
            (true, true) => (load.many / 8, 6.0),
            (false, false) => (FEW, load.radius * f64::from(side)),
            (false, true) => (load.many, 32.0),
        };
        let (pixel, mut rng): (f64, Rng) = (SIDE / f64::from(side), Rng::with_seed(11));
        let radius: f64 = pixels * pixel;
        let mut within = |low: f64, high: f64| -> f64 { low + (high - low) * rng.f64() };
        let spot =
            |_| Circle::new((within(radius, SIDE - radius), within(radius, SIDE - radius)), radius * within(0.7, 1.3));
        Self { drawing: Drawing::default(), pixel, radius, spots: (0..count).map(spot).collect(), rng }
    }

    fn each<C: IntoIterator<Item: Into<Call>>>(&mut self, mut element: impl FnMut(Circle, &mut Rng) -> C) {
        let calls = self.spots.iter().flat_map(|&spot| element(spot, &mut self.rng));
        self.drawing.calls.extend(calls.map(Into::into));
    }

    /// Puts the spots on whole pixels, for features whose edges resvg rounds to them.
    fn snap(&mut self) {
        let snap = |length: f64| -> f64 { (length / self.pixel).round() * self.pixel };
        for spot in &mut self.spots {
            *spot = Circle::new((snap(spot.center.x), snap(spot.center.y)), snap(spot.radius));
        }
    }

    fn define(&mut self, markup: &str) {
        self.drawing.calls.push(Rare::Svg(format!("<defs>{markup}</defs>")).into());
    }

    pub(super) fn discs(&mut self, alpha: u8) {
        self.each(|spot, rng| [fill(color(rng, alpha), spot)]);
    }

    pub(super) fn depths(&mut self) {
        self.discs(200);
        self.drawing.shuffled = (0..self.spots.len()).map(|index| index..index + 1).collect();
    }

    pub(super) fn gradients(&mut self, gradient: fn(Circle) -> Gradient) {
        self.each(|spot, rng| [shaded(gradient(spot), spot, rng)]);
    }

    pub(super) fn strokes(&mut self, path: fn(Circle, &mut Rng) -> BezPath, pen: Stroke) {
        self.each(|spot, rng| {
            let (paint, path): (Ink, BezPath) = (Ink::Solid(color(rng, 255)), path(spot, rng));
            [Call::Stroke { stroke: pen.clone().into(), transform: Affine::IDENTITY, paint, path }]
        });
    }

    pub(super) fn clips(&mut self, push: fn(Circle) -> Call) {
        self.each(|spot, rng| {
            let [left, right]: [Call; 2] = pair(spot, 200, rng);
            [push(Circle::new(spot.center, 0.7 * spot.radius)), left, right, Call::PopClip]
        });
    }

    pub(super) fn layers(&mut self) {
        self.each(|spot, rng| {
            let [left, right]: [Call; 2] = pair(spot, 255, rng);
            [Call::PushLayer { opacity: 0.6, bounds: spot.bounding_box() }, left, right, Call::PopLayer]
        });
    }

    pub(super) fn blends(&mut self, mode: BlendMode) {
        // Other operators would cut into the background, which not every renderer counts as backdrop.
        let isolates: bool = mode.compose != Compose::SrcOver;
        self.drawing.calls.extend(isolates.then_some(Call::PushLayer { opacity: 1.0, bounds: SQUARE }));
        self.drawing.calls.push(Call::Rect { color: Color::from_rgb8(230, 170, 110), rect: SQUARE });
        self.each(|spot, rng| [Rare::Blended { mode, bounds: spot.bounding_box(), call: fill(color(rng, 160), spot) }]);
        self.drawing.calls.extend(isolates.then_some(Call::PopLayer));
    }

    /// One mask over all the elements.
    pub(super) fn mask(&mut self, kind: MaskKind) {
        let (content, mask) = self.spots.iter().map(|&spot| pair(spot, 200, &mut self.rng).into()).unzip();
        self.drawing.calls.push(Rare::Masked { kind, bounds: SQUARE, content, mask }.into());
    }

    pub(super) fn masks(&mut self) {
        self.each(|spot, rng| {
            let [content, mask]: [Vec<Call>; 2] = pair(spot, 200, rng).map(|call| vec![call]);
            [Rare::Masked { kind: MaskKind::Alpha, bounds: spot.bounding_box(), content, mask }]
        });
    }

    /// The tile has whole pixels, since resvg rounds it to them.
    pub(super) fn patterns(&mut self) {
        let side: f64 = (self.radius / self.pixel / 2.0).round().max(8.0) * self.pixel;
        self.define(&format!(
            r#"<pattern id="pattern" patternUnits="userSpaceOnUse" width="{side}" height="{side}" viewBox="0 0 8 8">
            <rect width="8" height="4" fill="gold"/><circle cx="4" cy="4" r="3" fill="teal"/></pattern>"#
        ));
        self.each(|Circle { center: Point { x, y }, radius }, _| {
            [Rare::Svg(format!(r#"<circle cx="{x}" cy="{y}" r="{radius}" fill="url(#pattern)"/>"#))]
        });
    }

    /// A smooth image, which aliasing does not change much. Each of its pixels becomes about `zoom` wide.
    fn define_image(&mut self, quality: ImageQuality, zoom: f64) -> ImageBrush {
        let side: u32 = (2.0 * self.radius / self.pixel / zoom).ceil() as u32;
        let wave = |at: u32| -> u8 { (127.0 + 120.0 * (5.0 * at as f32 / side as f32).sin()) as u8 };
        let picture = RgbaImage::from_fn(side, side, |x, y| [wave(x), wave(y), wave((x + y) / 2), 255].into());
        let mut png: Cursor<Vec<u8>> = Cursor::default();
        picture.write_to(&mut png, image::ImageFormat::Png).expect("memory takes any PNG");
        let rendering: &str = match quality {
            ImageQuality::Low => "pixelated",
            ImageQuality::Medium => "smooth",
            ImageQuality::High => "high-quality",
        };
        self.define(&format!(
            r#"<image id="image" width="{side}" height="{side}" style="image-rendering:{rendering}"
            href="data:image/png;base64,{}"/>"#,
            BASE64_STANDARD.encode(png.get_ref()),
        ));
        let (data, format, alpha_type) = (picture.into_raw().into(), ImageFormat::Rgba8, ImageAlphaType::Alpha);
        ImageBrush::new(ImageData { data, format, alpha_type, width: side, height: side }).with_quality(quality)
    }

    pub(super) fn images(&mut self, quality: ImageQuality, zoom: f64, angle: f64) {
        let brush: ImageBrush = self.define_image(quality, zoom);
        let sparse =
            vello_cpu::Image { image: ImageSource::from_peniko_image_data(&brush.image), sampler: brush.sampler };
        self.snap();
        let half: f64 = f64::from(brush.image.width) / 2.0;
        self.each(|spot, _| {
            let centred: Affine = Affine::translate((-half, -half)).then_scale(spot.radius / half).then_rotate(angle);
            let transform: Affine = centred.then_translate(spot.center.to_vec2());
            [Rare::Image { brush: brush.clone(), sparse: sparse.clone(), transform }]
        });
    }

    pub(super) fn shadows(&mut self) {
        self.each(|Circle { center, radius }, rng| {
            let rect = Rect::from_center_size(center, (2.0 * radius, 1.5 * radius));
            [Rare::Shadow { rect, radius: radius / 4.0, sigma: radius / 6.0, color: color(rng, 160) }]
        });
    }

    /// The font has one advance and no kerning, so this is the layout that usvg makes.
    pub(super) fn text(&mut self) {
        let (font, face) = (FontData::new(FONT.to_vec().into(), 0), FontRef::new(FONT).expect("the font is sound"));
        let size: f32 = (self.radius / 2.0).max(8.0 * self.pixel) as f32;
        let id = |letter: char| face.charmap().map(letter).unwrap_or_default();
        let advance: f32 =
            face.glyph_metrics(Size::new(size), LocationRef::default()).advance_width(id('a')).unwrap_or(size);
        self.each(|Circle { center, radius }, rng| {
            let text: String = (0..10).map(|_| rng.alphanumeric()).collect();
            let (left, y): (f32, f32) = ((center.x - radius) as f32, center.y as f32);
            let glyph = |(index, letter)| Glyph { id: id(letter).to_u32(), x: left + advance * index as f32, y };
            let glyphs: Vec<Glyph> = text.char_indices().map(glyph).collect();
            [Rare::Text { text, font: font.clone(), size, color: color(rng, 255), glyphs }]
        });
    }

    /// The length of a filter's unit. Five of them are whole pixels.
    pub(super) fn filter_scale(&self) -> f64 {
        (self.radius / self.pixel / 2.0).round() * 2.0 * self.pixel / FILTERED_RADIUS
    }

    /// `sparse` is `primitives` for vello_cpu, which has only sRGB. The others keep SVG's default.
    pub(super) fn filters(&mut self, primitives: &str, sparse: Option<FilterPrimitive>) {
        let space: &str = if sparse.is_some() { "sRGB" } else { "linearRGB" };
        self.define(&format!(
            r#"<filter id="filter" filterUnits="userSpaceOnUse" x="-15" y="-15" width="30" height="30"
            color-interpolation-filters="{space}">{primitives}</filter>"#
        ));
        let sparse: Option<(Filter, Option<BezPath>)> = sparse.map(|primitive| {
            // It has no subregions, and only a flood needs one.
            let floods: bool = matches!(primitive, FilterPrimitive::Flood { .. });
            (Filter::from_primitive(primitive), floods.then(|| Rect::new(-5.0, -5.0, 5.0, 5.0).to_path(0.1)))
        });
        self.snap();
        let (scale, disc) = (Affine::scale(self.filter_scale()), Circle::new(Point::ZERO, FILTERED_RADIUS));
        self.each(|spot, rng| {
            let call: Call = shaded(Gradient::new_linear((-8.0, -6.0), (8.0, 6.0)), disc, rng);
            [Rare::Filtered { transform: scale.then_translate(spot.center.to_vec2()), sparse: sparse.clone(), call }]
        });
    }

    pub(super) fn filter_images(&mut self) {
        self.define(r#"<circle id="badge" cx="12" cy="12" r="10" fill="teal"/>"#);
        self.filters(r##"<feImage href="#badge"/>"##, None);
    }
}

fn shaded(gradient: Gradient, disc: Circle, rng: &mut Rng) -> Call {
    let brush = gradient.with_stops([(); 3].map(|()| color(rng, 255))).into();
    let paint = Ink::Other(Paint { brush, transform: None }.into());
    Call::Fill { rule: Fill::NonZero, transform: Affine::IDENTITY, paint, path: disc.to_path(disc.radius / 1000.0) }
}

/// Two discs that overlap, within the spot's box.
fn pair(spot: Circle, alpha: u8, rng: &mut Rng) -> [Call; 2] {
    let disc = |shift: f64| Circle::new(spot.center + Vec2::splat(shift * spot.radius), 0.75 * spot.radius);
    [-0.2, 0.2].map(|shift| fill(color(rng, alpha), disc(shift)))
}

/// From a space in which the spot is the unit circle, turned at random.
fn placed(spot: Circle, rng: &mut Rng) -> Affine {
    Affine::rotate(rng.f64() * std::f64::consts::TAU).then_scale(spot.radius).then_translate(spot.center.to_vec2())
}

pub(super) fn curve(spot: Circle, rng: &mut Rng) -> BezPath {
    let bend: f64 = 0.5 + rng.f64();
    placed(spot, rng) * CubicBez::new((-1.0, 0.0), (-0.3, -bend), (0.3, bend), (1.0, 0.0)).to_path(0.1)
}

pub(super) fn zigzag(spot: Circle, rng: &mut Rng) -> BezPath {
    let mut path = BezPath::new();
    path.move_to((-1.0, -0.3));
    (1..=6).for_each(|step| path.line_to((f64::from(step) / 3.0 - 1.0, if step % 2 == 0 { -0.3 } else { 0.3 })));
    placed(spot, rng) * path
}

pub(super) fn spokes(spot: Circle, rng: &mut Rng) -> BezPath {
    let mut path = BezPath::new();
    for spoke in (0..4).map(|quarter| Vec2::from_angle(f64::from(quarter) * std::f64::consts::FRAC_PI_2)) {
        path.move_to((spoke * 0.4).to_point());
        path.line_to(spoke.to_point());
    }
    placed(spot, rng) * path
}
