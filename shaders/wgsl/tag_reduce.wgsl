// Tag scan, reduce: sums each partition of tags.
//
// Dispatch:  one workgroup per TAG_PARTITION groups of sixteen tags.
// Writes:    sums, one per partition.

import package::dispatch::group_index;
import package::stage::{element_count, params};
import package::tag_sum::{pack_sum, sum_below, unpack_sum};
import package::workgroup_scan::workgroup_scan;

const THREADS = GROUP_SIZE;
alias Sum = vec4u;

@group(0) @binding(0) var<storage, read_write> sums: array<TagSum>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = group_index(id);
    let total = workgroup_scan(local, pack_sum(sum_below(group * TAG_PARTITION + local, element_count()))).total;
    if local == 0u && group < params.level {
        sums[group] = unpack_sum(total);
    }
}
