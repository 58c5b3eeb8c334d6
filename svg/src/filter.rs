//! Maps usvg's filters onto inkfold's.
//!
//! usvg has resolved units and references, but leaves invalid values as they were written. Here
//! they get the meaning that Filter Effects 1 gives them, so that the result passes its check.

use std::sync::Arc;

use inkfold_encoding::Part;
use inkfold_encoding::filter::{
    Channel, ColorMatrix, ColorSpace, EdgeMode, Effect, Filter, Input, Kernel, Light, Lighting, Noise, Primitive,
    Reflection, Transfer,
};
use inkfold_encoding::kurbo::{Affine, Rect, Vec2};
use inkfold_encoding::peniko::{BlendMode, Color, Compose};
use usvg::Group;
use usvg::filtra_types as fe;

use crate::paint::mix_of;

/// Longer lengths are cut to this. It is beyond any drawing, and within what a scene takes.
const LONGEST: f32 = 1e30;
/// SVG 1.1 allows a specular exponent from 1 to this, and browsers keep to that range.
const SHINIEST: f32 = 128.0;

/// The chain of `filters`, in the units of the group that has them. `part` draws the children of an
/// `feImage`'s group, with no transform.
pub(crate) fn filter(filters: &[Arc<usvg::filter::Filter>], mut part: impl FnMut(&Group) -> Part) -> Filter {
    let mut chain = Filter::default();
    for given in filters {
        let mut link = Filter::new(Some(rect(given.region)));
        for (node, subregion) in given.nodes().iter().zip(given.subregions()) {
            let space: ColorSpace = match node.color_interpolation {
                fe::ColorInterpolation::LinearRgb => ColorSpace::LinearRgb,
                fe::ColorInterpolation::Srgb | fe::ColorInterpolation::Auto => ColorSpace::Srgb,
            };
            let subregion: Rect = rect(subregion);
            link.push(Primitive { effect: effect(node, subregion, &mut part), subregion: Some(subregion), space });
        }
        chain = chain.then(link);
    }
    chain
}

/// Numbers in SVG can overflow `f32`.
fn number(value: f32) -> f32 {
    if value.is_nan() { 0.0 } else { value.clamp(-LONGEST, LONGEST) }
}

fn length(value: f32) -> f64 {
    number(value).into()
}

fn vector(x: f32, y: f32) -> Vec2 {
    Vec2::new(length(x), length(y))
}

fn rect(rect: fe::Rect) -> Rect {
    let (corner, size): (Vec2, Vec2) = (vector(rect.x, rect.y), vector(rect.width.max(0.0), rect.height.max(0.0)));
    Rect::from_origin_size(corner.to_point(), size.to_size())
}

fn color(fe::Color { r, g, b, a }: fe::Color) -> Color {
    Color::new([r, g, b, a])
}

fn nothing() -> Effect {
    Effect::Flood(Color::TRANSPARENT)
}

fn unchanged(input: Input) -> Effect {
    Effect::Offset { input, offset: Vec2::ZERO }
}

