//! The options that say how an SVG is read.

use std::fs;
use std::path::PathBuf;

use anyhow::Context;
use inkfold::kurbo::Size;
use inkfold::svg::Options;
use inkfold::svg::usvg::{ImageRendering, ShapeRendering, TextRendering};

use crate::fonts::FontArgs;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Reading")]
pub(crate) struct Reading {
    /// Pixels in an inch, for lengths such as 2mm; the PNG records it [default: 96]
    #[arg(long, value_parser = clap::value_parser!(u16).range(10..=4000))]
    pub(crate) dpi: Option<u16>,
    /// A CSS file that applies before the SVG's own styles
    #[arg(long, value_name = "FILE")]
    stylesheet: Option<PathBuf>,
    /// The languages for systemLanguage, with commas between them
    #[arg(long, value_name = "LIST", default_value = "en")]
    languages: String,
    /// The default: geometricPrecision, optimizeSpeed or crispEdges
    #[arg(long, value_name = "HINT", default_value = "geometricPrecision")]
    shape_rendering: ShapeRendering,
    /// The default: optimizeLegibility, geometricPrecision or optimizeSpeed
    #[arg(long, value_name = "HINT", default_value = "optimizeLegibility")]
    text_rendering: TextRendering,
    /// The default: optimizeQuality, optimizeSpeed, smooth, high-quality, crisp-edges or pixelated
    #[arg(long, value_name = "HINT", default_value = "optimizeQuality")]
    image_rendering: ImageRendering,
    /// Where the paths of images start [default: the SVG's folder]
    #[arg(long, value_name = "DIR")]
    resources_dir: Option<PathBuf>,
    /// Also lets an SVG read the images at or below this folder; may be repeated
    #[arg(long, value_name = "DIR")]
    pub(crate) allow_dir: Vec<PathBuf>,
    #[command(flatten)]
    pub(crate) fonts: FontArgs,
}

impl Reading {
    /// Those that the options name.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.stylesheet.iter().chain(&self.fonts.use_font_file)
    }

    pub(crate) fn options(&self, default_size: Size) -> anyhow::Result<Options> {
        let mut options = Options::default();
        options.default_size = default_size;
        options.dpi = self.dpi.map_or(options.dpi, f32::from);
        if let Some(path) = &self.stylesheet {
            let text: String = fs::read_to_string(path).with_context(|| format!("--stylesheet: {}", path.display()))?;
            options.style_sheet = Some(text.trim_start_matches('\u{feff}').to_owned());
        }
        options.languages = self.languages.split(',').map(|language| language.trim().to_owned()).collect();
        options.shape_rendering = self.shape_rendering;
        options.text_rendering = self.text_rendering;
        options.image_rendering = self.image_rendering;
        options.fonts = self.fonts.fonts();
        options.font_family.clone_from(&self.fonts.font_family);
        options.font_size = self.fonts.font_size.into();
        options.resources_dir.clone_from(&self.resources_dir);
        options.allowed_dirs.clone_from(&self.allow_dir);
        Ok(options)
    }
}
