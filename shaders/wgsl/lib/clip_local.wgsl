// The clip stack within one partition.
//
// A node's depth counts the pushes less the pops before it: the bicyclic monoid, kept as a sum
// and its running minimum. Its parent is then the nearest earlier node of less depth.

import package::bounds::everything;
import package::clip_chain::{Chain, follow_chain};
import package::stage::element_count;
import package::workgroup_scan::workgroup_scan;

@group(0) @binding(0) var<storage> nodes: array<ClipNode>;

// A tree of minima: the root at 1, and the nodes' depths from GROUP_SIZE on.
var<workgroup> depths: array<i32, 2u * GROUP_SIZE>;

// Depths are relative to the partition's start.
struct LocalNode {
    kind: u32,
    depth: i32,
    // Within the partition, or NONE.
    parent: u32,
    // Through the ancestors within the partition.
    chain: Chain,
    partition_low: i32,
    partition_end: i32,
}

fn local_parent(local: u32, depth: i32) -> u32 {
    var at = GROUP_SIZE + local;
    while at > 1u && !(at % 2u == 1u && depths[at - 1u] < depth) {
        at /= 2u;
    }
    if at == 1u {
        return NONE;
    }
    at -= 1u;
    while at < GROUP_SIZE {
        at = 2u * at + u32(depths[2u * at + 1u] < depth);
    }
    return at - GROUP_SIZE;
}

fn fold_partition(group: u32, local: u32) -> LocalNode {
    var node = ClipNode(everything(), DRAW, 0u);
    if group * GROUP_SIZE + local < element_count() {
        node = nodes[group * GROUP_SIZE + local];
    }
    let scanned = workgroup_scan(local, vec2u(u32(node.kind == PUSH) - u32(node.kind == POP), 0u));
    let depth = i32(scanned.before.x);
    depths[GROUP_SIZE + local] = depth;
    for (var width = GROUP_SIZE / 2u; width > 0u; width /= 2u) {
        workgroupBarrier();
        if local < width {
            depths[width + local] = min(depths[2u * (width + local)], depths[2u * (width + local) + 1u]);
        }
    }
    workgroupBarrier();
    let parent = local_parent(local, depth);
    let end = i32(scanned.total.x);
    return LocalNode(node.kind, depth, parent, follow_chain(local, Chain(node.bounds, parent, depth)), min(depths[1], end), end);
}
