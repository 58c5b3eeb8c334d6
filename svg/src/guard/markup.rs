//! Bounds what roxmltree would make of a text, without parsing it.
//!
//! Comments and CDATA are taken for markup, so each count errs upward.

use foldhash::{HashMap, HashSet};
use memchr::{memchr_iter, memchr3, memmem};

use crate::Limit;
use crate::limits::Budget;

/// roxmltree expands entities within entities no deeper.
const ENTITY_DEPTH: usize = 10;
/// What an attribute within an entity counts as, since it takes far more memory than text.
const BYTES_PER_ATTRIBUTE: usize = 32;
/// The shortest attribute is ` a=""`.
const SHORTEST_ATTRIBUTE: usize = 5;
/// Comparing so many with each other takes no longer than reading them.
const FEW_ATTRIBUTES: usize = 128;

pub(crate) fn check_markup(text: &str, budget: &Budget) -> Result<(), Limit> {
    let added: usize = entity_bytes(text, budget)?;
    budget.spend(Limit::Bytes, added)?;
    budget.spend(Limit::EntityBytes, added)?;
    budget.spend(Limit::Attributes, memchr_iter(b'=', text.as_bytes()).count())?;
    // Parsing too many elements, only to count them, could take gigabytes.
    if budget.check(Limit::Elements, text.len() / "<g/>".len()).is_err() {
        budget.check(Limit::Elements, element_count(text.as_bytes()))?;
    }
    // roxmltree compares each pair of an element's attributes, and of the prefixes in force on it.
    let most: usize = budget.left(Limit::ElementAttributes).min(FEW_ATTRIBUTES as u64) as usize;
    if text.len() / SHORTEST_ATTRIBUTE <= most {
        return Ok(());
    }
    let mut start: usize = 0;
    for end in memchr_iter(b'<', text.as_bytes()).chain([text.len()]) {
        if (end - start) / SHORTEST_ATTRIBUTE > most {
            let count: usize = attribute_count(&text.as_bytes()[start..end]);
            budget.check(Limit::ElementAttributes, count)?;
            budget.spend(Limit::Attributes, count.saturating_sub(FEW_ATTRIBUTES) * count / 16)?;
        }
        start = end;
    }
    let mut prefixes: HashSet<&str> = HashSet::default();
    for after in following(text, "xmlns:") {
        prefixes.insert(name_at(after));
        budget.check(Limit::ElementAttributes, prefixes.len())?;
    }
    Ok(())
}

/// The start tags, without the `title` and `desc` that any element may have.
fn element_count(text: &[u8]) -> usize {
    let is_counted = |tag: &&[u8]| -> bool {
        tag.first().is_some_and(u8::is_ascii_alphabetic) && !tag.starts_with(b"title") && !tag.starts_with(b"desc")
    };
    memchr_iter(b'<', text).map(|at| &text[at + 1..]).filter(is_counted).count()
}

/// The text after each `marker`.
fn following<'a>(text: &'a str, marker: &'a str) -> impl Iterator<Item = &'a str> {
    memmem::find_iter(text.as_bytes(), marker).map(move |at| &text[at + marker.len()..])
}

/// Up to a colon, so that the search for the next name never passes the same text.
fn name_at(text: &str) -> &str {
    let is_end = |byte: u8| -> bool { byte.is_ascii() && !byte.is_ascii_alphanumeric() && !b"-_.".contains(&byte) };
    &text[..text.bytes().position(is_end).unwrap_or(text.len())]
}

/// The quoted values in the tag that `tag` starts with.
fn attribute_count(mut tag: &[u8]) -> usize {
    if tag.starts_with(b"<!") || tag.starts_with(b"<?") {
        return 0;
    }
    let mut count: usize = 0;
    while let Some(open) = memchr3(b'"', b'\'', b'>', tag).filter(|&at| tag[at] != b'>')
        && let Some(length) = memchr::memchr(tag[open], &tag[open + 1..])
    {
        (count, tag) = (count + 1, &tag[open + length + 2..]);
    }
    count
}

/// How many bytes the references to entities add.
fn entity_bytes(text: &str, budget: &Budget) -> Result<usize, Limit> {
    if memchr::memchr(b'&', text.as_bytes()).is_none() {
        return Ok(0);
    }
    let mut declared: Vec<(&str, &str)> = Vec::new();
    for entity in following(text, "<!ENTITY").filter_map(declaration) {
        declared.push(entity);
        budget.check(Limit::Elements, declared.len())?;
    }
    if declared.is_empty() {
        return Ok(0);
    }
    // roxmltree finds an entity by trying each in turn.
    let search: usize = declared.iter().map(|(name, _)| name.len()).sum::<usize>() / 16;
    let mut sizes: HashMap<&str, usize> = HashMap::default();
    for _ in 0..ENTITY_DEPTH {
        let mut has_grown: bool = false;
        for &(name, value) in &declared {
            let own: usize = search + value.len() + BYTES_PER_ATTRIBUTE * memchr_iter(b'=', value.as_bytes()).count();
            let size: usize = own.saturating_add(referred_bytes(value, &sizes));
            let known: &mut usize = sizes.entry(name_at(name)).or_default();
            has_grown |= size > *known;
            *known = size.max(*known);
        }
        if !has_grown {
            break;
        }
    }
    Ok(referred_bytes(text, &sizes))
}

/// The name and value in what follows `<!ENTITY`.
fn declaration(text: &str) -> Option<(&str, &str)> {
    let is_space = |character: char| -> bool { character.is_ascii_whitespace() };
    let (name, rest): (&str, &str) = text.strip_prefix(is_space)?.trim_ascii_start().split_once(is_space)?;
    let rest: &str = rest.trim_ascii_start();
    let quote: char = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    Some((name, rest[1..].split_once(quote)?.0))
}

fn referred_bytes(text: &str, sizes: &HashMap<&str, usize>) -> usize {
    let names = memchr_iter(b'&', text.as_bytes()).map(|at| name_at(&text[at + 1..]));
    names.filter_map(|name| sizes.get(name)).fold(0, |sum, &size| sum.saturating_add(size))
}
