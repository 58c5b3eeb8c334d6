//! The textures that a frame can go to.

use wgpu::{Texture, TextureFormat, TextureUsages, TextureView};

use crate::kernel::{STORAGE_FORMATS, Storage};
use crate::{Region, RenderError};

/// Where a frame goes: a view of one mip level and one layer. Any `&TextureView` turns into one.
///
/// It may be RGBA or BGRA of 8 bits, sRGB or not, or RGBA of 16-bit floats. sRGB and float targets get
/// premultiplied linear light, and the others premultiplied sRGB. Texels outside the drawn region keep
/// what they held.
///
/// With `STORAGE_BINDING` usage it is written directly, unless it is drawn [`over`](Self::over).
/// Otherwise it needs `RENDER_ATTACHMENT` usage, and takes one more pass.
#[derive(Clone, Copy, Debug)]
pub struct Target<'a> {
    pub(super) view: &'a TextureView,
    pub(super) format: TextureFormat,
    pub(super) origin: [u32; 2],
    pub(super) blends: bool,
}

impl<'a> From<&'a TextureView> for Target<'a> {
    fn from(view: &'a TextureView) -> Self {
        Self { view, format: view.texture().format(), origin: [0; 2], blends: false }
    }
}

impl Target<'_> {
    /// Sets the texel that gets the top left pixel of the region.
    #[must_use]
    pub fn at(self, origin: [u32; 2]) -> Self {
        Self { origin, ..self }
    }

    /// Blends the frame over what the target holds, rather than replace it.
    #[must_use]
    pub fn over(self) -> Self {
        Self { blends: true, ..self }
    }

    /// Gives the view's format, where that is not its texture's.
    #[must_use]
    pub fn with_view_format(self, format: TextureFormat) -> Self {
        Self { format, ..self }
    }

    /// Its format, if paint can write it.
    pub(super) fn storage(&self) -> Option<Storage> {
        let texture: &Texture = self.view.texture();
        let is_direct: bool = !self.blends && texture.usage().contains(TextureUsages::STORAGE_BINDING);
        STORAGE_FORMATS.into_iter().find(|storage| is_direct && storage.0 == self.format)
    }

    pub(super) fn check(&self, region: Region) -> Result<(), RenderError> {
        let texture: &Texture = self.view.texture();
        let (width, height): (u32, u32) = (texture.width(), texture.height());
        let [right, bottom]: [u32; 2] =
            [self.origin[0].saturating_add(region.width), self.origin[1].saturating_add(region.height)];
        check_format(self.format)?;
        if self.storage().is_none() && !texture.usage().contains(TextureUsages::RENDER_ATTACHMENT) {
            Err(RenderError::Target("needs RENDER_ATTACHMENT usage; or, to be replaced, STORAGE_BINDING".to_owned()))
        } else if right > width || bottom > height {
            Err(RenderError::Target(format!("is {width} × {height}, and needs {right} × {bottom}")))
        } else {
            Ok(())
        }
    }
}

pub(super) fn check_format(format: TextureFormat) -> Result<(), RenderError> {
    if STORAGE_FORMATS.iter().any(|storage| storage.0 == format.remove_srgb_suffix()) {
        Ok(())
    } else {
        Err(RenderError::Target(format!("is {format:?}; it must be 8-bit RGBA or BGRA, or Rgba16Float")))
    }
}

/// Whether a shader sees linear light in a texture of `format`.
pub(super) fn is_linear_light(format: TextureFormat) -> bool {
    format.is_srgb() || matches!(format, TextureFormat::Rgba16Float | TextureFormat::Rgba32Float)
}
