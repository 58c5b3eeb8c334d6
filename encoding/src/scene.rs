//! The drawing calls.

use kurbo::{Affine, BezPath, PathEl, Point, Shape, Stroke, Vec2};
use peniko::{BrushRef, Fill};

use crate::dash::DashedOutline;
use crate::drawn::{Drawn, Handle};
use crate::error::{Fault, SceneError, in_range};
use crate::flatten::max_scale;
use crate::gradient::Paint;
use crate::instance::{Instance, Part, Placed, Slot};
use crate::outline::{self, SMALLEST_SAFE, Written, elements_of};
use crate::records::{Bounds, DRAW, EVEN_ODD, Group, LAYER, NONE, Node, ON_HOST, POP, PUSH, Style};
use crate::stamp::{Identity, Stamp, Watch};
use crate::streams::{ExactLinear, NodeInfo, Streams};
use crate::tags::{PATH, STYLE, TRANSFORM};
use crate::text::GlyphTable;

/// How closely Béziers follow a circle or an arc, in the scene's units.
const SHAPE_TOLERANCE: f64 = 0.01;

/// An outline that was encoded once, for [`Scene::draw`] to place many times.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    lineage: u64,
    written: Option<Written>,
}

/// How a group sits in the scene.
#[derive(Clone, Copy, Debug)]
struct Nesting {
    push: u32,
    parent: u32,
}

/// A drawing, independent of any view, target or device.
///
/// No call fails or panics: the scene keeps the first fault, and [`check`](Self::check) and every
/// renderer return it.
///
/// ```
/// use inkfold_encoding::kurbo::{Affine, Circle, Rect};
/// use inkfold_encoding::peniko::{Fill, color::palette::css};
///
/// let mut scene = inkfold_encoding::Scene::new();
/// scene.push_clip(Fill::NonZero, Affine::IDENTITY, &Circle::new((50.0, 50.0), 40.0));
/// scene.fill(Fill::NonZero, Affine::IDENTITY, css::TEAL, None, &Rect::new(0.0, 0.0, 60.0, 99.0)).z(1.0);
/// scene.fill(Fill::NonZero, Affine::IDENTITY, css::GOLD, None, &Rect::new(0.0, 0.0, 99.0, 60.0));
/// scene.pop();
/// assert_eq!(scene.check(), Ok(()));
/// ```
#[derive(Clone, Debug)]
pub struct Scene {
    streams: Streams,
    instances: Vec<Instance>,
    /// Parallel to the groups.
    nestings: Vec<Nesting>,
    /// The innermost open group, or `NONE`.
    open: u32,
    open_layers: u32,
    layer_depth: u32,
    bounds: Bounds,
    has_depth: bool,
    fault: Option<SceneError>,
    identity: Identity,
    /// Shared with clones, on which handles stay good.
    lineage: u64,
    stream_edits: u64,
    arrangement_edits: u64,
    pub(crate) glyphs: GlyphTable,
}

impl Default for Scene {
    fn default() -> Self {
        let identity = Identity::default();
        Self {
            streams: Streams::default(),
            instances: Vec::new(),
            nestings: Vec::new(),
            open: NONE,
            open_layers: 0,
            layer_depth: 0,
            bounds: Bounds::EMPTY,
            has_depth: false,
            fault: None,
            lineage: identity.number(),
            identity,
            stream_edits: 0,
            arrangement_edits: 0,
            glyphs: GlyphTable::default(),
        }
    }
}

impl Scene {
    /// An empty scene.
    pub fn new() -> Self {
        Self::default()
    }

    /// Empties the scene, and keeps its allocations.
    pub fn reset(&mut self) {
        let Self { mut streams, mut instances, mut nestings, .. } = std::mem::take(self);
        streams.clear();
        instances.clear();
        nestings.clear();
        (self.streams, self.instances, self.nestings) = (streams, instances, nestings);
    }

