// The second half of a two-pass scan. Each workgroup adds up the partitions before its own,
// which is cheaper than a dispatch for a root pass.

import package::workgroup_scan::workgroup_scan;

@group(0) @binding(23) var<storage, read_write> partition_sums: array<vec2u>;

fn sum_before(group: u32, local: u32) -> vec2u {
    var sum = vec2u();
    for (var other = local; other < group; other += THREADS) {
        sum += partition_sums[other];
    }
    return workgroup_scan(local, sum).total;
}
