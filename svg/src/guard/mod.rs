//! Refuses a document that would exhaust memory, stack or time, before roxmltree or usvg sets to work.
//!
//! `markup` bounds what parsing the text takes. `outline` then notes what each element weighs and refers
//! to, and `expansion` follows those notes as usvg will, at a small part of its cost.

mod arcs;
mod definition;
mod expansion;
mod links;
mod markup;
mod outline;
mod style;
mod units;

pub(crate) use expansion::{Extent, Nesting, measure};
pub(crate) use markup::check_markup;
