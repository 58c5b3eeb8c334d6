// Clip stack, intersection leaf: each node's parent, and its box within all open ancestors.
//
// Dispatch:  one workgroup per GROUP_SIZE nodes.
// Reads:     partitions, lows and open_pushes; the first partition needs none of them.
// Writes:    clipped, one per node.

import package::bounds::intersect;
import package::clip_local::fold_partition;
import package::clip_stack::{holder_of, open_push, partitions};
import package::dispatch::{div_ceil, group_index};
import package::stage::element_count;

const THREADS = GROUP_SIZE;
alias Sum = vec2u;

@group(0) @binding(4) var<storage, read_write> clipped: array<Clipped>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let group = group_index(id);
    if group >= div_ceil(element_count(), GROUP_SIZE) {
        return;
    }
    let node = fold_partition(group, local);
    if group * GROUP_SIZE + local >= element_count() {
        return;
    }
    var result = Clipped(node.chain.bounds, select(group * GROUP_SIZE + node.parent, NONE, node.parent == NONE), 0u);
    if group > 0u {
        let level = partitions[group].start + node.chain.depth - 1;
        let holder = holder_of(group, level);
        if holder != NONE {
            let inherited = open_push(holder, level);
            result.bounds = intersect(result.bounds, intersect(inherited.bounds, partitions[holder].base));
            result.parent = select(result.parent, inherited.parent, node.parent == NONE);
        }
    }
    clipped[group * GROUP_SIZE + local] = result;
}
