//! What is kept of each recently drawn scene, and the plan of a frame from it.

use inkfold_encoding::kurbo::{Affine, Rect, Vec2};
use inkfold_encoding::layout::{Layout, Run};
use inkfold_encoding::{Scene, Stamp, Watch};

use super::load::{Load, Needs, tiles_within};
use super::order::Order;
use super::resident::{Pending, Resident, Table, run_records};
use super::schedule::{Budget, Features, MAX_REGION, Schedule};
use super::survey::{Overlay, Survey, Viewed};
use crate::magnify::Lens;
use crate::{Region, RenderError};

/// A scene that covers this many times the area in view is worth culling on the host.
const MOSTLY_HIDDEN: f64 = 4.0;
/// More rounds than these are worth a closer look at the busiest tile.
const FEW_ROUNDS: u32 = 3;

/// Placements whose loads are summed again when one of them changes.
const SUMMED: usize = 32;

#[derive(Debug, Default)]
pub(super) struct Retained {
    pub(super) watch: Watch,
    pub(super) layout: Layout,
    /// The streams that it needs resident.
    pub(super) parts: Vec<Stamp>,
    /// Where each of those is in the heap, once that is known.
    addresses: Vec<Option<u32>>,
    /// Each placement's streams and shape, and the sum of the loads of each [`SUMMED`] of them.
    placed: Vec<(Stamp, Affine)>,
    sums: Vec<Load>,
    /// In the scene's units.
    load: Load,
    survey: Option<Survey>,
    pub(super) run_starts: Table,
    pub(super) run_records: Table,
    pub(super) blocks: Table,
    pub(super) override_nodes: Table,
    pub(super) sampler_nodes: Table,
    pub(super) sampler_records: Table,
    pub(super) ids: Table,
    /// Whether those are the layout's.
    pub(super) has_ids: bool,
    pub(super) order: Order,
    /// Whether the layout is newer than what the GPU holds.
    pub(super) changed: bool,
    /// Frames since it was last drawn.
    pub(super) idle: u32,
}

impl Retained {
    /// Notes the parts of the scene's new `layout`. Returns whether any of the last may now be needless.
    pub(super) fn list_parts(&mut self, scene: &Scene, layout: &Layout) -> bool {
        let last: Vec<Stamp> =
            std::mem::replace(&mut self.parts, layout.parts(scene).map(Scene::streams_stamp).collect());
        self.addresses.resize(self.parts.len(), None);
        for (index, address) in self.addresses.iter_mut().enumerate() {
            address.take_if(|_| last.get(index) != Some(&self.parts[index]));
        }
        !self.parts.starts_with(&last)
    }

