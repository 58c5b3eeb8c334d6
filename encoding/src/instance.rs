//! Parts, and their placements in a scene.

use std::ops::Deref;
use std::sync::Arc;

use kurbo::Affine;

use crate::extent::{Depths, Extent};
use crate::{Scene, SceneError};

/// A finished scene that others can place, any number of times, without copying it.
///
/// Cloning is cheap. A renderer uploads a part once, however often and wherever it is placed.
#[derive(Clone, Debug)]
pub struct Part(Arc<Sealed>);

#[derive(Debug)]
struct Sealed {
    scene: Scene,
    extent: Extent,
    fault: Option<SceneError>,
}

impl Part {
    /// As [`Scene::extent`], at no cost.
    pub fn extent(&self) -> Extent {
        self.0.extent
    }

    /// The first fault in it or in any part within it.
    pub(crate) fn fault(&self) -> Option<SceneError> {
        self.0.fault.clone()
    }
}

impl From<Scene> for Part {
    fn from(mut scene: Scene) -> Self {
        scene.seal();
        let within = || scene.instances().iter().find_map(|instance| instance.part.fault());
        Self(Arc::new(Sealed { extent: scene.extent(), fault: scene.check().err().or_else(within), scene }))
    }
}

impl Deref for Part {
    type Target = Scene;

    fn deref(&self) -> &Scene {
        &self.0.scene
    }
}

/// One placement of a part.
#[derive(Clone, Debug)]
pub struct Instance {
    /// What is placed.
    pub part: Part,
    /// From the part's space to that of the scene that holds it.
    pub transform: Affine,
    /// How many of that scene's own nodes come before it.
    pub position: u32,
    /// Its depth among its siblings.
    pub z: f32,
    /// The id of those of its draws that have none, or [`NONE`](crate::records::NONE).
    pub id: u32,
    /// The innermost group around it, or `NONE`.
    pub(crate) group: u32,
    /// The groups that are open around it.
    pub(crate) around: Depths,
}

/// Names a placement, so that [`Scene::edit`] can change it later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Slot {
    pub(crate) lineage: u64,
    pub(crate) index: u32,
}

/// A placement, open for changes. None of them encodes or uploads any other part again.
#[derive(Debug)]
pub struct Placed<'a> {
    pub(crate) scene: &'a mut Scene,
    pub(crate) slot: Slot,
}

impl Placed<'_> {
    /// Sets the depth that orders the placement among its siblings. Greater is in front.
    pub fn z(self, z: f32) -> Self {
        let z: f32 = self.scene.depth(z);
        self.change(|instance| instance.z = z)
    }

    /// Gives an id to those of the part's draws that have none. `u32::MAX` means no id.
    pub fn id(self, id: u32) -> Self {
        self.change(|instance| instance.id = id)
    }

    /// Moves the placement.
    pub fn transform(self, transform: Affine) -> Self {
        self.change(|instance| instance.transform = transform)
    }

    /// Shows another part in this place.
    pub fn replace(self, part: &Part) -> Self {
        self.change(|instance| instance.part = part.clone())
    }

    /// The name by which [`Scene::edit`] finds this placement again.
    pub fn slot(self) -> Slot {
        self.slot
    }

    fn change(self, change: impl FnOnce(&mut Instance)) -> Self {
        self.scene.change_instance(self.slot, change);
        self
    }
}
