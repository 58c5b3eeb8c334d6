//! Drawing calls on several threads.
//!
//! The caller begins on the items alone, in the scene itself. If the rest look like enough work, threads
//! draw them into scenes of their own, *shards*.

use std::ops::Range;
use std::time::{Duration, Instant};

use super::Scene;
use super::host::Hosting;
use crate::error::{Failure, SceneError};
use crate::stamp::fresh_numbers;
use crate::threads::{NANOS_FOR_WORK, Threads};

/// Items are timed, and shared out, in so many stretches.
const MOST_STRETCHES: usize = 256;
const MOST_SHARDS_PER_THREAD: usize = 8;
/// Less does not pay for a shard's own tables.
const WORK_FOR_A_SHARD: u64 = 400;
/// For so long the caller draws alone, to learn the pace.
const PROBE: Duration = Duration::from_micros(100);
/// Less is done before threads would wake and their shards be copied.
const WORTH_SHARING: Duration = Duration::from_micros(800);

impl Scene {
    /// Calls `draw` for each of `items`, on the current rayon pool where they are worth it. The picture is
    /// that of a loop over them.
    ///
    /// An item only draws, for the scene that it gets may hold just some of the others. It must pop what
    /// it pushes. It may use [`Geometry`](super::Geometry) that was defined before, but no earlier handle
    /// or slot; its own, and its settings, end with it.
    ///
    /// Where threads are used, the scene keeps twice the memory, and items are drawn a second time if
    /// they take it past 8 million dashes. Within an item, this is a plain loop.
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
        if self.host.is_some() {
            return items.iter().for_each(|item| self.draw_item(|scene| draw(scene, item)));
        }
        let first_lineage: u64 = fresh_numbers(items.len() as u64);
        self.host_items(items.len(), &|scene, range| {
            for index in range {
                scene.lineage = first_lineage + index as u64;
                scene.host.iter_mut().for_each(|host| host.item = index);
                scene.draw_item(|scene| draw(scene, &items[index]));
            }
        });
    }

    fn host_items(&mut self, count: usize, draw: &(dyn Fn(&mut Self, Range<usize>) + Sync)) {
        let stretches: usize = count.min(MOST_STRETCHES);
        // Shorter at both ends, where a list that is sorted by size has its heavy items.
        let first = |stretch: usize| -> usize {
            let share: f64 = stretch as f64 / stretches as f64;
            stretch + ((count - stretches) as f64 * (share * share * (3.0 - 2.0 * share))) as usize
        };
        let (mut hosting, start) = (Hosting::new(self), Instant::now());
        for done in 1..=stretches {
            draw(hosting.scene, first(done - 1)..first(done));
            let (spent, left): (Duration, usize) = (start.elapsed(), stretches - done);
            if spent < PROBE {
                continue;
            }
            let expected: Duration = spent.mul_f64(count as f64 / first(done) as f64 - 1.0);
            let work: u64 = expected.as_nanos() as u64 / NANOS_FOR_WORK;
            let threads: usize = if expected > WORTH_SHARING { Threads::Current.worth(work).min(left) } else { 1 };
            if threads > 1 {
                let shards: usize =
                    ((work / WORK_FOR_A_SHARD) as usize).clamp(threads, left.min(threads * MOST_SHARDS_PER_THREAD));
                let items =
                    |shard: usize| first(done + left * shard / shards)..first(done + left * (shard + 1) / shards);
                if !hosting.share_out(shards, work, |index, shard| draw(shard, items(index))) {
                    draw(hosting.scene, first(done)..count);
                }
                return;
            }
        }
    }

    #[inline(always)]
    fn draw_item(&mut self, draw: impl FnOnce(&mut Self)) {
        let (place, settings) = ((self.identity.number(), self.open), (self.crisp_edges, self.clipped_miters));
        let item: usize = self.host.as_ref().map_or(0, |host| host.item);
        draw(self);
        if (self.identity.number(), self.open) != place {
            self.refuse_item(item);
        }
        (self.crisp_edges, self.clipped_miters) = settings;
    }

    #[cold]
    pub(super) fn refuse_item(&mut self, item: usize) {
        self.fault.get_or_insert(Failure::Other(SceneError::UnbalancedItem { item }));
    }
}

impl Hosting<'_> {
    /// Has threads draw `count` shards, and appends them. Not so if they use up the allowance for
    /// dashes, since it would then depend on the threads which dashes are cut.
    fn share_out(&mut self, count: usize, work: u64, draw: impl Fn(usize, &mut Scene) + Sync) -> bool {
        let mut kept: Vec<Scene> = std::mem::take(&mut self.scene.shards);
        kept.resize_with(kept.len().max(count), Scene::new);
        let shards: &mut [Scene] = &mut kept[..count];
        let dash_allowance: usize = self.with_shards(shards, |shards| {
            Threads::Current.map(work, shards.iter_mut().enumerate(), |(index, shard)| draw(index, shard));
        });
        if dash_allowance == 0 && self.scene.dash_allowance > 0 {
            return false;
        }
        self.scene.dash_allowance = dash_allowance;
        self.scene.merge(shards);
        // They must not keep parts and images alive.
        shards.iter_mut().for_each(Scene::reset);
        self.scene.shards = kept;
        true
    }
}
