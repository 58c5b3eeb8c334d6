// A picture's colour at four pixels. `picture.rs` of the CPU back end is its twin.

import package::frame::matrix_of;
import package::mix::{levels_of, rgba_of};

// Images, and what off-screen passes have drawn and filtered.
@group(0) @binding(7) var<storage, read_write> texels: array<u32>;

// Four neighbouring texels along one axis: their places in the surface, and their weights.
struct Taps { places: vec4u, weights: vec4f }

// `second` counts from the sampler's own texel. `axis` is a constant at each call, and folds away.
fn taps(picture: Sampler, axis: u32, second: f32, weights: vec4f) -> Taps {
    var texel = i32(second) + picture.texel[axis] + vec4i(-1, 0, 1, 2);
    let low = vec4i(picture.min[axis]);
    let high = vec4i(picture.max[axis]);
    let extend = picture.extend[axis];
    let beyond = (texel < low) | (texel > high);
    if any(beyond) && (extend == REPEAT || extend == REFLECT) {
        let size = vec4u(u32(picture.size[axis]));
        let period = select(size, size * 2u, extend == REFLECT);
        let rest = select(vec4u(texel), vec4u(-1 - texel), texel < vec4i()) % period;
        let wrapped = select(rest, period - 1u - rest, texel < vec4i());
        texel = vec4i(select(wrapped, period - 1u - wrapped, wrapped >= size));
    }
    return Taps(vec4u(clamp(texel, low, high) - low), select(weights, vec4f(), beyond & vec4(extend == CLEAR)));
}

fn row_of(picture: Sampler, place: u32) -> u32 {
    return picture.first + place * u32(picture.max.x - picture.min.x + 1);
}

fn nearest(picture: Sampler, point: vec2f) -> u32 {
    let across = taps(picture, 0u, floor(point.x), vec4f(1.0));
    let down = taps(picture, 1u, floor(point.y), vec4f(1.0));
    return select(texels[row_of(picture, down.places.y) + across.places.y], 0u, across.weights.y * down.weights.y == 0.0);
}

// Of the four texels around a point that lies `fraction` past the second one's centre.
fn weights(kernel: u32, fraction: f32, reach: f32) -> vec4f {
    let d = abs(vec4f(-1.0, 0.0, 1.0, 2.0) - fraction);
    let cubic = select(((-7.0 * d + 36.0) * d - 60.0) * d + 32.0, (21.0 * d - 36.0) * d * d + 16.0, d < vec4f(1.0));
    let single = select(vec4f(0.0, 1.0, 0.0, 0.0), vec4f(0.0, 0.0, 1.0, 0.0), fraction >= 0.5);
    let each = select(select(max(reach - d, vec4f()), single, reach == 0.0), cubic, kernel == MITCHELL);
    return each / dot(each, vec4f(1.0));
}

fn weighted(word: u32, weight: f32) -> vec4f {
    return vec4f(levels_of(texels[word])) * weight;
}

fn inner_taps(row: u32, across: Taps) -> vec4f {
    return weighted(row + across.places.y, across.weights.y) + weighted(row + across.places.z, across.weights.z);
}

fn all_taps(row: u32, across: Taps) -> vec4f {
    return inner_taps(row, across) + weighted(row + across.places.x, across.weights.x) + weighted(row + across.places.w, across.weights.w);
}

// No load waits for another, or for a branch.
fn filtered(picture: Sampler, point: vec2f) -> u32 {
    let second = floor(point - 0.5);
    let fraction = point - 0.5 - second;
    let is_bilinear = picture.kernel != MITCHELL && all(picture.reach == vec2f(1.0));
    var x = vec4f(0.0, 1.0 - fraction.x, fraction.x, 0.0);
    var y = vec4f(0.0, 1.0 - fraction.y, fraction.y, 0.0);
    if !is_bilinear {
        x = weights(picture.kernel, fraction.x, picture.reach.x);
        y = weights(picture.kernel, fraction.y, picture.reach.y);
    }
    let across = taps(picture, 0u, second.x, x);
    let down = taps(picture, 1u, second.y, y);
    let rows = vec4u(row_of(picture, down.places.x), row_of(picture, down.places.y), row_of(picture, down.places.z), row_of(picture, down.places.w));
    var sum: vec4f;
    if is_bilinear {
        sum = inner_taps(rows.y, across) * down.weights.y + inner_taps(rows.z, across) * down.weights.z;
    } else {
        sum = mat4x4f(all_taps(rows.x, across), all_taps(rows.y, across), all_taps(rows.z, across), all_taps(rows.w, across)) * down.weights;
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
            case NEAREST: { color = nearest(picture, point); }
            case SHADOW: { color = shadow(picture, point); }
            default: { color = filtered(picture, point); }
        }
        colors = vec4u(colors.yzw, color);
    }
    return colors;
}
