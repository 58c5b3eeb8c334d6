//! Drawing calls on several threads.
//!
//! The caller begins on the items alone, in the scene itself. If the rest look like enough work, threads
//! draw them into scenes of their own, *shards*. An item cannot tell where it is.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::{Geometry, Scene};
use crate::error::{Failure, Fault, SceneError};
use crate::outline::Written;
use crate::records::{NONE, Outline};
use crate::stamp::Identity;
use crate::text::GlyphTable;
use crate::threads::{NANOS_FOR_WORK, Threads};

/// Items go in this many stretches. Each has an equal allowance of dashes, so that threads change no pixel.
const MOST_STRETCHES: usize = 256;
const MOST_SHARDS_PER_THREAD: usize = 8;
/// Less does not pay for a shard's own tables.
const WORK_FOR_A_SHARD: u64 = 400;
/// For so long the caller draws alone, to learn the pace.
const PROBE: Duration = Duration::from_micros(100);
/// Less is done before threads would wake and their shards be copied.
const WORTH_SHARING: Duration = Duration::from_micros(800);
/// In a shard's node: the outline is the host's.
pub(super) const LENT: u32 = 1 << 31;

/// What items know of the scene that they were given to.
#[derive(Clone, Debug)]
pub(super) struct Host {
    lineage: u64,
    /// For a shard.
    outlines: Option<Arc<Vec<Outline>>>,
    /// The group that items must not pop.
    pub(super) floor: u32,
    pub(super) is_in_layer: bool,
    has_lent: bool,
}

impl Host {
    /// `own` are the outlines of the scene that is drawn into.
    #[inline(always)]
    pub(super) fn lend(&mut self, geometry: Geometry, own: &[Outline]) -> Option<Written> {
        let Some(outlines) = &self.outlines else { return geometry.within(self.lineage, own) };
        let outline: Written = geometry.within(self.lineage, outlines)?;
        self.has_lent = true;
        Some(Written { index: outline.index | LENT, ..outline })
    }

    /// Why a shard cannot be drawn on its own.
    pub(super) fn fault_alone(&self) -> Option<Fault> {
        self.has_lent.then_some(Fault::ForeignHandle("geometry"))
    }
}

/// A scene while it has items, with what it gets back afterwards, even if one panics.
struct Hosting<'a> {
    scene: &'a mut Scene,
    host: Host,
    glyphs: GlyphTable,
    dash_allowance: usize,
}

impl<'a> Hosting<'a> {
    fn new(scene: &'a mut Scene) -> Self {
        let lineage: u64 = std::mem::replace(&mut scene.lineage, Identity::default().number());
        let host =
            Host { lineage, outlines: None, floor: scene.open, is_in_layer: scene.is_in_layer(), has_lent: false };
        scene.host = Some(host.clone());
        Self { host, glyphs: std::mem::take(&mut scene.glyphs), dash_allowance: scene.dash_allowance, scene }
    }

    /// Has threads draw `stretches` into `shards`. Returns how much of the allowance for dashes they used.
    fn share_out(
        &mut self,
        shards: &mut [Scene],
        (stretches, work): (Range<usize>, u64),
        draw: impl Fn(&mut Scene, usize) -> usize + Sync,
    ) -> usize {
        self.host.outlines = Some(std::mem::take(&mut self.scene.streams.outlines).into());
        let count: usize = shards.len();
        let first = |shard: usize| -> usize { stretches.start + stretches.len() * shard / count };
        let used: Vec<usize> = Threads::Current.map(work, shards.iter_mut().enumerate(), |(index, shard)| {
            shard.host = Some(Host { floor: NONE, ..self.host.clone() });
            (shard.crisp_edges, shard.clipped_miters) = (self.scene.crisp_edges, self.scene.clipped_miters);
            let used: usize = (first(index)..first(index + 1)).map(|stretch| draw(shard, stretch)).sum();
            shard.host = None;
            used
        });
        self.take_back_outlines();
        used.iter().sum()
    }

    fn take_back_outlines(&mut self) {
        if let Some(outlines) = self.host.outlines.take() {
            self.scene.streams.outlines = Arc::unwrap_or_clone(outlines);
        }
    }
}

