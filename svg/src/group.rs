//! A group's effects, in SVG's order: filter, clip, mask, and then opacity and blending.
//!
//! A clip of one shape is a clip of the scene, and isolates nothing. Any other is an alpha mask.

use inkfold_encoding::filter::{ColorMatrix, ColorSpace, Effect, Filter, Input, Primitive};
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::peniko::{Color, Compose, Fill};
use inkfold_encoding::{MaskKind, Part, Scene};
use usvg::{ClipPath, Group, Mask, Node};

use crate::Canvas;
use crate::filter::filter;
use crate::paint::{affine, mix_of, rect, rule};
use crate::walk::Walker;

impl<C: Canvas> Walker<'_, '_, C> {
    /// `is_clipped` says that the caller has pushed the group's clip.
    pub(crate) fn group(&mut self, group: &Group, transform: Affine, opacity: f32, is_clipped: bool) {
        let (opacity, clip): (f32, Option<&ClipPath>) =
            (opacity * group.opacity().get(), group.clip_path().filter(|_| !is_clipped));
        let has_effects: bool =
            clip.is_some() || group.mask().is_some() || !group.filters().is_empty() || blends(group);
        if let Some(scene) = self.canvas.as_scene().filter(|_| has_effects) {
            Walker { canvas: scene, shared: self.shared }.group_with_effects(group, transform, opacity, clip);
            return self.note_box(transform, || group.bounding_box());
        }
        let isolates: bool = group.should_isolate() && holds_blending(group);
        if !isolates && (opacity == 1.0 || is_one_draw(group)) {
            return self.children(group, transform, opacity);
        }
        self.canvas.push_layer(opacity);
        self.children(group, transform, 1.0);
        self.canvas.pop();
    }

    /// Returns how many clips it pushed; or `None`, and pushes none, if any has several shapes.
    pub(crate) fn push_plain_clips(&mut self, clip: Option<&ClipPath>, transform: Affine) -> Option<u32> {
        let mut shapes: Vec<(Option<&usvg::Path>, Affine)> = Vec::new();
        plain_shapes(clip, transform, &mut shapes)?;
        for &(path, transform) in &shapes {
            self.shared.elements.clear();
            path.inspect(|path| self.begin_path(path));
            self.canvas.push_clip(path.map_or(Fill::NonZero, rule_of), transform, &self.shared.elements);
        }
        Some(shapes.len() as u32)
    }
}

impl Walker<'_, '_, Scene> {
    fn group_with_effects(&mut self, group: &Group, transform: Affine, opacity: f32, clip: Option<&ClipPath>) {
        // A filter's result is one draw already.
        let needs_layer: bool = opacity < 1.0 || clip.is_some() || group.mask().is_some() || blends(group);
        if needs_layer {
            let mode = mix_of!(usvg::BlendMode, group.blend_mode(), usvg::BlendMode::PlusLighter => Compose::PlusLighter.into());
            self.canvas.push_blend_layer(mode, opacity);
        }
        if group.filters().is_empty() {
            self.children(group, transform, 1.0);
        } else {
            let mut part =
                |group: &Group| -> Part { self.shared.part(|walker| walker.children(group, Affine::IDENTITY, 1.0)) };
            let filter: Filter = filter(group.filters(), &mut part);
            let content: Part = part(group);
            self.canvas.draw_filtered(&content, filter, transform);
        }
        // A plot may mask thousands of marks with one map. The margin is for the marks' edge pixels.
        let window: Option<Rect> = (clip.is_some() || group.mask().is_some())
            .then(|| group.layer_bounding_box())
            .flatten()
            .map(|content| transform.transform_rect_bbox(rect(content.to_rect())))
            .map(|content| content.inflate(content.width() / 8.0, content.height() / 8.0));
        let outer: Option<Rect> = std::mem::replace(&mut self.shared.window, window);
        self.mask_by_clips(clip, transform);
        std::iter::successors(group.mask(), |mask| mask.mask()).for_each(|mask| self.mask(mask, transform));
        self.shared.window = outer;
        if needs_layer {
            self.canvas.pop();
        }
    }

