// A tile's nodes in paint order, THREADS at a time, without those that show nothing.

import package::cell::{IS_SIMPLE, WINDOW_SHIFT};
import package::coverage::{MOST_NARROW_SEGMENTS, NARROW_PLANES, Planes, WIDE_PLANES};
import package::frame::{frame, tiles_of};
import package::workgroup_scan::{thread_sums, workgroup_scan};

@group(0) @binding(0) var<storage> masks: array<vec4u>;
@group(0) @binding(1) var<storage> draws: array<Draw>;
@group(0) @binding(2) var<storage> cells: array<vec2u>;

// An entry's flags, beside the node's KIND, EVEN_ODD, GRADIENT, PICTURE and BLENDS.
const IS_DENSE = 1u << 5u;
const FILLS_TILE = 1u << 6u;
const COVERS = 1u << 7u;
const PLANES_SHIFT = 8u;
// In a scanned sum, above the rows.
const ONE_ENTRY = 1u << 20u;

// A node in one tile.
struct Entry {
    paint: u32,
    // The corners of its box in the tile, on the grid: x, and y above it.
    low: u32,
    high: u32,
    // Its first segment; where it is dense, the first after the runs.
    first_segment: u32,
    // The flags, the number of planes, and in the upper half the backdrop.
    info: u32,
}

// `thread_sums` holds the rows and the segments before each entry, and after the last.
var<workgroup> entries: array<Entry, THREADS>;
var<workgroup> first_deferred: atomic<u32>;
var<workgroup> last_opaque: atomic<u32>;

struct Listed {
    count: u32,
    // Whether the first entry hides all before it.
    starts_afresh: bool,
    // Whether the next node waits for a later window.
    deferred: bool,
    // This thread's node, and its entry or NONE.
    node: u32,
    entry: u32,
}

fn halves(word: u32) -> vec2u {
    return vec2u(word & 0xffffu, word >> 16u);
}

fn planes_of(entry: Entry, first_row: u32) -> Planes {
    let top = entry.low >> (16u + GRID_BITS);
    let bottom = ((entry.high >> 16u) + u32(GRID) - 1u) >> GRID_BITS;
    return Planes(first_row, top, bottom - top, (entry.info >> PLANES_SHIFT) & 15u);
}

// Puts the tile's next nodes from `cursor` on in the entries' `paint`, and returns how many.
fn gather(tile: vec2u, local: u32, cursor: ptr<function, u32>) -> u32 {
    var found = 0u;
    while *cursor < frame.nodes && found < THREADS {
        let block = *cursor / MASK_BLOCK + local;
        var bits = vec4u();
        if block < frame.mask_blocks {
            let both = masks[tile.x * frame.mask_blocks + block] & masks[(frame.tiles.x + tile.y) * frame.mask_blocks + block];
            let passed = vec4u(clamp(vec4i(i32(*cursor - block * MASK_BLOCK)) - vec4i(0, 32, 64, 96), vec4i(0), vec4i(32)));
            bits = select((both >> passed) << passed, vec4u(), passed == vec4u(32u));
        }
        let scanned = workgroup_scan(local, vec2u(dot(countOneBits(bits), vec4u(1u)), 0u));
        var slot = found + scanned.before.x;
        var first_node = block * MASK_BLOCK;
        while any(bits != vec4u()) && slot < THREADS {
            if bits.x == 0u {
                bits = vec4u(bits.yzw, 0u);
                first_node += 32u;
            } else {
                entries[slot].paint = first_node + firstTrailingBit(bits.x);
                bits.x &= bits.x - 1u;
                slot++;
            }
        }
        found += scanned.total.x;
        *cursor = (*cursor / MASK_BLOCK + THREADS) * MASK_BLOCK;
    }
    if local == 0u {
        atomicStore(&first_deferred, NONE);
        atomicStore(&last_opaque, 0u);
    }
    workgroupBarrier();
    if found > THREADS {
        *cursor = entries[THREADS - 1u].paint + 1u;
    }
    return min(found, THREADS);
}

