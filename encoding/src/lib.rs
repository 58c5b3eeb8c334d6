//! Scenes for the inkfold renderer, encoded as flat streams.
//!
//! [`Scene`] is what a program draws into. The public modules are for those who read its
//! [`Streams`]: inkfold's two back ends, or a rasterizer of your own.

mod appender;
mod dash;
mod drawn;
mod error;
mod extent;
mod gradient;
mod instance;
mod outline;
mod repeats;
mod scene;
mod stamp;
mod stroke_outline;
mod text;

pub mod blend;
pub mod filter;
pub mod flatten;
pub mod grid;
pub mod layout;
pub mod passes;
pub mod picture;
pub mod records;
pub mod segments;
pub mod shared;
pub mod streams;
pub mod stroke;
pub mod tags;
#[doc(hidden)]
pub mod threads;

pub use dash::DashedOutline;
pub use drawn::{Drawn, Handle};
pub use error::SceneError;
pub use extent::Extent;
pub use gradient::premultiplied;
pub use instance::{Instance, Part, Placed, Slot};
pub use picture::{Ink, Pattern};
pub use scene::{Geometry, MaskKind, Scene};
pub use stamp::{Stamp, Watch};
pub use streams::Streams;
pub use text::{DrawGlyphs, Glyph};
pub use {kurbo, peniko};