fn effect(node: &fe::Node<Group>, subregion: Rect, part: &mut impl FnMut(&Group) -> Part) -> Effect {
    let read = |input: &fe::Input| match *input {
        fe::Input::SourceGraphic => Input::Source,
        fe::Input::SourceAlpha => Input::SourceAlpha,
        fe::Input::Result(index) => Input::Result(index),
    };
    let [input, second]: [Input; 2] = [0, 1].map(|index| node.inputs.get(index).map_or(Input::Source, read));
    let sigma = |x: f32, y: f32| -> Vec2 { vector(x.max(0.0), y.max(0.0)) };
    match &node.primitive {
        fe::Primitive::GaussianBlur(blur) => Effect::Blur { input, sigma: sigma(blur.std_dev_x, blur.std_dev_y) },
        fe::Primitive::DropShadow(shadow) => Effect::DropShadow {
            input,
            offset: vector(shadow.dx, shadow.dy),
            sigma: sigma(shadow.std_dev_x, shadow.std_dev_y),
            color: color(shadow.color.with_opacity(shadow.opacity)),
        },
        fe::Primitive::Offset(offset) => Effect::Offset { input, offset: vector(offset.dx, offset.dy) },
        fe::Primitive::Flood(flood) => Effect::Flood(color(flood.color.with_opacity(flood.opacity))),
        fe::Primitive::ColorMatrix(given) => Effect::ColorMatrix { input, matrix: matrix(given) },
        fe::Primitive::Blend(blend) => {
            let compose: Compose = if blend.no_composite { Compose::Copy } else { Compose::SrcOver };
            Effect::Blend {
                source: input,
                backdrop: second,
                mode: BlendMode { compose, ..mix_of!(fe::BlendMode, blend.mode) },
            }
        }
        fe::Primitive::Composite(given) => composite(given.operator, input, second),
        fe::Primitive::Merge(_) => Effect::Merge(node.inputs.iter().map(read).collect()),
        // usvg lays the image out from the subregion's corner.
        fe::Primitive::Image(group) => {
            Effect::Image { part: part(group), transform: Affine::translate(subregion.origin().to_vec2()) }
        }
        fe::Primitive::ComponentTransfer(fe::ComponentTransfer { red, green, blue, alpha }) => {
            Effect::Transfer { input, functions: Box::new([red, green, blue, alpha].map(transfer)) }
        }
        fe::Primitive::ConvolveMatrix(given) => convolve(given, input),
        fe::Primitive::Morphology(given) => {
            let radius: Vec2 = vector(given.radius_x, given.radius_y);
            match given.operator {
                _ if radius.x <= 0.0 || radius.y <= 0.0 => unchanged(input),
                fe::MorphologyOperator::Erode => Effect::Erode { input, radius },
                fe::MorphologyOperator::Dilate => Effect::Dilate { input, radius },
            }
        }
        fe::Primitive::DisplacementMap(given) => {
            let channels: [Channel; 2] = [given.x_channel, given.y_channel].map(channel);
            Effect::Displace { input, map: second, scale: length(given.scale), channels }
        }
        fe::Primitive::DiffuseLighting(given) => {
            let lighting = Lighting {
                light: light(given.light_source),
                color: color(given.lighting_color),
                height: number(given.surface_scale),
                reflection: Reflection::Diffuse,
                strength: number(given.diffuse_constant),
            };
            Effect::Lighting { input, lighting }
        }
        fe::Primitive::SpecularLighting(given) => {
            let lighting = Lighting {
                light: light(given.light_source),
                color: color(given.lighting_color),
                height: number(given.surface_scale),
                reflection: Reflection::Specular { shininess: number(given.specular_exponent).clamp(1.0, SHINIEST) },
                strength: number(given.specular_constant),
            };
            Effect::Lighting { input, lighting }
        }
        fe::Primitive::Tile(_) => Effect::Tile(input),
        fe::Primitive::Turbulence(given) => Effect::Noise(noise(given)),
    }
}

fn matrix(given: &fe::ColorMatrix) -> ColorMatrix {
    match *given {
        fe::ColorMatrix::Matrix(values) => {
            ColorMatrix(std::array::from_fn(|row| std::array::from_fn(|column| number(values[5 * row + column]))))
        }
        fe::ColorMatrix::Saturate(amount) => ColorMatrix::saturate(number(amount)),
        fe::ColorMatrix::HueRotate(degrees) => ColorMatrix::hue_rotate(number(degrees).to_radians()),
        fe::ColorMatrix::LuminanceToAlpha => ColorMatrix::luminance_to_alpha(),
    }
}

fn composite(operator: fe::CompositeOperator, source: Input, backdrop: Input) -> Effect {
    let compose: Compose = match operator {
        fe::CompositeOperator::Over => Compose::SrcOver,
        fe::CompositeOperator::In => Compose::SrcIn,
        fe::CompositeOperator::Out => Compose::SrcOut,
        fe::CompositeOperator::Atop => Compose::SrcAtop,
        fe::CompositeOperator::Xor => Compose::Xor,
        fe::CompositeOperator::Lighter => Compose::Plus,
        fe::CompositeOperator::Arithmetic { k1, k2, k3, k4 } => {
            return Effect::Arithmetic { inputs: [source, backdrop], k: [k1, k2, k3, k4].map(number) };
        }
    };
    Effect::Blend { source, backdrop, mode: compose.into() }
}

fn transfer(function: &fe::TransferFunction) -> Transfer {
    let numbers = |values: &[f32]| -> Vec<f32> { values.iter().copied().map(number).collect() };
    match *function {
        fe::TransferFunction::Identity => Transfer::Identity,
        fe::TransferFunction::Table(ref values) => Transfer::Table(numbers(values)),
        fe::TransferFunction::Discrete(ref values) => Transfer::Discrete(numbers(values)),
        fe::TransferFunction::Linear { slope, intercept } => {
            Transfer::Linear { slope: number(slope), intercept: number(intercept) }
        }
        fe::TransferFunction::Gamma { amplitude, exponent, offset } => {
            Transfer::Gamma { amplitude: number(amplitude), exponent: number(exponent), offset: number(offset) }
        }
    }
}

