// Pair scan: prefix sums of pairs of words, in place.
//
// Dispatch:  one workgroup per SCAN_PARTITION pairs: `reduce`, unless there is only one, and then a leaf.
// Writes:    `leaf`: inclusive sums.
//            `cell_leaf`: cells as the tiler describes them, and the runs for the dense pass.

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

@compute @workgroup_size(THREADS)
fn reduce(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    var own = vec4u();
    for (var offset = 0u; offset < SCAN_PARTITION / 2u; offset += THREADS) {
        own += elements[group_index(id) * (SCAN_PARTITION / 2u) + offset + local];
    }
    let total = workgroup_scan(local, own.xy + own.zw).total;
    if local == 0u {
        partition_sums[group_index(id)] = total;
    }
}

// `element` comes after those that sum to `before`.
fn finish(element: vec2u, before: vec2u, is_cell: bool) -> vec2u {
    if !is_cell {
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
    return vec2u((window << 16u) | ((before.x + element.x) & 0xffffu), before.y);
}

fn scan_partition(group: u32, local: u32, is_cell: bool) {
    let first = (group * THREADS + local) * (SHARE / 2u);
    var own = vec4u();
    for (var index = 0u; index < SHARE / 2u; index++) {
        own += elements[first + index];
    }
    var before = sum_before(group, local) + workgroup_scan(local, own.xy + own.zw).before;
    for (var index = 0u; index < SHARE / 2u; index++) {
        let two = elements[first + index];
        elements[first + index] = vec4u(finish(two.xy, before, is_cell), finish(two.zw, before + two.xy, is_cell));
        before += two.xy + two.zw;
    }
}

@compute @workgroup_size(THREADS)
fn leaf(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    scan_partition(group_index(id), local, false);
}

@compute @workgroup_size(THREADS)
fn cell_leaf(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    scan_partition(group_index(id), local, true);
}
