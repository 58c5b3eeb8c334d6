//! Glyph runs.
//!
//! A glyph passes two caches. The process keeps its outline, or for a colour glyph a whole [`Part`](crate::Part),
//! in one of bounded size. Each scene keeps a table of the outlines that it has encoded, so a
//! glyph's second use in a scene adds one draw and no points.
//!
//! *Font space* has y up and the font's own units. *Run space* has y down, and `font_size` units to an em.

mod bitmap;
mod cache;
mod colr;
mod face;
mod palette;
mod run;
mod table;

pub use run::{DrawGlyphs, Glyph};
pub(crate) use table::GlyphTable;
