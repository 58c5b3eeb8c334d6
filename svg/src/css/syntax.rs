//! Splits CSS into rules and declarations.
//!
//! simplecss, which usvg uses, gives up on a block at its first custom property or nested function. Only
//! selectors are left to it.

use std::borrow::Cow;

use simplecss::{Declaration, Rule, Selector};

use super::select::mark_root;
use crate::limits::Budget;
use crate::warning::Warnings;
use crate::{Limit, Warning};

/// Matching recurses once for each step of a selector, so a longer one is not read.
const LONGEST_SELECTOR: usize = super::SHORT_SHEETS;
/// A rule takes some hundred bytes, which the limit on steps has to bound too.
const STEPS_PER_RULE: usize = 64;

/// The bytes that are neither escaped nor inside a string, with their offsets.
pub(super) fn unquoted(text: &str) -> impl Iterator<Item = (usize, u8)> {
    let mut quoting = Quoting::default();
    text.bytes().enumerate().filter(move |&(_, byte)| quoting.is_bare(byte))
}

#[derive(Default)]
struct Quoting {
    quote: Option<u8>,
    is_escaped: bool,
}

impl Quoting {
    fn is_bare(&mut self, byte: u8) -> bool {
        match (byte, self.quote) {
            _ if self.is_escaped => self.is_escaped = false,
            (b'\\', _) => self.is_escaped = true,
            (_, Some(quote)) => self.quote = (byte != quote && byte != b'\n').then_some(quote),
            (b'"' | b'\'', None) => self.quote = Some(byte),
            (_, None) => return true,
        }
        false
    }
}

/// Splits at the first of `stops` outside strings and brackets: what is before it, it, and what is after.
pub(super) fn split<'a>(text: &'a str, stops: &[u8]) -> (&'a str, Option<u8>, &'a str) {
    let mut depth: usize = 0;
    for (at, byte) in unquoted(text) {
        match byte {
            _ if depth == 0 && stops.contains(&byte) => return (&text[..at], Some(byte), &text[at + 1..]),
            b'(' | b'[' | b'{' => depth += 1,
            b')' | b']' | b'}' => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    (text, None, "")
}

fn list(mut text: &str, separator: u8) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (item, _, rest) = (!text.is_empty()).then(|| split(text, &[separator]))?;
        text = rest;
        Some(item.trim())
    })
}

pub(super) fn uncomment(text: &str) -> Cow<'_, str> {
    let (mut plain, mut rest): (String, &str) = (String::new(), text);
    if !text.contains("/*") {
        return text.into();
    }
    while let Some((at, _)) = unquoted(rest).find(|&(at, byte)| byte == b'/' && rest[at..].starts_with("/*")) {
        plain.push_str(&rest[..at]);
        plain.push(' ');
        rest = rest[at + 2..].split_once("*/").map_or("", |(_, after)| after);
    }
    (plain + rest).into()
}

pub(super) fn is_custom(name: &str) -> bool {
    name.starts_with("--")
}

/// Those of a block or a `style` attribute that has no comments.
pub(super) fn declarations(block: &str) -> impl Iterator<Item = Declaration<'_>> {
    list(block, b';').filter_map(|declaration| {
        let (name, value): (&str, &str) = declaration.split_once(':')?;
        let marked: Option<(&str, &str)> =
            value.rsplit_once('!').filter(|(_, mark)| mark.trim().eq_ignore_ascii_case("important"));
        let value: &str = marked.map_or(value, |(value, _)| value).trim();
        (is_custom(name) || !value.is_empty()).then_some(Declaration {
            name: name.trim(),
            value,
            important: marked.is_some(),
        })
    })
}

/// A list of selectors, in simplecss's spelling, and the block that follows it.
pub(super) struct RuleSet<'a> {
    written: &'a str,
    selectors: String,
    block: &'a str,
}

/// Appends the rule sets that hold for a still picture on a light screen. `sheet` has no comments.
pub(super) fn read_sheet<'a>(
    sheet: &'a str,
    sets: &mut Vec<RuleSet<'a>>,
    budget: &Budget,
    warnings: &Warnings,
) -> Result<(), Limit> {
    let mut pending: Vec<&str> = vec![sheet];
    while let Some(text) = pending.pop() {
        let (prelude, stop, rest) = split(text, b"{;");
        let Some(stop) = stop else { continue };
        let (block, _, rest) = if stop == b'{' { split(rest, b"}") } else { ("", None, rest) };
        pending.push(rest);
        budget.spend(Limit::CssSteps, STEPS_PER_RULE + block.len() / 4)?;
        let written: &str = prelude.trim().trim_start_matches("<!--").trim_start_matches("-->").trim_start();
        match written.starts_with('@').then(|| condition(&written.to_ascii_lowercase())) {
            None => sets.push(RuleSet { written, selectors: mark_root(written), block }),
            Some(Some(holds)) => pending.extend(holds.then_some(block)),
            Some(None) => report_skipped(written, block, warnings),
        }
    }
    Ok(())
}

/// One rule for each selector, in the order of the cascade.
pub(super) fn rules<'a>(sets: &'a [RuleSet<'a>], budget: &Budget, warnings: &Warnings) -> Result<Vec<Rule<'a>>, Limit> {
    let mut rules: Vec<Rule<'a>> = Vec::new();
    for set in sets {
        let before: usize = rules.len();
        for selector in list(&set.selectors, b',').filter(|it| it.len() <= LONGEST_SELECTOR) {
            budget.spend(Limit::CssSteps, STEPS_PER_RULE + 4 * selector.len() + set.block.len())?;
            rules.extend(
                Selector::parse(selector)
                    .map(|selector| Rule { selector, declarations: declarations(set.block).collect() }),
            );
        }
        if rules.len() == before {
            report_skipped(set.written, set.block, warnings);
        }
    }
    rules.sort_by_cached_key(|rule| rule.selector.specificity());
    Ok(rules)
}

/// Warns where a skipped block sets custom properties, whose loss would change colours anywhere.
fn report_skipped(prelude: &str, block: &str, warnings: &Warnings) {
    let mut pieces = block.split(['{', ';']).map(str::trim_start);
    if pieces.any(|piece| is_custom(piece) || piece.starts_with("initial-value")) {
        warnings.add(Warning::unsupported_css(prelude));
    }
}

/// Whether the rules within an at-rule apply; `None` where that cannot be told.
fn condition(prelude: &str) -> Option<bool> {
    let (name, query): (&str, &str) = prelude.split_at(prelude.find([' ', '\t', '\n', '(']).unwrap_or(prelude.len()));
    match name {
        "@media" => {
            let answers: Vec<Option<bool>> = list(query, b',').map(media_query).collect();
            if answers.contains(&Some(true)) { Some(true) } else { (!answers.contains(&None)).then_some(false) }
        }
        "@supports" => Some(!query.trim_start().starts_with("not")),
        "@layer" => Some(true),
        "@container" | "@scope" | "@property" => None,
        _ => Some(false),
    }
}

fn media_query(query: &str) -> Option<bool> {
    let (is_negated, query): (bool, &str) = query.strip_prefix("not").map_or((false, query), |rest| (true, rest));
    let mut holds: Option<bool> = Some(true);
    for term in query.split(" and ") {
        match term.replace(char::is_whitespace, "").trim_start_matches("only") {
            "all" | "screen" | "(prefers-color-scheme:light)" => {}
            "print" | "(prefers-color-scheme:dark)" => return Some(is_negated),
            _ => holds = None,
        }
    }
    holds.map(|holds| holds != is_negated)
}
