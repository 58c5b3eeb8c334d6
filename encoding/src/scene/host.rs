//! What the items of `draw_each` know of the scene that they were given to, their *host*.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::{Geometry, Scene};
use crate::error::Fault;
use crate::outline::Written;
use crate::records::{Bounds, NONE, Outline};

/// In a shard's node: the outline is the host's.
pub(super) const LENT: u32 = 1 << 31;

#[derive(Clone, Debug)]
pub(super) struct Host {
    lineage: u64,
    /// For a shard.
    loan: Option<Arc<Loan>>,
    has_lent: bool,
    /// The item that is being drawn.
    pub(super) item: usize,
    /// The group that it must not pop.
    pub(super) floor: u32,
    /// Of the host's innermost open group.
    pub(super) is_in_layer: bool,
    pub(super) clip: Bounds,
}

/// What a host hands over to its shards.
#[derive(Debug)]
struct Loan {
    outlines: Vec<Outline>,
    dash_allowance: AtomicUsize,
}

impl Host {
    /// `own` are the outlines of the scene that is drawn into.
    #[inline(always)]
    pub(super) fn lend(&mut self, geometry: Geometry, own: &[Outline]) -> Option<Written> {
        let Some(loan) = &self.loan else { return geometry.within(self.lineage, own) };
        let outline: Written = geometry.within(self.lineage, &loan.outlines)?;
        self.has_lent = true;
        Some(Written { index: outline.index | LENT, ..outline })
    }

    /// Why a shard cannot be drawn on its own.
    pub(super) fn fault_alone(&self) -> Option<Fault> {
        self.has_lent.then_some(Fault::ForeignHandle("geometry"))
    }
}

/// A scene while it has items. It gets back what is its own afterwards, even if one of them panics.
pub(super) struct Hosting<'a> {
    pub(super) scene: &'a mut Scene,
    host: Host,
}

impl<'a> Hosting<'a> {
    pub(super) fn new(scene: &'a mut Scene) -> Self {
        let (lineage, floor, is_in_layer, clip) = (scene.lineage, scene.open, scene.is_in_layer(), scene.open_box());
        let host = Host { lineage, loan: None, has_lent: false, item: 0, floor, is_in_layer, clip };
        scene.host = Some(host.clone());
        Self { scene, host }
    }

    /// Readies `shards` for `draw`. Returns the allowance for dashes that they leave.
    pub(super) fn with_shards(&mut self, shards: &mut [Scene], draw: impl FnOnce(&mut [Scene])) -> usize {
        let outlines: Vec<Outline> = std::mem::take(&mut self.scene.streams.outlines);
        let loan = Arc::new(Loan { outlines, dash_allowance: self.scene.dash_allowance.into() });
        self.host.loan = Some(loan);
        for shard in &mut *shards {
            shard.host = Some(Host { floor: NONE, ..self.host.clone() });
            (shard.crisp_edges, shard.clipped_miters) = (self.scene.crisp_edges, self.scene.clipped_miters);
        }
        draw(shards);
        shards.iter_mut().for_each(|shard| shard.host = None);
        self.end_loan().unwrap_or_default()
    }

    fn end_loan(&mut self) -> Option<usize> {
        let loan: Arc<Loan> = self.host.loan.take()?;
        let dash_allowance: usize = loan.dash_allowance.load(Ordering::Relaxed);
        self.scene.streams.outlines = Arc::try_unwrap(loan).map_or_else(|held| held.outlines.clone(), |it| it.outlines);
        Some(dash_allowance)
    }
}

impl Drop for Hosting<'_> {
    fn drop(&mut self) {
        self.end_loan();
        (self.scene.lineage, self.scene.host) = (self.host.lineage, None);
    }
}

impl Scene {
    /// Whether dashes may still be cut ahead of the view.
    pub(super) fn may_cut_dashes(&self) -> bool {
        self.loan().map_or(self.dash_allowance, |loan| loan.dash_allowance.load(Ordering::Relaxed)) > 0
    }

    pub(super) fn spend_on_dashes(&mut self, elements: usize) {
        let rest = |allowance: usize| -> usize { allowance.saturating_sub(elements) };
        match self.loan() {
            Some(loan) => _ = loan.dash_allowance.update(Ordering::Relaxed, Ordering::Relaxed, rest),
            None => self.dash_allowance = rest(self.dash_allowance),
        }
    }

    fn loan(&self) -> Option<&Loan> {
        self.host.as_ref()?.loan.as_deref()
    }
}
