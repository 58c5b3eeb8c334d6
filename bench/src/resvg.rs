//! resvg, on a drawing written out as SVG, so that it has the same content as the others.

use std::fmt::Write;

use inkfold::Glyph;
use inkfold::kurbo::{Affine, BezPath, Cap, Join, Rect, Shape, Stroke};
use inkfold::peniko::color::Srgb;
use inkfold::peniko::{Brush, BrushRef, Color, Extend, Fill, GradientKind};
use inkfold::svg::{Options, parse_tree};
use resvg::tiny_skia::{self, Pixmap};

use crate::drawing::{Call, Drawing, Moment, SIDE};
use crate::race::Runner;
use crate::rare::Rare;

/// Only its rendering is timed, so it keeps the depths that it was made with.
pub(crate) struct Resvg {
    tree: resvg::usvg::Tree,
    pixmap: Pixmap,
}

impl Resvg {
    pub(crate) fn new(drawing: &Drawing, size: [u32; 2], moment: &Moment) -> anyhow::Result<Self> {
        Self::of_tree(parse_tree(svg_text(drawing, moment).as_bytes(), &Options::default())?.0, size)
    }

    pub(crate) fn of_tree(tree: resvg::usvg::Tree, [width, height]: [u32; 2]) -> anyhow::Result<Self> {
        let mut pixmap: Pixmap =
            Pixmap::new(width, height).ok_or_else(|| anyhow::anyhow!("the size is too large for resvg"))?;
        // So that the first frame pays for no new pages.
        pixmap.fill(tiny_skia::Color::WHITE);
        Ok(Self { tree, pixmap })
    }
}

impl Runner for Resvg {
    fn frame(&mut self, moment: &Moment) -> anyhow::Result<()> {
        let [a, b, c, d, e, f]: [f32; 6] = moment.view.as_coeffs().map(|value| value as f32);
        self.pixmap.fill(tiny_skia::Color::WHITE);
        resvg::render(&self.tree, tiny_skia::Transform::from_row(a, b, c, d, e, f), &mut self.pixmap.as_mut());
        Ok(())
    }

    fn pixels(&mut self) -> anyhow::Result<Vec<u8>> {
        Ok(self.pixmap.data().to_vec())
    }
}

pub(crate) fn svg_text(drawing: &Drawing, moment: &Moment) -> String {
    let mut svg: String = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="{SIDE}" height="{SIDE}">"#);
    drawing.replay(moment, |call| write_call(&mut svg, drawing, call).expect("a string takes any text"));
    svg + "</svg>"
}

