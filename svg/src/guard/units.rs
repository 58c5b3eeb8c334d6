//! Bounds the lengths that `em`, `ex` and `%` stand for.

use svgtypes::{Length, LengthListParser, LengthUnit};

/// The most pixels in an absolute unit, at any likely density.
const PIXELS_PER_UNIT: f32 = 1200.0;
/// Above the font size and viewport that a caller is likely to give.
pub(super) const OUTERMOST_UNIT: f32 = 1e6;
/// What `xx-large` multiplies a font's size by.
const LARGEST_KEYWORD: f32 = 1.73;

/// How one element changes the font's size and the viewport, at most.
#[derive(Clone, Copy, Default)]
pub(super) struct Resizing {
    absolute: f32,
    factor: f32,
}

impl Resizing {
    pub(super) fn add(&mut self, name: &str, value: &str) {
        if !matches!(name, "font" | "font-size" | "viewBox" | "width" | "height") {
            return;
        }
        if value.contains("large") {
            self.factor = self.factor.max(LARGEST_KEYWORD);
        }
        let words = value.split(|it: char| it.is_whitespace() || it == '/');
        for length in words.flat_map(|word| LengthListParser::from(word).map_while(Result::ok)) {
            match multiple(length) {
                Some(factor) => self.factor = self.factor.max(factor),
                None => self.absolute = self.absolute.max(length.number.abs() as f32 * PIXELS_PER_UNIT),
            }
        }
    }

    /// The bound within the element, from the one around it.
    pub(super) fn apply(self, unit: f32) -> f32 {
        // A viewport may be sized in the same element's `em`, so both factors can apply.
        (unit.max(self.absolute) * self.factor.max(1.0).powi(2)).min(f32::MAX)
    }
}

/// How many font sizes or viewports a relative length is.
pub(super) fn multiple(length: Length) -> Option<f32> {
    match length.unit {
        LengthUnit::Em | LengthUnit::Ex => Some(length.number.abs() as f32),
        LengthUnit::Percent => Some(length.number.abs() as f32 / 100.0),
        _ => None,
    }
}
