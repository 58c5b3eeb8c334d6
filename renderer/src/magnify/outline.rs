//! Paths too large on screen for `f32`: clipped and flattened on the host, in `f64`, for one view.
//!
//! Curves are halved until each half is small or out of sight, and what is out of sight becomes
//! its chord. Lines are then cut at a frame just outside the image, and what lies beyond is
//! pressed onto that frame, which changes no winding inside. The frame is the whole image's, so
//! that every region gets the same lines.

use std::sync::atomic::{AtomicU64, Ordering};

use inkfold_encoding::flatten::{Curve, LineSink, fill_curve, hull, max_scale};
use inkfold_encoding::kurbo::{Affine, BezPath, CubicBez, ParamCurve, Point, Rect, Vec2};
use inkfold_encoding::peniko::Color;
use inkfold_encoding::records::RECT;
use inkfold_encoding::segments::Segment;
use inkfold_encoding::stroke::{Bar, Pen};
use inkfold_encoding::tags::{GENTLE, START_CAP, SUBPATH_END};
use inkfold_encoding::{DashedOutline, Scene, Streams};

use crate::RenderError;

/// The most dashes of one stroke that may be in view.
const MAX_DASHES: u32 = 1 << 20;
/// The most lines of one frame, beyond some for each undashed segment. A vast pen that turns at every
/// dash, or is stretched along one axis, would take billions.
const MOST_LINES: u64 = 1 << 23;
const LINES_PER_SEGMENT: u64 = 1024;
/// A visible curve that needs more lines than this is halved.
const LINES_PER_LEAF: u32 = 16;

/// An outline in pixels, within a pixel of the image.
pub(crate) enum Magnified {
    Rect(#[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "the CPU has it as a box already"))] Rect),
    Edges(Vec<[Point; 2]>),
}

/// How many of [`MOST_LINES`] a frame has used.
#[derive(Debug, Default)]
pub(crate) struct HostLines(AtomicU64);

/// Prepares the outline of `node`, which `outer` takes from its part's space to the pixels of `image`.
pub(crate) fn magnify(
    streams: &Streams,
    node: usize,
    outer: Affine,
    image: Rect,
    used: &HostLines,
) -> Result<Magnified, RenderError> {
    let (outline, flags): (u32, u32) = (streams.nodes[node].outline, streams.nodes[node].flags);
    let transform: Affine = outer * streams.node_transform(node);
    let dashed: Option<usize> = streams.dashed.binary_search_by_key(&outline, |&(index, _)| index).ok();
    let segments: u32 = if dashed.is_some() { 0 } else { streams.outlines[outline as usize].tag_count };
    let spare: u64 = MOST_LINES.saturating_sub(used.0.load(Ordering::Relaxed));
    let mut clipper = Clipper {
        transform,
        scale: max_scale(transform),
        frame: image.inflate(1.0, 1.0),
        edges: Vec::new(),
        lines_left: spare + LINES_PER_SEGMENT * u64::from(segments),
    };
    // Beyond this even `f64` has nothing left of a pixel, and squares overflow.
    if !streams.outlines[outline as usize].bounds.under(transform).size().max_side().lt(&1e150) {
        return Err(RenderError::NonFinite("size of a path on screen"));
    }
    if flags & RECT != 0 && is_upright(transform) {
        let corners: Vec<Point> =
            streams.segments::<true>(outline).map(|side| clipper.vertex(side.points[0])).collect();
        return Ok(Magnified::Rect(Rect::from_points(clipper.press(corners[0]), clipper.press(corners[2]))));
    }
    match dashed {
        Some(found) => clipper.dashes(&streams.dashed[found].1)?,
        None => clipper.outline(streams, outline),
    }
    let own: u64 = spare.saturating_sub(clipper.lines_left);
    if used.0.fetch_add(own, Ordering::Relaxed) + own >= MOST_LINES {
        return Err(RenderError::TooManyLines { limit: MOST_LINES });
    }
    Ok(Magnified::Edges(clipper.edges))
}

/// Whether `transform` keeps a rectangle's sides on the axes.
#[inline]
pub(crate) fn is_upright(transform: Affine) -> bool {
    let [a, b, c, d, ..]: [f64; 6] = transform.as_coeffs();
    (b == 0.0 && c == 0.0) || (a == 0.0 && d == 0.0)
}

/// Picks a coordinate.
type Axis = fn(Point) -> f64;

struct Clipper {
    transform: Affine,
    scale: f64,
    frame: Rect,
    edges: Vec<[Point; 2]>,
    /// At zero, it gives up.
    lines_left: u64,
}

impl Clipper {
    fn press(&self, point: Point) -> Point {
        Point::new(point.x.clamp(self.frame.x0, self.frame.x1), point.y.clamp(self.frame.y0, self.frame.y1))
    }

