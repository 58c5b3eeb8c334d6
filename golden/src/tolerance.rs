//! How far a picture may stray from its golden, and how much further on a GPU.
//!
//! A GPU's allowance is what inkfold promises between back ends. It is added to the test's own
//! tolerance, since the CPU's picture may already be that far from the golden.

use std::fmt;

/// Between back ends, all but one pixel in [`GPU_STRAY_SHARE`] are within this many levels.
pub(crate) const GPU_LEVEL: u8 = 4;
pub(crate) const GPU_STRAY_SHARE: u64 = 1000;
/// Between back ends, every 3 × 3 mean is within this many levels.
pub(crate) const GPU_MEAN_LEVEL: u8 = 16;

/// At most `pixels` pixels may differ by more than `level`.
///
/// A pixel's difference is the greatest of any channel, with colour premultiplied: colour counts as
/// much as it shows. Any change to a pixel that is not fully transparent is at least one level.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tolerance {
    /// The difference, out of 255, that every pixel may have.
    pub level: u8,
    /// How many pixels may differ by more.
    pub pixels: u64,
}

impl Tolerance {
    /// No visible pixel may change. This is the default.
    pub const EXACT: Self = Self::new(0, 0);

    /// Lets up to `pixels` pixels differ by more than `level`.
    pub const fn new(level: u8, pixels: u64) -> Self {
        Self { level, pixels }
    }
}

/// Shows it as code, to be pasted into a test.
impl fmt::Display for Tolerance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Tolerance::new({}, {})", self.level, self.pixels)
    }
}

/// How many things differ by each number of levels.
pub(crate) struct Histogram([u64; 256]);

impl Histogram {
    pub(crate) fn new() -> Self {
        Self([0; 256])
    }

    pub(crate) fn add(&mut self, level: u8) {
        self.0[usize::from(level)] += 1;
    }

    pub(crate) fn over(&self, level: u8) -> u64 {
        self.0[usize::from(level) + 1..].iter().sum()
    }
}

/// All that decides whether a tolerance passes.
pub(crate) enum Tally {
    Cpu { pixels: Box<Histogram> },
    Gpu { pixels: Box<Histogram>, means: Box<Histogram>, area: u64 },
}

impl Tally {
    /// The difference that a pixel may have, under a tolerance of `level`.
    pub(crate) fn limit(&self, level: u8) -> u8 {
        match self {
            Self::Cpu { .. } => level,
            Self::Gpu { .. } => level.saturating_add(GPU_LEVEL),
        }
    }

    /// The 3 × 3 means that differ by too much, under a tolerance of `level`.
    pub(crate) fn blocks_over(&self, level: u8) -> u64 {
        match self {
            Self::Cpu { .. } => 0,
            Self::Gpu { means, .. } => means.over(level.saturating_add(GPU_MEAN_LEVEL)),
        }
    }

    /// The tolerance of `level` with the fewest pixels that passes.
    pub(crate) fn passing_at(&self, level: u8) -> Tolerance {
        let strays: u64 = match self {
            Self::Cpu { pixels } => pixels.over(level),
            Self::Gpu { pixels, area, .. } => pixels.over(self.limit(level)).saturating_sub(area / GPU_STRAY_SHARE),
        };
        // A pixel that is let off lies in nine blocks.
        Tolerance::new(level, strays.max(self.blocks_over(level).div_ceil(9)))
    }

    /// The tolerance of `pixels` with the lowest level that passes.
    pub(crate) fn passing_with(&self, pixels: u64) -> Tolerance {
        Tolerance::new((0..u8::MAX).find(|&level| self.passing_at(level).pixels <= pixels).unwrap_or(u8::MAX), pixels)
    }
}
