//! Shows an SVG in a window: `viewer FILE.svg`.
//!
//! Drag to pan, scroll to zoom, and press C for the clip boxes. A path of a colour or gradient is
//! highlighted under the pointer. The title has the last frame's time.

mod drawing;
mod screen;
mod view;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Context;
use winit::application::ApplicationHandler;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop};
use winit::window::WindowId;

use crate::drawing::Drawing;
use crate::screen::Screen;
use crate::view::View;

enum App {
    Loaded(Box<Drawing>),
    Open(Box<View>),
    Failed(anyhow::Error),
}

impl App {
    fn attempt(&mut self, events: &ActiveEventLoop, step: impl FnOnce(&mut Self) -> anyhow::Result<()>) {
        if let Err(error) = step(self) {
            *self = Self::Failed(error);
            events.exit();
        }
    }
}

impl ApplicationHandler for App {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        self.attempt(events, |app| {
            if let Self::Loaded(drawing) = app {
                *app = Self::Open(View::new(Screen::open(events)?, std::mem::take(drawing))?.into());
            }
            Ok(())
        });
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if event == WindowEvent::CloseRequested {
            events.exit();
        }
        self.attempt(events, |app| if let Self::Open(view) = app { view.handle(event) } else { Ok(()) });
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        self.attempt(events, |app| {
            let Self::Open(view) = app else { return Ok(()) };
            let soon = ControlFlow::wait_duration(Duration::from_millis(1));
            events.set_control_flow(if view.poll_pick()? { soon } else { ControlFlow::Wait });
            Ok(())
        });
    }
}

fn main() -> anyhow::Result<()> {
    let path: PathBuf = std::env::args_os().nth(1).context("usage: viewer FILE.svg")?.into();
    let mut app = App::Loaded(Drawing::open(&path).with_context(|| path.display().to_string())?.into());
    EventLoop::new()?.run_app(&mut app)?;
    if let App::Failed(error) = app { Err(error) } else { Ok(()) }
}
