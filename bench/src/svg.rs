//! The `svg` suite: files with all their features, on each back end, beside resvg's rendering.

use std::path::Path;

use inkfold::RenderParams;
use inkfold::cpu::CpuRenderer;
use inkfold::gpu::GpuRenderer;
use inkfold::kurbo::Affine;
use inkfold::svg::{Document, Options, parse_tree};
use inkfold::wgpu::{TextureUsages, TextureView};
use resvg::tiny_skia::{self, Pixmap};

use crate::Args;
use crate::check::{MOST_WRONG, wrong_share};
use crate::device::Gpu;
use crate::race::time;
use crate::report::Row;

pub(crate) fn suite(args: &Args, report: &mut dyn FnMut(Row)) -> anyhow::Result<()> {
    let gpu: Option<Gpu> = args.does("whole-gpu").then(Gpu::open).transpose()?;
    let [width, height]: [u32; 2] = args.size;
    for path in args.scenes.iter().map(Path::new) {
        let (tree, _) = parse_tree(&std::fs::read(path)?, &Options::default())?;
        let Document { scene, size, .. } = Document::from_tree(&tree);
        let scale: f64 = (f64::from(width) / size.width).min(f64::from(height) / size.height);
        let params: RenderParams = RenderParams::new(width, height).with_view(Affine::scale(scale));
        let mut reference: Pixmap =
            Pixmap::new(width, height).ok_or(anyhow::anyhow!("the size is too large for resvg"))?;
        let peer: f64 = time(|| {
            reference.fill(tiny_skia::Color::TRANSPARENT);
            resvg::render(&tree, tiny_skia::Transform::from_scale(scale as f32, scale as f32), &mut reference.as_mut());
            Ok(())
        })?;
        let name: String = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut finish = |work: &'static str, ours: f64, pixels: &[u8]| {
            let right: bool = wrong_share(pixels, reference.data(), width as usize) <= MOST_WRONG;
            for (renderer, value) in [("inkfold", right.then_some(ours)), ("resvg", Some(peer))] {
                report(Row { scene: name.clone(), real: true, work, renderer, value });
            }
        };
        if args.does("whole-cpu") {
            let (mut renderer, mut pixels): (CpuRenderer, Vec<u8>) =
                (CpuRenderer::new(), vec![0; reference.data().len()]);
            finish("whole-cpu", time(|| Ok(renderer.render_into(&scene, &params, &mut pixels)?))?, &pixels);
        }
        if let Some(gpu) = &gpu {
            let mut renderer = GpuRenderer::new(&gpu.device, &gpu.queue, None)?;
            let target: TextureView = gpu.target(args.size, TextureUsages::STORAGE_BINDING);
            let ours: f64 = time(|| renderer.render_to_texture(&scene, &params, &target).map(|_| gpu.wait())?)?;
            finish("whole-gpu", ours, &gpu.pixels(&target)?);
            if args.profile {
                eprintln!("{name}: {:?}", renderer.statistics());
            }
        }
    }
    Ok(())
}
