//! What the program says.

use std::fmt::Write as _;
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use inkfold::svg::Warning;

static PROGRESS: OnceLock<ProgressBar> = OnceLock::new();

/// A bar for so many `files`, which shows only on a terminal, and makes way for messages.
pub(crate) fn progress(files: usize) -> &'static ProgressBar {
    let style = ProgressStyle::with_template("{wide_bar} {pos}/{len}, {eta} left").expect("the template is valid");
    PROGRESS.get_or_init(|| ProgressBar::new(files as u64).with_style(style))
}

/// One write keeps the lines of two threads apart. A closed stream is no reason to stop a batch.
pub(crate) fn say(message: impl std::fmt::Display) {
    let write = || _ = io::stderr().write_all(format!("inkfold: {message}\n").as_bytes());
    PROGRESS.get().map_or_else(write, |progress| progress.suspend(write));
}

/// To standard output, whose reader may stop early.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

pub(crate) fn error(error: &anyhow::Error) {
    say(format_args!("{error:#}"));
}

pub(crate) fn warnings(input: Option<&Path>, warnings: &[Warning]) {
    let place: String = input.map(|input| format!("{}: ", input.display())).unwrap_or_default();
    for warning in warnings {
        say(format_args!("{place}warning: {warning}{}", mend(warning)));
    }
}

/// The mends that are options of this program. The library's messages have the others.
fn mend(warning: &Warning) -> &'static str {
    match warning {
        Warning::RefusedImage { .. } => "; name its folder with --allow-dir",
        Warning::RelativeImage { .. } => "; give one with --resources-dir",
        Warning::UnknownFamily { .. } | Warning::MissingGlyph { .. } => {
            "; add a font with --use-font-file or --use-fonts-dir"
        }
        _ => "",
    }
}

/// The times of a conversion's steps.
pub(crate) struct Stopwatch {
    last: Instant,
    lines: String,
}

impl Stopwatch {
    pub(crate) fn new() -> Self {
        Self { last: Instant::now(), lines: String::new() }
    }

    pub(crate) fn lap(&mut self, step: &str) {
        let start: Instant = std::mem::replace(&mut self.last, Instant::now());
        _ = writeln!(self.lines, "{step}: {:.2}ms", (self.last - start).as_secs_f64() * 1e3);
    }

    /// To standard output, unless the PNG went there.
    pub(crate) fn print(&self, stdout_is_taken: bool) -> anyhow::Result<()> {
        if stdout_is_taken { Ok(io::stderr().write_all(self.lines.as_bytes())?) } else { print(&self.lines) }
    }
}
