//! A font of rectangles, whose pictures are known exactly. An em is 1,000 units.

use std::io::Cursor;

use inkfold::image::{ImageFormat, RgbaImage};
use inkfold::peniko::FontData;

pub(crate) const SPACE: u32 = 0;
/// Fills the em. At the end of the font's one axis it is half an em further right.
pub(crate) const SQUARE: u32 = 1;
/// The lower left quarter of the em.
pub(crate) const CORNER: u32 = 2;
/// `COLR` version 0: a red square under a corner in the text's colour.
pub(crate) const LAYERED: u32 = 3;
/// A square swept from red to blue, anticlockwise about its middle from the right.
pub(crate) const SWEPT: u32 = 4;
/// A square whose colour goes from red at a radius of -500 to blue at 500, about its middle.
pub(crate) const CONE: u32 = 5;
/// Blue, through a square and then a corner that is moved half an em right.
pub(crate) const CLIPPED: u32 = 6;
/// Its paint is itself.
pub(crate) const CYCLE: u32 = 7;
/// A red corner that cuts its shape out of a blue square.
pub(crate) const CUT_OUT: u32 = 8;
/// An image of 10 × 10 pixels that fills the em: red above, and blue below.
pub(crate) const BITMAP: u32 = 9;
pub(crate) const GLYPH_COUNT: u32 = 10;

/// Big-endian 16-bit words. A 32-bit number is two of them.
fn words(values: &[i32]) -> Vec<u8> {
    values.iter().flat_map(|&value| (value as u16).to_be_bytes()).collect()
}

fn rectangle(side: i32) -> Vec<u8> {
    [words(&[1, 0, 0, side, side, 3, 0]), vec![1; 4], words(&[0, 0, side, 0, 0, side, 0, -side])].concat()
}

/// A paint's format, the 24-bit offset of what it refers to, and its own fields.
fn paint(format: u8, fields: &[i32], child: Vec<u8>) -> Vec<u8> {
    [vec![format, 0, 0, 4 + 2 * fields.len() as u8], words(fields), child].concat()
}

fn colr() -> Vec<u8> {
    let solid = |color: i32| [vec![2], words(&[color, 0x4000])].concat();
    let red_to_blue = || [vec![0], words(&[2, 0, 0, 0x4000, 0x4000, 1, 0x4000])].concat();
    let through = |glyph: u32, child: Vec<u8>| paint(10, &[glyph as i32], child);
    // Stops at -1 and 1 on radii from 0 to 500.
    let from_below_zero = [vec![0], words(&[2, -0x4000, 0, 0x4000, 0x4000, 1, 0x4000])].concat();
    let cutter = through(CORNER, solid(0));
    let destination_out = vec![32, 0, 0, 8, 8, 0, 0, 8 + cutter.len() as u8];
    let paints = [
        (SWEPT, through(SQUARE, paint(8, &[500, 500, -0x4000, 0x4000], red_to_blue()))),
        (CONE, through(SQUARE, paint(6, &[500, 500, 0, 500, 500, 500], from_below_zero))),
        (CLIPPED, through(SQUARE, paint(14, &[500, 0], through(CORNER, solid(1))))),
        (CYCLE, [vec![11], words(&[CYCLE as i32])].concat()),
        (CUT_OUT, [destination_out, cutter, through(SQUARE, solid(1))].concat()),
    ];
    let header = words(&[1, 1, 0, 34, 0, 40, 2, 0, 48, 0, 0, 0, 0, 0, 0, 0, 0]);
    let layers = words(&[LAYERED as i32, 0, 2, SQUARE as i32, 0, CORNER as i32, 0xffff]);
    let (mut list, mut bodies) = (words(&[0, paints.len() as i32]), Vec::new());
    for (glyph, paint) in &paints {
        list.extend(words(&[*glyph as i32, 0, (4 + 6 * paints.len() + bodies.len()) as i32]));
        bodies.extend(paint);
    }
    [header, layers, list, bodies].concat()
}

fn sbix() -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    let image = RgbaImage::from_fn(10, 10, |_, y| if y < 5 { [255, 0, 0, 255] } else { [0, 0, 255, 255] }.into());
    image.write_to(&mut png, ImageFormat::Png).unwrap();
    let record = [words(&[0, 0]), b"png ".to_vec(), png.into_inner()].concat();
    let start = 4 + 4 * (GLYPH_COUNT as i32 + 1);
    let offsets = (0..=GLYPH_COUNT).flat_map(|glyph| [0, start + if glyph > BITMAP { record.len() as i32 } else { 0 }]);
    [words(&[1, 1, 0, 1, 0, 12, 10, 72]), words(&offsets.collect::<Vec<_>>()), record].concat()
}

fn gvar() -> Vec<u8> {
    // One tuple that peaks at 1, for all points: four x of 500, and then zeros.
    let deltas = [vec![0, 0x43], words(&[500; 4]), vec![0x83, 0x87]].concat();
    let square = [words(&[1, 10, deltas.len() as i32, 0xa000, 0x4000]), deltas].concat();
    let offsets = (0..=GLYPH_COUNT).map(|glyph| if glyph > SQUARE { square.len() as i32 / 2 } else { 0 });
    let start = 20 + 2 * (GLYPH_COUNT as i32 + 1);
    [words(&[1, 0, 1, 0, 0, start, GLYPH_COUNT as i32, 0, 0, start]), words(&offsets.collect::<Vec<_>>()), square]
        .concat()
}

pub(crate) fn bytes() -> Vec<u8> {
    let count = GLYPH_COUNT as i32;
    let ends = (0..=GLYPH_COUNT).map(|glyph| (glyph.clamp(1, 3) as i32 - 1) * rectangle(1).len() as i32 / 2);
    let tables: [(&[u8; 4], Vec<u8>); 11] = [
        (b"COLR", colr()),
        (b"CPAL", [words(&[0, 2, 1, 2, 0, 14, 0]), vec![0, 0, 255, 255, 255, 0, 0, 255]].concat()),
        (b"fvar", [words(&[1, 0, 16, 2, 1, 20, 0, 8]), b"SHFT".to_vec(), words(&[0, 0, 0, 0, 1, 0, 0, 0])].concat()),
        (b"glyf", [rectangle(1000), rectangle(500)].concat()),
        (b"gvar", gvar()),
        (b"head", [words(&[1, 0, 0, 0, 0, 0, 0x5f0f, 0x3cf5, 0, 1000]), vec![0; 34]].concat()),
        (b"hhea", [words(&[1, 0, 1000]), vec![0; 28], words(&[1])].concat()),
        (b"hmtx", [words(&[1000]), words(&[0; GLYPH_COUNT as usize])].concat()),
        (b"loca", words(&ends.collect::<Vec<_>>())),
        (b"maxp", [words(&[1, 0, count, 4, 1]), vec![0; 22]].concat()),
        (b"sbix", sbix()),
    ];
    let (mut directory, mut bodies) = (words(&[1, 0, tables.len() as i32, 0, 0, 0]), Vec::new());
    for (tag, table) in &tables {
        let offset = 12 + 16 * tables.len() + bodies.len();
        directory.extend([tag.to_vec(), words(&[0, 0, 0, offset as i32, 0, table.len() as i32])].concat());
        bodies.extend(table);
        bodies.resize(bodies.len().next_multiple_of(4), 0);
    }
    [directory, bodies].concat()
}

pub(crate) fn font() -> FontData {
    FontData::new(bytes().into(), 0)
}
