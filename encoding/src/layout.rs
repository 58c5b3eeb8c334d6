//! A scene with its instances expanded, without copying any of them.
//!
//! The whole scene is a sequence of *runs*, each a stretch of one part's nodes under one
//! transform. Laying out costs a step for each placement, and for each node only in parts that
//! use depth.

use std::ops::Range;

use foldhash::{HashMap, HashMapExt};
use kurbo::Affine;

use crate::passes::Pair;
use crate::records::{DepthBlock, NONE, POP, PUSH};
use crate::{Extent, Instance, Part, Scene, SceneError, Stamp};

/// The most nodes that a scene may have, with instances expanded.
pub const MAX_NODES: u64 = 1 << 26;
/// The deepest that parts may be placed within parts.
pub const MAX_PART_DEPTH: u32 = 256;

/// Consecutive nodes of one part.
#[derive(Clone, Debug)]
pub struct Run {
    /// The part, for [`Layout::part`].
    pub part: u32,
    /// The nodes, in the part.
    pub nodes: Range<u32>,
    /// The first node's index in the whole scene, in order of submission.
    pub first: u32,
    /// From the part's space to the scene's.
    pub transform: Affine,
    /// The id of the innermost placement that has one, or [`NONE`].
    pub id: u32,
}

/// See the [module](self).
#[derive(Debug, Default)]
pub struct Layout {
    stamp: Option<Stamp>,
    extent: Extent,
    /// Each distinct part once. The scene itself is part 0, and is not held.
    parts: Vec<Part>,
    /// In order of submission.
    pub runs: Vec<Run>,
    /// The number of nodes.
    pub nodes: u32,
    /// The blocks of all families whose members are out of order, family by family.
    pub blocks: Vec<DepthBlock>,
    /// Each block's depth and index: the input of the depth sort.
    pub keys: Vec<Pair>,
    /// The most layers that are open at once.
    pub layer_depth: u32,
    /// Whether any part has a picture.
    pub has_pictures: bool,
}

impl Layout {
    /// Lays out `scene`, unless that is what this holds. Returns whether anything changed.
    ///
    /// # Errors
    /// The first fault in the scene or any of its parts.
    pub fn update(&mut self, scene: &Scene) -> Result<bool, SceneError> {
        if self.stamp == Some(scene.stamp()) {
            return Ok(false);
        }
        (self.stamp, self.nodes, self.layer_depth, self.has_pictures) = (None, 0, 0, false);
        self.parts.clear();
        self.runs.clear();
        self.blocks.clear();
        self.keys.clear();
        self.extent = scene.extent();
        if self.extent.nodes > MAX_NODES {
            return Err(SceneError::TooMany { what: "draws, clips and placements", limit: MAX_NODES });
        }
        let mut builder = Builder {
            layout: self,
            known: HashMap::with_capacity(scene.instances().len().min(1 << 12)),
            siblings: Vec::new(),
        };
        builder.list_parts(scene)?;
        builder.expand(scene, 0, Affine::IDENTITY, NONE, 0);
        self.stamp = Some(scene.stamp());
        Ok(true)
    }

    /// As [`Scene::extent`], at no cost if `scene` is what this holds.
    pub fn extent_of(&self, scene: &Scene) -> Extent {
        if self.stamp == Some(scene.stamp()) { self.extent } else { scene.extent() }
    }

    /// Part `index` of `scene`, which must be the scene that was laid out.
    #[inline]
    pub fn part<'a>(&'a self, scene: &'a Scene, index: u32) -> &'a Scene {
        index.checked_sub(1).map_or(scene, |index| &self.parts[index as usize])
    }

    /// Each distinct part once, `scene` first.
    pub fn parts<'a>(&'a self, scene: &'a Scene) -> impl Iterator<Item = &'a Scene> {
        std::iter::once(scene).chain(self.parts.iter().map(|part| &**part))
    }

    /// The index of the run that holds `node`.
    pub fn run_of(&self, node: u32) -> usize {
        self.runs.partition_point(|run| run.first <= node) - 1
    }
}

