//! Any sequence of `Scene` calls gives a picture or an error.

#![no_main]

use inkfold::{Region, RenderParams};
use inkfold_fuzz::{Dice, check};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut dice = Dice(bytes);
    let (params, region): (RenderParams, Region) = dice.view();
    check(&dice.scene(), params, region);
});
