// Paint: draws one tile from its nodes' segments and backdrops.
//
// The tile's entries are taken in batches, as many as fit in the accumulators. All threads share
// out a batch's segments, whichever entry they belong to; then each blends the entries, in order,
// into its own two pixels.
//
// A tile stops early, and is saved for the next round, when it meets segments of a later window or
// has spent its budget of steps. Pixels are RGBA8 throughout, so stopping changes no result.
//
// Dispatch:  one workgroup per tile, for each round.
// Writes:    image, once the tile is finished.

import package::color::{pack_color, unpack_color};
import package::composite::{Pixel, apply_entry, attenuate, restore_pixel, save_pixel, state};
import package::coverage::{ROWS, add_at, add_segment, clear_rows, sum_rows};
import package::frame::frame;
import package::tile_list::{IS_DENSE, entries, list_entries, planes_of};
import package::workgroup_scan::thread_sums;

const THREADS = TILE * TILE / 2u;
alias Sum = vec2u;

override ACCURATE: bool;
// Whether the scene has any.
override GROUPS: bool;
override GRADIENTS: bool;

// Bounds the steps of one batch.
const MOST_BATCH_SEGMENTS = 2048u;

@group(0) @binding(3) var<storage> segments: array<vec2u>;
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

// Returns the steps that it took.
fn add_dense_runs(local: u32, index: u32, first_row: u32) -> u32 {
    let entry = entries[index];
    let planes = planes_of(entry, first_row);
    let runs = segments[entry.first_segment - 1u].x;
    for (var two = local; two < planes.count * planes.height * TILE / 2u; two += THREADS) {
        let row = 2u * two / TILE;
        let stored = ((row / planes.height * TILE + planes.top + row % planes.height) * TILE + 2u * two % TILE) / 2u;
        var sum = vec2u();
        for (var run = 1u; run <= runs; run++) {
            sum += segments[entry.first_segment - run * DENSE_RUN + stored];
        }
        add_at(first_row + row, 2u * two % TILE, i32(sum.x));
        add_at(first_row + row, 2u * two % TILE + 1u, i32(sum.y));
    }
    return (runs + 1u) * planes.count;
}

// Leaves the batch's windings in the accumulators, and returns the most steps that it can have taken.
fn accumulate(local: u32, first: u32, end: u32) -> u32 {
    let before = thread_sums[first];
    let size = thread_sums[end] - before;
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
        var index = first;
        for (var span = end - first; span > 1u; span -= span / 2u) {
            index += select(0u, span / 2u, thread_sums[index + span / 2u].y <= segment);
        }
        let entry = entries[index];
        let sums = thread_sums[index];
        let lanes = 1u << lane_bits;
        add_segment(planes_of(entry, sums.x - before.x), segments[entry.first_segment + segment - sums.y], task & (lanes - 1u), lanes);
    }
    var steps = BATCH_STEPS + size.y * SEGMENT_STEPS;
    if frame.dense == 1u {
        for (var index = first; index < end; index++) {
            if (entries[index].info & IS_DENSE) != 0u {
                steps += add_dense_runs(local, index, thread_sums[index].x - before.x);
            }
        }
    }
    workgroupBarrier();
    sum_rows(local, size.x);
    workgroupBarrier();
    return steps;
}

fn write_pixel(corner: vec2i, pixel: Pixel) {
    let at = corner + vec2i(pixel.at);
    if all(vec2f(at) >= frame.region.min) && all(vec2f(at) < frame.region.max) {
        textureStore(image, at + frame.texel_offset, unpack4x8unorm(pack_color(pixel.color)));
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let tile = id.y * frame.tiles.x + id.x;
    let header = tile * frame.state_stride;
    let corner = (frame.first_tile + vec2i(id.xy)) * i32(TILE);
    // 32 threads have four whole rows, so a small draw leaves the others idle together.
    let at = vec2u(local % TILE, local / 32u * 4u + local / TILE % 2u);
    var upper = Pixel(at, unpack_color(frame.background), 0u, 0u, 255u);
    var lower = Pixel(at + vec2u(0u, 2u), upper.color, 0u, 0u, 255u);
    var cursor = 0u;
    // The clips and the layers that are open in this tile.
    var depths = vec2u();
    if frame.round > 0u {
        cursor = state[header];
        if cursor == NONE || state[header + 3u] > frame.window {
            return;
        }
        depths = vec2u(state[header + 1u], state[header + 2u]);
        restore_pixel(tile, &upper);
        restore_pixel(tile, &lower);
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
            attenuate(&upper, 0u);
            attenuate(&lower, 0u);
        }
        steps += LIST_STEPS;
        var first = 0u;
        while first < listed.count && (steps < frame.step_budget || first == 0u) {
            let end = batch_end(first, listed.count);
            steps += accumulate(local, first, end) + (end - first) * ENTRY_STEPS;
            let first_row = thread_sums[first].x;
            for (; first < end; first++) {
                let entry = entries[first];
                let planes = planes_of(entry, thread_sums[first].x - first_row);
                let kind = select(vec2u(1u, 0u), vec2u(0u, 1u), (entry.info & LAYER) != 0u);
                depths -= select(vec2u(), kind, GROUPS && (entry.info & POP) != 0u);
                apply_entry(tile, corner, &upper, entry, planes, depths);
                apply_entry(tile, corner, &lower, entry, planes, depths);
                depths += select(vec2u(), kind, GROUPS && (entry.info & PUSH) != 0u);
            }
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

    if frame.resumable == 1u && writes_cursor {
        state[header] = select(NONE, cursor, stopped);
        state[header + 1u] = depths.x;
        state[header + 2u] = depths.y;
        state[header + 3u] = window;
    }
    if stopped {
        save_pixel(tile, upper);
        save_pixel(tile, lower);
    } else {
        write_pixel(corner, upper);
        write_pixel(corner, lower);
    }
}
