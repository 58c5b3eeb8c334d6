//! What the viewer draws, and how it answers the user.

use std::time::Instant;

use inkfold::gpu::{GpuRenderer, Picks, Target};
use inkfold::kurbo::{Affine, Point, Size, Stroke};
use inkfold::peniko::color::palette::css;
use inkfold::{RenderParams, Scene, wgpu};
use winit::event::{MouseButton, MouseScrollDelta, WindowEvent};

use crate::drawing::Drawing;
use crate::screen::Screen;

pub(crate) struct View {
    screen: Screen,
    renderer: GpuRenderer,
    drawing: Drawing,
    /// Pan and zoom, applied once the drawing fits the window.
    camera: Affine,
    pointer: Point,
    is_dragging: bool,
    shows_clip_boxes: bool,
    hovered: Option<u32>,
    picks: Option<Picks>,
    /// The highlight and the boxes, in pixels. Apart from the drawing, so that the drawing stays on the GPU.
    overlay: Scene,
}

impl View {
    pub(crate) fn new(screen: Screen, drawing: Drawing) -> anyhow::Result<Self> {
        Ok(Self {
            renderer: GpuRenderer::new(&screen.device, &screen.queue, None)?,
            screen,
            drawing,
            camera: Affine::IDENTITY,
            pointer: Point::new(-1.0, -1.0),
            is_dragging: false,
            shows_clip_boxes: false,
            hovered: None,
            picks: None,
            overlay: Scene::new(),
        })
    }

    pub(crate) fn handle(&mut self, event: WindowEvent) -> anyhow::Result<()> {
        match event {
            WindowEvent::RedrawRequested => return self.draw(),
            WindowEvent::Resized(_) | WindowEvent::Occluded(false) => self.screen.configure(),
            WindowEvent::MouseInput { state, button: MouseButton::Left, .. } => self.is_dragging = state.is_pressed(),
            WindowEvent::CursorMoved { position, .. } => {
                let last: Point = std::mem::replace(&mut self.pointer, Point::new(position.x, position.y));
                if !self.is_dragging {
                    return self.start_pick();
                }
                self.camera = self.camera.then_translate(self.pointer - last);
            }
            WindowEvent::MouseWheel { delta, .. } => {
                let notches: f64 = match delta {
                    MouseScrollDelta::LineDelta(_, lines) => lines.into(),
                    MouseScrollDelta::PixelDelta(pixels) => pixels.y / 40.0,
                };
                self.camera = self.camera.then_scale_about(1.2_f64.powf(notches), self.pointer);
            }
            WindowEvent::KeyboardInput { event, .. } if event.state.is_pressed() && event.logical_key == "c" => {
                self.shows_clip_boxes ^= true;
            }
            _ => return Ok(()),
        }
        self.screen.window.request_redraw();
        Ok(())
    }

    fn params(&self) -> RenderParams {
        let (width, height): (u32, u32) = (self.screen.config.width, self.screen.config.height);
        let (room, size): (Size, Size) = (Size::new(width.into(), height.into()), self.drawing.size);
        let scale: f64 = (room.width / size.width).min(room.height / size.height);
        let fit: Affine = Affine::scale(scale).then_translate((room - size * scale).to_vec2() / 2.0);
        RenderParams::new(width, height).with_view(self.camera * fit).with_background(css::WHITE)
    }

    fn start_pick(&mut self) -> anyhow::Result<()> {
        let mut encoder: wgpu::CommandEncoder = self.screen.device.create_command_encoder(&Default::default());
        let params: RenderParams = self.params();
        self.picks = Some(self.renderer.record_pick(&mut encoder, &self.drawing.scene, &params, &[self.pointer])?);
        self.screen.queue.submit([encoder.finish()]);
        Ok(())
    }

    /// Takes the answer to a pick if it has come. Returns whether one is still awaited.
    pub(crate) fn poll_pick(&mut self) -> anyhow::Result<bool> {
        self.screen.device.poll(wgpu::PollType::Poll)?;
        if let Some(ids) = self.picks.as_ref().map(Picks::try_take).transpose()?.flatten() {
            self.picks = None;
            if std::mem::replace(&mut self.hovered, ids[0]) != ids[0] {
                self.screen.window.request_redraw();
            }
        }
        Ok(self.picks.is_some())
    }

    fn draw(&mut self) -> anyhow::Result<()> {
        let Some(surface) = self.screen.next_texture()? else { return Ok(()) };
        let (start, params): (Instant, RenderParams) = (Instant::now(), self.params());
        let pen = |width: f64| Stroke::new(width * self.screen.window.scale_factor());
        self.overlay.reset();
        if self.shows_clip_boxes {
            for clip_box in self.renderer.inspect(&self.drawing.scene, &params)?.iter().filter_map(|node| node.clip_box)
            {
                self.overlay.stroke(&pen(1.0), Affine::IDENTITY, css::LIME, None, &clip_box.round().inset(-0.5));
            }
        }
        if let Some(id) = self.hovered {
            let outline = params.view * &self.drawing.outlines[id as usize];
            self.overlay.stroke(&pen(3.0), Affine::IDENTITY, css::MAGENTA, None, &outline);
        }

        let texture: wgpu::TextureView = surface.texture.create_view(&Default::default());
        let mut encoder: wgpu::CommandEncoder = self.screen.device.create_command_encoder(&Default::default());
        self.renderer.record(&mut encoder, &self.drawing.scene, &params, &texture)?;
        let in_pixels = RenderParams::new(params.width, params.height);
        self.renderer.record(&mut encoder, &self.overlay, &in_pixels, Target::from(&texture).over())?;
        self.screen.queue.submit([encoder.finish()]);
        // Only to time the frame.
        self.screen.device.poll(wgpu::PollType::wait_indefinitely())?;
        self.screen.window.set_title(&format!("inkfold viewer: {:.2} ms", start.elapsed().as_secs_f64() * 1e3));
        self.screen.queue.present(surface);
        Ok(())
    }
}
