//! The plan of a frame's pictures, made once for both back ends.
//!
//! Each picture that shows gets a [`Sampler`], and most a *surface* for it to read: an image at the
//! scale that suits the view, a pattern's tile, or a filter's result. A surface covers only what can
//! reach the region, but nothing about its pixels depends on the region.

mod image;
mod pattern;
mod recent;
mod sheets;
mod work;

use std::collections::HashMap;

use inkfold_encoding::filter::Filter;
use inkfold_encoding::flatten::max_scale;
use inkfold_encoding::grid::MAX_SIDE;
use inkfold_encoding::kurbo::{Affine, Point, Rect, Vec2};
use inkfold_encoding::layout::Layout;
use inkfold_encoding::picture::{Picture, Subject};
use inkfold_encoding::records::{Bounds, CLEAR, CRISP, GRADIENT, NEAREST, PICTURE, SHADOW, Sampler, TENT, narrow};
use inkfold_encoding::{Part, Scene, Stamp, Streams, premultiplied};

pub(crate) use self::image::{Excerpt, ExcerptKey};
pub(crate) use self::recent::Recent;
use self::sheets::{LARGEST_SIDE, Place, Sheets};
use crate::filter::{Content, FilterPlan, PixelRect, Source};
use crate::{Antialias, Limits, Region, RenderError, RenderParams};

/// Pixels around the image that off-screen passes can cover without a change of coordinates.
const MARGIN: u32 = 4096;
/// The deviation, in pixels, of a blur about as wide as a pixel. No shadow is sharper.
const PIXEL_BLUR: f64 = 0.3;

/// A drawing to render onto transparency.
#[derive(Debug)]
pub(crate) struct Pass {
    pub(crate) part: Part,
    pub(crate) params: RenderParams,
    /// The sheet that its image is, if it shares that with other passes.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code, reason = "only the GPU draws sheets"))]
    pub(crate) sheet: Option<u32>,
}

impl Pass {
    /// Draws `rect` of the plane that `transform` leads to, on behalf of the image of `outer`.
    fn new(part: Part, transform: Affine, rect: PixelRect, outer: &RenderParams) -> Result<Self, RenderError> {
        let span = |axis: usize, side: u32| -> (i32, u32) {
            let side: u32 = side.saturating_add(2 * MARGIN).min(MAX_SIDE);
            let fits: bool = rect.min[axis] >= -(MARGIN as i32) && rect.max[axis] + MARGIN as i32 <= side as i32;
            if fits { (MARGIN as i32, side) } else { (-rect.min[axis], rect.max[axis].abs_diff(rect.min[axis])) }
        };
        let ((right, width), (down, height)) = (span(0, outer.width), span(1, outer.height));
        let (x, y): (u32, u32) = ((rect.min[0] + right) as u32, (rect.min[1] + down) as u32);
        let params: RenderParams = RenderParams::new(width, height)
            .with_view(transform.then_translate(Vec2::new(right.into(), down.into())))
            .with_antialias(outer.antialias)
            .with_region(Region { x, y, width: rect.width(), height: rect.height() });
        params.checked_region()?;
        Ok(Self { part, params, sheet: None })
    }

    pub(crate) fn region(&self) -> Region {
        self.params.region.unwrap_or(self.params.whole())
    }
}

#[derive(Debug)]
pub(crate) enum Surface {
    Image(Excerpt),
    Drawn(Pass),
    /// With a pass for each of the plan's sources.
    Filtered(FilterPlan, Vec<Pass>),
}

impl Surface {
    /// How many texels it has.
    pub(crate) fn area(&self) -> u64 {
        match self {
            Self::Image(excerpt) => excerpt.key.rect.area(),
            Self::Drawn(pass) => PixelRect::from(pass.region()).area(),
            Self::Filtered(plan, _) => plan.result.area(),
        }
    }
}

#[derive(Debug, Default)]
pub(crate) struct Pictures {
    /// The nodes whose pictures show, ascending, with instances expanded.
    pub(crate) nodes: Vec<u32>,
    /// One for each. Unless it is a shadow's, its `first` is the index of its surface.
    pub(crate) samplers: Vec<Sampler>,
    pub(crate) surfaces: Vec<Surface>,
}

/// A picture under a view.
#[derive(Clone, Copy)]
struct Sighting {
    /// From its subject's space.
    to_pixels: Affine,
    /// The pixels of the image that it may paint.
    whole: Rect,
    /// Those of them in the region.
    wanted: PixelRect,
}

/// What several pictures of a frame can share.
#[derive(PartialEq, Eq, Hash)]
enum Shared {
    Image(ExcerptKey),
    /// A pattern's part; the bits of its transform and of its texels' origin; and the texels.
    Tiles(Stamp, [u64; 6], [u64; 2], PixelRect),
}

