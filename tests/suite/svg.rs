//! SVG to pixels.

use inkfold::RenderParams;
use inkfold::svg::{Document, Options, SvgError};

use crate::support::Backend;

fn parse(body: &str) -> Result<Document, SvgError> {
    Document::parse(
        format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="30" height="10">{body}</svg>"#).as_bytes(),
        &Options::default(),
    )
}

/// The pixels in the middle of each third.
fn thirds(backend: Backend, body: &str) -> [[u8; 4]; 3] {
    let picture = backend.draw(&parse(body).unwrap().scene, &RenderParams::new(30, 10));
    [5, 15, 25].map(|x| picture.at(x, 5))
}

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const CLEAR: [u8; 4] = [0; 4];

on_both_back_ends! {
    fn group_opacity_applies_once(backend) {
        let body = r#"<g opacity=".4"><rect width="20" height="10" fill="red"/><rect x="10" width="10" height="10" fill="blue"/></g>
            <rect x="20" width="10" height="10" fill="red" stroke="blue" stroke-width="0" opacity=".2"/>"#;
        assert_eq!(thirds(backend, body), [[102, 0, 0, 102], [0, 0, 102, 102], [51, 0, 0, 51]]);
    }

    fn paint_order_puts_the_fill_on_top(backend) {
        let body = r#"<g fill="red" stroke="blue" stroke-width="8"><rect x="3" y="3" width="4" height="4" paint-order="stroke"/>
            <rect x="23" y="3" width="4" height="4"/></g>"#;
        assert_eq!(thirds(backend, body), [RED, CLEAR, BLUE]);
    }

    fn clips_chain_move_and_may_be_empty(backend) {
        let body = r##"<clipPath id="a"><rect width="20" height="10"/></clipPath><clipPath id="none"/>
            <clipPath id="b" clip-path="url(#a)"><rect width="20" height="10" transform="translate(10)"/></clipPath>
            <rect width="30" height="10" fill="red" clip-path="url(#b)"/>
            <rect width="30" height="10" fill="blue" clip-path="url(#b)" transform="translate(10)"/>
            <rect width="30" height="10" fill="blue" clip-path="url(#none)"/>"##;
        assert_eq!(thirds(backend, body), [CLEAR, RED, BLUE]);
    }

    fn gradients_have_straight_alpha(backend) {
        let body = r##"<linearGradient id="g" gradientUnits="userSpaceOnUse" x1="5.5" x2="55.5"><stop stop-color="red"/>
            <stop offset="1" stop-color="blue" stop-opacity="0"/></linearGradient><rect width="30" height="10" fill="url(#g)"/>"##;
        assert_eq!(thirds(backend, body), [RED, [163, 0, 41, 204], [92, 0, 61, 153]]);
    }
}

#[test]
fn a_missing_feature_is_an_error_that_names_it() {
    let square = r#"<rect width="9" height="9"/>"#;
    for (feature, body) in [
        ("a mask", format!(r##"<mask id="m">{square}</mask><g mask="url(#m)">{square}</g>"##)),
        ("a filter", format!(r#"<g filter="blur(2px)">{square}</g>"#)),
        ("a blend mode", format!(r#"<g style="mix-blend-mode:multiply">{square}</g>"#)),
        (
            "a pattern",
            format!(r##"<pattern id="p" width="1" height="1">{square}</pattern><g fill="url(#p)">{square}</g>"##),
        ),
        (
            "several shapes",
            format!(r##"<clipPath id="c">{square}{square}</clipPath><g clip-path="url(#c)">{square}</g>"##),
        ),
        ("miter-clip", format!(r#"<g stroke="red" stroke-linejoin="miter-clip">{square}</g>"#)),
        ("shape-rendering", format!(r#"<g shape-rendering="crispEdges">{square}</g>"#)),
        ("an image", r#"<image href="data:,%3Csvg xmlns='http://www.w3.org/2000/svg'/>"/>"#.to_owned()),
    ] {
        let error = parse(&body).map(drop).unwrap_err().to_string();
        assert!(error.contains(feature), "{feature}: {error}");
    }
}
