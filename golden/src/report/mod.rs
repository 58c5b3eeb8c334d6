//! Keeps a folder's failures on disk, and its page in step with them.
//!
//! Tests may run in separate processes, and none knows that it is the last. So each failure leaves a
//! note, and whoever adds or removes one makes the page anew from all of them, under a file lock.

mod page;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use image::RgbaImage;
use image::codecs::png::CompressionType;
use walkdir::WalkDir;

use self::page::{Entry, Pictures};
use crate::place::{self, Place};
use crate::{GoldenError, files};

/// Failures past either limit are listed without pictures, since each failure rewrites the whole page.
const MAX_PICTURED: usize = 200;
const MAX_PNG_BYTES: usize = 32 << 20;

/// Saves a failure, and gives the path of the page.
pub(crate) fn submit(
    place: &Place,
    note: &str,
    picture: &RgbaImage,
    diff: Option<&RgbaImage>,
) -> Result<PathBuf, GoldenError> {
    let encode = |image: &RgbaImage| -> Vec<u8> { files::encode(image, CompressionType::Level(2)) };
    let (picture, diff): (Vec<u8>, Option<Vec<u8>>) = (encode(picture), diff.map(encode));
    let _lock: File = lock(&place.dir)?;
    files::write(&place.new_picture(), &picture)?;
    diff.map_or_else(|| files::remove(&place.diff()), |diff| files::write(&place.diff(), &diff))?;
    files::write(&place.note(), note.as_bytes())?;
    publish(&place.dir)?;
    Ok(place::page(&place.dir))
}

/// Removes an earlier failure. Where there is none it writes nothing, so a read-only folder can pass.
pub(crate) fn withdraw(place: &Place) -> Result<(), GoldenError> {
    let paths: [PathBuf; 3] = [place.new_picture(), place.diff(), place.note()];
    if !paths.iter().any(|path| path.exists()) {
        return Ok(());
    }
    let _lock: File = lock(&place.dir)?;
    paths.iter().try_for_each(|path| files::remove(path))?;
    publish(&place.dir)
}

/// Keeps out other threads and processes until the file is dropped.
fn lock(dir: &Path) -> Result<File, GoldenError> {
    let notes: PathBuf = place::notes(dir);
    let acquire = || -> io::Result<File> {
        fs::create_dir_all(&notes)?;
        // It is never removed: a waiter would then hold the lock of a file that others no longer see.
        let file: File = File::options().create(true).write(true).truncate(false).open(notes.join(".lock"))?;
        file.lock()?;
        Ok(file)
    };
    let file: File = acquire().map_err(GoldenError::at(&notes))?;
    let ignore: PathBuf = notes.join(".gitignore");
    if !ignore.exists() {
        files::write(&ignore, b"*\n")?;
    }
    Ok(file)
}

fn publish(dir: &Path) -> Result<(), GoldenError> {
    let notes = WalkDir::new(place::notes(dir)).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    // A failure whose picture was renamed or deleted has been dealt with.
    let mut places: Vec<Place> = notes
        .filter_map(|note| Place::of_note(dir, note.path()))
        .filter(|place| place.new_picture().exists())
        .collect();
    if places.is_empty() {
        return files::remove(&place::page(dir));
    }
    places.sort();
    let mut entries: Vec<Entry> = Vec::new();
    let mut png_bytes: usize = 0;
    for place in places {
        let pictures: Option<Pictures> = if entries.len() < MAX_PICTURED && png_bytes < MAX_PNG_BYTES {
            let [golden, new, diff]: [Result<Option<Vec<u8>>, GoldenError>; 3] =
                [place.golden(), place.new_picture(), place.diff()].map(|path| files::read(&path));
            Some(Pictures::new(golden?, new?, diff?))
        } else {
            None
        };
        png_bytes += pictures.as_ref().map_or(0, Pictures::byte_size);
        let note: String = String::from_utf8_lossy(&files::read(&place.note())?.unwrap_or_default()).into_owned();
        entries.push(Entry { name: place.name, on_gpu: place.on_gpu, note, pictures });
    }
    files::write(&place::page(dir), page::render(&entries).as_bytes())
}
