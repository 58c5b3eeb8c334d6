// Bitonic sorting, in the form whose exchanges all point the same way: a merge first compares
// mirrored places. Places past the count then act as greatest and never move, so no padding is stored.

import package::pair_order::{LAST_PAIR, precedes, ranked};
import package::stage::element_count;

@group(0) @binding(0) var<storage, read_write> pairs: array<vec2u>;

var<workgroup> block: array<vec2u, SORT_BLOCK>;

// The four places that one thread takes through the steps of `span` and `span / 2`.
fn places(thread: u32, span: u32, mirrored: bool) -> vec4u {
    let quarter = span / 4u;
    let first = (thread & ~(quarter - 1u)) * 4u + (thread & (quarter - 1u));
    let third = select(first + 2u * quarter, (first + quarter) ^ (span - 1u), mirrored);
    return vec4u(first, first + quarter, third, third + quarter);
}

fn exchange(low: ptr<function, vec2u>, high: ptr<function, vec2u>) {
    if precedes(*high, *low) {
        let least = *high;
        *high = *low;
        *low = least;
    }
}

struct Four { a: vec2u, b: vec2u, c: vec2u, d: vec2u }

// `last` leaves out the step of the wider span.
fn two_steps(four: Four, mirrored: bool, last: bool) -> Four {
    var a = four.a;
    var b = four.b;
    var c = four.c;
    var d = four.d;
    if mirrored {
        exchange(&a, &d);
        exchange(&b, &c);
    } else if !last {
        exchange(&a, &c);
        exchange(&b, &d);
    }
    exchange(&a, &b);
    exchange(&c, &d);
    return Four(a, b, c, d);
}

fn load_pair(index: u32) -> vec2u {
    if index < element_count() {
        return ranked(pairs[index]);
    }
    return LAST_PAIR;
}

fn store_pair(index: u32, pair: vec2u) {
    if index < element_count() {
        pairs[index] = ranked(pair);
    }
}

fn load_block(group: u32, local: u32) {
    for (var index = local; index < SORT_BLOCK; index += GROUP_SIZE) {
        block[index] = load_pair(group * SORT_BLOCK + index);
    }
    workgroupBarrier();
}

fn store_block(group: u32, local: u32) {
    for (var index = local; index < SORT_BLOCK; index += GROUP_SIZE) {
        store_pair(group * SORT_BLOCK + index, block[index]);
    }
}

// All steps from `widest` down, within the block.
fn merge_block(local: u32, widest: u32, mirrored: bool) {
    for (var span = widest; span >= 2u; span /= 4u) {
        let mirror = mirrored && span == widest && span > 2u;
        for (var thread = local; thread < SORT_BLOCK / 4u; thread += GROUP_SIZE) {
            let at = places(thread, max(span, 4u), mirror);
            let four = two_steps(Four(block[at.x], block[at.y], block[at.z], block[at.w]), mirror, span == 2u);
            block[at.x] = four.a;
            block[at.y] = four.b;
            block[at.z] = four.c;
            block[at.w] = four.d;
        }
        workgroupBarrier();
    }
}
