//! How a call's shape, transform and brush go into the streams.

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape, Stroke, Vec2};
use peniko::Fill;

use super::Scene;
use crate::dash::{DashedOutline, RETAINED_DASHES};
use crate::error::{Fault, in_range};
use crate::flatten::max_scale;
use crate::gradient::Paint;
use crate::outline::{self, SMALLEST_SAFE, Written, read_shape};
use crate::records::{Bounds, CRISP, DRAW, EVEN_ODD, KIND, NONE, Node, ON_HOST, POINTED, RECT, Style};
use crate::repeats::{Manner, Sighting};
use crate::streams::{ExactLinear, NodeInfo, Streams};
use crate::stroke_outline;
use crate::tags::{PATH, STYLE, TRANSFORM};

/// How closely Béziers follow a circle or an arc, in the scene's units.
const SHAPE_TOLERANCE: f64 = 0.01;

impl Scene {
    /// Writes a path's marker, and returns its index.
    #[inline(always)]
    fn begin_path(&mut self, transform: &Affine) -> Result<usize, Fault> {
        let mut tag: u32 = PATH;
        if self
            .streams
            .exact_transforms
            .last()
            .is_none_or(|last| last.affine.as_coeffs()[..4] != transform.as_coeffs()[..4])
        {
            let affine: Affine = transform.with_translation(Vec2::ZERO);
            in_range(affine.as_coeffs(), "transform")?;
            self.streams.transforms.push(affine.into());
            self.streams.exact_transforms.push(ExactLinear { affine, scale: max_scale(affine) });
            tag |= TRANSFORM;
        }
        self.streams.tags.push(tag as u8);
        Ok(self.streams.tags.len() - 1)
    }

    /// Gives `write` the elements of `shape`, which `transform` takes to the scene's units.
    #[inline(always)]
    pub(super) fn with_path<T>(
        &mut self,
        shape: &impl Shape,
        transform: Affine,
        write: impl FnOnce(&mut Self, &[PathEl]) -> T,
    ) -> T {
        if let Some(path) = shape.as_path_slice() {
            return write(self, path);
        }
        if let Some(Rect { x0, y0, x1, y1 }) = shape.as_rect() {
            let [a, b, c, d]: [Point; 4] = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(Point::from);
            return write(
                self,
                &[PathEl::MoveTo(a), PathEl::LineTo(b), PathEl::LineTo(c), PathEl::LineTo(d), PathEl::ClosePath],
            );
        }
        let mut path: Vec<PathEl> = std::mem::take(&mut self.spare_path);
        read_shape(shape, SHAPE_TOLERANCE / max_scale(transform), &mut path);
        let result: T = write(self, &path);
        self.spare_path = path;
        result
    }

    /// The whole of a fill or a clip, in one function so that nothing passes through memory.
    pub(super) fn add_fill(
        &mut self,
        rule: Fill,
        transform: &Affine,
        path: &[PathEl],
        paint: Paint,
    ) -> Result<(), Fault> {
        let marker: usize = self.begin_path(transform)?;
        let outline: Written = self.write_fill(rule, path)?;
        self.add_path_node(marker, outline, transform, paint)
    }

    pub(super) fn add_stroke(
        &mut self,
        stroke: &Stroke,
        transform: &Affine,
        path: &[PathEl],
        paint: Paint,
    ) -> Result<(), Fault> {
        let marker: usize = self.begin_path(transform)?;
        let outline: Written = self.write_stroke(stroke, path)?;
        self.add_path_node(marker, outline, transform, paint)
    }

    pub(super) fn add_outline(&mut self, outline: Written, transform: &Affine, paint: Paint) -> Result<(), Fault> {
        let marker: usize = self.begin_path(transform)?;
        self.add_path_node(marker, outline, transform, paint)
    }

