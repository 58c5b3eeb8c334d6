//! Has usvg parse a file, and notices what it would drop without a word.

use std::borrow::Cow;
use std::convert::Infallible;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::OnceLock;

use data_url::DataUrl;
use usvg::{Group, Node, roxmltree};

use crate::fonts::{FontChooser, respan};
use crate::guard::{self, Extent, Nesting};
use crate::images::{Images, Loader, Rasters};
use crate::limits::Budget;
use crate::warning::Warnings;
use crate::{Canvas, Limit, Limits, Options, SvgError, Warning, css, decode, draw_node, draw_tree, stack, xml};

/// The levels of stack that are kept for SVG images.
const IMAGE_LEVELS: usize = 1024;

/// Parses SVG text, which may be gzipped, into a tree and a list of what that lacks.
///
/// # Errors
/// See [`SvgError`].
pub fn parse_tree(data: &[u8], options: &Options) -> Result<(usvg::Tree, Vec<Warning>), SvgError> {
    parse_then(data, options, |Parsed { tree, warnings, .. }| (tree, warnings))
}

/// An SVG as usvg sees it.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed {
    /// The drawing.
    pub tree: usvg::Tree,
    /// What the tree lacks.
    pub warnings: Vec<Warning>,
    /// The real paths of the image files that were read for it.
    pub files: Vec<PathBuf>,
    rasters: Rasters,
}

impl Parsed {
    /// As [`draw_tree`], or [`draw_node`] for an `element`, but a damaged image is named by its `href`.
    pub fn draw(&self, element: Option<&Node>, canvas: &mut impl Canvas) -> Vec<Warning> {
        self.rasters.name_broken(match element {
            Some(element) => draw_node(&self.tree, element, canvas),
            None => draw_tree(&self.tree, canvas),
        })
    }
}

/// As [`parse_tree`], and hands the result to `then`, which has enough stack to walk the tree and to drop it.
/// Bytes that it is given to own are freed as early as they can be.
///
/// # Errors
/// See [`SvgError`].
pub fn parse_then<'a, T>(
    data: impl Into<Cow<'a, [u8]>>,
    options: &Options,
    then: impl FnOnce(Parsed) -> T,
) -> Result<T, SvgError> {
    let (warnings, images, budget) = (Warnings::default(), Images::default(), Budget::new(&options.limits));
    let data: Cow<'a, [u8]> = data.into();
    let parser = Parser { options, warnings: &warnings, images: &images, budget: &budget };
    // usvg's text layout panics on some mixtures of fonts and scripts.
    let (tree, levels): (usvg::Tree, usize) =
        stack::with_room(0, || catch_unwind(AssertUnwindSafe(|| parser.parse(data, Nesting::OUTERMOST))))
            .map_err(|_| SvgError::Panicked)??;
    let (files, rasters): (Vec<PathBuf>, Rasters) = images.finish();
    Ok(stack::with_room(levels, || then(Parsed { tree, warnings: warnings.into_list(), files, rasters })))
}

/// What a document shares with the SVG images in it.
#[derive(Clone, Copy)]
pub(crate) struct Parser<'a> {
    pub(crate) options: &'a Options,
    pub(crate) warnings: &'a Warnings,
    pub(crate) images: &'a Images,
    pub(crate) budget: &'a Budget,
}

