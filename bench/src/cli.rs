//! The `cli` suite: the whole inkfold program beside the whole resvg program, from file to PNG.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Context;
use inkfold::image::RgbaImage;

use crate::check::{verdict, wrong_share};
use crate::drawing::{Drawing, name_of};
use crate::program::{Job, Programs, read_png};
use crate::race::{Pace, checked_moment, milliseconds, take_turns};
use crate::report::Row;
use crate::resvg::svg_text;
use crate::{Args, generated};

const PACE: Pace = Pace { turns: 3, turn: Duration::from_millis(100), enough: Duration::from_secs(3) };
const BATCH_SIZE: [u32; 2] = [256, 256];
/// A program writes into an empty folder, and then over its own files, which is slow on some file systems.
const FILE_WORKS: [&str; 4] = ["program", "program-again", "png-bytes", "peak-mib"];
/// resvg's peak is that of one of its processes.
const BATCH_WORKS: [&str; 4] = ["batch", "batch-again", "batch-png-bytes", "batch-peak-mib"];

pub(crate) fn suite(args: &Args, names: &[&str], report: &mut dyn FnMut(Row)) -> anyhow::Result<()> {
    let programs: Programs = Programs::find(args)?;
    eprintln!("{} threads", rayon::current_num_threads());
    for &name in names {
        let generated: Option<Drawing> = generated::by_name(name);
        let mut input: PathBuf = name.into();
        if let Some(drawing) = &generated {
            input = programs.folder.path().join(format!("{name}.svg"));
            std::fs::write(&input, svg_text(drawing, &checked_moment(drawing, args)))?;
        }
        let (size, works) = if input.is_dir() { (BATCH_SIZE, BATCH_WORKS) } else { (args.size, FILE_WORKS) };
        let (scene, jobs): (String, [Job; 2]) = (name_of(&input), programs.jobs(&input, size, &[])?);
        let values: [[Option<f64>; 2]; 4] =
            measure(&scene, jobs, args).map_err(|error| eprintln!("{scene}: {error:#}")).unwrap_or_default();
        for (work, values) in works.into_iter().zip(values) {
            for (renderer, value) in ["inkfold", "resvg"].into_iter().zip(values) {
                report(Row { scene: scene.clone(), real: generated.is_none(), work, renderer, value });
            }
        }
    }
    Ok(())
}

/// Milliseconds, bytes and MiB, each for both programs. Pictures that differ count against inkfold.
fn measure(scene: &str, mut jobs: [Job; 2], args: &Args) -> anyhow::Result<[[Option<f64>; 2]; 4]> {
    // These runs are also the warm-up.
    let peaks: [u64; 2] = [jobs[0].peak_memory().context("inkfold")?, jobs[1].peak_memory().context("resvg")?];
    let bytes: [u64; 2] = [jobs[0].png_bytes()?, jobs[1].png_bytes()?];
    let mut right: bool = true;
    for (ours, theirs) in jobs[0].outputs.iter().zip(&jobs[1].outputs) {
        let name: String = format!("{scene}-{}", name_of(ours));
        right &= compare(&name, ours, theirs, args).map_err(|error| eprintln!("{name}: {error:#}")).is_ok();
    }
    let mut race = |pace: Pace, afresh: bool| -> anyhow::Result<[Option<f64>; 2]> {
        let run = |job: &mut Job, _: &mut fastrand::Rng| -> anyhow::Result<f64> {
            job.outputs.iter().filter(|_| afresh).try_for_each(std::fs::remove_file)?;
            milliseconds(|| job.run())
        };
        let times: Vec<f64> = take_turns(&mut jobs, pace, run).into_iter().collect::<Result<_, _>>()?;
        Ok([right.then_some(times[0]), Some(times[1])])
    };
    Ok([
        race(PACE, true)?,
        race(Pace { turns: 1, ..PACE }, false)?,
        bytes.map(|bytes| Some(bytes as f64)),
        peaks.map(|bytes| Some(bytes as f64 / f64::from(1 << 20))),
    ])
}

fn compare(name: &str, ours: &Path, theirs: &Path, args: &Args) -> anyhow::Result<()> {
    let (ours, theirs): (RgbaImage, RgbaImage) = (read_png(ours)?, read_png(theirs)?);
    verdict(wrong_share(&ours, &theirs, ours.width() as usize), &ours, ours.width(), name, args)
}
