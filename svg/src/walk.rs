//! Walks usvg's tree, and makes the drawing calls.

use std::collections::HashMap;

use inkfold_encoding::kurbo::{Affine, PathEl, Rect, Shape};
use inkfold_encoding::peniko::{Fill, ImageBrush, ImageData, ImageQuality};
use inkfold_encoding::{Part, Pattern, Scene};
use usvg::{Group, ImageKind, ImageRendering, Node};

use crate::paint::{affine, paint, read_path, rect, rule, stroke};
use crate::text::PlainFonts;
use crate::{Canvas, Document, Warning, raster};

/// Draws `tree` into `canvas`, from the origin to the tree's size. Returns what it had to leave out.
pub fn draw_tree(tree: &usvg::Tree, canvas: &mut impl Canvas) -> Vec<Warning> {
    draw_nodes(tree, tree.root().children(), tree.root().transform(), canvas)
}

/// As [`draw_tree`], but only `node` of it, in its place. Its ancestors move it, and have no other effect.
pub fn draw_node(tree: &usvg::Tree, node: &Node, canvas: &mut impl Canvas) -> Vec<Warning> {
    let mut groups: Vec<&Group> = vec![tree.root()];
    while let Some(parent) = groups.pop() {
        if parent.children().as_ptr_range().contains(&std::ptr::from_ref(node)) {
            return draw_nodes(tree, std::slice::from_ref(node), parent.abs_transform(), canvas);
        }
        groups.extend(
            parent
                .children()
                .iter()
                .filter_map(|child| if let Node::Group(group) = child { Some(&**group) } else { None }),
        );
    }
    Vec::new()
}

fn draw_nodes(tree: &usvg::Tree, nodes: &[Node], transform: usvg::Transform, canvas: &mut impl Canvas) -> Vec<Warning> {
    let (elements, parts, images, fonts, warnings) = Default::default();
    let mut shared = Shared { tree, elements, parts, images, fonts, warnings, window: None };
    Walker { canvas, shared: &mut shared }.nodes(nodes, affine(transform), 1.0);
    shared.warnings
}

/// What the walks of one tree share.
pub(crate) struct Shared<'t> {
    pub(crate) tree: &'t usvg::Tree,
    pub(crate) fonts: PlainFonts,
    pub(crate) elements: Vec<PathEl>,
    /// By the address of their group: patterns and nested SVG.
    parts: HashMap<*const Group, Part>,
    /// By the address of their file's bytes.
    images: HashMap<*const Vec<u8>, Option<ImageData>>,
    warnings: Vec<Warning>,
    /// Within a mask: the box, in the scene, of what it masks. Children elsewhere are left out.
    pub(crate) window: Option<Rect>,
}

impl Shared<'_> {
    /// A part of what `draw` draws.
    pub(crate) fn part(&mut self, draw: impl FnOnce(&mut Walker<'_, '_, Scene>)) -> Part {
        let (mut scene, window): (Scene, Option<Rect>) = (Scene::new(), self.window.take());
        draw(&mut Walker { canvas: &mut scene, shared: self });
        self.window = window;
        scene.into()
    }

    /// Tells whether a child of a group under `transform` can reach the window. Without one it asks for
    /// no box, since usvg strokes a path to find that.
    pub(crate) fn sight(&self, transform: Affine) -> impl Fn(&&Node) -> bool + use<> {
        let window: Option<Rect> =
            self.window.map(|window| transform.inverse().transform_rect_bbox(window)).filter(Rect::is_finite);
        move |node| window.is_none_or(|window| reach_of(node).is_none_or(|reach| window.overlaps(reach)))
    }

    /// The part for `root`, made once however often it is used.
    fn kept_part(&mut self, root: &Group, make: impl FnOnce(&mut Self) -> Part) -> Part {
        let part: Part = self.parts.get(&std::ptr::from_ref(root)).cloned().unwrap_or_else(|| make(self));
        self.parts.entry(root).or_insert(part).clone()
    }

    fn nested(&mut self, tree: &usvg::Tree) -> Part {
        let document = Document::from_tree(tree);
        self.warnings.extend(document.warnings);
        document.scene.into()
    }
}

pub(crate) struct Walker<'a, 't, C> {
    pub(crate) canvas: &'a mut C,
    pub(crate) shared: &'a mut Shared<'t>,
}

impl<C: Canvas> Walker<'_, '_, C> {
    /// `opacity` is below 1 only where the children make a single draw.
    pub(crate) fn children(&mut self, parent: &Group, transform: Affine, opacity: f32) {
        self.nodes(parent.children(), transform, opacity);
    }

    fn nodes(&mut self, nodes: &[Node], transform: Affine, opacity: f32) {
        // Plots put each of their marks in a clip of its own, and all are the same.
        let runs = nodes.chunk_by(|a, b| clip_of(a).is_some_and(|clip| Some(clip) == clip_of(b)));
        let shows = self.shared.sight(transform);
        for run in runs.filter(|run| run.iter().any(|node| shows(&node))) {
            let clips: Option<u32> = match &run[0] {
                Node::Group(group) => self.push_plain_clips(group.clip_path(), transform * affine(group.transform())),
                _ => Some(0),
            };
            for node in run.iter().filter(&shows) {
                match node {
                    Node::Group(group) => {
                        self.group(group, transform * affine(group.transform()), opacity, clips.is_some())
                    }
                    Node::Path(path) => self.path(path, transform, opacity),
                    Node::Text(text) => self.text(text, transform, opacity),
                    Node::Image(image) => {
                        self.image(image, transform, opacity);
                        self.note_box(transform, || Some(image.bounding_box()));
                    }
                }
            }
            (0..clips.unwrap_or(0)).for_each(|_| self.canvas.pop());
        }
    }

