//! The drawing calls that only the `features` suite makes, in each library's terms.

use inkfold::kurbo::{Affine, BezPath, Rect};
use inkfold::peniko::{BlendMode, Color, Compose, Fill, FontData, ImageBrush};
use inkfold::{Geometry, Glyph, MaskKind};
use vello_cpu::filter_effects::Filter;
use vello_cpu::{Mask, Pixmap, RenderContext, Resources};

use crate::drawing::{Call, Drawing};
use crate::encode;

/// The calls within these are not rare. Vello needs the bounds.
pub(crate) enum Rare {
    /// Markup, which the libraries pass over.
    Svg(String),
    /// Until a `PopClip`.
    PushRectClip(Rect),
    Blended {
        mode: BlendMode,
        bounds: Rect,
        call: Call,
    },
    Masked {
        kind: MaskKind,
        bounds: Rect,
        content: Vec<Call>,
        mask: Vec<Call>,
    },
    /// Under the markup's `#filter`. `sparse` is the same for vello_cpu, with a clip if it needs one.
    Filtered {
        transform: Affine,
        sparse: Option<(Filter, Option<BezPath>)>,
        call: Call,
    },
    /// The markup's `#image`. `sparse` is the same for vello_cpu.
    Image {
        brush: ImageBrush,
        sparse: vello_cpu::Image,
        transform: Affine,
    },
    Shadow {
        rect: Rect,
        radius: f64,
        sigma: f64,
        color: Color,
    },
    /// `glyphs` are `text`, laid out.
    Text {
        text: String,
        font: FontData,
        size: f32,
        color: Color,
        glyphs: Vec<Glyph>,
    },
}

/// Where vello_cpu draws a luminance mask, which it takes only as a whole picture.
pub(crate) type Stencil = Option<(RenderContext, Pixmap)>;

impl From<Rare> for Call {
    fn from(rare: Rare) -> Self {
        Self::Rare(rare.into())
    }
}

impl Rare {
    pub(crate) fn inkfold(&self, scene: &mut inkfold::Scene, outlines: &[Geometry]) {
        let draw = |scene: &mut inkfold::Scene, calls: &[Call]| {
            calls.iter().for_each(|call| _ = encode::inkfold_call(scene, outlines, call));
        };
        match self {
            Self::Svg(_) => {}
            Self::PushRectClip(rect) => _ = scene.push_clip(Fill::NonZero, Affine::IDENTITY, rect),
            Self::Blended { mode, call, .. } => {
                scene.push_blend_layer(*mode, 1.0);
                draw(scene, std::slice::from_ref(call));
                scene.pop();
            }
            Self::Masked { kind, content, mask, .. } => {
                scene.push_layer(1.0);
                draw(scene, content);
                scene.push_mask(*kind);
                draw(scene, mask);
                scene.pop();
                scene.pop();
            }
            Self::Filtered { .. } => unreachable!("inkfold takes filters from the tree"),
            Self::Image { brush, transform, .. } => _ = scene.draw_image(brush, *transform),
            Self::Shadow { rect, radius, sigma, color } => {
                scene.draw_box_shadow(Affine::IDENTITY, *rect, *color, *radius, *sigma);
            }
            Self::Text { font, size, color, glyphs, .. } => {
                scene.draw_glyphs(font).font_size(*size).brush(*color).draw(Fill::NonZero, glyphs.iter().copied());
            }
        }
    }

