//! The drawing calls.

mod each;
mod host;
mod layers;
mod merge;
mod paths;
mod pictures;

use kurbo::{Affine, PathEl, Point, Shape, Stroke};
use peniko::Fill;

use self::host::Host;
pub use self::layers::MaskKind;
use crate::drawn::{Drawn, Handle};
use crate::error::{Failure, Fault, SceneError, in_range};
use crate::extent::Depths;
use crate::gradient::Paint;
use crate::instance::{Instance, Part, Placed, Slot};
use crate::layout::MAX_PART_DEPTH;
use crate::outline::{self, Written};
use crate::picture::Ink;
use crate::records::{Bounds, NONE, Outline, PUSH};
use crate::repeats::Repeats;
use crate::stamp::{Identity, Stamp, Watch};
use crate::streams::{NodeInfo, Streams};
use crate::text::GlyphTable;

const TOO_DEEP: Fault = Fault::TooMany("levels of parts", MAX_PART_DEPTH as u64);
/// Past this many in a scene, dashes are cut for each view, where a limit applies.
const MOST_DASH_ELEMENTS: usize = 1 << 24;

/// An outline that was encoded once, for [`Scene::draw`] to place many times.
#[derive(Clone, Copy, Debug)]
pub struct Geometry {
    lineage: u64,
    written: Option<Written>,
}

impl Geometry {
    /// Its outline, if it is among those of a scene of `lineage`. Clones share a lineage, but then go their own ways.
    #[inline(always)]
    fn within(self, lineage: u64, outlines: &[Outline]) -> Option<Written> {
        let is_there = |own: &Written| outlines.get(own.index as usize).is_some_and(|it| it.bounds == own.bounds);
        self.written.filter(|own| self.lineage == lineage && is_there(own))
    }
}

