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

    fn masks_chain_and_may_be_linear(backend) {
        let body = r##"<mask id="a"><rect width="30" height="10" fill="#808080"/></mask><mask id="b" mask="url(#a)" mask-type="alpha"><rect width="30" height="10" opacity=".4"/></mask>
            <mask id="c" color-interpolation="linearRGB"><rect width="30" height="10" fill="#808080"/></mask>
            <g fill="red"><rect width="10" height="10" mask="url(#a)"/><rect x="10" width="10" height="10" mask="url(#b)"/><rect x="20" width="10" height="10" mask="url(#c)"/></g>"##;
        assert_eq!(thirds(backend, body), [128, 51, 55].map(|alpha| [alpha, 0, 0, alpha]));
    }

    fn a_clip_is_the_union_of_its_children(backend) {
        let body = r##"<clipPath id="left"><rect width="8" height="10"/></clipPath>
            <clipPath id="c"><path d="M20 0V10H30V0Z"/><path d="M20 0H30V10H20Z"/><rect width="20" height="10" clip-path="url(#left)"/></clipPath>
            <rect width="30" height="10" fill="red" clip-path="url(#c)"/>"##;
        assert_eq!(thirds(backend, body), [RED, CLEAR, RED]);
    }

    fn clips_and_isolation_keep_blending_from_the_backdrop(backend) {
        let body = r##"<clipPath id="c"><rect width="30" height="10"/></clipPath><rect width="30" height="10" fill="red"/>
            <g fill="blue"><g><rect width="10" height="10" style="mix-blend-mode:screen"/></g>
            <g style="isolation:isolate"><rect x="10" width="10" height="10" style="mix-blend-mode:screen"/></g>
            <g clip-path="url(#c)"><g><rect x="20" width="10" height="10" style="mix-blend-mode:screen"/></g></g></g>"##;
        assert_eq!(thirds(backend, body), [[255, 0, 255, 255], BLUE, BLUE]);
    }

    fn a_filter_comes_before_the_clip(backend) {
        let body = r##"<filter id="f" x="0" width="3"><feOffset dx="10"/></filter><clipPath id="c"><rect width="20" height="10"/></clipPath>
            <rect width="20" height="10" fill="red" filter="url(#f)" clip-path="url(#c)"/>"##;
        assert_eq!(thirds(backend, body), [CLEAR, RED, CLEAR]);
    }

    fn patterns_fill_and_stroke_and_images_nest(backend) {
        let body = r##"<pattern id="p" x="2" width="10" height="10" patternUnits="userSpaceOnUse"><rect width="6" height="10" fill="red"/></pattern>
            <path d="M0 0H10V10H0Z M10 5H20" fill="url(#p)" stroke="url(#p)" stroke-width="4"/>
            <image x="20" width="10" height="10" href="data:,%3Csvg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 1 1'%3E%3Ccircle r='9' fill='blue'/%3E%3C/svg%3E"/>"##;
        assert_eq!(thirds(backend, body), [RED, RED, BLUE]);
    }
}

#[test]
fn repeated_geometry_is_encoded_once() {
    let uses: String = (0..500).map(|at| format!(r##"<use href="#p" x="{at}"/>"##)).collect();
    let document = parse(&format!(r#"<path id="p" d="M0 0Q4 1 3 3T0 5Z" stroke="red"/>{uses}"#)).unwrap();
    let streams = document.scene.streams();
    let text = parse(&format!(r#"<text y="9">{}</text>"#, "ab ".repeat(100))).unwrap().scene;
    assert_eq!((text.streams().nodes.len(), text.streams().outlines.len()), (200, 2));
    assert!(streams.nodes.len() == 1002 && streams.outlines.len() < 16, "{} outlines", streams.outlines.len());
}

#[test]
fn a_mask_costs_each_user_only_the_children_near_it() {
    let dots = |attribute: &str| {
        (0..200).map(|at| format!(r#"<circle cx="{}" r="2" {attribute}/>"#, at * 9)).collect::<String>()
    };
    for (tag, attribute) in [("mask", r##"mask="url(#a)""##), ("clipPath", r##"clip-path="url(#a)""##)] {
        let document = parse(&format!(r#"<{tag} id="a">{}</{tag}>{}"#, dots(""), dots(attribute))).unwrap();
        assert!((1200..=1600).contains(&document.scene.streams().nodes.len()), "{tag}");
    }
}
