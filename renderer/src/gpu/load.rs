//! Upper bounds on what a frame needs, from summaries that do not depend on the view.
//!
//! These are proofs, not estimates: the GPU never reports back. They follow from the subdivision
//! formula and the stroke construction, so a change to either must be mirrored here.

use inkfold_encoding::Streams;
use inkfold_encoding::flatten::{ARC_TOLERANCE, MIN_ARC_STEPS, TOLERANCE};
use inkfold_encoding::grid::TILE;
use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::passes::{BATCH_STEPS, DENSE_RUN, ENTRY_STEPS, LIST_STEPS, PAINT_GROUP_SIZE, SEGMENT_STEPS};
use inkfold_encoding::records::{BLENDS, Bounds, DRAW, GRADIENT, KIND, NONE, RECT, ROUND, STROKE, Style};
use inkfold_encoding::streams::OutlineInfo;
use inkfold_encoding::threads::Threads;

use crate::magnify::{Lens, Strain, is_upright};

/// Pixels by which a node's box on the GPU may exceed its bounds on each side: rounding and margins.
pub(super) const BOX_SLACK: f64 = 1.5;
/// Nodes that one thread sums at a time.
const NODES_PER_TASK: usize = 1024;
/// So many are summed in a unit of work.
const NODES_FOR_WORK: u64 = 8;

/// A number of lines: `fixed + root × √scale`.
#[derive(Clone, Copy, Debug, Default)]
struct Lines {
    fixed: f64,
    root: f64,
}

/// Sums over boxes of width `w` and height `h`.
#[derive(Clone, Copy, Debug, Default)]
struct Boxes {
    count: f64,
    w: f64,
    h: f64,
    ww: f64,
    wh: f64,
    hh: f64,
}

impl Boxes {
    fn add(&mut self, other: Self) {
        *self = Self {
            count: self.count + other.count,
            w: self.w + other.w,
            h: self.h + other.h,
            ww: self.ww + other.ww,
            wh: self.wh + other.wh,
            hh: self.hh + other.hh,
        };
    }

    /// A box's image has the width `a w + c h` and the height `b w + d h`.
    fn under(self, transform: Affine) -> Self {
        let [a, b, c, d, ..]: [f64; 6] = transform.as_coeffs().map(f64::abs);
        let product = |[p, q]: [f64; 2], [r, s]: [f64; 2]| -> f64 {
            p * r * self.ww + (p * s + q * r) * self.wh + q * s * self.hh
        };
        Self {
            count: self.count,
            w: a * self.w + c * self.h,
            h: b * self.w + d * self.h,
            ww: product([a, c], [a, c]),
            wh: product([a, c], [b, d]),
            hh: product([b, d], [b, d]),
        }
    }

    fn cells(self) -> f64 {
        let (tile, extra): (f64, f64) = (f64::from(TILE), 2.0 + 2.0 * BOX_SLACK / f64::from(TILE));
        self.wh / (tile * tile) + extra * (self.w + self.h) / tile + extra * extra * self.count
    }
}

/// The work that some outlines make.
#[derive(Clone, Copy, Debug, Default)]
struct Outlines {
    boxes: Boxes,
    segments: f64,
    lines: Lines,
    /// The lines' length: `length × scale + bars × scale^1.5`.
    length: f64,
    bars: f64,
    has_clips: bool,
}

impl Outlines {
    fn add(&mut self, other: &Self) {
        self.boxes.add(other.boxes);
        self.segments += other.segments;
        self.lines = Lines { fixed: self.lines.fixed + other.lines.fixed, root: self.lines.root + other.lines.root };
        self.length += other.length;
        self.bars += other.bars;
        self.has_clips |= other.has_clips;
    }

    fn under(mut self, transform: Affine, scale: f64) -> Self {
        self.boxes = self.boxes.under(transform);
        self.lines.root *= scale.sqrt();
        self.length *= scale;
        self.bars *= scale * scale.sqrt();
        self
    }
}

/// A summary of some nodes, which can be transformed and added up.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Load {
    nodes: f64,
    paths: Outlines,
    /// Upright rectangles, which are free while they stay upright.
    rects: Outlines,
    /// The greatest of each term over single nodes.
    longest: Lines,
    pub(super) strain: Strain,
    /// The union of the nodes' flags.
    flags: u32,
}

