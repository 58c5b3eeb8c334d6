//! The command line.

use std::path::PathBuf;

use anyhow::bail;
use clap::{ArgAction, Parser, ValueEnum};
use inkfold::peniko::Color;
use inkfold::{Antialias, Compression, PngOptions};

use crate::area::Area;
use crate::fit::Fit;
use crate::jobs::{Job, Plan, has_svg_name};
use crate::query::{Query, QueryArgs};
use crate::reading::Reading;

const USAGE: &str = "inkfold [OPTIONS] IN.svg [OUT.png]\n       inkfold [OPTIONS] --out-dir DIR INPUT...";

/// Converts SVG to PNG.
#[derive(Debug, Parser)]
#[command(name = "inkfold", version, disable_help_flag = true, override_usage = USAGE)]
pub(crate) struct Args {
    /// An SVG, which may be gzipped, and the PNG to write [default: IN.png]; - is standard input or
    /// output. With --out-dir, any number of SVG files and folders
    #[arg(value_name = "PATH", required_unless_present = "list_fonts")]
    paths: Vec<PathBuf>,
    /// The same as OUT.png
    #[arg(short, long, value_name = "OUT.png", conflicts_with = "out_dir")]
    output: Option<PathBuf>,
    /// Writes the PNG to standard output
    #[arg(short = 'c', conflicts_with_all = ["out_dir", "output"])]
    to_stdout: bool,
    /// Converts every input into this folder; a folder's tree is kept below it
    #[arg(long, value_name = "DIR")]
    pub(crate) out_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) fit: Fit,
    /// A CSS colour behind the picture [default: transparent]
    #[arg(short, long, value_name = "COLOR", value_parser = color)]
    pub(crate) background: Option<Color>,
    /// What draws the picture
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// How edges are smoothed
    #[arg(long, value_enum, default_value_t = Smoothing::Accurate)]
    antialias: Smoothing,
    /// How hard to work for a small file
    #[arg(long, value_enum, default_value_t = Effort::Default)]
    compression: Effort,
    /// How many threads to use [default: one for each core]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub(crate) threads: Option<u16>,
    /// Prints how long each step took
    #[arg(long, conflicts_with = "out_dir")]
    pub(crate) perf: bool,
    /// Prints only errors
    #[arg(long)]
    pub(crate) quiet: bool,
    /// Prints this help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
    #[command(flatten)]
    pub(crate) area: Area,
    #[command(flatten)]
    query: QueryArgs,
    #[command(flatten)]
    pub(crate) reading: Reading,
}

/// What the command line asks for.
pub(crate) enum Task {
    ListFonts,
    Query(Query, PathBuf),
    One(Job),
    Batch(Plan),
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Backend {
    /// Whichever will finish first
    Auto,
    /// The processor, with the same bytes on every machine
    Cpu,
    /// Any graphics adapter, even a software one
    Gpu,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Smoothing {
    /// The fill rule applies within each pixel, as in browsers
    Accurate,
    /// Signed area alone
    Fast,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Effort {
    Fast,
    Default,
    Best,
}

impl Args {
    /// An error is one of usage.
    pub(crate) fn task(&self) -> anyhow::Result<Task> {
        if self.reading.fonts.list_fonts {
            return Ok(Task::ListFonts);
        }
        if let Some(missing) = self.reading.allow_dir.iter().find(|folder| !folder.is_dir()) {
            bail!("--allow-dir: {} is not a folder", missing.display());
        }
        if let Some(out_dir) = &self.out_dir {
            return Plan::new(&self.paths, out_dir).map(Task::Batch);
        }
        let (input, output): (&PathBuf, PathBuf) = match (&self.paths[..], &self.output) {
            ([input, ..], _) if input.is_dir() => bail!("{} is a folder; convert it with --out-dir", input.display()),
            ([input] | [input, _], _) if let Some(query) = self.query.query() => {
                return Ok(Task::Query(query, input.clone()));
            }
            ([input, output], None) if self.to_stdout && !has_svg_name(output) => (input, "-".into()),
            ([input], None) if self.to_stdout || crate::is_standard_stream(input) => (input, "-".into()),
            ([input], None) => (input, input.with_extension("png")),
            // `inkfold *.svg` must not replace the second drawing with a picture of the first.
            ([input, output], None) if !has_svg_name(output) => (input, output.clone()),
            ([input], Some(output)) => (input, output.clone()),
            _ => bail!("expected one SVG and at most one PNG; convert several files with --out-dir"),
        };
        Ok(Task::One(Job { input: input.clone(), output }))
    }

    pub(crate) fn backend(&self) -> inkfold::Backend {
        match self.backend {
            Backend::Auto => inkfold::Backend::Auto,
            Backend::Cpu => inkfold::Backend::Cpu,
            Backend::Gpu => inkfold::Backend::Gpu,
        }
    }

    pub(crate) fn png_options(&self) -> PngOptions {
        let mut options = PngOptions::default();
        options.dpi = self.reading.dpi.map(f64::from);
        options.compression = match self.compression {
            Effort::Fast => Compression::Fast,
            Effort::Default => Compression::Default,
            Effort::Best => Compression::Best,
        };
        options
    }

    pub(crate) fn antialias(&self) -> Antialias {
        match self.antialias {
            Smoothing::Accurate => Antialias::Accurate,
            Smoothing::Fast => Antialias::Fast,
        }
    }
}

fn color(text: &str) -> Result<Color, svgtypes::Error> {
    text.parse().map(|svgtypes::Color { red, green, blue, alpha }| Color::from_rgba8(red, green, blue, alpha))
}
