// A node's place in paint order, from the order pass's moves.

import package::frame::frame;

@group(0) @binding(19) var<storage> moves: array<vec2u>;

fn position_of(node: u32) -> u32 {
    if frame.blocks == 0u {
        return node;
    }
    return node + moves[node].x;
}
