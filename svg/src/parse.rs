//! Has usvg parse a file, and notices what it would drop without a word.

use std::borrow::Cow;
use std::sync::OnceLock;

use inkfold_encoding::kurbo::Size;
use usvg::roxmltree;

use crate::SvgError;

/// How to read an SVG.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// What percentages refer to, where the SVG has no `viewBox`.
    pub default_size: Size,
}

impl Default for Options {
    fn default() -> Self {
        Self { default_size: Size::new(100.0, 100.0) }
    }
}

/// Parses SVG text, which may be gzipped.
///
/// # Errors
/// If it is malformed, or has text, images or foreign objects.
pub fn parse_tree(data: &[u8], options: &Options) -> Result<usvg::Tree, SvgError> {
    let data: Cow<'_, [u8]> =
        if data.starts_with(&[0x1f, 0x8b]) { usvg::decompress_svgz(data)?.into() } else { data.into() };
    let text: &str = std::str::from_utf8(&data).map_err(|_| usvg::Error::NotAnUtf8Str)?;
    let parsing = roxmltree::ParsingOptions { allow_dtd: true, ..roxmltree::ParsingOptions::default() };
    let xml = roxmltree::Document::parse_with_options(text, parsing).map_err(usvg::Error::ParsingFailed)?;
    // In a switch, the next child stands in for it.
    let is_lost = |node: roxmltree::Node<'_, '_>| -> bool {
        node.has_tag_name("foreignObject") && !node.parent().is_some_and(|parent| parent.has_tag_name("switch"))
    };
    if xml.descendants().any(is_lost) {
        return Err(SvgError::Unsupported("a foreignObject"));
    }

    let missing = Missing::default();
    let resolvers = usvg::Resolvers {
        image_href: usvg::ImageHrefResolver {
            resolve_data: Box::new(|_, _, _, _| missing.note("an image")),
            resolve_string: Box::new(|_, _, _| missing.note("an image")),
        },
        font: &missing,
    };
    let Size { width, height } = options.default_size;
    let default_size: usvg::Size = usvg::Size::from_wh(width as f32, height as f32).ok_or(usvg::Error::InvalidSize)?;
    let tree = usvg::Tree::from_xmltree(&xml, &usvg::Options { default_size, ..usvg::Options::default() }, &resolvers)?;
    missing.0.get().map_or(Ok(tree), |feature| Err(SvgError::Unsupported(feature)))
}

/// Resolves nothing, and remembers the first thing that was asked for.
#[derive(Default)]
struct Missing(OnceLock<&'static str>);

impl Missing {
    fn note<T>(&self, feature: &'static str) -> Option<T> {
        self.0.get_or_init(|| feature);
        None
    }
}

impl usvg::FontResolver for Missing {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        self.note("text")
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        self.note("text")
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        self.note("text")
    }
}
