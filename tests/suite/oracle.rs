//! Coverage from first principles: the winding number at 32 × 32 points in each pixel.

use inkfold::kurbo::{self, BezPath, PathEl, Point};
use inkfold::peniko::Fill;

use crate::support::Picture;

const POINTS: usize = 32;

/// White, where `inside` holds.
pub(crate) fn of_predicate(side: usize, inside: impl Fn(Point) -> bool) -> Picture {
    let place = |pixel: usize, step: usize| pixel as f64 + (step as f64 + 0.5) / POINTS as f64;
    Picture::from_fn(side, side, |x, y| {
        level(
            (0..POINTS * POINTS)
                .filter(|point| inside(Point::new(place(x, point % POINTS), place(y, point / POINTS))))
                .count(),
        )
    })
}

pub(crate) fn of_path(side: usize, path: &BezPath, rule: Fill) -> Picture {
    let mut lines: Vec<(Point, Point)> = Vec::new();
    let (mut start, mut last) = (Point::ZERO, Point::ZERO);
    kurbo::flatten(path, 0.001, |element| match element {
        PathEl::LineTo(point) => lines.push((std::mem::replace(&mut last, point), point)),
        _ => {
            lines.push((last, start));
            start = element.end_point().unwrap_or(start);
            last = start;
        }
    });
    lines.push((last, start));

    let mut counts = vec![0; side * side];
    for row in 0..side * POINTS {
        let y = (row as f64 + 0.5) / POINTS as f64;
        let mut changes = vec![0; side * POINTS + 1];
        for (a, b) in lines.iter().filter(|(a, b)| (a.y <= y) != (b.y <= y)) {
            let x = a.x + (y - a.y) / (b.y - a.y) * (b.x - a.x);
            changes[((x * POINTS as f64).round().max(0.0) as usize).min(side * POINTS)] +=
                if b.y > a.y { 1 } else { -1 };
        }
        let mut winding = 0;
        for (column, change) in changes[..side * POINTS].iter().enumerate() {
            winding += change;
            counts[row / POINTS * side + column / POINTS] +=
                usize::from(if rule == Fill::NonZero { winding != 0 } else { winding % 2 != 0 });
        }
    }
    Picture { width: side, pixels: counts.into_iter().map(level).collect() }
}

fn level(count: usize) -> [u8; 4] {
    [((count * 255 + POINTS * POINTS / 2) / (POINTS * POINTS)) as u8; 4]
}

/// Sixteen samples miss by up to a quarter of a pixel, and a chord strays by about 1/6 px more.
/// Such errors are rare and do not pile up, which the bounds on the means hold them to.
#[track_caller]
pub(crate) fn assert_close(picture: &Picture, oracle: &Picture) {
    picture.assert_within(106, oracle);
    picture.softened().assert_within(28, &oracle.softened());
    let edges = oracle.pixels.iter().filter(|pixel| !matches!(pixel[3], 0 | 255)).count();
    let error: usize = picture.differences(oracle).into_iter().map(usize::from).sum();
    assert!(error <= 16 * edges + 64, "{error} levels in all, over {edges} edge pixels");
}
