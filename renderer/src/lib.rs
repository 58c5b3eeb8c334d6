//! A fast 2D vector renderer.

mod error;
mod magnify;
mod params;
mod pixels;

#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "gpu")]
mod kernel;
#[cfg(feature = "gpu")]
pub mod stages;

pub use error::RenderError;
pub use image;
pub use inkfold_encoding::{self as encoding, Drawn, Geometry, Handle, Part, Placed, Scene, SceneError, Slot, kurbo, peniko};
#[cfg(feature = "svg")]
pub use inkfold_svg as svg;
pub use params::{Antialias, Region, RenderParams};
#[cfg(feature = "gpu")]
pub use wgpu;
