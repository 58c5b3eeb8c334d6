//! Turns a file's bytes into text. The encoding is the one that the file states, or else UTF-8.

use std::borrow::Cow;
use std::io::{self, Read};

use encoding_rs::{DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE};
use flate2::bufread::GzDecoder;

use crate::limits::Budget;
use crate::{Limit, SvgError};

const GZIP: &[u8] = &[0x1f, 0x8b];

/// How files that get mistaken for SVG begin.
const OTHER_TYPES: [(&[u8], &str); 7] = [
    (b"\x89PNG", "a PNG image"),
    (b"\xff\xd8\xff", "a JPEG image"),
    (b"GIF8", "a GIF image"),
    (b"RIFF", "a WebP image or another RIFF file"),
    (b"%PDF", "a PDF document"),
    (b"%!PS", "a PostScript document"),
    (b"PK\x03\x04", "a ZIP archive"),
];

/// The text, without a byte-order mark.
pub(crate) fn text<'a>(mut data: Cow<'a, [u8]>, budget: &Budget) -> Result<Cow<'a, str>, SvgError> {
    if data.starts_with(GZIP) {
        data = gunzip(&data, budget)?.into();
    }
    budget.spend(Limit::Bytes, data.len()).map_err(|limit| budget.refusal(limit))?;
    if let Some(&(_, found)) = OTHER_TYPES.iter().find(|(start, _)| data.starts_with(start)) {
        return Err(SvgError::NotSvg { found });
    }
    let (encoding, mark): (&Encoding, usize) = encoding_of(&data)?;
    let invalid = |valid: &[u8]| -> SvgError {
        let mend: &str = r#"save the file as UTF-8, or name its encoding in <?xml version="1.0" encoding="…"?>"#;
        SvgError::after(&String::from_utf8_lossy(valid), format!("the text is not valid {}; {mend}", encoding.name()))
    };
    match data {
        _ if encoding != UTF_8 => {
            // A byte outside ASCII may become three.
            let growth: usize = 2 * data.iter().filter(|byte| !byte.is_ascii()).count();
            budget.spend(Limit::Bytes, growth).map_err(|limit| budget.refusal(limit))?;
            transcode(&data[mark..], encoding).map(Cow::Owned).map_err(|valid| invalid(valid.as_bytes()))
        }
        Cow::Borrowed(data) => str::from_utf8(&data[mark..])
            .map(Cow::Borrowed)
            .map_err(|error| invalid(&data[mark..][..error.valid_up_to()])),
        Cow::Owned(mut data) => {
            data.drain(..mark);
            String::from_utf8(data)
                .map(Cow::Owned)
                .map_err(|error| invalid(&error.as_bytes()[..error.utf8_error().valid_up_to()]))
        }
    }
}

/// Whether it begins as gzip or as XML does.
pub(crate) fn may_be_svg(data: &[u8]) -> bool {
    data.starts_with(GZIP) || evident_encoding(data).is_some() || data.trim_ascii_start().starts_with(b"<")
}

/// Joins all members, and ignores padding after the last, as gzip does.
fn gunzip(mut data: &[u8], budget: &Budget) -> Result<Vec<u8>, SvgError> {
    // A power of two, so that doubling does not overshoot a limit that is one.
    let mut plain: Vec<u8> = Vec::with_capacity(data.len().next_power_of_two());
    while data.starts_with(GZIP) {
        let mut member = GzDecoder::new(&mut data);
        let room: u64 = budget.left(Limit::Bytes) - plain.len() as u64;
        let beyond: io::Result<usize> =
            member.by_ref().take(room).read_to_end(&mut plain).and_then(|_| member.read(&mut [0]));
        let fault: &str = match beyond {
            Ok(0) => continue,
            Ok(_) => return Err(budget.refusal(Limit::Bytes)),
            Err(_) if data.is_empty() => "cut off or damaged",
            Err(_) => "damaged",
        };
        let valid: &str = plain.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        return Err(SvgError::after(valid, format!("the gzip data is {fault}")));
    }
    // Reading has filled some of the spare room with zeros.
    plain.shrink_to_fit();
    Ok(plain)
}

/// What the first bytes alone settle, with the length of the byte-order mark.
fn evident_encoding(data: &[u8]) -> Option<(&'static Encoding, usize)> {
    Encoding::for_bom(data).or(match data {
        [b'<', 0, ..] => Some((UTF_16LE, 0)),
        [0, b'<', ..] => Some((UTF_16BE, 0)),
        _ => None,
    })
}

fn encoding_of(data: &[u8]) -> Result<(&'static Encoding, usize), SvgError> {
    if let Some(evident) = evident_encoding(data) {
        return Ok(evident);
    }
    let Some((before, label)) = declared_label(data) else { return Ok((UTF_8, 0)) };
    match Encoding::for_label_no_replacement(label.as_bytes()) {
        // A declaration that could be read as ASCII is not in UTF-16, whatever it says.
        Some(encoding) if encoding == UTF_16LE || encoding == UTF_16BE => Ok((UTF_8, 0)),
        Some(encoding) => Ok((encoding, 0)),
        None if data.is_ascii() => Ok((UTF_8, 0)),
        None => Err(SvgError::after(before, format!("the encoding {label:?} is not known; save the file as UTF-8"))),
    }
}

/// The text before the encoding's name in the XML declaration, and that name.
fn declared_label(data: &[u8]) -> Option<(&str, &str)> {
    let end: usize = memchr::memchr(b'>', data).filter(|_| data.starts_with(b"<?xml"))?;
    let declaration: &str = str::from_utf8(&data[..end]).ok()?;
    let value: &str = declaration.split_once("encoding")?.1.trim_start().strip_prefix('=')?.trim_start();
    let rest: &str = value.strip_prefix(['"', '\''])?;
    Some((&declaration[..end - rest.len()], rest.split(['"', '\'']).next()?))
}

/// Fails with the text before the first fault.
fn transcode(data: &[u8], encoding: &'static Encoding) -> Result<String, String> {
    let mut decoder = encoding.new_decoder_without_bom_handling();
    let mut text = String::with_capacity(decoder.max_utf8_buffer_length_without_replacement(data.len()).unwrap_or(0));
    match decoder.decode_to_string_without_replacement(data, &mut text, true).0 {
        DecoderResult::InputEmpty => Ok(text),
        DecoderResult::OutputFull | DecoderResult::Malformed(..) => Err(text),
    }
}
