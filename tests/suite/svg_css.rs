//! Custom properties, and the cascade that resolves them.

use inkfold::svg::usvg::{Group, Node, Paint};
use inkfold::svg::{Options, Warning, parse_tree};

use crate::svg_files::svg;

fn fills_in(group: &Group) -> String {
    let fill = |node: &Node| match node {
        Node::Group(group) => fills_in(group),
        Node::Path(path) => match path.fill().map(|fill| fill.paint()) {
            Some(Paint::Color(color)) => match (color.red, color.green, color.blue) {
                (255, 0, 0) => "r",
                (0, 255, 0) => "g",
                (0, 0, 255) => "b",
                _ => "?",
            },
            Some(_) => "~",
            None => "-",
        }
        .to_owned(),
        _ => String::new(),
    };
    group.children().iter().map(fill).collect()
}

/// A letter for each shape's fill, with `<R` short for a rectangle's tag.
fn outcome(sheet: &str, body: &str, options: &Options) -> (String, Vec<Warning>) {
    let source = svg(&format!("<style>{sheet}</style>{}", body.replace("<R", "<rect width='9' height='9'")));
    let (tree, warnings) = parse_tree(source.as_bytes(), options).unwrap();
    (fills_in(tree.root()), warnings)
}

#[track_caller]
fn check(sheet: &str, body: &str, fills: &str) {
    assert_eq!(outcome(sheet, body, &Options::default()), (fills.to_owned(), Vec::new()));
}

#[test]
fn fallbacks_apply_in_attributes_styles_and_sheets() {
    let body = "<R fill='var(--a, red)'/><R style='fill: var(--a, var(--b, rgb(0, 255, 0)))'/><R class='x'/>";
    check(".x { fill: var( --a , blue ) }", body, "rgb");
    check("", "<R style='color: var(--a, red); fill: currentcolor'/>", "r");
    check("", "<R fill='blue' style='fill: light-dark(rgb(255, 0, 0), var(--dark, #121212))'/>", "r");
}

#[test]
fn the_nearest_and_strongest_declaration_wins() {
    let sheet = ":root { --a: red } svg { --a: blue } .x { /* ; } */ --a: lime } rect { fill: var(--a) }";
    check(sheet, "<R/><g class='x'><R/><R style='--a: blue'/></g><R style='--a: inherit'/>", "rgbr");
    let sheet = ".x { --a: red !important; fill: var(--a) !important } #y { --a: blue; fill: blue }";
    check(sheet, "<R class='x' id='y' style='--a: blue'/><R class='x' style='--a: lime ! important'/>", "rg");
    check("rect { --unused: {a;b}; fill: lime }", "<R fill='var(--a, red)'/>", "g");
}

#[test]
fn a_property_is_computed_where_it_is_declared() {
    check(":root { --b: var(--a); --a: red }", "<R style='--a: blue' fill='var(--b)'/>", "r");
    check(":root { --n: 255; --A: red }", "<R fill='rgb(0, var(--n), 0)'/><R fill='var(--a, blue)'/>", "gb");
}

#[test]
fn a_missing_or_cyclic_value_unsets_the_property() {
    check("", "<g fill='lime'><R fill='red' style='fill: red; fill: var(--a)'/><R fill='var(--a,)'/></g>", "gg");
    check("", "<g display='inline'><R fill='red' display='none' style='display: var(--a)'/></g>", "r");
    let sheet = "svg { --a: red } g { --a: var(--b, red); --b: var(--a, red); --c: var(--a, blue); --d: initial }";
    check(sheet, "<g><R fill='var(--a, lime)'/><R fill='var(--c)'/><R fill='var(--d, lime)'/></g>", "gbg");
}

#[test]
fn only_the_light_scheme_applies() {
    let sheet = "@import 'a;b'; :root { --a: red } @media (prefers-color-scheme: dark) { :root { --a: blue } }
        @media screen and (prefers-color-scheme:light) { :root { --b: lime } } @media print { :root { --b: blue } }
        @supports (color: light-dark(#000, #fff)) { svg { --c: light-dark(blue, red) } }";
    check(sheet, "<R fill='var(--a)'/><R fill='var(--b)'/><R fill='var(--c)'/>", "rgb");
}

#[test]
fn a_use_passes_its_properties_on() {
    let body = "<defs style='--a: red'><symbol id='s'><R class='x'/></symbol><use id='u' href='#s'/></defs>
        <use href='#s' style='--a: lime'/><use href='#s'/><g style='--a: red'><use href='#u'/></g>";
    check(".x { fill: var(--a, blue) }", body, "gbr");
    check("", "<g id='a'><R fill='var(--a, red)'/><use href='#a'/></g>", "r");
}

#[test]
fn the_callers_sheet_takes_part() {
    let mut options = Options::default();
    options.style_sheet = Some(":root { --a: red; --b: red } .x { fill: var(--b) }".to_owned());
    assert_eq!(outcome(":root { --b: blue }", "<R fill='var(--a)'/><R class='x'/>", &options).0, "rb");
    assert_eq!(outcome("", "<R class='x'/>", &options).0, "r");
}

#[test]
fn what_cannot_be_resolved_is_named() {
    let sheet = ":root:not(.dark) { --a: red } @media (min-width: 1px) { svg { --a: red } }";
    let body = "<g fill='lime'><R fill='color-mix(in srgb, var(--a, red), blue)'/></g>";
    let named = ["@media (min-width: 1px)", ":root:not(.dark)", "fill: color-mix(in srgb, red, blue)"];
    let warnings = named.map(|css| Warning::UnsupportedCss { css: css.to_owned() }).to_vec();
    assert_eq!(outcome(sheet, body, &Options::default()), ("g".to_owned(), warnings));
}

#[test]
fn a_long_sheet_gives_what_a_short_one_does() {
    let sheet =
        "g > .a { fill: red } .a + rect { fill: url(#p) } #b, [x='1'] { fill: blue } g :first-child { fill: none }";
    let body = "<linearGradient id='p'><stop/><stop offset='1'/></linearGradient><desc>]]&gt; &amp; \"</desc>
        <g><R/><R class='z a'/><R/><R id='b'/><R x='1' style='fill: lime'/></g><use href='#b'/>";
    check(sheet, body, "-r~bgb");
    check(&format!("{sheet}{}", ".unused { fill: red }".repeat(500)), body, "-r~bgb");
}

#[test]
fn a_custom_property_that_nothing_uses_hides_no_declaration() {
    check(".x { --unused: 1px; fill: red }", "<R class='x'/>", "r");
    check("", "<R style='--a-b : #fff; fill: blue'/>", "b");
}

#[test]
fn a_short_sheet_without_variables_has_root_and_at_rules_too() {
    check(":root { fill: lime }", "<R/>", "g");
    check("@media screen { rect { fill: lime } } @media print { rect { fill: red } }", "<R/>", "g");
    check("@layer base { rect { fill: blue } }", "<R/>", "b");
}