    /// Whether anything within `reach` pixels of a box in the outline's space may show.
    fn sees(&self, hull: Rect, reach: f64) -> bool {
        self.transform.transform_rect_bbox(hull).inflate(reach, reach).overlaps(self.frame)
    }

    fn outline(&mut self, streams: &Streams, outline: u32) {
        let segments = streams.segments::<true>(outline);
        match streams.styles.get(streams.outline_infos[outline as usize].style as usize) {
            Some(&style) => {
                let distance: f64 = self.farthest_seen(style.radius.into(), streams.segments::<true>(outline));
                self.stroke(&Pen::seen_within(style, self.scale, distance), segments);
            }
            None => segments.for_each(|segment| {
                if segment.is_line() {
                    self.line(self.vertex(segment.points[0]), self.vertex(segment.points[3]));
                } else {
                    self.fill(segment.to_cubic());
                }
            }),
        }
    }

    /// A bound on the distance from the path to any point in view; none where it would not matter to the pen.
    fn farthest_seen(&self, radius: f64, segments: impl Iterator<Item = Segment>) -> f64 {
        let diagonal = |rect: Rect| -> f64 { rect.size().to_vec2().length() };
        let view: Rect = self.transform.inverse().transform_rect_bbox(self.frame);
        if !view.is_finite() || radius <= diagonal(view) {
            return f64::INFINITY;
        }
        diagonal(segments.fold(view, |all, segment| all.union(hull(&segment.to_cubic()))))
    }

    fn dashes(&mut self, dashed: &DashedOutline) -> Result<(), RenderError> {
        let reach: f64 = dashed.solid.width * 0.5 * self.scale * (dashed.solid.miter_limit.clamp(1.0, 1000.0) + 1.0);
        let dashes: BezPath = dashed
            .dashes(&|hull| self.sees(hull, reach), f64::from(MAX_DASHES))
            .ok_or(RenderError::TooManyDashes { limit: MAX_DASHES })?;
        let mut scene = Scene::new();
        scene.set_clipped_miters(dashed.clipped_miters);
        scene.stroke(&dashed.solid, Affine::IDENTITY, Color::BLACK, None, &dashes);
        scene.check()?;
        self.transform *= scene.streams().node_transform(0);
        self.outline(scene.streams(), 0);
        Ok(())
    }

    fn fill(&mut self, bezier: CubicBez) {
        let curve = Curve::new(&bezier);
        let count: u32 = if self.sees(hull(&bezier), 0.0) { curve.line_count(self.scale) } else { 1 };
        if count > LINES_PER_LEAF && self.lines_left > 0 && resolves(&bezier, &curve, 0.0) {
            let (near, far): (CubicBez, CubicBez) = bezier.subdivide();
            self.fill(near);
            self.fill(far);
        } else {
            fill_curve(&curve, count.min(LINES_PER_LEAF), self.vertex(bezier.p0), self.vertex(bezier.p3), self);
        }
    }

    /// Strokes each visible segment with a bar across both ends, so that the others can be left out.
    fn stroke(&mut self, pen: &Pen, segments: impl Iterator<Item = Segment>) {
        let mut segments = segments.peekable();
        // The bar at which the outline so far is open.
        let mut open: Option<Bar<Point>> = None;
        while let Some(segment) = segments.next().filter(|_| self.lines_left > 0) {
            if segment.is_closing_tangent() || !self.sees(hull(&segment.to_cubic()), pen.reach()) {
                if let Some(bar) = open.take() {
                    self.line(bar.left, bar.right);
                }
                continue;
            }
            let from: Bar<Point> = open.unwrap_or_else(|| pen.bar(segment.points[0], segment.start_tangent(), self));
            if open.is_none() && segment.tag & START_CAP == 0 {
                self.line(from.right, from.left);
            }
            let next: Option<&Segment> = segments.peek().filter(|_| segment.tag & SUBPATH_END == 0);
            open = pen.segment(&segment, from, next, self, |bezier, from, to, clipper| {
                clipper.sweep(pen, *bezier, segment.tag & GENTLE != 0, [from, to]);
            });
        }
    }

