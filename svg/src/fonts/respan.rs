//! Mends the fallbacks that usvg gives up on.
//!
//! usvg merges a fallback font's glyphs only if it shapes the text into as many, which one ligature
//! upsets, and it stops at the first character that no font has. But it merges spans by their place
//! in the text. So the characters that were lost get spans of their own, which name a font.

use std::collections::HashMap;
use std::fmt::Write;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use usvg::roxmltree::{Document, Node};

/// For each text, by its [`ink_of`]: the family for each of its lost characters.
pub(crate) type Fallbacks<'a> = HashMap<String, HashMap<char, &'a str>>;

/// The characters by which a text is known in both the source and the tree, whose spaces differ.
pub(crate) fn ink_of<'a>(pieces: impl Iterator<Item = &'a str>) -> String {
    pieces.flat_map(str::chars).filter(|character| !character.is_whitespace()).collect()
}

/// The document's source, with each of the characters in a span of its family; `None` if nothing would change.
pub(crate) fn respan(xml: &Document<'_>, fallbacks: &Fallbacks<'_>) -> Option<String> {
    let source: &str = xml.input_text();
    let (mut mended, mut copied): (String, usize) = (String::new(), 0);
    let elements = xml.descendants().filter(|node| node.has_tag_name("text") && is_simple(*node));
    let pieces = elements.filter_map(|element| {
        let shown = move || element.descendants().filter(|node| node.is_text() && is_shown(*node));
        let families: &HashMap<char, &str> = fallbacks.get(&ink_of(shown().filter_map(|node| node.text())))?;
        Some(shown().map(move |node| (node, families)))
    });
    for (node, families) in pieces.flatten() {
        let text: &str = node.text().unwrap_or_default();
        if text.chars().any(|character| families.contains_key(&character))
            && let Some(range) = source_range(node).filter(|range| range.start >= copied)
        {
            mended.push_str(&source[copied..range.start]);
            write_spans(&mut mended, text, families).ok()?;
            copied = range.end;
        }
    }
    (copied > 0).then(|| mended + &source[copied..])
}

/// Whether each character stands alone, as it does not in emoji sequences, under combining marks, or in
/// the scripts from Hebrew to Mongolian. Fonts cluster those differently, and usvg's merging then loses glyphs.
fn is_simple(element: Node<'_, '_>) -> bool {
    let text: String = element.descendants().filter(Node::is_text).filter_map(|node| node.text()).collect();
    let joins = |character: char| -> bool {
        matches!(u32::from(character), 0x590..0x1d00 | 0xa800..0xac00 | 0xfb1d..0xff00 | 0x10000..0x1d000)
    };
    !text.chars().any(joins) && text.graphemes(true).count() == text.chars().count()
}

fn is_shown(node: Node<'_, '_>) -> bool {
    let mut names = node.ancestors().skip(1).map(|parent| parent.tag_name().name());
    names.find(|name| !matches!(*name, "tspan" | "textPath" | "a")) == Some("text")
}

/// All the pieces that the text was joined from; `None` if it starts or ends inside an entity.
fn source_range(node: Node<'_, '_>) -> Option<Range<usize>> {
    let (parent, start): (Range<usize>, usize) = (node.parent()?.range(), node.range().start);
    let end: usize = match node.next_sibling() {
        Some(next) => next.range().start,
        None => node.document().input_text().get(..parent.end)?.rfind('<')?,
    };
    (parent.start < start && start < end && end < parent.end).then_some(start..end)
}

fn write_spans(output: &mut String, text: &str, families: &HashMap<char, &str>) -> std::fmt::Result {
    let mut open: Option<&str> = None;
    for character in text.chars() {
        let family: Option<&str> = families.get(&character).copied();
        if family != open {
            output.push_str(if open.is_some() { "</tspan>" } else { "" });
            if let Some(family) = family {
                output.push_str(r#"<tspan xmlns="http://www.w3.org/2000/svg" style="font-family:&quot;"#);
                family.chars().try_for_each(|character| write_escaped(output, character))?;
                output.push_str(r#"&quot;">"#);
            }
            open = family;
        }
        write_escaped(output, character)?;
    }
    output.write_str(if open.is_some() { "</tspan>" } else { "" })
}

fn write_escaped(output: &mut String, character: char) -> std::fmt::Result {
    match character {
        '<' | '>' | '&' | '"' => write!(output, "&#{};", u32::from(character)),
        _ => output.write_char(character),
    }
}
