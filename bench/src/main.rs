//! Compares inkfold with its peers, in one run, with the pictures checked.

mod check;
mod cli;
mod cpu;
mod device;
mod drawing;
mod encode;
mod features;
mod generated;
mod gpu;
mod parts;
mod program;
mod race;
mod rare;
mod report;
mod resvg;
mod stages;
mod steps;

use std::path::{Path, PathBuf};

use anyhow::Context;
use clap::{Parser, ValueEnum};

use crate::drawing::Drawing;
use crate::report::Row;

/// Compares inkfold with its peers.
#[derive(Clone, Parser)]
struct Args {
    suite: Suite,
    /// SVG files, or generated scenes: screen, circles-N, cards-N, depth-N, nest-N, curves-N, panels-N [default: seven generated scenes]
    ///
    /// For `features`: SVG files, or parts of the names of features [default: every feature]
    scenes: Vec<String>,
    /// Prints only rows of scene, work, renderer and median milliseconds
    #[arg(long)]
    tsv: bool,
    /// The target's size
    #[arg(long, value_name = "WxH", default_value = "1600x1600", value_parser = size)]
    size: [u32; 2],
    /// Zooms in on the centre
    #[arg(long, default_value_t = 1.0)]
    zoom: f64,
    /// Runs only the works whose names contain all of these, such as cpu,4096,many
    #[arg(long, value_delimiter = ',')]
    work: Vec<String>,
    /// Leaves out these peers
    #[arg(long, value_delimiter = ',')]
    without: Vec<String>,
    /// Makes all drawing calls on one thread, for inkfold and for Vello
    #[arg(long)]
    plain_calls: bool,
    /// Checks that so many more of inkfold's frames have the bytes of its first
    #[arg(long, default_value_t = 0)]
    repeat: u32,
    /// Prints inkfold's memory, host times and pass times to standard error
    #[arg(long)]
    profile: bool,
    /// Saves each wrong picture in this folder
    #[arg(long, value_name = "DIR")]
    keep: Option<PathBuf>,
    /// The inkfold program [default: beside this one, or on PATH]
    #[arg(long, value_name = "PATH")]
    inkfold: Option<PathBuf>,
    /// The resvg program [default: beside this one, or on PATH]
    #[arg(long, value_name = "PATH")]
    resvg: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
enum Suite {
    /// Frames on a GPU, beside Vello and vello_gpu
    Gpu,
    /// The first frame on a ready device, and GPU memory, beside Vello
    Start,
    /// Frames on the CPU, beside vello_cpu and resvg
    Cpu,
    /// The whole program, from file to PNG, beside resvg's; a folder is a batch at 256 px
    Cli,
    /// Each feature alone, or whole files, on both back ends and through the program, beside the fastest peer
    Features,
    /// Edits of one part of a large scene, beside a new view of it; and picking
    Parts,
    /// The four stages, beside lampshade
    Stages,
}

impl Args {
    fn includes(&self, peer: &str) -> bool {
        !self.without.iter().any(|name| name == peer)
    }

    fn does(&self, work: &str) -> bool {
        self.work.iter().all(|part| work.contains(part))
    }
}

fn size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| -> Option<u32> { text.parse::<std::num::NonZeroU16>().ok().map(|side| side.get().into()) };
    text.split_once('x')
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or("expected a size such as 800x600")
}

fn main() -> anyhow::Result<()> {
    if std::env::args_os().nth(1).is_some_and(|first| first == program::WEIGH) {
        return program::weigh(std::env::args_os().skip(2));
    }
    let args = Args::parse();
    let names: Vec<&str> = if args.scenes.is_empty() {
        generated::DEFAULTS.to_vec()
    } else {
        args.scenes.iter().map(String::as_str).collect()
    };
    let load = |name: &str| {
        generated::by_name(name).map_or_else(|| Drawing::from_file(Path::new(name)).context(name.to_owned()), Ok)
    };
    let drawings = names.iter().copied().map(load);
    let mut rows: Vec<Row> = Vec::new();
    let mut report = |row: Row| if args.tsv { row.print_tsv() } else { rows.push(row) };
    match args.suite {
        Suite::Gpu => gpu::suite(&args, drawings, &mut report)?,
        Suite::Start => gpu::start_suite(&args, drawings, &mut report)?,
        Suite::Cli => cli::suite(&args, &names, &mut report)?,
        Suite::Features => features::suite(&args, &mut report)?,
        Suite::Parts => parts::suite(&args, &mut report)?,
        Suite::Stages => stages::suite(&mut report)?,
        Suite::Cpu => cpu::suite(&args, drawings, &mut report)?,
    }
    match args.suite {
        Suite::Features => report::print_worst_first(&rows),
        _ => report::print_tables(&rows),
    }
    Ok(())
}
