// Clip stack, root: gives each partition its absolute depths, and the box of the stack beneath it.
//
// Dispatch:  `scan` and `chain` one workgroup; `link`, between them, a thread per partition.
//            `whole` is all three, for up to GROUP_SIZE partitions.
// Writes:    partitions and lows.

import package::bounds::{everything, intersect};
import package::clip_chain::{Chain, follow_chain};
import package::clip_stack::{holder_of, lows, open_push, partitions};
import package::dispatch::{div_ceil, group_index};
import package::stage::{element_count, params};
import package::workgroup_scan::workgroup_scan;

const THREADS = GROUP_SIZE;
alias Sum = vec2u;

fn partition_count() -> u32 {
    return div_ceil(element_count(), GROUP_SIZE);
}

fn scan_depths(local: u32) {
    let count = partition_count();
    let share = div_ceil(params.level, THREADS);
    var change = 0;
    for (var index = local * share; index < min((local + 1u) * share, count); index++) {
        change += partitions[index].start;
    }
    var depth = i32(workgroup_scan(local, vec2u(u32(change), 0u)).before.x);
    for (var index = local * share; index < min((local + 1u) * share, params.level); index++) {
        var low = 0x7fffffff;
        if index < count {
            let relative = partitions[index];
            low = depth + relative.low;
            partitions[index].start = depth;
            partitions[index].low = low;
            depth += relative.start;
        }
        lows[params.level + index] = low;
    }
    for (var width = params.level / 2u; width > 0u; width /= 2u) {
        storageBarrier();
        for (var at = width + local; at < 2u * width; at += THREADS) {
            lows[at] = min(lows[2u * at], lows[2u * at + 1u]);
        }
    }
}

fn link_partition(index: u32) {
    if index < partition_count() {
        let level = partitions[index].low - 1;
        let holder = holder_of(index, level);
        if holder != NONE {
            partitions[index].base = open_push(holder, level).bounds;
            partitions[index].link = holder;
        }
    }
}

// Links lead backward, so each stretch of partitions needs only finished ones and itself.
fn chain_partitions(local: u32) {
    let count = partition_count();
    for (var first = 0u; first < count; first += THREADS) {
        var start = Chain(everything(), NONE, 0);
        if first + local < count {
            let own = partitions[first + local];
            start.bounds = own.base;
            if own.link < first {
                start.bounds = intersect(own.base, partitions[own.link].base);
            } else if own.link != NONE {
                start.link = own.link - first;
            }
        }
        let base = follow_chain(local, start).bounds;
        if first + local < count {
            partitions[first + local].base = base;
        }
        storageBarrier();
    }
}

@compute @workgroup_size(THREADS)
fn scan(@builtin(local_invocation_index) local: u32) {
    scan_depths(local);
}

@compute @workgroup_size(THREADS)
fn link(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    link_partition(group_index(id) * THREADS + local);
}

@compute @workgroup_size(THREADS)
fn chain(@builtin(local_invocation_index) local: u32) {
    chain_partitions(local);
}

@compute @workgroup_size(THREADS)
fn whole(@builtin(local_invocation_index) local: u32) {
    scan_depths(local);
    storageBarrier();
    link_partition(local);
    chain_partitions(local);
}
