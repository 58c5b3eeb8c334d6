//! What a picture lacks, or shows otherwise than its file asks.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

/// Something that was left out of a picture, or replaced. `image` is an `href`, or the start of a data URL.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum Warning {
    #[error("the image {image:?} is left out: {cause}")]
    UnreadableImage { image: String, cause: String },
    #[error("the image {image:?} is left out: it is not in a folder that may be read")]
    RefusedImage { image: String },
    #[error("the image {image:?} is left out: its path is relative, and there is no folder to start from")]
    RelativeImage { image: String },
    #[error("the image {image:?} is left out: nothing is fetched from the network; download it, and refer to the file")]
    RemoteImage { image: String },
    #[error("the image {image:?} is left out: an SVG used as an image reads no files; embed it as a data URL")]
    NestedFile { image: String },
    #[error("the image {image:?} is left out: it is not PNG, JPEG, GIF, WebP or SVG; convert it to one of those")]
    UnknownImageType { image: String },
    #[error("a {format} image is left out: {cause}")]
    BrokenImage { format: &'static str, cause: String },
    #[error("a foreignObject is left out; export its labels as SVG text, or give it a fallback in a switch")]
    ForeignObject,
    #[error("flowed text is left out; convert it to plain text, in Inkscape with Text > Convert to Text")]
    FlowedText,
    #[error("nothing in this file is {reference:?}, so what needs it is left out; other files are not searched")]
    MissingReference { reference: String },
    #[error("the CSS {css:?} is not understood, and is left out; write plain values and selectors instead")]
    UnsupportedCss { css: String },
    #[error("no font has the family {families}; {used:?} is used instead")]
    UnknownFamily { families: String, used: String },
    #[error("no glyph was found for {text:?}; a placeholder is drawn instead")]
    MissingGlyph { text: String },
    #[error("no font was loaded from {path:?}: {cause}")]
    UnreadableFont { path: PathBuf, cause: String },
}

impl Warning {
    pub(crate) fn missing_reference(reference: &str) -> Self {
        Self::MissingReference { reference: quoted(reference) }
    }

    pub(crate) fn unsupported_css(css: &str) -> Self {
        Self::UnsupportedCss { css: quoted(css) }
    }
}

/// No more of `text` than it takes to find it.
fn quoted(text: &str) -> String {
    text.chars().take(120).collect()
}

/// Gathers warnings, through usvg's shared references too. Each is kept once, in the order of first sight.
#[derive(Debug, Default)]
pub(crate) struct Warnings(Mutex<(Vec<Warning>, HashSet<Warning>)>);

impl Warnings {
    pub(crate) fn add(&self, warning: Warning) {
        let (list, seen) = &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if seen.insert(warning.clone()) {
            list.push(warning);
        }
    }

    pub(crate) fn into_list(self) -> Vec<Warning> {
        self.0.into_inner().unwrap_or_else(PoisonError::into_inner).0
    }
}
