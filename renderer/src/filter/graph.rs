//! Images as a graph of pixel operations, each knowing where it is not transparent.
//!
//! Moving, cropping and flooding cost no operation. Colours are converted only when they must be,
//! once, and before an image is enlarged.

use std::collections::HashMap;

use inkfold_encoding::Part;
use inkfold_encoding::filter::ColorSpace;
use inkfold_encoding::kurbo::Affine;
use inkfold_encoding::peniko::Color;
use inkfold_encoding::peniko::color::LinearSrgb;

use super::op::Op;
use super::rect::PixelRect;

/// The index of a node. A node's inputs come before it.
pub(super) type Id = usize;

/// The transparent image.
pub(super) const NOTHING: Id = 0;

#[derive(Debug)]
pub(super) enum Kind {
    /// A part, or else the content, under a transform.
    Source(Option<Part>, Affine),
    /// A colour, whose numbers are in the node's space.
    Solid(Color),
    /// Another image, which is not a window, moved and then cut to the node's extent.
    Window(Id, [i32; 2]),
    Step(Op, [Id; 2]),
}

#[derive(Debug)]
pub(super) struct Node {
    pub(super) kind: Kind,
    /// The image is transparent outside this.
    pub(super) extent: PixelRect,
    /// `None` if it is black, which is the same in both.
    pub(super) space: Option<ColorSpace>,
}

#[derive(Debug)]
pub(super) struct Graph {
    pub(super) nodes: Vec<Node>,
    /// Each node's twin in the other colour space.
    converted: HashMap<Id, Id>,
}

/// The numbers of `color` in `space`.
pub(super) fn color_in(color: Color, space: ColorSpace) -> Color {
    let color = Color::new(color.components.map(|value| value.clamp(0.0, 1.0)));
    match space {
        ColorSpace::Srgb => color,
        ColorSpace::LinearRgb => Color::new(color.convert::<LinearSrgb>().components),
    }
}

impl Graph {
    pub(super) fn new() -> Self {
        let nothing = Node { kind: Kind::Solid(Color::TRANSPARENT), extent: PixelRect::EMPTY, space: None };
        Self { nodes: vec![nothing], converted: HashMap::new() }
    }

    pub(super) fn add(&mut self, kind: Kind, extent: PixelRect, space: Option<ColorSpace>) -> Id {
        if extent.is_empty() {
            return NOTHING;
        }
        self.nodes.push(Node { kind, extent, space });
        self.nodes.len() - 1
    }

    pub(super) fn solid(&mut self, color: Color) -> Id {
        let [red, green, blue, alpha]: [f32; 4] = color.components;
        let extent: PixelRect = if alpha > 0.0 { PixelRect::EVERYWHERE } else { PixelRect::EMPTY };
        self.add(Kind::Solid(color), extent, (red.max(green).max(blue) > 0.0).then_some(ColorSpace::Srgb))
    }

    pub(super) fn window(&mut self, image: Id, shift: [i32; 2], clip: PixelRect) -> Id {
        let Node { ref kind, extent, space } = self.nodes[image];
        let shown: PixelRect = extent.shift(shift).intersect(clip);
        match *kind {
            _ if shift == [0; 2] && shown == extent => image,
            Kind::Window(inner, first) => {
                self.add(Kind::Window(inner, [0, 1].map(|axis| first[axis].saturating_add(shift[axis]))), shown, space)
            }
            _ => self.add(Kind::Window(image, shift), shown, space),
        }
    }

    /// `op` on inputs as they are. Where they are transparent, the result must be too.
    pub(super) fn step(&mut self, op: Op, inputs: [Id; 2], space: Option<ColorSpace>) -> Id {
        let extent: PixelRect = op.paints(inputs.map(|input| self.nodes[input].extent));
        let black: bool = op.keeps_black() && inputs.iter().all(|&input| self.nodes[input].space.is_none());
        self.add(Kind::Step(op, inputs), extent, space.filter(|_| !black))
    }

    /// `op` on one input, whose colour space it keeps.
    pub(super) fn then(&mut self, image: Id, op: Op) -> Id {
        self.step(op, [image, NOTHING], self.nodes[image].space)
    }

    /// Whether it is one colour within its extent.
    pub(super) fn is_solid(&self, image: Id) -> bool {
        let base: Id = if let Kind::Window(inner, _) = self.nodes[image].kind { inner } else { image };
        matches!(self.nodes[base].kind, Kind::Solid(_))
    }

    /// The image that `image` is an enlargement of, if perhaps a cropped one, and its doublings.
    pub(super) fn original(&self, image: Id) -> Option<(Id, [u32; 2])> {
        match self.nodes[image].kind {
            Kind::Window(inner, [0, 0]) => self.original(inner),
            Kind::Step(Op::Enlarge(doublings), [small, _]) => Some((small, doublings)),
            _ => None,
        }
    }

    /// The same image, backed by pixels in memory.
    pub(super) fn stored(&mut self, image: Id) -> Id {
        if self.is_solid(image) { self.then(image, Op::Copy) } else { image }
    }

    /// The same image in `wanted`, or as it is for `None`.
    pub(super) fn in_space(&mut self, image: Id, wanted: Option<ColorSpace>) -> Id {
        let Node { ref kind, extent, space } = self.nodes[image];
        let Some(to) = wanted.filter(|&to| space.is_some_and(|from| from != to)) else { return image };
        if let Some(&twin) = self.converted.get(&image) {
            return twin;
        }
        let kind: Kind = match *kind {
            Kind::Solid(color) => Kind::Solid(color_in(color, to)),
            Kind::Window(inner, shift) => Kind::Window(self.in_space(inner, wanted), shift),
            Kind::Step(Op::Enlarge(doublings), [small, _]) => {
                Kind::Step(Op::Enlarge(doublings), [self.in_space(small, wanted), NOTHING])
            }
            _ => Kind::Step(Op::Convert(to), [image, NOTHING]),
        };
        let twin: Id = self.add(kind, extent, wanted);
        self.converted.extend([(image, twin), (twin, image)]);
        twin
    }
}
