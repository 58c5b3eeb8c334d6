//! Path tags, one byte each, and the monoid that the tag scan folds them with.
//!
//! A path is a marker tag followed by a tag for each segment. Neighbouring segments share a
//! point, so a tag uses up only its new points:
//!
//! ```text
//! tags    PATH|TRANSFORM  LINE  CUBIC       LINE|SUBPATH_END
//! points                  p0    p1 p2 p3    p4 p5
//! ```
//!
//! Subpaths of a fill are closed by an explicit line. A closed subpath of a stroke ends in
//! a [`CLOSING_TANGENT`], which is not drawn: it shows the last segment which way to join.

use crate::shared::shared_with_wgsl;

shared_with_wgsl! {
    constants {
        /// Masks a segment's degree: [`LINE`], [`QUAD`] or [`CUBIC`]. Zero in a marker.
        DEGREE: u32 = 0x03;
        /// A straight segment.
        LINE: u32 = 1;
        /// A quadratic Bézier segment.
        QUAD: u32 = 2;
        /// A cubic Bézier segment.
        CUBIC: u32 = 3;
        /// The last segment of a subpath, which uses up its end point too.
        SUBPATH_END: u32 = 0x04;
        /// A path begins.
        PATH: u32 = 0x08;
        /// The next entry of the transform stream holds from here on.
        TRANSFORM: u32 = 0x10;
        /// The next entry of the style stream holds from here on.
        STYLE: u32 = 0x20;
        /// A stroked curve that nowhere bends tighter than its stroke is wide.
        GENTLE: u32 = 0x40;
        /// The first segment of an open stroked subpath. On a [`CLOSING_TANGENT`]: the segment
        /// that it stands for is a curve.
        START_CAP: u32 = 0x80;
        /// A line from a closed subpath's start along its first tangent.
        CLOSING_TANGENT: u32 = LINE | SUBPATH_END | GENTLE;
        /// The tag scan stores one prefix for this many tags.
        TAGS_PER_PREFIX: u32 = 16;
    }

    /// What a run of tags adds up to. Sums wrap.
    struct TagSum {
        /// Tags with [`TRANSFORM`].
        transforms: u32,
        /// Tags with [`STYLE`].
        styles: u32,
        /// Tags with a degree.
        segments: u32,
        /// Tags with [`PATH`].
        paths: u32,
        /// Points used up, and so the offset of the next tag's first point.
        points: u32,
    }
}

impl TagSum {
    /// This sum with one more tag.
    #[must_use]
    pub fn and(self, tag: u8) -> Self {
        let has = |bits: u32| -> u32 { u32::from(u32::from(tag) & bits != 0) };
        Self {
            transforms: self.transforms.wrapping_add(has(TRANSFORM)),
            styles: self.styles.wrapping_add(has(STYLE)),
            segments: self.segments.wrapping_add(has(DEGREE)),
            paths: self.paths.wrapping_add(has(PATH)),
            points: self.points.wrapping_add((u32::from(tag) & DEGREE) + has(SUBPATH_END)),
        }
    }

    /// The sum of the tags before `index`, from the tag scan's `prefixes`.
    ///
    /// # Panics
    /// If `index` lies past the tags.
    pub fn before(index: usize, tags: &[u8], prefixes: &[Self]) -> Self {
        let group: usize = index / TAGS_PER_PREFIX as usize;
        tags[group * TAGS_PER_PREFIX as usize..index].iter().fold(prefixes[group], |sum, &tag| sum.and(tag))
    }
}
