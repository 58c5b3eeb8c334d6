//! What to make of a scene.

use inkfold_encoding::grid::TILE;
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::peniko::Color;

use crate::{Limits, RenderError};

/// How edges are smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Antialias {
    /// Applies the fill rule within the pixel, as browsers do. Subpaths that touch leave no seam,
    /// and a stroke that crosses itself gets no darker.
    #[default]
    Accurate,
    /// Takes the signed area alone.
    Fast,
}

/// A rectangle of whole pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Region {
    /// The left column.
    pub x: u32,
    /// The top row.
    pub y: u32,
    /// The number of columns.
    pub width: u32,
    /// The number of rows.
    pub height: u32,
}

impl Region {
    pub(crate) fn area(self) -> u64 {
        u64::from(self.width) * u64::from(self.height)
    }

    pub(crate) fn to_rect(self) -> Rect {
        Rect::from_origin_size((f64::from(self.x), f64::from(self.y)), (f64::from(self.width), f64::from(self.height)))
    }

    #[cfg(feature = "gpu")]
    pub(crate) fn contains(self, x: u32, y: u32) -> bool {
        x.wrapping_sub(self.x) < self.width && y.wrapping_sub(self.y) < self.height
    }

    /// Halves it across its longer side, between tiles, unless it lies in one.
    pub(crate) fn halves(self) -> Option<[Self; 2]> {
        let tiles = |start: u32, length: u32| -> u32 { (start + length).div_ceil(TILE) - start / TILE };
        let (columns, rows): (u32, u32) = (tiles(self.x, self.width), tiles(self.y, self.height));
        let (x, y): (u32, u32) = ((self.x / TILE + columns / 2) * TILE, (self.y / TILE + rows / 2) * TILE);
        if columns > rows {
            Some([Self { width: x - self.x, ..self }, Self { x, width: self.x + self.width - x, ..self }])
        } else {
            (rows > 1)
                .then(|| [Self { height: y - self.y, ..self }, Self { y, height: self.y + self.height - y, ..self }])
        }
    }

    /// Covers this region with pieces of at most the given size, row by row.
    pub(crate) fn pieces(self, width: u32, height: u32) -> impl Iterator<Item = Self> {
        let (right, bottom): (u32, u32) = (self.x + self.width, self.y + self.height);
        (self.y..bottom).step_by(height as usize).flat_map(move |y| {
            let piece = move |x: u32| Self { x, y, width: width.min(right - x), height: height.min(bottom - y) };
            (self.x..right).step_by(width as usize).map(piece)
        })
    }
}

/// The image to draw, and the view of the scene in it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct RenderParams {
    /// The width of the whole image.
    pub width: u32,
    /// The height of the whole image.
    pub height: u32,
    /// From the scene's space to the image's pixels.
    pub view: Affine,
    /// What lies behind the scene.
    pub background: Color,
    /// How edges are smoothed.
    pub antialias: Antialias,
    /// The part of the image to draw, if not all. It gets exactly the pixels that the whole has there.
    pub region: Option<Region>,
    /// The most that drawing it may take.
    pub limits: Limits,
}

impl RenderParams {
    /// A whole image with a transparent background, in which a unit of the scene is a pixel.
    pub fn new(width: u32, height: u32) -> Self {
        let (view, background) = (Affine::IDENTITY, Color::TRANSPARENT);
        Self { width, height, view, background, antialias: Antialias::default(), region: None, limits: Limits::DEFAULT }
    }

    /// Sets [`view`](Self::view).
    #[must_use]
    pub fn with_view(self, view: Affine) -> Self {
        Self { view, ..self }
    }

    /// Sets [`background`](Self::background).
    #[must_use]
    pub fn with_background(self, background: Color) -> Self {
        Self { background, ..self }
    }

    /// Sets [`antialias`](Self::antialias).
    #[must_use]
    pub fn with_antialias(self, antialias: Antialias) -> Self {
        Self { antialias, ..self }
    }

    /// Sets [`region`](Self::region).
    #[must_use]
    pub fn with_region(self, region: Region) -> Self {
        Self { region: Some(region), ..self }
    }

    /// Sets [`limits`](Self::limits).
    #[must_use]
    pub fn with_limits(self, limits: Limits) -> Self {
        Self { limits, ..self }
    }

    /// The region's halves, unless it lies in one tile. Each may do half of the off-screen work.
    pub(crate) fn halves(&self) -> Option<[Self; 2]> {
        let limits = Limits { offscreen_work: self.limits.work_left(0).ok()? / 2, ..self.limits };
        Some(self.region.unwrap_or(self.whole()).halves()?.map(|half| self.with_region(half).with_limits(limits)))
    }

    pub(crate) fn whole(&self) -> Region {
        Region { x: 0, y: 0, width: self.width, height: self.height }
    }

    /// The pixels to draw.
    ///
    /// # Errors
    /// If any parameter is out of range.
    pub fn checked_region(&self) -> Result<Region, RenderError> {
        let Self { width, height, .. } = *self;
        self.limits.check_size(width, height)?;
        if !self.view.is_finite() {
            return Err(RenderError::NonFinite("view"));
        }
        if !self.background.components.iter().all(|channel| channel.is_finite()) {
            return Err(RenderError::NonFinite("background"));
        }
        let region: Region = self.region.unwrap_or(self.whole());
        let fits =
            |start: u32, length: u32, side: u32| -> bool { length > 0 && start < side && length <= side - start };
        if fits(region.x, region.width, width) && fits(region.y, region.height, height) {
            self.limits.check_pixels(u64::from(region.width) * u64::from(region.height)).map(|()| region)
        } else {
            Err(RenderError::Region)
        }
    }
}
