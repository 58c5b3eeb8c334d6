// Paint: draws one tile from its nodes' segments and backdrops.
//
// The tile's entries are taken in batches, as many as fit in the accumulators. All threads share
// out a batch's segments, whichever entry they belong to; then each blends the entries, in order,
// into its own four pixels.
//
// A tile stops early, and is saved for the next round, when it meets segments of a later window or
// has spent its budget of steps. Pixels are RGBA8 throughout, so stopping changes no result.
//
// Dispatch:  one workgroup per tile, for each round.
// Writes:    image, or texels for an off-screen pass, once the tile is finished.

import package::color::{pack_colors, unpack_colors};
import package::composite::{Pixels, apply_entry, attenuate, pixels, restore_pixels, save_pixels, state};
import package::coverage::{Planes, STRIDE, WIDE_PLANES, add_at, add_segment, clear_rows, sum_rows};
import package::frame::frame;
import package::light::to_linear_light;
import package::picture::texels;
import package::tile_list::{Entry, IS_DENSE, entries, list_entries, planes_of};
import package::workgroup_scan::thread_sums;

alias Sum = vec2u;

override ACCURATE: bool;
// The first PAINT_GROUP_SIZE hold the pixels. Any others only share a crowded tile's segments.
override THREADS: u32;
// Whether the scene has any. Clips that are only boxes do not count.
override GROUPS: bool;
override GRADIENTS: bool;
override PICTURES: bool;
override BLEND_MODES: bool;
// Whether the image is a float texture.
override LINEAR_LIGHT: bool;

// Workgroup memory is what limits the tiles in flight, so less of it is faster, though batches shrink.
override ROWS: u32 = select(min(THREADS * 3u / 4u, 120u), 32u, THREADS == PAINT_GROUP_SIZE && !ACCURATE);

// Bounds the steps of one batch.
const MOST_BATCH_SEGMENTS = 1024u;

@group(0) @binding(3) var<storage> segments: array<vec2u>;
// The host puts the target's own format here.
@group(0) @binding(6) var image: texture_storage_2d<rgba8unorm, write>;

// The end of the batch that starts at entry `first`.
fn batch_end(first: u32, count: u32) -> u32 {
    let limit = thread_sums[first] + vec2u(ROWS, MOST_BATCH_SEGMENTS);
    if all(thread_sums[count] <= limit) {
        return count;
    }
    var end = first + 1u;
    for (var span = count - first; span > 1u; span -= span / 2u) {
        end += select(0u, span / 2u, all(thread_sums[end + span / 2u] <= limit));
    }
    return end;
}

// Entries from `first` to `end`. One that does not fit alone is taken in slices of the tile's rows.
struct Batch { first: u32, end: u32, slice_top: u32, slice_height: u32 }

fn planes_in(batch: Batch, index: u32) -> Planes {
    var planes = planes_of(entries[index], thread_sums[index].x - thread_sums[batch.first].x);
    planes.top += batch.slice_top;
    planes.height = min(planes.height - batch.slice_top, batch.slice_height);
    return planes;
}

// Returns the steps that it took.
fn add_dense_runs(local: u32, entry: Entry, planes: Planes) -> u32 {
    let runs = segments[entry.first_segment - 1u].x;
    // Accurate runs hold all planes, even for an entry that reads only the area.
    let row_step = select(1u, WIDE_PLANES, ACCURATE && planes.count == 1u);
    for (var two = local; two < planes.count * planes.height * TILE / 2u; two += THREADS) {
        let row = (planes.top * planes.count + 2u * two / TILE) * row_step;
        let stored = row * TILE / 2u + two % (TILE / 2u);
        var sum = vec2u();
        for (var run = 1u; run <= runs; run++) {
            sum += segments[entry.first_segment - run * DENSE_RUN + stored];
        }
        let word = (planes.first_row + 2u * two / TILE) * STRIDE + 2u * two % TILE;
        add_at(word, i32(sum.x));
        add_at(word + 1u, i32(sum.y));
    }
    return (runs + 1u) * planes.count * 2u;
}

