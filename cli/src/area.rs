//! Which elements are drawn, and which pixels of the page are kept.

use anyhow::{Context, ensure};
use inkfold::kurbo::{Rect, Size};
use inkfold::svg::usvg::{self, Node, NonZeroRect, Tree};
use inkfold::{Region, RenderParams};

use crate::fit::Fit;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Drawing a part")]
pub(crate) struct Area {
    /// Draws only this element, in an image of its own size
    #[arg(long, value_name = "ID")]
    export_id: Option<String>,
    /// With --export-id: leaves the element in its place on the whole page
    #[arg(long)]
    export_area_page: bool,
    /// Without --export-id: crops the page to the drawing
    #[arg(long)]
    export_area_drawing: bool,
    /// Writes only these pixels of the image
    #[arg(long, value_name = "X,Y,W,H", value_parser = region)]
    region: Option<Region>,
}

impl Area {
    /// An option that the others leave without effect.
    pub(crate) fn idle_option(&self) -> Option<&'static str> {
        match self.export_id {
            Some(_) => self.export_area_drawing.then_some("--export-area-drawing has no effect with --export-id"),
            None => self.export_area_page.then_some("--export-area-page has no effect without --export-id"),
        }
    }

    /// `None` for the whole tree.
    pub(crate) fn element<'a>(&self, tree: &'a Tree) -> anyhow::Result<Option<&'a Node>> {
        let find = |id: &String| -> anyhow::Result<&Node> {
            tree.node_by_id(id)
                .with_context(|| format!("nothing that is drawn has the id {id:?}; --query-all lists them"))
        };
        self.export_id.as_ref().map(find).transpose()
    }

    pub(crate) fn params(&self, tree: &Tree, element: Option<&Node>, fit: Fit) -> anyhow::Result<RenderParams> {
        let size = |size: usvg::Size| -> Size { Size::new(size.width().into(), size.height().into()) };
        let mut params: RenderParams = match element.filter(|_| !self.export_area_page) {
            Some(element) => {
                let bounds: NonZeroRect = element.abs_layer_bounding_box().context("the element has no area")?;
                let params: RenderParams = fit.params(size(bounds.size()))?;
                params.with_view(params.view.pre_translate((f64::from(-bounds.x()), f64::from(-bounds.y())).into()))
            }
            None => fit.params(size(tree.size()))?,
        };
        if self.export_area_drawing && element.is_none() {
            params.region = drawing_within(tree, &params);
        }
        let Some(wanted) = self.region else { return Ok(params) };
        let Region { x, y, width, height } =
            params.region.unwrap_or(Region { x: 0, y: 0, width: params.width, height: params.height });
        ensure!(wanted.x < width && wanted.y < height, "--region lies outside the image of {width} × {height} pixels");
        // So a grid of equal tiles need not divide the image.
        let (width, height): (u32, u32) = (wanted.width.min(width - wanted.x), wanted.height.min(height - wanted.y));
        Ok(params.with_region(Region { x: x + wanted.x, y: y + wanted.y, width, height }))
    }
}

/// `None` if nothing is drawn on the page. The corner and the size are rounded apart, to give resvg's sizes.
fn drawing_within(tree: &Tree, params: &RenderParams) -> Option<Region> {
    let scale: f32 = params.view.as_coeffs()[0] as f32;
    let drawing: NonZeroRect =
        tree.root().layer_bounding_box()?.transform(usvg::Transform::from_scale(scale, scale))?;
    let [x, y, width, height]: [f64; 4] =
        [drawing.x().floor(), drawing.y().floor(), drawing.width().ceil(), drawing.height().ceil()].map(f64::from);
    let shown: Rect = Rect::new(x, y, x + width, y + height).intersect(Rect::new(
        0.0,
        0.0,
        params.width.into(),
        params.height.into(),
    ));
    let [x, y, width, height]: [u32; 4] = [shown.x0, shown.y0, shown.width(), shown.height()].map(|value| value as u32);
    (width > 0 && height > 0).then_some(Region { x, y, width, height })
}

fn region(text: &str) -> Result<Region, &'static str> {
    let numbers: Option<Vec<u32>> = text.split(',').map(|number| number.trim().parse().ok()).collect();
    match numbers.as_deref() {
        Some(&[x, y, width @ 1..=u32::MAX, height @ 1..=u32::MAX]) => Ok(Region { x, y, width, height }),
        _ => Err("expected four whole numbers of pixels, such as 0,1000,5000,1000"),
    }
}
