//! The buffer that holds the pictures' surfaces.
//!
//! Images stay from frame to frame. All else is freed once its readers are recorded: the GPU runs
//! commands in order, so a later pass may have the same words.

use std::ops::Range;

use wgpu::{CommandEncoder, Device};

use super::arena::Arena;
use crate::RenderError;
use crate::offscreen::{ExcerptKey, Recent};

#[derive(Debug)]
pub(super) struct Texels {
    pub(super) arena: Arena,
    pub(super) images: Recent<ExcerptKey, Range<u64>>,
    /// How far this frame and the one before have filled the buffer, in bytes.
    peaks: [u64; 2],
}

impl Texels {
    pub(super) fn new(device: &Device) -> Result<Self, RenderError> {
        Ok(Self { arena: Arena::new(device, "the images and filters")?, images: Recent::default(), peaks: [0; 2] })
    }

    /// The bytes of a new range of `words`, which is in the buffer after [`fit`](Self::fit).
    pub(super) fn allocate(&mut self, words: u64) -> Result<Range<u64>, RenderError> {
        let range: Range<u64> = self.arena.allocate(usize::try_from(words * 4).unwrap_or(usize::MAX / 2))?;
        self.peaks[0] = self.peaks[0].max(range.end);
        Ok(range)
    }

    pub(super) fn fit(&mut self, device: &Device, encoder: &mut CommandEncoder) -> Result<(), RenderError> {
        self.arena.fit_to(device, encoder, self.peaks[0].max(self.peaks[1]))
    }

    pub(super) fn forget_images(&mut self) {
        std::mem::take(&mut self.images).into_values().for_each(|range| self.arena.free(range));
    }

    pub(super) fn end_frame(&mut self) {
        self.images.age().into_iter().for_each(|range| self.arena.free(range));
        self.peaks = [self.arena.end(), self.peaks[0]];
    }
}
