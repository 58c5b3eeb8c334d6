//! Text in SVG, with the embedded fonts alone.

use inkfold::RenderParams;
use inkfold::svg::{Document, FontSources, Fonts, GenericFamily, Options, Warning};

use crate::support::{Backend, Picture};

/// Hack has it, and Ubuntu Light does not.
const ARROW: char = '⇒';
/// In no font.
const UNASSIGNED: char = '\u{10fff0}';

fn parse(body: &str, options: &Options) -> Document {
    let svg = format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="128" height="24">{body}</svg>"#);
    Document::parse(svg.as_bytes(), options).unwrap()
}

fn text(attributes: &str, content: &str) -> Document {
    parse(&format!(r#"<text y="18" font-size="16" {attributes}>{content}</text>"#), &Options::default())
}

fn draw(document: &Document) -> Picture {
    Backend::Cpu.draw(&document.scene, &RenderParams::new(128, 24))
}

on_both_back_ends! {
    fn text_is_drawn_on_a_machine_without_fonts(backend) {
        let document = text(r#"fill="red""#, "HH");
        let picture = backend.draw(&document.scene, &RenderParams::new(128, 24));
        let ink = |picture: Picture| picture.pixels.iter().map(|pixel| u32::from(pixel[0])).sum::<u32>() / 255;
        assert!(document.warnings.is_empty() && ink(picture.crop(0, 6, 24, 12)) > 30);
        assert_eq!(ink(picture.crop(0, 6, 24, 12)), ink(picture));
    }
}

#[test]
fn an_unknown_family_is_replaced_and_named_once() {
    let document = text(r#"font-family="Nowhere""#, r#"a<tspan font-weight="bold">b</tspan>"#);
    let warning = Warning::UnknownFamily { families: r#""Nowhere""#.to_owned(), used: "Ubuntu".to_owned() };
    assert_eq!(document.warnings, [warning]);
    assert!(draw(&document) == draw(&text("", "a<tspan>b</tspan>")));
}

#[test]
fn families_are_tried_in_order_whatever_their_case() {
    let (listed, hack) = (text(r#"font-family="Nowhere, hACK, Ubuntu""#, "ab"), text(r#"font-family="Hack""#, "ab"));
    assert!(listed.warnings.is_empty() && draw(&listed) == draw(&hack) && draw(&hack) != draw(&text("", "ab")));
    assert!(draw(&text(r#"font-family="Courier""#, "ab")) == draw(&hack));
}

#[test]
fn options_set_the_default_and_generic_families() {
    let hack = draw(&text(r#"font-family="Hack""#, "ab"));
    let (mut by_default, mut by_generic, mut sources) =
        (Options::default(), Options::default(), FontSources::default());
    (by_default.font_family, by_default.font_size) = (Some("Hack".to_owned()), 16.0);
    assert!(draw(&parse(r#"<text y="18">ab</text>"#, &by_default)) == hack);
    sources.generics.push((GenericFamily::Cursive, "Hack".to_owned()));
    by_generic.fonts = sources.into();
    assert!(draw(&parse(r#"<text y="18" font-size="16" font-family="cursive">ab</text>"#, &by_generic)) == hack);
}

#[test]
fn a_character_falls_back_past_a_ligature_or_one_that_no_font_has() {
    for (before, lost) in
        [("office &amp; <![CDATA[<]]>".to_owned(), None), (format!("a{UNASSIGNED}"), Some(UNASSIGNED))]
    {
        let document = text("", &format!("{before}{ARROW}b"));
        let spelled_out = text("", &format!(r#"{before}<tspan font-family="Hack">{ARROW}</tspan>b"#));
        assert!(draw(&document) == draw(&spelled_out), "{before}");
        assert_eq!(document.warnings, Vec::from_iter(lost.map(|lost| Warning::MissingGlyph { text: lost.into() })));
    }
}

#[test]
fn a_sequence_that_cannot_fall_back_costs_no_other_glyph() {
    let document = text("", &format!("{ARROW}\u{200d}\u{301}fi{ARROW}\u{20e3}"));
    assert!(document.warnings.iter().all(|warning| matches!(warning, Warning::MissingGlyph { .. })));
    assert!(!document.warnings.is_empty() && document.scene.bounds().to_rect().width() > 30.0);
}

#[test]
fn fonts_are_loaded_when_text_first_needs_them() {
    let folder = tempfile::tempdir().unwrap();
    let (mut sources, mut options) = (FontSources::default(), Options::default());
    sources.files.push(folder.path().join("missing.ttf"));
    let fonts = Fonts::from(sources);
    options.fonts = fonts.clone();
    parse(r#"<rect width="9" height="9"/>"#, &options);
    assert!(fonts.warnings().is_empty());
    parse("<text>a</text>", &options);
    assert!(matches!(fonts.warnings(), [Warning::UnreadableFont { .. }]));
}

#[test]
fn a_fallback_in_one_text_changes_no_other() {
    let banana = r#"<text y="18" font-size="16">banana</text>"#;
    let with_snowman = parse(&format!("<text y='99'>\u{2603} a\u{305}</text>{banana}"), &Options::default());
    draw(&with_snowman).assert_within(0, &draw(&parse(banana, &Options::default())));
}
