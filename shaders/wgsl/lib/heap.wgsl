// The resident scene's records, in one array of words. The build adds a `read_` and a `load_`
// function for each record type.

@group(0) @binding(22) var<storage> heap: array<u32>;

fn read_u32(at: u32) -> u32 { return heap[at]; }
fn read_f32(at: u32) -> f32 { return bitcast<f32>(heap[at]); }
fn read_vec2u(at: u32) -> vec2u { return vec2u(heap[at], heap[at + 1u]); }
fn read_vec2i(at: u32) -> vec2i { return vec2i(read_vec2u(at)); }
fn read_vec2f(at: u32) -> vec2f { return bitcast<vec2f>(read_vec2u(at)); }
fn read_vec4f(at: u32) -> vec4f { return vec4f(read_vec2f(at), read_vec2f(at + 2u)); }

// The last of `count` ascending words at `base` that is at most `value`; 0 if none is.
fn last_at_most(base: u32, count: u32, value: u32) -> u32 {
    var low = 0u;
    for (var span = count; span > 1u; span -= span / 2u) {
        low += select(0u, span / 2u, heap[base + low + span / 2u] <= value);
    }
    return low;
}