fn write_call(svg: &mut String, drawing: &Drawing, call: &Call) -> std::fmt::Result {
    let id: usize = svg.len();
    let element = |transform: Affine, path: &BezPath, style: String| {
        format!(r#"<path transform="{}" d="{}" {style}/>"#, matrix(transform), path.to_svg())
    };
    let solid = |color: &Color| -> String { format!(r#"fill="{}""#, css(*color)) };
    let text: String = match call {
        Call::Fill { rule, transform, paint, path } => {
            let paint: String = write_paint(svg, paint.brush(), paint.transform())?;
            element(*transform, path, format!(r#"fill="{paint}" fill-rule="{}""#, rule_name(*rule)))
        }
        Call::Stroke { stroke, transform, paint, path } => {
            let paint: String = write_paint(svg, paint.brush(), paint.transform())?;
            element(*transform, path, format!(r#"fill="none" stroke="{paint}" {}"#, stroke_style(stroke)))
        }
        Call::Rect { color, rect } => element(Affine::IDENTITY, &rect.to_path(0.1), solid(color)),
        Call::Glyph { outline, transform, color } => element(*transform, &drawing.outlines[*outline], solid(color)),
        Call::PushClip { rule, transform, path } => {
            let shape: String = element(*transform, path, format!(r#"clip-rule="{}""#, rule_name(*rule)));
            format!(r#"<clipPath id="i{id}">{shape}</clipPath><g clip-path="url(#i{id})">"#)
        }
        Call::PushLayer { opacity, .. } => format!(r#"<g opacity="{opacity}">"#),
        Call::PopClip | Call::PopLayer => "</g>".to_owned(),
        Call::Rare(rare) => return write_rare(svg, drawing, rare),
    };
    svg.write_str(&text)
}

fn write_rare(svg: &mut String, drawing: &Drawing, rare: &Rare) -> std::fmt::Result {
    let id: usize = svg.len();
    let place = |rect: Rect| -> String {
        format!(r#"x="{}" y="{}" width="{}" height="{}""#, rect.x0, rect.y0, rect.width(), rect.height())
    };
    let enclose = |svg: &mut String, tag: &str, attributes: String, calls: &[Call]| -> std::fmt::Result {
        write!(svg, "<{tag} {attributes}>")?;
        calls.iter().try_for_each(|call| write_call(svg, drawing, call))?;
        write!(svg, "</{tag}>")
    };
    match rare {
        Rare::Svg(markup) => svg.write_str(markup),
        Rare::PushRectClip(rect) => {
            write!(svg, r#"<clipPath id="i{id}"><rect {}/></clipPath><g clip-path="url(#i{id})">"#, place(*rect))
        }
        Rare::Blended { mode, call, .. } => {
            enclose(svg, "g", format!(r#"style="mix-blend-mode:{}""#, keyword(&mode.mix)), std::slice::from_ref(call))
        }
        Rare::Masked { kind, bounds, content, mask } => {
            let region: String = format!(r#"maskUnits="userSpaceOnUse" {}"#, place(*bounds));
            enclose(svg, "mask", format!(r#"id="i{id}" mask-type="{}" {region}"#, keyword(kind)), mask)?;
            enclose(svg, "g", format!(r#"mask="url(#i{id})""#), content)
        }
        Rare::Filtered { transform, call, .. } => {
            let attributes: String = format!(r#"transform="{}" filter="url(#filter)""#, matrix(*transform));
            enclose(svg, "g", attributes, std::slice::from_ref(call))
        }
        Rare::Image { transform, .. } => write!(svg, r##"<use href="#image" transform="{}"/>"##, matrix(*transform)),
        Rare::Shadow { rect, radius, sigma, color } => write!(
            svg,
            r#"<filter id="i{id}" filterUnits="userSpaceOnUse" {} color-interpolation-filters="sRGB">
            <feGaussianBlur stdDeviation="{sigma}"/></filter><rect {} rx="{radius}" fill="{}" filter="url(#i{id})"/>"#,
            place(rect.inflate(3.0 * sigma, 3.0 * sigma)),
            place(*rect),
            css(*color),
        ),
        Rare::Text { text, size, color, glyphs, .. } => {
            let (Glyph { x, y, .. }, fill): (Glyph, String) = (glyphs[0], css(*color));
            write!(svg, r#"<text x="{x}" y="{y}" font-family="Hack" font-size="{size}" fill="{fill}">{text}</text>"#)
        }
    }
}

/// SVG's word for a variant whose name is one word.
fn keyword(variant: &dyn std::fmt::Debug) -> String {
    format!("{variant:?}").to_lowercase()
}

/// Defines a gradient if need be, and returns the paint's value.
fn write_paint(svg: &mut String, brush: BrushRef<'_>, transform: Option<Affine>) -> Result<String, std::fmt::Error> {
    let gradient = match brush {
        Brush::Solid(color) => return Ok(css(color)),
        Brush::Gradient(gradient) => gradient,
        Brush::Image(_) => unreachable!("images are rare calls"),
    };
    let (tag, position): (&str, String) = match gradient.kind {
        GradientKind::Linear(at) => (
            "linearGradient",
            format!(r#"x1="{}" y1="{}" x2="{}" y2="{}""#, at.start.x, at.start.y, at.end.x, at.end.y),
        ),
        GradientKind::Radial(at) => {
            let focus: String =
                format!(r#"fx="{}" fy="{}" fr="{}""#, at.start_center.x, at.start_center.y, at.start_radius);
            (
                "radialGradient",
                format!(r#"{focus} cx="{}" cy="{}" r="{}""#, at.end_center.x, at.end_center.y, at.end_radius),
            )
        }
        GradientKind::Sweep(_) => unreachable!("SVG has no sweeps"),
    };
    let spread: &str = match gradient.extend {
        Extend::Pad => "pad",
        Extend::Repeat => "repeat",
        Extend::Reflect => "reflect",
    };
    let (id, transform): (usize, String) = (svg.len(), matrix(transform.unwrap_or_default()));
    write!(
        svg,
        r#"<{tag} id="i{id}" gradientUnits="userSpaceOnUse" gradientTransform="{transform}" spreadMethod="{spread}" {position}>"#
    )?;
    for stop in gradient.stops.iter() {
        write!(svg, r#"<stop offset="{}" stop-color="{}"/>"#, stop.offset, css(stop.color.to_alpha_color::<Srgb>()))?;
    }
    write!(svg, "</{tag}>")?;
    Ok(format!("url(#i{id})"))
}

fn stroke_style(stroke: &Stroke) -> String {
    let (cap, join): (Cap, Join) = (stroke.start_cap, stroke.join);
    let dashes: Vec<String> = stroke.dash_pattern.iter().map(f64::to_string).collect();
    format!(
        r#"stroke-width="{}" stroke-linecap="{}" stroke-linejoin="{}" stroke-miterlimit="{}" stroke-dasharray="{}" stroke-dashoffset="{}""#,
        stroke.width,
        keyword(&cap),
        keyword(&join),
        stroke.miter_limit,
        if dashes.is_empty() { "none".to_owned() } else { dashes.join(" ") },
        stroke.dash_offset,
    )
}

fn rule_name(rule: Fill) -> &'static str {
    if rule == Fill::EvenOdd { "evenodd" } else { "nonzero" }
}

fn matrix(transform: Affine) -> String {
    format!("matrix({})", transform.as_coeffs().map(|value| value.to_string()).join(" "))
}

fn css(color: Color) -> String {
    format!("{:x}", color.to_rgba8())
}
