//! Uploads through the caller's encoder.
//!
//! `Queue::write_buffer` lands before the whole submission, so a second frame in it would
//! overwrite the first one's data. Copies in the encoder keep their order.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use rayon::prelude::*;
use wgpu::{Buffer, CommandEncoder, Device};

use crate::RenderError;

/// The smallest staging buffer, and the largest, in bytes.
const SMALLEST: u64 = 1 << 16;
const LARGEST: u64 = 1 << 26;
/// Idle staging buffers that are kept.
const MOST_IDLE: usize = 6;
/// One thread cannot saturate the bus, so longer copies are shared out in pieces of this size.
const COPY_PIECE: usize = 1 << 19;

/// Bytes on their way to a buffer. The length is a multiple of 4.
pub(super) struct Write<'a> {
    pub(super) buffer: Buffer,
    pub(super) offset: u64,
    pub(super) bytes: Cow<'a, [u8]>,
}

/// Staging buffers, which come back once the GPU has read them.
#[derive(Debug)]
pub(super) struct Uploader {
    idle: Vec<Buffer>,
    sender: Sender<Buffer>,
    returned: Receiver<Buffer>,
    abandoned: Arc<AtomicBool>,
}

/// Raises its flag if it is dropped with an encoder that was never submitted.
struct Receipt(Option<Arc<AtomicBool>>);

impl Receipt {
    fn sign(mut self) {
        self.0 = None;
    }
}

impl Drop for Receipt {
    fn drop(&mut self) {
        if let Some(abandoned) = &self.0 {
            abandoned.store(true, Ordering::Relaxed);
        }
    }
}

impl Uploader {
    pub(super) fn new() -> Self {
        let (sender, returned) = channel();
        Self { idle: Vec::new(), sender, returned, abandoned: Arc::default() }
    }

    /// Whether uploads were recorded, since the last call, that will never run.
    pub(super) fn take_abandoned(&self) -> bool {
        self.abandoned.swap(false, Ordering::Relaxed)
    }

    pub(super) fn record(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        writes: &[Write<'_>],
    ) -> Result<(), RenderError> {
        let largest: u64 = LARGEST.min(device.limits().max_buffer_size);
        let pieces = writes.iter().flat_map(|write| {
            let offsets = (write.offset..).step_by(COPY_PIECE);
            write.bytes.chunks(COPY_PIECE).zip(offsets).map(|(bytes, offset)| (&write.buffer, offset, bytes))
        });
        let mut batch: Vec<(&Buffer, u64, &[u8])> = Vec::new();
        let mut size: u64 = 0;
        for piece in pieces {
            if size + piece.2.len() as u64 > largest {
                self.record_batch(device, encoder, &std::mem::take(&mut batch), std::mem::take(&mut size))?;
            }
            size += piece.2.len() as u64;
            batch.push(piece);
        }
        self.record_batch(device, encoder, &batch, size)
    }

    fn record_batch(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        pieces: &[(&Buffer, u64, &[u8])],
        size: u64,
    ) -> Result<(), RenderError> {
        let staging: Buffer = self.take(device, size);
        let mut mapped = staging.get_mapped_range_mut(..size).map_err(|_| RenderError::DeviceLost)?;
        let mut rest: wgpu::WriteOnly<'_, [u8]> = mapped.slice(..);
        let mut whole: Vec<(wgpu::WriteOnly<'_, [u8; COPY_PIECE]>, &[u8])> = Vec::new();
        for &(.., bytes) in pieces {
            let (mut to, after) = rest.split_at(bytes.len());
            rest = after;
            if bytes.len() == COPY_PIECE && size > 4 * COPY_PIECE as u64 {
                whole.extend(to.into_chunks().0.into_iter().zip([bytes]));
            } else {
                to.copy_from_slice(bytes);
            }
        }
        if !whole.is_empty() {
            whole.into_par_iter().for_each(|(to, bytes)| wgpu::WriteOnly::<[u8]>::from(to).copy_from_slice(bytes));
        }
        drop(mapped);
        staging.unmap();

        let mut source: u64 = 0;
        for run in pieces.chunk_by(|a, b| a.0 == b.0 && a.1 + a.2.len() as u64 == b.1) {
            let length: u64 = run.iter().map(|piece| piece.2.len() as u64).sum();
            encoder.copy_buffer_to_buffer(&staging, source, run[0].0, run[0].1, length);
            source += length;
        }
        let (sender, buffer, receipt) = (self.sender.clone(), staging.clone(), Receipt(Some(self.abandoned.clone())));
        encoder.map_buffer_on_submit(&staging, wgpu::MapMode::Write, .., move |result| {
            if result.is_ok() {
                receipt.sign();
                // The renderer may be gone by now, and then the buffer goes too.
                let _ = sender.send(buffer);
            }
        });
        Ok(())
    }

    fn take(&mut self, device: &Device, size: u64) -> Buffer {
        self.idle.extend(self.returned.try_iter());
        self.idle.drain(..self.idle.len().saturating_sub(MOST_IDLE));
        let size: u64 = size.next_power_of_two().max(SMALLEST);
        match self.idle.iter().rposition(|buffer| buffer.size() == size) {
            Some(index) => self.idle.remove(index),
            None => device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            }),
        }
    }
}
