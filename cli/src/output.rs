//! Where the PNG goes. A file is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::ensure;
use tempfile::NamedTempFile;

pub(crate) enum Output {
    Stream(Box<dyn Write + Send>),
    /// Written beside its destination, and then renamed.
    File(NamedTempFile, PathBuf),
}

impl Output {
    /// `images` are the real paths of those that `input` shows.
    pub(crate) fn open(path: &Path, input: &Path, images: &[PathBuf]) -> anyhow::Result<Self> {
        if crate::is_standard_stream(path) {
            ensure!(!io::stdout().is_terminal(), "standard output is a terminal; name a file, or redirect it");
            return Ok(Self::Stream(Box::new(io::stdout())));
        }
        let existing: Option<fs::Metadata> = fs::metadata(path).ok();
        if existing.as_ref().is_some_and(|existing| !existing.is_file()) {
            // A pipe or a device cannot be replaced.
            return Ok(Self::Stream(Box::new(File::create(path)?)));
        }
        // Through any link, so that the link stays.
        let path: PathBuf = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
        ensure!(fs::canonicalize(input).ok().as_ref() != Some(&path), "the output would overwrite the input");
        ensure!(!images.contains(&path), "the output would overwrite an image that the input shows");
        // `File::create_new` gives the permissions that any new file would get.
        let create = |path: &Path| -> io::Result<File> { File::create_new(path) };
        let file: NamedTempFile =
            tempfile::Builder::new().prefix(".inkfold").make_in(path.parent().unwrap_or(&path), create)?;
        existing.map_or(Ok(()), |existing| file.as_file().set_permissions(existing.permissions()))?;
        Ok(Self::File(file, path))
    }

    pub(crate) fn finish(mut self) -> anyhow::Result<()> {
        self.flush()?;
        if let Self::File(file, path) = self {
            file.persist(path)?;
        }
        Ok(())
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Stream(stream) => stream,
            Self::File(file, _) => file.as_file_mut(),
        }
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
