//! Runs a plan on the CPU, step by step, each in bands of rows that any thread can take.

use fearless_simd::{Level, Simd};

use inkfold_encoding::threads::Threads;

use super::op::Op;
use super::plan::{FilterPlan, Step};
use super::rect::PixelRect;
use super::surface::{Band, Pixmap, Reader};
use super::{pointwise, spatial};
use crate::{CancelToken, RenderError};

/// Rows in a band: enough that a blur spends little on the rows around it.
const BAND_ROWS: u32 = 64;
/// Likewise for a rare primitive, which reads more rows around it. A band cannot be cancelled.
const RARE_ROWS: u32 = 256;
/// Pixels of a step that take as long as a segment.
const PIXELS_FOR_A_SEGMENT: u64 = 128;

/// The result of `plan`, given its rendered `sources`.
///
/// # Panics
/// If the sources do not have the sizes that the plan asks for.
pub(crate) fn run(
    plan: &FilterPlan,
    sources: Vec<Pixmap>,
    level: Level,
    threads: &Threads,
    cancel: &CancelToken,
) -> Result<Pixmap, RenderError> {
    let asked = plan.sources.iter().map(|source| (source.rect.width(), source.rect.height()));
    assert!(asked.eq(sources.iter().map(|source| (source.width, source.height))), "the sources do not fit the plan");
    let mut surfaces: Vec<Pixmap> = sources;
    for step in &plan.steps {
        let made: Pixmap = run_step(step, &surfaces, level, threads, cancel)?;
        step.frees.iter().for_each(|&surface| surfaces[surface] = Pixmap::default());
        surfaces.push(made);
    }
    Ok(surfaces.pop().unwrap_or_default())
}

fn run_step(
    step: &Step,
    surfaces: &[Pixmap],
    level: Level,
    threads: &Threads,
    cancel: &CancelToken,
) -> Result<Pixmap, RenderError> {
    let Step { op, rect, .. } = step;
    let inputs: [Reader<'_>; 2] = step.inputs.map(|view| Reader::new(view, surfaces));
    let work: u64 = op.reads(*rect, 0).area().max(rect.area());
    let count: usize = threads.worth(work / PIXELS_FOR_A_SEGMENT);
    let each: u32 = rect.height().div_ceil(count as u32);
    let rows: u32 = match op {
        Op::Rare(rare) => {
            each.min(RARE_ROWS.max(rare.least_rows().saturating_mul(4))).max(rare.least_rows()).min(rect.height())
        }
        Op::Blur { axis: 1, .. } => BAND_ROWS,
        _ => each.min(BAND_ROWS),
    };
    let fill = |(index, pixels): (usize, &mut [u32])| -> Result<(), RenderError> {
        cancel.check()?;
        let top: i32 = rect.min[1] + (index as u32 * rows) as i32;
        let rect = PixelRect { min: [rect.min[0], top], max: [rect.max[0], rect.max[1].min(top + rows as i32)] };
        fearless_simd::dispatch!(level, simd => fill_band(simd, op, &inputs, Band { rect, pixels }));
        Ok(())
    };
    let mut made = Pixmap::new(rect.width(), rect.height());
    let band: usize = rows as usize * rect.width() as usize;
    threads.share_out(count, made.pixels.chunks_mut(band).enumerate(), fill)?;
    Ok(made)
}

#[inline(always)]
fn fill_band<S: Simd>(simd: S, op: &Op, inputs: &[Reader<'_>; 2], band: Band<'_>) {
    match op {
        Op::Copy => pointwise::copy(&inputs[0], band),
        Op::Convert(to) => pointwise::convert(*to, &inputs[0], band),
        Op::Matrix(sums) => pointwise::matrix(simd, sums, inputs, band),
        Op::Arithmetic(sum) => pointwise::arithmetic(simd, sum, inputs, band),
        Op::Mix(mode) => pointwise::blend(simd, *mode, inputs, band),
        Op::Shrink(halvings) => spatial::shrink(*halvings, &inputs[0], band),
        Op::Blur { axis, weights } => spatial::blur(simd, *axis, weights, &inputs[0], band),
        Op::Enlarge(doublings) => spatial::enlarge(*doublings, &inputs[0], band),
        Op::Rare(rare) => rare.run(inputs, band),
    }
}
