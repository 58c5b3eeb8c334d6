//! The `features` suite: each feature alone, or whole files, beside the fastest peer that can draw them.
//!
//! Every frame is encoded anew, but for a file's `gpu-retained`.
//! `cpu-accurate` stands beside resvg, and `gpu`, which is accurate too, beside
//! Vello's MSAA16. Where that peer lacks the feature or is wrong, and for `cpu-fast`, the fastest right peer
//! on the CPU takes its place. `program` stands beside resvg's.

mod case;
mod catalog;
mod contest;
mod golden;
mod picking;
mod sketch;

use std::cell::RefCell;
use std::path::Path;

use inkfold::gpu::GpuRenderer;

use self::case::{Case, Subject};
use self::catalog::{FEATURES, Feature};
use self::contest::guarded;
use self::sketch::{FONT, SMALL};
use crate::Args;
use crate::device::Gpu;
use crate::gpu::new_vello;
use crate::program::Programs;
use crate::report::{Row, pair_line};

const SIDES: [u32; 2] = [SMALL, 4096];
const FONT_FILE: &str = "font.ttf";
/// resvg takes most of the time and one core, so it runs several cases at once, far enough apart to keep its speed.
const CORES_PER_CASE: usize = 4;

/// What all cases share.
struct Rig<'a> {
    args: &'a Args,
    graphics: Option<Graphics>,
}

struct Graphics {
    gpu: Gpu,
    inkfold: RefCell<GpuRenderer>,
    vello: Option<RefCell<vello::Renderer>>,
}

impl Graphics {
    fn open(args: &Args) -> anyhow::Result<Self> {
        let (gpu, support) = (Gpu::open()?, vello::AaSupport { area: false, msaa8: false, msaa16: true });
        let vello = args.includes("vello").then(|| new_vello(&gpu, support)).transpose()?;
        Ok(Self { inkfold: GpuRenderer::new(&gpu.device, &gpu.queue, None)?.into(), vello, gpu })
    }
}

pub(crate) fn suite(args: &Args, report: &mut dyn FnMut(Row)) -> anyhow::Result<()> {
    let subjects: Vec<Subject<'_>> = subjects(args)?;
    let does = |work: &str| -> bool { subjects.iter().any(|subject| subject.does(work, args)) };
    let programs: Option<Programs> = does("program").then(|| Programs::find(args)).transpose()?;
    programs.iter().try_for_each(|programs| std::fs::write(programs.folder.path().join(FONT_FILE), FONT))?;
    let open = || Graphics::open(args).map_err(|error| eprintln!("no rows for the GPU: {error:#}")).ok();
    let rig = Rig { args, graphics: does("gpu").then(open).flatten() };
    eprintln!("{} threads, {} cases", rayon::current_num_threads(), subjects.len());

    for batch in subjects.chunks(rayon::current_num_threads().div_ceil(CORES_PER_CASE)) {
        let prepare = |subject| guarded(|| Case::prepare(subject, programs.as_ref(), args));
        let cases: Vec<anyhow::Result<Case<'_>>> = std::thread::scope(|scope| {
            let threads: Vec<_> = batch.iter().map(|&subject| scope.spawn(move || prepare(subject))).collect();
            threads.into_iter().map(|thread| thread.join().expect("panics are caught")).collect()
        });
        for (subject, case) in batch.iter().zip(cases) {
            let pairs = guarded(|| case?.race(&rig)).map_err(|error| eprintln!("{}: {error:#}", subject.name()));
            for pair in pairs.unwrap_or_default() {
                if !args.tsv {
                    eprintln!("{}", pair_line(&pair));
                }
                pair.into_iter().for_each(&mut *report);
            }
        }
    }
    Ok(())
}

/// The small cases come first, and those that take about as long are together.
fn subjects(args: &Args) -> anyhow::Result<Vec<Subject<'_>>> {
    let (files, names): (Vec<&String>, Vec<&String>) = args.scenes.iter().partition(|name| Path::new(name).is_file());
    if let Some(name) = names.iter().find(|&&name| !FEATURES.iter().any(|feature| feature.0.contains(name))) {
        let known: Vec<&str> = FEATURES.iter().map(|feature| feature.0).collect();
        anyhow::bail!("{name} is neither a file nor part of the name of a feature: {}", known.join(", "));
    }
    let is_named = |feature: &&Feature| args.scenes.is_empty() || names.iter().any(|&name| feature.0.contains(name));
    let mut subjects: Vec<Subject<'_>> = files.into_iter().map(|file| Subject::File(Path::new(file))).collect();
    for (side, many) in SIDES.into_iter().flat_map(|side| [(side, false), (side, true)]) {
        subjects.extend(FEATURES.iter().filter(is_named).map(|feature| Subject::Feature { feature, side, many }));
    }
    subjects.retain(|subject| subject.is_wanted(args));
    Ok(subjects)
}
