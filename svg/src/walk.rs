//! Walks usvg's tree, and makes the drawing calls.

use inkfold_encoding::kurbo::{Affine, PathEl};
use inkfold_encoding::peniko::Fill;
use usvg::{ClipPath, Group, Node};

use crate::paint::{affine, paint, read_path, rule, stroke};
use crate::{Canvas, Paint, SvgError};

/// Draws `tree` into `canvas`, from the origin to the tree's size.
///
/// # Errors
/// Whatever [`Canvas::unsupported`] returns.
pub fn draw_tree(tree: &usvg::Tree, canvas: &mut impl Canvas) -> Result<(), SvgError> {
    Walker { canvas, elements: Vec::new() }.children(tree.root(), affine(tree.root().transform()), 1.0)
}

struct Walker<'a, C> {
    canvas: &'a mut C,
    elements: Vec<PathEl>,
}

impl<C: Canvas> Walker<'_, C> {
    /// `opacity` is below 1 only where the children make a single draw.
    fn children(&mut self, parent: &Group, transform: Affine, opacity: f32) -> Result<(), SvgError> {
        // Plots put each of their marks in a clip of its own, and all are the same.
        for run in parent.children().chunk_by(|a, b| clip_of(a).is_some_and(|clip| Some(clip) == clip_of(b))) {
            let clips: u32 = match &run[0] {
                Node::Group(group) => self.push_clips(group.clip_path(), transform * affine(group.transform()))?,
                _ => 0,
            };
            for node in run {
                match node {
                    Node::Group(group) => self.group(group, transform * affine(group.transform()), opacity)?,
                    Node::Path(path) => self.path(path, transform, opacity)?,
                    Node::Text(text) => {
                        self.group(text.flattened(), transform * affine(text.flattened().transform()), opacity)?
                    }
                    Node::Image(_) => self.canvas.unsupported("an image")?,
                }
            }
            (0..clips).for_each(|_| self.canvas.pop());
        }
        Ok(())
    }

    fn group(&mut self, group: &Group, transform: Affine, opacity: f32) -> Result<(), SvgError> {
        let features: [(bool, &str); 3] = [
            (group.mask().is_some(), "a mask"),
            (!group.filters().is_empty(), "a filter"),
            (group.blend_mode() != usvg::BlendMode::Normal, "a blend mode"),
        ];
        features.into_iter().filter(|&(used, _)| used).try_for_each(|(_, feature)| self.canvas.unsupported(feature))?;
        let opacity: f32 = opacity * group.opacity().get();
        if opacity == 1.0 || is_one_draw(group) {
            return self.children(group, transform, opacity);
        }
        self.canvas.push_layer(opacity);
        self.children(group, transform, 1.0)?;
        self.canvas.pop();
        Ok(())
    }

    fn path(&mut self, path: &usvg::Path, transform: Affine, opacity: f32) -> Result<(), SvgError> {
        if !path.is_visible() {
            return Ok(());
        }
        if !path.rendering_mode().use_shape_antialiasing() {
            self.canvas.unsupported("shape-rendering without anti-aliasing")?;
        }
        read_path(path.data(), &mut self.elements);
        let stroke_first: bool = path.paint_order() == usvg::PaintOrder::StrokeAndFill;
        for stroking in [stroke_first, !stroke_first] {
            match (stroking, path.fill(), path.stroke()) {
                (false, Some(fill), _) => {
                    if let Some(paint) = self.paint(fill.paint(), fill.opacity().get() * opacity)? {
                        self.canvas.fill(rule(fill.rule()), transform, &paint, &self.elements);
                    }
                }
                (true, _, Some(pen)) => {
                    if pen.linejoin() == usvg::LineJoin::MiterClip {
                        self.canvas.unsupported("a miter-clip join")?;
                    }
                    if let Some(paint) = self.paint(pen.paint(), pen.opacity().get() * opacity)? {
                        self.canvas.stroke(&stroke(pen), transform, &paint, &self.elements);
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn paint(&mut self, source: &usvg::Paint, opacity: f32) -> Result<Option<Paint>, SvgError> {
        paint(source, opacity)
            .map_or_else(|| self.canvas.unsupported("a pattern").map(|()| None), |paint| Ok(Some(paint)))
    }

    /// Returns how many clips it pushed.
    fn push_clips(&mut self, clip: Option<&ClipPath>, transform: Affine) -> Result<u32, SvgError> {
        let Some(clip) = clip else { return Ok(0) };
        let outer: u32 = self.push_clips(clip.clip_path(), transform)?;
        Ok(outer + self.push_clip_content(clip.root(), transform * affine(clip.transform()))?)
    }

    fn push_clip_content(&mut self, content: &Group, transform: Affine) -> Result<u32, SvgError> {
        let mut shown =
            content.children().iter().filter(|node| !matches!(node, Node::Path(path) if !path.is_visible()));
        match (shown.next(), shown.next()) {
            (Some(Node::Path(path)), None) => {
                read_path(path.data(), &mut self.elements);
                self.canvas.push_clip(
                    path.fill().map_or(Fill::NonZero, |fill| rule(fill.rule())),
                    transform,
                    &self.elements,
                );
            }
            (Some(Node::Group(group)), None) => {
                let transform: Affine = transform * affine(group.transform());
                return Ok(self.push_clips(group.clip_path(), transform)? + self.push_clip_content(group, transform)?);
            }
            (None, _) => self.canvas.push_clip(Fill::NonZero, transform, &[]),
            _ => return self.canvas.unsupported("a clip path of several shapes or of text").map(|()| 0),
        }
        Ok(1)
    }
}

/// Equal for nodes that are clipped alike.
fn clip_of(node: &Node) -> Option<(*const ClipPath, usvg::Transform)> {
    let Node::Group(group) = node else { return None };
    Some((std::ptr::from_ref(group.clip_path()?), group.transform()))
}

/// Whether nothing in `group` can overlap, so that its opacity can go into the paint.
fn is_one_draw(group: &Group) -> bool {
    match group.children() {
        [Node::Path(path)] => path.fill().is_none() || path.stroke().is_none(),
        [Node::Group(inner)] => is_one_draw(inner),
        _ => false,
    }
}
