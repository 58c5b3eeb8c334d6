//! Finds what is wrong with a filter, so that those who run it can trust its numbers.

use kurbo::{Rect, Vec2};

use super::{Effect, Filter, Input, Kernel, Light, Lighting, Reflection, Transfer};
use crate::error::{Fault, in_range, non_negative};
use crate::{Part, SceneError};

impl Filter {
    /// Whether the filter can be drawn.
    ///
    /// # Errors
    /// If a number is not finite, a radius is negative, a kernel does not match its size, or an
    /// input is not an earlier result. The error counts the filter as call 0. Or else the first
    /// fault of an image's part.
    pub fn check(&self) -> Result<(), SceneError> {
        self.check_numbers().map_err(|fault| fault.at(0))?;
        self.parts().try_for_each(|part| part.check())
    }

    pub(crate) fn parts(&self) -> impl Iterator<Item = &Part> {
        self.links.iter().flat_map(|link| &link.primitives).filter_map(|primitive| match &primitive.effect {
            Effect::Image { part, .. } => Some(part),
            _ => None,
        })
    }

    pub(crate) fn check_numbers(&self) -> Result<(), Fault> {
        for link in &self.links {
            region(link.region)?;
            for (index, primitive) in link.primitives.iter().enumerate() {
                if primitive.effect.inputs().iter().any(|input| matches!(*input, Input::Result(at) if at >= index)) {
                    return Err(Fault::NonFinite("filter input"));
                }
                region(primitive.subregion)?;
                effect(&primitive.effect)?;
            }
        }
        Ok(())
    }
}

fn region(rect: Option<Rect>) -> Result<(), Fault> {
    rect.map_or(Ok(()), |rect| in_range([rect.x0, rect.y0, rect.x1, rect.y1], "filter region"))
}

fn finite(values: &[f32], what: &'static str) -> Result<(), Fault> {
    if values.iter().all(|value| value.is_finite()) { Ok(()) } else { Err(Fault::NonFinite(what)) }
}

fn lengths(Vec2 { x, y }: Vec2, what: &'static str) -> Result<(), Fault> {
    non_negative(x, what).and(non_negative(y, what))
}

fn effect(effect: &Effect) -> Result<(), Fault> {
    match effect {
        Effect::Blur { sigma, .. } => lengths(*sigma, "blur radius"),
        Effect::DropShadow { offset, sigma, color, .. } => lengths(*sigma, "blur radius")
            .and(in_range([offset.x, offset.y], "filter offset"))
            .and(finite(&color.components, "colour")),
        Effect::Offset { offset, .. } => in_range([offset.x, offset.y], "filter offset"),
        Effect::Flood(color) => finite(&color.components, "colour"),
        Effect::ColorMatrix { matrix, .. } => finite(matrix.0.as_flattened(), "colour matrix"),
        Effect::Arithmetic { k, .. } => finite(k, "arithmetic coefficient"),
        Effect::Image { transform, .. } => in_range(transform.as_coeffs(), "transform"),
        Effect::Transfer { functions, .. } => functions.iter().try_for_each(transfer),
        Effect::Convolve { kernel: given, .. } => kernel(given),
        Effect::Erode { radius, .. } | Effect::Dilate { radius, .. } => lengths(*radius, "morphology radius"),
        Effect::Displace { scale, .. } => in_range([*scale], "displacement"),
        Effect::Lighting { lighting: given, .. } => lighting(given),
        Effect::Noise(noise) => lengths(noise.frequency, "noise frequency"),
        Effect::Blend { .. } | Effect::Merge(_) | Effect::Tile(_) => Ok(()),
    }
}

fn transfer(function: &Transfer) -> Result<(), Fault> {
    const WHAT: &str = "transfer function";
    match function {
        Transfer::Identity => Ok(()),
        Transfer::Table(values) | Transfer::Discrete(values) => finite(values, WHAT),
        Transfer::Linear { slope, intercept } => finite(&[*slope, *intercept], WHAT),
        Transfer::Gamma { amplitude, exponent, offset } => finite(&[*amplitude, *exponent, *offset], WHAT),
    }
}

fn kernel(Kernel { size, weights, target, bias, .. }: &Kernel) -> Result<(), Fault> {
    if u64::from(size[0]) * u64::from(size[1]) != weights.len() as u64 {
        return Err(Fault::NonFinite("kernel size"));
    }
    if target[0] >= size[0] || target[1] >= size[1] {
        return Err(Fault::NonFinite("kernel target"));
    }
    finite(weights, "kernel weight").and(finite(&[*bias], "kernel bias"))
}

fn lighting(&Lighting { light, color, height, reflection, strength }: &Lighting) -> Result<(), Fault> {
    const WHAT: &str = "light";
    match light {
        Light::Distant { azimuth, elevation } => in_range([azimuth, elevation], WHAT)?,
        Light::Point(position) => in_range(position, WHAT)?,
        Light::Spot { position, target, focus, cone } => {
            in_range(position, WHAT)?;
            in_range(target, WHAT)?;
            in_range([focus.into(), cone.unwrap_or(0.0)], WHAT)?;
        }
    }
    if let Reflection::Specular { shininess } = reflection {
        finite(&[shininess], WHAT)?;
    }
    finite(&[height, strength], WHAT).and(finite(&color.components, "colour"))
}
