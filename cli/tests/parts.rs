//! The options that style, measure or export some elements.

mod common;

use crate::common::Folder;

const RED: [u8; 4] = [255, 0, 0, 255];
const SHAPES: &str = r#"<rect id="back" x="2" y="3" width="30" height="9.5"/>
    <g id="moved" transform="translate(10 4) scale(2)"><rect id="inner" width="6" height="3" fill="red"/></g>"#;

#[test]
fn queries_give_boxes_on_the_page() {
    let folder = Folder::with(&[("in.svg", SHAPES), ("empty.svg", "")]);
    assert_eq!(folder.run("--query-all in.svg"), (0, "back,2,3,30,9.5\nmoved,10,4,12,6\ninner,10,4,12,6\n".to_owned()));
    assert_eq!(folder.run("--query-bbox -"), (0, "2,3,30,9.5\n".to_owned()));
    assert_eq!(["--query-all empty.svg", "--query-bbox empty.svg"].map(|query| folder.run(query).0), [1, 1]);
    assert_eq!(folder.file_count(), 2);
}

#[test]
fn an_exported_element_fills_its_image_at_any_size() {
    let folder = Folder::with(&[("in.svg", SHAPES)]);
    for (options, size) in [("inner", (12, 6)), ("moved -z 3", (36, 18)), ("inner -w 100", (100, 50))] {
        let image = folder.convert(&format!("--export-id {options}"));
        assert!(image.dimensions() == size && image.pixels().all(|pixel| pixel.0 == RED), "{options}");
    }
}

#[test]
fn on_the_page_an_exported_element_is_alone_and_in_its_place() {
    let image = Folder::with(&[("in.svg", SHAPES)]).convert("--export-id inner --export-area-page -z 2");
    assert_eq!(image.dimensions(), (192, 40));
    for (x, y, pixel) in image.enumerate_pixels() {
        assert_eq!(pixel.0, if (20..44).contains(&x) && (8..20).contains(&y) { RED } else { [0; 4] });
    }
}

#[test]
fn the_page_is_cropped_to_the_drawing() {
    let folder = Folder::with(&[("in.svg", SHAPES)]);
    let cropped = folder.convert("--export-area-drawing -z 2");
    assert!(cropped == folder.convert("-z 2 --region 4,6,60,19") && cropped.pixels().all(|pixel| pixel.0[3] == 255));
    assert_eq!(folder.convert("--export-area-drawing --region 8,1,1,1").into_raw(), RED);
    assert_eq!(Folder::with(&[("in.svg", "")]).convert("--export-area-drawing").dimensions(), (96, 20));
}

#[test]
fn a_style_sheet_and_hints_apply() {
    let folder = Folder::with(&[("in.svg", SHAPES)]);
    folder.write("red.css", "\u{feff}#back { fill: red }\r\n");
    assert_eq!(folder.convert("--stylesheet red.css")[(3, 4)].0, RED);
    let is_crisp = |options| folder.convert(options).pixels().all(|pixel| matches!(pixel.0[3], 0 | 255));
    assert!(is_crisp("--shape-rendering crispEdges") && !is_crisp(""));
}
