// Pair scan: prefix sums of pairs of words, in place.
//
// Dispatch:  one workgroup per SCAN_PARTITION pairs: `reduce`, unless there is only one, and then `leaf`.
// Writes:    inclusive sums; or cells as `cell.wgsl` describes them, and the runs for the dense pass.

import package::cell::{BACKDROP_SHIFT, IS_SIMPLE, WINDOW_SHIFT, is_simple};
import package::dispatch::group_index;
import package::frame::frame;
import package::partition_sums::{partition_sums, sum_before};
import package::workgroup_scan::workgroup_scan;

const THREADS = GROUP_SIZE;
alias Sum = vec2u;
const SHARE = SCAN_PARTITION / THREADS;

// Whole partitions, two pairs at a time.
@group(0) @binding(0) var<storage, read_write> elements: array<vec4u>;
// A count, and then for each run its offset, and its window above its place in the cell, from 1.
@group(0) @binding(1) var<storage, read_write> dense_runs: array<atomic<u32>>;

// Whether the pairs are cells.
override CELLS: bool;

fn summands(two: vec4u) -> vec4u {
    return two >> select(vec4u(), vec4u(BACKDROP_SHIFT, 0u, BACKDROP_SHIFT, 0u), CELLS);
}

@compute @workgroup_size(THREADS)
fn reduce(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    var own = vec4u();
    for (var offset = 0u; offset < SCAN_PARTITION / 2u; offset += THREADS) {
        own += summands(elements[group_index(id) * (SCAN_PARTITION / 2u) + offset + local]);
    }
    let total = workgroup_scan(local, own.xy + own.zw).total;
    if local == 0u {
        partition_sums[group_index(id)] = total;
    }
}

// `element` comes after those that sum to `before`.
fn finish(element: vec2u, before: vec2u) -> vec2u {
    if !CELLS {
        return before + element;
    }
    let window = before.y >> frame.window_bits;
    if frame.dense == 1u && element.y >= DENSE_RUN {
        let first = atomicAdd(&dense_runs[0], element.y / DENSE_RUN);
        for (var run = 0u; run < element.y / DENSE_RUN; run++) {
            atomicStore(&dense_runs[2u * (first + run) + 1u], before.y + run * DENSE_RUN);
            atomicStore(&dense_runs[2u * (first + run) + 2u], (window << 20u) | (run + 1u));
        }
    }
    let backdrop = (before.x + (element.x >> BACKDROP_SHIFT)) & 0xffffu;
    return vec2u((window << WINDOW_SHIFT) | select(0u, IS_SIMPLE, is_simple(element.x)) | backdrop, before.y);
}

@compute @workgroup_size(THREADS)
fn leaf(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = group_index(id);
    let first = (group * THREADS + local) * (SHARE / 2u);
    var own = vec4u();
    for (var index = 0u; index < SHARE / 2u; index++) {
        own += summands(elements[first + index]);
    }
    var before = sum_before(group, local) + workgroup_scan(local, own.xy + own.zw).before;
    for (var index = 0u; index < SHARE / 2u; index++) {
        let two = elements[first + index];
        let added = summands(two);
        elements[first + index] = vec4u(finish(two.xy, before), finish(two.zw, before + added.xy));
        before += added.xy + added.zw;
    }
}
