//! Turns an `href` into an image for usvg's tree.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use usvg::{ImageHrefResolver, ImageKind};

use crate::parse::{Parser, for_each_node};
use crate::{Warning, decode, files, raster};

/// How deep SVG images may lie within SVG images.
const MAX_DEPTH: u32 = 8;
/// The most nodes in all SVG images together. Each `use` of one parses it again, so nesting multiplies them.
const MAX_NESTED_NODES: usize = 1 << 20;

/// A real path, and what was read from it.
type File = (PathBuf, Arc<Vec<u8>>);

/// The images of one document. Equal ones share their bytes, so the address of those names an image.
#[derive(Default)]
pub(crate) struct Images {
    files: Mutex<HashMap<String, File>>,
    embedded: Mutex<HashSet<Arc<Vec<u8>>>>,
    nested_nodes: AtomicUsize,
}

impl Images {
    /// `depth` counts the SVG images around the one that asks.
    pub(crate) fn resolver<'a>(&'a self, parser: &'a Parser<'_>, depth: u32) -> ImageHrefResolver<'a> {
        ImageHrefResolver {
            resolve_data: Box::new(move |media_type, data, _, _| {
                parser.warnings.ok(self.load(parser, depth, format!("data:{media_type}"), &self.shared(data)))
            }),
            resolve_string: Box::new(move |href, _, _| {
                let data: Result<Arc<Vec<u8>>, Warning> = self.file(parser, depth, href);
                parser.warnings.ok(data.and_then(|data| self.load(parser, depth, href.to_owned(), &data)))
            }),
        }
    }

    pub(crate) fn into_paths(self) -> Vec<PathBuf> {
        self.files.into_inner().unwrap_or_else(PoisonError::into_inner).into_values().map(|(path, _)| path).collect()
    }

    fn shared(&self, data: Arc<Vec<u8>>) -> Arc<Vec<u8>> {
        let mut embedded = self.embedded.lock().unwrap_or_else(PoisonError::into_inner);
        embedded.get(&data).cloned().unwrap_or_else(|| {
            embedded.insert(data.clone());
            data
        })
    }

    fn file(&self, parser: &Parser<'_>, depth: u32, href: &str) -> Result<Arc<Vec<u8>>, Warning> {
        // The specification's rule, which also keeps a file from including itself.
        if depth > 0 {
            return Err(Warning::NestedFile { image: href.to_owned() });
        }
        let mut read = self.files.lock().unwrap_or_else(PoisonError::into_inner);
        if !read.contains_key(href) {
            let (path, data): (PathBuf, Vec<u8>) = files::read(href, parser.options)?;
            read.insert(href.to_owned(), (path, data.into()));
        }
        Ok(read[href].1.clone())
    }

    fn load(&self, parser: &Parser<'_>, depth: u32, image: String, data: &Arc<Vec<u8>>) -> Result<ImageKind, Warning> {
        let loaded: Result<ImageKind, String> = match raster::recognize(data) {
            Some(kind) => raster::check(&kind).map(|()| kind),
            None if decode::may_be_svg(data) => self.nested(parser, depth + 1, data),
            None => return Err(Warning::UnknownImageType { image }),
        };
        loaded.map_err(|cause| Warning::UnreadableImage { image, cause })
    }

    fn nested(&self, parser: &Parser<'_>, depth: u32, data: &[u8]) -> Result<ImageKind, String> {
        if depth > MAX_DEPTH {
            return Err(format!("SVG images may be nested only {MAX_DEPTH} deep"));
        }
        if self.nested_nodes.fetch_add(1, Ordering::Relaxed) > MAX_NESTED_NODES {
            return Err(format!("SVG images may have only {MAX_NESTED_NODES} nodes in all"));
        }
        let tree: usvg::Tree = parser.parse(data, depth).map_err(|error| error.to_string())?;
        for_each_node(&tree, &mut |_| _ = self.nested_nodes.fetch_add(1, Ordering::Relaxed));
        Ok(ImageKind::SVG(tree))
    }
}
