// Clip stack, reduce: folds each partition to its unmatched pops and pushes.
//
// Dispatch:  one workgroup per GROUP_SIZE nodes.
// Writes:    partitions, with relative depths; open_pushes, intersected within the partition.

import package::bounds::everything;
import package::clip_local::fold_partition;
import package::clip_stack::{open_pushes, partitions};
import package::dispatch::{div_ceil, group_index};
import package::stage::element_count;

const THREADS = GROUP_SIZE;
alias Sum = vec2u;

// The last push from each level; it is unmatched if the partition ends above that level.
var<workgroup> last_pushes: array<atomic<u32>, GROUP_SIZE>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = group_index(id);
    if group >= div_ceil(element_count(), GROUP_SIZE) {
        return;
    }
    atomicStore(&last_pushes[local], 0u);
    let node = fold_partition(group, local);
    let may_stay_open = node.kind == PUSH && node.depth < node.partition_end;
    let level = u32(node.depth - node.partition_low);
    if may_stay_open {
        atomicMax(&last_pushes[level], local);
    }
    workgroupBarrier();
    if may_stay_open && atomicLoad(&last_pushes[level]) == local {
        open_pushes[group * GROUP_SIZE + level] = Clipped(node.chain.bounds, group * GROUP_SIZE + local, 0u);
    }
    if local == 0u {
        partitions[group] = ClipPartition(everything(), node.partition_end, node.partition_low, NONE, 0u);
    }
}
