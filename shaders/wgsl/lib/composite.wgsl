// Blends entries into a thread's pixels, and keeps those pixels from one round to the next.
//
// Open clips multiply. Each pixel keeps the sum of their logarithms as an integer, which a pop
// undoes exactly, so clips need no stack however deep they nest.

import package::color::{Color, faded, over, pack_color, product, unpack_color};
import package::coverage::{Planes, coverage_at};
import package::frame::frame;
import package::gradient::gradient_color;
import package::tile_list::{COVERS, Entry, FILLS_TILE, halves};

@group(0) @binding(4) var<storage> brushes: array<Brush>;
// For each tile: its cursor and depths; then planes of pixels. Where frames have several rounds,
// the first three are the fields of `Pixel`. The rest are what lies beneath the inner layers.
@group(0) @binding(5) var<storage, read_write> state: array<u32>;

// Steps of the logarithm for a factor of two.
const OCTAVE = 2048.0;

struct Pixel {
    // In the tile.
    at: vec2u,
    color: Color,
    // What the outermost open layer hides.
    beneath: u32,
    attenuation: u32,
    // What the open clips leave, of 255.
    visibility: u32,
}

fn state_index(tile: u32, plane: u32, pixel: Pixel) -> u32 {
    return tile * frame.state_stride + STATE_HEADER + (plane * TILE + pixel.at.y) * TILE + pixel.at.x;
}

fn attenuate(pixel: ptr<function, Pixel>, attenuation: u32) {
    (*pixel).attenuation = attenuation;
    (*pixel).visibility = u32(255.0 * exp2(f32(min(attenuation, 10u * u32(OCTAVE))) / -OCTAVE) + 0.5);
}

fn save_pixel(tile: u32, pixel: Pixel) {
    state[state_index(tile, 0u, pixel)] = pack_color(pixel.color);
    if GROUPS {
        state[state_index(tile, 1u, pixel)] = pixel.beneath;
        state[state_index(tile, 2u, pixel)] = pixel.attenuation;
    }
}

fn restore_pixel(tile: u32, pixel: ptr<function, Pixel>) {
    (*pixel).color = unpack_color(state[state_index(tile, 0u, *pixel)]);
    if GROUPS {
        (*pixel).beneath = state[state_index(tile, 1u, *pixel)];
        attenuate(pixel, state[state_index(tile, 2u, *pixel)]);
    }
}

// `level` is the number of layers open around this one.
fn apply_layer(tile: u32, pixel: ptr<function, Pixel>, entry: Entry, level: u32) {
    let spilled = state_index(tile, 3u * frame.resumable + level - 1u, *pixel);
    if (entry.info & PUSH) != 0u {
        if level == 0u {
            (*pixel).beneath = pack_color((*pixel).color);
        } else {
            state[spilled] = pack_color((*pixel).color);
        }
        (*pixel).color = Color();
    } else {
        var beneath = (*pixel).beneath;
        if level > 0u {
            beneath = state[spilled];
        }
        (*pixel).color = over(faded((*pixel).color, entry.paint), unpack_color(beneath));
    }
}

// `depths` counts the clips and layers that are open around the entry; `corner` is the tile's, in pixels.
fn apply_entry(tile: u32, corner: vec2i, pixel: ptr<function, Pixel>, entry: Entry, planes: Planes, depths: vec2u) {
    let at = (*pixel).at;
    var share = 255u;
    if (entry.info & FILLS_TILE) == 0u {
        let start = vec2i(at) * GRID;
        let overlap = min(vec2i(halves(entry.high)), start + GRID) - max(vec2i(halves(entry.low)), start);
        if any(overlap <= vec2i()) {
            return;
        }
        share = (u32(overlap.x * overlap.y) * 255u + u32(GRID * GRID / 2)) >> (2u * GRID_BITS);
    }
    if GROUPS && (entry.info & LAYER) != 0u {
        apply_layer(tile, pixel, entry, depths.y);
        return;
    }
    var coverage = select(0u, 255u, (entry.info & COVERS) != 0u);
    if planes.count > 0u {
        coverage = coverage_at(planes, at, i32(entry.info) >> 16u, (entry.info & EVEN_ODD) != 0u);
    }
    if GROUPS {
        if (entry.info & KIND) != DRAW {
            let change = u32(round(log2(255.0 / max(f32(coverage), 0.25)) * OCTAVE));
            let popped = select((*pixel).attenuation - change, 0u, depths.x == 0u);
            attenuate(pixel, select(popped, (*pixel).attenuation + change, (entry.info & PUSH) != 0u));
            return;
        }
        coverage = product(coverage, (*pixel).visibility);
    }
    coverage = product(coverage, share);
    if coverage > 0u {
        var source = entry.paint;
        if GRADIENTS && (entry.info & GRADIENT) != 0u {
            source = gradient_color(brushes[entry.paint], vec2f(corner + vec2i(at)) + 0.5);
        }
        (*pixel).color = over(faded(unpack_color(source), coverage), (*pixel).color);
    }
}