    /// Fills `shape`. `brush_transform` leads from the brush's space to the shape's.
    ///
    /// Circles and arcs become Béziers that stay within 0.01 of the scene's units. For a deeper
    /// zoom than that allows, pass [`Shape::to_path`] with a tolerance of your own.
    #[inline]
    pub fn fill<'b>(
        &mut self,
        rule: Fill,
        transform: Affine,
        brush: impl Into<BrushRef<'b>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
    ) -> Drawn<'_> {
        self.add_node(|scene| {
            let tolerance: f64 = scene.begin_path(transform)?;
            let marker: usize = scene.streams.tags.len() - 1;
            let outline: Written = scene.write_fill(rule, elements_of(shape, tolerance))?;
            scene.paint(marker, outline, transform, brush.into(), brush_transform)
        })
    }

    /// Strokes `shape`, and then transforms the stroke. A width of zero draws nothing.
    pub fn stroke<'b>(
        &mut self,
        stroke: &Stroke,
        transform: Affine,
        brush: impl Into<BrushRef<'b>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
    ) -> Drawn<'_> {
        self.add_node(|scene| {
            let tolerance: f64 = scene.begin_path(transform)?;
            let marker: usize = scene.streams.tags.len() - 1;
            let outline: Written = scene.write_stroke(stroke, elements_of(shape, tolerance))?;
            scene.paint(marker, outline, transform, brush.into(), brush_transform)
        })
    }

    /// Encodes a fill without drawing it.
    pub fn define_fill(&mut self, rule: Fill, shape: &impl Shape) -> Geometry {
        self.define(|scene| scene.write_fill(rule, elements_of(shape, SHAPE_TOLERANCE)))
    }

    /// Encodes a stroke without drawing it.
    pub fn define_stroke(&mut self, stroke: &Stroke, shape: &impl Shape) -> Geometry {
        self.define(|scene| scene.write_stroke(stroke, elements_of(shape, SHAPE_TOLERANCE)))
    }

    /// Encodes lines, in any order, of which as many leave each point as reach it.
    #[doc(hidden)]
    pub fn define_edges(&mut self, edges: &[[Point; 2]]) -> Geometry {
        self.define(|scene| outline::write_edges(&mut scene.streams, edges))
    }

    /// Draws geometry that this scene defined, without encoding its points again.
    #[inline]
    pub fn draw<'b>(
        &mut self,
        geometry: Geometry,
        transform: Affine,
        brush: impl Into<BrushRef<'b>>,
        brush_transform: Option<Affine>,
    ) -> Drawn<'_> {
        self.add_node(|scene| {
            let known = |outline: &Written| -> bool {
                geometry.lineage == scene.lineage && (outline.index as usize) < scene.streams.outlines.len()
            };
            let outline: Written = geometry.written.filter(known).ok_or(Fault::ForeignHandle("geometry"))?;
            scene.begin_path(transform)?;
            scene.paint(scene.streams.tags.len() - 1, outline, transform, brush.into(), brush_transform)
        })
    }

    /// Clips what follows to `shape`, until the matching [`pop`](Self::pop). A clip does not isolate.
    pub fn push_clip(&mut self, rule: Fill, transform: Affine, shape: &impl Shape) -> Drawn<'_> {
        self.add_node(|scene| {
            let tolerance: f64 = scene.begin_path(transform)?;
            let marker: usize = scene.streams.tags.len() - 1;
            let outline: Written = scene.write_fill(rule, elements_of(shape, tolerance))?;
            let paint = Paint { value: scene.streams.groups.len() as u32, flags: PUSH };
            scene.push_path_node(marker, outline, transform, paint)?;
            scene.open_group(255);
            Ok(())
        })
    }

    /// Draws what follows apart, until the matching [`pop`](Self::pop), and then blends it in as one.
    pub fn push_layer(&mut self, opacity: f32) -> Drawn<'_> {
        self.add_node(|scene| {
            in_range([f64::from(opacity)], "opacity")?;
            let paint: u32 = scene.streams.groups.len() as u32;
            scene.streams.nodes.push(Node { outline: NONE, paint, flags: PUSH | LAYER, ..Node::default() });
            scene.streams.node_infos.push(NodeInfo { bounds: Bounds::EVERYTHING, transform: NONE, z: 0.0, id: NONE });
            scene.open_group((opacity.clamp(0.0, 1.0) * 255.0 + 0.5) as u32);
            scene.open_layers += 1;
            scene.layer_depth = scene.layer_depth.max(scene.open_layers);
            Ok(())
        })
    }

    /// Closes the innermost clip or layer.
    pub fn pop(&mut self) {
        self.add_node(|scene| {
            let Nesting { push, parent } = *scene.nestings.get(scene.open as usize).ok_or(Fault::UnmatchedPop)?;
            let (node, info) = (scene.streams.nodes[push as usize], scene.streams.node_infos[push as usize]);
            scene.streams.nodes.push(Node { flags: node.flags & !PUSH | POP, ..node });
            scene.streams.node_infos.push(info);
            scene.open_layers -= u32::from(node.flags & LAYER != 0);
            let group: u32 = std::mem::replace(&mut scene.open, parent);
            let content: Bounds = scene.streams.groups[group as usize].content;
            scene.cover(content);
            Ok(())
        });
    }

    /// Places a whole part, by reference.
    pub fn place(&mut self, part: &Part, transform: Affine) -> Placed<'_> {
        let slot = Slot { lineage: self.lineage, index: self.instances.len() as u32 };
        self.instances.push(Instance {
            part: part.clone(),
            transform,
            position: self.streams.nodes.len() as u32,
            z: 0.0,
            id: NONE,
            group: self.open,
            layer_depth: self.open_layers,
        });
        self.change_instance(slot, |_| ());
        Placed { scene: self, slot }
    }

    /// Opens an earlier placement, to replace its part, move it or change its depth.
    pub fn edit(&mut self, slot: Slot) -> Placed<'_> {
        Placed { scene: self, slot }
    }

    /// Opens an earlier draw, clip or layer, to change its depth or id.
    pub fn edit_draw(&mut self, handle: Handle) -> Drawn<'_> {
        Drawn { scene: self, handle }
    }

    /// The first fault in this scene's own calls. Rendering also checks its parts.
    ///
    /// # Errors
    /// See [`SceneError`].
    pub fn check(&self) -> Result<(), SceneError> {
        if let Some(fault) = &self.fault {
            return Err(fault.clone());
        }
        let parent = |&group: &u32| -> Option<u32> { self.nestings.get(group as usize).map(|nesting| nesting.parent) };
        match std::iter::successors(Some(self.open), parent).count() - 1 {
            0 => Ok(()),
            open => Err(SceneError::UnmatchedPush { open }),
        }
    }

    /// The encoding of this scene's own calls.
    #[inline]
    pub fn streams(&self) -> &Streams {
        &self.streams
    }

    /// The parts placed in it, in order of submission.
    pub fn instances(&self) -> &[Instance] {
        &self.instances
    }

    /// The bytes of this scene's own encoding. A placement counts as a reference.
    pub fn byte_size(&self) -> usize {
        self.streams.byte_size() + size_of_val(&self.instances[..]) + size_of_val(&self.nestings[..])
    }

    /// Changes whenever [`streams`](Self::streams) does, other than in depths and ids.
    pub fn streams_stamp(&self) -> Stamp {
        self.identity.stamp(self.stream_edits)
    }

    /// Changes whenever anything does.
    pub fn stamp(&self) -> Stamp {
        self.identity.stamp(self.stream_edits + self.arrangement_edits)
    }

    /// Follows this scene through its edits, until it is reset or dropped.
    pub fn watch(&self) -> Watch {
        self.identity.watch()
    }

    /// Holds all that the scene can show. It may be larger.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    pub(crate) fn has_depth(&self) -> bool {
        self.has_depth
    }

    pub(crate) fn layer_depth(&self) -> u32 {
        self.layer_depth
    }

    /// Checks a depth, and makes both zeros one.
    #[inline]
    pub(crate) fn depth(&mut self, z: f32) -> f32 {
        if z.is_nan() {
            self.fail(Fault::NonFinite("depth"), self.streams.nodes.len().saturating_sub(1));
        }
        self.has_depth |= z != 0.0;
        z + 0.0
    }

    #[inline]
    pub(crate) fn change_node(&mut self, handle: Handle, change: impl FnOnce(&mut NodeInfo)) {
        self.arrangement_edits += 1;
        match self.streams.node_infos.get_mut(handle.node).filter(|_| handle.lineage == self.lineage) {
            Some(info) => change(info),
            None => self.fail(Fault::ForeignHandle("handle"), self.streams.nodes.len()),
        }
    }

    pub(crate) fn change_instance(&mut self, slot: Slot, change: impl FnOnce(&mut Instance)) {
        self.arrangement_edits += 1;
        let call: usize = self.streams.nodes.len();
        let Some(instance) = self.instances.get_mut(slot.index as usize).filter(|_| slot.lineage == self.lineage)
        else {
            return self.fail(Fault::ForeignHandle("slot"), call);
        };
        change(instance);
        if let Err(fault) = in_range(instance.transform.as_coeffs(), "transform") {
            return self.fail(fault, call);
        }
        // Boxes only grow, so that most changes leave the streams as they are.
        let (mut group, mut bounds): (u32, Bounds) =
            (instance.group, instance.part.bounds.transformed(instance.transform));
        while let Some(nesting) = self.nestings.get(group as usize) {
            bounds = bounds.intersect(self.streams.node_infos[nesting.push as usize].bounds);
            let content: &mut Bounds = &mut self.streams.groups[group as usize].content;
            if bounds.is_empty() || content.union(bounds) == *content {
                return;
            }
            *content = content.union(bounds);
            self.stream_edits += 1;
            group = nesting.parent;
        }
        self.bounds = self.bounds.union(bounds);
    }

    /// Records a fault of a call that adds no node.
    pub(crate) fn refuse(&mut self, fault: Fault) {
        self.add_node(|_| Err(fault));
    }

    #[cold]
    fn fail(&mut self, fault: Fault, node: usize) {
        self.fault.get_or_insert(fault.at(node));
    }

    #[inline(always)]
    fn add_node(&mut self, add: impl FnOnce(&mut Self) -> Result<(), Fault>) -> Drawn<'_> {
        let node: usize = self.streams.nodes.len();
        self.stream_edits += 1;
        if let Err(fault) = add(self) {
            self.fail(fault, node);
        }
        let handle = Handle { lineage: self.lineage, node };
        Drawn { scene: self, handle }
    }

    fn define(&mut self, write: impl FnOnce(&mut Self) -> Result<Written, Fault>) -> Geometry {
        let mut written: Option<Written> = None;
        self.add_node(|scene| {
            scene.streams.tags.push(0);
            written = Some(write(scene)?);
            Ok(())
        });
        Geometry { lineage: self.lineage, written }
    }

    /// Writes a path's marker, and returns the tolerance for its shape.
    #[inline]
    fn begin_path(&mut self, transform: Affine) -> Result<f64, Fault> {
        let affine: Affine = transform.with_translation(Vec2::ZERO);
        let (scale, tag): (f64, u32) = match self.streams.exact_transforms.last() {
            Some(last) if last.affine == affine => (last.scale, PATH),
            _ => {
                in_range(affine.as_coeffs(), "transform")?;
                let scale: f64 = max_scale(affine);
                self.streams.transforms.push(affine.into());
                self.streams.exact_transforms.push(ExactLinear { affine, scale });
                (scale, PATH | TRANSFORM)
            }
        };
        self.streams.tags.push(tag as u8);
        Ok(SHAPE_TOLERANCE / scale)
    }

    #[inline]
    fn write_fill(&mut self, rule: Fill, elements: impl Iterator<Item = PathEl>) -> Result<Written, Fault> {
        let outline: Written = outline::write_fill(&mut self.streams, elements)?;
        Ok(Written { flags: outline.flags | if rule == Fill::EvenOdd { EVEN_ODD } else { 0 }, ..outline })
    }

    /// The last tag must be the path's marker.
    fn write_stroke(&mut self, stroke: &Stroke, elements: impl Iterator<Item = PathEl>) -> Result<Written, Fault> {
        let streams: &mut Streams = &mut self.streams;
        let style: Style = outline::style_of(stroke)?;
        if style.radius == 0.0 {
            return outline::write_fill(streams, std::iter::empty());
        }
        if let (true, Some(marker)) = (streams.styles.last() != Some(&style), streams.tags.last_mut()) {
            *marker |= STYLE as u8;
            streams.styles.push(style);
        }
        if !DashedOutline::applies(stroke)? {
            return outline::write_stroke(streams, style, elements);
        }
        let path: BezPath = elements.collect();
        if !path.is_finite() {
            return Err(Fault::NonFinite("coordinate"));
        }
        let dashed = DashedOutline::new(path, stroke);
        if let Some(dashes) = dashed.retained() {
            return outline::write_stroke(streams, style, dashes.into_iter());
        }
        // The undashed stroke lends its bounds; square caps make them hold any dash's.
        let squared = Style { start_cap: crate::records::POINTED, ..style };
        let whole: Written = outline::write_stroke(streams, squared, dashed.path().iter())?;
        streams.dashed.push((whole.index, dashed.relative_to(whole.origin)));
        Ok(Written { flags: whole.flags | ON_HOST, ..whole })
    }

    #[inline]
    fn paint(
        &mut self,
        marker: usize,
        outline: Written,
        transform: Affine,
        brush: BrushRef<'_>,
        brush_transform: Option<Affine>,
    ) -> Result<(), Fault> {
        let paint = Paint::write(&mut self.streams, brush, transform, brush_transform)?;
        let bounds: Bounds =
            self.push_path_node(marker, outline, transform, Paint { flags: DRAW | paint.flags, ..paint })?;
        self.cover(bounds);
        Ok(())
    }

    #[inline]
    fn push_path_node(
        &mut self,
        marker: usize,
        outline: Written,
        transform: Affine,
        paint: Paint,
    ) -> Result<Bounds, Fault> {
        let streams: &mut Streams = &mut self.streams;
        let origin: Vec2 = (transform * outline.origin).to_vec2();
        in_range([origin.x, origin.y], "transform")?;
        let bounds: Bounds =
            streams.outlines[outline.index as usize].bounds.transformed(transform.with_translation(origin));
        let index: usize = streams.exact_transforms.len() - 1;
        let safe: bool = (SMALLEST_SAFE..=1.0 / SMALLEST_SAFE).contains(&streams.exact_transforms[index].scale);
        streams.node_infos.push(NodeInfo { bounds, transform: index as u32, z: 0.0, id: NONE });
        streams.nodes.push(Node {
            origin: origin.into(),
            marker: marker as u32,
            outline: outline.index,
            paint: paint.value,
            flags: paint.flags | outline.flags | if safe { 0 } else { ON_HOST },
        });
        Ok(bounds)
    }

    /// The last node must be the group's push.
    fn open_group(&mut self, opacity: u32) {
        self.nestings.push(Nesting { push: self.streams.nodes.len() as u32 - 1, parent: self.open });
        self.open = self.streams.groups.len() as u32;
        self.streams.groups.push(Group { content: Bounds::EMPTY, opacity, padding: 0 });
    }

    /// Counts `bounds` as content of the innermost open group.
    #[inline]
    fn cover(&mut self, mut bounds: Bounds) {
        let content: &mut Bounds = match self.nestings.get(self.open as usize) {
            Some(nesting) => {
                bounds = bounds.intersect(self.streams.node_infos[nesting.push as usize].bounds);
                &mut self.streams.groups[self.open as usize].content
            }
            None => &mut self.bounds,
        };
        if !bounds.is_empty() {
            *content = content.union(bounds);
        }
    }
}