// `depths` counts the clips and the layers that are open in this tile.
fn list_entries(tile: vec2u, local: u32, cursor: ptr<function, u32>, depths: vec2u) -> Listed {
    var listed = Listed(0u, false, false, NONE, NONE);
    let found = gather(tile, local, cursor);
    if found == 0u {
        return listed;
    }
    var entry = Entry();
    var flags = 0u;
    var segment_count = 0u;
    var shows = local < found;
    if shows {
        listed.node = entries[local].paint;
        let draw = draws[listed.node];
        let place = frame.first_tile + vec2i(tile);
        let corner = place << vec2u(TILE_GRID_BITS);
        let side = i32(TILE) * GRID;
        let low = vec2u(max(draw.min - corner, vec2i(0)));
        let high = vec2u(min(draw.max - corner, vec2i(side)));
        flags = draw.flags;
        entry = Entry(draw.paint, low.x | (low.y << 16u), high.x | (high.y << 16u), 0u, flags & (KIND | EVEN_ODD | GRADIENT | PICTURE | BLENDS));
        entry.info |= select(0u, FILLS_TILE, all(low == vec2u()) && all(high == vec2u(u32(side))));
        var backdrop = 1u;
        if (flags & BOX_ONLY) == 0u {
            let tiles = tiles_of(draw);
            let index = draw.cells + u32((place.y - tiles.min.y) * (tiles.max.x - tiles.min.x) + place.x - tiles.min.x);
            let cell = cells[index];
            let start = select(0u, cells[max(index, 1u) - 1u].y, index > 0u);
            backdrop = cell.x & 0xffffu;
            flags |= select(0u, CONVEX, (flags & SIMPLE_IN_PLACES) != 0u && (cell.x & IS_SIMPLE) != 0u);
            segment_count = cell.y - start;
            entry.first_segment = start - (frame.window << frame.window_bits);
            if (cell.x >> WINDOW_SHIFT) > frame.window {
                atomicMin(&first_deferred, listed.node);
            }
        }
        entry.info |= backdrop << 16u;
        let covers = (backdrop & select(~0u, 1u, (flags & EVEN_ODD) != 0u)) != 0u;
        if segment_count == 0u {
            entry.info |= select(0u, COVERS, covers);
            // A clip that covers the tile is as good as none.
            shows = covers != ((flags & KIND) == PUSH || (flags & KIND) == POP);
        }
    }
    if frame.windows > 1u {
        workgroupBarrier();
        let deferred = atomicLoad(&first_deferred);
        listed.deferred = deferred != NONE;
        *cursor = min(*cursor, deferred);
        shows = shows && listed.node < deferred;
    }

    var open = vec2u();
    if GROUPS {
        let change = select(0u, (flags & PUSH) - (flags & POP) / POP, shows);
        open = depths + workgroup_scan(local, select(vec2u(change, 0u), vec2u(0u, change), (flags & LAYER) != 0u)).before;
        // The last pop restores full coverage, whatever its outline.
        if (flags & KIND) == POP && open.x == 1u {
            segment_count = 0u;
        }
    }
    let solid = FILLS_TILE | COVERS;
    if shows && (flags & (KIND | OPAQUE)) == OPAQUE && (entry.info & solid) == solid && all(open == vec2u()) {
        atomicMax(&last_opaque, local + 1u);
    }
    workgroupBarrier();
    listed.starts_afresh = atomicLoad(&last_opaque) > 0u;
    shows = shows && local + 1u >= atomicLoad(&last_opaque);

    var needs = vec2u();
    if shows {
        if segment_count > 0u {
            // One segment, like a convex outline or a simple cell, parts only two neighbouring windings.
            let sampled = ACCURATE && segment_count > 1u && (flags & CONVEX) == 0u;
            let planes = select(WIDE_PLANES, NARROW_PLANES, segment_count <= MOST_NARROW_SEGMENTS);
            entry.info |= select(1u, planes, sampled) << PLANES_SHIFT;
        }
        if frame.dense == 1u && segment_count >= DENSE_RUN {
            entry.info |= IS_DENSE;
            entry.first_segment += segment_count - segment_count % DENSE_RUN;
            segment_count %= DENSE_RUN;
        }
        let planes = planes_of(entry, 0u);
        needs = vec2u(ONE_ENTRY + planes.count * planes.height, segment_count);
    }
    let scanned = workgroup_scan(local, needs);
    listed.count = scanned.total.x / ONE_ENTRY;
    if shows {
        listed.entry = scanned.before.x / ONE_ENTRY;
        entries[listed.entry] = entry;
        thread_sums[listed.entry] = vec2u(scanned.before.x % ONE_ENTRY, scanned.before.y);
    }
    if local == 0u {
        thread_sums[listed.count] = vec2u(scanned.total.x % ONE_ENTRY, scanned.total.y);
    }
    workgroupBarrier();
    return listed;
}
