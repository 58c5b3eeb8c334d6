//! Why an SVG was not converted.

use crate::Limit;

/// Why an SVG was not converted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SvgError {
    /// It is empty, or a file of another type.
    #[error("it is {found}, not SVG")]
    NotSvg {
        /// What it is instead, such as `a PNG image`.
        found: &'static str,
    },
    /// It has a fault at a place in its text, after any decompression.
    #[error("line {line}, column {column}: {cause}")]
    Malformed {
        /// Counted from 1.
        line: u32,
        /// Counted from 1, in characters.
        column: u32,
        /// What is wrong there.
        cause: String,
    },
    /// It asks for more than the [`Limits`](crate::Limits) allow.
    #[error("it is over the limit of {most} {limit}")]
    OverLimit {
        /// The limit that it passed first.
        limit: Limit,
        /// That limit's value.
        most: u64,
    },
    /// [`Options::default_size`](crate::Options::default_size) is empty or not finite.
    #[error("the default size must be finite and above zero")]
    DefaultSize,
    /// usvg panicked. The panic hook has had the details.
    #[error("usvg failed on it; text that changes font in mid-line is a known cause")]
    Panicked,
}

impl SvgError {
    /// A fault just after the text `before`.
    pub(crate) fn after(before: &str, cause: impl Into<String>) -> Self {
        let last_line: &str = before.rsplit('\n').next().unwrap_or_default();
        let ordinal = |count: usize| -> u32 { u32::try_from(count + 1).unwrap_or(u32::MAX) };
        Self::Malformed {
            line: ordinal(memchr::memchr_iter(b'\n', before.as_bytes()).count()),
            column: ordinal(last_line.chars().count()),
            cause: cause.into(),
        }
    }
}