impl Load {
    pub(super) fn of_part(streams: &Streams) -> Self {
        let task = |first: usize| -> Self {
            let mut sum = Self::default();
            (first..streams.nodes.len().min(first + NODES_PER_TASK)).for_each(|node| sum.add_node(streams, node));
            sum
        };
        let firsts = (0..streams.nodes.len()).step_by(NODES_PER_TASK);
        let sums: Vec<Self> = Threads::Current.map(streams.nodes.len() as u64 / NODES_FOR_WORK, firsts, task);
        sums.iter().fold(Self::default(), |mut sum, other| {
            sum.add(other);
            sum
        })
    }

    #[inline]
    pub(super) fn add_node(&mut self, streams: &Streams, index: usize) {
        let node = &streams.nodes[index];
        self.nodes += 1.0;
        self.flags |= node.flags;
        if node.outline == NONE {
            return;
        }
        let strain = Strain::of_node(streams, index);
        let exact = &streams.exact_transforms[streams.node_infos[index].transform as usize];
        let info: &OutlineInfo = &streams.outline_infos[node.outline as usize];
        let segments = f64::from(streams.outlines[node.outline as usize].tag_count);
        let (curves, length): (f64, f64) = (f64::from(info.curves), f64::from(info.length) * exact.scale);
        // A curve strays at most 3/4 of its polygon's length; Cauchy–Schwarz sums the roots.
        let steps =
            Lines { fixed: segments + 0.4 * curves, root: (curves * length * (0.75 / f64::from(TOLERANCE))).sqrt() };
        let mut outline =
            Outlines { segments, lines: steps, length, has_clips: node.flags & KIND != DRAW, ..Outlines::default() };
        if let Some(style) = streams.styles.get(info.style as usize) {
            widen(&mut outline, style, info, strain.radius);
        }
        let bounds: Bounds = box_of(streams, index);
        if !bounds.is_empty() {
            let [w, h]: [f64; 2] = [0, 1].map(|axis| f64::from(bounds.max[axis]) - f64::from(bounds.min[axis]));
            outline.boxes = Boxes { count: 1.0, w, h, ww: w * w, wh: w * h, hh: h * h };
        }
        self.strain = self.strain.max(strain);
        self.lengthen(outline.lines);
        let sum: &mut Outlines =
            if node.flags & RECT != 0 && is_upright(exact.affine) { &mut self.rects } else { &mut self.paths };
        sum.add(&outline);
    }

    fn lengthen(&mut self, lines: Lines) {
        self.longest = Lines { fixed: self.longest.fixed.max(lines.fixed), root: self.longest.root.max(lines.root) };
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.nodes += other.nodes;
        self.paths.add(&other.paths);
        self.rects.add(&other.rects);
        self.lengthen(other.longest);
        self.strain = self.strain.max(other.strain);
        self.flags |= other.flags;
    }

    pub(super) fn under(mut self, transform: Affine, lens: Lens) -> Self {
        if !is_upright(transform) {
            self.paths.add(&std::mem::take(&mut self.rects));
        }
        self.paths = self.paths.under(transform, lens.scale);
        self.rects = self.rects.under(transform, lens.scale);
        self.longest.root *= lens.scale.sqrt();
        self.strain = self.strain.under(lens);
        self
    }

    pub(super) fn has_strokes(&self) -> bool {
        self.flags & STROKE != 0
    }

    pub(super) fn has_groups(&self) -> bool {
        self.flags & KIND != DRAW
    }

    pub(super) fn has_shaped_clips(&self) -> bool {
        self.paths.has_clips
    }

    pub(super) fn has_blend_modes(&self) -> bool {
        self.flags & BLENDS != 0
    }

    pub(super) fn has_gradients(&self) -> bool {
        self.flags & GRADIENT != 0
    }

    /// For a load in pixels, of which no node covers more than `tiles`.
    pub(super) fn needs(&self, [columns, rows]: [u32; 2]) -> Needs {
        let Outlines { boxes, segments, lines, length, bars, .. } = self.paths;
        let lines: f64 = lines.fixed + lines.root;
        // A line has a piece, and another for each edge of a tile that it crosses. Its length along
        // the axes is at most √2 times its own. A tenth more covers rounding and moved vertices.
        let by_length: f64 = 3.1 * lines + (length + bars) * 2_f64.sqrt() / f64::from(TILE);
        let longest: f64 = (self.longest.fixed + self.longest.root).min(lines);
        let dense_steps: f64 = self.nodes * f64::from(DENSE_RUN) + lines / 256.0;
        Needs {
            cells: boxes.cells().min(boxes.count * f64::from(columns * rows)),
            items: segments,
            pieces: by_length.min(lines * f64::from(columns + rows)),
            lines,
            longest,
            steps: self.nodes * f64::from(LIST_STEPS.div_ceil(PAINT_GROUP_SIZE) + BATCH_STEPS + ENTRY_STEPS)
                + f64::from(SEGMENT_STEPS) * lines.min(dense_steps),
            reach: self.strain.reach,
            radius: self.strain.radius,
        }
    }
}

