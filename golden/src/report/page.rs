//! The page of failures: one HTML file that loads nothing else.
//!
//! Each picture is embedded once, and the style sheet lays the same three out as each view.
//! maud escapes all that is spliced in, so names stay text.

use base64::prelude::{BASE64_STANDARD, Engine};
use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::files;

/// A small picture is enlarged by a whole factor, to at most this many CSS pixels a side.
const ENLARGED_SIDE: u32 = 420;

pub(super) struct Entry {
    pub(super) name: String,
    pub(super) on_gpu: bool,
    pub(super) note: String,
    /// `None` where the page has no room for them.
    pub(super) pictures: Option<Pictures>,
}

struct Png {
    bytes: Vec<u8>,
    width: u32,
    height: u32,
}

/// The golden, the new picture and the difference, where each is there and has a PNG's header.
pub(super) struct Pictures([Option<Png>; 3]);

impl Pictures {
    pub(super) fn new(golden: Option<Vec<u8>>, new: Option<Vec<u8>>, diff: Option<Vec<u8>>) -> Self {
        Self([golden, new, diff].map(|bytes| {
            let (width, height): (u32, u32) = files::reader(bytes.as_ref()?).into_dimensions().ok()?;
            Some(Png { bytes: bytes?, width, height })
        }))
    }

    pub(super) fn byte_size(&self) -> usize {
        self.0.iter().flatten().map(|png| png.bytes.len()).sum()
    }
}

pub(super) fn render(entries: &[Entry]) -> String {
    let title: String = format!("{} failed golden{}", entries.len(), if entries.len() == 1 { "" } else { "s" });
    let page: Markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) }
                link rel="icon" href="data:,";
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                h1 { (title) }
                @for (index, entry) in entries.iter().enumerate() {
                    section {
                        h2 { (entry.name) @if entry.on_gpu { " " small { "GPU" } } }
                        pre { (entry.note) }
                        @match &entry.pictures {
                            Some(pictures) => (views(index, pictures)),
                            None => p { "The page is full. The pictures are beside the golden." },
                        }
                    }
                }
            }
        }
    };
    page.into_string()
}

fn views(index: usize, Pictures(pictures): &Pictures) -> Markup {
    let [golden, new, diff]: &[Option<Png>; 3] = pictures;
    let greatest = |side: fn(&Png) -> u32| -> u32 { pictures.iter().flatten().map(side).fold(1, u32::max) };
    let (width, height): (u32, u32) = (greatest(|png| png.width), greatest(|png| png.height));
    let zoom: u32 = (ENLARGED_SIDE / width.max(height)).max(1);
    let choice = |view: &str, label: &str| -> Markup {
        html! { label { input type="radio" name={ "view" (index) } value=(view) checked[view == "sides"]; (label) } }
    };
    html! {
        div.views style={ "--width:" (width * zoom) "px" } {
            @if golden.is_some() {
                nav {
                    (choice("sides", "Side by side"))
                    (choice("slider", "Slider"))
                    @if diff.is_some() { (choice("diff", "Difference")) }
                }
            }
            div.pictures {
                (figure("golden", "Golden", golden, width))
                (figure("new", "New", new, width))
                (figure("diff", "Red: over the tolerance's level. Yellow: changed, but within it.", diff, width))
            }
            input.split type="range" step="any" aria-label="Where the golden ends and the new picture starts"
                oninput="this.parentNode.style.setProperty('--split', this.value + '%')";
        }
    }
}

/// `full_width` is that of the widest picture, so that all have one scale.
fn figure(class: &str, caption: &str, png: &Option<Png>, full_width: u32) -> Markup {
    html! {
        @if let Some(png) = png {
            figure class=(class) {
                figcaption { (caption) }
                div {
                    img alt=(class) style={ "width:" (100.0 * f64::from(png.width) / f64::from(full_width)) "%" }
                        src={ "data:image/png;base64," (PreEscaped(BASE64_STANDARD.encode(&png.bytes))) };
                }
            }
        }
    }
}
