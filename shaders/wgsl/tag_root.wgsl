// Tag scan, root: turns the partitions' sums into the sums of all before them.
//
// Dispatch:  one workgroup per GROUP_SIZE × TAG_SUMS_PER_THREAD sums of one level. Where that is
//            more than one, `reduce` first makes a level above, and `scan` reads it back.
// Reads:     `params.level` sums from `params.source`.
// Writes:    `reduce`: the level above, at `params.destination`. `scan`: the level itself.

import package::dispatch::group_index;
import package::stage::params;
import package::tag_sum::add_sums;
import package::workgroup_scan::workgroup_scan;

const THREADS = GROUP_SIZE;
alias Sum = vec4u;

@group(0) @binding(0) var<storage, read_write> sums: array<TagSum>;

// The sum of the threads before this one, and that of all.
fn fold(first: u32, local: u32) -> array<TagSum, 2> {
    var own = TagSum();
    for (var index = first; index < min(first + TAG_SUMS_PER_THREAD, params.level); index++) {
        own = add_sums(own, sums[params.source + index]);
    }
    let counts = workgroup_scan(local, vec4u(own.transforms, own.styles, own.segments, own.paths));
    let offsets = workgroup_scan(local, vec4u(own.points, 0u, 0u, 0u));
    return array(
        TagSum(counts.before.x, counts.before.y, counts.before.z, counts.before.w, offsets.before.x),
        TagSum(counts.total.x, counts.total.y, counts.total.z, counts.total.w, offsets.total.x),
    );
}

@compute @workgroup_size(THREADS)
fn reduce(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let total = fold((group_index(id) * THREADS + local) * TAG_SUMS_PER_THREAD, local)[1];
    if local == 0u {
        sums[params.destination + group_index(id)] = total;
    }
}

@compute @workgroup_size(THREADS)
fn scan(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let first = (group_index(id) * THREADS + local) * TAG_SUMS_PER_THREAD;
    var before = fold(first, local)[0];
    if params.destination != NONE {
        before = add_sums(before, sums[params.destination + group_index(id)]);
    }
    for (var index = first; index < min(first + TAG_SUMS_PER_THREAD, params.level); index++) {
        let own = sums[params.source + index];
        sums[params.source + index] = before;
        before = add_sums(before, own);
    }
}
