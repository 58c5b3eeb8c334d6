//! A filter as one flat list, for those who run it.
//!
//! Images are numbered: 0 is the content, and operation `i` makes image `i + 1`. Chains, the
//! source's alpha and drop shadows are all spelled out in simpler effects.

use std::borrow::Cow;

use kurbo::{Rect, Vec2};
use peniko::{Color, Compose};

use super::{ColorSpace, Effect, Filter, Input, Link};
use crate::blend;
use crate::error::LARGEST;

/// The region of a filter that has none.
pub const UNBOUNDED: Rect = Rect::new(-LARGEST, -LARGEST, LARGEST, LARGEST);

/// Beyond this many standard deviations, a blurred edge is under half a level of 255.
const BLUR_REACH: f64 = 3.0;

/// A primitive with nothing left to look up.
#[derive(Clone, Debug)]
pub struct Operation<'a> {
    /// Never a drop shadow. Its own inputs are superseded by `inputs`.
    pub effect: Cow<'a, Effect>,
    /// The images that it reads, in the order of [`Effect::inputs`].
    pub inputs: Vec<usize>,
    /// What a tile repeats, and what noise is stitched across.
    pub subregion: Rect,
    /// The region of the filter that it belongs to.
    pub region: Rect,
    /// `None` where the colours of the result do not matter.
    pub space: Option<ColorSpace>,
}

impl Filter {
    /// The operations, of which the last makes the result. An input that is at fault reads the source.
    pub fn operations(&self) -> Vec<Operation<'_>> {
        let mut list: Vec<Operation<'_>> = Vec::new();
        self.links.iter().filter(|link| !link.primitives.is_empty()).for_each(|link| link.spell_out(&mut list));
        list
    }
}

impl Link {
    fn spell_out<'a>(&'a self, list: &mut Vec<Operation<'a>>) {
        let region: Rect = self.region.unwrap_or(UNBOUNDED);
        let content: usize = list.len();
        let mut add = |effect: Cow<'a, Effect>, inputs: &[usize], subregion: Rect, region: Rect, space| -> usize {
            list.push(Operation { effect, inputs: inputs.to_vec(), subregion, region, space });
            list.len()
        };
        let input = Input::Source;
        let tint = || Cow::Owned(Effect::Blend { source: input, backdrop: input, mode: Compose::SrcIn.into() });

        let source: usize =
            add(Cow::Owned(Effect::Offset { input, offset: Vec2::ZERO }), &[content], region, region, None);
        let black: usize = add(Cow::Owned(Effect::Flood(Color::BLACK)), &[], region, region, None);
        let alpha: usize = add(tint(), &[black, source], region, region, None);
        let mut results: Vec<usize> = Vec::new();
        for primitive in &self.primitives {
            let image = |input: Input| match input {
                Input::Source => source,
                Input::SourceAlpha => alpha,
                Input::Result(index) => results.get(index).copied().unwrap_or(source),
            };
            let mut inputs: Vec<usize> = primitive.effect.inputs().into_iter().map(image).collect();
            let mut effect: Cow<'a, Effect> = Cow::Borrowed(&primitive.effect);
            let space: Option<ColorSpace> = Some(primitive.space);
            if let Effect::DropShadow { offset, sigma, color, .. } = primitive.effect {
                let mut part = |effect, inputs: &[usize], space| add(effect, inputs, UNBOUNDED, UNBOUNDED, space);
                let blurred: usize = part(Cow::Owned(Effect::Blur { input, sigma }), &inputs, None);
                let moved: usize = part(Cow::Owned(Effect::Offset { input, offset }), &[blurred], None);
                let ink: usize = part(Cow::Owned(Effect::Flood(color)), &[], space);
                inputs.insert(0, part(tint(), &[ink, moved], space));
                effect = Cow::Owned(Effect::Merge(vec![input; 2]));
            }
            results.push(add(effect, &inputs, primitive.subregion.unwrap_or(region), region, space));
        }
    }
}

impl Operation<'_> {
    /// The result is transparent outside this.
    pub fn clip(&self) -> Rect {
        self.subregion.intersect(self.region)
    }

    /// Whether its only input is the content or the content's alpha, within the first filter's region.
    pub fn reads_source(&self) -> bool {
        matches!(self.inputs[..], [1 | 3])
    }

    /// What it can paint, given that for each earlier image.
    pub(super) fn paints(&self, painted: &[Option<Rect>]) -> Option<Rect> {
        let input = |index: usize| -> Option<Rect> { painted[self.inputs[index]] };
        let grown = |by: Vec2| -> Option<Rect> { input(0).map(|rect| rect.inflate(by.x, by.y)) };
        let all = || self.inputs.iter().filter_map(|&image| painted[image]).reduce(|a, b| a.union(b));
        let rect: Option<Rect> = match &*self.effect {
            effect if effect.fills_subregion() => Some(UNBOUNDED),
            Effect::Blur { sigma, .. } => grown(*sigma * BLUR_REACH),
            Effect::Dilate { radius, .. } => grown(*radius),
            Effect::Displace { scale, .. } => grown(Vec2::splat(scale.abs() / 2.0)),
            Effect::Offset { offset, .. } => input(0).map(|rect| rect + *offset),
            Effect::Image { part, transform } => (!part.bounds().is_empty()).then(|| part.bounds().under(*transform)),
            Effect::Blend { mode, .. } => match blend::kept_alone(blend::pack(*mode)) {
                [true, true] => all(),
                [true, false] => input(0),
                [false, true] => input(1),
                [false, false] => input(0).zip(input(1)).map(|(a, b)| a.intersect(b)),
            },
            _ => all(),
        };
        nonempty(rect?.intersect(self.clip()))
    }
}

pub(super) fn nonempty(rect: Rect) -> Option<Rect> {
    (rect.x0 < rect.x1 && rect.y0 < rect.y1).then_some(rect)
}
