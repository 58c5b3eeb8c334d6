//! The faces that were found, and what is known about each.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use skrifa::raw::TableProvider;
use skrifa::{FontRef, MetadataProvider};
use usvg::fontdb::{self, Database, FaceInfo, Source};

use super::{FontSources, GenericFamily};
use crate::Warning;

/// A proportional font and a monospaced one.
const EMBEDDED: [&[u8]; 2] = [epaint_default_fonts::UBUNTU_LIGHT, epaint_default_fonts::HACK_REGULAR];

#[derive(Debug)]
pub(super) struct Catalog {
    database: Database,
    /// In the order of their sources; the embedded ones are last.
    pub(super) faces: Vec<Face>,
    /// From a family's name in lower case, since CSS ignores case, to the name that its faces have.
    families: HashMap<String, String>,
    chosen_generics: HashMap<GenericFamily, String>,
    pub(super) warnings: Vec<Warning>,
}

#[derive(Debug)]
pub(super) struct Face {
    pub(super) info: FaceInfo,
    data: OnceLock<Option<usvg::FontData>>,
    /// Sorted. A search for a character keeps these, and not the whole of each font that it passes.
    characters: OnceLock<Vec<u32>>,
}

impl Face {
    pub(super) fn family(&self) -> &str {
        self.info.families.first().map_or("", |(name, _)| name)
    }
}

impl Catalog {
    pub(super) fn load(sources: &FontSources) -> Self {
        let (mut database, mut warnings): (Database, Vec<Warning>) = Default::default();
        if sources.system {
            database.load_system_fonts();
        }
        let mut load = |path: &Path, load: &dyn Fn(&mut Database) -> std::io::Result<()>| {
            let before: usize = database.len();
            let cause: String = match load(&mut database) {
                Ok(()) if database.len() > before => return,
                Ok(()) => "it holds no TrueType or OpenType font".to_owned(),
                Err(error) => error.to_string(),
            };
            warnings.push(Warning::UnreadableFont { path: path.to_owned(), cause });
        };
        for file in &sources.files {
            load(file, &|database| database.load_font_file(file));
        }
        for dir in &sources.dirs {
            load(dir, &|database| dir.read_dir().map(|_| database.load_fonts_dir(dir)));
        }
        for data in &sources.data {
            database.load_font_source(Source::Binary(Arc::new(data.clone())));
        }
        for data in EMBEDDED {
            database.load_font_source(Source::Binary(Arc::new(data)));
        }
        let names = database.faces().flat_map(|info| &info.families);
        let face = |info: &FaceInfo| Face { info: info.clone(), data: OnceLock::new(), characters: OnceLock::new() };
        Self {
            faces: database.faces().map(face).collect(),
            families: names.map(|(name, _)| (name.to_lowercase(), name.clone())).collect(),
            chosen_generics: sources.generics.iter().cloned().collect(),
            database,
            warnings,
        }
    }

    /// The family's own spelling, if there is such a family.
    pub(super) fn named(&self, family: &str) -> Option<&str> {
        self.families.get(&family.to_lowercase()).map(String::as_str)
    }

    /// The family that `generic` was told to stand for, whether or not there is one of that name.
    pub(super) fn chosen(&self, generic: GenericFamily) -> Option<&str> {
        self.chosen_generics.get(&generic).map(String::as_str)
    }

    pub(super) fn generic(&self, generic: GenericFamily) -> Option<&str> {
        match self.chosen(generic) {
            Some(chosen) => self.named(chosen),
            None => self.common(generic),
        }
    }

    /// A common family of that kind, or else the one that the system prefers.
    fn common(&self, generic: GenericFamily) -> Option<&str> {
        let common: Option<&str> = generic.common_families().iter().find_map(|family| self.named(family));
        common.or_else(|| self.named(self.database.family_name(&generic.for_fontdb())))
    }

    /// A family for text that none of its own families serves: of the same kind, if possible.
    pub(super) fn last_resort(&self, kind: GenericFamily) -> &str {
        let monospaced: bool = kind == GenericFamily::Monospace;
        let kinds: &[GenericFamily] =
            if monospaced { &[kind] } else { &[kind, GenericFamily::Serif, GenericFamily::SansSerif] };
        let any = || -> Option<&str> {
            let found = self.faces[..self.embedded(false)].iter();
            let suitable = found.filter(|face| face.info.monospaced == monospaced && self.has(face, 'a'));
            suitable.map(Face::family).min()
        };
        (kinds.iter().find_map(|&kind| self.generic(kind).or_else(|| self.common(kind))))
            .or_else(any)
            .unwrap_or_else(|| self.faces[self.embedded(monospaced)].family())
    }

    /// The index of an embedded face.
    pub(super) fn embedded(&self, monospaced: bool) -> usize {
        self.faces.len() - EMBEDDED.len() + usize::from(monospaced)
    }

    /// The index of the face of `family` that CSS picks for `font`, unless that face is damaged.
    pub(super) fn best_face(&self, family: &str, font: &usvg::Font) -> Option<usize> {
        let id: fontdb::ID = self.database.query(&fontdb::Query {
            families: &[fontdb::Family::Name(family)],
            weight: fontdb::Weight(font.weight()),
            stretch: font.stretch().into(),
            style: font.style().into(),
        })?;
        self.faces.iter().position(|face| face.info.id == id).filter(|&index| self.data(&self.faces[index]).is_some())
    }

    /// `None` for a face that usvg would turn down, and its text with it.
    pub(super) fn data<'a>(&self, face: &'a Face) -> Option<&'a usvg::FontData> {
        let copy = |data: &[u8], index: u32| -> Option<usvg::FontData> {
            let units_per_em: u16 = FontRef::from_index(data, index).ok()?.head().ok()?.units_per_em();
            (16..=16384).contains(&units_per_em).then(|| usvg::FontData::new(data.to_vec(), index))
        };
        face.data.get_or_init(|| self.database.with_face_data(face.info.id, copy)?).as_ref()
    }

    pub(super) fn has(&self, face: &Face, character: char) -> bool {
        let list = |data: &[u8], index: u32| -> Option<Vec<u32>> {
            let mappings = FontRef::from_index(data, index).ok()?.charmap().mappings();
            let mut characters: Vec<u32> =
                mappings.filter(|(_, glyph)| glyph.to_u32() != 0).map(|(character, _)| character).collect();
            characters.sort_unstable();
            Some(characters)
        };
        let read = || -> Vec<u32> { self.database.with_face_data(face.info.id, list).flatten().unwrap_or_default() };
        face.characters.get_or_init(read).binary_search(&character.into()).is_ok()
    }
}
