//! Blend modes as one byte, which both back ends read.
//!
//! The low four bits are the [`Mix`]. Above them are two Porter-Duff *factors* of two bits each:
//! the share that is kept of the source, and that of the backdrop. A factor is 0, or the other
//! side's alpha, or the complement of either.

use peniko::{BlendMode, Compose, Mix};

use crate::shared::shared_with_wgsl;

shared_with_wgsl! {
    constants {
        /// The bits of a mode that hold its mix.
        MIX_BITS: u32 = 15;
        /// [`Mix::Multiply`].
        MIX_MULTIPLY: u32 = Mix::Multiply as u32;
        /// [`Mix::Screen`].
        MIX_SCREEN: u32 = Mix::Screen as u32;
        /// [`Mix::Overlay`].
        MIX_OVERLAY: u32 = Mix::Overlay as u32;
        /// [`Mix::Darken`].
        MIX_DARKEN: u32 = Mix::Darken as u32;
        /// [`Mix::Lighten`].
        MIX_LIGHTEN: u32 = Mix::Lighten as u32;
        /// [`Mix::ColorDodge`].
        MIX_COLOR_DODGE: u32 = Mix::ColorDodge as u32;
        /// [`Mix::ColorBurn`].
        MIX_COLOR_BURN: u32 = Mix::ColorBurn as u32;
        /// [`Mix::HardLight`].
        MIX_HARD_LIGHT: u32 = Mix::HardLight as u32;
        /// [`Mix::SoftLight`].
        MIX_SOFT_LIGHT: u32 = Mix::SoftLight as u32;
        /// [`Mix::Difference`].
        MIX_DIFFERENCE: u32 = Mix::Difference as u32;
        /// [`Mix::Exclusion`].
        MIX_EXCLUSION: u32 = Mix::Exclusion as u32;
        /// [`Mix::Hue`], the first of those that do not treat each channel alone.
        MIX_HUE: u32 = Mix::Hue as u32;
        /// [`Mix::Saturation`].
        MIX_SATURATION: u32 = Mix::Saturation as u32;
        /// [`Mix::Color`].
        MIX_COLOR: u32 = Mix::Color as u32;
        /// The lowest bit of the source's factor.
        SOURCE_FACTOR: u32 = 4;
        /// The lowest bit of the backdrop's factor.
        BACKDROP_FACTOR: u32 = 6;
        /// In a factor: it starts from the other side's alpha, and not from 0.
        FACTOR_ALPHA: u32 = 1;
        /// In a factor: it is then taken from 1.
        FACTOR_COMPLEMENT: u32 = 2;
        /// The share of red in a mask's luminance, of 2¹⁶.
        LUMA_RED: u32 = 13_926;
        /// That of green.
        LUMA_GREEN: u32 = 46_884;
        /// That of blue.
        LUMA_BLUE: u32 = 4_726;
        /// The mode of plain painting: no mix, and source over backdrop.
        BLEND_NORMAL: u32 = pack(BlendMode::new(Mix::Normal, Compose::SrcOver));
    }
}

/// The byte that stands for `mode`.
pub const fn pack(mode: BlendMode) -> u32 {
    const ALL: u32 = FACTOR_COMPLEMENT;
    const INSIDE: u32 = FACTOR_ALPHA;
    const OUTSIDE: u32 = FACTOR_ALPHA | FACTOR_COMPLEMENT;
    let (source, backdrop): (u32, u32) = match mode.compose {
        Compose::Clear => (0, 0),
        Compose::Copy => (ALL, 0),
        Compose::Dest => (0, ALL),
        Compose::SrcOver => (ALL, OUTSIDE),
        Compose::DestOver => (OUTSIDE, ALL),
        Compose::SrcIn => (INSIDE, 0),
        Compose::DestIn => (0, INSIDE),
        Compose::SrcOut => (OUTSIDE, 0),
        Compose::DestOut => (0, OUTSIDE),
        Compose::SrcAtop => (INSIDE, OUTSIDE),
        Compose::DestAtop => (OUTSIDE, INSIDE),
        Compose::Xor => (OUTSIDE, OUTSIDE),
        // They differ only above 1, which RGBA8 cannot hold.
        Compose::Plus | Compose::PlusLighter => (ALL, ALL),
    };
    mode.mix as u32 | source << SOURCE_FACTOR | backdrop << BACKDROP_FACTOR
}

/// Whether the source, and the backdrop, remain where the other is transparent.
pub const fn kept_alone(mode: u32) -> [bool; 2] {
    [mode >> SOURCE_FACTOR & FACTOR_COMPLEMENT != 0, mode >> BACKDROP_FACTOR & FACTOR_COMPLEMENT != 0]
}

/// Whether the backdrop's colour has any effect, beyond that of its alpha.
pub const fn uses_backdrop_color(mode: u32) -> bool {
    mode & MIX_BITS != 0 || mode >> BACKDROP_FACTOR != 0
}
