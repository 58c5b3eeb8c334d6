//! Paints whose pixels are worked out for each view: images, patterns, filtered parts and shadows.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use peniko::{BrushRef, Color, ImageBrush};

use crate::Part;
use crate::filter::Filter;

/// A tile of a drawing, repeated in both directions. It is drawn anew for each scale.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// The drawing, in the brush's space.
    pub part: Part,
    /// What is cut from it and repeated.
    pub tile: Rect,
    /// From 0 to 1.
    pub opacity: f32,
}

impl Pattern {
    /// An opaque one.
    pub fn new(part: impl Into<Part>, tile: Rect) -> Self {
        Self { part: part.into(), tile, opacity: 1.0 }
    }
}

/// What a shape is painted with. Any colour, gradient, image brush or [`Pattern`] turns into one.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Ink<'a> {
    /// A colour, a gradient or an image.
    Brush(BrushRef<'a>),
    /// A repeated drawing.
    Pattern(&'a Pattern),
}

impl<'a, T: Into<BrushRef<'a>>> From<T> for Ink<'a> {
    #[inline(always)]
    fn from(brush: T) -> Self {
        Self::Brush(brush.into())
    }
}

impl<'a> From<&'a Pattern> for Ink<'a> {
    fn from(pattern: &'a Pattern) -> Self {
        Self::Pattern(pattern)
    }
}

/// The paint of one node.
#[derive(Clone, Debug)]
pub struct Picture {
    /// That node.
    pub node: u32,
    /// From the subject's space to the part's.
    pub transform: Affine,
    /// What it shows.
    pub subject: Subject,
}

/// What a [`Picture`] shows.
#[derive(Clone, Debug)]
#[expect(missing_docs, reason = "each variant documents its fields")]
pub enum Subject {
    /// An image, with a unit for each of its pixels.
    Image(ImageBrush),
    /// A pattern.
    Pattern(Pattern),
    /// What `filter` makes of `part`.
    Filtered { part: Part, filter: Arc<Filter> },
    /// `rect`, with corners of `radius`, under a Gaussian blur with the deviation `sigma`.
    Shadow { rect: Rect, radius: f64, sigma: f64, color: Color },
}
