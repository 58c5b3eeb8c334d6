//! The caller's targets, render passes and textures.

use inkfold::gpu::{Canvas, Target};
use inkfold::kurbo::{Affine, Circle, Rect};
use inkfold::peniko::{Color, ImageAlphaType, ImageBrush};
use inkfold::wgpu::util::DeviceExt;
use inkfold::wgpu::{self, TextureFormat, TextureUsages};
use inkfold::{Region, RenderParams, Renderer, Scene};

use crate::support::{BLUE, Backend, PLAIN, Picture, RED, fill, image, scene};

const SIDE: u32 = 64;

/// With every texel the same.
fn texture(format: TextureFormat, usage: TextureUsages, texel: &[u8]) -> wgpu::Texture {
    texture_of(format, usage, &texel.repeat((SIDE * SIDE) as usize))
}

fn texture_of(format: TextureFormat, usage: TextureUsages, bytes: &[u8]) -> wgpu::Texture {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: SIDE, height: SIDE, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage: usage | TextureUsages::COPY_SRC,
        view_formats: &[],
    };
    PLAIN.device.create_texture_with_data(&PLAIN.queue, &descriptor, Default::default(), bytes)
}

fn two_colours() -> Scene {
    scene(|scene| {
        fill(scene, Color::from_rgb8(200, 100, 50), Rect::new(0.0, 0.0, 8.0, 8.0));
        fill(scene, Color::from_rgba8(255, 0, 0, 102), Rect::new(8.0, 0.0, 16.0, 8.0));
    })
}

