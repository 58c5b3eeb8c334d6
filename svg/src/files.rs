//! The one place where an SVG gets to read a file.
//!
//! A file is read only if its real path, with every link and `..` resolved, lies at or below the
//! real path of an allowed folder.

use std::borrow::Cow;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Options, Warning};

/// Each part of a path may be resolved anew, so time grows with its square.
const LONGEST_PATH: usize = 1024;

/// A plain file that may be read.
pub(crate) struct Allowed {
    /// Its real path.
    pub(crate) path: PathBuf,
    pub(crate) length: u64,
}

impl Allowed {
    /// Reads no more than `length`, even if the file has grown.
    pub(crate) fn read(&self) -> io::Result<Vec<u8>> {
        let mut data: Vec<u8> = Vec::new();
        data.try_reserve_exact(self.length as usize)?;
        fs::File::open(&self.path)?.take(self.length).read_to_end(&mut data)?;
        Ok(data)
    }
}

/// The file that `href` names.
pub(crate) fn find(href: &str, options: &Options) -> Result<Allowed, Warning> {
    let image = || -> String { href.to_owned() };
    let unreadable = |error: io::Error| Warning::UnreadableImage { image: image(), cause: error.to_string() };
    let written: &str = local_path(href.trim()).ok_or_else(|| Warning::RemoteImage { image: image() })?;
    // An `href` is a URL, but many programs write a plain path into it.
    let decoded: Cow<'_, str> = percent_encoding::percent_decode_str(written).decode_utf8_lossy();
    if is_network_share(written) || is_network_share(&decoded) {
        return Err(Warning::RemoteImage { image: image() });
    }
    if options.resources_dir.is_none() && Path::new(written).is_relative() {
        return Err(Warning::RelativeImage { image: image() });
    }
    let folders: Vec<PathBuf> = (options.resources_dir.iter().chain(&options.allowed_dirs))
        .filter_map(|folder| fs::canonicalize(Path::new(".").join(folder)).ok())
        .collect();
    if folders.is_empty() {
        return Err(Warning::RefusedImage { image: image() });
    }
    let base: &Path = options.resources_dir.as_deref().unwrap_or(Path::new(""));
    let base: PathBuf = Path::new(".").join(base);
    let real = |path: &str| -> Result<PathBuf, Warning> {
        let path: PathBuf = base.join(path);
        if !stays_within(&folders, &base, &path) {
            return Err(Warning::RefusedImage { image: image() });
        }
        fs::canonicalize(path).map_err(unreadable)
    };
    if written.len() > LONGEST_PATH {
        return Err(unreadable(io::Error::other("its path is too long")));
    }
    let path: PathBuf = real(written).or_else(|_| real(&decoded))?;
    if !is_within(&folders, &path) {
        return Err(Warning::RefusedImage { image: image() });
    }
    let metadata: fs::Metadata = fs::metadata(&path).map_err(unreadable)?;
    // A pipe or a device might never end.
    if !metadata.is_file() {
        return Err(unreadable(io::Error::other("it is not a plain file")));
    }
    Ok(Allowed { path, length: metadata.len() })
}

fn is_within(folders: &[PathBuf], real_path: &Path) -> bool {
    folders.iter().any(|folder| real_path.starts_with(folder))
}

/// Whether resolving `path`, which starts with `base`, depends on nothing outside `folders`. Otherwise the
/// picture or the warning would tell what exists there.
fn stays_within(folders: &[PathBuf], base: &Path, path: &Path) -> bool {
    let is_known = |at: PathBuf| is_within(folders, &at) || folders.iter().any(|folder| folder.starts_with(&at));
    let mut turns = path.ancestors().filter(|at| at.ends_with("..") && !base.starts_with(at));
    turns.all(|turn| turn.parent().and_then(|at| fs::canonicalize(at).ok()).is_some_and(is_known))
        && path.ancestors().find_map(|at| fs::canonicalize(at).ok()).is_some_and(|at| is_within(folders, &at))
}

/// The path in a plain path or a `file:` URL of this machine; `None` for any other URL.
fn local_path(href: &str) -> Option<&str> {
    // One letter before a colon is a drive.
    let is_scheme = |text: &str| -> bool {
        text.len() > 1 && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(&byte))
    };
    match href.split_once(':') {
        Some((scheme, rest)) if scheme.eq_ignore_ascii_case("file") => {
            let Some(with_host) = rest.strip_prefix("//") else { return Some(rest) };
            let path: &str = with_host.strip_prefix("localhost").unwrap_or(with_host);
            let after_root: &str = path.strip_prefix('/')?;
            Some(if cfg!(windows) { after_root } else { path })
        }
        Some((scheme, rest)) if is_scheme(scheme) && rest.starts_with("//") => None,
        _ => Some(href),
    }
}

/// On Windows, merely resolving such a path would call another machine.
fn is_network_share(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', b'/' | b'\\', ..] | [b'/' | b'\\', b'?', b'?', ..])
}
