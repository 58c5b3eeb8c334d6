//! Chooses fonts for usvg, and always finds one: usvg drops text that gets none.
//!
//! A font's key is its index in the catalog.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use usvg::layout::PositionedGlyph;
use usvg::{FontFamily, FontKey, FontResolver, Node};

use super::catalog::{Catalog, Face};
use super::respan::{Fallbacks, ink_of};
use super::{Fonts, GenericFamily};
use crate::Warning;
use crate::parse::for_each_node;
use crate::warning::Warnings;

pub(crate) struct FontChooser<'a> {
    fonts: &'a Fonts,
    warnings: &'a Warnings,
    /// Whether any character was missing from its text's first font.
    fell_back: AtomicBool,
}

/// An entry of `font-family`.
#[derive(Clone, Copy)]
enum Wanted<'a> {
    Named(&'a str),
    Generic(GenericFamily),
    /// The text names no family.
    Default,
}

impl<'a> FontChooser<'a> {
    pub(crate) fn new(fonts: &'a Fonts, warnings: &'a Warnings) -> Self {
        Self { fonts, warnings, fell_back: AtomicBool::new(false) }
    }

    /// A family for each character that a text lacks a glyph for, though some font has one.
    pub(crate) fn unused_fallbacks(&self, tree: &usvg::Tree) -> Fallbacks<'a> {
        let mut found = Fallbacks::new();
        self.for_each_missing(tree, |text, font, missing| {
            let catalog: &'a Catalog = self.fonts.catalog();
            let face = |key: FontKey| -> &'a Face { &catalog.faces[key.0 as usize] };
            let mut families: HashMap<char, Option<FontKey>> = HashMap::new();
            for glyph in missing {
                for character in glyph.text.chars().filter(|&character| !catalog.has(face(glyph.font), character)) {
                    families.entry(character).or_insert_with(|| self.select_fallback(character, font, &[glyph.font]));
                }
            }
            for (character, key) in families.into_iter().filter_map(|(character, key)| Some((character, key?))) {
                let content: String = ink_of(text.chunks().iter().map(|chunk| chunk.text()));
                found.entry(content).or_default().insert(character, face(key).family());
            }
        });
        found
    }

    pub(crate) fn report_missing_glyphs(&self, tree: &usvg::Tree) {
        self.for_each_missing(tree, |_, _, missing| {
            missing.iter().for_each(|glyph| self.warnings.add(Warning::MissingGlyph { text: glyph.text.clone() }));
        });
    }

    /// Gives each text, with the font that it starts in and its placeholders.
    fn for_each_missing(
        &self,
        tree: &usvg::Tree,
        mut visit: impl FnMut(&usvg::Text, &usvg::Font, Vec<&PositionedGlyph>),
    ) {
        if !self.fell_back.load(Ordering::Relaxed) {
            return;
        }
        for_each_node(tree, &mut |node| {
            let Node::Text(text) = node else { return };
            let Some(first) = text.chunks().iter().flat_map(|chunk| chunk.spans()).next() else { return };
            let glyphs = text.layouted().iter().flat_map(|span| &span.positioned_glyphs);
            visit(text, first.font(), glyphs.filter(|glyph| glyph.id.0 == 0 && !glyph.text.is_empty()).collect());
        });
    }
}

