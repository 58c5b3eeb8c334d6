//! The CSS that usvg cannot take as it is.
//!
//! usvg knows no `var()`, `:root` or `@media`, takes quadratic time to read a style sheet, and tries every rule
//! on every element. So where a document has those or a long sheet, the cascade is run here, and usvg gets a
//! copy with each element's declarations in its `style` attribute. Other documents go to usvg untouched.

mod inline;
mod select;
mod syntax;
mod variables;

use std::borrow::Cow;

use usvg::roxmltree::{Document, Node};

pub(crate) use select::Rules;

use crate::Limit;
use crate::limits::Budget;
use crate::warning::Warnings;

/// The most bytes of style sheets that usvg is left to read. Beyond about this, inlining is faster.
pub(crate) const SHORT_SHEETS: usize = 4096;
/// What usvg skips without a word.
const BEYOND_USVG: [&str; 4] = [":root", "@media", "@supports", "@layer"];

/// The text of each style sheet in the order of the cascade, starting with the caller's.
pub(crate) fn sheets(xml: &Document<'_>, given: Option<&str>) -> Vec<String> {
    let is_css = |kind: &str| -> bool { kind.is_empty() || kind.eq_ignore_ascii_case("text/css") };
    let own = (xml.descendants())
        .filter(|node| node.has_tag_name("style") && node.attribute("type").is_none_or(is_css))
        .map(|node| node.children().filter(Node::is_text).filter_map(|text| text.text()).collect());
    given.map(str::to_owned).into_iter().chain(own).collect()
}

/// The document with `sheets` applied and no `var()` left; `None` if usvg can take it as it is.
pub(crate) fn resolve(
    xml: &Document<'_>,
    sheets: &[String],
    budget: &Budget,
    warnings: &Warnings,
) -> Result<Option<String>, Limit> {
    let has_functions: bool = mentions_variables(xml.input_text()) || sheets.iter().any(|it| mentions_variables(it));
    let is_beyond_usvg = |sheet: &String| BEYOND_USVG.iter().any(|word| sheet.contains(word));
    if !has_functions
        && !sheets.iter().any(is_beyond_usvg)
        && sheets.iter().map(|sheet| sheet.len() + 1).sum::<usize>() <= SHORT_SHEETS
    {
        return Ok(None);
    }
    let sheets: Vec<Cow<'_, str>> = sheets.iter().map(|sheet| syntax::uncomment(sheet)).collect();
    let mut sets: Vec<syntax::RuleSet<'_>> = Vec::new();
    sheets.iter().try_for_each(|sheet| syntax::read_sheet(sheet, &mut sets, budget, warnings))?;
    let rules: Vec<simplecss::Rule<'_>> = syntax::rules(&sets, budget, warnings)?;
    inline::write(xml, &Rules::new(&rules), has_functions, budget, warnings).map(Some)
}

/// Whether `text` may have a `var()`, a `light-dark()`, or a custom property, after which usvg reads no more
/// of a block.
fn mentions_variables(text: &str) -> bool {
    let bytes: &[u8] = text.as_bytes();
    let declares = |at: usize| -> bool {
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"-_".contains(byte);
        let rest: &[u8] = &bytes[at + 2..];
        let length: usize = rest.iter().take(256).take_while(is_name).count();
        length > 0 && rest[length..].iter().take(256).find(|byte| !byte.is_ascii_whitespace()) == Some(&b':')
    };
    memchr::memmem::find_iter(bytes, b"--").any(declares)
        || memchr::memchr_iter(b'(', bytes).any(|at| {
            let ends_with = |name: &[u8]| at >= name.len() && bytes[at - name.len()..at].eq_ignore_ascii_case(name);
            ends_with(b"var") || ends_with(b"light-dark")
        })
}

/// What simplecss takes to read `css`: after each number and declaration, it counts lines from the start.
pub(crate) fn reading_steps(css: &str) -> usize {
    let is_stop = |pair: &[u8]| {
        matches!(pair[0], b'+' | b'-' | b'.' | b':' | b'#' | b'{')
            || (pair[0].is_ascii_digit() && !pair[1].is_ascii_digit())
    };
    css.as_bytes().windows(2).filter(|pair| is_stop(pair)).count().saturating_mul(css.len()) / 128
}
