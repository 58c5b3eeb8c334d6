//! The caller's textures as images. Each frame that shows one copies what it needs of it.

use inkfold_encoding::passes::{GROUP_SIZE, Intake};
use inkfold_encoding::peniko::{Blob, ImageAlphaType, ImageData, ImageFormat, WeakBlob};
use wgpu::{CommandEncoder, Texture, TextureSampleType, TextureUsages, TextureView};

use super::GpuRenderer;
use super::commands::Commands;
use super::frame::Observer;
use super::target::is_linear_light;
use crate::RenderError;
use crate::kernel::linear;
use crate::offscreen::Excerpt;

/// A texture, for as long as its image is alive.
#[derive(Debug)]
pub(super) struct Lent {
    pub(super) image: WeakBlob<u8>,
    view: TextureView,
}

impl GpuRenderer {
    /// An image that stands for `texture` in any scene that this renderer draws. Each frame shows
    /// what the texture holds at that point of its encoder. It is let go with the image's last clone.
    ///
    /// An sRGB or float texture is taken to hold linear light, and any other sRGB.
    ///
    /// # Errors
    /// Unless it is a plain 2D colour texture with `TEXTURE_BINDING` usage.
    pub fn image_of(&mut self, texture: &Texture, alpha_type: ImageAlphaType) -> Result<ImageData, RenderError> {
        let is_color: bool = matches!(texture.format().sample_type(None, None), Some(TextureSampleType::Float { .. }));
        let is_plain: bool = texture.dimension() == wgpu::TextureDimension::D2
            && texture.depth_or_array_layers() == 1
            && texture.sample_count() == 1;
        if !is_color || !is_plain || !texture.usage().contains(TextureUsages::TEXTURE_BINDING) {
            return Err(RenderError::Target(
                "of an image must be a 2D colour texture with TEXTURE_BINDING usage".to_owned(),
            ));
        }
        let data: Blob<u8> = Vec::new().into();
        self.lent.insert(data.id(), Lent { image: data.downgrade(), view: texture.create_view(&Default::default()) });
        Ok(ImageData { data, format: ImageFormat::Rgba8, alpha_type, width: texture.width(), height: texture.height() })
    }

    /// Copies each excerpt to its word of the texels.
    pub(super) fn record_intakes(
        &mut self,
        encoder: &mut CommandEncoder,
        excerpts: &[(&Excerpt, u32)],
        observer: &mut Observer<'_>,
    ) -> Result<(), RenderError> {
        let mut commands: Commands = self.commands(excerpts.len() as u64)?;
        for &(Excerpt { image, key }, base) in excerpts {
            let Lent { view, .. } = self.lent.get(&image.data.id()).ok_or(RenderError::ForeignTexture)?;
            commands.uniform(&Intake {
                span: [image.width as f32 / key.size[0] as f32, image.height as f32 / key.size[1] as f32],
                first: key.rect.min.map(|side| side as u32),
                size: [key.rect.width(), key.rect.height()],
                base,
                straight: u32::from(image.alpha_type == ImageAlphaType::Alpha),
                linear_light: is_linear_light(view.texture().format()).into(),
                padding: 0,
            });
            let bound = self
                .passes
                .intake
                .bind(&[("job", &commands.uniforms), ("texels", &self.texels.arena.buffer)], Some(view));
            commands.dispatch(&bound, "main", &[], linear(key.rect.area().div_ceil(GROUP_SIZE.into()) as u32));
        }
        self.record_commands(encoder, Vec::new(), &commands, observer)
    }
}
