//! Flattens one outline, and files its lines by band.

use inkfold_encoding::Streams;
use inkfold_encoding::flatten::{Curve, LineSink, fill_curve, hull};
use inkfold_encoding::grid::{CONVEX_SLACK, GRID, GRID_BITS, MOST_CONVEX_POINTS};
use inkfold_encoding::kurbo::{Affine, CubicBez, Point, Rect, Vec2};
use inkfold_encoding::records::{Style, narrow};
use inkfold_encoding::segments::{Segment, Segments};
use inkfold_encoding::stroke::{Bar, Pen};
use inkfold_encoding::tags::{GENTLE, SUBPATH_END};

use super::BAND;
use super::boxes::GridBox;
use super::prepare::BandList;

pub(super) const BAND_GRID_BITS: u32 = GRID_BITS + BAND.ilog2();

/// A line that is not horizontal, on the grid.
#[derive(Clone, Copy, Debug, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub(super) struct Line {
    pub(super) from: [i32; 2],
    pub(super) to: [i32; 2],
}

impl Line {
    /// Fills the room after the last.
    pub(super) const PADDING: Self = Self { from: [0, 0], to: [0, 1] };

    #[inline(always)]
    pub(super) fn moved(self, [x, y]: [i32; 2]) -> Self {
        let moved = |point: [i32; 2]| -> [i32; 2] { [point[0].wrapping_add(x), point[1].wrapping_add(y)] };
        Self { from: moved(self.from), to: moved(self.to) }
    }
}

/// A transform to the grid. Its shift is rounded apart, so that an outline has the same lines wherever it lies.
#[derive(Clone, Copy)]
pub(super) struct GridTransform {
    pub(super) affine: Affine,
    pub(super) shift: [i32; 2],
}

impl GridTransform {
    #[inline(always)]
    pub(super) fn new(to_pixels: Affine) -> Self {
        let affine: Affine = f64::from(GRID) * to_pixels;
        Self { affine: affine.with_translation(Vec2::ZERO), shift: snap(affine.translation().to_point()) }
    }

    /// Rounds once, so that edges which meet do so exactly.
    pub(super) fn exact(to_pixels: Affine) -> Self {
        Self { affine: f64::from(GRID) * to_pixels, shift: [0; 2] }
    }
}

pub(super) struct Tracer<'a> {
    /// Those of `visible`, from `first_band` on.
    bands: &'a mut [BandList],
    first_band: i32,
    band_bits: u32,
    visible: GridBox,
    /// Whether some of the outline lies outside `visible`, so that curves are worth culling.
    culls: bool,
    to_grid: Affine,
    shift: [i32; 2],
}

/// Takes points that are on the grid's scale already.
struct InGridSpace<'a, 'b>(&'a mut Tracer<'b>);

/// Rounds to even, by pushing the fraction out of the mantissa.
#[inline(always)]
pub(super) fn snap(point: Point) -> [i32; 2] {
    const SHIFTER: f64 = (3_u64 << 51) as f64;
    [(point.x + SHIFTER).to_bits() as i32, (point.y + SHIFTER).to_bits() as i32]
}

impl LineSink for InGridSpace<'_, '_> {
    type Vertex = [i32; 2];

    #[inline(always)]
    fn vertex(&self, point: Point) -> [i32; 2] {
        snap(point)
    }

    #[inline(always)]
    fn line(&mut self, from: [i32; 2], to: [i32; 2]) {
        self.0.line(from, to);
    }
}

impl LineSink for Tracer<'_> {
    type Vertex = [i32; 2];

    #[inline(always)]
    fn vertex(&self, point: Point) -> [i32; 2] {
        snap(self.to_grid * point)
    }

    #[inline(always)]
    fn line(&mut self, from: [i32; 2], to: [i32; 2]) {
        let Line { from, to } = Line { from, to }.moved(self.shift);
        let first: i32 = (from[1].min(to[1]) >> self.band_bits) - self.first_band;
        let last: i32 = ((from[1].max(to[1]) - 1) >> self.band_bits) - self.first_band;
        if from[1] == to[1] {
            return;
        }
        match self.bands.get_mut(first as usize) {
            Some(band) if first == last => band.lines.push(Line { from, to }),
            _ => self.file_across(Line { from, to }, first, last),
        }
    }
}

impl<'a> Tracer<'a> {
    #[inline(always)]
    pub(super) fn new(bands: &'a mut [BandList], visible: GridBox, culls: bool, transform: GridTransform) -> Self {
        let (GridTransform { affine: to_grid, shift }, first_band) = (transform, visible.min[1] >> BAND_GRID_BITS);
        Self { bands, first_band, band_bits: BAND_GRID_BITS, visible, culls, to_grid, shift }
    }

    /// One that adds all lines to `list`. They must lie below the top of the image.
    #[inline(always)]
    pub(super) fn unfiled(list: &'a mut BandList, transform: GridTransform) -> Self {
        Self { band_bits: 31, ..Self::new(std::slice::from_mut(list), GridBox::default(), false, transform) }
    }

