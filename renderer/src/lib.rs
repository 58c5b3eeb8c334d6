//! A fast 2D vector renderer, with one picture on the GPU and on the CPU.
//!
//! Draw into a [`Scene`], and hand it to a [`Renderer`]:
//!
//! ```
//! use inkfold::kurbo::{Affine, Circle};
//! use inkfold::peniko::{Fill, color::palette::css};
//! use inkfold::{Backend, RenderParams, Renderer, Scene};
//!
//! let mut scene = Scene::new();
//! scene.fill(Fill::NonZero, Affine::IDENTITY, css::TEAL, None, &Circle::new((32.0, 32.0), 24.0));
//! let image = Renderer::new(Backend::Auto)?.render(&scene, &RenderParams::new(64, 64))?;
//! assert_eq!(image[(32, 32)].0, [0, 128, 128, 255]);
//! # Ok::<(), inkfold::RenderError>(())
//! ```
//!
//! # Features
//!
//! - `gpu`, on by default: the modules `gpu` and `stages`. Without it there is no wgpu.
//! - `svg`: the module `svg`.

mod cancel;
mod error;
mod filter;
mod limits;
mod magnify;
mod offscreen;
mod params;
mod pick;
mod pixels;
mod png;
mod renderer;
mod spares;

pub mod cpu;

#[cfg(feature = "gpu")]
mod auto;
#[cfg(feature = "gpu")]
pub mod gpu;
#[cfg(feature = "gpu")]
mod kernel;
#[cfg(feature = "gpu")]
pub mod stages;

pub use cancel::CancelToken;
pub use error::RenderError;
pub use image;
pub use inkfold_encoding::{
    self as encoding, DrawGlyphs, Drawn, Geometry, Glyph, Handle, Ink, MaskKind, Part, Pattern, Placed, Scene,
    SceneError, Slot, filter as filters, kurbo, peniko,
};
#[cfg(feature = "svg")]
pub use inkfold_svg as svg;
pub use limits::Limits;
pub use params::{Antialias, Region, RenderParams};
pub use png::{Compression, PngOptions};
pub use renderer::{Backend, Renderer};
#[cfg(feature = "gpu")]
pub use wgpu;
