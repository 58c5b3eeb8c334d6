//! A buffer that is shared out in ranges, and keeps its contents when it grows.

use std::ops::Range;

use range_alloc::RangeAllocator;
use wgpu::{Buffer, CommandEncoder, Device};

use crate::RenderError;
use crate::kernel::{UNIFORM_STRIDE, binding_limit, storage_buffer};

/// Ranges start and end on multiples of this many bytes.
pub(super) const ALIGNMENT: u64 = 16;

#[derive(Debug)]
pub(super) struct Arena {
    what: &'static str,
    pub(super) buffer: Buffer,
    ranges: RangeAllocator<u64>,
    /// How much of `buffer` may hold data from earlier frames.
    written: u64,
}

impl Arena {
    pub(super) fn new(device: &Device, what: &'static str) -> Result<Self, RenderError> {
        let ranges: RangeAllocator<u64> = RangeAllocator::new(0..binding_limit(device));
        Ok(Self { what, buffer: storage_buffer(device, what, 0)?, ranges, written: 0 })
    }

    /// The range is in the buffer only after [`fit`](Self::fit).
    pub(super) fn allocate(&mut self, bytes: usize) -> Result<Range<u64>, RenderError> {
        let (size, limit): (u64, u64) =
            ((bytes as u64).max(1).next_multiple_of(ALIGNMENT), self.ranges.initial_range().end);
        let needed: u64 = limit - self.ranges.total_available() + size;
        self.ranges.allocate_range(size).map_err(|_| RenderError::TooLarge { what: self.what, needed, limit })
    }

    pub(super) fn free(&mut self, range: Range<u64>) {
        self.ranges.free_range(range);
    }

    /// In bytes.
    pub(super) fn available(&self) -> u64 {
        self.ranges.total_available()
    }

    pub(super) fn is_mostly_empty(&self) -> bool {
        is_far_larger(self.buffer.size(), self.ranges.initial_range().end - self.available())
    }

    /// Where the last allocated range ends.
    pub(super) fn end(&self) -> u64 {
        self.ranges.allocated_ranges().last().map_or(0, |range| range.end)
    }

    /// Resizes the buffer, if it must, to hold every allocated range.
    pub(super) fn fit(&mut self, device: &Device, encoder: &mut CommandEncoder) -> Result<(), RenderError> {
        self.fit_to(device, encoder, self.end())
    }

    /// Likewise, to hold everything up to `end`.
    pub(super) fn fit_to(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        end: u64,
    ) -> Result<(), RenderError> {
        if let Some(size) = resized(self.buffer.size(), end) {
            let size: u64 = size.min(self.ranges.initial_range().end);
            let old: Buffer = std::mem::replace(&mut self.buffer, storage_buffer(device, self.what, size)?);
            encoder.copy_buffer_to_buffer(&old, 0, &self.buffer, 0, self.written.min(end));
        }
        self.written = end;
        Ok(())
    }
}

/// The size for a buffer that is too small for `needed` bytes, or far too large.
pub(super) fn resized(size: u64, needed: u64) -> Option<u64> {
    // One that has grown may grow again; one that is new may never.
    let slack: u64 = if size > u64::from(UNIFORM_STRIDE) { needed / 8 } else { 0 };
    (needed > size || is_far_larger(size, needed)).then_some(needed + slack)
}

fn is_far_larger(size: u64, needed: u64) -> bool {
    const NEGLIGIBLE: u64 = 16 << 20;
    size > NEGLIGIBLE + 16 * needed
}
