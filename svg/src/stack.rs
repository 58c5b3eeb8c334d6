//! Room on the stack, whatever the caller's thread has. Where there is enough already, nothing is allocated.

/// For all that does not recurse with the document, such as shaping text.
const BASE: usize = 1 << 20;
/// For one level of usvg's conversion or of our walk, with a margin for unoptimized builds.
const LEVEL: usize = 16 << 10;

/// Runs `work`, which may recurse through `levels` of a document.
pub(crate) fn with_room<T>(levels: usize, work: impl FnOnce() -> T) -> T {
    let needed: usize = BASE + levels * LEVEL;
    stacker::maybe_grow(needed, needed, work)
}

/// Runs one level of a recursion whose depth is not known yet. It leaves room to match a selector.
pub(crate) fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(BASE / 2, 4 * BASE, work)
}
