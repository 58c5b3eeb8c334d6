//! Surfaces in the host's memory, and reading them beyond their edges.

use super::plan::{Fill, View};
use super::rect::PixelRect;

/// Premultiplied RGBA8, row by row, with red in the lowest byte.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Pixmap {
    pub(crate) width: u32,
    pub(crate) height: u32,
    pub(crate) pixels: Vec<u32>,
}

impl Pixmap {
    /// A transparent one.
    pub(crate) fn new(width: u32, height: u32) -> Self {
        Self { width, height, pixels: vec![0; width as usize * height as usize] }
    }
}

/// A view, with the pixels that it shows.
#[derive(Clone, Copy)]
pub(super) struct Reader<'a> {
    pub(super) view: View,
    pub(super) pixels: &'a [u32],
}

impl<'a> Reader<'a> {
    pub(super) fn new(view: View, surfaces: &'a [Pixmap]) -> Self {
        let pixels: &[u32] = if let Fill::Surface(index, _) = view.fill { &surfaces[index].pixels } else { &[] };
        Self { view, pixels }
    }

    /// As many pixels as `spare` holds, from (`x`, `y`) to the right. They are put there only if
    /// they do not lie in a surface as they are.
    #[inline(always)]
    pub(super) fn row<'b>(&'b self, x: i32, y: i32, spare: &'b mut [u32]) -> &'b [u32] {
        let PixelRect { min, max } = self.view.clip;
        let (from, to): (i32, i32) = (min[0].max(x), max[0].min(x + spare.len() as i32));
        if from >= to || !(min[1]..max[1]).contains(&y) {
            spare.fill(0);
            return spare;
        }
        let (start, end): (usize, usize) = ((from - x) as usize, (to - x) as usize);
        match self.view.fill {
            Fill::Color(color) => spare[start..end].fill(color),
            Fill::Surface(_, place) => {
                let first: usize =
                    (y - place.min[1]) as usize * place.width() as usize + (from - place.min[0]) as usize;
                let shown: &[u32] = &self.pixels[first..][..end - start];
                if shown.len() == spare.len() {
                    return shown;
                }
                spare[start..end].copy_from_slice(shown);
            }
        }
        spare[..start].fill(0);
        spare[end..].fill(0);
        spare
    }
}

/// Some whole rows of the surface that a step writes. They start out transparent.
pub(super) struct Band<'a> {
    pub(super) rect: PixelRect,
    pub(super) pixels: &'a mut [u32],
}

impl Band<'_> {
    /// Each row with its y.
    #[inline(always)]
    pub(super) fn rows(&mut self) -> impl Iterator<Item = (i32, &mut [u32])> {
        (self.rect.min[1]..).zip(self.pixels.chunks_exact_mut(self.rect.width() as usize))
    }
}
