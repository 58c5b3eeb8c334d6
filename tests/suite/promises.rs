//! The same bytes every time, and the same picture everywhere, on random scenes.

use std::num::NonZeroUsize;

use inkfold::cpu::{CpuRenderer, SimdLevel};
use inkfold::kurbo::{Affine, BezPath, Rect, Stroke};
use inkfold::peniko::{Color, Fill, Gradient};
use inkfold::{Antialias, Region, RenderParams, Renderer, Scene};
use proptest::prelude::*;

use crate::random::Random;
use crate::support::{Backend, FULL, Picture, seeded};

const SIDE: u32 = 160;

/// Some views are zoomed in far enough for paths to be prepared on the host.
pub(crate) fn frame(seed: u64) -> (Scene, RenderParams) {
    let mut random = Random::new(seed, SIDE);
    random.effects = seed % 4 == 1;
    let view = Affine::scale_about(random.pick([1.0, 1.0, 1.0, 0.3, 6.0, 3000.0]), random.point()) * random.transform();
    let antialias = random.pick([Antialias::Accurate, Antialias::Fast]);
    (random.scene(2), RenderParams::new(SIDE, SIDE - 3).with_view(view).with_antialias(antialias))
}

fn simd_levels() -> Vec<SimdLevel> {
    let best = SimdLevel::new();
    #[cfg(target_arch = "x86_64")]
    let lesser = [
        best.as_avx2().map(SimdLevel::Avx2),
        best.as_sse4_2().map(SimdLevel::Sse4_2),
        best.as_sse2().map(SimdLevel::Sse2),
    ];
    #[cfg(not(target_arch = "x86_64"))]
    let lesser: [Option<SimdLevel>; 0] = [];
    lesser.into_iter().flatten().chain([best, SimdLevel::fallback()]).collect()
}

#[test]
fn the_cpu_gives_the_same_bytes_on_any_threads_and_simd_level() {
    proptest!(seeded(48), |(seed: u64)| {
        let (scene, params) = frame(seed);
        // Large enough for threads to be used.
        let params = RenderParams::new(4 * SIDE, 4 * SIDE).with_view(params.view.then_scale(4.0)).with_antialias(params.antialias);
        let expected = Backend::Cpu.draw(&scene, &params);
        for (level, threads) in simd_levels().into_iter().zip([1, 2, 3, 7, 1]) {
            let mut renderer = CpuRenderer::new().with_simd_level(level).with_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
            Picture::drawn(&params, |pixels| renderer.render_into(&scene, &params, pixels)).unwrap().assert_within(0, &expected);
        }
    });
}

#[test]
fn threads_share_a_long_path_without_a_seam() {
    proptest!(seeded(12), |(seed: u64)| {
        let (mut random, mut scene) = (Random::new(seed, SIDE), Scene::new());
        let path: BezPath = (0..random.pick([400, 1500])).flat_map(|_| random.path(3)).collect();
        let (rule, transform) = (random.pick([Fill::NonZero, Fill::EvenOdd]), random.transform());
        let ramp = Gradient::new_linear((0.0, 0.0), (99.0, 9.0)).with_stops([Color::BLACK, Color::WHITE]);
        scene.push_clip(Fill::EvenOdd, transform, &path);
        scene.fill(rule, Affine::IDENTITY, &ramp, None, &path);
        scene.pop();
        scene.stroke(&Stroke { width: 0.02, ..random.stroke() }, transform, Color::BLACK, None, &path);
        scene.fill(rule, Affine::IDENTITY, Color::WHITE, None, &Rect::new(0.0, 0.0, 160.0, 40.0));
        let params = frame(seed).1;
        let [alone, shared] = [1, 9].map(|threads| {
            let mut renderer = CpuRenderer::new().with_threads(NonZeroUsize::new(threads).unwrap()).unwrap();
            Picture::drawn(&params, |pixels| renderer.render_into(&scene, &params, pixels)).unwrap()
        });
        shared.assert_within(0, &alone);
    });
}

#[test]
#[ignore = "needs a GPU adapter"]
fn both_back_ends_give_the_same_picture() {
    proptest!(seeded(160), |(seed: u64)| {
        let (scene, params) = frame(seed);
        let (cpu, gpu) = (Backend::Cpu.draw(&scene, &params), Backend::Gpu.draw(&scene, &params));
        gpu.softened().assert_within(16, &cpu.softened());
        let apart = gpu.differences(&cpu).into_iter().filter(|&levels| levels > 4).count();
        assert!(apart * 1000 <= cpu.pixels.len(), "{apart} pixels are more than 4 levels apart");
    });
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_gpu_gives_the_same_bytes_again_and_with_subgroups() {
    proptest!(seeded(12), |(seed: u64)| {
        let (scene, params) = frame(seed);
        let [first, again] = [0; 2].map(|_| Picture::drawn(&params, |pixels| FULL.renderer().render_into(&scene, &params, pixels)).unwrap());
        again.assert_within(0, &first);
        Backend::Gpu.draw(&scene, &params).assert_within(0, &first);
    });
}

on_both_back_ends! {
    fn a_region_has_the_pixels_of_the_whole(backend) {
        proptest!(seeded(48), |(seed: u64, x in 0..100_u32, y in 0..100_u32, width in 1..60_u32, height in 1..57_u32)| {
            let (scene, params) = frame(seed);
            let part = backend.draw(&scene, &params.with_region(Region { x, y, width, height }));
            part.assert_within(0, &backend.draw(&scene, &params).crop(x, y, width, height));
        });
    }
}

#[test]
fn bands_and_pngs_hold_the_whole_picture() {
    let (scene, params) = frame(11);
    let mut renderer = Renderer::new(inkfold::Backend::Cpu).unwrap();
    let mut joined = Vec::new();
    let take = |band: Region, pixels: &mut [u8]| {
        assert!(band.height <= 13 && joined.len() as u32 == band.y * SIDE * 4);
        joined.extend_from_slice(pixels);
        Ok(())
    };
    renderer.render_bands(&scene, &params, 13, take).unwrap();
    assert!(joined == Backend::Cpu.draw(&scene, &params).pixels.as_flattened());
    let mut png = Vec::new();
    renderer.write_png(&scene, &params, &mut png).unwrap();
    assert!(inkfold::image::load_from_memory(&png).unwrap().into_rgba8() == renderer.render(&scene, &params).unwrap());
}
