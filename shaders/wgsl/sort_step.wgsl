// Depth sort, step: two steps of a merge across blocks.
//
// Dispatch:  a thread per four places, up to the end of the last span that holds a pair.
// Invariant: `params.level` is the span of the merge, and `params.source` that of the first step.

import package::bitonic::{Four, load_pair, places, store_pair, two_steps};
import package::dispatch::group_index;
import package::stage::params;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let mirrored = params.source == params.level;
    let at = places(group_index(id) * GROUP_SIZE + local, params.source, mirrored);
    let four = two_steps(Four(load_pair(at.x), load_pair(at.y), load_pair(at.z), load_pair(at.w)), mirrored, false);
    store_pair(at.x, four.a);
    store_pair(at.y, four.b);
    store_pair(at.z, four.c);
    store_pair(at.w, four.d);
}
