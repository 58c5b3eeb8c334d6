//! Bounds for a view that shows only some of a scene.
//!
//! A survey walks the nodes once, sums those near the view, and lists the few large ones to be
//! judged singly. It then serves every view within a screen's distance and a factor of two, so a
//! steady pan or zoom seldom walks the scene.

use inkfold_encoding::kurbo::{Affine, Rect};
use inkfold_encoding::layout::{Layout, Run};
use inkfold_encoding::peniko::{Brush, Color, Fill};
use inkfold_encoding::{Geometry, Scene, Streams};

use super::load::{BOX_SLACK, Load, Needs, box_of, tiles_within};
use crate::RenderError;
use crate::magnify::{HostLines, Lens, Magnified, Strain, magnify, magnify_gradient};

/// How far the scale may change under one survey.
const ZOOM_RANGE: f64 = 2.0;

/// A scene under a view.
#[derive(Clone, Copy)]
pub(super) struct Viewed<'a> {
    pub(super) scene: &'a Scene,
    pub(super) layout: &'a Layout,
    pub(super) view: Affine,
}

/// A node under a view.
struct Sighting<'a> {
    streams: &'a Streams,
    /// In its part.
    node: usize,
    /// In the whole scene.
    index: u32,
    /// The placement and the view, each with its lens.
    transforms: [(Affine, Lens); 2],
    /// In pixels.
    bounds: Rect,
}

impl Sighting<'_> {
    fn load(&self) -> Load {
        let mut load = Load::default();
        load.add_node(self.streams, self.node);
        self.transforms.iter().fold(load, |load, &(transform, lens)| load.under(transform, lens))
    }

    fn strain(&self) -> Strain {
        self.transforms.iter().fold(Strain::of_node(self.streams, self.node), |strain, &(_, lens)| strain.under(lens))
    }

    fn needs_host(&self) -> bool {
        self.streams.nodes[self.node].outline != inkfold_encoding::records::NONE && self.strain().needs_host()
    }
}

impl<'a> Viewed<'a> {
    /// The nodes of `run` among `nodes` that may show in `window`.
    fn sightings(self, run: &Run, nodes: std::ops::Range<u32>, window: Rect) -> impl Iterator<Item = Sighting<'a>> {
        let part: &Scene = self.layout.part(self.scene, run.part);
        let (streams, whole): (&Streams, Affine) = (part.streams(), self.view * run.transform);
        let transforms = [(run.transform, Lens::of_placement(run.transform)), (self.view, Lens::of_view(self.view))];
        nodes.filter_map(move |node| {
            let own = box_of(streams, node as usize);
            let bounds: Rect = own.under(whole).inflate(BOX_SLACK, BOX_SLACK);
            let index: u32 = run.first + node - run.nodes.start;
            (!own.is_empty() && bounds.overlaps(window)).then_some(Sighting {
                streams,
                node: node as usize,
                index,
                transforms,
                bounds,
            })
        })
    }

    fn all(self, window: Rect) -> impl Iterator<Item = Sighting<'a>> {
        self.layout.runs.iter().flat_map(move |run| self.sightings(run, run.nodes.clone(), window))
    }

    fn listed(self, indices: &[u32], window: Rect) -> impl Iterator<Item = Sighting<'a>> {
        indices.iter().flat_map(move |&index| {
            let run: &Run = &self.layout.runs[self.layout.run_of(index)];
            let node: u32 = run.nodes.start + index - run.first;
            self.sightings(run, node..node + 1, window)
        })
    }

    /// The steps that paint takes in the busiest tile of `region`, without magnified outlines.
    pub(super) fn busiest_tile(self, region: Rect) -> f64 {
        let Some((corner, [columns, rows])) = tiles_within(region, region) else { return 0.0 };
        // Each node adds to a box of tiles: four corners of a table that is then summed both ways.
        let width: usize = columns as usize + 1;
        let mut steps: Vec<f64> = vec![0.0; width * (rows as usize + 1)];
        for sighting in self.all(region).filter(|sighting| !sighting.needs_host()) {
            let Some((first, size)) = tiles_within(sighting.bounds, region) else { continue };
            let own: f64 = sighting.load().needs(size).steps.ceil();
            let start: usize = (first[1] - corner[1]) as usize * width + (first[0] - corner[0]) as usize;
            let (across, down): (usize, usize) = (size[0] as usize, size[1] as usize * width);
            for (offset, change) in [(0, own), (across, -own), (down, -own), (down + across, own)] {
                steps[start + offset] += change;
            }
        }
        (1..steps.len()).for_each(|index| steps[index] += steps[index - 1]);
        (width..steps.len()).for_each(|index| steps[index] += steps[index - width]);
        steps.into_iter().fold(0.0, f64::max)
    }
}

