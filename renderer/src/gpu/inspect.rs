//! Looks inside a frame: the stages' results, and the passes' times.

use std::time::Duration;

use inkfold_encoding::Scene;
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::passes::{Clipped, Shape};
use inkfold_encoding::records::{Bounds, NONE};
use wgpu::{Buffer, CommandEncoder};

use super::frame::{Observer, Purpose, Recorded};
use super::readback::download;
use super::statistics::Timer;
use super::{GpuRenderer, Target};
use crate::{RenderError, RenderParams};

/// A stage that the renderer runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Writes [`TagSum`](crate::stages::TagSum)s for all resident tags.
    TagScan,
    /// Writes [`Pair`](crate::stages::Pair)s. It is skipped where no depth moves a node.
    DepthSort,
    /// Writes a [`Clipped`] for each node, in paint order. It is skipped where nothing is pushed.
    ClipStack,
}

/// What the GPU computed for a draw, push or pop.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PlacedNode {
    /// Its index in order of submission, with instances expanded.
    pub index: u32,
    /// From its points as they are encoded, relative to its path's first, to pixels. An outline
    /// that was prepared on the host is in pixels already. A layer has zeros.
    pub transform: Affine,
    /// Its box within all open clips, in pixels; `None` if nothing is left.
    pub clip_box: Option<Rect>,
    /// The place in paint order of the innermost open push.
    pub parent: Option<u32>,
}

impl GpuRenderer {
    /// Runs the stages on `scene`, waits, and returns its nodes in paint order.
    ///
    /// # Errors
    /// As for [`record`](Self::record).
    pub fn inspect(&mut self, scene: &Scene, params: &RenderParams) -> Result<Vec<PlacedNode>, RenderError> {
        let (device, queue) = (self.device.clone(), self.queue.clone());
        let encoder =
            || -> CommandEncoder { device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default()) };
        self.guarded(|this| {
            let mut first: CommandEncoder = encoder();
            let Recorded { placed, moves, frame, groups } =
                this.record_for(&mut first, scene, params, Purpose::Inspect, Observer::None)?;
            let count: usize = frame.nodes as usize;
            let shapes: Vec<Shape> = download(&device, &queue, first, &placed.shapes, count)?;
            let clipped: Vec<Clipped> = download(&device, &queue, encoder(), &placed.clipped, count)?;
            let moves: Vec<[u32; 2]> =
                download(&device, &queue, encoder(), &moves, if frame.blocks > 0 { count } else { 0 })?;
            let mut indices: Vec<u32> = (0..frame.nodes).collect();
            for (index, [distance, _]) in (0_u32..).zip(moves) {
                indices[index.wrapping_add(distance) as usize] = index;
            }
            let node = |((shape, clipped), index): ((Shape, Clipped), u32)| PlacedNode {
                index,
                transform: Affine::new(
                    bytemuck::cast::<_, [f32; 6]>([shape.linear.x, shape.linear.y, shape.offset]).map(f64::from),
                ),
                clip_box: Some(clipped.bounds).filter(|bounds| !bounds.is_empty()).map(Bounds::to_rect),
                parent: Some(clipped.parent).filter(|&parent| groups && parent != NONE),
            };
            Ok(shapes.into_iter().zip(clipped).zip(indices).map(node).collect())
        })
    }

    /// As [`record`](Self::record), but calls `after_stage` with each stage's output buffer, at the
    /// point in `encoder` where it is complete. Later passes read whatever it then holds.
    ///
    /// # Errors
    /// As for [`record`](Self::record).
    pub fn record_with_stages(
        &mut self,
        encoder: &mut CommandEncoder,
        scene: &Scene,
        params: &RenderParams,
        target: Target<'_>,
        mut after_stage: impl FnMut(Stage, &Buffer, &mut CommandEncoder),
    ) -> Result<(), RenderError> {
        self.forget_stages();
        let observer = Observer::Stages(&mut after_stage);
        let result = self.guarded(|this| this.record_frame(encoder, scene, params, target, observer));
        self.forget_stages();
        result
    }

    /// Renders a frame with each dispatch in a pass of its own, waits, and returns the name and GPU
    /// time of each, up to 2,048.
    ///
    /// # Errors
    /// As for [`record`](Self::record), or if the device lacks `TIMESTAMP_QUERY`.
    pub fn profile(
        &mut self,
        scene: &Scene,
        params: &RenderParams,
        target: Target<'_>,
    ) -> Result<Vec<(&'static str, Duration)>, RenderError> {
        let (device, queue) = (self.device.clone(), self.queue.clone());
        self.guarded(|this| {
            let mut timer = Timer::new(&device)?;
            let mut encoder: CommandEncoder = device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default());
            this.record_frame(&mut encoder, scene, params, target, Observer::Timer(&mut timer))?;
            timer.read(&device, &queue, encoder)
        })
    }
}
