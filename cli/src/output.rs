//! Where the PNG goes, whole or not at all.
//!
//! It is gathered in memory, and past some size in a file with no name, so a run that is killed
//! while it draws leaves nothing behind. Only then is it copied beside its destination, and renamed.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use tempfile::{NamedTempFile, SpooledData, SpooledTempFile};

const MOST_BYTES_IN_MEMORY: usize = 8 << 20;

pub(crate) struct Output {
    pub(crate) spool: SpooledTempFile,
    destination: Destination,
}

enum Destination {
    Stream(Box<dyn Write>),
    File { folder: PathBuf, path: PathBuf, permissions: Option<fs::Permissions> },
}

impl Output {
    /// `images` are the real paths of those that `input` shows, and `kept` of what else the run reads.
    pub(crate) fn open(path: &Path, input: &Path, images: &[PathBuf], kept: &HashSet<PathBuf>) -> anyhow::Result<Self> {
        if is_standard_output(path) {
            return Self::stream(io::stdout());
        }
        let existing: Option<fs::Metadata> = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device cannot be replaced.
            return Self::stream(File::create(path)?);
        }
        // Through any link, so that the link stays.
        let path: PathBuf = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        ensure!(!is_source(&path, input), "the output would overwrite the input");
        ensure!(!images.contains(&path), "the output would overwrite an image that the input shows");
        ensure!(!kept.contains(&path), "the output would overwrite an image, style sheet or font that is in use");
        let folder: PathBuf = path.parent().unwrap_or(&path).to_owned();
        ensure!(folder.is_dir(), "its folder does not exist");
        let spool = SpooledTempFile::new_in(MOST_BYTES_IN_MEMORY, &folder);
        let permissions: Option<fs::Permissions> = existing.map(|existing| existing.permissions());
        Ok(Self { spool, destination: Destination::File { folder, path, permissions } })
    }

    fn stream(stream: impl Write + IsTerminal + 'static) -> anyhow::Result<Self> {
        ensure!(!stream.is_terminal(), "the output is a terminal; name a file, or redirect it");
        Ok(Self {
            spool: SpooledTempFile::new(MOST_BYTES_IN_MEMORY),
            destination: Destination::Stream(Box::new(stream)),
        })
    }

    pub(crate) fn finish(self) -> io::Result<()> {
        match self.destination {
            Destination::Stream(mut stream) => copy(self.spool, &mut stream),
            Destination::File { folder, path, permissions } => {
                // `File::create_new` gives the permissions that any new file would get.
                let create = |path: &Path| -> io::Result<File> { File::create_new(path) };
                let mut file: NamedTempFile = tempfile::Builder::new().prefix(".inkfold").make_in(folder, create)?;
                permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
                copy(self.spool, file.as_file_mut())?;
                Ok(file.persist(path).map(drop)?)
            }
        }
    }
}

pub(crate) fn is_standard_output(path: &Path) -> bool {
    crate::is_standard_stream(path) || path == Path::new("/dev/stdout")
}

/// Standard input may be redirected from the output too.
fn is_source(real_path: &Path, input: &Path) -> bool {
    let input: &Path = if crate::is_standard_stream(input) { Path::new("/dev/stdin") } else { input };
    fs::canonicalize(input).is_ok_and(|input| input == real_path)
}

fn copy(spool: SpooledTempFile, output: &mut impl Write) -> io::Result<()> {
    match spool.into_inner() {
        SpooledData::InMemory(bytes) => output.write_all(bytes.get_ref())?,
        SpooledData::OnDisk(mut file) => {
            file.rewind()?;
            io::copy(&mut BufReader::with_capacity(1 << 20, file), output)?;
        }
    }
    output.flush()
}
