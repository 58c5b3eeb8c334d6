//! What the fuzz targets share: scenes made from bytes, and the check of a picture.

mod calls;
mod dice;
mod filters;

use std::num::NonZeroUsize;

use inkfold::cpu::CpuRenderer;
use inkfold::image::RgbaImage;
use inkfold::kurbo::Point;
use inkfold::{Limits, Region, RenderParams, Scene};

pub use crate::dice::Dice;

/// The side of the image, in pixels.
pub const SIDE: u32 = 40;

/// Draws `scene` whole, and then only `region`. An error is a good outcome.
///
/// # Panics
/// If the two pictures differ.
pub fn check(scene: &Scene, params: RenderParams, region: Region) {
    // Low enough that an input that takes seconds is a fault.
    let mut limits = Limits::default();
    (limits.nodes, limits.offscreen_work) = (1 << 12, 1 << 22);
    let params: RenderParams = params.with_limits(limits);
    let mut renderer: CpuRenderer = CpuRenderer::new().with_threads(NonZeroUsize::MIN).expect("it starts no thread");
    let Ok(whole) = renderer.render_to_image(scene, &params) else { return };
    _ = renderer.pick(scene, &params, &[Point::new(region.x.into(), region.y.into())]);
    let part: RgbaImage = renderer.render_to_image(scene, &params.with_region(region)).unwrap_or_default();
    for (x, y, pixel) in part.enumerate_pixels() {
        let at: (u32, u32) = (region.x + x, region.y + y);
        assert_eq!(*pixel, whole[at], "{region:?} differs from the whole at {at:?}");
    }
}
