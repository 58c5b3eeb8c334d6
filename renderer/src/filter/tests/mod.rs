//! Filters against mathematics, on content that is a function of position.

mod blending;
mod formulas;
mod plans;

use fearless_simd::Level;
use inkfold_encoding::filter::{
    Channel, ColorMatrix, ColorSpace, EdgeMode, Effect, Filter, Input, Kernel, Light, Lighting, Noise, Primitive,
    Reflection, Transfer,
};
use inkfold_encoding::kurbo::{Affine, Circle, Point, Rect, Vec2};
use inkfold_encoding::peniko::{self, BlendMode, Color, Compose, Mix};
use inkfold_encoding::{Part, Scene};

use super::{FilterPlan, PixelRect, Pixmap, run};

pub(crate) const CONTENT: Rect = Rect::new(-20.0, 6.0, 50.0, 41.0);
pub(crate) const WHOLE: PixelRect = PixelRect { min: [0, 0], max: [77, 53] };
const SOURCE: Input = Input::Source;
const WHITE: u32 = u32::MAX;

/// A valid premultiplied colour that looks random. A quarter are opaque, and some transparent.
fn speck(x: i64, y: i64) -> u32 {
    let seed = (x.wrapping_mul(0x1f12_3bb5) ^ y.wrapping_mul(0x5851_f42d_4c95)).wrapping_mul(0x2545_f491_4f6c_dd1d);
    let [_, _, _, kind, red, green, blue, alpha] = seed.to_le_bytes();
    let alpha = [255, alpha, alpha, alpha / 128 * (alpha % 3)][usize::from(kind >> 6)];
    let level = |level: u8| ((u32::from(level) * (u32::from(alpha) + 1)) >> 8) as u8;
    u32::from_le_bytes([level(red), level(green), level(blue), alpha])
}

/// Each source, with `color` sampled at the centres of its pixels.
fn sources_of(plan: &FilterPlan, color: impl Fn(Point) -> u32) -> Vec<Pixmap> {
    let pixmap = |source: &super::plan::Source| {
        let (PixelRect { min, max }, back) = (source.rect, source.transform.inverse());
        let centres = (min[1]..max[1]).flat_map(|y| (min[0]..max[0]).map(move |x| Point::new(x.into(), y.into())));
        let pixels = centres.map(|corner| color(back * (corner + Vec2::splat(0.5)))).collect();
        Pixmap { width: source.rect.width(), height: source.rect.height(), pixels }
    };
    plan.sources.iter().map(pixmap).collect()
}

fn specks(at: Point) -> u32 {
    if CONTENT.contains(at) { speck(at.x.floor() as i64, at.y.floor() as i64) } else { 0 }
}

pub(crate) fn sources(plan: &FilterPlan) -> Vec<Pixmap> {
    sources_of(plan, specks)
}

pub(crate) fn render(plan: &FilterPlan, sources: Vec<Pixmap>) -> Pixmap {
    run(plan, sources, Level::new(), &inkfold_encoding::threads::Threads::CallerAlone, &Default::default()).unwrap()
}

/// The pixels of `wanted`, each taken from the nearest of the result.
fn picture(filter: &Filter, view: Affine, content: Rect, wanted: PixelRect, color: impl Fn(Point) -> u32) -> Vec<u32> {
    let Some(plan) = FilterPlan::new(filter, view, content, wanted).unwrap() else {
        return vec![0; wanted.area() as usize];
    };
    assert!(plan.surfaces().map(PixelRect::area).sum::<u64>() < 20_000_000, "{plan:?}");
    let (result, back) = (
        render(&plan, sources_of(&plan, color)),
        plan.upright_to_image.pre_translate(plan.result.to_rect().origin().to_vec2()).inverse(),
    );
    let pixel = |x: i32, y: i32| {
        let at = (back * Point::new(f64::from(x) + 0.5, f64::from(y) + 0.5)).floor();
        let inside = Rect::new(0.0, 0.0, result.width.into(), result.height.into()).contains(at);
        if inside { result.pixels[at.y as usize * result.width as usize + at.x as usize] } else { 0 }
    };
    (wanted.min[1]..wanted.max[1]).flat_map(|y| (wanted.min[0]..wanted.max[0]).map(move |x| pixel(x, y))).collect()
}

/// The filtered colour of content that is all `color`.
fn flat(filter: &Filter, color: [u8; 4]) -> [u8; 4] {
    let wanted = PixelRect { min: [3, 3], max: [4, 4] };
    let everywhere = Rect::new(-1e9, -1e9, 1e9, 1e9);
    picture(filter, Affine::IDENTITY, everywhere, wanted, |_| u32::from_le_bytes(color))[0].to_le_bytes()
}

fn single(effect: Effect, space: ColorSpace) -> Filter {
    let mut filter = Filter::new(Some(Rect::new(-9.5, 2.0, 70.0, 50.25)));
    filter.push(Primitive { effect, subregion: None, space });
    filter
}

