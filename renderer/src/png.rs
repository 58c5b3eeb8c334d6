//! Writes a PNG from *strips* of rows that any thread can compress.
//!
//! A strip's first row does not refer to the one above it, and its deflate blocks end on a byte, so
//! strips are simply laid end to end. Their height depends only on the width, and so the file's bytes
//! do not depend on the threads.

use std::io::{self, Write};

use adler32furious::Adler32;
use fearless_simd::Level;
use sirocco::Format;
use sirocco::deflate::{self, Flush};

use crate::{Region, pixels};

/// Few enough to stay in the cache, and enough that starting deflate afresh costs about 1% in size.
const STRIP_BYTES: u32 = 128 << 10;
/// Deflate with a 32 KiB window.
const ZLIB_HEADER: [u8; 2] = [0x78, 0x01];
/// An empty block that is marked as the last.
const LAST_BLOCK: [u8; 2] = [0x03, 0x00];
const FROM_LEFT: u8 = 1;
const FROM_ABOVE: u8 = 2;

/// How hard to work for a small file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Compression {
    /// A little faster than the default, and a little larger.
    Fast,
    /// Nearly the size that more work would give.
    #[default]
    Default,
    /// Several times as slow.
    Best,
}

/// How to write a PNG.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct PngOptions {
    /// How hard to work for a small file.
    pub compression: Compression,
    /// The density to record, in pixels to an inch.
    pub dpi: Option<f64>,
}

/// A multiple of the CPU's bands.
pub(crate) fn strip_rows(width: u32) -> u32 {
    (STRIP_BYTES / 4).div_ceil(width).next_multiple_of(8)
}

pub(crate) struct Strip {
    deflated: Vec<u8>,
    checksum: Adler32,
    /// Before deflating.
    length: usize,
}

/// One thread's memory.
pub(crate) struct Compressor {
    encoder: deflate::Encoder,
    stride: usize,
    compares_filters: bool,
    filtered: Vec<u8>,
    deflated: Vec<u8>,
}

impl Compressor {
    pub(crate) fn new(width: u32, compression: Compression) -> Self {
        let level = deflate::Level::new(match compression {
            Compression::Fast => 1,
            Compression::Default => 2,
            Compression::Best => 9,
        });
        let (encoder, stride) = (deflate::Encoder::new(Format::Deflate, level), width as usize * 4);
        Self {
            encoder,
            stride,
            compares_filters: compression != Compression::Fast,
            filtered: Vec::new(),
            deflated: Vec::new(),
        }
    }

    /// `rows` are premultiplied, and are left straight.
    pub(crate) fn compress(&mut self, rows: &mut [u8]) -> Strip {
        pixels::unpremultiply(rows);
        self.filtered.resize(rows.len() + rows.len() / self.stride, 0);
        fearless_simd::dispatch!(Level::new(), _ => self.filter(rows));
        let (length, mut checksum): (usize, Adler32) = (self.filtered.len(), Adler32::new());
        checksum.update(&self.filtered);
        // The bound leaves out the flush's empty block. Fresh zeros take no memory until they are written.
        let room: usize = deflate::compress_bound(Format::Deflate, length) + 16;
        if self.deflated.len() < room {
            self.deflated = vec![0; room];
        }
        self.encoder.reset();
        let progress: deflate::Progress<'_> = self.encoder.compress(&self.filtered, &mut self.deflated, Flush::Sync);
        assert!(!progress.full, "deflate passed its own bound");
        Strip { deflated: progress.output.to_vec(), checksum, length }
    }

    /// Each row becomes its differences from the left or from above, whichever are smaller. On drawings
    /// the other filters gain under 1%.
    #[inline(always)]
    fn filter(&mut self, rows: &[u8]) {
        let mut above: Option<&[u8]> = None;
        for (row, filtered) in rows.chunks_exact(self.stride).zip(self.filtered.chunks_exact_mut(self.stride + 1)) {
            let is_better = |above: &&[u8]| -> bool {
                !self.compares_filters || *above == row || distance(row, above) <= distance(&row[4..], row)
            };
            let (kind, kept, base): (u8, usize, &[u8]) =
                above.replace(row).filter(is_better).map_or((FROM_LEFT, 4, row), |above| (FROM_ABOVE, 0, above));
            filtered[0] = kind;
            filtered[1..][..kept].copy_from_slice(&row[..kept]);
            for ((difference, level), base) in filtered[1 + kept..].iter_mut().zip(&row[kept..]).zip(base) {
                *difference = level.wrapping_sub(*base);
            }
        }
    }
}

/// A row has under 2²³ bytes, so the sum fits.
#[inline(always)]
fn distance(levels: &[u8], base: &[u8]) -> u32 {
    levels.iter().zip(base).fold(0, |sum: u32, (level, base)| sum.wrapping_add(level.abs_diff(*base).into()))
}

pub(crate) struct PngWriter<W: Write> {
    chunks: png::Writer<W>,
    checksum: Adler32,
    /// What the next chunk of data starts with.
    data: Vec<u8>,
}

impl<W: Write> PngWriter<W> {
    pub(crate) fn new(output: W, region: Region, options: PngOptions) -> io::Result<Self> {
        let mut encoder = png::Encoder::new(output, region.width, region.height);
        encoder.set_color(png::ColorType::Rgba);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let density = |dpi: f64| -> png::PixelDimensions {
            let in_a_metre: u32 = (dpi / 0.0254).round() as u32;
            png::PixelDimensions { xppu: in_a_metre, yppu: in_a_metre, unit: png::Unit::Meter }
        };
        encoder.set_pixel_dims(options.dpi.map(density));
        Ok(Self { chunks: encoder.write_header()?, checksum: Adler32::new(), data: ZLIB_HEADER.to_vec() })
    }

    pub(crate) fn add(&mut self, strip: Strip) -> io::Result<()> {
        if self.data.len() >= STRIP_BYTES as usize {
            self.chunks.write_chunk(png::chunk::IDAT, &self.data)?;
            self.data.clear();
        }
        self.checksum.combine(strip.checksum, strip.length as u64);
        self.data.extend_from_slice(&strip.deflated);
        Ok(())
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.data.extend(LAST_BLOCK.into_iter().chain(self.checksum.checksum().to_be_bytes()));
        self.chunks.write_chunk(png::chunk::IDAT, &self.data)?;
        Ok(self.chunks.finish()?)
    }
}
