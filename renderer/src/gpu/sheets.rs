//! Draws the sources that share a sheet as one scene.

use std::ops::Range;

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::Affine;
use inkfold_encoding::peniko::Fill;
use wgpu::CommandEncoder;

use super::GpuRenderer;
use super::filter::FilterJob;
use super::frame::{Destination, Observer, Purpose};
use crate::filter::PixelRect;
use crate::offscreen::Pass;
use crate::{Region, RenderError, RenderParams};

/// Empty texels that cost about as much as one more frame.
const TEXELS_FOR_A_FRAME: u64 = 1 << 20;

/// A pass on a sheet, and the job that reads it.
pub(super) struct Tenant<'a> {
    pub(super) pass: &'a Pass,
    pub(super) job: usize,
    /// Among the job's.
    pub(super) source: usize,
}

impl GpuRenderer {
    /// Draws the `tenants` of one sheet, and tells `jobs` where they lie. Returns any range that this took.
    pub(super) fn record_sheet(
        &mut self,
        encoder: &mut CommandEncoder,
        tenants: &[Tenant<'_>],
        jobs: &mut [FilterJob<'_>],
        outer: Destination<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<Option<Range<u64>>, RenderError> {
        let rects = || tenants.iter().map(|tenant| PixelRect::from(tenant.pass.region()));
        let used: PixelRect = rects().fold(PixelRect::EMPTY, PixelRect::union);
        let is_worth_it: bool = used.area() <= rects().map(|rect| rect.area() + TEXELS_FOR_A_FRAME).sum();
        if tenants.len() == 1 || !is_worth_it || used.area() > self.room() {
            for tenant in tenants {
                let destination = outer.surface(jobs[tenant.job].source(tenant.source), tenant.pass.region());
                self.record_tenants(
                    encoder,
                    std::slice::from_ref(tenant),
                    tenant.pass.region(),
                    destination,
                    observer,
                )?;
            }
            return Ok(None);
        }
        let range: Range<u64> = self.texels.allocate(used.area())?;
        let base: u32 = (range.start / 4) as u32;
        let region =
            Region { x: used.min[0] as u32, y: used.min[1] as u32, width: used.width(), height: used.height() };
        for Tenant { pass, job, source } in tenants {
            let first: u32 = base + (pass.region().y - region.y) * region.width + (pass.region().x - region.x);
            jobs[*job].elsewhere.push((*source, first, region.width));
        }
        self.record_tenants(encoder, tenants, region, outer.surface(base, region), observer)?;
        Ok(Some(range))
    }

    fn record_tenants(
        &mut self,
        encoder: &mut CommandEncoder,
        tenants: &[Tenant<'_>],
        region: Region,
        destination: Destination<'_>,
        observer: &mut Observer<'_>,
    ) -> Result<(), RenderError> {
        let mut sheet = Scene::new();
        for Tenant { pass, .. } in tenants {
            sheet.push_clip(Fill::NonZero, Affine::IDENTITY, &pass.region().to_rect());
            sheet.place(&pass.part, pass.params.view);
            sheet.pop();
        }
        let mut params: RenderParams = tenants[0].pass.params.with_view(Affine::IDENTITY).with_region(region);
        params.limits.offscreen_work = tenants.iter().map(|tenant| tenant.pass.params.limits.offscreen_work).sum();
        self.record_scene(encoder, &sheet, &params, Purpose::Draw(destination), observer)?;
        // The first is the sheet itself.
        for &part in self.retained.last().into_iter().flat_map(|retained| retained.parts.iter().skip(1)) {
            self.sheet_parts.insert(part, ());
        }
        Ok(())
    }
}
