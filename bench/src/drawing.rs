//! One list of drawing calls, which every renderer replays.

use std::ops::Range;
use std::path::Path;

use inkfold::kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape, Stroke, Vec2};
use inkfold::peniko::{Brush, BrushRef, Color, Fill, Gradient, GradientKind};
use inkfold::svg::{Canvas, Options, Paint, draw_tree, parse_tree, usvg};

use crate::rare::Rare;

/// The side of the square that drawings are made for.
pub(crate) const SIDE: f64 = 1600.0;

pub(crate) enum Ink {
    Solid(Color),
    Other(Box<Paint>),
}

impl Ink {
    /// `to_scene` is the path's transform.
    fn of(paint: &Paint, to_scene: Affine) -> Self {
        let mut paint: Paint = paint.clone();
        match &mut paint.brush {
            Brush::Solid(color) => return Self::Solid(*color),
            // Vello transforms only the two ends, which is wrong under a skew. These ends need none.
            Brush::Gradient(Gradient { kind: GradientKind::Linear(line), .. }) => {
                let placed: Affine = to_scene * paint.transform.replace(to_scene.inverse()).unwrap_or_default();
                let (start, end): (Point, Point) = (placed * line.start, placed * line.end);
                let across: Vec2 = (placed * (line.start + (line.end - line.start).turn_90()) - start).turn_90();
                (line.start, line.end) = (start, start + across * (across.dot(end - start) / across.hypot2()));
            }
            _ => {}
        }
        Self::Other(paint.into())
    }

    pub(crate) fn brush(&self) -> BrushRef<'_> {
        match self {
            Self::Solid(color) => (*color).into(),
            Self::Other(paint) => (&paint.brush).into(),
        }
    }

    pub(crate) fn transform(&self) -> Option<Affine> {
        if let Self::Other(paint) = self { paint.transform } else { None }
    }
}

/// What is large or rare is behind a pointer, so that reading the list costs the renderers little.
pub(crate) enum Call {
    Fill {
        rule: Fill,
        transform: Affine,
        paint: Ink,
        path: BezPath,
    },
    Stroke {
        stroke: Box<Stroke>,
        transform: Affine,
        paint: Ink,
        path: BezPath,
    },
    Rect {
        color: Color,
        rect: Rect,
    },
    /// One of the drawing's outlines.
    Glyph {
        outline: usize,
        transform: Affine,
        color: Color,
    },
    PushClip {
        rule: Fill,
        transform: Affine,
        path: BezPath,
    },
    PopClip,
    /// Vello needs the bounds.
    PushLayer {
        opacity: f32,
        bounds: Rect,
    },
    PopLayer,
    Rare(Box<Rare>),
}

#[derive(Default)]
pub(crate) struct Drawing {
    pub(crate) name: String,
    /// Whether it came from a file.
    pub(crate) real: bool,
    pub(crate) calls: Vec<Call>,
    pub(crate) outlines: Vec<BezPath>,
    /// Ranges of `calls` that get a new depth in each frame; all of them, or none.
    pub(crate) shuffled: Vec<Range<usize>>,
    /// What inkfold draws in place of `calls`, where only SVG says it all.
    pub(crate) tree: Option<usvg::Tree>,
}

/// What differs between frames.
pub(crate) struct Moment {
    pub(crate) view: Affine,
    /// One for each shuffled range.
    pub(crate) depths: Vec<f32>,
}

impl Drawing {
    /// Fits an SVG into the square. Masks and filters, which Vello cannot draw, are left out.
    pub(crate) fn from_file(path: &Path) -> anyhow::Result<Self> {
        let (tree, _) = parse_tree(&std::fs::read(path)?, &Options::default())?;
        let fit = Affine::scale(SIDE / f64::from(tree.size().width().max(tree.size().height())));
        let mut recorder = Recorder { fit, calls: Vec::new(), open: Vec::new() };
        draw_tree(&tree, &mut recorder);
        Ok(Self { name: name_of(path), real: true, calls: recorder.calls, ..Self::default() })
    }

    /// The shuffled ranges from back to front, as a renderer without depths must sort them.
    pub(crate) fn order(moment: &Moment) -> Vec<usize> {
        let mut order: Vec<(f32, usize)> = moment.depths.iter().copied().zip(0..).collect();
        order.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        order.into_iter().map(|(_, index)| index).collect()
    }

    /// Every call, in paint order.
    pub(crate) fn replay(&self, moment: &Moment, mut each: impl FnMut(&Call)) {
        if self.shuffled.is_empty() {
            self.calls.iter().for_each(each);
        } else {
            Self::order(moment)
                .into_iter()
                .flat_map(|index| &self.calls[self.shuffled[index].clone()])
                .for_each(&mut each);
        }
    }
}

/// What the scene in a file is called.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

struct Recorder {
    fit: Affine,
    calls: Vec<Call>,
    /// The calls that opened the current clips and layers.
    open: Vec<usize>,
}

impl Recorder {
    fn grow_layers(&mut self, content: Rect) {
        for &index in &self.open {
            if let Call::PushLayer { bounds, .. } = &mut self.calls[index] {
                *bounds = if bounds.is_zero_area() { content } else { bounds.union(content) };
            }
        }
    }

    fn push(&mut self, call: Call) {
        self.open.push(self.calls.len());
        self.calls.push(call);
    }
}

impl Canvas for Recorder {
    fn fill(&mut self, rule: Fill, transform: Affine, paint: &Paint, path: &[PathEl]) {
        let transform: Affine = self.fit * transform;
        self.grow_layers(transform.transform_rect_bbox(path.bounding_box()).inflate(2.0, 2.0));
        self.calls.push(Call::Fill {
            rule,
            transform,
            paint: Ink::of(paint, transform),
            path: path.iter().copied().collect(),
        });
    }

    fn stroke(&mut self, stroke: &Stroke, transform: Affine, paint: &Paint, path: &[PathEl]) {
        let (transform, reach): (Affine, f64) =
            (self.fit * transform, stroke.width * stroke.miter_limit.max(1.5) / 2.0);
        self.grow_layers(transform.transform_rect_bbox(path.bounding_box().inflate(reach, reach)).inflate(2.0, 2.0));
        self.calls.push(Call::Stroke {
            stroke: stroke.clone().into(),
            transform,
            paint: Ink::of(paint, transform),
            path: path.iter().copied().collect(),
        });
    }

    fn push_clip(&mut self, rule: Fill, transform: Affine, path: &[PathEl]) {
        self.push(Call::PushClip { rule, transform: self.fit * transform, path: path.iter().copied().collect() });
    }

    fn push_layer(&mut self, opacity: f32) {
        self.push(Call::PushLayer { opacity, bounds: Rect::ZERO });
    }

    fn pop(&mut self) {
        let closes_layer: bool =
            self.open.pop().is_some_and(|index| matches!(self.calls[index], Call::PushLayer { .. }));
        self.calls.push(if closes_layer { Call::PopLayer } else { Call::PopClip });
    }

    fn as_scene(&mut self) -> Option<&mut inkfold::Scene> {
        None
    }
}