    /// Uploads what changed, after [`list_parts`](Self::list_parts).
    pub(super) fn sync<'a>(
        &mut self,
        scene: &'a Scene,
        layout: &'a Layout,
        resident: &mut Resident,
        pending: &mut Pending<'a>,
    ) -> Result<(), RenderError> {
        for (part, address) in layout.parts(scene).zip(&mut self.addresses).filter(|(_, address)| address.is_none()) {
            *address = Some(resident.part(part, pending)?);
        }
        self.sum_loads(layout, resident);
        resident.update(&mut self.run_starts, layout.runs.iter().map(|run| run.first).collect(), pending)?;
        resident.update(
            &mut self.run_records,
            run_records(layout, |part| self.addresses[part as usize].unwrap_or(0)),
            pending,
        )?;
        resident.update(&mut self.blocks, bytemuck::cast_slice(&layout.blocks).to_vec(), pending)?;
        self.survey = None;
        self.order.stale = true;
        Ok(())
    }

    fn sum_loads(&mut self, layout: &Layout, resident: &Resident) {
        // Every placement of a part has one run that starts at its first node.
        let shape = |run: &Run| -> (Stamp, Affine) {
            (self.parts[run.part as usize], run.transform.with_translation(Vec2::ZERO))
        };
        let placed: Vec<(Stamp, Affine)> = layout.runs.iter().filter(|run| run.nodes.start == 0).map(shape).collect();
        self.sums.resize(placed.len().div_ceil(SUMMED), Load::default());
        let mut last = self.placed.chunks(SUMMED);
        for (stretch, sum) in
            placed.chunks(SUMMED).zip(&mut self.sums).filter(|&(stretch, _)| last.next() != Some(stretch))
        {
            *sum = Load::default();
            stretch
                .iter()
                .for_each(|&(part, linear)| sum.add(&resident.load(part).under(linear, Lens::of_placement(linear))));
        }
        (self.placed, self.load) = (placed, Load::default());
        self.sums.iter().for_each(|sum| self.load.add(sum));
    }

    pub(super) fn release(self, resident: &mut Resident) {
        for table in [
            self.run_starts,
            self.run_records,
            self.blocks,
            self.override_nodes,
            self.sampler_nodes,
            self.sampler_records,
            self.ids,
        ] {
            resident.release(table);
        }
        resident.has_garbage = true;
    }

    pub(super) fn features(&self, Viewed { layout, view, .. }: Viewed<'_>) -> Features {
        Features {
            nodes: layout.nodes,
            layer_depth: layout.layer_depth,
            strokes: self.load.has_strokes(),
            groups: self.load.has_groups(),
            shaped_clips: self.load.under(view, Lens::of_view(view)).has_shaped_clips(),
            gradients: self.load.has_gradients(),
            blend_modes: self.load.has_blend_modes(),
            pictures: layout.has_pictures,
        }
    }

    /// The outlines to prepare on the host, and the regions that together draw `region` of `image`.
    pub(super) fn plan(
        &mut self,
        viewed: Viewed<'_>,
        region: Region,
        image: Rect,
        budget: &Budget,
    ) -> Result<(Option<Overlay>, Vec<Schedule>), RenderError> {
        let (view, rect): (Affine, Rect) = (viewed.view, region.to_rect());
        let whole: Load = self.load.under(view, Lens::of_view(view));
        let features: Features = self.features(viewed);
        let culls: bool =
            whole.strain.needs_host() || viewed.scene.bounds().under(view).area() > MOSTLY_HIDDEN * rect.area();
        if culls && !self.survey.as_ref().is_some_and(|survey| survey.serves(view, rect)) {
            self.survey = Some(Survey::new(viewed, rect, rect.inflate(rect.width() * 0.5, rect.height() * 0.5)));
        }
        let survey: Option<&Survey> = self.survey.as_ref().filter(|_| culls);
        let overlay: Option<Overlay> = survey.map_or(Ok(None), |survey| survey.overlay(viewed, rect, image))?;
        let magnified: Load =
            overlay.as_ref().map(|overlay| Load::of_part(overlay.scene.streams())).unwrap_or_default();

        let mut schedules: Vec<Schedule> = Vec::new();
        // Each with whether it needs a survey of its own.
        let mut waiting: Vec<(Region, bool)> =
            region.pieces(MAX_REGION, MAX_REGION).map(|piece| (piece, false)).collect();
        while let Some((piece, closely)) = waiting.pop() {
            let rect: Rect = piece.to_rect();
            let tiles: [u32; 2] = tiles_within(rect, rect).map_or([0; 2], |(_, size)| size);
            let mut needs: Needs = match survey {
                _ if closely => Survey::new(viewed, rect, rect).needs(viewed, rect),
                Some(survey) => survey.needs(viewed, rect),
                None => whole.needs(tiles),
            };
            if budget.rounds(needs.steps) > FEW_ROUNDS {
                needs.steps = viewed.busiest_tile(rect);
            }
            needs.add(magnified.needs(tiles));
            match (Schedule::new(piece, &needs, &features, budget), piece.halves()) {
                (Ok(schedule), _) => schedules.push(schedule),
                (Err(_), Some(halves)) => waiting.extend(halves.map(|half| (half, true))),
                (Err(_), None) if !closely => waiting.push((piece, true)),
                (Err(error), None) => return Err(error),
            }
        }
        Ok((overlay, schedules))
    }
}
