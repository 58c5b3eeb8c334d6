// Order: turns the depth sort's results into each node's place in paint order.
//
// A block moves by the sizes of the blocks sorted before it, less those listed before it. A node
// moves by the sum over all blocks around it: a prefix sum, of each block's move at its first node
// and the opposite past its last.
//
// Dispatch:  a thread per block, and for `gather` at least one per node.
// Sequence:  sort; with several families `rekey` and sort again; `gather`; scan sizes; `spread`; scan moves.

import package::dispatch::group_index;
import package::frame::frame;
import package::heap::load_DepthBlock;

// Sorted by depth; the second word is the block.
@group(0) @binding(0) var<storage> by_depth: array<vec2u>;
// Sorted by family; the second word is the place in `by_depth`.
@group(0) @binding(1) var<storage, read_write> by_family: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> sizes: array<vec2u>;
// Two words a node, of which the first counts.
@group(0) @binding(3) var<storage, read_write> moves: array<atomic<u32>>;

fn sorted_block(place: u32) -> DepthBlock {
    var rank = place;
    if frame.families == 1u {
        rank = by_family[place].y;
    }
    return load_DepthBlock(frame.block_records, by_depth[rank].y);
}

@compute @workgroup_size(GROUP_SIZE)
fn rekey(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let rank = group_index(id) * GROUP_SIZE + local;
    if rank < frame.blocks {
        // The bits of a small integer are a float of the same order.
        by_family[rank] = vec2u(load_DepthBlock(frame.block_records, by_depth[rank].y).family, rank);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn gather(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = group_index(id) * GROUP_SIZE + local;
    if index < frame.blocks {
        sizes[index] = vec2u(sorted_block(index).size, 0u);
    }
    if index < frame.nodes {
        atomicStore(&moves[2u * index], 0u);
    }
}

@compute @workgroup_size(GROUP_SIZE)
fn spread(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let place = group_index(id) * GROUP_SIZE + local;
    if place < frame.blocks {
        let block = sorted_block(place);
        let distance = sizes[place].x - block.size - block.before;
        atomicAdd(&moves[2u * block.first], distance);
        if block.first + block.size < frame.nodes {
            atomicSub(&moves[2u * (block.first + block.size)], distance);
        }
    }
}
