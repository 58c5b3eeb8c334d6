// Bin: finds each node's tiles, and sizes its cells and its share of flatten's work.
//
// For each row and each column of tiles there is a mask with a bit for each node that touches it.
// A tile's nodes, in paint order, are the bits that its row and column have in common. So no list
// is built or sorted, and the memory needed does not depend on the view.
//
// Dispatch:  `main`, a thread per node and one more, or more to clear the cells sooner;
//            then `allocate`, likewise, unless that was one workgroup.
// Writes:    draws, and after them one that holds the totals; masks; cells and dense_runs, cleared.

import package::bounds::intersect;
import package::dispatch::group_index;
import package::frame::{frame, tiles_of};
import package::partition_sums::{partition_sums, sum_before};
import package::workgroup_scan::workgroup_scan;

const THREADS = GROUP_SIZE;
alias Sum = vec2u;
const WORDS = THREADS / 32u;

@group(0) @binding(0) var<storage> shapes: array<Shape>;
// The clip stack's output, or where nothing is pushed its input.
@group(0) @binding(1) var<storage> clipped: array<Clipped>;
@group(0) @binding(2) var<storage, read_write> draws: array<Draw>;
// The columns' masks, then the rows'.
@group(0) @binding(3) var<storage, read_write> masks: array<u32>;
@group(0) @binding(4) var<storage, read_write> cells: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> dense_runs: array<u32>;

// Each node's first tile in the region, and above that how many it spans: columns, then rows.
var<workgroup> spans: array<u32, 2u * THREADS>;

@compute @workgroup_size(THREADS)
fn main(
    @builtin(workgroup_id) id: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local: u32,
) {
    let group = group_index(id);
    let index = group * THREADS + local;
    for (var two = index; two < frame.cell_bound / 2u; two += groups.x * groups.y * THREADS) {
        cells[two] = vec4u();
    }
    if index == 0u {
        dense_runs[0] = 0u;
    }
    if group > frame.nodes / THREADS {
        return;
    }

    var draw = Draw();
    var needs = vec2u();
    var span = vec2u();
    if index < frame.nodes {
        let box = intersect(clipped[index].bounds, frame.region);
        draw.paint = shapes[index].paint;
        draw.flags = shapes[index].flags;
        // A rectangular clip is only a box, which the clip stack has applied.
        let is_box_clip = (draw.flags & BOX_ONLY) != 0u && (draw.flags & KIND) != DRAW && (draw.flags & LAYER) == 0u;
        if all(box.min < box.max) && !is_box_clip {
            draw.min = vec2i(box.min * f32(GRID));
            draw.max = vec2i(box.max * f32(GRID));
            let tiles = tiles_of(draw);
            let size = vec2u(tiles.max - tiles.min);
            span = vec2u(tiles.min - frame.first_tile) | (size << vec2u(16u));
            if (draw.flags & BOX_ONLY) == 0u {
                needs = vec2u(size.x * size.y, shapes[index].tag_count);
            }
        }
    }
    // Transposed, so that the threads of a mask's words read neighbours.
    spans[local % 32u * WORDS + local / 32u] = span.x;
    spans[THREADS + local % 32u * WORDS + local / 32u] = span.y;
    let scanned = workgroup_scan(local, needs);
    draw.cells = scanned.before.x;
    draw.items = scanned.before.y;
    if index <= frame.nodes {
        draws[index] = draw;
    }
    if local == 0u {
        partition_sums[group] = scanned.total;
    }

    let word = group * WORDS + local % WORDS;
    let mask_words = frame.mask_blocks * (MASK_BLOCK / 32u);
    for (var line = local / WORDS; line < frame.tiles.x + frame.tiles.y && word < mask_words; line += 32u) {
        let is_row = line >= frame.tiles.x;
        let tile = line - select(0u, frame.tiles.x, is_row);
        var bits = 0u;
        for (var bit = 0u; bit < 32u; bit++) {
            let other = spans[select(0u, THREADS, is_row) + bit * WORDS + local % WORDS];
            bits |= u32(tile - (other & 0xffffu) < (other >> 16u)) << bit;
        }
        masks[line * mask_words + word] = bits;
    }
}

@compute @workgroup_size(THREADS)
fn allocate(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = group_index(id) * THREADS + local;
    let before = sum_before(min(group_index(id), frame.nodes / THREADS), local);
    if index <= frame.nodes {
        draws[index].cells += before.x;
        draws[index].items += before.y;
    }
}