    fn mask(&mut self, mask: &Mask, transform: Affine) {
        let is_linear: bool = mask.color_interpolation() == usvg::ColorInterpolation::LinearRGB;
        let by_luminance: bool = mask.kind() == usvg::MaskType::Luminance;
        self.canvas.push_mask(if by_luminance && !is_linear { MaskKind::Luminance } else { MaskKind::Alpha });
        self.canvas.set_crisp_edges(false);
        self.canvas.push_clip(Fill::NonZero, transform, &rect(mask.rect().to_rect()));
        if by_luminance && is_linear {
            let content: Part = self.shared.part(|walker| walker.children(mask.root(), Affine::IDENTITY, 1.0));
            self.canvas.draw_filtered(&content, linear_luminance(), transform);
        } else {
            self.children(mask.root(), transform, 1.0);
        }
        self.canvas.pop();
        self.canvas.pop();
    }

    /// Masks the open layer by `clip`, and by the clips on it.
    fn mask_by_clips(&mut self, clip: Option<&ClipPath>, transform: Affine) {
        for clip in std::iter::successors(clip, |clip| clip.clip_path()) {
            self.canvas.push_mask(MaskKind::Alpha);
            self.silhouette(clip.root(), transform * affine(clip.transform()));
            self.canvas.pop();
        }
    }

    fn silhouette(&mut self, group: &Group, transform: Affine) {
        for node in group.children().iter().filter(self.shared.sight(transform)) {
            match node {
                Node::Path(path) if path.is_visible() => {
                    self.begin_path(path);
                    self.canvas.fill(rule_of(path), transform, Color::BLACK, None, &self.shared.elements.as_slice());
                }
                Node::Text(text) => self.silhouette(text.flattened(), transform * affine(text.flattened().transform())),
                Node::Group(inner) if inner.clip_path().is_none() => {
                    self.silhouette(inner, transform * affine(inner.transform()))
                }
                Node::Group(inner) => {
                    let transform: Affine = transform * affine(inner.transform());
                    self.canvas.push_layer(1.0);
                    self.silhouette(inner, transform);
                    self.mask_by_clips(inner.clip_path(), transform);
                    self.canvas.pop();
                }
                Node::Path(_) | Node::Image(_) => {}
            }
        }
    }
}

/// Lists the shapes whose intersection `clip` is, with `None` for an empty one, if it is no more than that.
fn plain_shapes<'a>(
    clip: Option<&'a ClipPath>,
    transform: Affine,
    shapes: &mut Vec<(Option<&'a usvg::Path>, Affine)>,
) -> Option<()> {
    for clip in std::iter::successors(clip, |clip| clip.clip_path()) {
        let (mut content, mut transform): (&Group, Affine) = (clip.root(), transform * affine(clip.transform()));
        let path: Option<&usvg::Path> = loop {
            let mut shown =
                content.children().iter().filter(|node| !matches!(node, Node::Path(path) if !path.is_visible()));
            match (shown.next(), shown.next()) {
                (None, _) => break None,
                (Some(Node::Path(path)), None) => break Some(path),
                (Some(Node::Group(group)), None) => {
                    (content, transform) = (group, transform * affine(group.transform()));
                    plain_shapes(group.clip_path(), transform, shapes)?;
                }
                _ => return None,
            }
        };
        shapes.push((path, transform));
    }
    Some(())
}

fn rule_of(path: &usvg::Path) -> Fill {
    path.fill().map_or(Fill::NonZero, |fill| rule(fill.rule()))
}

fn blends(group: &Group) -> bool {
    group.blend_mode() != usvg::BlendMode::Normal
}

/// Whether anything in `group` would blend with what lies beneath it.
fn holds_blending(group: &Group) -> bool {
    let reaches = |inner: &Group| -> bool { blends(inner) || (!inner.should_isolate() && holds_blending(inner)) };
    group.children().iter().any(|node| matches!(node, Node::Group(inner) if reaches(inner)))
}

/// Whether nothing in `group` can overlap, so that its opacity can go into the paint.
fn is_one_draw(group: &Group) -> bool {
    match group.children() {
        [Node::Path(path)] => path.fill().is_none() || path.stroke().is_none(),
        [Node::Image(_)] => true,
        [Node::Group(inner)] => is_one_draw(inner),
        _ => false,
    }
}

/// Turns luminance in linear RGB, times alpha, into alpha.
fn linear_luminance() -> Filter {
    let mut filter = Filter::new(None);
    let effect = Effect::ColorMatrix { input: Input::Source, matrix: ColorMatrix::luminance_to_alpha() };
    let source: Input = filter.push(Primitive { effect, subregion: None, space: ColorSpace::LinearRgb });
    filter.push(Effect::Blend { source, backdrop: Input::SourceAlpha, mode: Compose::SrcIn.into() });
    filter
}
