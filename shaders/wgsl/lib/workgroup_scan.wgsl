// An exclusive prefix sum across one workgroup of THREADS threads, of vectors of type Sum.
// All threads call it together. It is also a barrier.

struct Scanned { before: Sum, total: Sum }

// Free for the caller's use between scans, and one longer for a total.
var<workgroup> thread_sums: array<Sum, THREADS + 1u>;

@if(SUBGROUPS)
var<workgroup> team_sums: array<Sum, THREADS / 4u>;

@if(SUBGROUPS)
fn workgroup_scan(local: u32, value: Sum) -> Scanned {
    let team_bits = firstTrailingBit(subgroupAdd(1u));
    let team = local >> team_bits;
    var scanned = Scanned(subgroupExclusiveAdd(value), Sum());
    workgroupBarrier();
    if (local + 1u) >> team_bits != team {
        team_sums[team] = scanned.before + value;
    }
    workgroupBarrier();
    for (var other = 0u; other < (THREADS >> team_bits); other++) {
        scanned.before += select(Sum(), team_sums[other], other < team);
        scanned.total += team_sums[other];
    }
    return scanned;
}

@if(!SUBGROUPS)
var<workgroup> team_sums: array<Sum, THREADS / 16u>;

@if(!SUBGROUPS)
fn workgroup_scan(local: u32, value: Sum) -> Scanned {
    workgroupBarrier();
    thread_sums[local] = value;
    workgroupBarrier();
    if local % 16u == 0u {
        var sum = Sum();
        for (var member = 0u; member < 16u; member++) {
            let next = sum + thread_sums[local + member];
            thread_sums[local + member] = sum;
            sum = next;
        }
        team_sums[local / 16u] = sum;
    }
    workgroupBarrier();
    var scanned = Scanned(thread_sums[local], Sum());
    for (var other = 0u; other < THREADS / 16u; other++) {
        scanned.before += select(Sum(), team_sums[other], other < local / 16u);
        scanned.total += team_sums[other];
    }
    workgroupBarrier();
    return scanned;
}
