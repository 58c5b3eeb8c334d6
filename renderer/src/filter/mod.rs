//! Filters: one plan for both back ends, and the CPU's way to run it.
//!
//! ```text
//! Filter ─► lower ─► graph of pixel operations ─► plan ─► sources and steps ─► run, here or on the GPU
//! ```
//!
//! The graph depends only on the filter and the transform. The plan then cuts each of its images
//! down to what can reach the wanted pixels, which therefore cannot change them.

mod gaussian;
mod graph;
mod grid;
mod lower;
mod op;
mod plan;
mod pointwise;
mod rare;
mod rect;
mod run;
mod spatial;
mod surface;
#[cfg(test)]
pub(crate) mod tests;

#[cfg(feature = "gpu")]
pub(crate) use self::{
    op::{Op, Sum},
    plan::{Fill, Step, View},
};
pub(crate) use self::{
    plan::{Content, FilterPlan, Source},
    rect::PixelRect,
    run::run,
    surface::Pixmap,
};
