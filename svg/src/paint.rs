//! usvg's paints, strokes and geometry in kurbo's and peniko's terms.

use inkfold_encoding::kurbo::{Affine, Cap, Join, PathEl, Point, Rect, Stroke};
use inkfold_encoding::peniko::color::ColorSpaceTag;
use inkfold_encoding::peniko::{Color, ColorStop, Extend, Fill, Gradient, InterpolationAlphaSpace};
use usvg::tiny_skia_path::{self, PathVerb};

use crate::Paint;

/// Groups and filters each have an enum of blend modes, whose mixes have peniko's names. Any other
/// variants follow as arms.
macro_rules! mix_of {
    ($enum:ty, $mode:expr $(, $other:pat => $value:expr)*) => {
        mix_of!(Normal Multiply Screen Overlay Darken Lighten ColorDodge ColorBurn HardLight SoftLight Difference
            Exclusion Hue Saturation Color Luminosity; $enum, $mode $(, $other => $value)*)
    };
    ($($name:ident)*; $enum:ty, $mode:expr $(, $other:pat => $value:expr)*) => {
        match $mode {
            $(<$enum>::$name => inkfold_encoding::peniko::BlendMode::from(inkfold_encoding::peniko::Mix::$name),)*
            $($other => $value,)*
        }
    };
}
pub(crate) use mix_of;

pub(crate) fn affine(transform: usvg::Transform) -> Affine {
    let usvg::Transform { sx, ky, kx, sy, tx, ty } = transform;
    Affine::new([sx, ky, kx, sy, tx, ty].map(f64::from))
}

pub(crate) fn rect(rect: usvg::Rect) -> Rect {
    Rect::new(rect.left().into(), rect.top().into(), rect.right().into(), rect.bottom().into())
}

pub(crate) fn rule(rule: usvg::FillRule) -> Fill {
    match rule {
        usvg::FillRule::NonZero => Fill::NonZero,
        usvg::FillRule::EvenOdd => Fill::EvenOdd,
    }
}

/// Replaces `elements` with those of `path`.
pub(crate) fn read_path(path: &tiny_skia_path::Path, elements: &mut Vec<PathEl>) {
    let mut points = path.points().iter().map(|point| Point::new(point.x.into(), point.y.into()));
    let mut next = || -> Point { points.next().unwrap_or_default() };
    elements.clear();
    elements.extend(path.verbs().iter().map(|verb| match verb {
        PathVerb::Move => PathEl::MoveTo(next()),
        PathVerb::Line => PathEl::LineTo(next()),
        PathVerb::Quad => PathEl::QuadTo(next(), next()),
        PathVerb::Cubic => PathEl::CurveTo(next(), next(), next()),
        PathVerb::Close => PathEl::ClosePath,
    }));
}

/// kurbo has no clipped miter; the scene is told apart.
pub(crate) fn stroke(stroke: &usvg::Stroke) -> Stroke {
    let cap: Cap = match stroke.linecap() {
        usvg::LineCap::Butt => Cap::Butt,
        usvg::LineCap::Round => Cap::Round,
        usvg::LineCap::Square => Cap::Square,
    };
    let join: Join = match stroke.linejoin() {
        usvg::LineJoin::Miter | usvg::LineJoin::MiterClip => Join::Miter,
        usvg::LineJoin::Round => Join::Round,
        usvg::LineJoin::Bevel => Join::Bevel,
    };
    let dashes = stroke.dasharray().unwrap_or_default().iter().map(|&length| f64::from(length));
    Stroke::new(stroke.width().get().into())
        .with_caps(cap)
        .with_join(join)
        .with_miter_limit(stroke.miterlimit().get().into())
        .with_dashes(stroke.dashoffset().into(), dashes)
}

/// `None` for a pattern.
pub(crate) fn paint(paint: &usvg::Paint, opacity: f32) -> Option<Paint> {
    let (mut gradient, base): (Gradient, &usvg::BaseGradient) = match paint {
        usvg::Paint::Color(solid) => return Some(Paint { brush: color(*solid, opacity).into(), transform: None }),
        usvg::Paint::LinearGradient(line) => {
            (Gradient::new_linear((line.x1(), line.y1()), (line.x2(), line.y2())), line)
        }
        usvg::Paint::RadialGradient(circles) => {
            let (focus, centre): ((f32, f32), (f32, f32)) =
                ((circles.fx(), circles.fy()), (circles.cx(), circles.cy()));
            (Gradient::new_two_point_radial(focus, circles.fr().get(), centre, circles.r().get()), circles)
        }
        usvg::Paint::Pattern(_) => return None,
    };
    gradient.interpolation_alpha_space = InterpolationAlphaSpace::Unpremultiplied;
    gradient.interpolation_cs = match base.color_interpolation() {
        usvg::ColorInterpolation::SRGB => ColorSpaceTag::Srgb,
        usvg::ColorInterpolation::LinearRGB => ColorSpaceTag::LinearSrgb,
    };
    gradient.extend = match base.spread_method() {
        usvg::SpreadMethod::Pad => Extend::Pad,
        usvg::SpreadMethod::Reflect => Extend::Reflect,
        usvg::SpreadMethod::Repeat => Extend::Repeat,
    };
    let stop =
        |stop: &usvg::Stop| ColorStop::from((stop.offset().get(), color(stop.color(), stop.opacity().get() * opacity)));
    gradient.stops.extend(base.stops().iter().map(stop));
    Some(Paint { brush: gradient.into(), transform: Some(affine(base.transform())) })
}

fn color(color: usvg::Color, opacity: f32) -> Color {
    Color::from_rgb8(color.red, color.green, color.blue).with_alpha(opacity)
}
