//! The four stages, for use on their own. The GPU renderer runs exactly these.
//!
//! A stage takes your device and your storage buffers. `prepare` checks them and returns a
//! [`Job`], which holds its scratch memory and can be recorded any number of times. Nothing here
//! submits or waits. Every stage works at any length from 0 to what its buffers hold.
//!
//! ```no_run
//! # fn sort(device: &inkfold::wgpu::Device, encoder: &mut inkfold::wgpu::CommandEncoder, pairs: &inkfold::wgpu::Buffer)
//! # -> Result<(), inkfold::RenderError> {
//! use inkfold::stages::{Count, DepthSort};
//!
//! let job = DepthSort::new(device, None).prepare(pairs, Count::Known(1000))?;
//! job.record(encoder);
//! # Ok(()) }
//! ```

mod arg_min;
mod clip_stack;
mod depth_sort;
mod job;
mod tag_scan;

pub use arg_min::ArgMin;
pub use clip_stack::ClipStack;
pub use depth_sort::DepthSort;
pub use inkfold_encoding::passes::{ClipNode, Clipped, Pair};
pub use inkfold_encoding::tags::TagSum;
pub use job::{Count, Job};
pub use tag_scan::TagScan;
