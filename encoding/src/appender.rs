//! Appends to a vector within room that was reserved ahead.
//!
//! `Vec::push` may call the allocator, so a loop around it keeps no float in a register.

use std::mem::MaybeUninit;

pub(crate) struct Appender<'a, T> {
    room: &'a mut [MaybeUninit<T>],
    /// So many elements at the start of `room` are initialized.
    count: usize,
}

/// Lets `fill` append up to `most` elements.
#[inline(always)]
pub(crate) fn append<T: Copy, R>(vector: &mut Vec<T>, most: usize, fill: impl FnOnce(&mut Appender<'_, T>) -> R) -> R {
    vector.reserve(most);
    let mut appender = Appender { room: vector.spare_capacity_mut(), count: 0 };
    let result: R = fill(&mut appender);
    let count: usize = appender.count;
    // SAFETY: `push` has initialized that many. `fill` cannot swap in another appender, whose lifetime would differ.
    unsafe { vector.set_len(vector.len() + count) };
    result
}

impl<T: Copy> Appender<'_, T> {
    #[inline(always)]
    pub(crate) fn push<const N: usize>(&mut self, elements: [T; N]) {
        for (place, element) in self.room[self.count..][..N].iter_mut().zip(elements) {
            place.write(element);
        }
        self.count += N;
    }

    #[inline(always)]
    pub(crate) fn written(&mut self) -> &mut [T] {
        // SAFETY: `push` has initialized that many.
        unsafe { self.room[..self.count].assume_init_mut() }
    }
}
