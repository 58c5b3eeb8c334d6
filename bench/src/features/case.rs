//! One feature at one size and count, or one file: what is drawn, and who draws it.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use fastrand::Rng;
use inkfold::cpu::CpuRenderer;
use inkfold::kurbo::Affine;
use inkfold::svg::{Options, parse_tree, usvg};
use inkfold::{Antialias, image};

use super::catalog::{Feature, Field};
use super::contest::{Contest, Entry, Opening, open};
use super::sketch::{SMALL, Sketch};
use super::{FONT_FILE, Graphics, Rig, golden, picking};
use crate::drawing::{Drawing, Moment, name_of};
use crate::program::{Job, Programs};
use crate::report::Row;
use crate::resvg::{Resvg, svg_text};
use crate::steps::{Step, steps};
use crate::{Args, cpu, gpu, race};

const LIBRARY_WORKS: [&str; 3] = ["cpu-accurate", "cpu-fast", "gpu"];

#[derive(Clone, Copy)]
pub(super) enum Subject<'a> {
    Feature { feature: &'static Feature, side: u32, many: bool },
    File(&'a Path),
}

impl Subject<'_> {
    pub(super) fn name(self) -> String {
        match self {
            Self::Feature { feature, .. } => format!("{}{}", feature.0, self.variant()),
            Self::File(path) => name_of(path),
        }
    }

    /// What `--work` sees after the name of a work.
    fn variant(self) -> String {
        match self {
            Self::Feature { side, many, .. } => format!("-{side}-{}", if many { "many" } else { "few" }),
            Self::File(_) => String::new(),
        }
    }

    pub(super) fn does(self, work: &str, args: &Args) -> bool {
        args.does(&format!("{work}{}", self.variant()))
    }

    fn uses_library(self, args: &Args) -> bool {
        LIBRARY_WORKS.iter().any(|work| self.does(work, args))
    }

    pub(super) fn is_wanted(self, args: &Args) -> bool {
        self.uses_library(args) || self.does("program", args)
    }
}

pub(super) struct Case<'a> {
    pub(super) subject: Subject<'a>,
    pub(super) drawing: Drawing,
    pub(super) moment: Moment,
    pub(super) size: [u32; 2],
    field: Field,
    resvg: Option<(Resvg, Opening)>,
    /// With the first run of resvg's.
    jobs: Option<([Job; 2], Opening)>,
}

impl<'a> Case<'a> {
    /// Does all that needs only one core, and so gives resvg and its program their first runs.
    pub(super) fn prepare(subject: Subject<'a>, programs: Option<&Programs>, args: &Args) -> anyhow::Result<Self> {
        let (mut drawing, field, size): (Drawing, Field, [u32; 2]) = match subject {
            Subject::Feature { feature: &Feature(_, field, load, draw), side, many } => {
                let mut sketch = Sketch::new(load, side, many);
                draw(&mut sketch);
                (sketch.drawing, field, [side; 2])
            }
            Subject::File(_) => (Drawing { real: true, ..Drawing::default() }, Field::SvgOnly, args.size),
        };
        drawing.name = subject.name();
        let moment: Moment = race::moment(&drawing, &Args { size, ..args.clone() }, false, &mut Rng::with_seed(1));
        let mut case = Self { subject, drawing, moment, size, field, resvg: None, jobs: None };
        if matches!(field, Field::All | Field::NoVello | Field::SvgOnly) {
            let svg: Vec<u8> = match subject {
                Subject::Feature { .. } => svg_text(&case.drawing, &case.moment).into(),
                Subject::File(path) => std::fs::read(path)?,
            };
            if subject.uses_library(args) {
                case.open_resvg(&svg, args)?;
            }
            if let Some(programs) = programs.filter(|_| subject.does("program", args)) {
                case.open_programs(&svg, programs)?;
            }
        }
        Ok(case)
    }

    fn open_resvg(&mut self, svg: &[u8], args: &Args) -> anyhow::Result<()> {
        let tree: usvg::Tree = parse_tree(svg, &Options::default())?.0;
        if self.drawing.real {
            let [width, height]: [f32; 2] = self.size.map(|side| side as f32);
            self.moment.view = Affine::scale((width / tree.size().width()).min(height / tree.size().height()).into());
        }
        self.drawing.tree = (self.field != Field::All).then(|| tree.clone());
        if args.includes("resvg") {
            let mut resvg = Resvg::of_tree(tree, self.size)?;
            let opening: Opening = open(&mut resvg, &self.moment);
            self.resvg = Some((resvg, opening));
        }
        Ok(())
    }

