//! A set of columns, read as runs.

use std::ops::Range;

#[derive(Debug, Default)]
pub(super) struct Columns(Vec<u64>);

impl Columns {
    /// Empties the set, with room for `width` columns.
    pub(super) fn reset(&mut self, width: usize) {
        self.0.clear();
        self.0.resize(width / 64 + 2, 0);
    }

    /// `columns` must not be empty.
    #[inline(always)]
    pub(super) fn insert(&mut self, columns: Range<usize>) {
        let (first, last): (usize, usize) = (columns.start / 64, (columns.end - 1) / 64);
        let (head, tail): (u64, u64) = (!0 << (columns.start % 64), !0 >> (63 - (columns.end - 1) % 64));
        if first == last {
            self.0[first] |= head & tail;
        } else {
            self.0[first] |= head;
            self.0[first + 1..last].fill(!0);
            self.0[last] |= tail;
        }
    }

    /// Removes at least `columns`.
    #[inline(always)]
    pub(super) fn clear_around(&mut self, columns: Range<usize>) {
        self.0[columns.start / 64..=columns.end / 64].fill(0);
    }

    /// The first of `columns` that is in the set if `member`, or else out of it; or their end.
    #[inline(always)]
    pub(super) fn next(&self, member: bool, columns: Range<usize>) -> usize {
        let flip: u64 = if member { 0 } else { !0 };
        let mut word: usize = columns.start / 64;
        let mut bits: u64 = (self.0[word] ^ flip) & (!0 << (columns.start % 64));
        while bits == 0 && (word + 1) * 64 < columns.end {
            word += 1;
            bits = self.0[word] ^ flip;
        }
        (word * 64 + bits.trailing_zeros() as usize).min(columns.end)
    }

    /// `columns` without those at either end that are in the set. Some must not be.
    #[inline(always)]
    pub(super) fn trim(&self, columns: Range<usize>) -> Range<usize> {
        let mut word: usize = (columns.end - 1) / 64;
        let mut bits: u64 = !self.0[word] & (!0 >> (63 - (columns.end - 1) % 64));
        while bits == 0 {
            word -= 1;
            bits = !self.0[word];
        }
        self.next(false, columns)..(word + 1) * 64 - bits.leading_zeros() as usize
    }

    /// Takes the first run that is not in the set off the front of `columns`.
    #[inline(always)]
    pub(super) fn take_gap(&self, columns: &mut Range<usize>) -> Option<Range<usize>> {
        let start: usize = self.next(false, columns.clone());
        columns.start = self.next(true, start..columns.end);
        (start < columns.end).then_some(start..columns.start)
    }
}
