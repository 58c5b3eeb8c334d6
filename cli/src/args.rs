//! The command line.

use std::path::PathBuf;

use clap::{ArgAction, Parser, ValueEnum};
use inkfold::Antialias;
use inkfold::kurbo::Size;
use inkfold::peniko::Color;

/// Converts SVG to PNG.
#[derive(Debug, Parser)]
#[command(name = "inkfold", version, disable_help_flag = true)]
pub(crate) struct Args {
    /// An SVG file, which may be gzipped; - for standard input
    #[arg(value_name = "IN.svg")]
    pub(crate) input: PathBuf,
    /// The PNG to write; - for standard output [default: IN.png]
    #[arg(value_name = "OUT.png")]
    output: Option<PathBuf>,
    /// The same as OUT.png
    #[arg(short = 'o', long = "output", value_name = "OUT.png", conflicts_with = "output")]
    named_output: Option<PathBuf>,
    /// The width in pixels; with -h, the picture fits inside that box
    #[arg(short, long, value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// The height in pixels
    #[arg(short, long, value_parser = clap::value_parser!(u32).range(1..))]
    height: Option<u32>,
    /// Scales the picture, unless -w or -h is given
    #[arg(short, long, value_name = "FACTOR", value_parser = zoom)]
    zoom: Option<f64>,
    /// A CSS colour behind the picture [default: transparent]
    #[arg(short, long, value_name = "COLOR", value_parser = color)]
    pub(crate) background: Option<Color>,
    /// What draws the picture
    #[arg(long, value_enum, default_value_t = Backend::Auto)]
    backend: Backend,
    /// How edges are smoothed
    #[arg(long, value_enum, default_value_t = Smoothing::Accurate)]
    antialias: Smoothing,
    /// Prints this help
    #[arg(long, action = ArgAction::Help)]
    help: Option<bool>,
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
    pub(crate) fn output(&self) -> PathBuf {
        let default = || {
            if crate::is_standard_stream(&self.input) { self.input.clone() } else { self.input.with_extension("png") }
        };
        self.output.clone().or_else(|| self.named_output.clone()).unwrap_or_else(default)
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

    /// What percentages refer to in an SVG with no size of its own.
    pub(crate) fn default_size(&self) -> Size {
        Size::new(self.width.unwrap_or(100).into(), self.height.unwrap_or(100).into())
    }

    /// The factor from an SVG of `size` to the image.
    pub(crate) fn scale(&self, size: Size) -> f64 {
        let fits = [
            self.width.map(|width| f64::from(width) / size.width),
            self.height.map(|height| f64::from(height) / size.height),
        ];
        fits.into_iter().flatten().reduce(f64::min).or(self.zoom).unwrap_or(1.0)
    }
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|zoom: &f64| *zoom > 0.0 && zoom.is_finite()).ok_or("expected a number above 0")
}

fn color(text: &str) -> Result<Color, svgtypes::Error> {
    text.parse().map(|svgtypes::Color { red, green, blue, alpha }| Color::from_rgba8(red, green, blue, alpha))
}
