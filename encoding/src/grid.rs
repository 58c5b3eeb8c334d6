//! The fixed-point grid, the tiles and the sample pattern of both back ends.
//!
//! Line ends are rounded to the grid in whole-image coordinates. From there on, heights are
//! integers, so the winding that enters a row of pixels leaves it exactly.

use crate::shared::shared_with_wgsl;

shared_with_wgsl! {
    constants {
        /// Fraction bits of a grid coordinate. Leaves room for ±2²¹ pixels in an `i32`.
        GRID_BITS: u32 = 10;
        /// Grid steps in a pixel's side.
        GRID: i32 = 1 << GRID_BITS;
        /// Pixels in a tile's side.
        TILE: u32 = 16;
        /// Bits of a grid coordinate below its tile's.
        TILE_GRID_BITS: u32 = GRID_BITS + TILE.ilog2();
        /// Fraction bits of an area, in pixels. Leaves room for windings of ±2¹⁵.
        AREA_BITS: u32 = 16;
        /// Samples that measure a pixel where the fill rule is not linear. Each has a row of
        /// its own. Four more, in the corners, only help to find such pixels: a straight edge
        /// that cuts a pixel, however thinly, always parts its corners.
        SAMPLES: u32 = 16;
        /// The column of the sample in each of rows 0 to 7, a nibble each. With the next
        /// constant, Direct3D's standard 16× pattern.
        SAMPLE_COLUMNS_UPPER: u32 = 0xc37f_b481;
        /// The same for rows 8 to 15.
        SAMPLE_COLUMNS_LOWER: u32 = 0xe6a2_d590;
        /// Samples lie this many grid steps right of the grid, so that no edge between round
        /// coordinates passes exactly through one.
        SAMPLE_NUDGE: f32 = 0.371;
        /// Pixels added around the box of a stroke, whose arcs' vertices lie just outside their circle.
        BOX_MARGIN: f32 = 0.125;
        /// A control polygon that turns the wrong way by less than this many radians still counts as
        /// convex: smooth joints are straight only up to rounding.
        CONVEX_SLACK: f32 = 1e-4;
        /// Outlines with more points are seldom convex, and are not tested.
        MOST_CONVEX_POINTS: u32 = 40;
        /// The most pixels that a path may reach from its origin and still be placed in `f32`
        /// to within 1/16 px. Larger ones are clipped on the host.
        MAX_REACH: f32 = 262_144.0;
    }
}

/// The largest side of an image, in pixels.
pub const MAX_SIDE: u32 = 1 << 20;

/// The position of sample `row` in its pixel, in grid steps, before [`SAMPLE_NUDGE`].
pub const fn sample(row: u32) -> [i32; 2] {
    let columns: u64 = (SAMPLE_COLUMNS_LOWER as u64) << 32 | SAMPLE_COLUMNS_UPPER as u64;
    let pitch: i32 = GRID / SAMPLES as i32;
    [(columns >> (4 * row) & 15) as i32 * pitch + pitch / 2, row as i32 * pitch + pitch / 2]
}

#[test]
fn each_sample_has_a_column_of_its_own() {
    let columns = (0..SAMPLES).fold(0, |seen, row| seen | 1 << (sample(row)[0] / 64));
    assert_eq!(columns, 0xffff);
}
