//! An SVG under test.

use std::borrow::Cow;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use inkfold::kurbo::Affine;
use inkfold::svg::{Document, FontSources, Fonts, GenericFamily, Options, Warning};
use inkfold::{RenderParams, Scene};

use crate::{GoldenError, environment};

/// The embedded fonts, named for each generic family so that `sans-serif` is no cause for a warning.
static FONTS: LazyLock<Fonts> = LazyLock::new(|| {
    let embedded: Fonts = Fonts::default();
    let mut sources: FontSources = FontSources::default();
    sources.generics = GenericFamily::ALL.map(|kind| (kind, embedded.family(kind).to_owned())).into();
    sources.into()
});

/// An SVG to draw at its own size, with only the embedded fonts unless its options give others.
///
/// A [`Warning`], such as a missing image or font, fails the check unless it is [allowed](Self::allow).
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until it is given to a golden"]
pub struct Svg<'a> {
    source: Source<'a>,
    options: Options,
    scale: f64,
    is_allowed: fn(&Warning) -> bool,
}

#[derive(Clone, Debug)]
enum Source<'a> {
    Data(&'a [u8]),
    File(PathBuf),
}

impl<'a> Svg<'a> {
    /// From SVG text, which may be gzipped.
    pub fn new(data: &'a (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self::of(Source::Data(data.as_ref()))
    }

    /// From a file, which may show images at or below its own folder, unless the options name another.
    /// A relative path starts at the crate under test.
    pub fn file(path: impl AsRef<Path>) -> Self {
        Self::of(Source::File(environment::in_crate(path.as_ref())))
    }

    fn of(source: Source<'a>) -> Self {
        let mut options: Options = Options::default();
        options.fonts = FONTS.clone();
        Self { source, options, scale: 1.0, is_allowed: |_| false }
    }

    /// Changes the fonts, the folders or the rest of how it is read.
    pub fn options(mut self, change: impl FnOnce(&mut Options)) -> Self {
        change(&mut self.options);
        self
    }

    /// Draws it at `scale` times its size, rounded up to whole pixels.
    pub fn scale(self, scale: f64) -> Self {
        Self { scale, ..self }
    }

    /// Accepts the warnings for which `is_allowed` is true.
    pub fn allow(self, is_allowed: fn(&Warning) -> bool) -> Self {
        Self { is_allowed, ..self }
    }

    pub(crate) fn load(self) -> Result<(Scene, RenderParams), GoldenError> {
        let Self { source, mut options, scale, is_allowed } = self;
        let data: Cow<'_, [u8]> = match source {
            Source::Data(data) => data.into(),
            Source::File(path) => {
                let path: PathBuf = std::path::absolute(&path).map_err(GoldenError::at(&path))?;
                options.resources_dir = options.resources_dir.or(path.parent().map(Path::to_owned));
                fs::read(&path).map_err(GoldenError::at(&path))?.into()
            }
        };
        let Document { scene, size, mut warnings, .. } = Document::parse(&data, &options)?;
        warnings.extend_from_slice(options.fonts.warnings());
        warnings.retain(|warning| !is_allowed(warning));
        if !warnings.is_empty() {
            return Err(GoldenError::Warnings(warnings));
        }
        // In `f32`, as the size was, so that 100 × 1.1 is not rounded up to 111.
        let side = |length: f64| -> u32 { ((length * scale) as f32).ceil() as u32 };
        Ok((scene, RenderParams::new(side(size.width), side(size.height)).with_view(Affine::scale(scale))))
    }
}
