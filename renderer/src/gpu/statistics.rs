//! What a frame cost.

use std::time::Duration;

use wgpu::{Buffer, CommandEncoder, Device, QuerySet, Queue};

use super::readback::download;
use crate::RenderError;

/// The cost of the last frame that was recorded. Recording never submits or waits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// Bytes of the scene that were uploaded. None, for a scene that the GPU already held.
    pub uploaded_bytes: u64,
    /// GPU memory that holds scenes.
    pub scene_bytes: u64,
    /// GPU memory between the passes.
    pub scratch_bytes: u64,
    /// Outlines that were too large on screen, and were prepared on the host.
    pub host_outlines: u32,
    /// The regions that the frame was split into.
    pub regions: u32,
    /// The most windows of segments in any region.
    pub windows: u32,
    /// The most paint dispatches for any window.
    pub rounds: u32,
    /// All dispatches.
    pub dispatches: u32,
    /// Host time to lay out the scene and bound the frame's needs.
    pub plan_time: Duration,
    /// Host time to copy uploads into staging memory.
    pub upload_time: Duration,
    /// Host time to bind and record the passes, with any pipeline's compilation.
    pub record_time: Duration,
}

/// Timestamps around each dispatch of one frame.
pub(super) struct Timer {
    queries: QuerySet,
    names: Vec<&'static str>,
}

impl Timer {
    pub(super) fn new(device: &Device) -> Result<Self, RenderError> {
        if !device.features().contains(wgpu::Features::TIMESTAMP_QUERY) {
            return Err(RenderError::Device("timing passes needs the TIMESTAMP_QUERY feature".to_owned()));
        }
        let descriptor = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: wgpu::QUERY_SET_MAX_QUERIES,
        };
        Ok(Self { queries: device.create_query_set(&descriptor), names: Vec::new() })
    }

    /// `None` once the queries have run out.
    pub(super) fn next(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first: u32 = 2 * self.names.len() as u32;
        (first < wgpu::QUERY_SET_MAX_QUERIES).then(|| {
            self.names.push(name);
            wgpu::ComputePassTimestampWrites {
                query_set: &self.queries,
                beginning_of_pass_write_index: Some(first),
                end_of_pass_write_index: Some(first + 1),
            }
        })
    }

    pub(super) fn read(
        self,
        device: &Device,
        queue: &Queue,
        mut encoder: CommandEncoder,
    ) -> Result<Vec<(&'static str, Duration)>, RenderError> {
        let resolved: Buffer = device.create_buffer(&wgpu::BufferDescriptor {
            label: Some("timestamps"),
            size: 16 * self.names.len() as u64,
            usage: wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC,
            mapped_at_creation: false,
        });
        encoder.resolve_query_set(&self.queries, 0..2 * self.names.len() as u32, &resolved, 0);
        let ticks: Vec<[u64; 2]> = download(device, queue, encoder, &resolved, self.names.len())?;
        let period = f64::from(queue.get_timestamp_period());
        let time = |[start, end]: [u64; 2]| Duration::from_nanos((end.saturating_sub(start) as f64 * period) as u64);
        Ok(self.names.into_iter().zip(ticks.into_iter().map(time)).collect())
    }
}