// Leaves the batch's windings in the accumulators, and returns the most steps that it can have taken.
fn accumulate(local: u32, batch: Batch) -> u32 {
    let before = thread_sums[batch.first];
    let size = min(thread_sums[batch.end] - before, vec2u(ROWS, NONE));
    if size.x == 0u {
        return 0u;
    }
    workgroupBarrier();
    clear_rows(local, size.x);
    workgroupBarrier();
    // Few segments are shared out by rows too.
    let lane_bits = firstLeadingBit(clamp(THREADS / max(size.y, 1u), 1u, TILE));
    for (var task = local; task < (size.y << lane_bits); task += THREADS) {
        let segment = before.y + (task >> lane_bits);
        var index = batch.first;
        for (var span = batch.end - batch.first; span > 1u; span -= span / 2u) {
            index += select(0u, span / 2u, thread_sums[index + span / 2u].y <= segment);
        }
        let stored = entries[index].first_segment + segment - thread_sums[index].y;
        let lanes = 1u << lane_bits;
        add_segment(planes_in(batch, index), segments[stored], task & (lanes - 1u), lanes);
    }
    // Slices share out the rows, and so the steps.
    var steps = select(0u, BATCH_STEPS + size.y * SEGMENT_STEPS, batch.slice_top == 0u);
    if frame.dense == 1u {
        for (var index = batch.first; index < batch.end; index++) {
            if (entries[index].info & IS_DENSE) != 0u {
                steps += add_dense_runs(local, entries[index], planes_in(batch, index));
            }
        }
    }
    workgroupBarrier();
    sum_rows(local, size.x);
    workgroupBarrier();
    return steps;
}

// Returns the most steps that it can have taken.
fn paint_batch(local: u32, corner: vec2i, first: u32, end: u32, depths: ptr<function, vec2u>) -> u32 {
    var batch = Batch(first, end, 0u, TILE);
    var height = 1u;
    if ACCURATE && thread_sums[end].x - thread_sums[first].x > ROWS {
        let planes = planes_of(entries[first], 0u);
        batch.slice_height = ROWS / planes.count;
        height = planes.height;
    }
    var steps = (end - first) * ENTRY_STEPS;
    let outer = *depths;
    for (; batch.slice_top < height; batch.slice_top += batch.slice_height) {
        steps += accumulate(local, batch);
        *depths = outer;
        for (var index = first; index < end; index++) {
            let entry = entries[index];
            let kind = select(vec2u(1u, 0u), vec2u(0u, 1u), (entry.info & LAYER) != 0u) * u32(GROUPS);
            *depths -= kind * ((entry.info & POP) / POP);
            apply_entry(corner, entry, planes_in(batch, index), *depths);
            *depths += kind * (entry.info & PUSH);
        }
    }
    return steps;
}

fn write_pixels(corner: vec2i) {
    let colors = pack_colors(pixels.colors);
    for (var index = 0; index < 4; index++) {
        let at = corner + vec2i(pixels.at) + vec2i(index, 0);
        if all(vec2f(at) >= frame.region.min) && all(vec2f(at) < frame.region.max) {
            let texel = at + frame.texel_offset;
            if frame.target_stride == 0u {
                let color = unpack4x8unorm(colors[index]);
                textureStore(image, texel, select(color, to_linear_light(color), LINEAR_LIGHT));
            } else {
                texels[frame.target_base + u32(texel.y) * frame.target_stride + u32(texel.x)] = colors[index];
            }
        }
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = id.y * frame.tiles.x + id.x;
    let header = tile * (frame.state_stride / 4u);
    let corner = (frame.first_tile + vec2i(id.xy)) * i32(TILE);
    pixels = Pixels(tile, vec2u(4u * local % TILE, 4u * local / TILE), unpack_colors(vec4u(frame.background)), vec4u(), vec4u(), vec4u(255u));
    var cursor = 0u;
    // The clips and the layers that are open in this tile.
    var depths = vec2u();
    if frame.round > 0u {
        let saved = state[header];
        if saved.x == NONE || saved.y > frame.window {
            return;
        }
        cursor = saved.x;
        depths = saved.zw;
        if local < PAINT_GROUP_SIZE {
            restore_pixels();
        }
        storageBarrier();
    }

    var steps = 0u;
    var window = frame.window;
    var writes_cursor = local == 0u;
    var stopped = false;
    while cursor < frame.nodes && !stopped {
        let listed = list_entries(id.xy, local, &cursor, depths);
        if GROUPS && listed.starts_afresh {
            depths = vec2u();
            attenuate(vec4u());
        }
        steps += LIST_STEPS;
        var first = 0u;
        while first < listed.count && (steps < frame.step_budget || first == 0u) {
            let end = batch_end(first, listed.count);
            steps += paint_batch(local, corner, first, end, &depths);
            first = end;
        }
        if first < listed.count {
            writes_cursor = listed.entry == first;
            cursor = listed.node;
            stopped = true;
        } else {
            window += u32(listed.deferred);
            stopped = listed.deferred || (steps >= frame.step_budget && cursor < frame.nodes);
        }
    }

    if frame.saved_planes > 0u && writes_cursor {
        state[header] = vec4u(select(NONE, cursor, stopped), window, depths);
    }
    if local >= PAINT_GROUP_SIZE {
        return;
    }
    if stopped {
        save_pixels();
    } else {
        write_pixels(corner);
    }
}
