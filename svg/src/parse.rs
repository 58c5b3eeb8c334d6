//! Has usvg parse a file, and notices what it would drop without a word.

use std::borrow::Cow;
use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use data_url::DataUrl;
use usvg::{Group, Node, roxmltree};

use crate::fonts::{FontChooser, respan};
use crate::images::Images;
use crate::limits::Budget;
use crate::warning::Warnings;
use crate::{Limit, Options, SvgError, Warning, css, decode, xml};

/// Parses SVG text, which may be gzipped, into a tree and a list of what that lacks.
///
/// # Errors
/// If it is malformed, or usvg fails on it.
pub fn parse_tree(data: &[u8], options: &Options) -> Result<(usvg::Tree, Vec<Warning>), SvgError> {
    parse_with_files(data, options).map(|(tree, warnings, _)| (tree, warnings))
}

/// Also gives the real paths of the images that it read.
pub(crate) fn parse_with_files(
    data: &[u8],
    options: &Options,
) -> Result<(usvg::Tree, Vec<Warning>, Vec<PathBuf>), SvgError> {
    let parser = Parser {
        options,
        warnings: Warnings::default(),
        images: Images::default(),
        budget: Budget::new(&options.limits),
    };
    // usvg's text layout panics on some mixtures of fonts and scripts.
    let tree: usvg::Tree =
        catch_unwind(AssertUnwindSafe(|| parser.parse(data, 0))).map_err(|_| SvgError::Panicked)??;
    Ok((tree, parser.warnings.into_list(), parser.images.into_paths()))
}

/// What a document shares with the SVG images in it.
pub(crate) struct Parser<'a> {
    pub(crate) options: &'a Options,
    pub(crate) warnings: Warnings,
    images: Images,
    budget: Budget,
}

impl Parser<'_> {
    /// `depth` is 0 for the document itself.
    pub(crate) fn parse(&self, data: &[u8], depth: u32) -> Result<usvg::Tree, SvgError> {
        let text: Cow<'_, str> = decode::text(data, &self.budget)?;
        let written: roxmltree::Document<'_> = xml::parse(&text, &self.budget)?;
        written.descendants().filter_map(dropped).for_each(|warning| self.warnings.add(warning));

        let given: Option<&str> = self.options.style_sheet.as_deref().filter(|_| depth == 0);
        let inlined: Option<String> =
            css::resolve(&written, &css::sheets(&written, given), &self.budget, &self.warnings)
                .map_err(|limit| self.budget.refusal(limit))?;
        let styled: Option<roxmltree::Document<'_>> =
            inlined.as_deref().map(|text| xml::parse(text, &self.budget)).transpose()?;
        let xml: &roxmltree::Document<'_> = styled.as_ref().unwrap_or(&written);

        let fonts = FontChooser::new(&self.options.fonts, &self.warnings);
        let resolvers = usvg::Resolvers { image_href: self.images.resolver(self, depth), font: &fonts };
        let options: usvg::Options = self.options.for_usvg(given.filter(|_| styled.is_none()))?;
        let mut tree = usvg::Tree::from_xmltree(xml, &options, &resolvers).map_err(|error| match error {
            usvg::Error::InvalidSize => {
                xml::at_root(&written, "the width and height of <svg> must be finite and above zero".to_owned())
            }
            _ => self.budget.refusal(Limit::Elements),
        })?;
        let fallbacks = fonts.unused_fallbacks(&tree);
        if !fallbacks.is_empty()
            && let Some(source) = respan(xml, &fallbacks)
            && let Ok(Ok(mended)) =
                catch_unwind(AssertUnwindSafe(|| usvg::Tree::from_str(&source, &options, &resolvers)))
            && text_bytes(&mended) >= text_bytes(&tree)
        {
            tree = mended;
        }
        fonts.report_missing_glyphs(&tree);
        Ok(tree)
    }
}

/// Visits the nodes of the tree and of its patterns, clips and masks, but not those of its SVG images.
pub(crate) fn for_each_node(tree: &usvg::Tree, visit: &mut impl FnMut(&Node)) {
    let mut groups: Vec<&Group> = vec![tree.root()];
    groups.extend(tree.patterns().iter().map(|pattern| pattern.root()));
    groups.extend(tree.clip_paths().iter().map(|clip| clip.root()));
    groups.extend(tree.masks().iter().map(|mask| mask.root()));
    while let Some(group) = groups.pop() {
        for node in group.children() {
            visit(node);
            if let Node::Group(inner) = node {
                groups.push(inner);
            }
        }
    }
}

/// How much text the glyphs stand for. A layout that has less than another has lost some.
fn text_bytes(tree: &usvg::Tree) -> usize {
    let mut bytes: usize = 0;
    for_each_node(tree, &mut |node| {
        let Node::Text(text) = node else { return };
        bytes += text
            .layouted()
            .iter()
            .flat_map(|span| &span.positioned_glyphs)
            .map(|glyph| glyph.text.len())
            .sum::<usize>();
    });
    bytes
}

/// The warning for an element that usvg drops before any resolver hears of it.
fn dropped(node: roxmltree::Node<'_, '_>) -> Option<Warning> {
    match node.tag_name().name() {
        "foreignObject" => {
            let in_switch: bool = node.parent().is_some_and(|parent| parent.has_tag_name("switch"));
            let has_fallback: bool = in_switch && node.next_sibling_element().is_some();
            (!has_fallback).then_some(Warning::ForeignObject)
        }
        "image" | "feImage" => {
            let url = DataUrl::process(node.attributes().find(|attribute| attribute.name() == "href")?.value()).ok()?;
            url.decode(|_| Ok::<(), Infallible>(())).err()?;
            let image: String = format!("data:{}/{}", url.mime_type().type_, url.mime_type().subtype);
            Some(Warning::UnreadableImage { image, cause: "its base64 is damaged".to_owned() })
        }
        _ => None,
    }
}
