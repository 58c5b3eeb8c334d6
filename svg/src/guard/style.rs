//! Reads a `style` attribute as usvg will, but for ordinary ones without simplecss, which is slow.

use simplecss::{Declaration, DeclarationTokenizer};

/// Whether it has a function other than `rgb()`, an `inherit` or a context paint.
pub(super) fn may_link(style: &str) -> bool {
    let bytes: &[u8] = style.as_bytes();
    memchr::memchr3_iter(b'(', b'h', b'x', bytes).any(|at| match &bytes[at..] {
        [b'(', ..] => !bytes[..at].ends_with(b"rgb"),
        rest => rest.starts_with(b"herit") || rest.starts_with(b"xt-fill") || rest.starts_with(b"xt-stroke"),
    })
}

/// Visits the declarations that simplecss finds: those before the first that it cannot read.
pub(super) fn for_each_declaration<'a>(mut style: &'a str, mut visit: impl FnMut(Declaration<'a>)) {
    while let Some((declaration, rest)) = plain_declaration(style) {
        visit(declaration);
        style = rest;
    }
    DeclarationTokenizer::from(style).for_each(visit);
}

/// The first declaration and what follows, if it is words and numbers, or one function.
fn plain_declaration(style: &str) -> Option<(Declaration<'_>, &str)> {
    let bytes: &[u8] = style.as_bytes();
    let skip =
        |from: usize, is_in: fn(u8) -> bool| from + bytes[from..].iter().take_while(|&&byte| is_in(byte)).count();
    let word = |from: usize| -> Option<usize> {
        bytes.get(from)?.is_ascii_lowercase().then(|| skip(from, |byte| byte.is_ascii_lowercase() || byte == b'-'))
    };
    let start: usize = skip(0, |byte| byte == b' ');
    let colon: usize = word(start).filter(|&end| bytes.get(end) == Some(&b':'))?;
    let value: usize = skip(colon + 1, |byte| byte == b' ');
    let mut end: usize =
        skip(value, |byte| byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b'#' | b',' | b'-' | b'.'));
    if bytes.get(end) == Some(&b'(') && word(value) == Some(end) {
        end += memchr::memchr(b')', &bytes[end..])? + 1;
    }
    let rest: &str = &style[end..];
    let declaration =
        Declaration { name: &style[start..colon], value: style[value..end].trim_ascii_end(), important: false };
    // simplecss also passes over semicolons that come after comments.
    let after: &str = rest.strip_prefix(';').unwrap_or(rest);
    let is_whole: bool =
        rest.is_empty() || (after.len() < rest.len() && !after.trim_ascii_start().starts_with([';', '/']));
    (end > value && is_whole).then_some((declaration, after))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_style_is_read_as_simplecss_reads_it() {
        let pieces = ["a:b", "a:", ";", " ", "url(#;)", "1.", "#", "-", "%", "/**/", "!important", "'"];
        for number in 0..pieces.len().pow(5) {
            let style: String = (0..5).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
            let mut found = Vec::new();
            for_each_declaration(&style, |declaration| found.push(declaration));
            assert_eq!(found, DeclarationTokenizer::from(style.as_str()).collect::<Vec<_>>(), "{style}");
        }
    }
}
