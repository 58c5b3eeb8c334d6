//! How large a scene is once its parts are expanded, found without expanding any.
//!
//! Each part is measured when it is made, so a few parts that multiply cost only a few additions.

use crate::picture::Subject;
use crate::{Part, Scene};

/// The size of a scene, with that of all parts in it. Counts saturate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Extent {
    /// Draws, pushes, pops and placements, those in filtered parts included. The draws that share a
    /// pattern may share its tile, so a pattern's part counts only where it is the larger.
    pub nodes: u64,
    /// Filtered draws, counted in the same way.
    pub filters: u64,
    /// The most clips that are open at once.
    pub clip_depth: u64,
    /// The most layers and masks that are open at once.
    pub layer_depth: u64,
    /// The most filtered parts and patterns that lie within one another.
    pub offscreen_depth: u64,
}

/// How many groups of each kind are open.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Depths {
    pub(crate) clips: u32,
    pub(crate) layers: u32,
}

impl Extent {
    fn add(&mut self, inner: Self, around: Depths) {
        self.nodes = self.nodes.saturating_add(inner.nodes);
        self.filters = self.filters.saturating_add(inner.filters);
        self.clip_depth = self.clip_depth.max(inner.clip_depth + u64::from(around.clips));
        self.layer_depth = self.layer_depth.max(inner.layer_depth + u64::from(around.layers));
        self.offscreen_depth = self.offscreen_depth.max(inner.offscreen_depth);
    }

    fn offscreen(part: &Part) -> Self {
        Self { offscreen_depth: part.extent().offscreen_depth + 1, ..part.extent() }
    }
}

impl Scene {
    /// Measures the scene, at a step for each of its own placements and pictures.
    pub fn extent(&self) -> Extent {
        let mut extent = Extent {
            nodes: (self.streams().nodes.len() + self.instances().len()) as u64,
            clip_depth: self.deepest().clips.into(),
            layer_depth: self.deepest().layers.into(),
            ..Extent::default()
        };
        for instance in self.instances() {
            extent.add(instance.part.extent(), instance.around);
        }
        let (mut nodes, mut filters): (u64, u64) = (0, 0);
        for picture in &self.streams().pictures {
            match &picture.subject {
                Subject::Filtered { part, filter } => {
                    extent.filters = extent.filters.saturating_add(1);
                    filter
                        .parts()
                        .chain([part])
                        .for_each(|part| extent.add(Extent::offscreen(part), Depths::default()));
                }
                Subject::Pattern(pattern) => {
                    let tile: Extent = Extent::offscreen(&pattern.part);
                    (nodes, filters) = (nodes.max(tile.nodes), filters.max(tile.filters));
                    extent.add(Extent { nodes: 0, filters: 0, ..tile }, Depths::default());
                }
                Subject::Image(_) | Subject::Shadow { .. } => {}
            }
        }
        Extent { nodes: extent.nodes.max(nodes), filters: extent.filters.max(filters), ..extent }
    }
}
