// Blends entries into a thread's pixels, and keeps those pixels from one round to the next.
//
// Open clips multiply. Each pixel keeps the sum of their logarithms as an integer, which a pop
// undoes exactly, so clips need no stack however deep they nest.

import package::color::{Colors, faded, over, pack_colors, product, unpack_colors};
import package::coverage::{Planes, coverage_at};
import package::frame::frame;
import package::gradient::gradient_colors;
import package::heap::load_Sampler;
import package::mix::{faded_levels, levels_of, mix_colors, rgba_of};
import package::picture::picture_colors;
import package::tile_list::{COVERS, Entry, FILLS_TILE, halves};

@group(0) @binding(4) var<storage> brushes: array<Brush>;
// For each tile: its cursor, window and depths; then planes of pixels. Where frames have several
// rounds, the first are fields of `Pixels`. The rest are what lies beneath the inner layers.
@group(0) @binding(5) var<storage, read_write> state: array<vec4u>;

// Steps of the logarithm for a factor of two.
const OCTAVE = 2048.0;

// Four neighbours in a row.
struct Pixels {
    tile: u32,
    // The first, in the tile.
    at: vec2u,
    colors: Colors,
    // What the outermost open layer hides.
    beneath: vec4u,
    attenuation: vec4u,
    // What the open clips leave, of 255.
    visibility: vec4u,
}

var<private> pixels: Pixels;

fn state_index(plane: u32) -> u32 {
    return (pixels.tile * frame.state_stride + STATE_HEADER + (plane * TILE + pixels.at.y) * TILE + pixels.at.x) / 4u;
}

fn attenuate(attenuation: vec4u) {
    pixels.attenuation = attenuation;
    pixels.visibility = vec4u(255.0 * exp2(vec4f(attenuation) / -OCTAVE) + 0.5);
}

fn save_pixels() {
    state[state_index(0u)] = pack_colors(pixels.colors);
    if GROUPS {
        state[state_index(1u)] = pixels.attenuation;
        if frame.saved_planes > 2u {
            state[state_index(2u)] = pixels.beneath;
        }
    }
}

fn restore_pixels() {
    pixels.colors = unpack_colors(state[state_index(0u)]);
    if GROUPS {
        attenuate(state[state_index(1u)]);
        if frame.saved_planes > 2u {
            pixels.beneath = state[state_index(2u)];
        }
    }
}

// `visible` is what the open clips leave of the pixel, and have left of `source`.
fn blend_pixel(blending: u32, source: u32, backdrop: u32, visible: u32) -> u32 {
    var layer = source;
    if (blending & LUMINANCE) != 0u {
        layer = ((dot(levels_of(source).rgb, vec3u(LUMA_RED, LUMA_GREEN, LUMA_BLUE)) + 0x8000u) >> 16u) << 24u;
    }
    if (blending & UNCLIPS) != 0u {
        layer = min(((layer >> 24u) * 255u + visible / 2u) / max(visible, 1u), 255u) << 24u;
    }
    let kept = faded_levels(levels_of(backdrop), select(0u, 255u - visible, (blending & RESTORES) != 0u));
    return rgba_of(min(levels_of(mix_colors((blending >> MODE_SHIFT) & 0xffu, layer, backdrop)) + kept, vec4u(255u)));
}

// `level` is the number of layers open around this one.
fn apply_layer(entry: Entry, level: u32) {
    let spilled = state_index(frame.saved_planes + level - 1u);
    if (entry.info & PUSH) != 0u {
        if level == 0u {
            pixels.beneath = pack_colors(pixels.colors);
        } else {
            state[spilled] = pack_colors(pixels.colors);
        }
        pixels.colors = Colors();
    } else {
        var beneath = pixels.beneath;
        if level > 0u {
            beneath = state[spilled];
        }
        let layer = faded(pixels.colors, vec4u(entry.paint & OPACITY));
        pixels.colors = over(layer, unpack_colors(beneath));
        if BLEND_MODES && (entry.info & BLENDS) != 0u {
            var colors = pack_colors(layer);
            var visible = product(share_of_box(entry), pixels.visibility);
            // The four take turns in the first lane, so that the modes are compiled once.
            for (var turn = 0u; turn < 4u; turn++) {
                colors = vec4u(colors.yzw, blend_pixel(entry.paint, colors.x, beneath.x, visible.x));
                beneath = beneath.yzwx;
                visible = visible.yzwx;
            }
            pixels.colors = unpack_colors(colors);
        }
    }
}

// How much of each pixel lies in the entry's box, of 255.
fn share_of_box(entry: Entry) -> vec4u {
    let low = vec2i(halves(entry.low)) - vec2i(pixels.at) * GRID;
    let high = vec2i(halves(entry.high)) - vec2i(pixels.at) * GRID;
    let lefts = vec4i(0, 1, 2, 3) * GRID;
    let widths = vec4u(max(min(vec4i(high.x), lefts + GRID) - max(vec4i(low.x), lefts), vec4i()));
    return (widths * (u32(min(high.y, GRID) - max(low.y, 0)) * 255u) + u32(GRID * GRID / 2)) >> vec4u(2u * GRID_BITS);
}

// `depths` counts the clips and layers that are open around the entry; `corner` is the tile's, in pixels.
fn apply_entry(corner: vec2i, entry: Entry, planes: Planes, depths: vec2u) {
    if pixels.at.y - planes.top >= planes.height {
        return;
    }
    if GROUPS && (entry.info & LAYER) != 0u {
        apply_layer(entry, depths.y);
        return;
    }
    var coverage = vec4u(select(0u, 255u, (entry.info & COVERS) != 0u));
    var whole = planes.count == 0u;
    if !whole {
        coverage = coverage_at(planes, pixels.at, i32(entry.info) >> 16u, (entry.info & EVEN_ODD) != 0u);
    }
    if GROUPS && (entry.info & KIND) != DRAW {
        let change = vec4u(round(log2(255.0 / max(vec4f(coverage), vec4f(0.25))) * OCTAVE));
        let popped = select(pixels.attenuation - change, vec4u(), depths.x == 0u);
        attenuate(select(popped, pixels.attenuation + change, (entry.info & PUSH) != 0u));
        return;
    }
    if GROUPS && depths.x > 0u {
        coverage = product(coverage, pixels.visibility);
        whole = false;
    }
    if (entry.info & FILLS_TILE) == 0u {
        coverage = product(coverage, share_of_box(entry));
        whole = false;
    }
    if any(coverage != vec4u()) {
        var source = unpack_colors(vec4u(entry.paint));
        if GRADIENTS && (entry.info & GRADIENT) != 0u {
            source = gradient_colors(brushes[entry.paint], vec2f(corner + vec2i(pixels.at)) + 0.5);
        }
        if PICTURES && (entry.info & PICTURE) != 0u {
            let picture = load_Sampler(frame.sampler_records, entry.paint);
            source = faded(unpack_colors(picture_colors(picture, vec2f(corner + vec2i(pixels.at)) + 0.5)), vec4u(picture.opacity));
        }
        if !whole {
            source = faded(source, coverage);
        }
        pixels.colors = over(source, pixels.colors);
    }
}