    fn open_programs(&mut self, svg: &[u8], programs: &Programs) -> anyhow::Result<()> {
        let mut jobs: [Job; 2] = if let Subject::File(path) = self.subject {
            programs.jobs(path, self.size, &[])?
        } else {
            let folder: &Path = programs.folder.path();
            let path: PathBuf = folder.join(format!("{}.svg", self.drawing.name));
            let fonts: [OsString; 3] =
                ["--skip-system-fonts".into(), "--use-font-file".into(), folder.join(FONT_FILE).into()];
            std::fs::write(&path, svg)?;
            programs.jobs(&path, self.size, &fonts)?
        };
        let opening: Opening = open(&mut jobs[1], &self.moment);
        self.jobs = Some((jobs, opening));
        Ok(())
    }

    pub(super) fn contest<'c>(&'c self, width: Option<u32>, args: &'c Args) -> Contest<'c> {
        Contest { name: &self.drawing.name, real: self.drawing.real, moment: &self.moment, width, args }
    }

    pub(super) fn race(mut self, rig: &Rig<'_>) -> anyhow::Result<Vec<[Row; 2]>> {
        let mut rows: Vec<[Row; 2]> = match self.field {
            _ if !self.subject.uses_library(rig.args) => Vec::new(),
            Field::Golden => golden::race(&self, rig)?,
            Field::Picking => picking::race(&self, rig),
            Field::All | Field::NoSvg | Field::NoVello | Field::SvgOnly => self.race_libraries(rig),
        };
        if let Some(([ours, theirs], opening)) = self.jobs.take() {
            let width: u32 = image::image_dimensions(&theirs.outputs[0]).map_or(self.size[0], |size| size.0);
            let entries: [Entry<'_>; 2] =
                [Entry::new("inkfold", "program", ours), Entry::new("resvg", "program", theirs).opened(opening)];
            rows.extend(self.contest(Some(width), rig.args).run(entries.into()));
        }
        Ok(rows)
    }

    fn race_libraries(&mut self, Rig { args, graphics }: &Rig<'_>) -> Vec<[Row; 2]> {
        let resvg: Option<(Resvg, Opening)> = self.resvg.take();
        let Self { subject, ref drawing, size, field, .. } = *self;
        let steps: Option<Vec<Step>> = steps(drawing, args);
        let mut entries: Vec<Entry<'_>> = Vec::new();
        for (work, antialias) in [("cpu-accurate", Antialias::Accurate), ("cpu-fast", Antialias::Fast)] {
            if subject.does(work, args) {
                entries.push(Entry::new(
                    "inkfold",
                    work,
                    cpu::Inkfold::new(drawing, steps.as_deref(), size, antialias, CpuRenderer::new()),
                ));
            }
        }
        if field != Field::SvgOnly && args.includes("vello_cpu") {
            // Its threads cannot filter, and may slow a small picture down.
            let alone: Option<usize> = (field == Field::NoVello || size[0] <= SMALL).then_some(0);
            for workers in alone.into_iter().chain((field != Field::NoVello).then(rayon::current_num_threads)) {
                entries.push(Entry::new("vello_cpu", "", cpu::VelloCpu::new(drawing, size, workers)));
            }
        }
        entries.extend(resvg.map(|(resvg, opening)| Entry::new("resvg", "cpu-accurate", resvg).opened(opening)));
        if let Some(Graphics { gpu, inkfold, vello }) = graphics.as_ref().filter(|_| subject.does("gpu", args)) {
            let setting = gpu::Setting {
                gpu,
                drawing,
                size,
                rebuilds: true,
                steps: steps.as_deref(),
                antialias: Antialias::Accurate,
            };
            entries.push(Entry::new("inkfold", "gpu", gpu::Inkfold::new(setting, inkfold)));
            if drawing.real {
                let retained = gpu::Setting { rebuilds: false, steps: None, ..setting };
                entries.push(Entry::new("inkfold", "gpu-retained", gpu::Inkfold::new(retained, inkfold)));
            }
            if let Some(vello) = vello.as_ref().filter(|_| matches!(field, Field::All | Field::NoSvg)) {
                entries.extend(gpu::Vello::both_ways(setting, vello).map(|vello| Entry::new("vello", "gpu", vello)));
            }
        }
        self.contest(Some(size[0]), args).run(entries)
    }
}