fn convolve(given: &fe::ConvolveMatrix, input: Input) -> Effect {
    let size: [u32; 2] = if given.order_x == 0 || given.order_y == 0 { [3; 2] } else { [given.order_x, given.order_y] };
    if u64::from(size[0]) * u64::from(size[1]) != given.kernel.len() as u64 {
        return unchanged(input);
    }
    let target = |given: Option<i32>, count: u32| -> Option<u32> {
        given.map_or(Some(count / 2), |at| u32::try_from(at).ok().filter(|&at| at < count))
    };
    // A target outside the kernel is an error with no stated outcome. Browsers draw nothing.
    let (Some(column), Some(row)) = (target(given.target_x, size[0]), target(given.target_y, size[1])) else {
        return nothing();
    };
    // Weights that cancel as decimals leave a residue as floats.
    let (sum, bulk): (f64, f64) = given
        .kernel
        .iter()
        .fold((0.0, 0.0), |(sum, bulk), &weight| (sum + length(weight), bulk + length(weight).abs()));
    let natural: f64 = if sum.abs() <= bulk * f64::from(f32::EPSILON) { 1.0 } else { sum };
    let divisor: f64 = given.divisor.map(length).filter(|&divisor| divisor != 0.0).unwrap_or(natural);
    let kernel = Kernel {
        size,
        // SVG's kernel is turned by half a turn against the pixels under it.
        weights: given.kernel.iter().rev().map(|&weight| number((length(weight) / divisor) as f32)).collect(),
        target: [column, row],
        bias: number(given.bias),
        edges: match given.edge_mode {
            fe::EdgeMode::None => EdgeMode::Transparent,
            fe::EdgeMode::Duplicate => EdgeMode::Pad,
            fe::EdgeMode::Wrap => EdgeMode::Repeat,
            fe::EdgeMode::Mirror => EdgeMode::Reflect,
        },
        keeps_alpha: given.preserve_alpha,
    };
    Effect::Convolve { input, kernel }
}

fn channel(channel: fe::ColorChannel) -> Channel {
    match channel {
        fe::ColorChannel::R => Channel::Red,
        fe::ColorChannel::G => Channel::Green,
        fe::ColorChannel::B => Channel::Blue,
        fe::ColorChannel::A => Channel::Alpha,
    }
}

fn light(source: fe::LightSource) -> Light {
    let angle = |degrees: f32| -> f64 { length(degrees).to_radians() };
    match source {
        fe::LightSource::Distant(light) => {
            Light::Distant { azimuth: angle(light.azimuth), elevation: angle(light.elevation) }
        }
        fe::LightSource::Point(light) => Light::Point([light.x, light.y, light.z].map(length)),
        fe::LightSource::Spot(light) => Light::Spot {
            position: [light.x, light.y, light.z].map(length),
            target: [light.points_at_x, light.points_at_y, light.points_at_z].map(length),
            // A negative one would be brightest away from the beam. Browsers take the initial value.
            focus: if light.specular_exponent < 0.0 { 1.0 } else { number(light.specular_exponent) },
            cone: light.limiting_cone_angle.map(angle),
        },
    }
}

/// A negative value is unsupported, and its attribute then has its initial value.
fn noise(given: &fe::Turbulence) -> Noise {
    let frequency: Vec2 = vector(given.base_frequency_x, given.base_frequency_y);
    Noise {
        frequency: if frequency.x < 0.0 || frequency.y < 0.0 { Vec2::ZERO } else { frequency },
        octaves: given.num_octaves.try_into().unwrap_or(1),
        seed: given.seed as i32,
        fractal: given.kind == fe::TurbulenceType::FractalNoise,
        stitched: given.stitch_tiles,
    }
}

#[cfg(test)]
mod tests {
    use inkfold_encoding::Scene;

    use super::*;

    fn convert(attribute: &str, primitives: &str) -> Filter {
        let svg = format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="99" height="99"><filter id="f">{primitives}</filter>
            <rect width="50" height="50" filter="{attribute}"/></svg>"#
        );
        let tree = crate::parse_tree(svg.as_bytes(), &crate::Options::default()).unwrap();
        let usvg::Node::Group(group) = &tree.0.root().children()[0] else { panic!("{svg}") };
        filter(group.filters(), |_| Scene::new().into())
    }

    #[test]
    fn invalid_values_give_a_valid_filter() {
        for primitives in [
            r#"<feGaussianBlur stdDeviation="-3 1e38" x="3e38" width="3e38"/>"#,
            r#"<feMorphology radius="-1 2"/><feOffset dx="1e99" width="-5"/>"#,
            r#"<feConvolveMatrix order="4e9" kernelMatrix="1"/>"#,
            r#"<feConvolveMatrix order="1" kernelMatrix="1e30" divisor="1e-40" targetX="0"/>"#,
            r#"<feConvolveMatrix order="1" kernelMatrix="1" targetY="-1"/>"#,
            r#"<feTurbulence baseFrequency="-1" numOctaves="-1" seed="1e30"/>"#,
        ] {
            assert_eq!(convert("url(#f)", primitives).check(), Ok(()), "{primitives}");
        }
    }

    #[test]
    fn a_list_becomes_a_chain_in_its_order() {
        let content = Rect::new(0.0, 0.0, 50.0, 50.0);
        let bounds = |list: &str| convert(list, r#"<feOffset dx="20"/>"#).bounds(content).round();
        assert_eq!(bounds("url(#f) blur(1)"), Rect::new(17.0, -3.0, 58.0, 53.0));
        assert_eq!(bounds("blur(1) url(#f)"), Rect::new(17.0, -3.0, 55.0, 53.0));
    }
}
