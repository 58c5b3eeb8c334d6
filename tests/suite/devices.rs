//! A device that is too small, or out of memory, gives an error.

use inkfold::gpu::{GpuRenderer, find_adapter};
use inkfold::kurbo::{Circle, Rect};
use inkfold::{RenderError, RenderParams, wgpu};

use crate::support::{RED, fill, filled, scene};

fn renderer_with(limits: wgpu::Limits) -> Result<GpuRenderer, RenderError> {
    let descriptor = wgpu::DeviceDescriptor { required_limits: limits, ..Default::default() };
    let (device, queue) = pollster::block_on(find_adapter().unwrap().request_device(&descriptor)).unwrap();
    GpuRenderer::new(&device, &queue, None)
}

#[test]
#[ignore = "needs a GPU adapter"]
fn the_lowest_limits_are_refused_by_name() {
    for limits in [wgpu::Limits::downlevel_defaults(), wgpu::Limits::downlevel_webgl2_defaults()] {
        let error = renderer_with(limits).unwrap_err();
        assert!(
            matches!(error, RenderError::DeviceLimit { name: "max_storage_buffers_per_shader_stage", .. }),
            "{error}"
        );
    }
}

#[test]
#[ignore = "needs a GPU adapter"]
fn a_scene_larger_than_any_buffer_is_refused_and_a_smaller_one_drawn() {
    let small =
        wgpu::Limits { max_buffer_size: 1 << 20, max_storage_buffer_binding_size: 1 << 20, ..Default::default() };
    let (mut renderer, params) = (renderer_with(small).unwrap(), RenderParams::new(8, 8));
    let dots = scene(|scene| (0..30_000).for_each(|at| _ = fill(scene, RED, Circle::new((4.0, 4.0), at.into()))));
    assert!(matches!(renderer.render_to_image(&dots, &params), Err(RenderError::TooLarge { .. })));
    assert_eq!(renderer.render_to_image(&filled(Rect::new(0.0, 0.0, 8.0, 8.0)), &params).unwrap()[(4, 4)].0, [255; 4]);
}

/// A software adapter's memory is the process's own. So the test runs again in a process with little
/// address space, and reserves nearly all of that. No real GPU is filled up.
#[test]
#[cfg(target_os = "linux")]
#[ignore = "needs a GPU adapter"]
fn memory_running_out_is_an_error_and_the_renderer_recovers() {
    const CONFINED: &str = "INKFOLD_TEST_CONFINED";
    if find_adapter().unwrap().get_info().device_type != wgpu::DeviceType::Cpu {
        return eprintln!("skipped: the adapter is not a software one");
    }
    if std::env::var_os(CONFINED).is_none() {
        let output = std::process::Command::new("sh")
            .args(["-c", r#"ulimit -v 4000000 && exec "$0" --ignored --exact "$1""#])
            .arg(std::env::current_exe().unwrap())
            .arg("devices::memory_running_out_is_an_error_and_the_renderer_recovers")
            // Each thread takes address space.
            .envs([(CONFINED, "1"), ("RAYON_NUM_THREADS", "2"), ("LP_NUM_THREADS", "2"), ("MALLOC_ARENA_MAX", "1")])
            .output()
            .unwrap();
        return assert!(String::from_utf8_lossy(&output.stdout).contains(" 1 passed"), "{output:?}");
    }
    let (mut renderer, square) = (GpuRenderer::open().unwrap(), filled(Rect::new(0.0, 0.0, 8.0, 8.0)));
    renderer.render_to_image(&square, &RenderParams::new(8, 8)).unwrap();
    let (params, mut pixels) = (RenderParams::new(4096, 4096), vec![0; 4096 * 4096 * 4]);
    let reserve = || Some(Vec::<u8>::new()).and_then(|mut block| block.try_reserve_exact(8 << 20).ok().map(|()| block));
    let mut ballast = Vec::with_capacity(512);
    ballast.extend(std::iter::from_fn(reserve));
    ballast.truncate(ballast.len() - 4);
    let error = renderer.render_into(&square, &params, &mut pixels).unwrap_err();
    let for_an_image = renderer.render_to_image(&square, &params).err();
    drop(std::hint::black_box(ballast));
    assert_eq!(error.to_string(), "the GPU device failed: Out of Memory");
    assert!(matches!(for_an_image, Some(RenderError::OutOfMemory { .. })));
    renderer.render_into(&square, &params, &mut pixels).unwrap();
    assert_eq!(pixels[28..36], [255, 255, 255, 255, 0, 0, 0, 0]);
}