struct Builder<'a> {
    layout: &'a mut Layout,
    /// The index of each part that has been checked.
    known: HashMap<Stamp, u32>,
    /// The depth and first node of each block of the open families, innermost last.
    siblings: Vec<(f32, u32)>,
}

impl Builder<'_> {
    /// Checks and numbers each distinct part once.
    fn list_parts(&mut self, scene: &Scene) -> Result<(), SceneError> {
        scene.check()?;
        self.layout.has_pictures |= !scene.streams().pictures.is_empty();
        if scene.streams().points.len().max(scene.streams().tags.len()) > i32::MAX as usize {
            return Err(SceneError::TooMany { what: "points", limit: i32::MAX as u64 });
        }
        for Instance { part, .. } in scene.instances() {
            if !self.known.contains_key(&part.stamp()) {
                self.list_parts(part)?;
                self.layout.parts.push(part.clone());
                self.known.insert(part.stamp(), self.layout.parts.len() as u32);
            }
        }
        Ok(())
    }

    fn expand(&mut self, scene: &Scene, part: u32, transform: Affine, id: u32, layers: u32) {
        self.layout.layer_depth = self.layout.layer_depth.max(layers + scene.deepest().layers);
        let mut families: Vec<usize> = if scene.has_depth() { vec![self.siblings.len()] } else { Vec::new() };
        let mut next: u32 = 0;
        for instance in scene.instances().iter().map(Some).chain([None]) {
            let end: u32 = instance.map_or(scene.streams().nodes.len() as u32, |instance| instance.position);
            if next < end {
                let run = Run { part, nodes: next..end, first: self.layout.nodes, transform, id };
                if scene.has_depth() {
                    self.note_depths(scene, &run, &mut families);
                }
                self.layout.runs.push(run);
                self.layout.nodes += end - next;
                next = end;
            }
            if let Some(instance) = instance {
                if let Some(&family) = families.last() {
                    self.add_sibling(family, instance.z, self.layout.nodes);
                }
                let inner: u32 = self.known[&instance.part.stamp()];
                let id: u32 = if instance.id == NONE { id } else { instance.id };
                self.expand(&instance.part, inner, transform * instance.transform, id, layers + instance.around.layers);
            }
        }
        if let Some(family) = families.pop() {
            self.close_family(family, self.layout.nodes);
        }
    }

    fn note_depths(&mut self, scene: &Scene, run: &Run, families: &mut Vec<usize>) {
        for (node, index) in run.nodes.clone().zip(run.first..) {
            let flags: u32 = scene.streams().nodes[node as usize].flags;
            let family: usize = families[families.len() - 1];
            if flags & POP != 0 {
                families.pop();
                self.close_family(family, index);
                continue;
            }
            self.add_sibling(family, scene.streams().node_infos[node as usize].z, index);
            if flags & PUSH != 0 {
                families.push(self.siblings.len());
            }
        }
    }

    fn add_sibling(&mut self, family: usize, z: f32, first: u32) {
        if self.siblings[family..].last().is_none_or(|&(last, _)| last != z) {
            self.siblings.push((z, first));
        }
    }

    fn close_family(&mut self, start: usize, end: u32) {
        let Layout { blocks, keys, .. } = self.layout;
        let siblings: &[(f32, u32)] = &self.siblings[start..];
        if !siblings.is_sorted_by_key(|&(z, _)| z) {
            let (family, mut before): (u32, u32) =
                blocks.last().map_or((0, 0), |last| (last.family + 1, last.before.wrapping_add(last.size)));
            let ends = siblings[1..].iter().map(|&(_, first)| first).chain([end]);
            // An empty part makes a block with no nodes.
            for (&(z, first), end) in siblings.iter().zip(ends).filter(|&(&(_, first), end)| first < end) {
                keys.push(Pair { key: z, value: blocks.len() as u32 });
                blocks.push(DepthBlock { first, size: end - first, family, before });
                before = before.wrapping_add(end - first);
            }
        }
        self.siblings.truncate(start);
    }
}
