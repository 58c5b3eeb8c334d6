//! Turns an `href` into an image for usvg's tree.
//!
//! An image that cannot be had is left out with a warning. One that passes a limit refuses the document.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use usvg::{ImageHrefResolver, ImageKind};

use crate::guard::Nesting;
use crate::parse::Parser;
use crate::{Limit, SvgError, Warning, decode, files, raster};

/// How deep SVG images may lie within SVG images.
const MAX_DEPTH: u32 = 8;
/// Each use of an SVG image parses it again, which takes as long as this many elements before it has any.
const ELEMENTS_PER_DOCUMENT: u64 = 8;

type Bytes = Arc<Vec<u8>>;

/// The images of one document. Equal ones share their bytes, so the address of those names an image.
#[derive(Default)]
pub(crate) struct Images {
    /// By real path.
    files: Mutex<HashMap<PathBuf, Bytes>>,
    embedded: Mutex<HashSet<Bytes>>,
    /// By address: the pixels in each raster image, or what is wrong with its header.
    headers: Mutex<HashMap<usize, Result<u64, String>>>,
    rasters: Mutex<Rasters>,
}

/// Each raster image with its `href`, which usvg's tree does not keep.
#[derive(Debug, Default)]
pub(crate) struct Rasters(Vec<(String, ImageKind)>);

impl Rasters {
    /// Damage is rare, so it is found again and not tracked.
    pub(crate) fn name_broken(&self, mut warnings: Vec<Warning>) -> Vec<Warning> {
        let before: usize = warnings.len();
        warnings.retain(|warning| !matches!(warning, Warning::BrokenImage { .. }));
        if warnings.len() < before {
            warnings.extend(self.0.iter().filter_map(|(image, kind)| match raster::decode(kind) {
                Err(Warning::BrokenImage { cause, .. }) => {
                    Some(Warning::UnreadableImage { image: image.clone(), cause })
                }
                _ => None,
            }));
        }
        warnings
    }
}

impl Images {
    /// The real paths of the files that were read, and the raster images.
    pub(crate) fn finish(self) -> (Vec<PathBuf>, Rasters) {
        (lock(&self.files).keys().cloned().collect(), std::mem::take(&mut lock(&self.rasters)))
    }

    fn shared(&self, data: Bytes) -> Bytes {
        let mut embedded = lock(&self.embedded);
        embedded.get(&data).cloned().unwrap_or_else(|| {
            embedded.insert(data.clone());
            data
        })
    }
}

enum Failure {
    LeftOut(Warning),
    Refused(SvgError),
}

/// Loads the images that one document asks for.
#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    pub(crate) parser: Parser<'a>,
    /// Where those images lie.
    pub(crate) nesting: Nesting,
    /// The first limit that one passed. usvg cannot be stopped, so it gets no more images after that.
    pub(crate) refusal: &'a OnceLock<SvgError>,
}

impl<'a> Loader<'a> {
    pub(crate) fn resolver(self) -> ImageHrefResolver<'a> {
        ImageHrefResolver {
            resolve_data: Box::new(move |media_type, data, _, _| {
                self.attempt(|| self.load(format!("data:{media_type}"), &self.parser.images.shared(data)))
            }),
            resolve_string: Box::new(move |href, _, _| self.attempt(|| self.load(href.to_owned(), &self.file(href)?))),
        }
    }

    fn attempt(&self, load: impl FnOnce() -> Result<ImageKind, Failure>) -> Option<ImageKind> {
        let report = |failure: Failure| match failure {
            Failure::LeftOut(warning) => self.parser.warnings.add(warning),
            Failure::Refused(error) => _ = self.refusal.set(error),
        };
        self.refusal.get().is_none().then(load)?.map_err(report).ok()
    }

    fn spend(&self, limit: Limit, amount: u64) -> Result<(), Failure> {
        self.parser.budget.spend(limit, amount.try_into().unwrap_or(usize::MAX)).map_err(|limit| self.over(limit))
    }

    fn over(&self, limit: Limit) -> Failure {
        Failure::Refused(self.parser.budget.refusal(limit))
    }

    fn is_within_image(&self) -> bool {
        self.nesting.images > 1
    }

    fn file(&self, href: &str) -> Result<Bytes, Failure> {
        // The specification's rule, which also keeps a file from including itself.
        if self.is_within_image() {
            return Err(Failure::LeftOut(Warning::NestedFile { image: href.to_owned() }));
        }
        let file: files::Allowed = files::find(href, self.parser.options).map_err(Failure::LeftOut)?;
        let mut read = lock(&self.parser.images.files);
        if let Some(data) = read.get(&file.path) {
            return Ok(data.clone());
        }
        self.spend(Limit::FileBytes, file.length)?;
        let data: Vec<u8> = file.read().map_err(|error| unreadable(href.to_owned(), error))?;
        Ok(read.entry(file.path).or_insert(data.into()).clone())
    }

    fn load(&self, image: String, data: &Bytes) -> Result<ImageKind, Failure> {
        match raster::recognize(data) {
            Some(kind) => self.raster(image, data, kind),
            None if decode::may_be_svg(data) => self.nested(image, data),
            None => Err(Failure::LeftOut(Warning::UnknownImageType { image })),
        }
    }

    fn raster(&self, image: String, data: &Bytes, kind: ImageKind) -> Result<ImageKind, Failure> {
        let (mut headers, address) = (lock(&self.parser.images.headers), Arc::as_ptr(data).addr());
        // Each SVG image decodes its own.
        let is_new: bool = !headers.contains_key(&address);
        let is_decoded: bool = self.is_within_image() || is_new;
        let header: &Result<u64, String> = headers.entry(address).or_insert_with(|| raster::pixel_count(&kind));
        let pixels: u64 = *header.as_ref().map_err(|cause| unreadable(image.clone(), cause))?;
        if is_new {
            lock(&self.parser.images.rasters).0.push((image, kind.clone()));
        }
        if pixels > self.parser.options.limits.image_pixels {
            return Err(self.over(Limit::ImagePixels));
        }
        self.spend(Limit::TotalImagePixels, if is_decoded { pixels } else { 0 }).map(|()| kind)
    }

    fn nested(&self, image: String, data: &[u8]) -> Result<ImageKind, Failure> {
        if self.nesting.images > MAX_DEPTH {
            return Err(unreadable(image, format!("SVG images may be nested only {MAX_DEPTH} deep")));
        }
        self.spend(Limit::Elements, ELEMENTS_PER_DOCUMENT)?;
        match self.parser.parse(data.into(), self.nesting) {
            Ok((tree, _)) => Ok(ImageKind::SVG(tree)),
            Err(error @ SvgError::OverLimit { .. }) => Err(Failure::Refused(error)),
            Err(error) => Err(unreadable(image, error)),
        }
    }
}

fn unreadable(image: String, cause: impl ToString) -> Failure {
    Failure::LeftOut(Warning::UnreadableImage { image, cause: cause.to_string() })
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
