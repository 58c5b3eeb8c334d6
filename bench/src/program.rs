//! Runs the inkfold and resvg programs, and reads what they write.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, ensure};
use inkfold::image::{self, RgbaImage};
use rayon::prelude::*;
use tempfile::TempDir;
use wait4::{ResUse, Wait4};

use crate::Args;
use crate::drawing::Moment;
use crate::race::Runner;

/// The first argument with which the benchmark only runs [`weigh`].
pub(crate) const WEIGH: &str = "--weigh";

pub(crate) struct Programs {
    inkfold: PathBuf,
    resvg: PathBuf,
    /// For generated inputs, and all outputs.
    pub(crate) folder: TempDir,
}

/// Command lines, which run on all cores, and the PNGs that they write.
pub(crate) struct Job {
    lines: Vec<Vec<OsString>>,
    pub(crate) outputs: Vec<PathBuf>,
    /// Holds the outputs.
    _folder: TempDir,
}

impl Programs {
    pub(crate) fn find(args: &Args) -> anyhow::Result<Self> {
        Ok(Self {
            inkfold: find("inkfold", args.inkfold.as_deref(), "cargo build --release")?,
            resvg: find("resvg", args.resvg.as_deref(), "cargo install resvg")?,
            folder: TempDir::new()?,
        })
    }

    /// inkfold's job and resvg's, for a file or for every SVG below a folder.
    pub(crate) fn jobs(&self, input: &Path, size: [u32; 2], options: &[OsString]) -> anyhow::Result<[Job; 2]> {
        let [width, height]: [String; 2] = size.map(|side| side.to_string());
        let line = |program: &Path, rest: &[&Path]| -> Vec<OsString> {
            let start: [OsString; 5] = [program.into(), "-w".into(), (&width).into(), "-h".into(), (&height).into()];
            start.into_iter().chain(options.iter().cloned()).chain(rest.iter().map(OsString::from)).collect()
        };
        let files: Vec<PathBuf> = svg_files(input)?;
        let job = |program: &Path, at_once: bool| -> anyhow::Result<Job> {
            let (folder, mut lines, mut outputs) = (TempDir::new_in(&self.folder)?, Vec::new(), Vec::new());
            for file in &files {
                let below: &Path = if input.is_dir() { file.strip_prefix(input)? } else { Path::new("out") };
                let output: PathBuf = folder.path().join(below).with_extension("png");
                output.parent().map(std::fs::create_dir_all).transpose()?;
                lines.push(line(program, &[file, &output]));
                outputs.push(output);
            }
            if at_once {
                lines = vec![line(program, &[Path::new("--out-dir"), folder.path(), input])];
            }
            Ok(Job { lines, outputs, _folder: folder })
        };
        Ok([job(&self.inkfold, input.is_dir())?, job(&self.resvg, false)?])
    }
}

fn find(name: &str, given: Option<&Path>, remedy: &str) -> anyhow::Result<PathBuf> {
    let beside: PathBuf = std::env::current_exe()?.with_file_name(format!("{name}{}", std::env::consts::EXE_SUFFIX));
    let path: PathBuf = given.map_or_else(|| if beside.is_file() { beside } else { name.into() }, Path::to_owned);
    run([path.as_os_str(), "--version".as_ref()])
        .with_context(|| format!("cannot run {}; get it with `{remedy}`, or name it with --{name}", path.display()))?;
    Ok(path)
}

fn svg_files(input: &Path) -> anyhow::Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = Vec::new();
    for entry in walkdir::WalkDir::new(input).sort_by_file_name() {
        let path: PathBuf = entry?.into_path();
        let is_svg: bool = path == input || path.extension().is_some_and(|end| end == "svg" || end == "svgz");
        files.extend((is_svg && path.is_file()).then_some(path));
    }
    ensure!(!files.is_empty(), "{} holds no SVG", input.display());
    Ok(files)
}

impl Job {
    pub(crate) fn run(&self) -> anyhow::Result<()> {
        self.lines.par_iter().with_max_len(1).try_for_each(|line| run(line).map(drop))
    }

    /// Runs it, and returns the peak resident bytes of its largest process.
    ///
    /// Linux counts a parent's peak as its child's, so a fresh and small copy of the benchmark starts each.
    pub(crate) fn peak_memory(&self) -> anyhow::Result<u64> {
        let start: [OsString; 2] = [std::env::current_exe()?.into(), WEIGH.into()];
        let peak = |line: &Vec<OsString>| -> anyhow::Result<u64> { Ok(run(start.iter().chain(line))?.trim().parse()?) };
        self.lines.par_iter().map(peak).try_reduce(|| 0, |a, b| Ok(a.max(b)))
    }

    pub(crate) fn png_bytes(&self) -> anyhow::Result<u64> {
        self.outputs.iter().map(|path| Ok(path.metadata()?.len())).sum()
    }
}

impl Runner for Job {
    fn frame(&mut self, _: &Moment) -> anyhow::Result<()> {
        self.run()
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        Ok(read_png(&self.outputs[0])?.into_raw())
    }
}

fn command(line: impl IntoIterator<Item: Into<OsString>>) -> Command {
    let mut words = line.into_iter().map(Into::into);
    let mut command = Command::new(words.next().unwrap_or_default());
    command.args(words);
    command
}

/// Returns its standard output.
fn run(line: impl IntoIterator<Item: Into<OsString>>) -> anyhow::Result<String> {
    let Output { status, stdout, stderr } = command(line).output()?;
    ensure!(status.success(), "{status}: {}", String::from_utf8_lossy(&stderr).trim());
    Ok(String::from_utf8(stdout)?)
}

/// Runs a command line, and prints its peak resident bytes.
pub(crate) fn weigh(line: impl Iterator<Item = OsString>) -> anyhow::Result<()> {
    let ResUse { status, rusage } = command(line).stdout(Stdio::null()).spawn()?.wait4()?;
    ensure!(status.success(), "{status}");
    println!("{}", rusage.maxrss);
    Ok(())
}

/// Premultiplied, as pictures are compared.
pub(crate) fn read_png(path: &Path) -> anyhow::Result<RgbaImage> {
    let mut picture: RgbaImage = image::open(path).with_context(|| path.display().to_string())?.into_rgba8();
    picture.as_chunks_mut().0.par_iter_mut().for_each(|[red, green, blue, alpha]: &mut [u8; 4]| {
        for level in [red, green, blue] {
            *level = ((u16::from(*level) * u16::from(*alpha) + 127) / 255) as u8;
        }
    });
    Ok(picture)
}
