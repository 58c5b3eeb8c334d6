//! Turns SVG into inkfold scenes, by way of usvg.
//!
//! It reads no file unless its [`Options`] name a folder or fonts, and nothing from the network.
//! Whatever is left out of a picture is named in a [`Warning`].
//!
//! ```
//! let svg = br#"<svg xmlns="http://www.w3.org/2000/svg" width="40" height="30"><circle r="9"/></svg>"#;
//! let document = inkfold_svg::Document::parse(svg, &inkfold_svg::Options::default())?;
//! assert_eq!(document.size.width, 40.0);
//! # Ok::<(), inkfold_svg::SvgError>(())
//! ```

mod canvas;
mod css;
mod decode;
mod error;
mod files;
mod filter;
mod fonts;
mod group;
mod guard;
mod images;
mod limits;
mod options;
mod paint;
mod parse;
mod raster;
mod stack;
mod text;
mod walk;
mod warning;
mod xml;

use std::path::PathBuf;

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::Size;

pub use canvas::{Canvas, Paint};
pub use error::SvgError;
pub use fonts::{FontSources, Fonts, GenericFamily};
pub use limits::{Limit, Limits};
pub use options::Options;
pub use parse::{Parsed, parse_then, parse_tree};
pub use usvg;
pub use walk::{draw_node, draw_tree};
pub use warning::Warning;

/// An SVG as a scene.
#[derive(Clone, Debug)]
pub struct Document {
    /// The drawing, from the origin to `size`.
    pub scene: Scene,
    /// The size that the SVG asks for, in pixels.
    pub size: Size,
    /// What the drawing lacks, or shows otherwise than the SVG asks.
    pub warnings: Vec<Warning>,
    /// The real paths of the image files that were read for it.
    pub files: Vec<PathBuf>,
}

impl Document {
    /// Converts SVG text, which may be gzipped. It is safe on a thread with a small stack.
    ///
    /// # Errors
    /// See [`SvgError`].
    pub fn parse(data: &[u8], options: &Options) -> Result<Self, SvgError> {
        parse_then(data, options, |parsed| {
            let mut scene = Scene::new();
            let later: Vec<Warning> = parsed.draw(None, &mut scene);
            Self {
                scene,
                size: size_of_tree(&parsed.tree),
                warnings: [parsed.warnings, later].concat(),
                files: parsed.files,
            }
        })
    }

    /// Converts a tree that usvg has parsed.
    pub fn from_tree(tree: &usvg::Tree) -> Self {
        let mut scene = Scene::new();
        let warnings: Vec<Warning> = draw_tree(tree, &mut scene);
        Self { scene, size: size_of_tree(tree), warnings, files: Vec::new() }
    }
}

fn size_of_tree(tree: &usvg::Tree) -> Size {
    Size::new(tree.size().width().into(), tree.size().height().into())
}