#[test]
#[ignore = "needs a GPU adapter"]
fn each_format_is_replaced_or_drawn_over_in_a_rectangle() {
    let (attached, grey) = (TextureUsages::RENDER_ATTACHMENT, [100, 100, 100, 255]);
    // Of the opaque colour, the translucent one, and nothing. Linear light of 0.4 is 170 in sRGB.
    for (format, usage, over, expected) in [
        (
            TextureFormat::Rgba8Unorm,
            TextureUsages::STORAGE_BINDING,
            false,
            [[200, 100, 50, 255], [102, 0, 0, 102], [0; 4]],
        ),
        (TextureFormat::Bgra8Unorm, attached, false, [[50, 100, 200, 255], [0, 0, 102, 102], [0; 4]]),
        (
            TextureFormat::Rgba8Unorm,
            attached | TextureUsages::STORAGE_BINDING,
            true,
            [[200, 100, 50, 255], [162, 60, 60, 255], grey],
        ),
        (TextureFormat::Rgba8UnormSrgb, attached, false, [[200, 100, 50, 255], [170, 0, 0, 102], [0; 4]]),
        (TextureFormat::Bgra8UnormSrgb, attached, true, [[50, 100, 200, 255], [78, 78, 183, 255], grey]),
    ] {
        let texture = texture(format, usage, &grey);
        let view = texture.create_view(&Default::default());
        let target = Target::from(&view).at([5, 20]);
        PLAIN
            .renderer()
            .render_to_texture(&two_colours(), &RenderParams::new(24, 8), if over { target.over() } else { target })
            .unwrap();
        let inside = |x: usize, y: usize| (5..29).contains(&x) && (20..28).contains(&y);
        PLAIN.picture(&texture).assert_within(
            1,
            &Picture::from_fn(64, 64, |x, y| if inside(x, y) { expected[(x - 5) / 8] } else { grey }),
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_float_target_gets_linear_light_by_either_route() {
    for usage in [TextureUsages::STORAGE_BINDING, TextureUsages::RENDER_ATTACHMENT] {
        let texture = texture(TextureFormat::Rgba16Float, usage, &[0; 8]);
        let view = texture.create_view(&Default::default());
        PLAIN.renderer().render_to_texture(&two_colours(), &RenderParams::new(24, 8), &view).unwrap();
        let layout = wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row: Some(SIDE * 8), rows_per_image: None };
        let bytes = PLAIN.download(u64::from(SIDE * SIDE * 8), |encoder, buffer| {
            encoder.copy_texture_to_buffer(
                texture.as_image_copy(),
                wgpu::TexelCopyBufferInfo { buffer, layout },
                texture.size(),
            );
        });
        let value = |at: usize| {
            f32::from_bits(u32::from(u16::from_le_bytes([bytes[2 * at], bytes[2 * at + 1]])) << 13) * 2_f32.powi(112)
        };
        for (at, expected) in [(0, 0.5776), (1, 0.1274), (2, 0.0319), (3, 1.0), (32, 0.4), (33, 0.0), (35, 0.4)] {
            assert!((value(at) - expected).abs() < 0.001, "{usage:?} {at}: {}", value(at));
        }
    }
}

fn disc(color: Color) -> Scene {
    scene(|scene| _ = fill(scene, color, Circle::new((20.0, 20.0), 18.0)))
}

const DAMAGE: Region = Region { x: 7, y: 9, width: 20, height: 13 };

/// A red disc, but blue within the damage.
fn repaired(backend: Backend, params: &RenderParams) -> Picture {
    let [red, blue] = [RED, BLUE].map(|color| backend.draw(&disc(color), params));
    let is_damaged = |x: usize, y: usize| (7..27).contains(&x) && (9..22).contains(&y);
    Picture::from_fn(red.width, params.height as usize, |x, y| if is_damaged(x, y) { &blue } else { &red }.at(x, y))
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_canvas_is_prepared_repaired_and_resized_apart_from_its_painting() {
    let mut canvas = Canvas::new(&PLAIN.device, TextureFormat::Rgba8Unorm).unwrap();
    let mut frame = |color: Color, params: RenderParams| {
        let (texture, mut encoder) =
            (texture(TextureFormat::Rgba8Unorm, TextureUsages::RENDER_ATTACHMENT, &[0; 4]), PLAIN.encoder());
        PLAIN.renderer().prepare(&mut encoder, &disc(color), &params, &mut canvas).unwrap();
        let (view, ops) = (texture.create_view(&Default::default()), wgpu::Operations::default());
        let color_attachments =
            &[Some(wgpu::RenderPassColorAttachment { view: &view, depth_slice: None, resolve_target: None, ops })];
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
        pass.set_viewport(3.0, 4.0, params.width as f32, params.height as f32, 0.0, 1.0);
        canvas.paint(&mut pass);
        drop(pass);
        PLAIN.queue.submit([encoder.finish()]);
        PLAIN.picture(&texture).crop(3, 4, params.width, params.height)
    };
    let (params, resized) = (RenderParams::new(41, 39), RenderParams::new(50, 33));
    frame(RED, params).assert_within(0, &Backend::Gpu.draw(&disc(RED), &params));
    frame(BLUE, params.with_region(DAMAGE)).assert_within(0, &repaired(Backend::Gpu, &params));
    frame(BLUE, resized.with_region(DAMAGE)).assert_within(0, &Backend::Gpu.draw(&disc(BLUE), &resized));
}

#[test]
fn damage_is_repaired_in_place_in_memory() {
    let (params, mut renderer) = (RenderParams::new(41, 39), Renderer::new(inkfold::Backend::Cpu).unwrap());
    let mut picture = Backend::Cpu.draw(&disc(RED), &params);
    renderer.repair(&disc(BLUE), &params.with_region(DAMAGE), picture.pixels.as_flattened_mut()).unwrap();
    picture.assert_within(0, &repaired(Backend::Cpu, &params));
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_texture_serves_as_an_image_and_shows_its_changes() {
    let pixel = |x: u32, y: u32| [x as u8 * 4, y as u8 * 4, (x + y) as u8 % 2 * 200, 255];
    let plain = image(SIDE, SIDE, pixel);
    let draw = |brush: &ImageBrush, scale: f64| scene(|scene| _ = scene.draw_image(brush, Affine::scale(scale)));
    let params = RenderParams::new(48, 48);
    for format in [TextureFormat::Rgba8Unorm, TextureFormat::Rgba8UnormSrgb] {
        let texture =
            texture_of(format, TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST, plain.image.data.data());
        let lent = ImageBrush::from(PLAIN.renderer().image_of(&texture, ImageAlphaType::Alpha).unwrap());
        for scale in [1.0, 0.2, 2.5] {
            Backend::Gpu
                .draw(&draw(&lent, scale), &params)
                .assert_within(1, &Backend::Gpu.draw(&draw(&plain, scale), &params));
        }
        let (kept, layout) = (draw(&lent, 1.0), wgpu::TexelCopyBufferLayout::default());
        assert_eq!(Backend::Gpu.draw(&kept, &params).at(0, 0), [0, 0, 0, 255]);
        PLAIN.queue.write_texture(texture.as_image_copy(), &[255; 4], layout, wgpu::Extent3d::default());
        assert_eq!(Backend::Gpu.draw(&kept, &params).at(0, 0), [255; 4]);
        assert!(Backend::Cpu.try_draw(&kept, &params).err().unwrap().to_string().contains("stands for a texture"));
    }
}
