//! Copies results to the host, and waits for them.

use std::sync::mpsc::channel;

use wgpu::{Buffer, CommandEncoder, Device, Queue};

use crate::RenderError;

pub(super) fn readable(device: &Device, size: u64) -> Buffer {
    let usage = wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: Some("readback"), size, usage, mapped_at_creation: false })
}

pub(super) fn submit_and_wait(device: &Device, queue: &Queue, encoder: CommandEncoder) -> Result<(), RenderError> {
    let submission_index: Option<wgpu::SubmissionIndex> = Some(queue.submit([encoder.finish()]));
    device.poll(wgpu::PollType::Wait { submission_index, timeout: None }).map(drop).map_err(|_| RenderError::DeviceLost)
}

/// Submits `encoder`, which fills `buffer`, and hands the bytes to `read`.
pub(super) fn submit_and_read<T>(
    device: &Device,
    queue: &Queue,
    encoder: CommandEncoder,
    buffer: &Buffer,
    read: impl FnOnce(&[u8]) -> T,
) -> Result<T, RenderError> {
    let (sender, mapped) = channel();
    encoder.map_buffer_on_submit(buffer, wgpu::MapMode::Read, .., move |result| drop(sender.send(result)));
    submit_and_wait(device, queue, encoder)?;
    // Another thread that polls the device may still be running the callback.
    mapped.recv().ok().and_then(Result::ok).ok_or(RenderError::DeviceLost)?;
    let result: T = read(&buffer.get_mapped_range(..).map_err(|_| RenderError::DeviceLost)?);
    buffer.unmap();
    Ok(result)
}

/// The first `count` elements of `source`, once `encoder` has run.
pub(super) fn download<T: bytemuck::Pod>(
    device: &Device,
    queue: &Queue,
    mut encoder: CommandEncoder,
    source: &Buffer,
    count: usize,
) -> Result<Vec<T>, RenderError> {
    let size: usize = count * size_of::<T>();
    let buffer: Buffer = readable(device, size.max(4) as u64);
    encoder.copy_buffer_to_buffer(source, 0, &buffer, 0, size as u64);
    submit_and_read(device, queue, encoder, &buffer, |bytes| {
        bytes[..size].chunks(size_of::<T>()).map(bytemuck::pod_read_unaligned).collect()
    })
}
