//! Blend modes, against the formulas of the specification in `f64`.

use fearless_simd::prelude::*;
use fearless_simd::u32x8;
use inkfold_encoding::blend;

use super::*;
use crate::cpu::mix::mix;

/// B(Cb, Cs) of Compositing and Blending 1.
fn w3c_mix(kind: Mix, b: [f64; 3], s: [f64; 3]) -> [f64; 3] {
    let lum = |c: [f64; 3]| 0.3 * c[0] + 0.59 * c[1] + 0.11 * c[2];
    let ends = |c: [f64; 3]| (c[0].min(c[1]).min(c[2]), c[0].max(c[1]).max(c[2]));
    let set_lum = |c: [f64; 3], l: f64| {
        let c = c.map(|v| v + l - lum(c));
        let (n, x) = ends(c);
        let c = if n < 0.0 { c.map(|v| l + (v - l) * l / (l - n)) } else { c };
        if x > 1.0 { c.map(|v| l + (v - l) * (1.0 - l) / (x - l)) } else { c }
    };
    let set_sat = |c: [f64; 3], like: [f64; 3]| {
        let ((n, x), (low, high)) = (ends(c), ends(like));
        c.map(|v| if x > n { (v - n) * (high - low) / (x - n) } else { 0.0 })
    };
    let hard = |b: f64, s: f64| if s <= 0.5 { b * 2.0 * s } else { b + (2.0 * s - 1.0) - b * (2.0 * s - 1.0) };
    let each = |f: &dyn Fn(f64, f64) -> f64| [0, 1, 2].map(|at| f(b[at], s[at]));
    match kind {
        Mix::Normal => s,
        Mix::Multiply => each(&|b, s| b * s),
        Mix::Screen => each(&|b, s| b + s - b * s),
        Mix::Overlay => each(&|b, s| hard(s, b)),
        Mix::Darken => each(&f64::min),
        Mix::Lighten => each(&f64::max),
        Mix::ColorDodge => each(&|b, s| if b == 0.0 { 0.0 } else { (b / (1.0 - s)).min(1.0) }),
        Mix::ColorBurn => each(&|b, s| if b == 1.0 { 1.0 } else { 1.0 - ((1.0 - b) / s).min(1.0) }),
        Mix::HardLight => each(&hard),
        Mix::SoftLight => each(&|b, s| {
            let d = if b <= 0.25 { ((16.0 * b - 12.0) * b + 4.0) * b } else { b.sqrt() };
            if s <= 0.5 { b - (1.0 - 2.0 * s) * b * (1.0 - b) } else { b + (2.0 * s - 1.0) * (d - b) }
        }),
        Mix::Difference => each(&|b, s| (b - s).abs()),
        Mix::Exclusion => each(&|b, s| b + s - 2.0 * b * s),
        Mix::Hue => set_lum(set_sat(s, b), lum(b)),
        Mix::Saturation => set_lum(set_sat(b, s), lum(b)),
        Mix::Color => set_lum(s, lum(b)),
        Mix::Luminosity => set_lum(b, lum(s)),
    }
}

fn w3c_blend(mode: BlendMode, source: u32, backdrop: u32) -> [f64; 4] {
    let straight = |pixel: u32| {
        let [red, green, blue, alpha] = pixel.to_le_bytes().map(f64::from);
        ([red, green, blue].map(|level| level / alpha.max(1.0)), alpha / 255.0)
    };
    let ((s, sa), (b, ba)) = (straight(source), straight(backdrop));
    let (fa, fb) = match mode.compose {
        Compose::Clear => (0.0, 0.0),
        Compose::Copy => (1.0, 0.0),
        Compose::Dest => (0.0, 1.0),
        Compose::SrcOver => (1.0, 1.0 - sa),
        Compose::DestOver => (1.0 - ba, 1.0),
        Compose::SrcIn => (ba, 0.0),
        Compose::DestIn => (0.0, sa),
        Compose::SrcOut => (1.0 - ba, 0.0),
        Compose::DestOut => (0.0, 1.0 - sa),
        Compose::SrcAtop => (ba, 1.0 - sa),
        Compose::DestAtop => (1.0 - ba, sa),
        Compose::Xor => (1.0 - ba, 1.0 - sa),
        Compose::Plus | Compose::PlusLighter => (1.0, 1.0),
    };
    let mixed = w3c_mix(mode.mix, b, s);
    let [red, green, blue] = [0, 1, 2].map(|at| sa * fa * ((1.0 - ba) * s[at] + ba * mixed[at]) + ba * fb * b[at]);
    [red, green, blue, sa * fa + ba * fb].map(|value| 255.0 * value.min(1.0))
}

#[test]
fn blend_modes_follow_the_w3c_formulas() {
    let corners = [0, WHITE, 0xff00_0000, 0xff00_ff00, 0x8080_0080, 0xff80_8080, 0x0101_0000, 0x4000_4020];
    for mode in blend_modes() {
        for row in 0..80 {
            let (source, backdrop): ([u32; 8], [u32; 8]) = match corners.get(row) {
                Some(&corner) => ([corner; 8], corners),
                None => [0, 8].map(|from| std::array::from_fn(|at| speck(from + at as i64, row as i64))).into(),
            };
            let [made, plainly] = [Level::new(), Level::baseline()].map(|level| {
                fearless_simd::dispatch!(level, simd => {
                    mix(blend::pack(mode), u32x8::load_array(simd, source), u32x8::load_array(simd, backdrop)).to_array()
                })
            });
            assert_eq!(made, plainly);
            for at in 0..8 {
                let (levels, expected) = (made[at].to_le_bytes(), w3c_blend(mode, source[at], backdrop[at]));
                // The mix and each of the two shares round once.
                let near = levels.iter().zip(expected).all(|(&level, exact)| (f64::from(level) - exact).abs() <= 1.5);
                let valid = levels.iter().all(|&level| level <= levels[3]);
                assert!(near && valid, "{mode:?} {:x} {:x}: {levels:?}, {expected:?}", source[at], backdrop[at]);
            }
        }
    }
}