    pub(crate) fn vello(&self, scene: &mut vello::Scene, drawing: &Drawing, view: Affine) {
        let draw = |scene: &mut vello::Scene, calls: &[Call]| {
            calls.iter().for_each(|call| encode::vello(scene, drawing, view, call));
        };
        match self {
            Self::Svg(_) => {}
            Self::PushRectClip(rect) => scene.push_clip_layer(Fill::NonZero, view, rect),
            Self::Blended { mode, bounds, call } => {
                scene.push_layer(Fill::NonZero, *mode, 1.0, view, bounds);
                draw(scene, std::slice::from_ref(call));
                scene.pop_layer();
            }
            Self::Masked { kind, bounds, content, mask } => {
                scene.push_layer(Fill::NonZero, BlendMode::default(), 1.0, view, bounds);
                draw(scene, content);
                match kind {
                    MaskKind::Alpha => scene.push_layer(Fill::NonZero, Compose::DestIn, 1.0, view, bounds),
                    MaskKind::Luminance => scene.push_luminance_mask_layer(Fill::NonZero, 1.0, view, bounds),
                }
                draw(scene, mask);
                scene.pop_layer();
                scene.pop_layer();
            }
            Self::Filtered { .. } => unreachable!("Vello has no filters"),
            Self::Image { brush, transform, .. } => scene.draw_image(brush, view * *transform),
            Self::Shadow { rect, radius, sigma, color } => {
                scene.draw_blurred_rounded_rect(view, *rect, *color, *radius, *sigma);
            }
            Self::Text { font, size, color, glyphs, .. } => {
                let glyphs = glyphs.iter().map(|&Glyph { id, x, y }| vello::Glyph { id, x, y });
                scene.draw_glyphs(font).transform(view).font_size(*size).brush(*color).draw(Fill::NonZero, glyphs);
            }
        }
    }

    pub(crate) fn vello_cpu(
        &self,
        context: &mut RenderContext,
        resources: &mut Resources,
        stencil: &mut Stencil,
        drawing: &Drawing,
        view: Affine,
    ) {
        let draw = |context: &mut RenderContext, calls: &[Call]| {
            calls.iter().for_each(|call| encode::vello_cpu(context, drawing, view, call));
        };
        context.set_transform(view);
        match self {
            Self::Svg(_) => {}
            Self::PushRectClip(rect) => context.push_clip_rect(rect),
            Self::Blended { mode, call, .. } => {
                context.set_blend_mode(*mode);
                draw(context, std::slice::from_ref(call));
                context.set_blend_mode(BlendMode::default());
            }
            Self::Masked { kind: MaskKind::Alpha, content, mask, .. } => {
                context.push_layer(None, None, None, None, None);
                draw(context, content);
                context.push_blend_layer(Compose::DestIn.into());
                draw(context, mask);
                context.pop_layer();
                context.pop_layer();
            }
            Self::Masked { kind: MaskKind::Luminance, content, mask, .. } => {
                let (width, height): (u16, u16) = (context.width(), context.height());
                let (aside, pixmap) = stencil.get_or_insert_with(|| {
                    (RenderContext::new_with(width, height, *context.render_settings()), Pixmap::new(width, height))
                });
                aside.reset();
                draw(aside, mask);
                aside.flush();
                aside.render(&mut *pixmap, resources);
                context.push_mask_layer(Mask::new_luminance(pixmap));
                draw(context, content);
                context.pop_layer();
            }
            Self::Filtered { transform, sparse, call } => {
                let (filter, clip) = sparse.as_ref().expect("vello_cpu is given only the filters that it has");
                context.set_transform(view * *transform);
                context.push_layer(clip.as_ref(), None, None, None, Some(filter.clone()));
                encode::vello_cpu(context, drawing, view * *transform, call);
                context.pop_layer();
            }
            Self::Image { brush, sparse, transform } => {
                context.set_transform(view * *transform);
                context.set_paint(sparse.clone());
                context.fill_rect(&Rect::new(0.0, 0.0, brush.image.width.into(), brush.image.height.into()));
            }
            Self::Shadow { rect, radius, sigma, color } => {
                context.set_paint(*color);
                context.fill_blurred_rounded_rect(rect, *radius as f32, *sigma as f32);
            }
            Self::Text { font, size, color, glyphs, .. } => {
                context.set_paint(*color);
                let glyphs = glyphs.iter().map(|&Glyph { id, x, y }| vello_cpu::Glyph { id, x, y });
                // A glyph that fails shows in the picture.
                _ = context.glyph_run(resources, font).font_size(*size).hint(false).fill_glyphs(glyphs);
            }
        }
    }
}
