//! Turns SVG into inkfold scenes, by way of usvg.
//!
//! It reads no file and nothing from the network. A feature that inkfold does not draw yet is an
//! error that names it.
//!
//! ```
//! let svg = br#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><circle r="9"/></svg>"#;
//! let document = inkfold_svg::Document::parse(svg, &inkfold_svg::Options::default())?;
//! assert_eq!(document.size.width, 40.0);
//! # Ok::<(), inkfold_svg::SvgError>(())
//! ```

mod canvas;
#[allow(dead_code, reason = "no layer has a filter yet")]
mod filter;
mod paint;
mod parse;
mod walk;

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::Size;

pub use canvas::{Canvas, Paint};
pub use parse::{Options, parse_tree};
pub use usvg;
pub use walk::draw_tree;

/// Why an SVG was not converted.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum SvgError {
    /// It is not well-formed SVG, or is beyond usvg's limits.
    #[error(transparent)]
    Parse(#[from] usvg::Error),
    /// It needs a feature that is missing.
    #[error("it uses {0}, which inkfold does not draw yet")]
    Unsupported(&'static str),
}

/// An SVG as a scene.
#[derive(Clone, Debug)]
pub struct Document {
    /// The drawing, from the origin to `size`.
    pub scene: Scene,
    /// The size that the SVG asks for, in pixels.
    pub size: Size,
}

impl Document {
    /// Converts SVG text, which may be gzipped.
    ///
    /// # Errors
    /// See [`SvgError`].
    pub fn parse(data: &[u8], options: &Options) -> Result<Self, SvgError> {
        Self::from_tree(&parse_tree(data, options)?)
    }

    /// Converts a tree that usvg has parsed.
    ///
    /// # Errors
    /// If it uses a feature that is not drawn yet.
    pub fn from_tree(tree: &usvg::Tree) -> Result<Self, SvgError> {
        let mut scene = Scene::new();
        draw_tree(tree, &mut scene)?;
        Ok(Self { scene, size: Size::new(tree.size().width().into(), tree.size().height().into()) })
    }
}
