//! Times renderers in turns on one drawing, and checks their pictures.

use std::time::{Duration, Instant};

use fastrand::Rng;
use inkfold::kurbo::{Affine, Vec2};

use crate::Args;
use crate::check::Reference;
use crate::drawing::{Drawing, Moment, SIDE};
use crate::report::Row;

const WARM_UP: Duration = Duration::from_millis(100);
const TURNS: usize = 3;
/// A turn is at least one frame, and ends with whichever of these comes first.
const TURN_FRAMES: usize = 25;
const TURN_TIME: Duration = Duration::from_millis(60);
/// Work that takes no turns is timed for this long, after as long a warm-up, and at least twice.
const ALONE_TIME: Duration = Duration::from_millis(200);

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
    let (mut times, checks_start): (Vec<Option<Vec<f64>>>, Instant) = (Vec::new(), Instant::now());
    for (name, runner) in &mut entrants {
        let verdict: anyhow::Result<()> = verify(name, &mut **runner, &checked, reference, args.repeat);
        times.push(
            verdict.map_err(|error| eprintln!("{} {work} {name}: {error:#}", drawing.name)).ok().map(|()| Vec::new()),
        );
    }
    // The checks left the GPU idle, and its clock has dropped.
    let warm_up: Duration = checks_start.elapsed().clamp(WARM_UP, 5 * WARM_UP);
    for ((_, runner), _) in entrants.iter_mut().zip(&times).filter(|(_, times)| times.is_some()) {
        let start = Instant::now();
        while start.elapsed() < warm_up {
            runner.frame(&checked)?;
        }
    }
    for turn in 0..TURNS {
        for ((_, runner), times) in entrants.iter_mut().zip(&mut times) {
            let Some(times) = times else { continue };
            let (mut rng, turn_start) = (Rng::with_seed(2 + turn as u64), Instant::now());
            // The first frame of a turn warms the caches again, unless it takes the whole turn.
            for frame in 0..=TURN_FRAMES {
                let moment: Moment = moment(drawing, args, work.starts_with("camera"), &mut rng);
                let start = Instant::now();
                runner.frame(&moment)?;
                let over: bool = turn_start.elapsed() > TURN_TIME;
                times.extend((frame > 0 || over).then(|| start.elapsed().as_secs_f64() * 1e3));
                if over {
                    break;
                }
            }
        }
    }
    let mut rows: Vec<Row> = Vec::new();
    for ((renderer, runner), times) in entrants.iter_mut().zip(times) {
        if let Some(profile) = if args.profile && times.is_some() { runner.profile(&checked)? } else { None } {
            eprintln!("{} {work}: {profile}", drawing.name);
        }
        rows.push(Row { scene: drawing.name.clone(), real: drawing.real, work, renderer, value: times.map(median) });
    }
    Ok(rows)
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
            let start = Instant::now();
            frame()?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    Ok(median(times))
}

pub(crate) fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}
