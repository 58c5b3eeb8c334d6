//! The flat streams of one part.
//!
//! Geometry (tags, points, outlines) is kept apart from the nodes that draw it, and every index
//! is relative to the part, so a part can be placed anywhere without being touched.

use kurbo::{Affine, Point, Vec2};

use crate::dash::DashedOutline;
use crate::passes::ClipNode;
use crate::picture::Picture;
use crate::records::{Bounds, Gradient, Group, Interval, KIND, Linear, NONE, Node, Outline, POP, PUSH, Style};

/// What only the host needs to know of a node.
#[derive(Clone, Copy, Debug)]
pub struct NodeInfo {
    /// Holds what a draw or clip covers, in the part's space.
    pub bounds: Bounds,
    /// The index of its transform.
    pub transform: u32,
    /// Its depth among its siblings.
    pub z: f32,
    /// Its id, or [`NONE`].
    pub id: u32,
}

/// What only the host needs to know of an outline.
#[derive(Clone, Copy, Debug, Default)]
pub struct OutlineInfo {
    /// The index of its first point.
    pub first_point: u32,
    /// The index of its style, or [`NONE`] for a fill.
    pub style: u32,
    /// The length of its control polygon, along the axes.
    pub length: f32,
    /// How many segments are curves.
    pub curves: u32,
    /// How many stroked curves are not [`GENTLE`](crate::tags::GENTLE).
    pub tight_curves: u32,
    /// How many caps it has.
    pub caps: u32,
}

/// A transform of the transform stream, at full precision.
#[derive(Clone, Copy, Debug)]
pub struct ExactLinear {
    /// The transform; its translation is zero.
    pub affine: Affine,
    /// The most that it stretches any vector.
    pub scale: f64,
}

/// A gradient's place, at full precision.
#[derive(Clone, Copy, Debug)]
pub struct ExactGradient {
    /// From the gradient's space to the part's.
    pub transform: Affine,
    /// As [`Gradient::geometry`].
    pub geometry: [f64; 4],
}

/// The encoding of a scene's own calls, without the parts placed in it.
#[derive(Clone, Debug, Default)]
pub struct Streams {
    /// The path tags; see [`tags`](crate::tags).
    pub tags: Vec<u8>,
    /// Points, relative to their outline's origin. The GPU gets them as `f32`; deep zooms need the rest.
    pub points: Vec<Point>,
    /// One for each `TRANSFORM` tag. Translations differ from path to path, and live in nodes.
    pub transforms: Vec<Linear>,
    /// Parallel to `transforms`.
    pub exact_transforms: Vec<ExactLinear>,
    /// One for each `STYLE` tag.
    pub styles: Vec<Style>,
    /// The geometry.
    pub outlines: Vec<Outline>,
    /// Parallel to `outlines`.
    pub outline_infos: Vec<OutlineInfo>,
    /// Strokes with too many dashes to cut ahead of the view, by ascending outline.
    pub dashed: Vec<(u32, DashedOutline)>,
    /// Draws, pushes and pops, in order of submission.
    pub nodes: Vec<Node>,
    /// Parallel to `nodes`.
    pub node_infos: Vec<NodeInfo>,
    /// One for each clip or layer.
    pub groups: Vec<Group>,
    /// One for each draw with a gradient.
    pub gradients: Vec<Gradient>,
    /// Parallel to `gradients`.
    pub exact_gradients: Vec<ExactGradient>,
    /// The gradients' ramps.
    pub intervals: Vec<Interval>,
    /// One for each draw with a picture. They stay on the host.
    pub pictures: Vec<Picture>,
}

/// Naming every field makes the compiler notice a stream that is left out.
macro_rules! each_stream {
    ($streams:expr, $visit:ident) => {
        each_stream!($streams, $visit: tags points transforms exact_transforms styles outlines outline_infos
            dashed nodes node_infos groups gradients exact_gradients intervals pictures)
    };
    ($streams:expr, $visit:ident: $($name:ident)*) => {{
        let Streams { $($name),* } = $streams;
        [$($visit($name)),*]
    }};
}

impl Streams {
    pub(crate) fn clear(&mut self) {
        fn clear<T>(stream: &mut Vec<T>) {
            stream.clear();
        }
        each_stream!(self, clear);
    }

    /// The size of all streams, in bytes.
    pub fn byte_size(&self) -> usize {
        fn bytes<T>(stream: &[T]) -> usize {
            size_of_val(stream)
        }
        each_stream!(self, bytes).iter().sum()
    }

    /// From the space of `node`'s outline to the part's. Layers have none, and get the identity.
    #[inline]
    pub fn node_transform(&self, node: usize) -> Affine {
        if self.nodes[node].outline == NONE {
            return Affine::IDENTITY;
        }
        let origin: Vec2 = self.nodes[node].origin.to_vec2();
        self.exact_transforms[self.node_infos[node].transform as usize].affine.with_translation(origin)
    }

    /// Holds all that `node` can show, in the part's space.
    #[inline]
    pub fn node_bounds(&self, node: usize) -> Bounds {
        match self.nodes[node] {
            Node { flags, paint, .. } if flags & KIND != 0 => self.groups[paint as usize].content,
            _ => self.node_infos[node].bounds,
        }
    }

    /// The clip stack's input for this part alone: each node's kind and box, in the part's space.
    pub fn clip_nodes(&self) -> impl ExactSizeIterator<Item = ClipNode> {
        let nodes = self.nodes.iter().enumerate();
        nodes.map(|(index, node)| ClipNode {
            bounds: self.node_bounds(index),
            kind: node.flags & (PUSH | POP),
            padding: 0,
        })
    }
}
