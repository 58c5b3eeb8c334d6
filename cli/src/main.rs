//! The `inkfold` program: SVG in, PNG out.

mod args;
mod output;

use std::io::Read;
use std::path::Path;
use std::process::ExitCode;

use anyhow::Context;
use clap::Parser;
use inkfold::kurbo::Affine;
use inkfold::peniko::Color;
use inkfold::svg::{Document, Options};
use inkfold::{RenderError, RenderParams, Renderer};

use crate::args::Args;
use crate::output::Output;

fn main() -> ExitCode {
    match convert(&Args::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("inkfold: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn is_standard_stream(path: &Path) -> bool {
    path.as_os_str() == "-"
}

fn convert(args: &Args) -> anyhow::Result<()> {
    let named = || -> String { args.input.display().to_string() };
    let data: Vec<u8> = read(&args.input).with_context(named)?;
    let destination = args.output();
    let written = || -> String { destination.display().to_string() };
    let mut output: Output = Output::open(&destination, &args.input).with_context(written)?;
    let mut options = Options::default();
    options.default_size = args.default_size();
    let document = Document::parse(&data, &options).with_context(named)?;

    let scale: f64 = args.scale(document.size);
    // Rounded through `f32`, so that an exact fit gains no pixel.
    let side = |length: f64| -> u32 { ((length * scale) as f32).ceil() as u32 };
    let params: RenderParams = RenderParams::new(side(document.size.width), side(document.size.height))
        .with_view(Affine::scale(scale))
        .with_background(args.background.unwrap_or(Color::TRANSPARENT))
        .with_antialias(args.antialias());
    match Renderer::new(args.backend())?.write_png(&document.scene, &params, &mut output) {
        Ok(()) => output.finish().with_context(written),
        Err(RenderError::Io(error)) => Err(error).with_context(written),
        Err(error) => Err(error).with_context(named),
    }
}

fn read(input: &Path) -> std::io::Result<Vec<u8>> {
    if !is_standard_stream(input) {
        return std::fs::read(input);
    }
    let mut data: Vec<u8> = Vec::new();
    std::io::stdin().read_to_end(&mut data)?;
    Ok(data)
}
