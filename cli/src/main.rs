//! The `inkfold` program: SVG in, PNG out.

mod area;
mod args;
mod batch;
mod convert;
mod fit;
mod fonts;
mod jobs;
mod memory;
mod output;
mod query;
mod reading;
mod report;

use std::path::Path;
use std::process::ExitCode;

use clap::Parser;
use inkfold::Renderer;

use crate::args::{Args, Task};
use crate::convert::Converter;

/// The exit status that clap gives too.
const BAD_USAGE: u8 = 2;

fn main() -> ExitCode {
    let args = Args::parse();
    let task: Task = match args.task() {
        Ok(task) => task,
        Err(error) => {
            report::error(&error);
            return ExitCode::from(BAD_USAGE);
        }
    };
    run(task, &args).unwrap_or_else(|error| {
        report::error(&error);
        ExitCode::FAILURE
    })
}

fn run(task: Task, args: &Args) -> anyhow::Result<ExitCode> {
    if matches!(task, Task::Batch(_)) {
        memory::keep_small_buffers();
    }
    if let Some(threads) = args.threads {
        rayon::ThreadPoolBuilder::new().num_threads(threads.into()).build_global()?;
    }
    if let Some(remark) = args.area.idle_option().filter(|_| !args.quiet) {
        report::say(format_args!("warning: {remark}"));
    }
    let mut converter: Converter<'_> = Converter::new(args)?;
    let outcome: anyhow::Result<ExitCode> = match task {
        Task::ListFonts => fonts::list(converter.fonts()).map(|()| ExitCode::SUCCESS),
        Task::Query(query, input) => converter.query(query, &input).map(|()| ExitCode::SUCCESS),
        Task::One(job) => converter.convert(&job, &Renderer::new(args.backend())?.into()).map(|()| ExitCode::SUCCESS),
        Task::Batch(plan) => {
            converter.keep_images_of(&plan.jobs);
            batch::run(plan, &converter, args)
        }
    };
    if !args.quiet {
        report::warnings(None, converter.fonts().warnings());
    }
    outcome
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}
