// The stack that a partition inherits, found level by level and never built.
//
// The push that holds level `l` open lies in the last earlier partition whose depth falls to `l`
// or below. So the stack can be of any depth.

import package::stage::params;

@group(0) @binding(1) var<storage, read_write> partitions: array<ClipPartition>;
// A tree of the partitions' least depths, with `params.level` leaves, a power of two.
@group(0) @binding(2) var<storage, read_write> lows: array<i32>;
// Each partition's unmatched pushes, outermost first; `parent` is the push itself.
@group(0) @binding(3) var<storage, read_write> open_pushes: array<Clipped>;

// The partition before `group` that holds `level` open, or NONE.
fn holder_of(group: u32, level: i32) -> u32 {
    var at = params.level + group;
    while at > 1u && !(at % 2u == 1u && lows[at - 1u] <= level) {
        at /= 2u;
    }
    if at == 1u {
        return NONE;
    }
    at -= 1u;
    while at < params.level {
        at = 2u * at + u32(lows[2u * at + 1u] <= level);
    }
    return at - params.level;
}

fn open_push(holder: u32, level: i32) -> Clipped {
    return open_pushes[holder * GROUP_SIZE + u32(level - partitions[holder].low)];
}
