//! An SVG whose shapes can be picked.

use std::path::Path;

use inkfold::Scene;
use inkfold::kurbo::{Affine, BezPath, PathEl, Size, Stroke};
use inkfold::peniko::{Color, Fill};
use inkfold::svg::{self, Canvas, Fonts, Options, Paint};

#[derive(Default)]
pub(crate) struct Drawing {
    pub(crate) scene: Scene,
    pub(crate) size: Size,
    /// Indexed by id.
    pub(crate) outlines: Vec<BezPath>,
}

impl Drawing {
    pub(crate) fn open(path: &Path) -> anyhow::Result<Self> {
        let mut options = Options::default();
        options.fonts = Fonts::system();
        options.resources_dir = std::path::absolute(path)?.parent().map(Path::to_owned);
        let (tree, mut warnings) = svg::parse_tree(&std::fs::read(path)?, &options)?;
        let size = Size::new(tree.size().width().into(), tree.size().height().into());
        let mut drawing = Self { size, ..Self::default() };
        warnings.extend(svg::draw_tree(&tree, &mut drawing));
        warnings.iter().for_each(|warning| eprintln!("warning: {warning}"));
        Ok(drawing)
    }

    fn new_id(&mut self, transform: Affine, path: &[PathEl]) -> u32 {
        self.outlines.push(path.iter().map(|&element| transform * element).collect());
        self.outlines.len() as u32 - 1
    }
}

impl Canvas for Drawing {
    fn fill(&mut self, rule: Fill, transform: Affine, paint: &Paint, path: &[PathEl]) {
        let id: u32 = self.new_id(transform, path);
        self.scene.fill(rule, transform, &paint.brush, paint.transform, &path).id(id);
    }

    fn stroke(&mut self, stroke: &Stroke, transform: Affine, paint: &Paint, path: &[PathEl]) {
        let id: u32 = self.new_id(transform, path);
        self.scene.stroke(stroke, transform, &paint.brush, paint.transform, &path).id(id);
    }

    fn push_clip(&mut self, rule: Fill, transform: Affine, path: &[PathEl]) {
        self.scene.push_clip(rule, transform, &path);
    }

    fn push_layer(&mut self, opacity: f32) {
        self.scene.push_layer(opacity);
    }

    fn pop(&mut self) {
        self.scene.pop();
    }

    /// An invisible shape on top takes the pointer.
    fn note_outline(&mut self, transform: Affine, outline: impl FnOnce() -> BezPath) {
        self.fill(
            Fill::NonZero,
            transform,
            &Paint { brush: Color::TRANSPARENT.into(), transform: None },
            outline().elements(),
        );
    }

    fn as_scene(&mut self) -> Option<&mut Scene> {
        Some(&mut self.scene)
    }
}
