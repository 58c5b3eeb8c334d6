//! Why a check did not pass.

use std::path::{Path, PathBuf};
use std::{fmt, io};

use inkfold::RenderError;
use inkfold::svg::{SvgError, Warning};

use crate::Mismatch;

/// Why a check did not pass. Only [`Failed`](Self::Failed) comes of comparing.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum GoldenError {
    #[error(transparent)]
    Failed(Box<Failure>),
    #[error("the name {name:?} is refused: {reason}")]
    Name { name: String, reason: &'static str },
    #[error("{variable} is {value:?}; it must be {choices}")]
    Variable { variable: &'static str, value: String, choices: &'static str },
    #[error("the image has no pixels")]
    EmptyImage,
    #[error("inkfold-golden was built without its `gpu` feature, so it cannot draw on the GPU")]
    NoGpuFeature,
    #[error("the picture was not drawn: {0}")]
    Render(#[from] RenderError),
    #[error("the SVG was not read: {0}")]
    Svg(#[from] SvgError),
    #[error(
        "the SVG is not drawn as it asks; mend it, or accept that with `Svg::allow`:{}",
        .0.iter().map(|warning| format!("\n  {warning}")).collect::<String>()
    )]
    Warnings(Vec<Warning>),
    #[error("{}: {source}", path.display())]
    Io { path: PathBuf, source: io::Error },
}

impl GoldenError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io { path: path.to_owned(), source }
    }
}

/// How a picture and its golden disagree.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Cause {
    /// There is no golden.
    #[error("has no golden")]
    Missing,
    /// The golden cannot be decoded, for this reason.
    #[error("has a damaged golden: {0}")]
    Damaged(String),
    /// The sizes differ.
    #[error("is {} × {} pixels, and its golden {} × {}", actual[0], actual[1], expected[0], expected[1])]
    Size {
        /// The golden's width and height.
        expected: [u32; 2],
        /// The picture's width and height.
        actual: [u32; 2],
    },
    /// The pixels differ by more than the tolerance.
    #[error("{0}")]
    Pixels(Mismatch),
}

/// A picture that does not match its golden.
#[derive(Debug)]
#[non_exhaustive]
pub struct Failure {
    /// The golden's name.
    pub name: String,
    /// Whether it was a check of the GPU.
    pub on_gpu: bool,
    /// What is wrong.
    pub cause: Cause,
    /// Where the golden is, or should be.
    pub golden: PathBuf,
    /// Where the picture was saved.
    pub new: PathBuf,
    /// Where the difference was saved, if the pixels could be compared.
    pub diff: Option<PathBuf>,
    /// The page that shows the folder's failures, or why the files were not all written.
    pub report: Result<PathBuf, GoldenError>,
}

impl std::error::Error for Failure {}

impl fmt::Display for Failure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}", summary(&self.name, self.on_gpu, &self.cause))?;
        writeln!(out, "  golden: {}", self.golden.display())?;
        match &self.report {
            Ok(report) => {
                writeln!(out, "  new:    {}", self.new.display())?;
                self.diff.iter().try_for_each(|diff| writeln!(out, "  diff:   {}", diff.display()))?;
                writeln!(out, "  report: {}", report.display())?;
            }
            Err(error) => writeln!(out, "  the failure was not saved: {error}")?,
        }
        out.write_str(if self.on_gpu {
            "A GPU run writes no goldens. To write one, run on the CPU with UPDATE_SNAPSHOTS=1."
        } else {
            "If the new picture is right, run again with UPDATE_SNAPSHOTS=1."
        })
    }
}

/// What went wrong, without the paths of this machine.
pub(crate) fn summary(name: &str, on_gpu: bool, cause: &Cause) -> String {
    format!("{name:?}{} {cause}", if on_gpu { " on the GPU" } else { "" })
}