    #[inline(always)]
    pub(super) fn write_fill(&mut self, rule: Fill, path: &[PathEl]) -> Result<Written, Fault> {
        let flags: u32 = if rule == Fill::EvenOdd { EVEN_ODD } else { 0 };
        self.write_once(
            path,
            Manner::Fill(flags),
            #[inline(always)]
            |streams| outline::write_fill(streams, path, flags),
        )
    }

    #[inline(always)]
    fn write_once(
        &mut self,
        path: &[PathEl],
        manner: Manner,
        write: impl FnOnce(&mut Streams) -> Result<Written, Fault>,
    ) -> Result<Written, Fault> {
        let hash: Option<u32> = match self.repeats.look_up(path, manner, self.streams.outlines.len()) {
            Sighting::Encoded(outline) => return Ok(outline),
            Sighting::Familiar(hash) => Some(hash),
            Sighting::New => None,
        };
        let outline: Written = write(&mut self.streams)?;
        if let Some(hash) = hash {
            self.repeats.keep(hash, path, manner, outline);
        }
        Ok(outline)
    }

    /// The last tag must be the path's marker.
    #[inline(always)]
    pub(super) fn write_stroke(&mut self, stroke: &Stroke, path: &[PathEl]) -> Result<Written, Fault> {
        let (streams, style): (&mut Streams, Style) =
            (&mut self.streams, stroke_outline::style_of(stroke, self.clipped_miters)?);
        if style.radius == 0.0 {
            return outline::write_fill(streams, &[], 0);
        }
        if let (true, Some(marker)) = (streams.styles.last() != Some(&style), streams.tags.last_mut()) {
            *marker |= STYLE as u8;
            streams.styles.push(style);
        }
        if !DashedOutline::applies(stroke)? {
            return self.write_once(path, Manner::Stroke(style), |streams| stroke_outline::write(streams, style, path));
        }
        let path: BezPath = path.iter().copied().collect();
        if !path.is_finite() {
            return Err(Fault::NonFinite("coordinate"));
        }
        let dashed = DashedOutline::new(path, stroke, self.clipped_miters);
        if self.may_cut_dashes() {
            let dashes: Option<BezPath> = dashed.retained();
            // Those that are cut in vain take as long.
            self.spend_on_dashes(dashes.as_ref().map_or(2 * RETAINED_DASHES as usize, |it| it.elements().len()));
            if let Some(dashes) = dashes {
                return stroke_outline::write(&mut self.streams, style, dashes.elements());
            }
        }
        // The undashed stroke lends its bounds; square caps make them hold any dash's.
        let squared = Style { start_cap: POINTED, ..style };
        let whole: Written = stroke_outline::write(&mut self.streams, squared, dashed.path().elements())?;
        self.streams.dashed.push((whole.index, dashed.relative_to(whole.origin)));
        Ok(Written { flags: whole.flags | ON_HOST, ..whole })
    }

    #[inline(always)]
    fn add_path_node(
        &mut self,
        marker: usize,
        outline: Written,
        transform: &Affine,
        paint: Paint,
    ) -> Result<(), Fault> {
        let streams: &mut Streams = &mut self.streams;
        let origin: Vec2 = (*transform * outline.origin).to_vec2();
        in_range([origin.x, origin.y], "transform")?;
        let bounds: Bounds = outline.bounds.transformed(transform.with_translation(origin));
        let index: usize = streams.exact_transforms.len() - 1;
        let safe: bool = (SMALLEST_SAFE..=1.0 / SMALLEST_SAFE).contains(&streams.exact_transforms[index].scale);
        let edges: u32 = if self.crisp_edges { outline.flags & !RECT | CRISP } else { outline.flags };
        streams.node_infos.push(NodeInfo { bounds, transform: index as u32, z: 0.0, id: NONE });
        streams.nodes.push(Node {
            origin: origin.into(),
            marker: marker as u32,
            outline: outline.index,
            paint: paint.value,
            flags: paint.flags | edges | if safe { 0 } else { ON_HOST },
        });
        if paint.flags & KIND == DRAW {
            self.cover(bounds);
        }
        Ok(())
    }
}
