//! A draw's depth and id.

use crate::Scene;

/// Names a draw, clip or layer, so that [`Scene::edit_draw`] can change it later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Handle {
    pub(crate) lineage: u64,
    pub(crate) node: usize,
}

/// A draw, clip or layer, open for changes. None of them encodes or uploads geometry again.
#[derive(Debug)]
pub struct Drawn<'a> {
    pub(crate) scene: &'a mut Scene,
    pub(crate) handle: Handle,
}

impl Drawn<'_> {
    /// Sets the depth that orders it among its siblings: greater is in front, and ties keep
    /// their order of submission. A clip or layer moves with all that it holds.
    #[inline]
    pub fn z(self, z: f32) -> Self {
        let z: f32 = self.scene.depth(z);
        self.scene.change_node(self.handle, |info| info.z = z);
        self
    }

    /// Sets its id. `u32::MAX` means no id.
    #[inline]
    pub fn id(self, id: u32) -> Self {
        self.scene.change_node(self.handle, |info| info.id = id);
        self
    }

    /// The name by which [`Scene::edit_draw`] finds it again.
    #[inline]
    pub fn handle(self) -> Handle {
        self.handle
    }
}
