//! Converts one file.

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Context;
use inkfold::peniko::Color;
use inkfold::svg::{Document, Fonts, Options};
use inkfold::{RenderError, RenderParams, Renderer};

use crate::args::Args;
use crate::jobs::Job;
use crate::output::Output;
use crate::{is_standard_stream, report};

/// What all files of a run share.
pub(crate) struct Converter<'a> {
    args: &'a Args,
    options: Options,
}

impl<'a> Converter<'a> {
    pub(crate) fn new(args: &'a Args) -> Self {
        let mut options = Options::default();
        options.default_size = args.fit.default_size();
        options.dpi = args.dpi.into();
        options.languages = args.languages.split(',').map(|language| language.trim().to_owned()).collect();
        options.fonts = args.fonts.fonts();
        options.font_family.clone_from(&args.fonts.font_family);
        options.font_size = args.fonts.font_size.into();
        options.resources_dir.clone_from(&args.resources_dir);
        options.allowed_dirs.clone_from(&args.allow_dir);
        Self { args, options }
    }

    pub(crate) fn fonts(&self) -> &Fonts {
        &self.options.fonts
    }

    pub(crate) fn convert(&self, Job { input, output }: &Job, renderer: &Mutex<Renderer>) -> anyhow::Result<()> {
        let named = || -> String { input.display().to_string() };
        let written = || -> String { output.display().to_string() };
        let document: Document = self.load(input).with_context(named)?;
        if !self.args.quiet {
            report::warnings(Some(input), &document.warnings);
        }
        let params: RenderParams = (self.args.fit.params(document.size).with_context(named)?)
            .with_background(self.args.background.unwrap_or(Color::TRANSPARENT))
            .with_antialias(self.args.antialias());
        if let (Some(_), Some(folder)) = (&self.args.out_dir, output.parent()) {
            fs::create_dir_all(folder).with_context(written)?;
        }
        let mut png: Output = Output::open(output, input, &document.files).with_context(written)?;
        let drawn: Result<(), RenderError> =
            renderer.lock().unwrap_or_else(PoisonError::into_inner).write_png(&document.scene, &params, &mut png);
        match drawn {
            Ok(()) => png.finish().with_context(written),
            Err(RenderError::Io(error)) => Err(error).with_context(written),
            Err(error) => Err(error).with_context(named),
        }
    }

    fn load(&self, input: &Path) -> anyhow::Result<Document> {
        let mut options: Options = self.options.clone();
        if let Some(folder) = own_folder(input) {
            options.resources_dir.get_or_insert_with(|| folder.clone());
            options.allowed_dirs.push(folder);
        }
        Ok(Document::parse(&read(input)?, &options)?)
    }
}

/// Where the file really is. A pipe has no folder, and neither has standard input under another name.
fn own_folder(input: &Path) -> Option<PathBuf> {
    if is_standard_stream(input) || input == Path::new("/dev/stdin") || !input.is_file() {
        return None;
    }
    fs::canonicalize(input).ok()?.parent().map(Path::to_owned)
}

fn read(input: &Path) -> io::Result<Vec<u8>> {
    if !is_standard_stream(input) {
        return fs::read(input);
    }
    let mut data: Vec<u8> = Vec::new();
    io::stdin().read_to_end(&mut data)?;
    Ok(data)
}
