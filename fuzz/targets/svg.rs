//! Any bytes, taken as SVG, give a picture or an error.

#![no_main]

use inkfold::kurbo::Affine;
use inkfold::svg::{Document, Options};
use inkfold::{Region, RenderParams};
use inkfold_fuzz::{SIDE, check};

libfuzzer_sys::fuzz_target!(
    // The fuzzer's hook aborts at once. The conversion turns usvg's panics into errors; any other
    // still unwinds to the fuzzer.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        if let Ok(Document { scene, size, .. }) = Document::parse(bytes, &Options::default()) {
            let view = Affine::scale(f64::from(SIDE) / size.max_side());
            check(&scene, RenderParams::new(SIDE, SIDE).with_view(view), Region { x: 11, y: 13, width: 17, height: 15 });
        }
    }
);
