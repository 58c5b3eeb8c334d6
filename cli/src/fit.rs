//! From an SVG's size to its image's.

use anyhow::ensure;
use inkfold::RenderParams;
use inkfold::encoding::grid::MAX_SIDE;
use inkfold::kurbo::{Affine, Size};

/// The options that set the size.
#[derive(Clone, Copy, Debug, clap::Args)]
pub(crate) struct Fit {
    /// The width in pixels; with -h, the picture fits inside that box
    #[arg(short, long, value_parser = clap::value_parser!(u32).range(1..))]
    width: Option<u32>,
    /// The height in pixels
    #[arg(short, long, value_parser = clap::value_parser!(u32).range(1..))]
    height: Option<u32>,
    /// Scales the picture, unless -w or -h is given
    #[arg(short, long, value_name = "FACTOR", value_parser = zoom)]
    zoom: Option<f64>,
    /// Has no effect: the aspect ratio is always kept
    #[arg(short = 'a', long)]
    keep_aspect_ratio: bool,
}

impl Fit {
    /// What percentages refer to in an SVG with no size of its own.
    pub(crate) fn default_size(self) -> Size {
        Size::new(self.width.unwrap_or(100).into(), self.height.unwrap_or(100).into())
    }

    /// The image and the view for an SVG of `size`.
    pub(crate) fn params(self, size: Size) -> anyhow::Result<RenderParams> {
        // resvg rounds up from `f32` results, so only the same steps in `f32` give its sizes.
        let (width, height): (f32, f32) = (size.width as f32, size.height as f32);
        let by_width = |to: u32| ([to as f32, to as f32 * height / width], f64::from(to) / size.width);
        let by_height = |to: u32| ([to as f32 * width / height, to as f32], f64::from(to) / size.height);
        let zoom: f64 = self.zoom.unwrap_or(1.0);
        let (sides, scale): ([f32; 2], f64) = match (self.width, self.height) {
            (Some(across), Some(down)) if by_height(down).0[0] >= across as f32 => by_width(across),
            (_, Some(down)) => by_height(down),
            (Some(across), None) => by_width(across),
            (None, None) => ([width * zoom as f32, height * zoom as f32], zoom),
        };
        ensure!(
            sides.iter().all(|&side| side <= MAX_SIDE as f32),
            "the image would be {} × {} pixels; each side must be from 1 to {MAX_SIDE}",
            in_words(size.width * scale),
            in_words(size.height * scale),
        );
        let [width, height]: [u32; 2] = sides.map(|side| (side.ceil() as u32).max(1));
        Ok(RenderParams::new(width, height).with_view(Affine::scale(scale)))
    }
}

fn in_words(side: f64) -> String {
    match side {
        ..1e12 => side.ceil().to_string(),
        f64::INFINITY => "over 1e308".to_owned(),
        _ => format!("{side:.1e}"),
    }
}

fn zoom(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|zoom: &f64| *zoom > 0.0 && zoom.is_finite()).ok_or("expected a number above 0")
}
