//! Keeps the lines of small outlines that come again, such as glyphs and a plot's markers.
//!
//! They are the lines that tracing would give, so it changes no pixel whether they are found here.

use std::ops::Range;

use inkfold_encoding::grid::GRID;

use super::boxes::GridBox;
use super::prepare::BandList;
use super::trace::GridTransform;

const SLOTS: usize = 512;
/// In pixels. Each band looks at all lines, so a taller outline is better traced.
const LARGEST_SIDE: i32 = 48;
const MOST_LINES: usize = 1 << 16;
/// Where the origin of kept lines lies, so that all are below the top.
pub(super) const KEPT_SHIFT: [i32; 2] = [0, 1 << 29];

/// An outline of a part, and the linear part of its transform.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Key(u32, u32, [f64; 4]);

impl Key {
    /// `None` for an outline that is too large.
    #[inline(always)]
    pub(super) fn new(
        part: u32,
        outline: u32,
        transform: &GridTransform,
        GridBox { min, max }: GridBox,
    ) -> Option<Self> {
        let [a, b, c, d, ..]: [f64; 6] = transform.affine.as_coeffs();
        let is_small: bool = max[0].abs_diff(min[0]).max(max[1].abs_diff(min[1])) <= (LARGEST_SIDE * GRID) as u32;
        is_small.then_some(Self(part, outline, [a, b, c, d]))
    }
}

/// An outline's lines, and the flags that go with them.
#[derive(Clone, Debug)]
pub(super) struct Kept {
    pub(super) lines: Range<u32>,
    pub(super) flags: u32,
}

#[derive(Debug, Default)]
pub(super) struct Repeats {
    /// The last key that came to each, with its lines once it has come twice.
    slots: Vec<(Key, Option<Kept>)>,
    pub(super) list: BandList,
}

impl Repeats {
    /// For a stretch of so many `nodes`.
    pub(super) fn reset(&mut self, nodes: usize) {
        self.slots.clear();
        self.slots.resize(nodes.next_power_of_two().min(SLOTS), Default::default());
        self.list.lines.clear();
    }

    /// The slot of `key` and the list to trace into, if it has come before.
    #[inline(always)]
    pub(super) fn find(&mut self, key: Key) -> Option<(&mut Option<Kept>, &mut BandList)> {
        let index: usize = (key.0.wrapping_mul(61).wrapping_add(key.1) as usize) & (self.slots.len() - 1);
        let (last, kept): &mut (Key, Option<Kept>) = &mut self.slots[index];
        if *last != key {
            (*last, *kept) = (key, None);
            return None;
        }
        (kept.is_some() || self.list.lines.len() < MOST_LINES).then_some((kept, &mut self.list))
    }
}
