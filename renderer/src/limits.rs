//! The most that one call may ask for.

use inkfold_encoding::grid::MAX_SIDE;
use inkfold_encoding::layout::{Layout, MAX_NODES};
use inkfold_encoding::{Extent, Scene};

use crate::RenderError;

/// What rendering refuses to go beyond, with an error that names the field.
///
/// The defaults lie far above real drawings. Lower them to bound what a stranger's file can cost;
/// a value above its default counts as the default.
///
/// ```
/// use inkfold::{Backend, Limits, RenderParams, Renderer, Scene};
///
/// let mut limits = Limits::default();
/// limits.pixels = 4096 * 4096;
/// let params = RenderParams::new(5000, 5000).with_limits(limits);
/// let error = Renderer::new(Backend::Cpu)?.render(&Scene::new(), &params).unwrap_err();
/// assert_eq!(error.to_string(), "there are more than 16777216 pixels to draw (the limit `pixels`)");
/// # Ok::<(), inkfold::RenderError>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Pixels in a side of the whole image; 2²⁰.
    pub side: u32,
    /// Pixels in the region that is drawn; 2³².
    pub pixels: u64,
    /// Draws, pushes, pops and placements, with placed and filtered parts expanded; 2²⁶.
    pub nodes: u64,
    /// Filtered draws, expanded likewise; 2²⁰.
    pub filters: u64,
    /// Clips that are open at once; 2¹⁷.
    pub clip_depth: u64,
    /// Layers and masks that are open at once; 4,096.
    pub layer_depth: u64,
    /// Filtered parts and patterns within one another; 64.
    pub offscreen_depth: u64,
    /// The work on filters and patterns' tiles for one region, in pixels written or their worth; 2³⁵.
    ///
    /// Each of them may spend on those within it a share of what is left, in proportion to its own
    /// work. So what multiplies from level to level is refused on the way down, before it is drawn.
    pub offscreen_work: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl Limits {
    pub(crate) const DEFAULT: Self = Self {
        side: MAX_SIDE,
        pixels: 1 << 32,
        nodes: MAX_NODES,
        filters: 1 << 20,
        clip_depth: 1 << 17,
        // A level of SVG takes up to two.
        layer_depth: 1 << 12,
        // Each level is a recursion, and a thread may have only 2 MiB of stack.
        offscreen_depth: 64,
        offscreen_work: 1 << 35,
    };
    const OFFSCREEN_WORK: &str = "offscreen_work";

    pub(crate) fn check_size(&self, width: u32, height: u32) -> Result<(), RenderError> {
        let limit: u32 = self.side.min(Self::DEFAULT.side);
        let fits: bool = (1..=limit).contains(&width) && (1..=limit).contains(&height);
        if fits { Ok(()) } else { Err(RenderError::ImageSize { width, height, limit }) }
    }

    pub(crate) fn check_pixels(&self, pixels: u64) -> Result<(), RenderError> {
        self.check(pixels, |limits| limits.pixels, "pixels", "pixels to draw")
    }

    /// [`Layout::update`], for a scene that is within the limits.
    pub(crate) fn lay_out(&self, scene: &Scene, layout: &mut Layout) -> Result<bool, RenderError> {
        let Extent { nodes, filters, clip_depth, layer_depth, offscreen_depth } = layout.extent_of(scene);
        self.check(nodes, |limits| limits.nodes, "nodes", "draws, clips and placements")?;
        self.check(filters, |limits| limits.filters, "filters", "filtered draws")?;
        self.check(clip_depth, |limits| limits.clip_depth, "clip_depth", "levels of clips")?;
        self.check(layer_depth, |limits| limits.layer_depth, "layer_depth", "levels of layers")?;
        let what: &str = "levels of filters and patterns";
        self.check(offscreen_depth, |limits| limits.offscreen_depth, "offscreen_depth", what)?;
        Ok(layout.update(scene)?)
    }

    /// What is left of the off-screen work after `work`.
    pub(crate) fn work_left(&self, work: u64) -> Result<u64, RenderError> {
        let what: &str = "pixels' worth of filters and patterns in one part of the picture";
        self.check(work, |limits| limits.offscreen_work, Self::OFFSCREEN_WORK, what)?;
        Ok(self.offscreen_work.min(Self::DEFAULT.offscreen_work) - work)
    }

    /// Whether `error` is that of [`work_left`](Self::work_left), which drawing in halves would not mend.
    pub(crate) fn is_overwork(error: &RenderError) -> bool {
        matches!(error, RenderError::Limit { name: Self::OFFSCREEN_WORK, .. })
    }

    fn check(
        &self,
        count: u64,
        field: fn(&Self) -> u64,
        name: &'static str,
        what: &'static str,
    ) -> Result<(), RenderError> {
        let limit: u64 = field(self).min(field(&Self::DEFAULT));
        if count <= limit { Ok(()) } else { Err(RenderError::Limit { name, what, limit }) }
    }
}
