// Intersects boxes along chains of links within a workgroup, by pointer jumping.

import package::bounds::intersect;

// `link` is an earlier thread, or NONE. `depth` becomes the least along the chain.
struct Chain { bounds: Bounds, link: u32, depth: i32 }

var<workgroup> chains: array<Chain, GROUP_SIZE>;

fn follow_chain(local: u32, start: Chain) -> Chain {
    var chain = start;
    for (var reach = 1u; reach < GROUP_SIZE; reach *= 2u) {
        chains[local] = chain;
        workgroupBarrier();
        if chain.link != NONE {
            let next = chains[chain.link];
            chain = Chain(intersect(chain.bounds, next.bounds), next.link, min(chain.depth, next.depth));
        }
        workgroupBarrier();
    }
    return chain;
}