pub(crate) fn blend_modes() -> impl Iterator<Item = BlendMode> {
    use {Compose::*, Mix::*};
    let composes = [Clear, Copy, Dest, SrcOver, DestOver, SrcIn, DestIn, SrcOut, DestOut, SrcAtop, DestAtop, Xor];
    let separable = [Normal, Multiply, Screen, Overlay, Darken, Lighten, ColorDodge, ColorBurn, HardLight, SoftLight];
    let mixes = separable.into_iter().chain([Difference, Exclusion, Hue, Saturation, Mix::Color, Luminosity]);
    mixes.flat_map(move |mix| composes.into_iter().chain([Plus, PlusLighter]).map(move |how| BlendMode::new(mix, how)))
}

pub(crate) fn native_filters() -> Vec<Filter> {
    let tint = Color::from_rgba8(200, 90, 20, 180);
    let mut scene = Scene::new();
    scene.fill(peniko::Fill::NonZero, Affine::IDENTITY, tint, None, &Circle::new((10.0, 10.0), 30.0));
    let blurs = [(0.4, 0.0), (1.0, 5.9), (6.1, 2.0), (13.0, 25.0), (0.0, 90.0), (500.0, 1.0)];
    let blurs = blurs.map(|sigma| Effect::Blur { input: SOURCE, sigma: sigma.into() });
    let others = [
        Effect::DropShadow { input: SOURCE, offset: Vec2::new(12.0, -3.0), sigma: Vec2::splat(7.0), color: tint },
        Effect::Offset { input: Input::SourceAlpha, offset: Vec2::new(25.0, 4.4) },
        Effect::Flood(tint),
        Effect::ColorMatrix { input: SOURCE, matrix: ColorMatrix::hue_rotate(2.0) },
        Effect::ColorMatrix { input: SOURCE, matrix: ColorMatrix([[-1e9, 3e8, 0.0, 7.0, 0.3]; 4]) },
        Effect::Arithmetic { inputs: [SOURCE, Input::SourceAlpha], k: [0.7, 1.5, -0.6, 0.1] },
        Effect::Merge(vec![SOURCE, Input::SourceAlpha, SOURCE]),
        Effect::Image { part: Part::from(scene), transform: Affine::translate((20.0, 0.0)) },
    ];
    let in_both = |effect: Effect| [single(effect.clone(), ColorSpace::Srgb), single(effect, ColorSpace::LinearRgb)];
    let mut filters: Vec<Filter> = blurs.into_iter().chain(others).flat_map(in_both).collect();
    let offset = |x: f64| Filter::from(Effect::Offset { input: SOURCE, offset: Vec2::new(x, 0.0) });
    filters.push(offset(-1000.0).then(Filter::blur(7.0)).then(offset(1010.0)));
    filters.push(filters[5].clone().then(Filter::drop_shadow((3.0, 3.0), 50.0, tint)));
    filters
}

fn rare_filters() -> Vec<Filter> {
    let weights = vec![0.3, -0.2, 0.1, 0.4, 0.2, 0.1, 0.0, 0.1];
    let convolve =
        |edges| Effect::Convolve { input: SOURCE, kernel: Kernel { edges, ..Kernel::new([4, 2], weights.clone()) } };
    let light = Light::Spot { position: [30.3, 20.1, 25.0], target: [20.0, 30.0, 0.0], focus: 2.0, cone: Some(0.7) };
    let reflection = Reflection::Specular { shininess: 3.0 };
    let lighting = Lighting { light, color: Color::WHITE, height: 2.0, reflection, strength: 1.5 };
    let steps = Transfer::Discrete(vec![0.2, 0.9, 0.5]);
    let effects = [
        Effect::Transfer { input: SOURCE, functions: Box::new(std::array::from_fn(|_| steps.clone())) },
        Effect::Erode { input: SOURCE, radius: Vec2::new(1.0, 0.0) },
        Effect::Dilate { input: SOURCE, radius: Vec2::new(2.0, 5.0) },
        Effect::Displace { input: SOURCE, map: SOURCE, scale: 17.0, channels: [Channel::Red, Channel::Alpha] },
        Effect::Lighting { input: SOURCE, lighting },
        Effect::Noise(Noise { frequency: Vec2::splat(0.07), octaves: 2, seed: 5, fractal: true, stitched: true }),
    ];
    let edges = [EdgeMode::Transparent, EdgeMode::Pad, EdgeMode::Repeat, EdgeMode::Reflect];
    let all = effects.into_iter().chain(edges.map(convolve));
    all.map(|effect| single(effect, ColorSpace::LinearRgb)).chain([tiled(Rect::new(3.0, 10.0, 14.0, 17.0))]).collect()
}

fn tiled(cell: Rect) -> Filter {
    let mut filter = Filter::new(None);
    let cell = filter.push(Primitive { subregion: Some(cell), ..Effect::Merge(vec![SOURCE]).into() });
    filter.push(Effect::Tile(cell));
    filter
}
