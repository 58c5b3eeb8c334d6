//! Converts many files at once.
//!
//! The workers are plain threads, and not rayon's: one of those that waits for its picture's bands
//! would start on other files meanwhile, and hold any number of them in memory.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitCode;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, PoisonError};
use std::thread;

use anyhow::anyhow;
use indicatif::ProgressBar;
use inkfold::gpu::{GpuRenderer, find_adapter, open_device};
use inkfold::{Backend, RenderError, Renderer};

use crate::args::Args;
use crate::convert::Converter;
use crate::jobs::{Job, Plan};
use crate::report;

/// Each compiles pipelines and keeps buffers of its own. A few let one draw while others compress.
const MOST_GPU_RENDERERS: usize = 4;

/// Goes on past a bad file, and ends with the failures and a count.
pub(crate) fn run(plan: Plan, converter: &Converter<'_>, args: &Args) -> anyhow::Result<ExitCode> {
    let workers: usize = args
        .threads
        .map_or_else(|| thread::available_parallelism().map_or(1, usize::from), usize::from)
        .min(plan.jobs.len());
    let renderers: Vec<Mutex<Renderer>> = renderers(args.backend(), workers)?;
    let next = AtomicUsize::new(0);
    let failed: Mutex<Vec<(usize, anyhow::Error)>> = Mutex::default();
    let progress: Option<&ProgressBar> = (!args.quiet).then(|| report::progress(plan.jobs.len()));
    let work = |renderer: &Mutex<Renderer>| {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        for (index, job) in indices.map_while(|index| Some((index, plan.jobs.get(index)?))) {
            if let Err(error) = convert(converter, job, renderer) {
                failed.lock().unwrap_or_else(PoisonError::into_inner).push((index, error));
            }
            progress.inspect(|progress| progress.inc(1));
        }
    };
    thread::scope(|scope| {
        renderers
            .iter()
            .cycle()
            .take(workers)
            .try_for_each(|renderer| thread::Builder::new().spawn_scoped(scope, move || work(renderer)).map(drop))
    })?;
    progress.inspect(|progress| progress.finish_and_clear());

    let mut failed: Vec<(usize, anyhow::Error)> = failed.into_inner().unwrap_or_else(PoisonError::into_inner);
    failed.sort_by_key(|&(index, _)| index);
    plan.failures.iter().chain(failed.iter().map(|(_, error)| error)).for_each(report::error);
    let (converted, failures): (usize, usize) = (plan.jobs.len() - failed.len(), plan.failures.len() + failed.len());
    if !args.quiet {
        report::say(format_args!("{converted} converted, {failures} failed"));
    }
    Ok(if failures == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// A file that makes a dependency panic fails alone.
fn convert(converter: &Converter<'_>, job: &Job, renderer: &Mutex<Renderer>) -> anyhow::Result<()> {
    catch_unwind(AssertUnwindSafe(|| converter.convert(job, renderer)))
        .unwrap_or_else(|_| Err(anyhow!("{}: an internal error, which is printed above", job.input.display())))
}

fn renderers(backend: Backend, workers: usize) -> Result<Vec<Mutex<Renderer>>, RenderError> {
    if backend != Backend::Gpu {
        return (0..workers).map(|_| Renderer::new(backend).map(Mutex::new)).collect();
    }
    let (device, queue) = open_device(&find_adapter()?)?;
    let renderer = |_| GpuRenderer::new(&device, &queue, None).map(|renderer| Mutex::new(renderer.into()));
    (0..workers.min(MOST_GPU_RENDERERS)).map(renderer).collect()
}
