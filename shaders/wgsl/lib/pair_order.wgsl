// The order of pairs. A pair stays two words, so that no bit of a NaN or subnormal changes.

// Maps a float's bits to an integer that is ordered as IEEE 754's totalOrder, and back.
fn ranked(pair: vec2u) -> vec2u {
    return vec2u(pair.x ^ (u32(i32(pair.x) >> 31u) >> 1u), pair.y);
}

// After every other pair, whether ranked or not.
const LAST_PAIR = vec2u(0x7fffffffu, 0xffffffffu);

// For ranked pairs.
fn precedes(a: vec2u, b: vec2u) -> bool {
    return i32(a.x) < i32(b.x) || (a.x == b.x && a.y < b.y);
}