struct Planner<'a> {
    params: &'a RenderParams,
    surfaces: Vec<Surface>,
    shared: HashMap<Shared, u32>,
    /// The texels that have gone to parts of a surface that could be shared.
    spent: HashMap<Shared, u64>,
    /// Whether to keep no more of any image than the region reads.
    frugal: bool,
    sheets: Option<Sheets>,
    /// That of the surfaces.
    work: u64,
}

/// How a back end would have its pictures planned.
#[derive(Clone, Copy, Default)]
pub(crate) struct Manner {
    /// Gives the same pixels from less memory, but the images serve no other view.
    pub(crate) frugal: bool,
    /// Lays the sources of small filters on shared sheets.
    pub(crate) on_sheets: bool,
}

impl Pictures {
    pub(crate) fn plan(
        scene: &Scene,
        layout: &Layout,
        params: &RenderParams,
        Manner { frugal, on_sheets }: Manner,
    ) -> Result<Self, RenderError> {
        let mut pictures = Self::default();
        if !layout.has_pictures {
            return Ok(pictures);
        }
        let (image, region): (Rect, PixelRect) = (params.whole().to_rect(), params.checked_region()?.into());
        let (surfaces, shared, spent) = Default::default();
        let sheets: Option<Sheets> = on_sheets.then(Sheets::default);
        let mut planner = Planner { params, surfaces, shared, spent, frugal, sheets, work: 0 };
        for run in &layout.runs {
            let (streams, outer): (&Streams, Affine) =
                (layout.part(scene, run.part).streams(), params.view * run.transform);
            let before = |node: u32| -> usize { streams.pictures.partition_point(|picture| picture.node < node) };
            for Picture { node, transform, subject } in
                &streams.pictures[before(run.nodes.start)..before(run.nodes.end)]
            {
                let (bounds, to_pixels): (Bounds, Affine) = (streams.node_bounds(*node as usize), outer * *transform);
                let whole: Rect = bounds.under(outer).inflate(0.5, 0.5).expand().intersect(image);
                let seen = Sighting { to_pixels, whole, wanted: PixelRect::covering(whole).intersect(region) };
                if bounds.is_empty() || !to_pixels.inverse().is_finite() {
                    continue;
                }
                if let Some(sampler) = planner.picture(subject, seen)? {
                    pictures.nodes.push(run.first + node - run.nodes.start);
                    pictures.samplers.push(sampler);
                }
            }
        }
        work::divide(params.limits.work_left(planner.work)?, &mut planner.surfaces);
        Ok(Self { surfaces: planner.surfaces, ..pictures })
    }

    /// Whether a smaller region might do where `planned` failed or, unless it `fits`, takes too much memory.
    pub(crate) fn calls_for_halves(planned: &Result<Self, RenderError>, fits: impl FnOnce(&Self) -> bool) -> bool {
        planned.as_ref().map_or_else(|error| !Limits::is_overwork(error), |pictures| !fits(pictures))
    }
}

