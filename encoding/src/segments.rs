//! Reads an outline's segments back from the streams.

use std::ops::Range;

use kurbo::{CubicBez, Point, Vec2};

use crate::flatten::SHORTEST_HANDLE;
use crate::records::{Outline, narrow, widen};
use crate::streams::Streams;
use crate::tags::{CLOSING_TANGENT, CUBIC, DEGREE, LINE, QUAD, START_CAP, SUBPATH_END, TagSum};

/// One segment, in its outline's space.
#[derive(Clone, Copy, Debug)]
pub struct Segment {
    /// Its tag.
    pub tag: u32,
    /// The start, two handles and the end. A line's handles are its ends, and a quadratic's
    /// are both its control point.
    pub points: [Point; 4],
}

impl Segment {
    /// Whether it is straight.
    #[inline]
    pub fn is_line(&self) -> bool {
        self.tag & DEGREE == LINE
    }

    /// Whether it only shows a closed stroke's last segment which way to join.
    #[inline]
    pub fn is_closing_tangent(&self) -> bool {
        self.tag & (DEGREE | CLOSING_TANGENT) == CLOSING_TANGENT
    }

    /// Whether it is a line, or the closing tangent of one.
    #[inline]
    pub fn stands_for_line(&self) -> bool {
        self.is_line() && !(self.is_closing_tangent() && self.tag & START_CAP != 0)
    }

    /// The same curve as a cubic.
    #[inline]
    pub fn to_cubic(&self) -> CubicBez {
        let [p0, p1, p2, p3]: [Point; 4] = self.points;
        match self.tag & DEGREE {
            CUBIC => CubicBez::new(p0, p1, p2, p3),
            QUAD => CubicBez::new(p0, p0.lerp(p1, 2.0 / 3.0), p3.lerp(p2, 2.0 / 3.0), p3),
            _ => CubicBez::new(p0, p0.lerp(p3, 1.0 / 3.0), p3.lerp(p0, 1.0 / 3.0), p3),
        }
    }

    /// Its direction where it starts; zero only if it has no length.
    #[inline]
    pub fn start_tangent(&self) -> Vec2 {
        let [p0, p1, p2, p3]: [Point; 4] = self.points;
        (if self.is_line() { p3 } else { self.points[1 + lead(p0, [p1, p2, p3])] }) - p0
    }

    /// Its direction where it ends; zero only if it has no length.
    #[inline]
    pub fn end_tangent(&self) -> Vec2 {
        let [p0, p1, p2, p3]: [Point; 4] = self.points;
        p3 - if self.is_line() { p0 } else { self.points[2 - lead(p3, [p2, p1, p0])] }
    }
}

/// Which of a curve's `others` control points, nearest first, gives the direction at `end`. It is in
/// `f32`, to agree with the GPU to the bit.
#[inline]
pub(crate) fn lead(end: Point, others: [Point; 3]) -> usize {
    let size = |point: Point| -> f32 { ((point.x - end.x) as f32).abs() + ((point.y - end.y) as f32).abs() };
    let (a, b, c): (f32, f32, f32) = (size(others[0]), size(others[1]), size(others[2]));
    let shortest: f32 = (b + c) * SHORTEST_HANDLE;
    if a > shortest { 0 } else { 2 - usize::from(b > shortest) }
}

/// A point as the GPU gets it.
#[inline(always)]
pub(crate) fn rounded(point: Point) -> Point {
    widen(narrow(point.to_vec2())).to_point()
}

/// An outline's segments; without `EXACT`, rounded as the GPU gets them.
#[derive(Clone, Debug)]
pub struct Segments<'a, const EXACT: bool> {
    tags: std::slice::Iter<'a, u8>,
    streams: &'a Streams,
    point: usize,
}

impl Streams {
    /// The segments of outline `index`.
    #[inline]
    pub fn segments<const EXACT: bool>(&self, index: u32) -> Segments<'_, EXACT> {
        let Outline { first_tag, tag_count, .. } = self.outlines[index as usize];
        Segments {
            tags: self.tags[first_tag as usize..][..tag_count as usize].iter(),
            streams: self,
            point: self.outline_infos[index as usize].first_point as usize,
        }
    }
}

impl<const EXACT: bool> Segments<'_, EXACT> {
    /// Those in `range`, and the one that follows them.
    #[inline(always)]
    pub fn only(self, range: Range<u32>) -> (Self, Option<Segment>) {
        let tags: &[u8] = self.tags.as_slice();
        let [start, end]: [usize; 2] = [range.start, range.end].map(|index| tags.len().min(index as usize));
        let between = |start: usize, end: usize| -> Self {
            let skipped: usize = if start == 0 || start == end { 0 } else { points_of(&tags[..start]) };
            Self { tags: tags[start..end].iter(), point: self.point + skipped, ..self }
        };
        (between(start, end), between(end, tags.len()).next())
    }
}

#[cold]
fn points_of(tags: &[u8]) -> usize {
    tags.iter().fold(TagSum::default(), |sum, &tag| sum.and(tag)).points as usize
}

impl<const EXACT: bool> Iterator for Segments<'_, EXACT> {
    type Item = Segment;

    #[inline(always)]
    fn next(&mut self) -> Option<Segment> {
        let tag = u32::from(*self.tags.next()?);
        let degree: usize = (tag & DEGREE) as usize;
        let read = |offset: usize| -> Point {
            let point: Point = self.streams.points[self.point + offset];
            if EXACT { point } else { rounded(point) }
        };
        let (start, end): (Point, Point) = (read(0), read(degree));
        let points: [Point; 4] =
            if degree == 1 { [start, start, end, end] } else { [start, read(1), read(degree - 1), end] };
        self.point += degree + usize::from(tag & SUBPATH_END != 0);
        Some(Segment { tag, points })
    }
}
