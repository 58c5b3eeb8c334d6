//! Reads and writes whole files, so that a parallel test never sees half of one.

use std::fs::{self, File};
use std::io::{self, Cursor, ErrorKind, Write};
use std::path::Path;

use image::codecs::png::{CompressionType, FilterType, PngEncoder};
use image::{DynamicImage, ImageFormat, ImageReader, Limits, RgbaImage};
use tempfile::NamedTempFile;

use crate::{Cause, GoldenError};

/// What decoding may take beyond the picture's own size, so that a wrong header cannot exhaust memory.
const SPARE_BYTES: u64 = 512 << 20;

/// `None` if there is no such file.
pub(crate) fn read(path: &Path) -> Result<Option<Vec<u8>>, GoldenError> {
    unless_missing(fs::read(path)).map_err(GoldenError::at(path))
}

/// Writes beside `path`, and then renames.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), GoldenError> {
    let replace = || -> io::Result<()> {
        let folder: &Path = path.parent().unwrap_or(path);
        fs::create_dir_all(folder)?;
        // `File::create_new` gives the permissions that any new file would get.
        let mut file: NamedTempFile = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
        file.write_all(bytes)?;
        file.persist(path)?;
        Ok(())
    };
    replace().map_err(GoldenError::at(path))
}

/// Passes if there is no such file.
pub(crate) fn remove(path: &Path) -> Result<(), GoldenError> {
    unless_missing(fs::remove_file(path)).map(drop).map_err(GoldenError::at(path))
}

fn unless_missing<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some),
    }
}

pub(crate) fn encode(image: &RgbaImage, compression: CompressionType) -> Vec<u8> {
    let mut png: Vec<u8> = Vec::new();
    image
        .write_with_encoder(PngEncoder::new_with_quality(&mut png, compression, FilterType::Adaptive))
        .expect("an image with pixels can be encoded into memory");
    png
}

pub(crate) fn reader(png: &[u8]) -> ImageReader<Cursor<&[u8]>> {
    ImageReader::with_format(Cursor::new(png), ImageFormat::Png)
}

/// Decodes any kind of PNG, which is to be compared with `picture`.
pub(crate) fn decode(png: &[u8], picture: &RgbaImage) -> Result<RgbaImage, Cause> {
    if png.starts_with(b"version https://git-lfs") {
        return Err(Cause::Damaged("it is a Git LFS pointer; run `git lfs pull`".to_owned()));
    }
    let mut limits: Limits = Limits::no_limits();
    // Twice, for 16 bits a channel.
    limits.max_alloc = Some(2 * picture.len() as u64 + SPARE_BYTES);
    let mut reader: ImageReader<Cursor<&[u8]>> = reader(png);
    reader.limits(limits);
    reader.decode().map(DynamicImage::into_rgba8).map_err(|error| Cause::Damaged(error.to_string()))
}
