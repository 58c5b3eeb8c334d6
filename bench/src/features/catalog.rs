//! Every feature, described once.

use std::f32::consts::TAU;

use inkfold::MaskKind;
use inkfold::kurbo::{Cap, Circle, Join, Shape, Stroke, Vec2};
use inkfold::peniko::{Color, Compose, Gradient, ImageQuality, Mix};
use vello_cpu::filter_effects::{EdgeMode, FilterPrimitive};

use self::Field::{All, Golden, NoSvg, NoVello, Picking, SvgOnly};
use super::sketch::{HEAVY, LIGHT, Load, MEDIUM, Sketch, curve, spokes, zigzag};
use crate::generated::clip;
use crate::rare::Rare;

/// Who takes part, and in what.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Field {
    /// Vello, vello_cpu and resvg.
    All,
    NoSvg,
    /// A filter that vello_cpu has, which it runs only on one thread.
    NoVello,
    SvgOnly,
    /// Nothing is drawn.
    Picking,
    /// The picture is compared with a stored one.
    Golden,
}

/// A name, who takes part, how much is drawn, and how.
pub(super) struct Feature(pub(super) &'static str, pub(super) Field, pub(super) Load, pub(super) fn(&mut Sketch));

#[rustfmt::skip]
pub(super) const FEATURES: &[Feature] = &[
    Feature("paint-solid", All, LIGHT, |s| s.discs(255)),
    Feature("paint-translucent", All, LIGHT, |s| s.discs(128)),
    Feature("paint-linear", All, MEDIUM, |s| s.gradients(|at| Gradient::new_linear(at.center - aside(at), at.center + aside(at)))),
    Feature("paint-radial", All, MEDIUM, |s| s.gradients(|at| Gradient::new_radial(at.center, at.radius as f32))),
    Feature("paint-two-point", All, MEDIUM, |s| s.gradients(two_point)),
    Feature("paint-sweep", NoSvg, MEDIUM, |s| s.gradients(|at| Gradient::new_sweep(at.center, 0.0, TAU))),
    Feature("stroke-thin", All, LIGHT, |s| s.strokes(curve, pen(s.pixel / 2.0))),
    Feature("stroke-wide", All, LIGHT, |s| s.strokes(curve, pen(s.radius / 2.0))),
    Feature("join-miter", All, LIGHT, |s| s.strokes(zigzag, pen(s.radius / 4.0).with_join(Join::Miter))),
    Feature("join-round", All, LIGHT, |s| s.strokes(zigzag, pen(s.radius / 4.0).with_join(Join::Round))),
    Feature("join-bevel", All, LIGHT, |s| s.strokes(zigzag, pen(s.radius / 4.0).with_join(Join::Bevel))),
    Feature("cap-butt", All, LIGHT, |s| s.strokes(spokes, pen(s.radius / 4.0).with_caps(Cap::Butt))),
    Feature("cap-round", All, LIGHT, |s| s.strokes(spokes, pen(s.radius / 4.0).with_caps(Cap::Round))),
    Feature("cap-square", All, LIGHT, |s| s.strokes(spokes, pen(s.radius / 4.0).with_caps(Cap::Square))),
    Feature("dashes", All, LIGHT, |s| s.strokes(curve, pen(2.0 * s.pixel).with_dashes(0.0, [5.0 * s.pixel, 3.0 * s.pixel]))),
    Feature("clip-rect", All, MEDIUM, |s| s.clips(|at| Rare::PushRectClip(at.bounding_box()).into())),
    Feature("clip-path", All, MEDIUM, |s| s.clips(clip)),
    Feature("opacity", All, MEDIUM, Sketch::layers),
    Feature("blend-multiply", All, MEDIUM, |s| s.blends(Mix::Multiply.into())),
    Feature("blend-hue", All, MEDIUM, |s| s.blends(Mix::Hue.into())),
    Feature("blend-xor", NoSvg, MEDIUM, |s| s.blends(Compose::Xor.into())),
    Feature("mask-alpha", All, MEDIUM, |s| s.mask(MaskKind::Alpha)),
    Feature("mask-luminance", All, MEDIUM, |s| s.mask(MaskKind::Luminance)),
    Feature("mask-each", All, MEDIUM, Sketch::masks),
    Feature("pattern", SvgOnly, MEDIUM, Sketch::patterns),
    Feature("image-nearest", All, MEDIUM, |s| s.images(ImageQuality::Low, 2.5, 0.0)),
    Feature("image-bilinear", All, MEDIUM, |s| s.images(ImageQuality::Medium, 2.5, 0.0)),
    Feature("image-bicubic", All, MEDIUM, |s| s.images(ImageQuality::High, 2.5, 0.0)),
    Feature("image-reduced", All, HEAVY, |s| s.images(ImageQuality::Medium, 0.3, 0.0)),
    Feature("image-rotated", All, MEDIUM, |s| s.images(ImageQuality::Medium, 1.5, 0.5)),
    Feature("box-shadow", All, HEAVY, Sketch::shadows),
    Feature("glyphs", All, MEDIUM, Sketch::text),
    Feature("depth", NoSvg, LIGHT, Sketch::depths),
    Feature("picking", Picking, LIGHT, |s| s.discs(255)),
    Feature("golden", Golden, LIGHT, |s| s.discs(128)),
    Feature("filter-blur", NoVello, HEAVY, |s| s.filters(r#"<feGaussianBlur stdDeviation="1.3"/>"#, Some(BLUR))),
    Feature("filter-drop-shadow", NoVello, HEAVY, |s| s.filters(r#"<feDropShadow dx="1" dy="1" stdDeviation="1"/>"#, Some(SHADOW))),
    Feature("filter-offset", NoVello, HEAVY, |s| s.filters(r#"<feOffset dx="3" dy="2"/>"#, Some(OFFSET))),
    Feature("filter-flood", NoVello, HEAVY, |s| s.filters(r#"<feFlood x="-5" y="-5" width="10" height="10"/>"#, Some(FLOOD))),
    Feature("filter-blend", SvgOnly, HEAVY, |s| s.filters(r#"<feBlend in2="SourceGraphic" mode="multiply"/>"#, None)),
    Feature("filter-color-matrix", SvgOnly, HEAVY, |s| s.filters(r#"<feColorMatrix type="hueRotate" values="70"/>"#, None)),
    Feature("filter-component-transfer", SvgOnly, HEAVY, |s| s.filters(TRANSFER, None)),
    Feature("filter-composite", SvgOnly, HEAVY, |s| s.filters(COMPOSITE, None)),
    Feature("filter-convolve-matrix", SvgOnly, HEAVY, |s| s.filters(r#"<feConvolveMatrix kernelMatrix="1 2 1 2 4 2 1 2 1"/>"#, None)),
    Feature("filter-diffuse-lighting", SvgOnly, HEAVY, |s| s.filters(DIFFUSE, None)),
    Feature("filter-displacement-map", SvgOnly, HEAVY, |s| s.filters(DISPLACEMENT, None)),
    Feature("filter-image", SvgOnly, HEAVY, Sketch::filter_images),
    Feature("filter-merge", SvgOnly, HEAVY, |s| s.filters(MERGE, None)),
    Feature("filter-morphology", SvgOnly, HEAVY, morphology),
    Feature("filter-specular-lighting", SvgOnly, HEAVY, |s| s.filters(SPECULAR, None)),
    Feature("filter-tile", SvgOnly, HEAVY, |s| s.filters(r#"<feOffset x="-5" y="-5" width="10" height="10"/><feTile/>"#, None)),
    Feature("filter-turbulence", SvgOnly, HEAVY, |s| s.filters(r#"<feTurbulence baseFrequency="0.05" numOctaves="2"/>"#, None)),
];

const BLUR: FilterPrimitive =
    FilterPrimitive::GaussianBlur { std_deviation_x: 1.3, std_deviation_y: 1.3, edge_mode: EdgeMode::None };
const SHADOW: FilterPrimitive = FilterPrimitive::DropShadow {
    dx: 1.0,
    dy: 1.0,
    std_deviation: 1.0,
    color: Color::BLACK,
    edge_mode: EdgeMode::None,
};
const OFFSET: FilterPrimitive = FilterPrimitive::Offset { dx: 3.0, dy: 2.0 };
const FLOOD: FilterPrimitive = FilterPrimitive::Flood { color: Color::BLACK };

const TRANSFER: &str = r#"<feComponentTransfer><feFuncR type="gamma" exponent="2"/>
    <feFuncG type="table" tableValues="1 0.4 0.2"/><feFuncB type="linear" slope="0.5"/></feComponentTransfer>"#;
const COMPOSITE: &str = r#"<feComposite in2="SourceAlpha" operator="arithmetic" k1="0.2" k2="0.5" k3="0.3"/>"#;
/// The relief is all but flat, since resvg scales its height with the view and inkfold does not.
const DIFFUSE: &str = r#"<feDiffuseLighting surfaceScale="0.005">
    <feDistantLight azimuth="40" elevation="50"/></feDiffuseLighting>"#;
const SPECULAR: &str = r#"<feSpecularLighting surfaceScale="0.005" specularExponent="8" lighting-color="teal">
    <fePointLight x="-5" y="-5" z="20"/></feSpecularLighting>"#;
const DISPLACEMENT: &str =
    r#"<feDisplacementMap in2="SourceGraphic" scale="3" xChannelSelector="R" yChannelSelector="G"/>"#;
const MERGE: &str = r#"<feMerge><feMergeNode in="SourceAlpha"/><feMergeNode in="SourceGraphic"/></feMerge>"#;

fn aside(disc: Circle) -> Vec2 {
    Vec2::new(0.8, 0.6) * disc.radius
}

fn two_point(disc: Circle) -> Gradient {
    let radius: f32 = disc.radius as f32;
    Gradient::new_two_point_radial(disc.center - aside(disc) / 3.0, radius / 5.0, disc.center, radius)
}

fn pen(width: f64) -> Stroke {
    Stroke::new(width).with_join(Join::Miter).with_caps(Cap::Butt)
}

/// By two pixels at any size, since resvg's time grows with the square of that.
fn morphology(sketch: &mut Sketch) {
    let radius: f64 = 2.0 * sketch.pixel / sketch.filter_scale();
    sketch.filters(&format!(r#"<feMorphology operator="dilate" radius="{radius}"/>"#), None);
}
