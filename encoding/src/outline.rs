//! Writes a path's tags and points, and measures it on the way.

use kurbo::{PathEl, Point, Shape, Vec2};

use crate::appender::{Appender, append};
use crate::error::{Fault, LARGEST, in_range};
use crate::records::{Bounds, NONE, ON_HOST, ONE_SUBPATH, Outline, RECT, narrow};
use crate::streams::{OutlineInfo, Streams};
use crate::tags::SUBPATH_END;

/// An outline that starts farther out than this keeps the part's origin, since its nearer
/// points would be lost in the subtraction.
const FARTHEST_ORIGIN: f64 = (1_u64 << 40) as f64;
/// Lengths between this and its inverse can be squared twice over in `f32`.
pub(crate) const SMALLEST_SAFE: f64 = 1e-9;

/// An outline in the streams.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Written {
    pub(crate) index: u32,
    pub(crate) origin: Point,
    pub(crate) bounds: Bounds,
    pub(crate) flags: u32,
}

/// Replaces `path` with a shape's elements, within `tolerance` or else as closely as `f64` can hold them.
#[inline(always)]
pub(crate) fn read_shape(shape: &impl Shape, mut tolerance: f64, path: &mut Vec<PathEl>) {
    /// A circle has fewer at any tolerance that its points resolve.
    const FEW: usize = 1024;
    for most in [FEW, usize::MAX] {
        path.clear();
        path.extend(elements_of(shape, tolerance).take(most));
        if path.len() < FEW {
            return;
        }
        let magnitude = |end: Point| -> f64 { end.x.abs().max(end.y.abs()) };
        let rounding = path[..FEW].iter().filter_map(PathEl::end_point).map(|end| magnitude(end) * f64::EPSILON);
        tolerance = rounding.fold(tolerance, f64::max);
    }
}

/// A shape's elements. kurbo gives an arc of absurd radius or sweep next to endlessly many, so
/// these end in a NaN, and so in an error, after more than any sane shape has.
#[inline(always)]
fn elements_of(shape: &impl Shape, tolerance: f64) -> impl Iterator<Item = PathEl> {
    const MOST_GENERATED: usize = 1 << 24;
    let mut left: usize = MOST_GENERATED;
    shape.path_elements(tolerance).map_while(move |element| {
        left = left.checked_sub(1)?;
        if left == 0 || element.end_point().is_some_and(|end| in_range([end.x, end.y], "").is_err()) {
            left = 0;
            return Some(PathEl::MoveTo(Point::new(f64::NAN, f64::NAN)));
        }
        Some(element)
    })
}

/// What a [`Writer`] learns of its outline.
#[derive(Clone, Copy)]
pub(crate) struct Measures {
    min: Vec2,
    max: Vec2,
    /// It also carries any NaN or infinity to the end.
    pub(crate) length: Vec2,
    pub(crate) subpaths: u32,
    pub(crate) info: OutlineInfo,
    /// How far a stroke reaches from the points.
    pub(crate) reach: f64,
    pub(crate) flags: u32,
}

/// What fills and strokes share. It takes points relative to the origin.
pub(crate) struct Writer<'a, 'p, 't> {
    pub(crate) points: &'a mut Appender<'p, Point>,
    pub(crate) tags: &'a mut Appender<'t, u8>,
    origin: Vec2,
    pub(crate) measures: Measures,
    pub(crate) start: Point,
    pub(crate) last: Point,
    /// Whether the current subpath has a segment.
    pub(crate) open: bool,
}

impl Writer<'_, '_, '_> {
    #[inline(always)]
    pub(crate) fn relative<const N: usize>(&self, points: [Point; N]) -> [Point; N] {
        points.map(|point| point - self.origin)
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, points: [Point; N]) {
        // A comparison is one instruction, where `f64::min` also has to look for NaN.
        let (least, greatest) =
            (|a: f64, b: f64| if a < b { a } else { b }, |a: f64, b: f64| if a > b { a } else { b });
        let Measures { min, max, .. } = &mut self.measures;
        for point in points {
            *min = Vec2::new(least(min.x, point.x), least(min.y, point.y));
            *max = Vec2::new(greatest(max.x, point.x), greatest(max.y, point.y));
        }
        self.points.push(points);
    }

    #[inline(always)]
    pub(crate) fn segment<const N: usize>(&mut self, points: [Point; N], flags: u32) {
        if !self.open {
            self.store([self.start]);
            self.open = true;
            self.measures.subpaths += 1;
        }
        self.store(points);
        for point in points {
            self.measures.length += Vec2::new((point.x - self.last.x).abs(), (point.y - self.last.y).abs());
            self.last = point;
        }
        self.measures.info.curves += u32::from(N > 1);
        self.tags.push([(N as u32 | flags) as u8]);
    }

    #[inline(always)]
    pub(crate) fn end_subpath(&mut self) {
        if let (true, Some(tag)) = (self.open, self.tags.written().last_mut()) {
            *tag |= SUBPATH_END as u8;
        }
        self.open = false;
        self.last = self.start;
    }

    #[inline(always)]
    pub(crate) fn move_to(&mut self, point: Point) {
        // A lone move draws nothing, but must be finite like the rest.
        self.measures.length += point.to_vec2() * 0.0;
        (self.start, self.last) = (point, point);
    }

    #[inline(always)]
    fn close_fill(&mut self) {
        if self.open && self.last != self.start {
            self.segment([self.start], 0);
        }
        self.end_subpath();
    }
}

