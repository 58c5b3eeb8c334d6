//! Converts one file.

use std::collections::HashSet;
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::Context;
use inkfold::peniko::Color;
use inkfold::svg::usvg::{Node, Tree};
use inkfold::svg::{self, Fonts, Options, Parsed, Warning};
use inkfold::{RenderError, RenderParams, Renderer, Scene};
use rayon::prelude::*;

use crate::args::Args;
use crate::is_standard_stream;
use crate::jobs::Job;
use crate::memory;
use crate::output::{Output, is_standard_output};
use crate::query::Query;
use crate::report::{self, Stopwatch};

const LARGE_SCENE_BYTES: usize = 4 << 20;
const POSTER_PIXELS: u64 = 1 << 27;

/// What all files of a run share.
pub(crate) struct Converter<'a> {
    args: &'a Args,
    options: Options,
    /// The real paths of files that the run reads, and so no output may replace.
    kept: HashSet<PathBuf>,
}

impl<'a> Converter<'a> {
    pub(crate) fn new(args: &'a Args) -> anyhow::Result<Self> {
        let kept: HashSet<PathBuf> = args.reading.files().flat_map(fs::canonicalize).collect();
        Ok(Self { args, options: args.reading.options(args.fit.default_size())?, kept })
    }

    /// Keeps one job from replacing an image that another shows. That takes a reading of every input, so
    /// it is done only if some output exists where an SVG could read it.
    pub(crate) fn keep_images_of(&mut self, jobs: &[Job]) {
        let existing: Vec<PathBuf> = jobs.iter().flat_map(|job| fs::canonicalize(&job.output)).collect();
        if existing.is_empty() {
            return;
        }
        let given = self.options.resources_dir.iter().chain(&self.options.allowed_dirs).flat_map(fs::canonicalize);
        let readable: HashSet<PathBuf> = given.chain(jobs.iter().filter_map(|job| own_folder(&job.input))).collect();
        if existing.iter().flat_map(|output| output.ancestors()).any(|folder| readable.contains(folder)) {
            let images = |job: &Job| self.load(&job.input, &mut Stopwatch::new(), |parsed| Ok(parsed.files));
            // A pipe can be read only once, and a bad file is reported when its turn comes.
            let shown: Vec<PathBuf> = jobs
                .par_iter()
                .filter(|job| job.input.is_file())
                .flat_map_iter(|job| images(job).unwrap_or_default())
                .collect();
            self.kept.extend(shown);
        }
    }

    pub(crate) fn fonts(&self) -> &Fonts {
        &self.options.fonts
    }

    pub(crate) fn query(&self, query: Query, input: &Path) -> anyhow::Result<()> {
        let answer = self.load(input, &mut Stopwatch::new(), |parsed| query.answer(&parsed.tree));
        report::print(&answer.with_context(|| input.display().to_string())?)
    }

    pub(crate) fn convert(&self, Job { input, output }: &Job, renderer: &Mutex<Renderer>) -> anyhow::Result<()> {
        let named = || -> String { input.display().to_string() };
        let written = || -> String { output.display().to_string() };
        let mut stopwatch = Stopwatch::new();
        let encode = |mut parsed: Parsed| Ok((self.encode(&mut parsed)?, parsed.warnings, parsed.files));
        let ((scene, params), warnings, images) = self.load(input, &mut stopwatch, encode).with_context(named)?;
        if scene.byte_size() > LARGE_SCENE_BYTES {
            memory::release_what_is_free();
        }
        if u64::from(params.width) * u64::from(params.height) > POSTER_PIXELS {
            memory::return_large_buffers();
        }
        if !self.args.quiet {
            report::warnings(Some(input), &warnings);
        }
        if let (Some(_), Some(folder)) = (&self.args.out_dir, output.parent().filter(|folder| !folder.is_dir())) {
            fs::create_dir_all(folder).with_context(written)?;
        }
        let mut png: Output = Output::open(output, input, &images, &self.kept).with_context(written)?;
        let options: inkfold::PngOptions = self.args.png_options();
        match renderer.lock().unwrap_or_else(PoisonError::into_inner).write_png_with(
            &scene,
            &params,
            options,
            &mut png.spool,
        ) {
            Ok(()) => stopwatch.lap("Rendering"),
            Err(RenderError::Io(error)) => return Err(error).with_context(written),
            Err(error) => return Err(error).with_context(named),
        }
        png.finish().with_context(written)?;
        stopwatch.lap("Saving");
        if self.args.perf {
            stopwatch.print(is_standard_output(output))?;
        }
        Ok(())
    }

    fn load<T>(
        &self,
        input: &Path,
        stopwatch: &mut Stopwatch,
        then: impl FnOnce(Parsed) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let mut options: Options = self.options.clone();
        if let Some(folder) = own_folder(input) {
            options.resources_dir.get_or_insert_with(|| folder.clone());
            options.allowed_dirs.push(folder);
        }
        let data: Vec<u8> = read(input, options.limits.bytes)?;
        stopwatch.lap("Reading");
        svg::parse_then(data, &options, |parsed| {
            stopwatch.lap("SVG Parsing");
            then(parsed)
        })?
    }

    fn encode(&self, parsed: &mut Parsed) -> anyhow::Result<(Scene, RenderParams)> {
        let tree: &Tree = &parsed.tree;
        let Args { area, fit, background, .. } = self.args;
        let element: Option<&Node> = area.element(tree)?;
        let params: RenderParams = (area.params(tree, element, *fit)?)
            .with_background(background.unwrap_or(Color::TRANSPARENT))
            .with_antialias(self.args.antialias());
        params.checked_region()?;
        let mut scene = Scene::new();
        let warnings: Vec<Warning> = parsed.draw(element, &mut scene);
        parsed.warnings.extend(warnings);
        Ok((scene, params))
    }
}

/// Where the file really is. A pipe has no folder, and neither has standard input under another name.
fn own_folder(input: &Path) -> Option<PathBuf> {
    if is_standard_stream(input) || input == Path::new("/dev/stdin") || !input.is_file() {
        return None;
    }
    fs::canonicalize(input).ok()?.parent().map(Path::to_owned)
}

/// Stops just past `most` bytes, which the parser then refuses: a stream may never end.
fn read(input: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut data: Vec<u8> = Vec::new();
    if is_standard_stream(input) {
        io::stdin().take(most + 1).read_to_end(&mut data)?;
    } else {
        let file = fs::File::open(input)?;
        data.reserve_exact(file.metadata()?.len().min(most + 1) as usize);
        file.take(most + 1).read_to_end(&mut data)?;
    }
    Ok(data)
}