    fn sweep(&mut self, pen: &Pen, bezier: CubicBez, gentle: bool, [from, to]: [Bar<Point>; 2]) {
        let curve = Curve::new(&bezier);
        if self.lines_left == 0 || !self.sees(hull(&bezier), pen.pixel_radius()) {
            return pen.curve(&curve, 1, true, [from, to], self);
        }
        let count: u32 = pen.step_count(&curve);
        if count > LINES_PER_LEAF && resolves(&bezier, &curve, pen.pixel_radius() / self.scale) {
            let (near, far): (CubicBez, CubicBez) = bezier.subdivide();
            let middle: Bar<Point> = pen.bar(near.p3, curve.tangent(0.5), self);
            self.sweep(pen, near, gentle, [from, middle]);
            self.sweep(pen, far, gentle, [middle, to]);
        } else {
            pen.curve(&curve, count.min(LINES_PER_LEAF), gentle, [from, to], self);
        }
    }

    /// Adds a line within the frame. Those along the frame merge.
    fn add(&mut self, from: Point, to: Point) {
        self.lines_left = self.lines_left.saturating_sub(1);
        let (from, to): (Point, Point) = (self.press(from), self.press(to));
        let on_one_side = |a: Point, b: Point| -> bool {
            let Rect { x0, y0, x1, y1 } = self.frame;
            (a.x == b.x && (a.x == x0 || a.x == x1)) || (a.y == b.y && (a.y == y0 || a.y == y1))
        };
        if from == to {
            return;
        }
        // A stroke's two sides take turns, so the line to continue is among the last few.
        for edge in self.edges.iter_mut().rev().take(4).filter(|_| on_one_side(from, to)) {
            if edge[1] == from && on_one_side(edge[0], to) && on_one_side(edge[0], from) {
                return edge[1] = to;
            }
            if edge[0] == to && on_one_side(from, edge[1]) && on_one_side(to, edge[1]) {
                return edge[0] = from;
            }
        }
        self.edges.push([from, to]);
    }
}

/// Whether halving a curve still gains anything, beside the rounding of its points and the size of its stroke.
fn resolves(bezier: &CubicBez, curve: &Curve, radius: f64) -> bool {
    curve.squared_deviation().sqrt() > bezier.p0.to_vec2().length() * 1e-13 + radius * 1e-7
}

impl LineSink for Clipper {
    type Vertex = Point;

    fn vertex(&self, point: Point) -> Point {
        self.transform * point
    }

    fn line(&mut self, from: Point, to: Point) {
        let Rect { x0, y0, x1, y1 } = self.frame;
        // Cut from the middle and from the nearer end: both are far more precise than a distant end.
        let cut = |limit: f64, along: Axis| -> Point {
            let direction: Vec2 = (to - from) / (along(to) - along(from));
            let distance = |point: &Point| -> f64 { (along(*point) - limit).abs() };
            let nearest = [from, from.midpoint(to), to].into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b)));
            nearest.map_or(from, |base| base + direction * (limit - along(base)))
        };
        let (x, y): (Axis, Axis) = (|point| point.x, |point| point.y);
        let mut cuts: Vec<Point> = Vec::new();
        for (limit, along) in [(x0, x), (x1, x), (y0, y), (y1, y)] {
            if (along(from) < limit) != (along(to) < limit) {
                cuts.push(cut(limit, along));
            }
        }
        let progress = |point: &Point| -> f64 {
            let pressed: Point = self.press(*point);
            pressed.x * (to.x - from.x).signum() + pressed.y * (to.y - from.y).signum()
        };
        cuts.sort_by(|a, b| progress(a).total_cmp(&progress(b)));
        let mut last: Point = from;
        for point in cuts.into_iter().chain([to]) {
            self.add(last, point);
            last = point;
        }
    }
}
