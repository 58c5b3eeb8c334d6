// Filter: runs one step each of any number of filters.
//
// Dispatch:  one thread per pixel of each step's result; a step's workgroups start at its `first_group`.
// Reads:     steps, which are the uniforms themselves; texels.
// Writes:    texels. No step's result overlaps what any step of the dispatch reads or writes.
// Invariant: the arithmetic is in integers, and the same as that of `pointwise.rs` and `spatial.rs`.
//            No thread loops more than about a hundred times.

import package::dispatch::{div_ceil, group_index};
import package::mix::{faded_levels, levels_of, mix_colors, rgba_of};

struct Slot { @size(256) step: FilterStep }

@group(0) @binding(0) var<uniform> slots: vec2u;
@group(0) @binding(1) var<storage> steps: array<Slot>;
@group(0) @binding(2) var<storage, read_write> texels: array<u32>;

var<private> slot: u32;

fn number(index: u32) -> i32 {
    return steps[slot].step.numbers[index];
}

fn number_pair() -> vec2u {
    return vec2u(vec2i(number(0u), number(1u)));
}

fn word_of(view: FilterView, at: vec2i) -> u32 {
    return view.base + bitcast<u32>(at.y) * view.stride + bitcast<u32>(at.x);
}

fn read_view(view: FilterView, at: vec2i) -> u32 {
    if any(at < view.min) || any(at >= view.max) {
        return 0u;
    }
    if view.stride == 0u {
        return view.base;
    }
    return texels[word_of(view, at)];
}

fn straight(rgba: u32) -> vec4u {
    let levels = levels_of(rgba);
    return vec4u(min((levels.rgb * 255u + levels.a / 2u) / max(levels.a, 1u), vec3u(255u)), levels.a);
}

fn premultiplied(levels: vec4u) -> u32 {
    return rgba_of(faded_levels(vec4u(levels.rgb, 255u), levels.a));
}

fn convert(rgba: u32) -> u32 {
    let levels = straight(rgba);
    let c = vec3f(levels.rgb) / 255.0;
    var curve: vec3f;
    if number(0u) == 0 {
        curve = select(1.055 * pow(max(c, vec3f(1e-3)), vec3f(1.0 / 2.4)) - 0.055, c * 12.92, c <= vec3f(0.0031308));
    } else {
        curve = select(pow((c + 0.055) / 1.055, vec3f(2.4)), c / 12.92, c <= vec3f(0.04045));
    }
    return premultiplied(vec4u(vec3u(curve * 255.0 + 0.5), levels.a));
}

fn sum(index: u32, terms: vec4u) -> u32 {
    let at = index * SUM_NUMBERS;
    let weights = vec4i(number(at), number(at + 1u), number(at + 2u), number(at + 3u));
    return u32(clamp((dot(weights, vec4i(terms)) + number(at + 4u)) >> u32(number(at + 5u)), 0, 255));
}

fn color_matrix(rgba: u32) -> u32 {
    let terms = straight(rgba);
    return premultiplied(vec4u(sum(0u, terms), sum(1u, terms), sum(2u, terms), sum(3u, terms)));
}

fn arithmetic(a: vec4u, b: vec4u) -> u32 {
    var levels: vec4u;
    for (var channel = 0u; channel < 4u; channel++) {
        levels[channel] = sum(0u, vec4u(a[channel] * b[channel], a[channel], b[channel], 0u));
    }
    return rgba_of(min(levels, vec4u(levels.a)));
}

fn shrink(view: FilterView, at: vec2i) -> u32 {
    let halvings = number_pair();
    let bits = halvings.x + halvings.y;
    let corner = at * (vec2i(1) << halvings);
    var sums = vec4u((1u << bits) >> 1u);
    for (var index = 0; index < (1i << bits); index++) {
        sums += levels_of(read_view(view, corner + vec2i(index & ((1i << halvings.x) - 1), index >> halvings.x)));
    }
    return rgba_of(sums >> vec4u(bits));
}

fn blur(view: FilterView, at: vec2i) -> u32 {
    let along = vec2i(1 - number(0u), number(0u));
    let count = u32(number(1u));
    var sums = vec4u(((1u << BLUR_FRACTION) >> 1u) + count / 2u);
    for (var index = 0u; index < count; index++) {
        let away = along * i32(index);
        let both = levels_of(read_view(view, at - away)) + levels_of(read_view(view, at + away));
        sums += (both * u32(number(2u + index))) >> vec4u(16u - BLUR_FRACTION);
    }
    return rgba_of(sums >> vec4u(BLUR_FRACTION));
}

fn lerp_levels(a: vec4u, b: vec4u, share: u32) -> vec4u {
    return (a * (256u - share) + b * share + 128u) >> vec4u(8u);
}

fn lerp_row(view: FilterView, at: vec2i, share: u32) -> vec4u {
    return lerp_levels(levels_of(read_view(view, at)), levels_of(read_view(view, at + vec2i(1, 0))), share);
}

fn enlarge(view: FilterView, at: vec2i) -> u32 {
    let doublings = number_pair();
    let halves = 2 * at + 1 - (vec2i(1) << doublings);
    let corner = halves >> (doublings + 1u);
    let share = (bitcast<vec2u>(halves) << (MOST_DOUBLINGS - doublings)) & vec2u(255u);
    let upper = lerp_row(view, corner, share.x);
    return rgba_of(lerp_levels(upper, lerp_row(view, corner + vec2i(0, 1), share.x), share.y));
}

fn pixel(at: vec2i) -> u32 {
    let first = steps[slot].step.first;
    let second = steps[slot].step.second;
    switch steps[slot].step.op {
        case FILTER_CONVERT: { return convert(read_view(first, at)); }
        case FILTER_MATRIX: { return color_matrix(read_view(first, at)); }
        case FILTER_ARITHMETIC: { return arithmetic(levels_of(read_view(first, at)), levels_of(read_view(second, at))); }
        case FILTER_MIX: { return mix_colors(u32(number(0u)), read_view(first, at), read_view(second, at)); }
        case FILTER_SHRINK: { return shrink(first, at); }
        case FILTER_BLUR: { return blur(first, at); }
        case FILTER_ENLARGE: { return enlarge(first, at); }
        default: { return read_view(first, at); }
    }
}

@compute @workgroup_size(FILTER_GROUP_WIDTH, FILTER_GROUP_HEIGHT)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_id) local: vec3u) {
    let group = group_index(id);
    // The last step that starts at or before this workgroup.
    var span = slots;
    while span.x < span.y {
        let middle = (span.x + span.y + 1u) / 2u;
        span = select(vec2u(span.x, middle - 1u), vec2u(middle, span.y), steps[middle].step.first_group <= group);
    }
    slot = span.x;

    let result = steps[slot].step.result;
    let size = vec2u(result.max - result.min);
    let columns = div_ceil(size.x, FILTER_GROUP_WIDTH);
    let own = group - steps[slot].step.first_group;
    let within = vec2u(own % columns * FILTER_GROUP_WIDTH, own / columns * FILTER_GROUP_HEIGHT) + local.xy;
    if within.x < size.x && within.y < size.y {
        let at = result.min + vec2i(within);
        texels[word_of(result, at)] = pixel(at);
    }
}