#[derive(Debug)]
pub(super) struct Survey {
    view: Affine,
    /// In the pixels of `view`.
    window: Rect,
    /// The nodes in the window that are not `large`, in the pixels of `view`.
    small: Load,
    large: Vec<u32>,
}

impl Survey {
    /// Surveys `window`, which holds `region`.
    pub(super) fn new(viewed: Viewed<'_>, region: Rect, window: Rect) -> Self {
        let mut survey = Self { view: viewed.view, window, small: Load::default(), large: Vec::new() };
        let zoomed = Lens::of_view(Affine::scale(ZOOM_RANGE));
        for sighting in viewed.all(window) {
            let sprawls: bool = sighting.bounds.size().max_side() > region.size().min_side().max(256.0);
            if sprawls || sighting.strain().under(zoomed).needs_host() {
                survey.large.push(sighting.index);
            } else {
                survey.small.add(&sighting.load());
            }
        }
        survey
    }

    pub(super) fn serves(&self, view: Affine, region: Rect) -> bool {
        let change: Affine = view * self.view.inverse();
        let [a, b, c, d, ..]: [f64; 6] = change.as_coeffs();
        let within_range = |scale: f64| -> bool { (1.0 / ZOOM_RANGE..=ZOOM_RANGE).contains(&scale) };
        let seen: Rect = change.inverse().transform_rect_bbox(region.inflate(BOX_SLACK, BOX_SLACK));
        view == self.view && self.window.contains_rect(region)
            || (b.abs() + c.abs() < 1e-9 && within_range(a) && within_range(d))
                && self.window.contains_rect(seen)
                && !Strain::default().under(Lens::of_view(view)).needs_host()
                && is_upright_like(view, self.view)
    }

    /// For a view that this [`serves`](Self::serves), without magnified outlines.
    pub(super) fn needs(&self, viewed: Viewed<'_>, region: Rect) -> Needs {
        let [a, _, _, d, ..]: [f64; 6] = (viewed.view * self.view.inverse()).as_coeffs();
        let change: Affine = if viewed.view == self.view { Affine::IDENTITY } else { Affine::scale_non_uniform(a, d) };
        let tiles: [u32; 2] = tiles_within(region, region).map_or([0; 2], |(_, size)| size);
        let mut needs: Needs = self.small.under(change, Lens::of_view(change)).needs(tiles);
        for sighting in viewed.listed(&self.large, region).filter(|sighting| !sighting.needs_host()) {
            if let Some((_, size)) = tiles_within(sighting.bounds, region) {
                needs.add(sighting.load().needs(size));
            }
        }
        needs
    }

    /// Prepares the outlines in `region` of `image` that the GPU cannot place precisely.
    pub(super) fn overlay(
        &self,
        viewed: Viewed<'_>,
        region: Rect,
        image: Rect,
    ) -> Result<Option<Overlay>, RenderError> {
        let (mut overlay, used): (Option<Overlay>, HostLines) = Default::default();
        for sighting in viewed.listed(&self.large, region).filter(Sighting::needs_host) {
            let Overlay { scene, nodes } = overlay.get_or_insert_default();
            let [(placement, _), (view, _)] = sighting.transforms;
            let geometry: Geometry = match magnify(sighting.streams, sighting.node, view * placement, image, &used)? {
                Magnified::Rect(rect) => scene.define_fill(Fill::NonZero, &rect),
                Magnified::Edges(edges) => scene.define_edges(&edges),
            };
            // A colour leaves the node its own paint.
            let brush: Brush = magnify_gradient(sighting.streams, sighting.node, view * placement, image)
                .map_or(Color::BLACK.into(), Brush::Gradient);
            scene.draw(geometry, Affine::IDENTITY, &brush, None);
            nodes.push(sighting.index);
        }
        overlay.as_ref().map_or(Ok(()), |overlay| overlay.scene.check())?;
        Ok(overlay)
    }
}

/// Rectangles cost nothing under one view only if they do under the other.
fn is_upright_like(a: Affine, b: Affine) -> bool {
    crate::magnify::is_upright(a) == crate::magnify::is_upright(b)
}

/// Outlines in pixels that stand in for those of some nodes, for one frame.
#[derive(Debug, Default)]
pub(super) struct Overlay {
    /// A draw for each of `nodes`.
    pub(super) scene: Scene,
    /// Ascending.
    pub(super) nodes: Vec<u32>,
}
