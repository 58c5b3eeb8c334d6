//! What an SVG is drawn into.

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::{Affine, BezPath, PathEl, Stroke};
use inkfold_encoding::peniko::{Brush, Fill};

/// A brush, with the transform from its space to the path's.
#[derive(Clone, Debug)]
pub struct Paint {
    /// A colour or a gradient.
    pub brush: Brush,
    /// `None` for a colour.
    pub transform: Option<Affine>,
}

/// Takes the basic drawing calls of an SVG, which are those of [`Scene`].
pub trait Canvas {
    /// See [`Scene::fill`].
    fn fill(&mut self, rule: Fill, transform: Affine, paint: &Paint, path: &[PathEl]);
    /// See [`Scene::stroke`].
    fn stroke(&mut self, stroke: &Stroke, transform: Affine, paint: &Paint, path: &[PathEl]);
    /// See [`Scene::push_clip`].
    fn push_clip(&mut self, rule: Fill, transform: Affine, path: &[PathEl]);
    /// See [`Scene::push_layer`].
    fn push_layer(&mut self, opacity: f32);
    /// See [`Scene::pop`].
    fn pop(&mut self);

    /// Gives the outline of glyphs, an image, a pattern or a group with effects that has just gone
    /// straight to the scene: a pattern's shape, and the others' boxes.
    fn note_outline(&mut self, _transform: Affine, _outline: impl FnOnce() -> BezPath) {}

    /// The scene behind it, for all that needs more than these calls. Without one, images and patterns
    /// are left out, and so are masks, filters, blend modes and clips of several shapes, but not what they
    /// apply to.
    fn as_scene(&mut self) -> Option<&mut Scene>;
}

impl Canvas for Scene {
    fn fill(&mut self, rule: Fill, transform: Affine, paint: &Paint, path: &[PathEl]) {
        self.fill(rule, transform, &paint.brush, paint.transform, &path);
    }

    fn stroke(&mut self, stroke: &Stroke, transform: Affine, paint: &Paint, path: &[PathEl]) {
        self.stroke(stroke, transform, &paint.brush, paint.transform, &path);
    }

    fn push_clip(&mut self, rule: Fill, transform: Affine, path: &[PathEl]) {
        self.push_clip(rule, transform, &path);
    }

    fn push_layer(&mut self, opacity: f32) {
        self.push_layer(opacity);
    }

    fn pop(&mut self) {
        self.pop();
    }

    fn as_scene(&mut self) -> Option<&mut Scene> {
        Some(self)
    }
}
