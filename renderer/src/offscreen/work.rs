//! What surfaces cost, and how much each may spend on the surfaces within it.
//!
//! A pass's limit on work is its share of what its frame has left. No count is shared, so whether a
//! frame is refused does not depend on threads. The other limits have been checked for the whole
//! scene, passes included.

use super::{Pass, Surface};
use crate::filter::PixelRect;

/// Planning a surface and starting its renderer take about as long as writing so many pixels.
const SURFACE_WORK: u64 = 1 << 14;
/// Likewise placing one node.
const NODE_WORK: u64 = 64;

impl Surface {
    /// In pixels, without the surfaces within it. An image costs no more than its data, and is kept.
    pub(super) fn work(&self) -> u64 {
        let steps: u64 = match self {
            Self::Image(_) => return 0,
            Self::Drawn(_) => 0,
            Self::Filtered(plan, _) => plan.work(),
        };
        self.passes().iter().map(Pass::work).fold(SURFACE_WORK.saturating_add(steps), u64::saturating_add)
    }

    /// How many levels of surfaces lie within it.
    pub(crate) fn depth(&self) -> u64 {
        self.passes().iter().map(|pass| pass.part.extent().offscreen_depth).max().unwrap_or(0)
    }

    fn passes(&self) -> &[Pass] {
        match self {
            Self::Image(_) => &[],
            Self::Drawn(pass) => std::slice::from_ref(pass),
            Self::Filtered(_, passes) => passes,
        }
    }

    fn passes_mut(&mut self) -> &mut [Pass] {
        match self {
            Self::Image(_) => &mut [],
            Self::Drawn(pass) => std::slice::from_mut(pass),
            Self::Filtered(_, passes) => passes,
        }
    }
}

impl Pass {
    fn work(&self) -> u64 {
        self.part.extent().nodes.saturating_mul(NODE_WORK).saturating_add(PixelRect::from(self.region()).area())
    }

    /// Its claim on what is left.
    fn claim(&self) -> u128 {
        if self.part.extent().offscreen_depth == 0 { 0 } else { u128::from(self.work()) + u128::from(SURFACE_WORK) }
    }
}

/// Divides the work that is `left` among the passes of `surfaces`.
pub(super) fn divide(left: u64, surfaces: &mut [Surface]) {
    let claims: u128 = surfaces.iter().flat_map(Surface::passes).map(Pass::claim).sum();
    for pass in surfaces.iter_mut().flat_map(Surface::passes_mut) {
        pass.params.limits.offscreen_work = (u128::from(left) * pass.claim() / claims.max(1)) as u64;
    }
}
