//! The fonts that text may use.

mod catalog;
mod chooser;
mod generic;
mod respan;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use self::catalog::Catalog;
pub(crate) use self::chooser::FontChooser;
pub use self::generic::GenericFamily;
pub(crate) use self::respan::respan;
use crate::Warning;

/// Where fonts come from. Two embedded ones, Ubuntu Light and Hack, are always there as a last resort.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct FontSources {
    /// Whether to use the fonts that are installed on the machine.
    pub system: bool,
    /// Font files.
    pub files: Vec<PathBuf>,
    /// Folders, which are searched to any depth.
    pub dirs: Vec<PathBuf>,
    /// The contents of font files.
    pub data: Vec<Arc<[u8]>>,
    /// The families that generic ones stand for. One that is not listed takes a common family of its kind.
    pub generics: Vec<(GenericFamily, String)>,
}

/// A set of fonts, which is loaded when text first needs it. Clones share it, across threads too.
#[derive(Clone, Debug, Default)]
pub struct Fonts(Arc<(FontSources, OnceLock<Catalog>)>);

impl From<FontSources> for Fonts {
    fn from(sources: FontSources) -> Self {
        Self(Arc::new((sources, OnceLock::new())))
    }
}

impl Fonts {
    /// The fonts that are installed on the machine.
    pub fn system() -> Self {
        FontSources { system: true, ..FontSources::default() }.into()
    }

    /// Loads the fonts, and describes their faces.
    pub fn faces(&self) -> impl Iterator<Item = &usvg::fontdb::FaceInfo> {
        self.catalog().faces.iter().map(|face| &face.info)
    }

    /// Loads the fonts, and names the family that text in `generic` gets.
    pub fn family(&self, generic: GenericFamily) -> &str {
        self.catalog().generic(generic).unwrap_or_else(|| self.catalog().last_resort(generic))
    }

    /// The files and folders that gave no font. There are none until the fonts are loaded.
    pub fn warnings(&self) -> &[Warning] {
        self.0.1.get().map_or(&[], |catalog| &catalog.warnings)
    }

    fn catalog(&self) -> &Catalog {
        self.0.1.get_or_init(|| Catalog::load(&self.0.0))
    }
}
