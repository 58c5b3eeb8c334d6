// Arg-min: one level of the tree.
//
// Dispatch:  one workgroup per ARG_MIN_PARTITION pairs of level `params.level`, and at least one.
// Writes:    least, one per workgroup; the first even if there are no pairs.

import package::dispatch::{div_ceil, group_index};
import package::pair_order::{LAST_PAIR, precedes, ranked};
import package::stage::{element_count, params};

@group(0) @binding(0) var<storage> pairs: array<vec2u>;
@group(0) @binding(1) var<storage, read_write> least: array<vec2u>;

var<workgroup> best: array<vec2u, GROUP_SIZE>;

fn lesser(a: vec2u, b: vec2u) -> vec2u {
    return select(a, b, precedes(b, a));
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    var count = element_count();
    for (var level = 0u; level < params.level; level++) {
        count = div_ceil(count, ARG_MIN_PARTITION);
    }
    let group = group_index(id);
    if group >= max(div_ceil(count, ARG_MIN_PARTITION), 1u) {
        return;
    }
    var own = LAST_PAIR;
    if count > 0u {
        for (var offset = 0u; offset < ARG_MIN_PARTITION; offset += GROUP_SIZE) {
            own = lesser(own, ranked(pairs[min(group * ARG_MIN_PARTITION + offset + local, count - 1u)]));
        }
    }
    best[local] = own;
    for (var width = GROUP_SIZE / 4u; width > 0u; width /= 4u) {
        workgroupBarrier();
        if local < width {
            own = lesser(lesser(own, best[local + width]), lesser(best[local + 2u * width], best[local + 3u * width]));
            best[local] = own;
        }
    }
    if local == 0u {
        least[group] = ranked(own);
    }
}
