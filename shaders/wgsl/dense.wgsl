// Dense: replaces each run of DENSE_RUN segments of one cell with the sums that they make.
//
// A crowded cell is thus spread over many workgroups, and paint's work for one cell is bounded.
//
// Dispatch:  one workgroup per run that the frame may have.
// Writes:    segments: each run's planes, row by row and not yet summed, and in its last word its
//            place in the cell, from 1.

import package::coverage::{Planes, STRIDE, WIDE_PLANES, accumulators, add_segment, clear_rows};
import package::dispatch::group_index;
import package::frame::frame;

const THREADS = GROUP_SIZE;
const ROWS = WIDE_PLANES * TILE;

override ACCURATE: bool;

@group(0) @binding(0) var<storage> dense_runs: array<u32>;
@group(0) @binding(1) var<storage, read_write> segments: array<vec2u>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let run = group_index(id);
    if run >= dense_runs[0] || dense_runs[2u * run + 2u] >> 20u != frame.window {
        return;
    }
    let first = dense_runs[2u * run + 1u] - (frame.window << frame.window_bits);
    // Not a `let`: naga 30 loses the loop variables below when it folds one that holds an override.
    var planes = Planes(0u, 0u, TILE, select(1u, WIDE_PLANES, ACCURATE));
    clear_rows(local, planes.count * TILE);
    workgroupBarrier();
    for (var index = local; index < DENSE_RUN; index += THREADS) {
        add_segment(planes, segments[first + index], 0u, 1u);
    }
    workgroupBarrier();
    storageBarrier();
    for (var two = local; two < planes.count * TILE * TILE / 2u; two += THREADS) {
        let word = 2u * two / TILE * STRIDE + 2u * two % TILE;
        segments[first + two] = vec2u(atomicLoad(&accumulators[word]), atomicLoad(&accumulators[word + 1u]));
    }
    if local == 0u {
        segments[first + DENSE_RUN - 1u] = vec2u(dense_runs[2u * run + 2u] & 0xfffffu);
    }
}
