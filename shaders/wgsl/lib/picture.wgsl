// A picture's colour at four pixels. `picture.rs` of the CPU back end is its twin.

import package::frame::matrix_of;
import package::mix::{levels_of, rgba_of};

// Images, and what off-screen passes have drawn and filtered.
@group(0) @binding(7) var<storage, read_write> texels: array<u32>;

// `at` counts from the sampler's own texel.
fn fetch(picture: Sampler, at: vec2i) -> u32 {
    var texel = at + picture.texel;
    if any(picture.extend != vec2u(PAD)) {
        if picture.extend.x == CLEAR && (any(texel < picture.min) || any(texel > picture.max)) {
            return 0u;
        }
        let period = select(vec2u(picture.size), vec2u(picture.size) * 2u, picture.extend == vec2u(REFLECT));
        let wrapped = select(vec2u(texel) % period, period - 1u - vec2u(-1 - texel) % period, texel < vec2i());
        let folded = select(wrapped, period - 1u - wrapped, wrapped >= vec2u(picture.size));
        texel = select(texel, vec2i(folded), picture.extend - 1u < vec2u(REFLECT));
    }
    let stored = vec2u(clamp(texel, picture.min, picture.max) - picture.min);
    return texels[picture.first + stored.y * u32(picture.max.x - picture.min.x + 1) + stored.x];
}

// Of the four texels around a point that lies `fraction` past the second one's centre.
fn weights(kernel: u32, fraction: f32, reach: f32) -> vec4f {
    let d = abs(vec4f(-1.0, 0.0, 1.0, 2.0) - fraction);
    let cubic = select(((-7.0 * d + 36.0) * d - 60.0) * d + 32.0, (21.0 * d - 36.0) * d * d + 16.0, d < vec4f(1.0));
    let nearest = select(vec4f(0.0, 1.0, 0.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0), fraction >= 0.5);
    let each = select(select(max(reach - d, vec4f()), nearest, reach == 0.0), cubic, kernel == MITCHELL);
    return each / dot(each, vec4f(1.0));
}

fn filtered(picture: Sampler, point: vec2f) -> u32 {
    let second = floor(point - 0.5);
    let across = weights(picture.kernel, point.x - 0.5 - second.x, picture.reach.x);
    let down = weights(picture.kernel, point.y - 0.5 - second.y, picture.reach.y);
    var sum = vec4f();
    for (var tap = 0; tap < 16; tap++) {
        let weight = across[tap % 4] * down[tap / 4];
        if weight != 0.0 {
            sum += weight * vec4f(levels_of(fetch(picture, vec2i(second) + vec2i(tap % 4, tap / 4) - 1)));
        }
    }
    return rgba_of(vec4u(clamp(sum, vec4f(), vec4f(clamp(sum.a, 0.0, 255.0))) + 0.5));
}

// The share of a unit Gaussian below each value, within 1/4000: Abramowitz and Stegun 7.1.27.
fn gaussian_below(values: vec2f) -> vec2f {
    let x = min(abs(values), vec2f(8.0));
    let sum = 1.0 + x * (0.196854 + x * (0.115194 + x * (0.000344 + x * 0.019527)));
    let tail = 0.5 / (sum * sum * sum * sum);
    return select(1.0 - tail, tail, values < vec2f());
}

fn gaussian_between(at: f32, low: f32, high: f32) -> f32 {
    let below = gaussian_below(vec2f(low, high) - at);
    return below.y - below.x;
}

// The blurred rectangle, less the blur of what its corners round off, in strips.
fn shadow(picture: Sampler, point: vec2f) -> u32 {
    let half = picture.reach;
    let full_row = gaussian_between(point.x, -half.x, half.x);
    var share = full_row * gaussian_between(point.y, -half.y, half.y);
    for (var end = 0u; end < 2u && abs(point.x) > half.x - picture.corner - CORNER_REACH; end++) {
        let y = select(point.y, -point.y, end == 1u) - (half.y - picture.corner);
        let first = max(y - CORNER_REACH, 0.0);
        let height = (min(y + CORNER_REACH, picture.corner) - first) / f32(CORNER_STRIPS);
        for (var strip = 0u; strip < CORNER_STRIPS && height > 0.0; strip++) {
            let middle = first + (f32(strip) + 0.5) * height;
            let width = half.x - picture.corner + sqrt(max((picture.corner - middle) * (picture.corner + middle), 0.0));
            share -= gaussian_between(y, middle - 0.5 * height, middle + 0.5 * height) * (full_row - gaussian_between(point.x, -width, width));
        }
    }
    return rgba_of(vec4u(vec4f(levels_of(picture.first)) * saturate(share) + 0.5));
}

// For the pixel whose centre is `centre`, and the three to its right, before the picture's opacity.
fn picture_colors(picture: Sampler, centre: vec2f) -> vec4u {
    var colors = vec4u();
    for (var index = 0; index < 4; index++) {
        let offset = centre + vec2f(f32(index), 0.0) - picture.anchor;
        let point = clamp(matrix_of(picture.linear) * offset + picture.origin, vec2f(-1e9), vec2f(1e9));
        var color: u32;
        switch picture.kernel {
            case NEAREST: { color = fetch(picture, vec2i(floor(point))); }
            case SHADOW: { color = shadow(picture, point); }
            default: { color = filtered(picture, point); }
        }
        colors = vec4u(colors.yzw, color);
    }
    return colors;
}