/// How a group sits in the scene.
#[derive(Clone, Copy, Debug)]
struct Nesting {
    push: u32,
    parent: u32,
    is_open: bool,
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
    repeats: Repeats,
    /// Only its allocation matters.
    spare_path: Vec<PathEl>,
    /// What [`draw_each`](Self::draw_each) draws into. Only their allocations matter.
    shards: Vec<Scene>,
    /// While it takes the items of `draw_each`.
    host: Option<Host>,
    /// The innermost open group, or `NONE`.
    open: u32,
    depths: Depths,
    deepest: Depths,
    /// The deepest that parts have nested below it.
    part_depth: u32,
    bounds: Bounds,
    has_depth: bool,
    has_filters: bool,
    crisp_edges: bool,
    clipped_miters: bool,
    /// Path elements of dashes that may still be cut ahead of the view.
    dash_allowance: usize,
    fault: Option<Failure>,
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
            repeats: Repeats::default(),
            spare_path: Vec::new(),
            shards: Vec::new(),
            host: None,
            open: NONE,
            depths: Depths::default(),
            deepest: Depths::default(),
            part_depth: 0,
            bounds: Bounds::EMPTY,
            has_depth: false,
            has_filters: false,
            crisp_edges: false,
            clipped_miters: false,
            dash_allowance: MOST_DASH_ELEMENTS,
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
        let Self { mut streams, mut instances, mut nestings, mut repeats, spare_path, shards, .. } =
            std::mem::take(self);
        streams.clear();
        instances.clear();
        nestings.clear();
        repeats.clear();
        (self.streams, self.instances, self.nestings) = (streams, instances, nestings);
        (self.repeats, self.spare_path, self.shards) = (repeats, spare_path, shards);
    }

    /// Frees what only further drawing calls would use.
    pub(crate) fn seal(&mut self) {
        (self.repeats, self.spare_path, self.shards) = Default::default();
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
        brush: impl Into<Ink<'b>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
    ) -> Drawn<'_> {
        self.add_node(|scene| {
            let paint: Paint = scene.write_paint(brush.into(), &transform, brush_transform.as_ref())?;
            scene.with_path(shape, transform, |scene, path| scene.add_fill(rule, &transform, path, paint))
        })
    }

    /// Strokes `shape`, and then transforms the stroke. A width of zero draws nothing.
    #[inline]
    pub fn stroke<'b>(
        &mut self,
        stroke: &Stroke,
        transform: Affine,
        brush: impl Into<Ink<'b>>,
        brush_transform: Option<Affine>,
        shape: &impl Shape,
    ) -> Drawn<'_> {
        self.add_node(|scene| {
            let paint: Paint = scene.write_paint(brush.into(), &transform, brush_transform.as_ref())?;
            scene.with_path(shape, transform, |scene, path| scene.add_stroke(stroke, &transform, path, paint))
        })
    }

    /// Encodes a fill without drawing it.
    pub fn define_fill(&mut self, rule: Fill, shape: &impl Shape) -> Geometry {
        self.define(|scene| scene.with_path(shape, Affine::IDENTITY, |scene, path| scene.write_fill(rule, path)))
    }

    /// Encodes a stroke without drawing it.
    pub fn define_stroke(&mut self, stroke: &Stroke, shape: &impl Shape) -> Geometry {
        self.define(|scene| scene.with_path(shape, Affine::IDENTITY, |scene, path| scene.write_stroke(stroke, path)))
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
        brush: impl Into<Ink<'b>>,
        brush_transform: Option<Affine>,
    ) -> Drawn<'_> {
        self.add_node(|scene| {
            let outline: Written = geometry
                .within(scene.lineage, &scene.streams.outlines)
                .or_else(|| scene.host.as_mut()?.lend(geometry, &scene.streams.outlines))
                .ok_or(Fault::ForeignHandle("geometry"))?;
            let paint: Paint = scene.write_paint(brush.into(), &transform, brush_transform.as_ref())?;
            scene.add_outline(outline, &transform, paint)
        })
    }

    /// Clips what follows to `shape`, until the matching [`pop`](Self::pop). A clip does not isolate.
    pub fn push_clip(&mut self, rule: Fill, transform: Affine, shape: &impl Shape) -> Drawn<'_> {
        self.add_node(|scene| {
            let paint = Paint { value: scene.streams.groups.len() as u32, flags: PUSH };
            scene.with_path(shape, transform, |scene, path| scene.add_fill(rule, &transform, path, paint))?;
            scene.open_group(255);
            Ok(())
        })
    }

    /// Sets whether the fills, strokes and clips that follow go without anti-aliasing. They then cover
    /// just the pixels whose centres they hold.
    pub fn set_crisp_edges(&mut self, crisp: bool) {
        self.crisp_edges = crisp;
    }

    /// Sets whether the strokes that follow cut a miter off at its limit, rather than bevel it.
    pub fn set_clipped_miters(&mut self, clipped: bool) {
        self.clipped_miters = clipped;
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
            around: self.depths,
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
            return Err(fault.to_error());
        }
        if let Some(fault) = self.host.as_ref().and_then(Host::fault_alone) {
            return Err(fault.at(self.streams.nodes.len()));
        }
        match self.depths.clips as usize + self.depths.layers as usize {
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

    /// Whether it, or a part that has been placed in it, draws anything filtered.
    pub fn has_filters(&self) -> bool {
        self.has_filters
    }

    pub(crate) fn has_depth(&self) -> bool {
        self.has_depth
    }

    pub(crate) fn deepest(&self) -> Depths {
        self.deepest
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
        if instance.part.part_depth >= MAX_PART_DEPTH {
            // Not kept, since even dropping a long chain would overflow the stack.
            instance.part = Self::new().into();
            return self.fail(TOO_DEEP, call);
        }
        self.part_depth = self.part_depth.max(instance.part.part_depth + 1);
        self.has_filters |= instance.part.has_filters;
        if let Err(fault) = in_range(instance.transform.as_coeffs(), "transform") {
            return self.fail(fault, call);
        }
        // Boxes only grow, so that most changes leave the streams as they are.
        let (mut group, mut bounds): (u32, Bounds) =
            (instance.group, instance.part.bounds.transformed(instance.transform));
        while let Some(nesting) = self.nestings.get(group as usize) {
            bounds = bounds.intersect(self.streams.node_infos[nesting.push as usize].bounds);
            let content: &mut Bounds = &mut self.streams.groups[group as usize].content;
            // A layer that erases spans everything, whatever the layer around it holds.
            if bounds.is_empty() || (content.union(bounds) == *content && *content != Bounds::EVERYTHING) {
                return;
            }
            self.stream_edits += u64::from(content.union(bounds) != *content);
            *content = content.union(bounds);
            // Its pop will pass the box on.
            if nesting.is_open {
                return;
            }
            group = nesting.parent;
        }
        self.cover_outermost(bounds);
    }

    /// For geometry that the scene itself has kept, which outlasts the items of `draw_each`.
    pub(crate) fn renewed(&self, geometry: Geometry) -> Geometry {
        Geometry { lineage: self.lineage, ..geometry }
    }

    /// Records a fault of a call that adds no node.
    pub(crate) fn refuse(&mut self, fault: Fault) {
        self.add_node(|_| Err(fault));
    }

    #[cold]
    fn fail(&mut self, fault: Fault, node: usize) {
        self.fault.get_or_insert(Failure::Call(fault, node));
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
}
