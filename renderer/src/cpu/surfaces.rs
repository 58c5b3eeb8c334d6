//! Makes the surfaces that a frame's pictures read.

use std::sync::{Arc, Mutex, MutexGuard};

use fearless_simd::Level;
use inkfold_encoding::records::SHADOW;
use inkfold_encoding::threads::{Threads, locked};

use super::CpuRenderer;
use super::picture::Shader;
use crate::filter::{self, Pixmap};
use crate::offscreen::{ExcerptKey, Pass, Pictures, Recent, Surface};
use crate::spares::Spares;
use crate::{CancelToken, Region, RenderError};

/// Surfaces that nest deeper are made one after another. A thread that waits takes on other threads'
/// tasks, on top of its own stack, so no task may recurse far.
const DEEPEST_TASK: u64 = 2;
/// Passes of up to so many pixels reuse a renderer's memory. That of a larger one is freed before its filter runs.
const SMALL_PASS: u64 = 1 << 16;

/// What a renderer shares with those that draw its off-screen passes.
#[derive(Clone, Debug)]
pub(crate) struct Workshop {
    pub(super) level: Level,
    pub(crate) threads: Threads,
    pub(crate) cancel: CancelToken,
    images: Arc<Mutex<Recent<ExcerptKey, Arc<Pixmap>>>>,
}

impl Default for Workshop {
    fn default() -> Self {
        Self { level: Level::new(), threads: Threads::Current, cancel: CancelToken::default(), images: Arc::default() }
    }
}

/// A frame's pictures, ready to paint with.
pub(super) struct Gallery {
    pub(super) pictures: Pictures,
    surfaces: Vec<Arc<Pixmap>>,
}

impl Gallery {
    pub(super) fn shader(&self, index: u32) -> Shader<'_> {
        let sampler = &self.pictures.samplers[index as usize];
        Shader {
            sampler,
            texels: if sampler.kernel == SHADOW { &[] } else { &self.surfaces[sampler.first as usize].pixels },
        }
    }
}

impl Workshop {
    pub(super) fn gallery(&self, pictures: Pictures) -> Result<Gallery, RenderError> {
        Ok(Gallery { surfaces: self.make_all(pictures.surfaces.iter().collect())?, pictures })
    }

    pub(crate) fn make_all(&self, surfaces: Vec<&Surface>) -> Result<Vec<Arc<Pixmap>>, RenderError> {
        let work =
            |surface: &&Surface| -> u64 { 50 * u64::from(!matches!(surface, Surface::Image(_))) + surface.area() / 32 };
        let may_share: bool = surfaces.len() > 1 && surfaces.iter().all(|surface| surface.depth() <= DEEPEST_TASK);
        let count: usize = if may_share { self.threads.worth(surfaces.iter().map(work).sum()) } else { 1 };
        // One that is less than half a thread's share has no use for more threads.
        let small: u64 = surfaces.iter().map(|surface| surface.area()).sum::<u64>() / (2 * count as u64);
        let alone = Self { threads: Threads::CallerAlone, ..self.clone() };
        let maker = |surface: &Surface| -> &Self { if count > 1 && surface.area() < small { &alone } else { self } };
        let renderers: Spares<CpuRenderer> = Spares::default();
        self.threads.share_out(count, surfaces, |surface| maker(surface).make(surface, &renderers))
    }

    fn make(&self, surface: &Surface, renderers: &Spares<CpuRenderer>) -> Result<Arc<Pixmap>, RenderError> {
        self.cancel.check()?;
        Ok(match surface {
            Surface::Image(excerpt) if excerpt.image.data.is_empty() => return Err(RenderError::ForeignTexture),
            Surface::Image(excerpt) => {
                let known: Option<Arc<Pixmap>> = self.images().get(&excerpt.key);
                let texels: Arc<Pixmap> = known.unwrap_or_else(|| excerpt.texels(&self.threads).into());
                self.images().insert(excerpt.key, texels.clone());
                texels
            }
            Surface::Drawn(pass) => self.draw(pass, renderers)?.into(),
            Surface::Filtered(plan, passes) => {
                let sources: Vec<Pixmap> =
                    passes.iter().map(|pass| self.draw(pass, renderers)).collect::<Result<_, _>>()?;
                filter::run(plan, sources, self.level, &self.threads, &self.cancel)?.into()
            }
        })
    }

    pub(crate) fn end_frame(&self) {
        self.images().age();
    }

    fn draw(&self, pass: &Pass, renderers: &Spares<CpuRenderer>) -> Result<Pixmap, RenderError> {
        let Region { width, height, .. } = pass.region();
        let mut pixmap = Pixmap::new(width, height);
        let fresh = || CpuRenderer::in_workshop(self.clone());
        let mut draw = |renderer: &mut CpuRenderer| -> Result<(), RenderError> {
            renderer.workshop.threads = self.threads.clone();
            renderer.draw(&pass.part, &pass.params, bytemuck::cast_slice_mut(&mut pixmap.pixels))
        };
        if pass.region().area() <= SMALL_PASS { renderers.lend(fresh, draw) } else { draw(&mut fresh()) }?;
        Ok(pixmap)
    }

    fn images(&self) -> MutexGuard<'_, Recent<ExcerptKey, Arc<Pixmap>>> {
        locked(&self.images)
    }
}
