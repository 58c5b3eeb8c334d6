//! Whole-pipeline tests. Those that need a GPU adapter are ignored unless `tests/run` asks for them.

/// Defines a test that runs on each back end, with the same expectations.
macro_rules! on_both_back_ends {
    ($(fn $name:ident($backend:ident) $body:block)*) => {$(
        mod $name {
            use super::*;

            fn check($backend: crate::support::Backend) $body

            #[test]
            fn cpu() {
                check(crate::support::Backend::Cpu);
            }

            #[test]
            #[ignore = "needs a GPU adapter"]
            fn gpu() {
                check(crate::support::Backend::Gpu);
            }
        }
    )*};
}

mod coverage;
mod devices;
mod draw_each;
mod embedding;
mod errors;
mod glyphs;
mod goldens;
mod gpu_frames;
mod hostile;
mod layers;
mod limits;
mod manual;
mod oracle;
mod paints;
mod picking;
mod pictures;
mod precision;
mod promises;
mod random;
mod stages;
mod strokes;
mod structure;
mod support;
mod svg;
mod svg_css;
mod svg_files;
mod svg_hostile;
mod svg_saved;
mod svg_text;
mod test_font;
