//! Any bytes, taken as SVG, give a picture or an error.

#![no_main]

use inkfold::kurbo::Affine;
use inkfold::svg::{Document, Limits, Options};
use inkfold::{Region, RenderParams};
use inkfold_fuzz::{SIDE, check};

libfuzzer_sys::fuzz_target!(
    // The fuzzer's hook aborts at once. The conversion turns usvg's panics into errors; any other
    // still unwinds to the fuzzer.
    init: drop(std::panic::take_hook()),
    |bytes: &[u8]| {
        let mut options = Options::default();
        let limits: &mut Limits = &mut options.limits;
        // Low enough that an input that takes seconds is a fault.
        (limits.elements, limits.copied_bytes, limits.total_image_pixels) = (1 << 12, 1 << 20, 1 << 22);
        if let Ok(Document { scene, size, .. }) = Document::parse(bytes, &options) {
            let view = Affine::scale(f64::from(SIDE) / size.max_side());
            check(&scene, RenderParams::new(SIDE, SIDE).with_view(view), Region { x: 11, y: 13, width: 17, height: 15 });
        }
    }
);
