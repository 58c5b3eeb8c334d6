//! Filters: the primitives of SVG and the functions of CSS, in the filtered content's own units.
//!
//! A [`Filter`] is a list of primitives. Each reads the content or earlier results, and the last
//! one's result is shown in place of the content.
//!
//! ```
//! use inkfold_encoding::filter::{ColorMatrix, Effect, Filter, Input};
//! use inkfold_encoding::kurbo::{Rect, Vec2};
//!
//! let faded = Filter::blur(2.0).then(Filter::color_matrix(ColorMatrix::grayscale(1.0)));
//! assert_eq!(faded.bounds(Rect::new(0.0, 0.0, 10.0, 10.0)), Rect::new(-6.0, -6.0, 16.0, 16.0));
//!
//! let mut glow = Filter::new(None);
//! let halo = glow.push(Effect::Blur { input: Input::Source, sigma: Vec2::splat(4.0) });
//! glow.push(Effect::Merge(vec![halo, Input::Source]));
//! assert!(glow.check().is_ok());
//! ```

mod check;
mod effect;
mod matrix;
mod operation;
pub mod step;

use kurbo::{Rect, Vec2};
use peniko::Color;

pub use self::effect::{Channel, EdgeMode, Effect, Kernel, Light, Lighting, Noise, Reflection, Transfer};
pub use self::matrix::ColorMatrix;
pub use self::operation::{Operation, UNBOUNDED};

/// An effect on everything in a layer. The default changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Filter {
    /// Each takes the result of the one before as its source.
    links: Vec<Link>,
}

#[derive(Clone, Debug, Default)]
struct Link {
    region: Option<Rect>,
    primitives: Vec<Primitive>,
}

/// An effect, with where and in which colours it works.
#[derive(Clone, Debug)]
pub struct Primitive {
    /// What it does.
    pub effect: Effect,
    /// Its result is transparent outside this. `None` means the filter's region.
    pub subregion: Option<Rect>,
    /// The colours that it computes with.
    pub space: ColorSpace,
}

/// An image that a primitive reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Input {
    /// What is filtered.
    Source,
    /// The same in black.
    SourceAlpha,
    /// The result of an earlier primitive, counted from 0.
    Result(usize),
}

/// What the numbers of a colour stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ColorSpace {
    /// sRGB, as in all other blending and in the functions of CSS.
    #[default]
    Srgb,
    /// Amounts of light, as in SVG's filters by default.
    LinearRgb,
}

impl From<Effect> for Primitive {
    fn from(effect: Effect) -> Self {
        Self { effect, subregion: None, space: ColorSpace::Srgb }
    }
}

impl From<Effect> for Filter {
    fn from(effect: Effect) -> Self {
        Self { links: vec![Link { region: None, primitives: vec![effect.into()] }] }
    }
}

impl Filter {
    /// A filter with no primitives yet. They will neither read nor paint outside `region`.
    pub fn new(region: Option<Rect>) -> Self {
        Self { links: vec![Link { region, primitives: Vec::new() }] }
    }

    /// A Gaussian blur with the standard deviation `sigma`.
    pub fn blur(sigma: f64) -> Self {
        Effect::Blur { input: Input::Source, sigma: Vec2::splat(sigma) }.into()
    }

    /// The content over its own blurred shadow.
    pub fn drop_shadow(offset: impl Into<Vec2>, sigma: f64, color: Color) -> Self {
        Effect::DropShadow { input: Input::Source, offset: offset.into(), sigma: Vec2::splat(sigma), color }.into()
    }

    /// A change of colours. [`ColorMatrix`] has the colour functions of CSS.
    pub fn color_matrix(matrix: ColorMatrix) -> Self {
        Effect::ColorMatrix { input: Input::Source, matrix }.into()
    }

    /// Adds a primitive, and returns its result. After [`then`](Self::then), it joins the filter
    /// that was given last.
    pub fn push(&mut self, primitive: impl Into<Primitive>) -> Input {
        let mut link: Link = self.links.pop().unwrap_or_default();
        let result = Input::Result(link.primitives.len());
        link.primitives.push(primitive.into());
        self.links.push(link);
        result
    }

    /// This filter, and then `next` on its result.
    #[must_use]
    pub fn then(mut self, next: Self) -> Self {
        self.links.extend(next.links);
        self
    }

    /// Holds all that the filter can paint, given content within `content`, before regions and
    /// offsets are rounded to pixels. It is [`UNBOUNDED`] for a flood with no region.
    pub fn bounds(&self, content: Rect) -> Rect {
        let mut painted: Vec<Option<Rect>> = vec![operation::nonempty(content)];
        for operation in self.operations() {
            painted.push(operation.paints(&painted));
        }
        painted.pop().flatten().unwrap_or(Rect::ZERO)
    }
}

#[cfg(test)]
mod tests {
    use peniko::Compose;

    use super::*;
    use crate::SceneError;

    const CONTENT: Rect = Rect::new(0.0, 0.0, 10.0, 20.0);

    #[test]
    fn bounds_follow_the_graph() {
        assert_eq!(Filter::default().bounds(CONTENT), CONTENT);
        let shadow = Filter::drop_shadow((20.0, 0.0), 1.0, Color::BLACK);
        assert_eq!(shadow.bounds(CONTENT), Rect::new(0.0, -3.0, 33.0, 23.0));
        assert_eq!(shadow.bounds(Rect::ZERO), Rect::ZERO);

        let region = Rect::new(5.0, 5.0, 50.0, 50.0);
        let mut filter = Filter::new(Some(region));
        let source = filter.push(Effect::Flood(Color::WHITE));
        assert_eq!(filter.bounds(Rect::ZERO), region);
        filter.push(Effect::Blend { source, backdrop: Input::SourceAlpha, mode: Compose::SrcIn.into() });
        assert_eq!(filter.bounds(CONTENT), Rect::new(5.0, 5.0, 10.0, 20.0));
        assert_eq!(Filter::from(Effect::Flood(Color::WHITE)).bounds(CONTENT), UNBOUNDED);
    }

    #[test]
    fn faults_are_errors() {
        let what = |filter: Filter| {
            filter.bounds(CONTENT);
            match filter.check() {
                Err(SceneError::NonFinite { what, .. } | SceneError::Negative { what, .. }) => what,
                other => panic!("{other:?}"),
            }
        };
        assert_eq!(what(Filter::blur(f64::NAN)), "blur radius");
        assert_eq!(what(Filter::blur(1.0).then(Filter::blur(-1.0))), "blur radius");
        assert_eq!(what(Filter::color_matrix(ColorMatrix::contrast(f32::INFINITY))), "colour matrix");
        assert_eq!(what(Effect::Tile(Input::Result(0)).into()), "filter input");
        assert_eq!(what(Effect::Merge(vec![Input::Result(usize::MAX)]).into()), "filter input");
        let kernel = Kernel { weights: vec![1.0; 8], ..Kernel::new([3, 3], Vec::new()) };
        assert_eq!(what(Effect::Convolve { input: Input::Source, kernel }.into()), "kernel size");
    }
}
