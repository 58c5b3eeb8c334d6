// Tag scan, leaf: the sum of all tags before each group of sixteen.
//
// Dispatch:  one workgroup per partition.
// Reads:     sums, from the root pass; a lone partition needs none.
// Writes:    prefixes, up to and including that of the group that holds the count.

import package::dispatch::group_index;
import package::stage::element_count;
import package::tag_sum::{add_sums, pack_sum, sum_below, unpack_sum};
import package::workgroup_scan::workgroup_scan;

const THREADS = GROUP_SIZE;
alias Sum = vec4u;

@group(0) @binding(0) var<storage> sums: array<TagSum>;
@group(0) @binding(1) var<storage, read_write> prefixes: array<TagSum>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = group_index(id);
    let index = group * TAG_PARTITION + local;
    var before = unpack_sum(workgroup_scan(local, pack_sum(sum_below(index, element_count()))).before);
    if index <= element_count() / TAGS_PER_PREFIX {
        if group > 0u {
            before = add_sums(before, sums[group]);
        }
        prefixes[index] = before;
    }
}
