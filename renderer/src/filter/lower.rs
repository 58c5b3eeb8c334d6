//! Turns a filter's operations, in the content's units, into a graph of operations on pixels.
//!
//! A backward pass finds the grids on which each image is read; mostly there is just one. A forward
//! pass then builds each image on each of them.

use inkfold_encoding::Part;
use inkfold_encoding::blend::{self, BLEND_NORMAL};
use inkfold_encoding::filter::step::MOST_DOUBLINGS;
use inkfold_encoding::filter::{ColorMatrix, ColorSpace, Effect, Operation, Transfer};
use inkfold_encoding::kurbo::{Affine, Rect, Vec2};

use super::Content;
use super::gaussian::Gaussian;
use super::graph::{Graph, Id, Kind, NOTHING, Node};
use super::grid::{Grid, Route, tile_cell, useful_radius};
use super::op::Op;
use super::rare::Rare;
use super::rect::PixelRect;
use crate::RenderError;

/// The most grids for one image. Each far offset that is merged with its own input can double them.
const MOST_GRIDS: usize = 256;

/// The graph, and the node of the last operation's result on `grid`, in sRGB.
pub(super) fn lower(operations: &[Operation<'_>], grid: Grid, content: Content) -> Result<(Graph, Id), RenderError> {
    // A coarse grid would move the edge of a region that cuts the content.
    let is_plain: bool =
        content.is_plain && operations.first().is_some_and(|first| first.region.contains_rect(content.bounds));
    let grids: Vec<Vec<Grid>> = grids(operations, grid, is_plain)?;
    let mut graph = Graph::new();
    let mut images: Vec<Vec<Id>> =
        vec![grids[0].iter().map(|&grid| source(&mut graph, None, Affine::IDENTITY, content.bounds, grid)).collect()];
    for (index, operation) in operations.iter().enumerate() {
        let build = |grid: &Grid| -> Result<Id, RenderError> {
            let route: Route = grid.route(operations, index, is_plain);
            let input = |&image: &usize| -> Id {
                let on_grid = grids[image].iter().zip(&images[image]).find(|(grid, _)| **grid == route.inputs);
                on_grid.map_or(NOTHING, |(_, &node)| node)
            };
            let inputs: Vec<Id> = operation.inputs.iter().map(input).collect();
            if matches!(*operation.effect, Effect::Dilate { .. }) && fades(graph.nodes[inputs[0]].extent, &route) {
                return Err(RenderError::DilationTooWide);
            }
            let result: Id = Builder { graph: &mut graph, operation, route, inputs }.build(operations, index);
            Ok(graph.window(result, [0; 2], grid.pixels(operation.clip())))
        };
        images.push(grids[index + 1].iter().map(build).collect::<Result<_, _>>()?);
    }
    let result: Id = graph.in_space(images[operations.len()][0], Some(ColorSpace::Srgb));
    Ok((graph, result))
}

/// Whether an input with this `extent` may fill no pixel of the coarser grid that `route` takes. A
/// dilation would spread what little is left of it.
fn fades(extent: PixelRect, route: &Route) -> bool {
    // Two pixels that it touches, and a source's margins.
    const NARROW: u32 = 4;
    let sides: [u32; 2] = [extent.width(), extent.height()];
    (0..2).any(|axis| route.halvings[axis] > 0 && (1..=NARROW).contains(&sides[axis]))
}

fn grids(operations: &[Operation<'_>], last: Grid, is_plain: bool) -> Result<Vec<Vec<Grid>>, RenderError> {
    let mut grids: Vec<Vec<Grid>> = vec![Vec::new(); operations.len()];
    grids.push(vec![last]);
    for (index, operation) in operations.iter().enumerate().rev() {
        let (earlier, own): (&mut [Vec<Grid>], &mut [Vec<Grid>]) = grids.split_at_mut(index + 1);
        for read in own[0].iter().map(|grid| grid.route(operations, index, is_plain).inputs) {
            for &input in &operation.inputs {
                if !earlier[input].contains(&read) {
                    earlier[input].push(read);
                }
                if earlier[input].len() > MOST_GRIDS {
                    let [needed, limit]: [u64; 2] =
                        [MOST_GRIDS + 1, MOST_GRIDS].map(|count| (count * size_of::<Node>()) as u64);
                    return Err(RenderError::TooLarge { what: "the plan of one filter primitive", needed, limit });
                }
            }
        }
    }
    Ok(grids)
}

/// `bounds` is in the content's units.
fn source(graph: &mut Graph, part: Option<&Part>, transform: Affine, bounds: Rect, grid: Grid) -> Id {
    // A hairline may be drawn a pixel wider than its bounds.
    let extent: PixelRect = grid.pixels(bounds).inflate([1; 2]);
    graph.add(Kind::Source(part.cloned(), grid.transform() * transform), extent, Some(ColorSpace::Srgb))
}

/// Builds one operation on one grid.
struct Builder<'a> {
    graph: &'a mut Graph,
    operation: &'a Operation<'a>,
    route: Route,
    inputs: Vec<Id>,
}

impl Builder<'_> {
    fn build(mut self, operations: &[Operation<'_>], index: usize) -> Id {
        let (operation, grid): (&Operation<'_>, Grid) = (self.operation, self.route.work);
        let space: ColorSpace = operation.space.unwrap_or_default();
        let domain: PixelRect = grid.pixels(operation.clip());
        let mut image: Id = match &*operation.effect {
            Effect::Blur { sigma, .. } => self.blur(*sigma),
            Effect::DropShadow { .. } => unreachable!("operations spell out drop shadows"),
            Effect::Offset { offset, .. } => self.graph.window(self.inputs[0], grid.split_offset(*offset).0, domain),
            Effect::Flood(color) => self.graph.solid(*color),
            Effect::ColorMatrix { matrix, .. } => self.converted_step(Op::matrix(matrix)),
            Effect::Blend { mode, .. } => self.mix(blend::pack(*mode), self.inputs[0], self.inputs[1]),
            Effect::Arithmetic { k, .. } => self.converted_step(Op::arithmetic(*k)),
            Effect::Merge(_) => {
                let layers: Vec<Id> = std::mem::take(&mut self.inputs);
                layers.into_iter().fold(NOTHING, |beneath, layer| self.mix(BLEND_NORMAL, layer, beneath))
            }
            Effect::Image { part, .. } if part.bounds().is_empty() => NOTHING,
            Effect::Image { part, transform } => {
                source(self.graph, Some(part), *transform, part.bounds().under(*transform), grid)
            }
            Effect::Transfer { functions, .. } => self.converted_step(transfer(functions)),
            Effect::Convolve { kernel, .. } => {
                self.converted_step(Rare::convolve(kernel, operation.clip(), domain).into())
            }
            Effect::Erode { radius, .. } | Effect::Dilate { radius, .. } => {
                let radius: [u32; 2] = grid.lengths(useful_radius(operation, *radius)).map(|px| px.round() as u32);
                let dilate: bool = matches!(*operation.effect, Effect::Dilate { .. });
                self.converted_step(Rare::Morphology { dilate, radius }.into())
            }
            Effect::Displace { scale, channels, .. } => {
                let scale: [f32; 2] = grid.lengths(Vec2::splat(*scale)).map(|length| length as f32);
                self.inputs[1] = self.graph.in_space(self.inputs[1], operation.space);
                self.moving_step(Rare::Displace { scale, channels: *channels })
            }
            // Lighting reads only alpha, which needs no conversion.
            Effect::Lighting { lighting, .. } => {
                self.step(Rare::lighting(lighting, space, grid, domain).into(), Some(space))
            }
            Effect::Tile(_) => match tile_cell(operations, index) {
                Some(cell) => self.moving_step(Rare::Tile(self.route.inputs.pixels(cell))),
                None => self.inputs[0],
            },
            Effect::Noise(noise) => self.step(Rare::noise(noise, grid, operation.subregion).into(), Some(space)),
        };
        let mut left: [u32; 2] = self.route.halvings;
        while left != [0; 2] {
            // The largest step comes last, so that only one image has the full size.
            let doublings: [u32; 2] =
                left.map(|count| count.checked_sub(1).map_or(0, |rest| rest % MOST_DOUBLINGS + 1));
            image = self.graph.then(image, Op::Enlarge(doublings));
            left = [left[0] - doublings[0], left[1] - doublings[1]];
        }
        image
    }

    /// Leaves the result shrunk, and adds that to the route.
    fn blur(&mut self, sigma: Vec2) -> Id {
        let axes: [Gaussian; 2] = self.route.work.lengths(sigma).map(Gaussian::new);
        let mut image: Id = self.inputs[0];
        if axes.iter().any(|axis| axis.weights.len() > 1) {
            image = self.graph.in_space(image, self.operation.space);
        }
        let halvings: [u32; 2] = [axes[0].halvings, axes[1].halvings];
        if halvings != [0; 2] {
            image = self.graph.then(image, Op::Shrink(halvings));
        }
        for (axis, Gaussian { halvings, weights }) in axes.into_iter().enumerate() {
            self.route.halvings[axis] += halvings;
            if weights.len() > 1 {
                image = self.graph.then(image, Op::Blur { axis, weights });
            }
        }
        image
    }

    fn mix(&mut self, mode: u32, source: Id, backdrop: Id) -> Id {
        match (blend::kept_alone(mode), source, backdrop) {
            ([true, _], _, NOTHING) => return source,
            ([_, true], NOTHING, _) => return backdrop,
            _ => {}
        }
        let (source, backdrop, space): (Id, Id, Option<ColorSpace>) = if blend::uses_backdrop_color(mode) {
            let space: Option<ColorSpace> = self.operation.space;
            (self.graph.in_space(source, space), self.graph.in_space(backdrop, space), space)
        } else {
            // Only alpha changes, which is the same in either space. A colour converts for free.
            let is_solid: bool = self.graph.is_solid(source);
            let source: Id = self.graph.in_space(source, self.operation.space.filter(|_| is_solid));
            (source, backdrop, self.graph.nodes[source].space)
        };
        self.graph.step(Op::Mix(mode), [source, backdrop], space)
    }

    /// A step that computes with colours.
    fn converted_step(&mut self, op: Op) -> Id {
        for input in &mut self.inputs {
            *input = self.graph.in_space(*input, self.operation.space);
        }
        self.step(op, self.operation.space)
    }

    /// A step that only moves the pixels of its first input.
    fn moving_step(&mut self, rare: Rare) -> Id {
        if self.inputs[0] == NOTHING {
            return NOTHING;
        }
        self.step(rare.into(), self.graph.nodes[self.inputs[0]].space)
    }

    fn step(&mut self, op: Op, space: Option<ColorSpace>) -> Id {
        let mut inputs: [Id; 2] = [0, 1].map(|index| self.inputs.get(index).copied().unwrap_or(NOTHING));
        if matches!(op, Op::Rare(_)) {
            inputs = inputs.map(|input| self.graph.stored(input));
        }
        if self.operation.effect.fills_subregion() {
            self.graph.add(Kind::Step(op, inputs), self.route.work.pixels(self.operation.clip()), space)
        } else {
            self.graph.step(op, inputs, space)
        }
    }
}

fn transfer(functions: &[Transfer; 4]) -> Op {
    let pieces: [Vec<[f32; 2]>; 4] = functions.each_ref().map(Transfer::pieces);
    if pieces.iter().any(|pieces| pieces.len() > 1) {
        return Rare::Transfer(pieces).into();
    }
    Op::matrix(&ColorMatrix::per_channel(pieces.map(|pieces| [pieces[0][1] - pieces[0][0], pieces[0][0]])))
}
