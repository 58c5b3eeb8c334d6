//! CSS's generic families, and the real ones that commonly stand for them.

use usvg::fontdb::Family;

/// A kind of font, as CSS names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[expect(missing_docs, reason = "the names are those of CSS")]
pub enum GenericFamily {
    Serif,
    SansSerif,
    Cursive,
    Fantasy,
    Monospace,
}

impl GenericFamily {
    /// Every kind.
    pub const ALL: [Self; 5] = [Self::Serif, Self::SansSerif, Self::Cursive, Self::Fantasy, Self::Monospace];

    /// Its keyword in CSS.
    pub fn keyword(self) -> &'static str {
        ["serif", "sans-serif", "cursive", "fantasy", "monospace"][self as usize]
    }

    pub(super) fn for_fontdb(self) -> Family<'static> {
        [Family::Serif, Family::SansSerif, Family::Cursive, Family::Fantasy, Family::Monospace][self as usize]
    }

    /// The browsers' default first, then those with its widths, then what Linux machines tend to have.
    pub(super) fn common_families(self) -> &'static [&'static str] {
        match self {
            Self::Serif => &["Times New Roman", "Times", "Liberation Serif", "Tinos", "Noto Serif", "DejaVu Serif"],
            Self::SansSerif => &["Arial", "Helvetica", "Liberation Sans", "Arimo", "Noto Sans", "DejaVu Sans"],
            Self::Cursive => &["Comic Sans MS", "Apple Chancery", "Comic Neue"],
            Self::Fantasy => &["Impact", "Papyrus"],
            Self::Monospace => {
                &["Courier New", "Courier", "Liberation Mono", "Cousine", "Noto Sans Mono", "DejaVu Sans Mono"]
            }
        }
    }

    /// The kind of a common family.
    pub(super) fn of(family: &str) -> Option<Self> {
        let lists = |generic: &Self| -> bool {
            generic.common_families().iter().any(|common| common.eq_ignore_ascii_case(family))
        };
        Self::ALL.into_iter().find(lists)
    }
}
