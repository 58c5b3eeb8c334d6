//! Uploads through the caller's encoder.
//!
//! `Queue::write_buffer` lands before the whole submission, so a second frame in it would
//! overwrite the first one's data. Copies in the encoder keep their order.

use std::borrow::Cow;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};

use inkfold_encoding::kurbo::Point;
use inkfold_encoding::records::narrow;
use inkfold_encoding::threads::{BYTES_FOR_WORK, Threads};
use wgpu::{Buffer, CommandEncoder, Device};

use crate::RenderError;

/// The smallest staging buffer, and the largest, in bytes.
const SMALLEST: u64 = 1 << 14;
const LARGEST: u64 = 1 << 26;
/// Frames for which an idle staging buffer is kept.
const LONGEST_IDLE: u32 = 16;
/// One thread cannot saturate the bus, so longer copies are shared out in pieces of this size.
const COPY_PIECE: usize = 1 << 16;

/// Data on its way to a buffer.
pub(super) struct Write<'a> {
    pub(super) buffer: Buffer,
    pub(super) offset: u64,
    pub(super) data: Data<'a>,
}

pub(super) enum Data<'a> {
    /// A multiple of 4.
    Bytes(Cow<'a, [u8]>),
    /// They arrive as pairs of `f32`.
    Points(&'a [Point]),
}

impl<'a> Data<'a> {
    pub(super) fn of<T: bytemuck::Pod>(records: &'a [T]) -> Self {
        Self::Bytes(bytemuck::cast_slice(records).into())
    }

    /// In bytes, on arrival.
    pub(super) fn size(&self) -> usize {
        match self {
            Self::Bytes(bytes) => bytes.len(),
            Self::Points(points) => points.len() * 8,
        }
    }

    fn piece(&self, start: usize) -> Data<'_> {
        let end: usize = self.size().min(start + COPY_PIECE);
        match self {
            Self::Bytes(bytes) => Data::of(&bytes[start..end]),
            Self::Points(points) => Data::Points(&points[start / 8..end / 8]),
        }
    }

    fn copy_to(&self, mut to: wgpu::WriteOnly<'_, [u8]>) {
        match self {
            Self::Bytes(bytes) => to.copy_from_slice(bytes),
            // Through the cache, since mapped memory is fast only for whole lines.
            Self::Points(points) => {
                let mut narrowed: [[f32; 2]; 512] = [[0.0; 2]; 512];
                for (points, start) in points.chunks(narrowed.len()).zip((0..).step_by(size_of_val(&narrowed))) {
                    narrowed.iter_mut().zip(points).for_each(|(to, from)| *to = narrow(from.to_vec2()));
                    to.slice(start..start + points.len() * 8)
                        .copy_from_slice(bytemuck::cast_slice(&narrowed[..points.len()]));
                }
            }
        }
    }
}

/// Staging buffers, which come back once the GPU has read them.
#[derive(Debug)]
pub(super) struct Uploader {
    idle: Vec<(Buffer, u32)>,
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

    pub(super) fn end_frame(&mut self) {
        self.idle.retain_mut(|(_, age)| std::mem::replace(age, *age + 1) < LONGEST_IDLE);
    }

    pub(super) fn record(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        writes: &[Write<'_>],
    ) -> Result<(), RenderError> {
        let largest: u64 = LARGEST.min(device.limits().max_buffer_size);
        let pieces = writes.iter().flat_map(|Write { buffer, offset, data }| {
            (0..data.size()).step_by(COPY_PIECE).map(move |start| (buffer, offset + start as u64, data.piece(start)))
        });
        let mut batch: Vec<(&Buffer, u64, Data<'_>)> = Vec::new();
        let mut size: u64 = 0;
        for piece in pieces {
            if size + piece.2.size() as u64 > largest {
                self.record_batch(device, encoder, &std::mem::take(&mut batch), std::mem::take(&mut size))?;
            }
            size += piece.2.size() as u64;
            batch.push(piece);
        }
        self.record_batch(device, encoder, &batch, size)
    }

    fn record_batch(
        &mut self,
        device: &Device,
        encoder: &mut CommandEncoder,
        pieces: &[(&Buffer, u64, Data<'_>)],
        size: u64,
    ) -> Result<(), RenderError> {
        let staging: Buffer = self.take(device, size);
        let mut mapped = staging.get_mapped_range_mut(..size).map_err(|_| RenderError::DeviceLost)?;
        let mut rest: wgpu::WriteOnly<'_, [u8]> = mapped.slice(..);
        let mut whole: Vec<(wgpu::WriteOnly<'_, [u8; COPY_PIECE]>, &Data<'_>)> = Vec::new();
        for (.., data) in pieces {
            let (to, after) = rest.split_at(data.size());
            rest = after;
            if data.size() == COPY_PIECE {
                whole.extend(to.into_chunks().0.into_iter().zip([data]));
            } else {
                data.copy_to(to);
            }
        }
        Threads::Current
            .map((whole.len() * COPY_PIECE) as u64 / BYTES_FOR_WORK, whole, |(to, data)| data.copy_to(to.into()));
        drop(mapped);
        staging.unmap();

        let mut source: u64 = 0;
        for run in pieces.chunk_by(|a, b| a.0 == b.0 && a.1 + a.2.size() as u64 == b.1) {
            let length: u64 = run.iter().map(|piece| piece.2.size() as u64).sum();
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
        self.idle.extend(self.returned.try_iter().map(|buffer| (buffer, 0)));
        let size: u64 = size.next_power_of_two().max(SMALLEST);
        match self.idle.iter().rposition(|(buffer, _)| buffer.size() == size) {
            Some(index) => self.idle.remove(index).0,
            None => device.create_buffer(&wgpu::BufferDescriptor {
                label: Some("staging"),
                size,
                usage: wgpu::BufferUsages::MAP_WRITE | wgpu::BufferUsages::COPY_SRC,
                mapped_at_creation: true,
            }),
        }
    }
}
