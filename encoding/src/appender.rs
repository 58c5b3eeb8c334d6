//! Appends to a vector within room that was reserved ahead.
//!
//! `Vec::push` may call the allocator, so a loop around it keeps no float in a register.

use std::mem::MaybeUninit;

use crate::threads::{BYTES_FOR_WORK, Threads};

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

/// Appends all of `sources`, on several threads if they are long. `change` gets each element with its source's index.
pub(crate) fn concatenate<T: Copy + Send + Sync>(
    vector: &mut Vec<T>,
    sources: &[&[T]],
    change: impl Fn(usize, T) -> T + Sync,
) {
    let count: usize = sources.iter().map(|source| source.len()).sum();
    vector.reserve(count);
    let mut room: &mut [MaybeUninit<T>] = vector.spare_capacity_mut();
    let tasks = sources.iter().enumerate().map(|(index, source)| (index, *source, room.split_off_mut(..source.len())));
    Threads::Current.map((count * size_of::<T>()) as u64 / BYTES_FOR_WORK, tasks, |(index, source, room)| {
        for (place, element) in room.expect("room was reserved for all sources").iter_mut().zip(source) {
            place.write(change(index, *element));
        }
    });
    // SAFETY: the tasks' rooms adjoin, each is as long as its source, and `map` has run them all.
    unsafe { vector.set_len(vector.len() + count) };
}