impl Planner<'_> {
    fn picture(&mut self, subject: &Subject, seen: Sighting) -> Result<Option<Sampler>, RenderError> {
        Ok(match *subject {
            Subject::Filtered { ref part, ref filter } => self.filtered(part, filter, seen)?,
            _ if seen.wanted.is_empty() => None,
            Subject::Image(ref brush) => Some(self.image(brush, seen)?),
            Subject::Pattern(ref pattern) => Some(self.pattern(pattern, seen)?),
            Subject::Shadow { rect, radius, sigma, color } => {
                let sigma: f64 = sigma.max(PIXEL_BLUR / max_scale(seen.to_pixels));
                let inverse: Affine =
                    (seen.to_pixels * Affine::scale(sigma).with_translation(rect.center().to_vec2())).inverse();
                let (reach, corner) = (narrow(rect.size().to_vec2() * (0.5 / sigma)), (radius / sigma) as f32);
                let origin: [f32; 2] = narrow((inverse * seen.anchor()).to_vec2());
                let sampler: Sampler = seen.sampler(inverse, PixelRect::EVERYWHERE, [CLEAR; 2]);
                Some(Sampler { origin, reach, corner, first: premultiplied(color), kernel: SHADOW, ..sampler })
            }
        })
    }

    fn filtered(&mut self, part: &Part, filter: &Filter, seen: Sighting) -> Result<Option<Sampler>, RenderError> {
        let content =
            Content { bounds: part.content(), is_plain: is_plain(part, self.params.antialias), is_sampled: true };
        let plan_of = |wanted: PixelRect| -> Result<Option<FilterPlan>, RenderError> {
            if wanted.is_empty() { Ok(None) } else { FilterPlan::new(filter, seen.to_pixels, content, wanted) }
        };
        let (plan, whole): (Option<FilterPlan>, PixelRect) = (plan_of(seen.wanted)?, PixelRect::covering(seen.whole));
        let places: Option<Vec<Place>> =
            match self.sheets.as_mut().filter(|_| whole.width().max(whole.height()) <= LARGEST_SIDE) {
                Some(sheets) if whole == seen.wanted => plan.as_ref().map(|plan| sheets.place(plan, part)),
                Some(sheets) => plan_of(whole).ok().flatten().map(|plan| sheets.place(&plan, part)),
                None => None,
            };
        let Some(mut plan) = plan else { return Ok(None) };
        if places.as_ref().is_some_and(|places| !places.is_empty()) {
            plan.end_in_step();
        }
        let pass = |source: &Source| -> Result<Pass, RenderError> {
            let pass =
                Pass::new(source.part.as_ref().unwrap_or(part).clone(), source.transform, source.rect, self.params)?;
            Ok(match places.iter().flatten().find(|place| place.id == source.id) {
                Some(place) => place.receive(pass, source),
                None => pass,
            })
        };
        let passes: Vec<Pass> = plan.sources.iter().map(pass).collect::<Result<_, _>>()?;
        let mut sampler: Sampler = seen.sampler(plan.upright_to_image.inverse(), plan.result, [CLEAR; 2]);
        if let Some(shown) = plan.shown {
            sampler.bounds = shown.to_rect().into();
        }
        Ok(Some(Sampler { first: self.add(Surface::Filtered(plan, passes))?, ..sampler }))
    }

    fn add(&mut self, surface: Surface) -> Result<u32, RenderError> {
        self.work = self.work.saturating_add(surface.work());
        self.params.limits.work_left(self.work)?;
        self.surfaces.push(surface);
        Ok(self.surfaces.len() as u32 - 1)
    }

    fn share(
        &mut self,
        key: Shared,
        surface: impl FnOnce() -> Result<Surface, RenderError>,
    ) -> Result<u32, RenderError> {
        let next: u32 = self.surfaces.len() as u32;
        let index: u32 = *self.shared.entry(key).or_insert(next);
        if index == next { self.add(surface()?) } else { Ok(index) }
    }
}

impl Sighting {
    /// A corner of a pixel.
    fn anchor(&self) -> Point {
        self.whole.center().floor()
    }

    /// A bilinear sampler of the texels in `stored`, which also give the period where they repeat.
    /// `to_texels` leads there from pixels.
    fn sampler(&self, to_texels: Affine, stored: PixelRect, extend: [u32; 2]) -> Sampler {
        let (at, size): (Point, [u32; 2]) = (to_texels * self.anchor(), [stored.width(), stored.height()]);
        let place = |axis: usize, at: f64| -> i32 {
            let repeats: bool = (1..CLEAR).contains(&extend[axis]);
            (if repeats { at.rem_euclid(2.0 * f64::from(size[axis])) } else { at.clamp(-1e9, 1e9) }) as i32
        };
        Sampler {
            linear: to_texels.into(),
            bounds: self.whole.into(),
            anchor: narrow(self.anchor().to_vec2()),
            origin: narrow(at - at.round()),
            texel: [place(0, at.x.round()), place(1, at.y.round())],
            size: size.map(|side| side as i32),
            min: stored.min,
            max: stored.max.map(|side| side - 1),
            extend,
            reach: [1.0; 2],
            kernel: if is_aligned(to_texels) { NEAREST } else { TENT },
            opacity: 255,
            ..Sampler::default()
        }
    }
}

/// See [`Content::is_plain`]. Signed area alone would cancel what lies within one large pixel.
fn is_plain(part: &Part, antialias: Antialias) -> bool {
    let is_one_color: bool =
        matches!(part.streams().nodes[..], [node] if node.flags & (GRADIENT | PICTURE | CRISP) == 0);
    is_one_color && part.instances().is_empty() && antialias == Antialias::Accurate
}

/// Whether each pixel is a texel, to well within a level.
fn is_aligned(to_texels: Affine) -> bool {
    let [a, b, c, d, x, y]: [f64; 6] = to_texels.as_coeffs();
    let is_whole = |value: f64, slack: f64| -> bool { (value - value.round()).abs() < slack };
    let is_unit: bool = [a, b, c, d].into_iter().all(|value| is_whole(value, 1e-7));
    is_unit
        && (a.abs() + c.abs()).round() == 1.0
        && (b.abs() + d.abs()).round() == 1.0
        && is_whole(x, 1e-3)
        && is_whole(y, 1e-3)
}

fn opacity_of(share: f32) -> u32 {
    (share.clamp(0.0, 1.0) * 255.0 + 0.5) as u32
}