    /// Reads `path` into the shared elements, and sets how its edges are drawn.
    pub(crate) fn begin_path(&mut self, path: &usvg::Path) {
        read_path(path.data(), &mut self.shared.elements);
        if let Some(scene) = self.canvas.as_scene() {
            scene.set_crisp_edges(!path.rendering_mode().use_shape_antialiasing());
            scene.set_clipped_miters(path.stroke().is_some_and(|pen| pen.linejoin() == usvg::LineJoin::MiterClip));
        }
    }

    pub(crate) fn note_box(&mut self, transform: Affine, bounds: impl FnOnce() -> Option<usvg::Rect>) {
        self.canvas.note_outline(transform, || bounds().map(|bounds| rect(bounds).to_path(0.0)).unwrap_or_default());
    }

    fn path(&mut self, path: &usvg::Path, transform: Affine, opacity: f32) {
        let stroke_first: bool = path.paint_order() == usvg::PaintOrder::StrokeAndFill;
        let mut is_read: bool = false;
        for stroking in [stroke_first, !stroke_first].into_iter().filter(|_| path.is_visible()) {
            let (source, own, fill_rule) = match (stroking, path.fill(), path.stroke()) {
                (false, Some(fill), _) => (fill.paint(), fill.opacity(), rule(fill.rule())),
                (true, _, Some(pen)) => (pen.paint(), pen.opacity(), Fill::NonZero),
                _ => continue,
            };
            let (pen, opacity) = (path.stroke().filter(|_| stroking).map(stroke), own.get() * opacity);
            let pattern: Option<(Pattern, Affine)> = self.pattern(source, opacity);
            // A pattern's own paths have overwritten this one.
            if !std::mem::replace(&mut is_read, true) || pattern.is_some() {
                self.begin_path(path);
            }
            let elements: &[PathEl] = &self.shared.elements;
            if let (Some((pattern, placed)), Some(scene)) = (pattern, self.canvas.as_scene()) {
                match pen {
                    Some(pen) => scene.stroke(&pen, transform, &pattern, Some(placed), &elements),
                    None => scene.fill(fill_rule, transform, &pattern, Some(placed), &elements),
                };
                self.canvas.note_outline(transform, || elements.iter().copied().collect());
            } else if let Some(paint) = paint(source, opacity) {
                match pen {
                    Some(pen) => self.canvas.stroke(&pen, transform, &paint, elements),
                    None => self.canvas.fill(fill_rule, transform, &paint, elements),
                }
            }
        }
    }

    fn pattern(&mut self, source: &usvg::Paint, opacity: f32) -> Option<(Pattern, Affine)> {
        let usvg::Paint::Pattern(pattern) = source else { return None };
        let (root, rect): (&Group, usvg::NonZeroRect) = (pattern.root(), pattern.rect());
        let part: Part =
            self.shared.kept_part(root, |shared| shared.part(|walker| walker.children(root, Affine::IDENTITY, 1.0)));
        let tile = Rect::new(0.0, 0.0, rect.width().into(), rect.height().into());
        Some((Pattern { part, tile, opacity }, affine(pattern.transform().pre_translate(rect.x(), rect.y()))))
    }

    fn image(&mut self, image: &usvg::Image, transform: Affine, opacity: f32) {
        let Some(scene) = self.canvas.as_scene().filter(|_| image.is_visible()) else { return };
        let rect = Rect::new(0.0, 0.0, image.size().width().into(), image.size().height().into());
        scene.set_crisp_edges(false);
        let bytes: &Vec<u8> = match image.kind() {
            ImageKind::JPEG(bytes) | ImageKind::PNG(bytes) | ImageKind::GIF(bytes) | ImageKind::WEBP(bytes) => bytes,
            ImageKind::SVG(tree) => {
                scene.push_clip(Fill::NonZero, transform, &rect);
                scene.push_layer(opacity);
                scene.place(&self.shared.kept_part(tree.root(), |shared| shared.nested(tree)), transform);
                scene.pop();
                return scene.pop();
            }
        };
        let Shared { images, warnings, .. } = self.shared;
        let decode = || raster::decode(image.kind()).map_err(|warning| warnings.push(warning)).ok();
        let Some(data) = images.entry(bytes).or_insert_with(decode) else { return };
        let quality: ImageQuality = match image.rendering_mode() {
            ImageRendering::OptimizeQuality | ImageRendering::HighQuality => ImageQuality::High,
            ImageRendering::Smooth => ImageQuality::Medium,
            ImageRendering::OptimizeSpeed | ImageRendering::CrispEdges | ImageRendering::Pixelated => ImageQuality::Low,
        };
        let fit =
            Affine::scale_non_uniform(rect.width() / f64::from(data.width), rect.height() / f64::from(data.height));
        scene.draw_image(&ImageBrush::new(data.clone()).with_quality(quality).with_alpha(opacity), transform * fit);
    }
}

/// Equal for nodes that are clipped alike.
fn clip_of(node: &Node) -> Option<(*const usvg::ClipPath, usvg::Transform)> {
    let Node::Group(group) = node else { return None };
    Some((std::ptr::from_ref(group.clip_path()?), group.transform()))
}

/// Holds all that `node` paints, in its parent's space.
fn reach_of(node: &Node) -> Option<Rect> {
    Some(match node {
        Node::Group(group) => {
            affine(group.transform()).transform_rect_bbox(rect(group.layer_bounding_box()?.to_rect()))
        }
        Node::Path(path) => rect(path.stroke_bounding_box()?),
        Node::Text(text) => rect(text.stroke_bounding_box()),
        Node::Image(image) => rect(image.bounding_box()),
    })
}
