//! Golden-image tests: one line compares a scene, an SVG or an RGBA image with a stored PNG.
//!
//! ```no_run
//! use inkfold_golden::{Golden, Svg, Tolerance, assert_golden};
//!
//! # let (scene, screenshot) = (inkfold::Scene::new(), inkfold::image::RgbaImage::new(1, 1));
//! assert_golden("badge", (&scene, [64, 64]));
//! assert_golden("icons/save", Svg::file("assets/save.svg"));
//! Golden::new("window").tolerance(Tolerance::new(2, 10)).assert(&screenshot);
//! ```
//!
//! The golden is `tests/snapshots/NAME.png`, in the crate under test. A failure leaves `NAME.new.png` and
//! `NAME.diff.png` beside it, and adds itself to `golden-report.html` in that folder.
//!
//! | Variable | Effect |
//! | --- | --- |
//! | `UPDATE_SNAPSHOTS=1` | Writes the goldens that would fail; `force` writes them all |
//! | `INKFOLD_GOLDEN_BACKEND=gpu` | Checks the GPU against the same files, and never writes a golden |
//!
//! # Features
//!
//! - `gpu`, on by default. Without it there is no wgpu, and drawing on the GPU is an error.

mod compare;
mod environment;
mod error;
mod files;
mod golden;
mod place;
mod report;
mod subject;
mod svg;
mod tolerance;

pub use compare::Mismatch;
pub use error::{Cause, Failure, GoldenError};
pub use golden::{Golden, Update, assert_golden};
pub use inkfold;
pub use subject::Subject;
pub use svg::Svg;
pub use tolerance::Tolerance;
