//! An egui application with a canvas of cards. A card rises when pressed, and can be dragged.

mod card;
mod painter;

use std::sync::Arc;

use eframe::egui;
use inkfold::cpu::CpuRenderer;
use inkfold::kurbo::{Affine, Point, Vec2};
use inkfold::peniko::Color;
use inkfold::peniko::color::palette::css;
use inkfold::{RenderError, RenderParams, Scene, Slot};

const CARDS: [(Color, &str); 3] = [
    (css::GOLD, "Each card is a part, encoded once."),
    (css::SKY_BLUE, "Dragging one changes only its transform."),
    (css::SALMON, "Pressing one changes only its depth."),
];

struct Cards {
    scene: Arc<Scene>,
    /// Indexed by id.
    placements: Vec<(Slot, Vec2)>,
    held: Option<u32>,
    top: f32,
    /// A press needs its answer in the same frame, which the CPU gives without waiting for the GPU.
    picker: CpuRenderer,
}

impl Cards {
    fn new() -> Self {
        let (mut printer, mut scene) = (card::Printer::new(), Scene::new());
        let place = |(id, (color, text)): (u32, (Color, &str))| -> (Slot, Vec2) {
            let corner: Vec2 = Vec2::new(40.0, 40.0) + Vec2::new(150.0, 90.0) * f64::from(id);
            (scene.place(&printer.card(id, color, text), Affine::translate(corner)).slot(), corner)
        };
        let placements: Vec<(Slot, Vec2)> = (0..).zip(CARDS).map(place).collect();
        Self { scene: Arc::new(scene), placements, held: None, top: 0.0, picker: CpuRenderer::new() }
    }

    fn canvas(&mut self, ui: &mut egui::Ui) -> Result<(), RenderError> {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), egui::Sense::drag());
        if let Some(press) = ui.input(|input| input.pointer.press_origin()).filter(|_| response.drag_started()) {
            let point = Point::new((press.x - rect.left()).into(), (press.y - rect.top()).into());
            let params = RenderParams::new(rect.width().ceil() as u32, rect.height().ceil() as u32);
            self.held = self.picker.pick(&self.scene, &params, &[point])?[0];
            self.top += 1.0;
        }
        if let Some(id) = self.held.filter(|_| response.dragged()) {
            let (slot, corner) = &mut self.placements[id as usize];
            *corner += Vec2::new(response.drag_delta().x.into(), response.drag_delta().y.into());
            Arc::make_mut(&mut self.scene).edit(*slot).transform(Affine::translate(*corner)).z(self.top);
        }
        painter::paint(ui, rect, self.scene.clone());
        Ok(())
    }
}

impl eframe::App for Cards {
    fn ui(&mut self, ui: &mut egui::Ui, _: &mut eframe::Frame) {
        egui::CentralPanel::default().show(ui, |ui| {
            ui.heading("Drag the cards");
            if let Err(error) = self.canvas(ui) {
                eprintln!("{error}");
            }
        });
    }
}

fn main() -> eframe::Result {
    let create: eframe::AppCreator<'_> = Box::new(|context| {
        painter::install(context.wgpu_render_state.as_ref().ok_or("eframe is not drawing with wgpu")?)?;
        context.egui_ctx.set_theme(egui::Theme::Light);
        Ok(Box::new(Cards::new()))
    });
    eframe::run_native("inkfold cards", eframe::NativeOptions::default(), create)
}
