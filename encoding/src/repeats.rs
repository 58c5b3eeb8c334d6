//! Notices a path that is drawn again, such as a plot's marker or a glyph, so that it is encoded once.
//!
//! A path first leaves only a hash of a few of its points. It is copied, for comparison, when
//! that hash comes again, so a scene without repeats pays next to nothing.

use std::ops::Range;

use kurbo::{PathEl, Point};

use crate::outline::Written;
use crate::records::Style;

/// A scene with fewer outlines is not worth a table.
const FEWEST_OUTLINES: usize = 8;
const MOST_SLOTS: usize = 4096;
/// The most elements of all copies together.
const MOST_ELEMENTS: usize = 1 << 18;

/// What besides its path makes an outline: a fill's flags, or a stroke's style.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Manner {
    Fill(u32),
    Stroke(Style),
}

#[derive(Clone, Debug)]
struct Known {
    hash: u32,
    manner: Manner,
    elements: Range<usize>,
    outline: Written,
}

#[derive(Clone, Copy, Debug, Default)]
struct Slot {
    hash: u32,
    /// One more than an index of `known`, or 0.
    known: u32,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Repeats {
    slots: Vec<Slot>,
    known: Vec<Known>,
    elements: Vec<PathEl>,
}

pub(crate) enum Sighting {
    New,
    /// Probably seen before, and worth [`Repeats::keep`]ing under this hash.
    Familiar(u32),
    Encoded(Written),
}

impl Repeats {
    pub(crate) fn clear(&mut self) {
        self.slots.clear();
        self.known.clear();
        self.elements.clear();
    }

    /// `outlines` is how many the scene has.
    #[inline]
    pub(crate) fn look_up(&mut self, path: &[PathEl], manner: Manner, outlines: usize) -> Sighting {
        if outlines < FEWEST_OUTLINES || path.len() < 2 {
            return Sighting::New;
        }
        if self.slots.len() < MOST_SLOTS.min(4 * outlines) {
            self.grow();
        }
        let bits = |element: &PathEl| -> u64 {
            let Point { x, y } = element.end_point().unwrap_or_default();
            x.to_bits().rotate_left(29) ^ y.to_bits()
        };
        let kind: u64 = match manner {
            Manner::Fill(flags) => flags.into(),
            Manner::Stroke(style) => style.radius.to_bits().into(),
        };
        let mix = |hash: u64, word: u64| -> u64 { (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) };
        let hash: u32 = [bits(&path[0]), bits(&path[1]), kind].into_iter().fold(path.len() as u64, mix) as u32;
        let Slot { hash: last, known } = *self.slot(hash);
        match self.known.get((known as usize).wrapping_sub(1)) {
            Some(known) if last == hash && known.manner == manner && self.elements[known.elements.clone()] == *path => {
                Sighting::Encoded(known.outline)
            }
            Some(_) => Sighting::New,
            None if last == hash && self.elements.len() + path.len() <= MOST_ELEMENTS => Sighting::Familiar(hash),
            None => {
                self.slot(hash).hash = hash;
                Sighting::New
            }
        }
    }

    pub(crate) fn keep(&mut self, hash: u32, path: &[PathEl], manner: Manner, outline: Written) {
        let elements: Range<usize> = self.elements.len()..self.elements.len() + path.len();
        self.elements.extend_from_slice(path);
        self.known.push(Known { hash, manner, elements, outline });
        self.slot(hash).known = self.known.len() as u32;
    }

    /// Picked by the upper bits, which a multiplication mixes best.
    #[inline]
    fn slot(&mut self, hash: u32) -> &mut Slot {
        let index: usize = ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize;
        &mut self.slots[index]
    }

    #[cold]
    fn grow(&mut self) {
        let size: usize = (4 * self.slots.len()).max(MOST_SLOTS / 16);
        self.slots.clear();
        self.slots.resize(size, Slot::default());
        for index in 0..self.known.len() {
            let hash: u32 = self.known[index].hash;
            *self.slot(hash) = Slot { hash, known: index as u32 + 1 };
        }
    }
}