impl Drop for Hosting<'_> {
    fn drop(&mut self) {
        self.take_back_outlines();
        (self.scene.lineage, self.scene.host) = (self.host.lineage, None);
        (self.scene.glyphs, self.scene.dash_allowance) = (std::mem::take(&mut self.glyphs), self.dash_allowance);
    }
}

impl Scene {
    /// Calls `draw` for each of `items`, on the current rayon pool where they are worth it. The picture is
    /// that of a loop over them.
    ///
    /// An item must pop what it pushes. It may draw [`Geometry`] that this scene has defined. Its own
    /// geometry, handles, slots and settings end with it. Where threads are used, the scene keeps
    /// twice the memory.
    ///
    /// ```
    /// # use inkfold_encoding::{Scene, kurbo::*, peniko::{Color, Fill}};
    /// # let mut scene = Scene::new();
    /// let dots: Vec<Circle> = (0..10_000).map(|x| Circle::new((f64::from(x), 50.0), 3.0)).collect();
    /// scene.draw_each(&dots, |scene, dot| {
    ///     scene.fill(Fill::NonZero, Affine::IDENTITY, Color::BLACK, None, dot);
    /// });
    /// ```
    pub fn draw_each<T: Sync>(&mut self, items: &[T], draw: impl Fn(&mut Self, &T) + Sync) {
        let draw = |scene: &mut Self, range: Range<usize>| {
            range.for_each(|index| scene.draw_item(index, |scene| draw(scene, &items[index])));
        };
        if self.host.is_some() { draw(self, 0..items.len()) } else { self.host_items(items.len(), &draw) }
    }

    fn host_items(&mut self, count: usize, draw: &(dyn Fn(&mut Self, Range<usize>) + Sync)) {
        let stretches: usize = count.min(MOST_STRETCHES);
        let dash_share: usize = self.dash_allowance / stretches.max(1);
        // Shorter at both ends, where a list that is sorted by size has its heavy items.
        let first = |stretch: usize| -> usize {
            let share: f64 = stretch as f64 / stretches as f64;
            stretch + ((count - stretches) as f64 * (share * share * (3.0 - 2.0 * share))) as usize
        };
        let draw = |scene: &mut Self, stretch: usize| -> usize {
            scene.dash_allowance = dash_share;
            draw(scene, first(stretch)..first(stretch + 1));
            dash_share.saturating_sub(scene.dash_allowance)
        };
        let (mut hosting, start) = (Hosting::new(self), Instant::now());
        for done in 1..=stretches {
            hosting.dash_allowance -= draw(hosting.scene, done - 1);
            let (spent, left): (Duration, usize) = (start.elapsed(), stretches - done);
            if spent < PROBE {
                continue;
            }
            let expected: Duration = spent.mul_f64(count as f64 / first(done) as f64 - 1.0);
            let work: u64 = expected.as_nanos() as u64 / NANOS_FOR_WORK;
            let threads: usize = if expected > WORTH_SHARING { Threads::Current.worth(work).min(left) } else { 1 };
            if threads > 1 {
                let used: usize =
                    ((work / WORK_FOR_A_SHARD) as usize).clamp(threads, left.min(threads * MOST_SHARDS_PER_THREAD));
                let mut shards: Vec<Self> = std::mem::take(&mut hosting.scene.shards);
                shards.resize_with(shards.len().max(used), Self::new);
                hosting.dash_allowance -= hosting.share_out(&mut shards[..used], (done..stretches, work), draw);
                hosting.scene.merge(&mut shards[..used]);
                // They must not keep parts and images alive.
                shards[..used].iter_mut().for_each(Self::reset);
                hosting.scene.shards = shards;
                return;
            }
        }
    }

    #[inline(always)]
    fn draw_item(&mut self, item: usize, draw: impl FnOnce(&mut Self)) {
        let (place, settings) = ((self.identity.number(), self.open), (self.crisp_edges, self.clipped_miters));
        draw(self);
        if (self.identity.number(), self.open) != place {
            self.fault.get_or_insert(Failure::Other(SceneError::UnbalancedItem { item }));
        }
        (self.crisp_edges, self.clipped_miters) = settings;
    }
}