    #[inline(never)]
    fn file_across(&mut self, line: Line, first: i32, last: i32) {
        let end: usize = ((last + 1).max(0) as usize).min(self.bands.len());
        self.bands[(first.max(0) as usize).min(end)..end].iter_mut().for_each(|band| band.lines.push(line));
    }

    /// Out of sight, a curve winds as its chord does. `reach` and `hull` are on the grid's scale.
    #[inline(always)]
    fn hides(&self, hull: Rect, reach: f64) -> bool {
        let ([x0, y0], [x1, y1]) = (self.visible.min.map(f64::from), self.visible.max.map(f64::from));
        let margin: f64 = reach + 2.0 * f64::from(GRID);
        !(hull + Vec2::new(self.shift[0].into(), self.shift[1].into())).inflate(margin, margin).overlaps(Rect {
            x0,
            y0,
            x1,
            y1,
        })
    }

    #[inline(always)]
    pub(super) fn fill(&mut self, segments: Segments<'_, true>) {
        let mut start: Option<Point> = None;
        for segment in segments {
            let from: Point = start.unwrap_or_else(|| self.to_grid * segment.points[0]);
            let to: Point = self.to_grid * segment.points[3];
            start = (segment.tag & SUBPATH_END == 0).then_some(to);
            if segment.is_line() {
                self.line(snap(from), snap(to));
                continue;
            }
            let CubicBez { p1, p2, .. } = segment.to_cubic();
            let bezier = CubicBez::new(from, self.to_grid * p1, self.to_grid * p2, to);
            let curve = Curve::new(&bezier);
            let hidden: bool = self.culls && self.hides(hull(&bezier), 0.0);
            let count: u32 = if hidden { 1 } else { curve.line_count(1.0 / f64::from(GRID)) };
            fill_curve(&curve, count, snap(from), snap(to), &mut InGridSpace(self));
        }
    }

    /// The last of `segments` joins the one `beyond` them.
    #[inline(always)]
    pub(super) fn stroke(
        &mut self,
        (mut segments, beyond): (Segments<'_, false>, Option<Segment>),
        style: Style,
        scale: f64,
    ) {
        let pen = Pen::new(style, scale);
        let mut upcoming = segments.next();
        let mut bar: Option<Bar<[i32; 2]>> = None;
        while let Some(segment) = std::mem::replace(&mut upcoming, segments.next()) {
            if segment.is_closing_tangent() {
                bar = None;
                continue;
            }
            let from: Bar<[i32; 2]> = bar.unwrap_or_else(|| pen.bar(segment.points[0], segment.start_tangent(), self));
            bar = pen.segment(
                &segment,
                from,
                upcoming.as_ref().or(beyond.as_ref()),
                self,
                #[inline(always)]
                |bezier, from, to, tracer| {
                    let curve = Curve::new(bezier);
                    let reach: f64 = pen.pixel_radius() * f64::from(GRID);
                    let hidden: bool = tracer.culls && tracer.hides(hull(&(tracer.to_grid * *bezier)), reach);
                    let count: u32 = if hidden { 1 } else { pen.step_count(&curve) };
                    pen.curve(&curve, count, hidden || segment.tag & GENTLE != 0, [from, to], tracer);
                },
            );
        }
    }

    /// `edges` are in pixels.
    pub(super) fn edges(&mut self, edges: &[[Point; 2]]) {
        (self.to_grid, self.shift) = (Affine::scale(GRID.into()), [0; 2]);
        edges.iter().for_each(|&[from, to]| self.line(self.vertex(from), self.vertex(to)));
    }
}

/// Whether the control polygon of a one-subpath fill turns one way, and once around.
#[inline(always)]
pub(super) fn is_convex(streams: &Streams, outline: u32) -> bool {
    let first_point = |outline: u32| streams.outline_infos.get(outline as usize).map(|info| info.first_point as usize);
    let points: &[Point] =
        &streams.points[first_point(outline).unwrap_or(0)..first_point(outline + 1).unwrap_or(streams.points.len())];
    if points.len() > MOST_CONVEX_POINTS as usize {
        return false;
    }
    let (mut heading, mut last_x, mut reversals, mut turns): ([f32; 2], f32, u32, [bool; 2]) =
        ([0.0; 2], 0.0, 0, [false; 2]);
    for pair in points.windows(2).chain(points.windows(2).take(1)).filter(|pair| pair[0] != pair[1]) {
        let leg: [f32; 2] = narrow(pair[1] - pair[0]);
        let turn: f32 = heading[0] * leg[1] - heading[1] * leg[0];
        let straight: f32 = (heading[0] * leg[0] + heading[1] * leg[1]) * CONVEX_SLACK;
        turns = [turns[0] | (turn > straight), turns[1] | (turn < -straight)];
        reversals += u32::from(leg[0] * last_x < 0.0);
        (heading, last_x) = (leg, if leg[0] == 0.0 { last_x } else { leg[0] });
    }
    turns != [true; 2] && reversals <= 2
}
