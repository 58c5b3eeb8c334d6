//! What a test run's environment variables ask for.

use std::env;
use std::path::{Path, PathBuf};

use crate::{GoldenError, Update};

pub(crate) fn update() -> Result<Update, GoldenError> {
    choice("UPDATE_SNAPSHOTS", "0, 1 or force", |value| match value {
        "" | "0" | "false" | "no" | "off" => Some(Update::Never),
        "1" | "true" | "yes" | "on" => Some(Update::Failing),
        "force" => Some(Update::All),
        _ => None,
    })
}

pub(crate) fn on_gpu() -> Result<bool, GoldenError> {
    choice("INKFOLD_GOLDEN_BACKEND", "cpu or gpu", |value| match value {
        "" | "cpu" => Some(false),
        "gpu" => Some(true),
        _ => None,
    })
}

/// Starts a relative path at the crate under test, which Cargo and nextest name at run time.
pub(crate) fn in_crate(path: &Path) -> PathBuf {
    PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default()).join(path)
}

fn choice<T>(variable: &'static str, choices: &'static str, parse: fn(&str) -> Option<T>) -> Result<T, GoldenError> {
    let value: String = env::var_os(variable).unwrap_or_default().to_string_lossy().into_owned();
    parse(&value.trim().to_ascii_lowercase()).ok_or(GoldenError::Variable { variable, value, choices })
}
