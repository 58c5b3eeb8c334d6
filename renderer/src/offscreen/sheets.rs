//! Lays the sources of small filters side by side on *sheets*, so that the GPU draws many in one frame.
//!
//! `f32` rounds differently from place to place. So every filter of the whole image gets its place,
//! whether or not it reaches the region, and no region changes a byte.

use inkfold_encoding::Part;
use inkfold_encoding::kurbo::Vec2;

use super::Pass;
use crate::filter::{FilterPlan, PixelRect, Source};
use crate::{Region, RenderParams};

const SHEET_SIDE: u32 = 4096;
/// A larger source keeps the GPU busy by itself.
pub(super) const LARGEST_SIDE: u32 = 2048;

/// A row of sources of about one height.
#[derive(Debug)]
struct Shelf {
    sheet: u32,
    top: u32,
    height: u32,
    /// How much of it is taken.
    width: u32,
}

#[derive(Debug, Default)]
pub(super) struct Sheets {
    /// The last of each height.
    shelves: Vec<Shelf>,
    sheet: u32,
    /// How much of that sheet is taken.
    height: u32,
}

/// Where a source lies.
pub(super) struct Place {
    /// The source's.
    pub(super) id: usize,
    sheet: u32,
    /// From the source's pixels to the sheet's.
    shift: [i32; 2],
}

impl Sheets {
    /// Places those sources of a filter's `whole` plan that are small, if it runs on the GPU.
    pub(super) fn place(&mut self, whole: &FilterPlan, content: &Part) -> Vec<Place> {
        let suits = |source: &&Source| -> bool {
            // The places of filters within it would depend on which of its neighbours are drawn.
            let is_plain: bool = !source.part.as_ref().unwrap_or(content).has_filters();
            is_plain && source.rect.width().max(source.rect.height()) <= LARGEST_SIDE && whole.is_native()
        };
        whole.sources.iter().filter(suits).map(|source| self.place_source(source)).collect()
    }

    fn place_source(&mut self, &Source { id, rect, .. }: &Source) -> Place {
        let height: u32 = rect.height().next_multiple_of((rect.height().next_power_of_two() / 4).max(16));
        let found: Option<usize> = self.shelves.iter().position(|shelf| shelf.height == height);
        let kept: Option<Shelf> = found.map(|index| self.shelves.swap_remove(index));
        let shelf: Shelf = kept.filter(|shelf| shelf.width + rect.width() <= SHEET_SIDE).unwrap_or_else(|| {
            if self.height + height > SHEET_SIDE {
                (self.sheet, self.height) = (self.sheet + 1, 0);
            }
            self.height += height;
            Shelf { sheet: self.sheet, top: self.height - height, height, width: 0 }
        });
        let place =
            Place { id, sheet: shelf.sheet, shift: [shelf.width as i32 - rect.min[0], shelf.top as i32 - rect.min[1]] };
        self.shelves.push(Shelf { width: shelf.width + rect.width(), ..shelf });
        place
    }
}

impl Place {
    /// Moves the pass that draws `source`, or some of it, here.
    pub(super) fn receive(&self, pass: Pass, source: &Source) -> Pass {
        let rect: PixelRect = source.rect.shift(self.shift);
        let region =
            Region { x: rect.min[0] as u32, y: rect.min[1] as u32, width: rect.width(), height: rect.height() };
        let view = source.transform.then_translate(Vec2::new(self.shift[0].into(), self.shift[1].into()));
        let params = RenderParams { width: SHEET_SIDE, height: SHEET_SIDE, view, region: Some(region), ..pass.params };
        Pass { params, sheet: Some(self.sheet), ..pass }
    }
}
