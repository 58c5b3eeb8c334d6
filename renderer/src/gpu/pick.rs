//! Picking without waiting.

use std::sync::mpsc::{Receiver, TryRecvError, channel};

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::Point;
use inkfold_encoding::records::NONE;
use wgpu::{Buffer, CommandEncoder};

use super::frame::{Observer, Purpose};
use super::{GpuRenderer, readback};
use crate::pick::probe_of;
use crate::{RenderError, RenderParams};

/// The answers to [`GpuRenderer::record_pick`], once the GPU has got that far.
#[derive(Debug)]
pub struct Picks {
    buffer: Buffer,
    mapped: Receiver<bool>,
    /// For each point, whether it was in the region and so has an answer in the buffer.
    asked: Vec<bool>,
}

impl Picks {
    /// The id under each point; or `None` while the GPU has not finished, or the device has not been
    /// polled or submitted to since. It gives the answers once.
    ///
    /// # Errors
    /// If the encoder was dropped, the device was lost, or the answers were taken already.
    pub fn try_take(&self) -> Result<Option<Vec<Option<u32>>>, RenderError> {
        match self.mapped.try_recv() {
            Err(TryRecvError::Empty) => Ok(None),
            mapped => self.read(mapped == Ok(true)).map(Some),
        }
    }

    fn read(&self, is_mapped: bool) -> Result<Vec<Option<u32>>, RenderError> {
        let bytes = self.buffer.get_mapped_range(..).ok().filter(|_| is_mapped).ok_or(RenderError::DeviceLost)?;
        let mut ids = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word));
        Ok(self.asked.iter().map(|&asked| asked.then(|| ids.next()).flatten().filter(|&id| id != NONE)).collect())
    }
}

impl GpuRenderer {
    /// Records a search for the topmost id under each of `points`, as [`Renderer::pick`](crate::Renderer::pick)
    /// defines it. It never submits or waits.
    ///
    /// # Errors
    /// As for [`record`](Self::record).
    pub fn record_pick(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        points: &[Point],
    ) -> Result<Picks, RenderError> {
        let region = params.checked_region()?;
        let asked: Vec<bool> = points.iter().map(|&point| probe_of(point, region).is_some()).collect();
        let probes: Vec<[i32; 2]> = points.iter().filter_map(|&point| probe_of(point, region)).collect();
        self.guarded(|this| {
            let size: u64 = 4 * probes.len().max(1) as u64;
            let found: Buffer = this.found.fit::<u8>(&this.device, "the picked ids", 8 + size)?;
            // The statistics stay those of the last frame.
            let statistics = this.statistics;
            this.record_for(encoder, scene, params, Purpose::Pick(&probes, &found), Observer::None)?;
            this.statistics = statistics;
            let (buffer, (sender, mapped)) = (readback::readable(&this.device, size), channel());
            encoder.copy_buffer_to_buffer(&found, 8, &buffer, 0, size);
            encoder
                .map_buffer_on_submit(&buffer, wgpu::MapMode::Read, .., move |result| _ = sender.send(result.is_ok()));
            Ok(Picks { buffer, mapped, asked })
        })
    }

    /// As [`record_pick`](Self::record_pick), but submits and waits.
    ///
    /// # Errors
    /// As for [`record`](Self::record).
    pub fn pick(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        points: &[Point],
    ) -> Result<Vec<Option<u32>>, RenderError> {
        self.guarded(|this| {
            let mut encoder: CommandEncoder = this.device.create_command_encoder(&Default::default());
            let picks: Picks = this.record_pick(&mut encoder, scene, params, points)?;
            readback::submit_and_wait(&this.device, &this.queue, encoder)?;
            picks.read(picks.mapped.recv() == Ok(true))
        })
    }
}
