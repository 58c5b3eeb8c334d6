//! Replays a drawing into each renderer's scene.

use std::ops::Range;

use inkfold::kurbo::Affine;
use inkfold::peniko::{BlendMode, Brush, BrushRef, Fill};
use inkfold::svg::draw_tree;
use inkfold::{Drawn, Geometry, Handle};
use rayon::prelude::*;

use crate::drawing::{Call, Drawing, Moment};
use crate::steps::Step;

/// Returns the handles of the shuffled ranges.
pub(crate) fn inkfold(scene: &mut inkfold::Scene, drawing: &Drawing, moment: &Moment) -> Vec<Handle> {
    let outlines: Vec<Geometry> = begin(scene, drawing);
    if let Some(tree) = &drawing.tree {
        draw_tree(tree, scene);
        return Vec::new();
    }
    let mut shuffled = drawing.shuffled.iter().zip(&moment.depths).peekable();
    let mut handles: Vec<Handle> = Vec::with_capacity(drawing.shuffled.len());
    for (index, call) in drawing.calls.iter().enumerate() {
        if let Some(drawn) = inkfold_call(scene, &outlines, call)
            && let Some((_, &z)) = shuffled.next_if(|(range, _)| range.start == index)
        {
            handles.push(drawn.z(z).handle());
        }
    }
    handles
}

pub(crate) fn inkfold_on_threads(scene: &mut inkfold::Scene, drawing: &Drawing, steps: &[Step], moment: &Moment) {
    let outlines: Vec<Geometry> = begin(scene, drawing);
    for step in steps {
        match step {
            Step::Alone(call) => _ = inkfold_call(scene, &outlines, &drawing.calls[*call]),
            Step::Shared(items) => scene.draw_each(items, |scene, item| {
                let mut depth: Option<&f32> = items.element_offset(item).and_then(|index| moment.depths.get(index));
                for call in &drawing.calls[item.clone()] {
                    if let (Some(drawn), Some(&z)) = (inkfold_call(scene, &outlines, call), depth.take()) {
                        drawn.z(z);
                    }
                }
            }),
        }
    }
}

fn begin(scene: &mut inkfold::Scene, drawing: &Drawing) -> Vec<Geometry> {
    scene.reset();
    drawing.outlines.iter().map(|outline| scene.define_fill(Fill::NonZero, outline)).collect()
}

#[inline(always)]
pub(crate) fn inkfold_call<'s>(scene: &'s mut inkfold::Scene, outlines: &[Geometry], call: &Call) -> Option<Drawn<'s>> {
    Some(match call {
        Call::Fill { rule, transform, paint, path } => {
            scene.fill(*rule, *transform, paint.brush(), paint.transform(), path)
        }
        Call::Stroke { stroke, transform, paint, path } => {
            scene.stroke(stroke, *transform, paint.brush(), paint.transform(), path)
        }
        Call::Rect { color, rect } => scene.fill(Fill::NonZero, Affine::IDENTITY, *color, None, rect),
        Call::Glyph { outline, transform, color } => scene.draw(outlines[*outline], *transform, *color, None),
        Call::PushClip { rule, transform, path } => scene.push_clip(*rule, *transform, path),
        Call::PushLayer { opacity, .. } => scene.push_layer(*opacity),
        Call::PopClip | Call::PopLayer => {
            scene.pop();
            return None;
        }
        Call::Rare(rare) => {
            rare.inkfold(scene, outlines);
            return None;
        }
    })
}

