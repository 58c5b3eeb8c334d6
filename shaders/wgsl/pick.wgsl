// Pick: turns the windings that flatten found at one point into the arg-min's input.
//
// Dispatch:  `hit` and `offer`, a thread per node; `keep`, one thread.
// Sequence:  `hit`; the clip stack on its boxes, where any clip has a shape; `offer`; the arg-min; `keep`.

import package::dispatch::group_index;
import package::frame::frame;
import package::heap::heap;
import package::paint_order::position_of;

@group(0) @binding(0) var<storage> draws: array<Draw>;
@group(0) @binding(1) var<storage> cells: array<vec2u>;
// A unit box for a node that holds the point, and an empty one for any other.
@group(0) @binding(3) var<storage, read_write> hits: array<ClipNode>;
// The same within all open clips.
@group(0) @binding(4) var<storage, read_write> clipped_hits: array<Clipped>;
@group(0) @binding(5) var<storage, read_write> pairs: array<vec2u>;
// The arg-min's result, and then the id under each point.
@group(0) @binding(6) var<storage, read_write> found: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn hit(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let position = group_index(id) * GROUP_SIZE + local;
    if position >= frame.nodes {
        return;
    }
    let draw = draws[position];
    var holds = all(draw.min <= frame.probe) && all(frame.probe < draw.max);
    if (draw.flags & BOX_ONLY) == 0u {
        holds = holds && (cells[draw.cells].x & select(~0u, 1u, (draw.flags & EVEN_ODD) != 0u)) != 0u;
    } else if (draw.flags & KIND) != DRAW {
        // Its box is in those of its draws.
        holds = true;
    }
    hits[position] = ClipNode(Bounds(vec2f(), vec2f(f32(holds))), draw.flags & (PUSH | POP), 0u);
    clipped_hits[position].bounds = hits[position].bounds;
}

@compute @workgroup_size(GROUP_SIZE)
fn offer(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = group_index(id) * GROUP_SIZE + local;
    if index >= frame.nodes {
        return;
    }
    let position = position_of(index);
    let own = heap[frame.ids + index];
    // The bits of a small integer are a float of the same order.
    let counts = own != NONE && clipped_hits[position].bounds.max.x > 0.0;
    pairs[index] = select(vec2u(frame.nodes + 1u, NONE), vec2u(frame.nodes - position, own), counts);
}

@compute @workgroup_size(1)
fn keep() {
    found[2u + frame.round] = found[1];
}
