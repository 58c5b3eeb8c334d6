//! One check: draw, compare, and then pass, update or fail.

use std::borrow::Cow;
use std::panic::Location;
use std::path::PathBuf;

use image::RgbaImage;
use image::codecs::png::CompressionType;

use crate::compare::compare;
use crate::place::Place;
use crate::{Cause, Failure, GoldenError, Subject, Tolerance, environment, error, files, report};

/// Compares `subject` with `tests/snapshots/NAME.png`. [`Golden`] has the settings.
///
/// # Panics
/// If any visible pixel differs, or for any other [`GoldenError`].
#[track_caller]
pub fn assert_golden<'a>(name: impl Into<String>, subject: impl Into<Subject<'a>>) {
    Golden::new(name).assert(subject);
}

/// Which goldens a check on the CPU writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Update {
    /// None, as when `UPDATE_SNAPSHOTS` is not set.
    Never,
    /// Those that are missing, damaged or beyond the tolerance, as with `UPDATE_SNAPSHOTS=1`.
    Failing,
    /// Those that pass too, as with `UPDATE_SNAPSHOTS=force`.
    All,
}

/// A stored PNG, and how to compare with it. A setting made here outranks the environment.
#[derive(Clone, Debug)]
#[must_use = "nothing is checked until `assert` or `check`"]
pub struct Golden {
    name: String,
    dir: PathBuf,
    tolerance: Tolerance,
    on_gpu: Option<bool>,
    update: Option<Update>,
}

impl Golden {
    /// `name` is its path within the folder, with `/` after each subfolder and without `.png`.
    pub fn new(name: impl Into<String>) -> Self {
        let dir: PathBuf = ["tests", "snapshots"].iter().collect();
        Self { name: name.into(), dir, tolerance: Tolerance::EXACT, on_gpu: None, update: None }
    }

    /// Sets the folder, `tests/snapshots` by default. A relative path starts at the crate under test.
    pub fn dir(self, dir: impl Into<PathBuf>) -> Self {
        Self { dir: dir.into(), ..self }
    }

    /// Sets how far the picture may stray; by default, not at all.
    pub fn tolerance(self, tolerance: Tolerance) -> Self {
        Self { tolerance, ..self }
    }

    /// Chooses the back end, in place of `INKFOLD_GOLDEN_BACKEND`.
    ///
    /// A check of the GPU never writes a golden, and adds to the tolerance what inkfold promises between
    /// back ends: 99.9% of pixels within 4 levels, and every 3 × 3 mean within 16. An image is then taken
    /// to come from a GPU.
    pub fn on_gpu(self, on_gpu: bool) -> Self {
        Self { on_gpu: Some(on_gpu), ..self }
    }

    /// Chooses when the golden is written, in place of `UPDATE_SNAPSHOTS`.
    pub fn update(self, update: Update) -> Self {
        Self { update: Some(update), ..self }
    }

    /// Compares `subject` with the golden.
    ///
    /// # Panics
    /// Where [`check`](Self::check) gives an error.
    #[track_caller]
    pub fn assert<'a>(&self, subject: impl Into<Subject<'a>>) {
        if let Err(error) = self.check(subject) {
            match error {
                GoldenError::Failed(_) | GoldenError::Name { .. } => panic!("{error}"),
                _ => panic!("{:?} was not checked: {error}", self.name),
            }
        }
    }

    /// Compares `subject` with the golden, and writes the same files as [`assert`](Self::assert).
    ///
    /// # Errors
    /// If the golden is missing, damaged or different, or if there is no picture to compare with it.
    #[track_caller]
    pub fn check<'a>(&self, subject: impl Into<Subject<'a>>) -> Result<(), GoldenError> {
        self.run(subject.into(), Location::caller())
    }

    fn run(&self, subject: Subject<'_>, caller: &Location<'_>) -> Result<(), GoldenError> {
        let on_gpu: bool = self.on_gpu.map_or_else(environment::on_gpu, Ok)?;
        let update: Update = if on_gpu { Update::Never } else { self.update.map_or_else(environment::update, Ok)? };
        let place: Place = Place::new(environment::in_crate(&self.dir), &self.name, on_gpu)?;
        // An earlier picture must not be taken for this run's. If it stays, the first error still matters more.
        let picture: Cow<'_, RgbaImage> = subject.picture(on_gpu).inspect_err(|_| _ = report::withdraw(&place))?;

        match (self.fault(&place, &picture)?, update) {
            (None, Update::Never | Update::Failing) => {}
            (Some(_), Update::Failing) | (_, Update::All) => {
                files::write(&place.golden(), &files::encode(&picture, CompressionType::Default))?;
            }
            (Some((cause, diff)), Update::Never) => {
                let note: String = format!("{}\n  checked at {caller}", error::summary(&self.name, on_gpu, &cause));
                return Err(GoldenError::Failed(Box::new(Failure {
                    report: report::submit(&place, &note, &picture, diff.as_ref()),
                    golden: place.golden(),
                    new: place.new_picture(),
                    diff: diff.map(|_| place.diff()),
                    name: place.name,
                    on_gpu,
                    cause,
                })));
            }
        }
        report::withdraw(&place)
    }

    /// What is wrong, if anything, with a picture of the difference where there can be one.
    fn fault(&self, place: &Place, picture: &RgbaImage) -> Result<Option<(Cause, Option<RgbaImage>)>, GoldenError> {
        let stored: Option<Vec<u8>> = files::read(&place.golden())?;
        Ok(match stored.ok_or(Cause::Missing).and_then(|png| files::decode(&png, picture)) {
            Err(cause) => Some((cause, None)),
            Ok(golden) if golden.dimensions() != picture.dimensions() => {
                Some((Cause::Size { expected: golden.dimensions().into(), actual: picture.dimensions().into() }, None))
            }
            Ok(golden) => compare(&golden, picture, self.tolerance, place.on_gpu)
                .map(|(mismatch, diff)| (Cause::Pixels(mismatch), Some(diff))),
        })
    }
}
