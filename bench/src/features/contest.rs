//! A short race that survives failures, in which the entries' pictures check each other.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use anyhow::{anyhow, ensure};

use crate::Args;
use crate::check::{MOST_WRONG, verdict, wrong_share};
use crate::drawing::Moment;
use crate::race::{Pace, Runner, milliseconds, take_turns};
use crate::report::Row;

const PACE: Pace = Pace { turns: 3, turn: Duration::from_millis(6), enough: Duration::from_millis(50) };
/// Milliseconds from which a first run is the only one, for a renderer that keeps memory between frames.
const SLOW: f64 = 300.0;
/// The same for a program or resvg, whose first run is like any other.
const SLOW_IF_COLD: f64 = 100.0;

/// The milliseconds and the picture of a first run.
pub(super) type Opening = anyhow::Result<(f64, Vec<u8>)>;

pub(super) struct Entry<'a> {
    renderer: &'static str,
    /// For inkfold, its row. For a peer, the row in which it goes before any faster one; or none.
    work: &'static str,
    runner: Box<dyn Runner + 'a>,
    opening: Option<Opening>,
}

impl<'a> Entry<'a> {
    pub(super) fn new(renderer: &'static str, work: &'static str, runner: impl Runner + 'a) -> Self {
        Self { renderer, work, runner: Box::new(runner), opening: None }
    }

    /// One that has had its first run.
    pub(super) fn opened(self, opening: Opening) -> Self {
        Self { opening: Some(opening), ..self }
    }

    fn runs_again(&self, first: f64) -> bool {
        // A GPU's first frame may compile shaders.
        self.work == "gpu"
            || first < if self.work == "program" || self.renderer == "resvg" { SLOW_IF_COLD } else { SLOW }
    }
}

/// Work that has an answer in place of a picture.
pub(super) struct Task<F>(pub(super) F, pub(super) Vec<u8>);

impl<F: FnMut() -> anyhow::Result<Vec<u8>>> Runner for Task<F> {
    fn frame(&mut self, _: &Moment) -> anyhow::Result<()> {
        self.0().map(|answer| self.1 = answer)
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        Ok(self.1.clone())
    }
}

pub(super) fn guarded<T>(work: impl FnOnce() -> anyhow::Result<T>) -> anyhow::Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| Err(anyhow!("it panicked")))
}

pub(super) fn open(runner: &mut dyn Runner, moment: &Moment) -> Opening {
    guarded(|| Ok((milliseconds(|| runner.frame(moment))?, runner.pixels()?)))
}

pub(super) struct Contest<'a> {
    pub(super) name: &'a str,
    pub(super) real: bool,
    pub(super) moment: &'a Moment,
    /// Of the pictures; `None` for answers, which must be equal.
    pub(super) width: Option<u32>,
    pub(super) args: &'a Args,
}

impl Contest<'_> {
    /// Each of inkfold's rows, with that of its peer.
    pub(super) fn run(&self, mut entries: Vec<Entry<'_>>) -> Vec<[Row; 2]> {
        let opening =
            |entry: &mut Entry<'_>| entry.opening.take().unwrap_or_else(|| open(&mut *entry.runner, self.moment));
        let openings: Vec<Opening> = entries.iter_mut().map(opening).collect();
        let mut times: Vec<anyhow::Result<f64>> =
            (0..entries.len()).map(|index| self.check(index, &entries, &openings)).collect();
        let mut again: Vec<(&mut Entry<'_>, &mut anyhow::Result<f64>)> = entries.iter_mut().zip(&mut times).collect();
        again.retain(|(entry, first)| first.as_ref().is_ok_and(|&first| entry.runs_again(first)));
        let medians: Vec<anyhow::Result<f64>> =
            take_turns(&mut again, PACE, |(entry, _), _| guarded(|| milliseconds(|| entry.runner.frame(self.moment))));
        again.into_iter().zip(medians).for_each(|((_, time), median)| *time = median);
        for entry in entries.iter_mut().filter(|_| self.args.profile) {
            if let Ok(Some(profile)) = entry.runner.profile(self.moment) {
                eprintln!("{}: {profile}", self.label(entry));
            }
        }

        let result = |(entry, time): (&Entry<'_>, anyhow::Result<f64>)| -> Row {
            let Entry { renderer, work, .. } = *entry;
            let value = time.map_err(|error| eprintln!("{}: {error:#}", self.label(entry))).ok();
            Row { scene: self.name.to_owned(), real: self.real, work, renderer, value }
        };
        let (ours, peers): (Vec<Row>, Vec<Row>) =
            entries.iter().zip(times).map(result).partition(|row| row.renderer == "inkfold");
        let with_peer = |ours: Row| -> Option<[Row; 2]> {
            // The bits of positive floats sort as the floats do.
            let rank = |peer: &Row| (peer.value.is_none(), peer.work != ours.work, peer.value.map(f64::to_bits));
            let eligible = peers.iter().filter(|peer| peer.work != "gpu" || ours.work == "gpu");
            let peer: &Row = eligible.min_by_key(|peer| rank(peer))?;
            let peer = Row { scene: ours.scene.clone(), work: ours.work, ..*peer };
            Some([ours, peer])
        };
        ours.into_iter().filter_map(with_peer).collect()
    }

    fn label(&self, entry: &Entry<'_>) -> String {
        format!("{}-{}-{}", self.name, if entry.work.is_empty() { "cpu" } else { entry.work }, entry.renderer)
    }

    /// The time of an entry's first run, if its picture matches that of any other renderer.
    fn check(&self, index: usize, entries: &[Entry<'_>], openings: &[Opening]) -> anyhow::Result<f64> {
        let renderer: &str = entries[index].renderer;
        let (time, own) = openings[index].as_ref().map_err(|error| anyhow!("{error:#}"))?;
        let others = entries.iter().zip(openings).filter(|(other, _)| other.renderer != renderer);
        let mut others = others.filter_map(|(_, opening)| Some(&opening.as_ref().ok()?.1));
        let Some(width) = self.width else {
            ensure!(others.any(|other| other == own), "the answers differ");
            return Ok(*time);
        };
        let mut least: f64 = 1.0;
        while let Some(other) = others.next().filter(|_| least > MOST_WRONG) {
            least = least.min(wrong_share(own, other, width as usize));
        }
        verdict(least, own, width, &self.label(&entries[index]), self.args)
            .map_err(|error| anyhow!("{error}, after {time:.3} ms"))?;
        Ok(*time)
    }
}
