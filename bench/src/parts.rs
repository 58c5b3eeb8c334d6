//! The `parts` suite: edits and picks in a scene of 100,000 draws in 1,000 parts.

use fastrand::Rng;
use inkfold::cpu::CpuRenderer;
use inkfold::gpu::GpuRenderer;
use inkfold::kurbo::{Affine, Circle, Point};
use inkfold::peniko::{Color, Fill};
use inkfold::wgpu::{TextureUsages, TextureView};
use inkfold::{Part, Placed, RenderParams, Scene, Slot};

use crate::Args;
use crate::check::{MOST_WRONG, wrong_share};
use crate::device::Gpu;
use crate::drawing::SIDE;
use crate::race::time;
use crate::report::Row;

type Edit = fn(Placed<'_>, &mut Rng);

const PART_SIDE: f64 = 100.0;
const EDITS: [(&str, Edit); 3] = [
    ("replaced", |placed, rng| _ = placed.replace(&part(rng))),
    ("moved", |placed, rng| _ = placed.transform(somewhere(rng))),
    ("re-ordered", |placed, rng| _ = placed.z(rng.f32())),
];

fn part(rng: &mut Rng) -> Part {
    let mut scene = Scene::new();
    for _ in 0..100 {
        let disc = Circle::new((rng.f64() * PART_SIDE, rng.f64() * PART_SIDE), 2.0 + 6.0 * rng.f64());
        let color = Color::from_rgba8(rng.u8(..), rng.u8(..), rng.u8(..), 128);
        scene.fill(Fill::NonZero, Affine::IDENTITY, color, None, &disc).id(rng.u32(..1 << 30));
    }
    scene.into()
}

fn somewhere(rng: &mut Rng) -> Affine {
    Affine::translate((rng.f64() * (SIDE - PART_SIDE), rng.f64() * (SIDE - PART_SIDE)))
}

pub(crate) fn suite(args: &Args, report: &mut dyn FnMut(Row)) -> anyhow::Result<()> {
    let (gpu, mut rng, mut scene): (Gpu, Rng, Scene) = (Gpu::open()?, Rng::with_seed(1), Scene::new());
    let (mut renderer, mut cpu) = (GpuRenderer::new(&gpu.device, &gpu.queue, None)?, CpuRenderer::new());
    let target: TextureView = gpu.target(args.size, TextureUsages::STORAGE_BINDING);
    let slots: Vec<Slot> = (0..1000).map(|_| scene.place(&part(&mut rng), somewhere(&mut rng)).slot()).collect();
    let [width, height]: [u32; 2] = args.size;
    let fit: Affine = Affine::scale(f64::from(width.max(height)) / SIDE);
    let params: RenderParams = RenderParams::new(width, height).with_view(fit).with_background(Color::WHITE);
    let mut rows = |scene: String, work: &'static str, entries: [(&'static str, Option<f64>); 2]| {
        for (renderer, value) in entries {
            report(Row { scene: scene.clone(), real: false, work, renderer, value });
        }
    };

    for (name, edit) in EDITS {
        let mut frame = |scene: &Scene, params: &RenderParams| -> anyhow::Result<()> {
            renderer.render_to_texture(scene, params, &target)?;
            gpu.wait()
        };
        let camera: f64 = time(|| frame(&scene, &params.with_view(fit.then_translate((rng.f64(), rng.f64()).into()))))?;
        let edited: f64 = time(|| {
            edit(scene.edit(slots[rng.usize(..slots.len())]), &mut rng);
            frame(&scene, &params)
        })?;
        let wrong: f64 = wrong_share(&gpu.pixels(&target)?, &cpu.render_to_image(&scene, &params)?, width as usize);
        rows(
            name.to_owned(),
            "one-part",
            [("edit", (wrong <= MOST_WRONG).then_some(edited)), ("camera", Some(camera))],
        );
    }

    for count in [1, 100] {
        let points: Vec<Point> = (0..count).map(|_| fit * Point::new(rng.f64() * SIDE, rng.f64() * SIDE)).collect();
        let agree: bool = renderer.pick(&scene, &params, &points)? == cpu.pick(&scene, &params, &points)?;
        let on_gpu: f64 = time(|| Ok(renderer.pick(&scene, &params, &points).map(drop)?))?;
        let on_cpu: f64 = time(|| Ok(cpu.pick(&scene, &params, &points).map(drop)?))?;
        rows(format!("points-{count}"), "pick", [("gpu", agree.then_some(on_gpu)), ("cpu", Some(on_cpu))]);
    }
    Ok(())
}
