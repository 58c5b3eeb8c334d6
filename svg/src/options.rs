//! How to read an SVG.

use std::path::PathBuf;

use inkfold_encoding::kurbo::Size;

use crate::{Fonts, Limits, SvgError};

/// How to read an SVG. With the defaults no file is read, so the picture is the same on every machine.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What percentages refer to, where the SVG has no `viewBox`; 100 × 100 by default.
    pub default_size: Size,
    /// Pixels in an inch, for lengths such as `2mm`; 96 by default.
    pub dpi: f32,
    /// The reader's languages, for `systemLanguage`; `en` by default.
    pub languages: Vec<String>,
    /// The fonts to choose from; by default, only the embedded ones.
    pub fonts: Fonts,
    /// The family of text that names none; by default Times New Roman, or else `serif`.
    pub font_family: Option<String>,
    /// The size of text that gives none; 12 by default.
    pub font_size: f32,
    /// CSS that applies before the SVG's own, but not to the SVG images in it.
    pub style_sheet: Option<String>,
    /// What `shape-rendering: auto` means.
    pub shape_rendering: usvg::ShapeRendering,
    /// What `text-rendering: auto` means.
    pub text_rendering: usvg::TextRendering,
    /// What `image-rendering: auto` means.
    pub image_rendering: usvg::ImageRendering,
    /// Where relative paths start. Images at or below it may be read.
    pub resources_dir: Option<PathBuf>,
    /// More folders, at or below which images may be read.
    pub allowed_dirs: Vec<PathBuf>,
    /// How much an SVG may ask for before it is refused.
    pub limits: Limits,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            default_size: Size::new(100.0, 100.0),
            dpi: 96.0,
            languages: vec!["en".to_owned()],
            fonts: Fonts::default(),
            font_family: None,
            font_size: 12.0,
            style_sheet: None,
            shape_rendering: usvg::ShapeRendering::default(),
            text_rendering: usvg::TextRendering::default(),
            image_rendering: usvg::ImageRendering::default(),
            resources_dir: None,
            allowed_dirs: Vec::new(),
            limits: Limits::default(),
        }
    }
}

impl Options {
    /// Without a folder: usvg is never to open a file itself.
    pub(crate) fn for_usvg(&self, style_sheet: Option<&str>) -> Result<usvg::Options, SvgError> {
        let Size { width, height } = self.default_size;
        Ok(usvg::Options {
            default_size: usvg::Size::from_wh(width as f32, height as f32).ok_or(SvgError::DefaultSize)?,
            dpi: self.dpi,
            languages: self.languages.clone(),
            // The empty name tells the font resolver that no family was asked for.
            font_family: self.font_family.clone().unwrap_or_default(),
            font_size: self.font_size,
            style_sheet: style_sheet.map(str::to_owned),
            shape_rendering: self.shape_rendering,
            text_rendering: self.text_rendering,
            image_rendering: self.image_rendering,
            // The guard has bounded the depth, and counts a `use` as one level where usvg counts two.
            max_depth: u32::MAX,
            ..usvg::Options::default()
        })
    }
}
