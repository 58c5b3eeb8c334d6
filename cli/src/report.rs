//! What the program says on standard error.

use std::io::Write;
use std::path::Path;

use inkfold::svg::Warning;

/// One write keeps the lines of two threads apart. A closed stream is no reason to stop a batch.
pub(crate) fn say(message: impl std::fmt::Display) {
    _ = std::io::stderr().write_all(format!("inkfold: {message}\n").as_bytes());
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
