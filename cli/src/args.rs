//! The command line.

use std::path::PathBuf;

use anyhow::bail;
use clap::{ArgAction, Parser, ValueEnum};
use inkfold::Antialias;
use inkfold::peniko::Color;

use crate::fit::Fit;
use crate::fonts::FontArgs;
use crate::jobs::{Job, Plan, has_svg_name};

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
    /// Converts every input into this folder; a folder's tree is kept below it
    #[arg(long, value_name = "DIR")]
    pub(crate) out_dir: Option<PathBuf>,
    #[command(flatten)]
    pub(crate) fit: Fit,
    /// Pixels in an inch, for lengths such as 2mm
    #[arg(long, default_value_t = 96, value_parser = clap::value_parser!(u16).range(10..=4000))]
    pub(crate) dpi: u16,
    /// A CSS colour behind the picture [default: transparent]
    #[arg(short, long, value_name = "COLOR", value_parser = color)]
    pub(crate) background: Option<Color>,
    /// What draws the picture
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// How edges are smoothed
    #[arg(long, value_enum, default_value_t = Smoothing::Accurate)]
    antialias: Smoothing,
    /// The languages for systemLanguage, with commas between them
    #[arg(long, value_name = "LIST", default_value = "en")]
    pub(crate) languages: String,
    /// Where the paths of images start [default: the SVG's folder]
    #[arg(long, value_name = "DIR")]
    pub(crate) resources_dir: Option<PathBuf>,
    /// Also lets an SVG read the images at or below this folder; may be repeated
    #[arg(long, value_name = "DIR")]
    pub(crate) allow_dir: Vec<PathBuf>,
    /// Prints only errors
    #[arg(long)]
    pub(crate) quiet: bool,
    /// Prints this help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
    #[command(flatten)]
    pub(crate) fonts: FontArgs,
}

/// What the command line asks for.
pub(crate) enum Task {
    ListFonts,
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

impl Args {
    /// An error is one of usage.
    pub(crate) fn task(&self) -> anyhow::Result<Task> {
        if self.fonts.list_fonts {
            return Ok(Task::ListFonts);
        }
        if let Some(missing) = self.allow_dir.iter().find(|folder| !folder.is_dir()) {
            bail!("--allow-dir: {} is not a folder", missing.display());
        }
        if let Some(out_dir) = &self.out_dir {
            return Plan::new(&self.paths, out_dir).map(Task::Batch);
        }
        let (input, output): (&PathBuf, PathBuf) = match (&self.paths[..], &self.output) {
            ([input, ..], _) if input.is_dir() => bail!("{} is a folder; convert it with --out-dir", input.display()),
            ([input], None) if crate::is_standard_stream(input) => (input, input.clone()),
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
