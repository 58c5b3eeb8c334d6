//! The `inkfold` program: SVG in, PNG out.

mod args;
mod batch;
mod convert;
mod fit;
mod fonts;
mod jobs;
mod output;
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
    let converter = Converter::new(&args);
    let outcome: anyhow::Result<ExitCode> = match task {
        Task::ListFonts => fonts::list(converter.fonts()).map(|()| ExitCode::SUCCESS),
        Task::One(job) => Renderer::new(args.backend())
            .map_err(anyhow::Error::from)
            .and_then(|renderer| converter.convert(&job, &renderer.into()))
            .map(|()| ExitCode::SUCCESS),
        Task::Batch(plan) => batch::run(plan, &converter, &args),
    };
    if !args.quiet {
        report::warnings(None, converter.fonts().warnings());
    }
    outcome.unwrap_or_else(|error| {
        report::error(&error);
        ExitCode::FAILURE
    })
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}
