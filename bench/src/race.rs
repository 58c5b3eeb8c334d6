//! Times renderers in turns on one drawing, and checks their pictures.

use std::time::{Duration, Instant};

use fastrand::Rng;
use inkfold::kurbo::{Affine, Vec2};

use crate::Args;
use crate::check::Reference;
use crate::drawing::{Drawing, Moment, SIDE};
use crate::report::Row;

const WARM_UP: Duration = Duration::from_millis(100);
const PACE: Pace = Pace { turns: 3, turn: Duration::from_millis(60), enough: Duration::MAX };
const TURN_FRAMES: usize = 25;
/// Work that takes no turns is timed for this long, after as long a warm-up, and at least twice.
const ALONE_TIME: Duration = Duration::from_millis(200);

/// How long a race lasts.
#[derive(Clone, Copy)]
pub(crate) struct Pace {
    pub(crate) turns: u64,
    /// A turn is at least one frame, and ends after this or `TURN_FRAMES`.
    pub(crate) turn: Duration,
    /// An entrant that has run for this long takes no more turns.
    pub(crate) enough: Duration,
}

/// A renderer that is set up for one drawing and one kind of work.
pub(crate) trait Runner {
    /// Draws a frame, and waits until it is done.
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()>;
    /// The last frame, as premultiplied RGBA8.
    fn pixels(&mut self) -> anyhow::Result<Vec<u8>>;
    /// What `--profile` prints.
    fn profile(&mut self, _: &Moment) -> anyhow::Result<Option<String>> {
        Ok(None)
    }
}

pub(crate) type Entrant<'a> = (&'static str, Box<dyn Runner + 'a>);

/// A moment that no other frame has. Unless `moving`, its view is that of every other.
pub(crate) fn moment(drawing: &Drawing, args: &Args, moving: bool, rng: &mut Rng) -> Moment {
    let (scale, offset): (f64, Vec2) = if moving {
        (1.25_f64.powf(2.0 * rng.f64() - 1.0), Vec2::new(rng.f64(), rng.f64()))
    } else {
        (1.0, Vec2::ZERO)
    };
    let [width, height]: [f64; 2] = args.size.map(f64::from);
    let view: Affine = Affine::translate((-SIDE / 2.0, -SIDE / 2.0))
        .then_scale(scale * args.zoom * width.max(height) / SIDE)
        .then_translate(Vec2::new(width, height) / 2.0 + offset);
    Moment { view, depths: drawing.shuffled.iter().map(|_| rng.f32()).collect() }
}

/// The moment at which pictures are compared.
pub(crate) fn checked_moment(drawing: &Drawing, args: &Args) -> Moment {
    moment(drawing, args, true, &mut Rng::with_seed(1))
}

pub(crate) fn race(
    drawing: &Drawing,
    work: &'static str,
    mut entrants: Vec<Entrant<'_>>,
    reference: &Reference<'_>,
    args: &Args,
) -> anyhow::Result<Vec<Row>> {
    let checked: Moment = checked_moment(drawing, args);
    let checks_start = Instant::now();
    let is_right = |(name, runner): &mut Entrant<'_>| -> bool {
        let verdict: anyhow::Result<()> = verify(name, &mut **runner, &checked, reference, args.repeat);
        verdict.map_err(|error| eprintln!("{} {work} {name}: {error:#}", drawing.name)).is_ok()
    };
    let right: Vec<bool> = entrants.iter_mut().map(is_right).collect();
    let mut racing: Vec<&mut Entrant<'_>> =
        entrants.iter_mut().zip(&right).filter_map(|(entrant, right)| right.then_some(entrant)).collect();
    // The checks left the GPU idle, and its clock has dropped.
    let warm_up: Duration = checks_start.elapsed().clamp(WARM_UP, 5 * WARM_UP);
    for (_, runner) in &mut racing {
        let start = Instant::now();
        while start.elapsed() < warm_up {
            runner.frame(&checked)?;
        }
    }
    let times: Vec<anyhow::Result<f64>> = take_turns(&mut racing, PACE, |(_, runner), rng| {
        let moment: Moment = moment(drawing, args, work.starts_with("camera"), rng);
        milliseconds(|| runner.frame(&moment))
    });
    let (mut times, mut rows) = (times.into_iter(), Vec::new());
    for ((renderer, runner), right) in entrants.iter_mut().zip(right) {
        let value: Option<f64> = if right { times.next().transpose()? } else { None };
        if let Some(profile) = if args.profile && right { runner.profile(&checked)? } else { None } {
            eprintln!("{} {work}: {profile}", drawing.name);
        }
        rows.push(Row { scene: drawing.name.clone(), real: drawing.real, work, renderer, value });
    }
    Ok(rows)
}

/// For each entrant, the median of the times that `frame` returns, or its first error.
/// All get the same random numbers.
pub(crate) fn take_turns<T>(
    entrants: &mut [T],
    pace: Pace,
    mut frame: impl FnMut(&mut T, &mut Rng) -> anyhow::Result<f64>,
) -> Vec<anyhow::Result<f64>> {
    let mut records: Vec<(anyhow::Result<Vec<f64>>, Duration)> =
        entrants.iter().map(|_| (Ok(Vec::new()), Duration::ZERO)).collect();
    for turn in 0..pace.turns {
        for (entrant, (record, spent)) in entrants.iter_mut().zip(&mut records) {
            let Some(times) = record.as_mut().ok().filter(|_| *spent < pace.enough) else { continue };
            let (mut rng, start) = (Rng::with_seed(2 + turn), Instant::now());
            for index in 0..=TURN_FRAMES {
                let (time, over): (anyhow::Result<f64>, bool) = (frame(entrant, &mut rng), start.elapsed() > pace.turn);
                match time {
                    // The first frame of a turn warms the caches again, unless it takes the whole turn.
                    Ok(time) => times.extend((index > 0 || over).then_some(time)),
                    Err(error) => {
                        *record = Err(error);
                        break;
                    }
                }
                if over {
                    break;
                }
            }
            *spent += start.elapsed();
        }
    }
    records.into_iter().map(|(times, _)| times.map(median)).collect()
}

pub(crate) fn milliseconds(work: impl FnOnce() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    let start = Instant::now();
    work().map(|()| start.elapsed().as_secs_f64() * 1e3)
}

fn verify(
    name: &str,
    runner: &mut dyn Runner,
    moment: &Moment,
    reference: &Reference<'_>,
    repeats: u32,
) -> anyhow::Result<()> {
    runner.frame(moment)?;
    let pixels: Vec<u8> = runner.pixels()?;
    reference.check(name, &pixels)?;
    for repeat in (1..=repeats).filter(|_| name == "inkfold") {
        runner.frame(moment)?;
        anyhow::ensure!(runner.pixels()? == pixels, "repeat {repeat} differs from the first frame");
    }
    Ok(())
}

/// The median milliseconds of `frame`.
pub(crate) fn time(mut frame: impl FnMut() -> anyhow::Result<()>) -> anyhow::Result<f64> {
    let mut times: Vec<f64> = Vec::new();
    for fewest in [1, 2] {
        times.clear();
        let turn_start = Instant::now();
        while times.len() < fewest || turn_start.elapsed() < ALONE_TIME {
            times.push(milliseconds(&mut frame)?);
        }
    }
    Ok(median(times))
}

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
