//! The steps of a planned filter, as the GPU reads them.

use crate::shared::{Wgsl, shared_with_wgsl};

/// How many numbers a step has room for.
pub const STEP_NUMBERS: usize = 24;

impl Wgsl for [i32; STEP_NUMBERS] {
    const NAME: &'static str = "array<i32, 24>";
}

shared_with_wgsl! {
    constants {
        /// The columns of a step's result that one workgroup writes.
        FILTER_GROUP_WIDTH: u32 = 32;
        /// Likewise the rows.
        FILTER_GROUP_HEIGHT: u32 = 8;
        /// Copies the first input. No numbers.
        FILTER_COPY: u32 = 0;
        /// Converts to sRGB if the number is 0, and else to linear RGB.
        FILTER_CONVERT: u32 = 1;
        /// A colour matrix. The numbers are a sum for each channel.
        FILTER_MATRIX: u32 = 2;
        /// An arithmetic composite. The numbers are one sum.
        FILTER_ARITHMETIC: u32 = 3;
        /// Blends the first input onto the second. The number is the mode.
        FILTER_MIX: u32 = 4;
        /// Takes means of blocks. The numbers are the halvings of x and y.
        FILTER_SHRINK: u32 = 5;
        /// Convolves. The numbers are the axis, the count of weights, and the weights.
        FILTER_BLUR: u32 = 6;
        /// Interpolates. The numbers are the doublings of x and y.
        FILTER_ENLARGE: u32 = 7;
        /// The numbers of one sum: four weights, a constant and a shift.
        SUM_NUMBERS: u32 = 6;
        /// The fraction bits of a convolution's sums. Two levels with as many still fit 16 bits.
        BLUR_FRACTION: u32 = 7;
        /// The most halvings that one step undoes: its fractions then fit eight bits.
        MOST_DOUBLINGS: u32 = 7;
    }

    /// A rectangle of pixels in the buffer of texels, or of one colour.
    struct FilterView {
        /// Its first column and row.
        min: [i32; 2],
        /// The column and row after its last.
        max: [i32; 2],
        /// The word where pixel (0, 0) would lie, modulo 2³². Or the colour.
        base: u32,
        /// The words from one row to the next, or 0 for a colour.
        stride: u32,
    }

    /// One operation, in a uniform slot of its own. Steps that share a dispatch are neighbours.
    struct FilterStep {
        /// The slots of the dispatch's first and last step. This alone is read as a uniform.
        slots: [u32; 2],
        /// The first of the dispatch's workgroups that works on this step.
        first_group: u32,
        /// One of the `FILTER_` operations.
        op: u32,
        /// What is written.
        result: FilterView,
        /// The first input. Outside it there is transparency.
        first: FilterView,
        /// The second.
        second: FilterView,
        /// The operation's parameters.
        numbers: [i32; STEP_NUMBERS],
    }
}
