//! Which file becomes which.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail, ensure};
use walkdir::WalkDir;

#[derive(Debug)]
pub(crate) struct Job {
    pub(crate) input: PathBuf,
    pub(crate) output: PathBuf,
}

/// The work of a batch.
#[derive(Debug, Default)]
pub(crate) struct Plan {
    pub(crate) jobs: Vec<Job>,
    /// The folders that could not be searched, or that hold no SVG.
    pub(crate) failures: Vec<anyhow::Error>,
}

impl Plan {
    /// A file goes straight into `out_dir`, and a folder's tree is kept below it.
    pub(crate) fn new(inputs: &[PathBuf], out_dir: &Path) -> anyhow::Result<Self> {
        ensure!(out_dir.is_dir() || !out_dir.exists(), "--out-dir: {} is not a folder", out_dir.display());
        let mut plan = Self::default();
        for input in inputs {
            ensure!(!crate::is_standard_stream(input), "standard input has no name to take in --out-dir");
            if input.is_dir() {
                plan.add_folder(input, out_dir);
            } else {
                plan.add(input, out_dir.join(input.file_name().unwrap_or("unnamed".as_ref())));
            }
        }
        plan.check_outputs()?;
        Ok(plan)
    }

    fn add(&mut self, input: &Path, place: PathBuf) {
        self.jobs.push(Job { input: input.to_owned(), output: place.with_extension("png") });
    }

    fn add_folder(&mut self, folder: &Path, out_dir: &Path) {
        let before: usize = self.jobs.len() + self.failures.len();
        for entry in WalkDir::new(folder).sort_by_file_name() {
            match entry {
                Ok(entry) if is_svg(entry.path()) => {
                    self.add(entry.path(), out_dir.join(entry.path().strip_prefix(folder).unwrap_or(entry.path())));
                }
                Ok(_) => {}
                Err(error) => self.failures.push(anyhow!("{error}")),
            }
        }
        if self.jobs.len() + self.failures.len() == before {
            self.failures.push(anyhow!("{}: the folder has no .svg or .svgz file", folder.display()));
        }
    }

    fn check_outputs(&self) -> anyhow::Result<()> {
        let mut writers: HashMap<PathBuf, &Path> = HashMap::with_capacity(self.jobs.len());
        for Job { input, output } in &self.jobs {
            let ignores_case: bool = cfg!(any(windows, target_os = "macos"));
            let name: PathBuf =
                if ignores_case { output.to_string_lossy().to_lowercase().into() } else { output.clone() };
            if let Some(other) = writers.insert(name, input) {
                bail!("{} and {} would both be written to {}", other.display(), input.display(), output.display());
            }
        }
        Ok(())
    }
}

/// A broken link counts, so that it is reported. A pipe does not: it would stall the batch.
fn is_svg(path: &Path) -> bool {
    has_svg_name(path) && (path.is_file() || !path.exists())
}

pub(crate) fn has_svg_name(path: &Path) -> bool {
    path.extension().is_some_and(|end| end.eq_ignore_ascii_case("svg") || end.eq_ignore_ascii_case("svgz"))
}
