//! Stops a render from another thread.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::RenderError;

/// Makes the renderers that hold it, or a clone of it, return [`RenderError::Cancelled`].
///
/// It stays cancelled until it is reset, so a render that had not quite begun is stopped too.
///
/// ```
/// use inkfold::{Backend, RenderError, RenderParams, Renderer, Scene};
///
/// let mut renderer = Renderer::new(Backend::Cpu)?;
/// let (token, params) = (renderer.cancel_token(), RenderParams::new(64, 64));
/// std::thread::scope(|scope| _ = scope.spawn(|| token.cancel()));
/// assert!(matches!(renderer.render(&Scene::new(), &params), Err(RenderError::Cancelled)));
/// token.reset();
/// renderer.render(&Scene::new(), &params)?;
/// # Ok::<(), RenderError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct CancelToken(Arc<AtomicBool>);

impl CancelToken {
    /// Stops the renders under way, and those that start before the next [`reset`](Self::reset).
    /// What they have written by then is no picture.
    pub fn cancel(&self) {
        self.0.store(true, Ordering::Relaxed);
    }

    /// Lets renders run again.
    pub fn reset(&self) {
        self.0.store(false, Ordering::Relaxed);
    }

    /// Whether it has been cancelled, and not reset since.
    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }

    #[inline]
    pub(crate) fn check(&self) -> Result<(), RenderError> {
        if self.is_cancelled() { Err(RenderError::Cancelled) } else { Ok(()) }
    }
}