/// Turns the bounds for a filled outline into those for its stroke.
fn widen(outline: &mut Outlines, style: &Style, info: &OutlineInfo, radius: f64) {
    use std::f64::consts::{PI, SQRT_2};
    let (segments, caps, curves, tight) =
        (outline.segments, f64::from(info.caps), f64::from(info.curves), f64::from(info.tight_curves));
    // The steps of a half turn.
    let arc = Lines {
        fixed: 1.0 + PI * f64::from(MIN_ARC_STEPS),
        root: PI * (radius / f64::from(8.0 * ARC_TOLERANCE)).sqrt(),
    };
    let round_caps: bool = style.start_cap == ROUND || style.end_cap == ROUND;
    let arcs: f64 = if style.join == ROUND { segments } else { 0.0 } + if round_caps { caps } else { 0.0 };
    let steps = Lines { fixed: outline.lines.fixed, root: outline.lines.root * SQRT_2 };
    // A tight curve turns by a full circle at most, and each of its steps can have eight lines.
    let share: f64 = if tight > 0.0 { (tight / curves).sqrt() } else { 0.0 };
    let tight_steps =
        Lines { fixed: tight * (1.4 + 2.0 * arc.fixed), root: steps.root * share + 2.0 * tight * arc.root };
    let corner_lines: f64 = segments * f64::from(2 + style.join.max(1)) + caps * 3.0;
    outline.lines = Lines {
        fixed: 2.0 * steps.fixed + 8.0 * tight_steps.fixed + corner_lines + arcs * (arc.fixed - 1.0),
        root: 2.0 * steps.root + 8.0 * tight_steps.root + arcs * arc.root,
    };
    let miter: f64 = 2.0 * style.join_reach();
    let corners: f64 = (segments + caps) * (2.0 + miter.max(4.0));
    let sides: f64 = outline.length * if tight > 0.0 { 6.0 } else { 2.0 };
    outline.length = sides + radius * (corners + 4.0 * PI * curves + 12.0 * tight_steps.fixed);
    outline.bars = radius * 12.0 * tight_steps.root;
}

/// Holds the box that `place.wgsl` gives a node, in the part's space.
#[inline]
pub(super) fn box_of(streams: &Streams, node: usize) -> Bounds {
    let bounds: Bounds = streams.node_bounds(node);
    if streams.nodes[node].flags & KIND == DRAW || bounds.is_empty() {
        bounds
    } else if bounds.min.into_iter().chain(bounds.max).any(|side| side.abs() > 1e18) {
        streams.node_infos[node].bounds
    } else {
        bounds.transformed(Affine::IDENTITY)
    }
}

/// Upper bounds for one region of one frame.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Needs {
    pub(super) cells: f64,
    /// Segments of visible nodes.
    pub(super) items: f64,
    /// Parts of lines within tiles.
    pub(super) pieces: f64,
    pub(super) lines: f64,
    /// The most lines of one node, and so the most pieces in one cell.
    pub(super) longest: f64,
    /// Paint's steps for one tile.
    pub(super) steps: f64,
    /// As in [`Strain`], in pixels.
    pub(super) reach: f64,
    pub(super) radius: f64,
}

impl Needs {
    pub(super) fn add(&mut self, other: Self) {
        *self = Self {
            cells: self.cells + other.cells,
            items: self.items + other.items,
            pieces: self.pieces + other.pieces,
            lines: self.lines + other.lines,
            longest: self.longest.max(other.longest),
            steps: self.steps + other.steps,
            reach: self.reach.max(other.reach),
            radius: self.radius.max(other.radius),
        };
    }
}

/// The tiles that `rect` touches within `region`: the first, and how many across and down.
pub(super) fn tiles_within(rect: Rect, region: Rect) -> Option<([u32; 2], [u32; 2])> {
    let inside: Rect = rect.intersect(region);
    let tiles: Rect = inside.scale_from_origin(1.0 / f64::from(TILE)).expand();
    (inside.area() > 0.0).then(|| ([tiles.x0 as u32, tiles.y0 as u32], [tiles.width() as u32, tiles.height() as u32]))
}