/// Each of `fragments` takes a stretch of the items, and is then appended.
pub(crate) fn vello_on_threads(
    scene: &mut vello::Scene,
    fragments: &mut [vello::Scene],
    drawing: &Drawing,
    steps: &[Step],
    moment: &Moment,
) {
    let order: Vec<usize> = Drawing::order(moment);
    let encode = |scene: &mut vello::Scene, items: &[Range<usize>], stretch: Range<usize>| {
        for item in stretch.map(|index| &items[order.get(index).copied().unwrap_or(index)]) {
            drawing.calls[item.clone()].iter().for_each(|call| vello(scene, drawing, moment.view, call));
        }
    };
    let count: usize = fragments.len();
    for step in steps {
        match step {
            Step::Alone(call) => vello(scene, drawing, moment.view, &drawing.calls[*call]),
            Step::Shared(items) if items.len() < count => encode(scene, items, 0..items.len()),
            Step::Shared(items) => {
                fragments.par_iter_mut().enumerate().for_each(|(index, fragment)| {
                    fragment.reset();
                    encode(fragment, items, items.len() * index / count..items.len() * (index + 1) / count);
                });
                fragments.iter().for_each(|fragment| scene.append(fragment, None));
            }
        }
    }
}

pub(crate) fn vello(scene: &mut vello::Scene, drawing: &Drawing, view: Affine, call: &Call) {
    match call {
        Call::Fill { rule, transform, paint, path } => {
            scene.fill(*rule, view * *transform, paint.brush(), paint.transform(), path)
        }
        Call::Stroke { stroke, transform, paint, path } => {
            scene.stroke(stroke, view * *transform, paint.brush(), paint.transform(), path)
        }
        Call::Rect { color, rect } => scene.fill(Fill::NonZero, view, *color, None, rect),
        Call::Glyph { outline, transform, color } => {
            scene.fill(Fill::NonZero, view * *transform, *color, None, &drawing.outlines[*outline])
        }
        Call::PushClip { rule, transform, path } => scene.push_clip_layer(*rule, view * *transform, path),
        Call::PushLayer { opacity, bounds } => {
            scene.push_layer(Fill::NonZero, BlendMode::default(), *opacity, view, bounds)
        }
        Call::PopClip | Call::PopLayer => scene.pop_layer(),
        Call::Rare(rare) => rare.vello(scene, drawing, view),
    }
}

/// vello_cpu and vello_gpu have the same calls, on types that share no trait. Rare calls are the caller's to make.
macro_rules! sparse_strips {
    ($name:ident, $scene:ty) => {
        #[inline]
        pub(crate) fn $name(scene: &mut $scene, drawing: &Drawing, view: Affine, call: &Call) {
            let prepare =
                |scene: &mut $scene, transform: Affine, brush: BrushRef<'_>, brush_transform: Option<Affine>| {
                    scene.set_transform(view * transform);
                    match brush {
                        Brush::Solid(color) => scene.set_paint(color),
                        Brush::Gradient(gradient) => {
                            scene.set_paint(gradient.clone());
                            scene.set_paint_transform(brush_transform.unwrap_or_default());
                        }
                        Brush::Image(_) => unreachable!("images are rare calls"),
                    }
                };
            match call {
                Call::Fill { rule, transform, paint, path } => {
                    prepare(scene, *transform, paint.brush(), paint.transform());
                    scene.set_fill_rule(*rule);
                    scene.fill_path(path);
                }
                Call::Stroke { stroke, transform, paint, path } => {
                    prepare(scene, *transform, paint.brush(), paint.transform());
                    scene.set_stroke((**stroke).clone());
                    scene.stroke_path(path);
                }
                Call::Rect { color, rect } => {
                    prepare(scene, Affine::IDENTITY, (*color).into(), None);
                    scene.fill_rect(rect);
                }
                Call::Glyph { outline, transform, color } => {
                    prepare(scene, *transform, (*color).into(), None);
                    scene.set_fill_rule(Fill::NonZero);
                    scene.fill_path(&drawing.outlines[*outline]);
                }
                Call::PushClip { rule, transform, path } => {
                    scene.set_transform(view * *transform);
                    scene.set_fill_rule(*rule);
                    scene.push_clip_path(path);
                }
                Call::PopClip => scene.pop_clip(),
                Call::PushLayer { opacity, .. } => scene.push_opacity_layer(*opacity),
                Call::PopLayer => scene.pop_layer(),
                Call::Rare(_) => unreachable!("rare calls do not nest, and never reach vello_gpu"),
            }
        }
    };
}
sparse_strips!(vello_cpu, vello_cpu::RenderContext);
sparse_strips!(vello_gpu, vello_gpu::Scene);