impl FontResolver for FontChooser<'_> {
    fn select_font(&self, font: &usvg::Font) -> Option<FontKey> {
        let catalog: &Catalog = self.fonts.catalog();
        let wanted = || font.families().iter().map(Wanted::from);
        let found: Option<usize> = wanted().find_map(|wanted| catalog.best_face(wanted.family(catalog)?, font));
        let index: usize = found.unwrap_or_else(|| {
            let kind: GenericFamily = wanted().find_map(Wanted::kind).unwrap_or(GenericFamily::Serif);
            let embedded: usize = catalog.embedded(kind == GenericFamily::Monospace);
            let index: usize = catalog.best_face(catalog.last_resort(kind), font).unwrap_or(embedded);
            let names: Vec<String> = wanted().filter_map(|wanted| wanted.name(catalog)).collect();
            if !names.is_empty() {
                let used: String = catalog.faces[index].family().to_owned();
                self.warnings.add(Warning::UnknownFamily { families: names.join(" or "), used });
            }
            index
        });
        Some(FontKey(index as u64))
    }

    fn select_fallback(&self, character: char, font: &usvg::Font, used: &[FontKey]) -> Option<FontKey> {
        self.fell_back.store(true, Ordering::Relaxed);
        let catalog: &Catalog = self.fonts.catalog();
        let first: &Face = catalog.faces.get(used.first()?.0 as usize)?;
        let serves = |&index: &usize| -> bool {
            let face: &Face = &catalog.faces[index];
            !used.contains(&FontKey(index as u64)) && catalog.has(face, character) && catalog.data(face).is_some()
        };
        // As in CSS, the text's other families come first.
        let mut own = (font.families().iter())
            .filter_map(|family| catalog.best_face(Wanted::from(family).family(catalog)?, font));
        // Names break ties, so that the order of a folder's files does not.
        let distance = |&index: &usize| {
            let face: &Face = &catalog.faces[index];
            (
                index >= catalog.embedded(false),
                face.info.style != font.style().into(),
                face.info.stretch.to_number().abs_diff(first.info.stretch.to_number()),
                face.info.weight.0.abs_diff(font.weight()),
                face.info.monospaced != first.info.monospaced,
                &face.info.post_script_name,
            )
        };
        let nearest = || -> Option<usize> {
            let mut order: Vec<usize> = (0..catalog.faces.len()).collect();
            order.sort_by_key(distance);
            order.into_iter().find(serves)
        };
        own.find(serves).or_else(nearest).map(|index| FontKey(index as u64))
    }

    fn load(&self, key: FontKey) -> Option<usvg::FontData> {
        let catalog: &Catalog = self.fonts.catalog();
        catalog.data(catalog.faces.get(key.0 as usize)?).cloned()
    }
}

impl<'a> From<&'a FontFamily> for Wanted<'a> {
    fn from(family: &'a FontFamily) -> Self {
        match family {
            FontFamily::Serif => Self::Generic(GenericFamily::Serif),
            FontFamily::SansSerif => Self::Generic(GenericFamily::SansSerif),
            FontFamily::Cursive => Self::Generic(GenericFamily::Cursive),
            FontFamily::Fantasy => Self::Generic(GenericFamily::Fantasy),
            FontFamily::Monospace => Self::Generic(GenericFamily::Monospace),
            FontFamily::Named(name) if name.is_empty() => Self::Default,
            FontFamily::Named(name) => Self::Named(name),
        }
    }
}

impl Wanted<'_> {
    fn family(self, catalog: &Catalog) -> Option<&str> {
        match self {
            Self::Named(name) => catalog.named(name),
            Self::Generic(generic) => catalog.generic(generic),
            Self::Default => catalog.named("Times New Roman").or_else(|| catalog.generic(GenericFamily::Serif)),
        }
    }

    fn kind(self) -> Option<GenericFamily> {
        match self {
            Self::Named(name) => GenericFamily::of(name),
            Self::Generic(generic) => Some(generic),
            Self::Default => None,
        }
    }

    /// What a warning calls it. Text that asks for no family is content with any.
    fn name(self, catalog: &Catalog) -> Option<String> {
        let quoted = |name: &str| -> String { format!("{name:?}") };
        match self {
            Self::Named(name) => Some(quoted(name)),
            Self::Generic(generic) => Some(catalog.chosen(generic).map_or(generic.keyword().to_owned(), quoted)),
            Self::Default => catalog.chosen(GenericFamily::Serif).map(quoted),
        }
    }
}
