// Depth sort, inner: finishes a merge in workgroup memory, from the span `params.source` down.
//
// Dispatch:  one workgroup per SORT_BLOCK pairs.

import package::bitonic::{load_block, merge_block, store_block};
import package::dispatch::{div_ceil, group_index};
import package::stage::{element_count, params};

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    if group_index(id) >= div_ceil(element_count(), SORT_BLOCK) {
        return;
    }
    load_block(group_index(id), local);
    merge_block(local, params.source, false);
    store_block(group_index(id), local);
}
