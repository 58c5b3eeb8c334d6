//! Why a picture was not drawn.

use inkfold_encoding::SceneError;

/// Rendering gives the whole picture or one of these.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[expect(missing_docs, reason = "each message documents its variant")]
pub enum RenderError {
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error("the {0} is not finite")]
    NonFinite(&'static str),
    #[error("the image is {width} × {height} pixels; each side must be from 1 to {limit}")]
    ImageSize { width: u32, height: u32, limit: u32 },
    #[error("there are more than {limit} {what} (the limit `{name}`)")]
    Limit { name: &'static str, what: &'static str, limit: u64 },
    #[error("the render was cancelled")]
    Cancelled,
    #[error("the system has no {needed} bytes for the image")]
    OutOfMemory { needed: u64 },
    #[error("the region is empty, or reaches outside the image")]
    Region,
    #[error("the target {0}")]
    Target(String),
    #[error("{what} would need {needed} bytes; the limit is {limit}")]
    TooLarge { what: &'static str, needed: u64, limit: u64 },
    #[error("the buffer `{name}` needs storage usage and {needed} bytes; it has {size}")]
    StageBuffer { name: &'static str, needed: u64, size: u64 },
    #[error("a dilation reaches hundreds of pixels, and over a hundred times the size of what it dilates")]
    DilationTooWide,
    #[error("the device's `{name}` is {allowed}; inkfold needs WebGPU's default of {needed}")]
    DeviceLimit { name: &'static str, allowed: u32, needed: u32 },
    #[error("paths in view are so wide, stretched or finely dashed that they take more than {limit} lines")]
    TooManyLines { limit: u64 },
    #[error("a stroke has more than {limit} dashes in view")]
    TooManyDashes { limit: u32 },
    #[error(
        "an image has no pixels: it stands for a texture of another renderer, or lies in a filter that runs on the CPU"
    )]
    ForeignTexture,
    #[error("no GPU is available: {0}")]
    NoGpu(String),
    #[error("the GPU device was lost")]
    DeviceLost,
    #[error("the GPU device failed: {0}")]
    Device(String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}
