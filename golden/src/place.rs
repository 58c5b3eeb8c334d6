//! Where a golden and the files of its failure lie.
//!
//! A GPU's files have names of their own, so that a pass on one back end keeps a failure on the other.

use std::path::{Component, Path, PathBuf};

use crate::GoldenError;

const GPU: &str = ".gpu";
const NEW: &str = ".new";
const DIFF: &str = ".diff";

/// The files of one golden on one back end.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Place {
    pub(crate) dir: PathBuf,
    pub(crate) name: String,
    pub(crate) on_gpu: bool,
}

impl Place {
    pub(crate) fn new(dir: PathBuf, name: &str, on_gpu: bool) -> Result<Self, GoldenError> {
        let is_plain = |part: &str| -> bool { Path::new(part).components().eq([Component::Normal(part.as_ref())]) };
        let reason: &'static str = if !name.split('/').all(is_plain) {
            "it must be a relative path, with no part that is empty, `.` or `..`"
        } else if name.contains(|letter: char| letter == '\\' || letter.is_control()) {
            "it has a backslash or a control character; separate folders with `/`"
        } else if [GPU, NEW, DIFF].iter().any(|ending| name.to_ascii_lowercase().ends_with(ending)) {
            "the endings .gpu, .new and .diff are kept for the files of failures"
        } else {
            return Ok(Self { dir, name: name.to_owned(), on_gpu });
        };
        Err(GoldenError::Name { name: name.to_owned(), reason })
    }

    /// The inverse of [`note`](Self::note).
    pub(crate) fn of_note(dir: &Path, note: &Path) -> Option<Self> {
        let parts: Option<Vec<&str>> = note.strip_prefix(notes(dir)).ok()?.iter().map(|part| part.to_str()).collect();
        let path: String = parts?.join("/");
        let stem: &str = path.strip_suffix(".txt")?;
        Self::new(dir.to_owned(), stem.strip_suffix(GPU).unwrap_or(stem), stem.ends_with(GPU)).ok()
    }

    pub(crate) fn golden(&self) -> PathBuf {
        self.dir.join(format!("{}.png", self.name))
    }

    pub(crate) fn new_picture(&self) -> PathBuf {
        self.dir.join(format!("{}{NEW}.png", self.stem()))
    }

    pub(crate) fn diff(&self) -> PathBuf {
        self.dir.join(format!("{}{DIFF}.png", self.stem()))
    }

    /// The failure's message, kept for the page.
    pub(crate) fn note(&self) -> PathBuf {
        notes(&self.dir).join(format!("{}.txt", self.stem()))
    }

    fn stem(&self) -> String {
        format!("{}{}", self.name, if self.on_gpu { GPU } else { "" })
    }
}

/// The folder of the notes on the failures in `dir`.
pub(crate) fn notes(dir: &Path) -> PathBuf {
    dir.join(".failures")
}

/// The page that shows the failures in `dir`.
pub(crate) fn page(dir: &Path) -> PathBuf {
    dir.join("golden-report.html")
}
