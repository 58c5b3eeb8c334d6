// Cuts lines at the edges of tiles, and counts or stores the pieces.
//
// A point on an edge belongs to the tile right of it and below it. A tile's backdrop is the
// winding at its top left corner. A piece that crosses the tile's left edge says so, since the
// winding along that edge changes from there on down.
//
// A line that crosses into a row of tiles adds to the backdrop of the next cell to its right,
// even if that is the first of the next row. A row's crossings sum to zero, so one prefix sum over
// all cells gives every backdrop.

import package::cell::{
    ALONG_PATH, BACKDROP_SHIFT, GOES_DOWN, GOES_LEFT, GOES_RIGHT, GOES_UP, RIGHT_SIDE, SIDES, TANGLED, WINDOW_SHIFT,
};
import package::frame::{TileBox, frame, pinned};

@group(0) @binding(2) var<storage, read_write> cells: array<atomic<u32>>;
// x and y of each end, 16 bits each, relative to the tile. CROSSES_LEFT marks an end's x.
@group(0) @binding(3) var<storage, read_write> segments: array<vec2u>;

const CROSSES_LEFT = 0x8000u;
// Marks both ends' y, in an outline without anti-aliasing.
const IS_CRISP = 0x80000000u;

// Where a thread's lines go. `parts` threads emit the same lines, and share out their tiles.
struct Tiler {
    // To the grid.
    linear: mat2x2f,
    offset: vec2f,
    tiles: TileBox,
    first_cell: u32,
    part: i32,
    parts: i32,
    notes_traits: bool,
    marks: u32,
}

var<private> tiler: Tiler;

fn snap(point: vec2f) -> vec2i {
    let exact = pinned(point);
    return vec2i(round(fma(tiler.linear[0], exact.xx, fma(tiler.linear[1], exact.yy, tiler.offset))));
}

// The other coordinate where a line reaches `at` on one axis. Monotonic, and exact at both ends.
fn crossing(at: i32, start: vec2i, end: vec2i, slope: f32) -> i32 {
    let between = clamp(start.y + i32(round(f32(at - start.x) * slope)), min(start.y, end.y), max(start.y, end.y));
    return select(between, end.y, at == end.x);
}

fn store_piece(cell: u32, piece: vec2u) {
    if frame.window == NONE {
        atomicAdd(&cells[2u * cell + 1u], 1u);
    } else if frame.windows == 1u || atomicLoad(&cells[2u * cell]) >> WINDOW_SHIFT == frame.window {
        segments[atomicAdd(&cells[2u * cell + 1u], 1u) - (frame.window << frame.window_bits)] = piece;
    }
}

fn note_traits(cell: u32, traits: u32) {
    if (traits & SIDES) == 0u {
        atomicOr(&cells[2u * cell], traits);
    } else if (atomicOr(&cells[2u * cell], traits) & traits & SIDES) != 0u {
        atomicOr(&cells[2u * cell], TANGLED);
    }
}

// `role` is TANGLED or the line's side, with ALONG_PATH unless it is too short to have a direction.
fn emit(start: vec2i, end: vec2i, role: u32) {
    let downward = end.y >= start.y;
    let top = select(end, start, downward);
    let bottom = select(start, end, downward);
    if PICKING {
        // The node has one cell, which takes the winding at the probe.
        let along = vec2f(bottom - top);
        let across = vec2f(frame.probe - top);
        if tiler.part == 0 && top.y <= frame.probe.y && frame.probe.y < bottom.y && along.x * across.y <= across.x * along.y {
            atomicAdd(&cells[2u * tiler.first_cell], select(~0u, 1u, downward));
        }
        return;
    }
    let top_row = top.y >> TILE_GRID_BITS;
    let bottom_row = bottom.y >> TILE_GRID_BITS;
    let first_row = max(top_row, tiler.tiles.min.y);
    let end_row = min(bottom_row + 1, tiler.tiles.max.y);
    if first_row >= end_row || all(start == end) {
        return;
    }
    var row_parts = 1;
    var column_parts = 1;
    var column_part = 0;
    if tiler.parts > 1 {
        row_parts = min(tiler.parts, end_row - first_row);
        column_parts = tiler.parts / row_parts;
        column_part = tiler.part / row_parts;
        if column_part >= column_parts {
            return;
        }
    }
    let width = tiler.tiles.max.x - tiler.tiles.min.x;
    let x_slope = f32(bottom.x - top.x) / f32(max(bottom.y - top.y, 1));
    let rightward = end.x > start.x;
    let heading = select(end - start, start - end, (role & RIGHT_SIDE) != 0u);
    let ways = select(vec2u(), vec2u(GOES_LEFT, GOES_UP), heading < vec2i()) | select(vec2u(), vec2u(GOES_RIGHT, GOES_DOWN), heading > vec2i());
    let traits = role & (~ALONG_PATH | ways.x | ways.y);
    for (var row = first_row + tiler.part - column_part * row_parts; row < end_row; row += row_parts) {
        let row_cells = tiler.first_cell + u32((row - tiler.tiles.min.y) * width);
        var upper = top;
        var lower = bottom;
        if row > top_row {
            upper = vec2i(crossing(row << TILE_GRID_BITS, top.yx, bottom.yx, x_slope), row << TILE_GRID_BITS);
            if frame.window == NONE && column_part == 0 {
                let next_cell = clamp((upper.x >> TILE_GRID_BITS) + 1 - tiler.tiles.min.x, 0, width);
                atomicAdd(&cells[2u * (row_cells + u32(next_cell))], select(~0u, 1u, downward) << BACKDROP_SHIFT);
            }
        }
        if row < bottom_row {
            lower = vec2i(crossing((row + 1) << TILE_GRID_BITS, top.yx, bottom.yx, x_slope), (row + 1) << TILE_GRID_BITS);
        }
        let left = select(lower, upper, rightward == downward);
        let right = select(upper, lower, rightward == downward);
        let left_column = left.x >> TILE_GRID_BITS;
        let right_column = right.x >> TILE_GRID_BITS;
        let y_slope = f32(right.y - left.y) / f32(max(right.x - left.x, 1));
        let end_column = min(right_column + 1, tiler.tiles.max.x);
        for (var column = max(left_column, tiler.tiles.min.x) + column_part; column < end_column; column += column_parts) {
            let corner = vec2i(column, row) << vec2u(TILE_GRID_BITS);
            let next_x = (column + 1) << TILE_GRID_BITS;
            let crosses = column > left_column;
            let a = vec2u(select(left, vec2i(corner.x, crossing(corner.x, left, right, y_slope)), crosses) - corner);
            let b = vec2u(select(right, vec2i(next_x, crossing(next_x, left, right, y_slope)), column < right_column) - corner);
            let cell = row_cells + u32(column - tiler.tiles.min.x);
            if tiler.notes_traits {
                let starts_here = all((start >> vec2u(TILE_GRID_BITS)) == vec2i(column, row));
                note_traits(cell, traits & select(~0u, ~SIDES, starts_here));
            }
            if crosses || a.y != b.y {
                let piece = vec2u(a.x | (a.y << 16u) | select(0u, CROSSES_LEFT, crosses), b.x | (b.y << 16u));
                store_piece(cell, select(piece.yx, piece, rightward) | vec2u(tiler.marks));
            }
        }
    }
}