impl Parser<'_> {
    /// Also gives how many levels deep the tree may be.
    pub(crate) fn parse(&self, data: Cow<'_, [u8]>, nesting: Nesting) -> Result<(usvg::Tree, usize), SvgError> {
        let text: Cow<'_, str> = decode::text(data, self.budget)?;
        let written: roxmltree::Document<'_> = xml::parse(&text, self.budget)?;
        written.descendants().filter_map(dropped).for_each(|warning| self.warnings.add(warning));

        let given: Option<&str> = self.options.style_sheet.as_deref().filter(|_| nesting.images == 0);
        let sheets: Vec<String> = css::sheets(&written, given);
        let inlined: Option<String> =
            css::resolve(&written, &sheets, self.budget, self.warnings).map_err(|limit| self.budget.refusal(limit))?;
        let (styled, sheets, given): (Option<roxmltree::Document<'_>>, &[String], Option<&str>) = match &inlined {
            Some(text) => (Some(xml::parse_checked(text, self.budget)?), &[], None),
            None => (None, &sheets, given),
        };
        let xml: &roxmltree::Document<'_> = styled.as_ref().unwrap_or(&written);
        let fonts = FontChooser::new(&self.options.fonts, self.warnings);
        let job = Job { written: &written, sheets, nesting, options: self.options.for_usvg(given)?, fonts: &fonts };

        // A mended tree takes the first one's place, so it may cost as much again.
        let spare: Budget = self.budget.fork();
        let (mut tree, levels): (usvg::Tree, usize) = self.convert(xml, &job)?;
        stack::with_room(levels, || {
            let fallbacks = fonts.unused_fallbacks(&tree);
            let again =
                |source: &str| Parser { budget: &spare, ..*self }.convert(&xml::parse_checked(source, &spare)?, &job);
            if !fallbacks.is_empty()
                && let Some(source) = respan(xml, &fallbacks)
                && let Ok(Ok((mended, _))) = catch_unwind(AssertUnwindSafe(|| again(&source)))
                && text_bytes(&mended) >= text_bytes(&tree)
            {
                tree = mended;
            }
            fonts.report_missing_glyphs(&tree);
        });
        Ok((tree, levels))
    }

    /// The one way into usvg: past the guard, and with the stack that the document needs.
    fn convert(&self, xml: &roxmltree::Document<'_>, job: &Job<'_>) -> Result<(usvg::Tree, usize), SvgError> {
        let Extent { depth, image } = guard::measure(xml, job.sheets, job.nesting, self.budget, self.warnings)
            .map_err(|limit| self.budget.refusal(limit))?;
        // How deep an image goes is not known before it is read.
        let levels: usize = if image.is_some() { depth + IMAGE_LEVELS } else { depth };
        let refusal: OnceLock<SvgError> = OnceLock::new();
        let loader = Loader { parser: *self, nesting: image.unwrap_or(job.nesting), refusal: &refusal };
        let resolvers = usvg::Resolvers { image_href: loader.resolver(), font: job.fonts };
        stack::with_room(levels, || match (usvg::Tree::from_xmltree(xml, &job.options, &resolvers), refusal.get()) {
            (_, Some(refusal)) => Err(refusal.clone()),
            (Ok(tree), None) => Ok((tree, levels)),
            (Err(usvg::Error::InvalidSize), None) => {
                Err(xml::at_root(job.written, "the width and height of <svg> must be finite and above zero".to_owned()))
            }
            // All else that usvg can refuse has been checked, but for its own limit.
            (Err(_), None) => Err(SvgError::OverLimit { limit: Limit::Elements, most: Limits::default().elements }),
        })
    }
}

/// What goes with a document into usvg.
struct Job<'a> {
    /// The user's own text, to which errors point.
    written: &'a roxmltree::Document<'a>,
    sheets: &'a [String],
    nesting: Nesting,
    options: usvg::Options,
    fonts: &'a FontChooser<'a>,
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
        "flowRoot" => (node.descendants())
            .any(|inner| inner.is_text() && inner.text().is_some_and(|text| !text.trim().is_empty()))
            .then_some(Warning::FlowedText),
        "image" | "feImage" => {
            let url = DataUrl::process(node.attributes().find(|attribute| attribute.name() == "href")?.value()).ok()?;
            url.decode(|_| Ok::<(), Infallible>(())).err()?;
            let image: String = format!("data:{}/{}", url.mime_type().type_, url.mime_type().subtype);
            Some(Warning::UnreadableImage { image, cause: "its base64 is damaged".to_owned() })
        }
        _ => None,
    }
}
