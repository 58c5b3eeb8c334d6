//! What can be compared with a golden, and how it becomes pixels.

use std::borrow::Cow;
use std::sync::{Mutex, MutexGuard, PoisonError};

use image::{DynamicImage, RgbaImage};
use inkfold::{Backend, RenderError, RenderParams, Renderer, Scene};

use crate::{GoldenError, Svg};

/// What a golden is compared with. A check takes anything that converts into one:
///
/// - `(&Scene, [width, height])` or `(&Scene, RenderParams)`
/// - an [`Svg`]
/// - `&RgbaImage`, `RgbaImage` or `&DynamicImage`, with straight alpha
#[derive(Debug)]
pub struct Subject<'a>(Source<'a>);

#[derive(Debug)]
enum Source<'a> {
    Scene(&'a Scene, RenderParams),
    Svg(Box<Svg<'a>>),
    Image(Cow<'a, RgbaImage>),
}

impl<'a> From<(&'a Scene, RenderParams)> for Subject<'a> {
    fn from((scene, params): (&'a Scene, RenderParams)) -> Self {
        Self(Source::Scene(scene, params))
    }
}

impl<'a> From<(&'a Scene, [u32; 2])> for Subject<'a> {
    fn from((scene, [width, height]): (&'a Scene, [u32; 2])) -> Self {
        (scene, RenderParams::new(width, height)).into()
    }
}

impl<'a> From<Svg<'a>> for Subject<'a> {
    fn from(svg: Svg<'a>) -> Self {
        Self(Source::Svg(svg.into()))
    }
}

impl<'a> From<&'a RgbaImage> for Subject<'a> {
    fn from(image: &'a RgbaImage) -> Self {
        Self(Source::Image(Cow::Borrowed(image)))
    }
}

impl From<RgbaImage> for Subject<'_> {
    fn from(image: RgbaImage) -> Self {
        Self(Source::Image(Cow::Owned(image)))
    }
}

impl<'a> From<&'a DynamicImage> for Subject<'a> {
    fn from(image: &'a DynamicImage) -> Self {
        image.as_rgba8().map_or_else(|| image.to_rgba8().into(), Self::from)
    }
}

impl<'a> Subject<'a> {
    /// An image with at least one pixel.
    pub(crate) fn picture(self, on_gpu: bool) -> Result<Cow<'a, RgbaImage>, GoldenError> {
        match self.0 {
            Source::Scene(scene, params) => draw(scene, &params, on_gpu).map(Cow::Owned),
            Source::Svg(svg) => svg.load().and_then(|(scene, params)| draw(&scene, &params, on_gpu)).map(Cow::Owned),
            Source::Image(image) if image.width() == 0 || image.height() == 0 => Err(GoldenError::EmptyImage),
            Source::Image(image) => Ok(image),
        }
    }
}

fn draw(scene: &Scene, params: &RenderParams, on_gpu: bool) -> Result<RgbaImage, GoldenError> {
    /// One for the process: opening a device takes longer than most tests.
    static GPU: Mutex<Option<Renderer>> = Mutex::new(None);

    if !on_gpu {
        return Ok(Renderer::new(Backend::Cpu)?.render(scene, params)?);
    }
    if !cfg!(feature = "gpu") {
        return Err(GoldenError::NoGpuFeature);
    }
    let mut shared: MutexGuard<'_, Option<Renderer>> = GPU.lock().unwrap_or_else(PoisonError::into_inner);
    // Taken out, so that after a panic or a broken device the next test gets a new one.
    let mut renderer: Renderer = shared.take().map_or_else(|| Renderer::new(Backend::Gpu), Ok)?;
    let drawn: Result<RgbaImage, RenderError> = renderer.render(scene, params);
    if !matches!(drawn, Err(RenderError::DeviceLost | RenderError::Device(_))) {
        *shared = Some(renderer);
    }
    Ok(drawn?)
}
