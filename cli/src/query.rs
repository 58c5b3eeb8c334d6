//! Prints an SVG's boxes, in the layout that scripts written for resvg expect.

use std::fmt::Write;

use anyhow::{Context, ensure};
use inkfold::svg::usvg::{Node, Rect, Tree};

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Measuring, instead of converting")]
pub(crate) struct QueryArgs {
    /// Prints id,x,y,width,height for each element with an id
    #[arg(long, conflicts_with_all = ["out_dir", "query_bbox"])]
    query_all: bool,
    /// Prints x,y,width,height of the drawing, with its strokes and filter regions
    #[arg(long, conflicts_with = "out_dir")]
    query_bbox: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Query {
    Elements,
    Drawing,
}

impl QueryArgs {
    pub(crate) fn query(&self) -> Option<Query> {
        self.query_all.then_some(Query::Elements).or(self.query_bbox.then_some(Query::Drawing))
    }
}

impl Query {
    pub(crate) fn answer(self, tree: &Tree) -> anyhow::Result<String> {
        if let Self::Drawing = self {
            return Ok(line(tree.root().abs_layer_bounding_box().context("it draws nothing")?.to_rect()));
        }
        let (mut lines, mut has_ids): (String, bool) = (String::new(), false);
        let mut pending: Vec<&Node> = tree.root().children().iter().rev().collect();
        while let Some(node) = pending.pop() {
            if !node.id().is_empty() {
                has_ids = true;
                let bounds: Option<Rect> = node.abs_layer_bounding_box().map(|layer| layer.to_rect());
                if let Some(bounds) = bounds.or_else(|| node.abs_bounding_box()) {
                    write!(lines, "{},{}", node.id(), line(bounds))?;
                }
            }
            if let Node::Group(group) = node {
                pending.extend(group.children().iter().rev());
            }
        }
        ensure!(has_ids, "no element that is drawn has an id");
        Ok(lines)
    }
}

fn line(rect: Rect) -> String {
    let to_thousandths = |value: f32| -> String { ((f64::from(value) * 1e3).round() / 1e3).to_string() };
    [rect.x(), rect.y(), rect.width(), rect.height()].map(to_thousandths).join(",") + "\n"
}