/// Adds the outline that `trace` writes, for a path of so many `elements` that begins at `start`.
#[inline(always)]
pub(crate) fn write_with(
    streams: &mut Streams,
    (start, elements): (Point, usize),
    trace: impl FnOnce(&mut Writer<'_, '_, '_>),
) -> Result<Written, Fault> {
    let origin: Point = if start.x.abs() + start.y.abs() < FARTHEST_ORIGIN { start } else { Point::ZERO };
    let (first_point, first_tag): (usize, usize) = (streams.points.len(), streams.tags.len());
    let measures = Measures {
        min: Vec2::splat(f64::MAX),
        max: Vec2::splat(f64::MIN),
        length: Vec2::ZERO,
        subpaths: 0,
        info: OutlineInfo { first_point: first_point as u32, style: NONE, ..OutlineInfo::default() },
        reach: 0.0,
        flags: 0,
    };
    let start: Point = start - origin.to_vec2();
    let Measures { mut min, mut max, length, subpaths, mut info, mut reach, mut flags } = append(
        &mut streams.points,
        4 * elements + 2,
        #[inline(always)]
        |points| {
            append(
                &mut streams.tags,
                2 * elements + 1,
                #[inline(always)]
                |tags| {
                    let origin: Vec2 = origin.to_vec2();
                    let mut writer = Writer { points, tags, origin, measures, start, last: start, open: false };
                    trace(&mut writer);
                    writer.measures
                },
            )
        },
    );
    if subpaths == 0 {
        (min, max, reach) = (Vec2::ZERO, Vec2::ZERO, 0.0);
    }
    let (length, distance): (f64, f64) =
        (length.x + length.y, (max.x.abs() + min.x.abs()) + (max.y.abs() + min.y.abs()));
    // One comparison clears most outlines.
    if !(distance + reach + length * 0.0).lt(&(1.0 / SMALLEST_SAFE)) {
        // Far from the origin, rounding alone can exceed the outline's size.
        reach += distance * 1e-7;
        in_range([min.x - reach, min.y - reach, max.x + reach, max.y + reach, length * 0.0], "coordinate")?;
        flags |= ON_HOST;
    }
    if subpaths == 1 {
        flags |= ONE_SUBPATH;
    }
    info.length = (if length < LARGEST { length } else { LARGEST }) as f32;
    let index: u32 = streams.outlines.len() as u32;
    streams.outline_infos.push(info);
    let bounds = Bounds { min: narrow(min - Vec2::splat(reach)), max: narrow(max + Vec2::splat(reach)) };
    streams.outlines.push(Outline {
        bounds,
        first_tag: first_tag as u32,
        tag_count: (streams.tags.len() - first_tag) as u32,
    });
    Ok(Written { index, origin, bounds, flags })
}

#[inline(always)]
pub(crate) fn extent_of(path: &[PathEl]) -> (Point, usize) {
    (path.first().and_then(PathEl::end_point).unwrap_or_default(), path.len())
}

#[inline(always)]
pub(crate) fn write_fill(streams: &mut Streams, path: &[PathEl], flags: u32) -> Result<Written, Fault> {
    write_with(
        streams,
        extent_of(path),
        #[inline(always)]
        |writer| {
            for element in path {
                match *element {
                    PathEl::MoveTo(point) => {
                        writer.close_fill();
                        writer.move_to(writer.relative([point])[0]);
                    }
                    PathEl::LineTo(a) => writer.segment(writer.relative([a]), 0),
                    PathEl::QuadTo(a, b) => writer.segment(writer.relative([a, b]), 0),
                    PathEl::CurveTo(a, b, c) => writer.segment(writer.relative([a, b, c]), 0),
                    PathEl::ClosePath => writer.close_fill(),
                }
            }
            writer.close_fill();
            let Measures { info, subpaths, .. } = writer.measures;
            let is_rect: bool = info.curves == 0 && subpaths == 1 && traces_rect(writer.points.written());
            writer.measures.flags = flags | if is_rect { RECT } else { 0 };
        },
    )
}

#[inline(always)]
fn traces_rect(points: &[Point]) -> bool {
    let &[a, b, c, d, _] = points else { return false };
    (a.y == b.y && b.x == c.x && c.y == d.y && d.x == a.x) || (a.x == b.x && b.y == c.y && c.x == d.x && d.y == a.y)
}

/// Writes lines that together wind like closed paths, in any order.
pub(crate) fn write_edges(streams: &mut Streams, edges: &[[Point; 2]]) -> Result<Written, Fault> {
    write_with(streams, (Point::ZERO, edges.len()), |writer| {
        for &[from, to] in edges {
            if from != writer.last {
                writer.end_subpath();
                writer.move_to(from);
            }
            writer.segment([to], 0);
        }
        writer.end_subpath();
    })
}
