// A tile's coverage from its segments, in workgroup memory.
//
// Each segment adds, to the pixels that it passes, how the winding changes from the pixel on their
// left. A prefix sum along each row then gives windings. All sums are integers, so their order
// does not matter.
//
// The pass sets ROWS, the size of that memory in rows. For each row of pixels in its box, a draw gets
// a row for the signed area, and for accurate coverage further *planes* with a counter for each
// sample. Those are 8 bits wide where it has too few segments to overflow that. Otherwise they are
// 16 bits wide, and the odd samples move to a second set of planes.

import package::tiler::{CROSSES_LEFT, IS_CRISP};

// Four samples to a plane, and then the corners.
const SAMPLE_PLANES = SAMPLES / 4u + 1u;
const NARROW_PLANES = 1u + SAMPLE_PLANES;
const WIDE_PLANES = 1u + 2u * SAMPLE_PLANES;
const MOST_NARROW_SEGMENTS = 120u;
const WHOLE_AREA = 1i << AREA_BITS;
const SAMPLE_PITCH = u32(GRID) / SAMPLES;
// The extra word takes what falls right of the tile, and spreads a column over the memory banks.
const STRIDE = TILE + 1u;
// Fraction bits, below the grid's, of where a line crosses a sample's row.
const FINE_BITS = 16u;
const FINE = f32(1u << FINE_BITS);

var<workgroup> accumulators: array<atomic<u32>, ROWS * STRIDE>;

// The memory of one draw, which has the tile's rows from `top` on.
struct Planes { first_row: u32, top: u32, height: u32, count: u32 }

// The first word of the tile's row `y`.
fn row_start(planes: Planes, y: u32) -> u32 {
    return (planes.first_row + (y - planes.top) * planes.count) * STRIDE;
}

fn add_at(word: u32, change: i32) {
    atomicAdd(&accumulators[word], u32(change));
}

fn clear_rows(local: u32, rows: u32) {
    for (var word = local; word < rows * STRIDE; word += THREADS) {
        atomicStore(&accumulators[word], 0u);
    }
}

fn sum_rows(local: u32, rows: u32) {
    for (var row = local; row < rows; row += THREADS) {
        var sum = 0u;
        for (var column = 0u; column < TILE; column += 4u) {
            let words = four_words(row * STRIDE + column);
            for (var index = 0u; index < 4u; index++) {
                sum += words[index];
                atomicStore(&accumulators[row * STRIDE + column + index], sum);
            }
        }
    }
}

// A line within one row of pixels, from x `left` to `right`, that adds `area` to each pixel right of it.
fn add_area(row: u32, left: f32, right: f32, area: i32) {
    let first = u32(left);
    let last = u32(right);
    let per_pixel = f32(area) / max(right - left, 1e-6);
    var added = 0;
    for (var column = first; column <= min(last + 1u, TILE - 1u); column++) {
        let edge = f32(column + 1u);
        let enters = max(left, edge - 1.0);
        let leaves = min(right, edge);
        let before = (enters - left) * per_pixel;
        let within = select((leaves - enters) * per_pixel, f32(area) - before, column == last);
        let sum = select(i32(round(before + within * (edge - 0.5 * (enters + leaves)))), area, column > last);
        add_at(row + column, sum - added);
        added = sum;
    }
}

// A bit for each sample at or below `y` in its pixel, and then for each such corner.
fn samples_from(y: i32) -> u32 {
    let corners = select(select(0xcu, 0u, y == GRID), 0xfu, y == 0);
    return ((0xffffu << ((u32(y) + SAMPLE_PITCH / 2u - 1u) / SAMPLE_PITCH)) & 0xffffu) | (corners << SAMPLES);
}

// A line within one row of pixels. Its arithmetic wraps, which is right wherever it crosses.
struct Crossing {
    // At the top of the row, in steps of FINE.
    x: u32,
    slope: u32,
    crossed: u32,
    // Where the even and the odd samples' planes start, and what each of a plane's samples adds.
    starts: vec2u,
    changes: vec4i,
}

// `plane` and the samples' places are constants at each call, and fold away.
fn add_four_samples(line: Crossing, plane: u32, across: vec4u, down: vec4u) {
    let ahead = u32((f32(GRID) - SAMPLE_NUDGE) * FINE) - (across << vec4u(FINE_BITS));
    let words = ((line.x + line.slope * down + ahead) >> vec4u(FINE_BITS + GRID_BITS)) + line.starts.xyxy + plane * STRIDE;
    let counts = (vec4u(line.crossed) & (vec4u(1u, 2u, 4u, 8u) << vec4u(4u * plane))) != vec4u();
    if counts.x { add_at(words.x, line.changes.x); }
    if counts.y { add_at(words.y, line.changes.y); }
    if counts.z { add_at(words.z, line.changes.z); }
    if counts.w { add_at(words.w, line.changes.w); }
}

fn add_inner_samples(line: Crossing, plane: u32) {
    let indices = 4u * plane + vec4u(0u, 1u, 2u, 3u);
    let columns = (vec4u(select(SAMPLE_COLUMNS_LOWER, SAMPLE_COLUMNS_UPPER, plane < 2u)) >> (indices % 8u * 4u)) & vec4u(15u);
    add_four_samples(line, plane, columns * SAMPLE_PITCH + SAMPLE_PITCH / 2u, indices * SAMPLE_PITCH + SAMPLE_PITCH / 2u);
}

// A line from `y.x` to `y.y` within one row of pixels, which starts at `x` on the grid.
fn add_samples(row: u32, narrow: bool, y: vec2i, x: f32, slope: u32, winding: i32) {
    let line = Crossing(
        u32(i32(x * FINE)) - slope * u32(y.x),
        slope,
        samples_from(y.x) & ~samples_from(y.y),
        row + STRIDE + vec2u(0u, select(SAMPLE_PLANES * STRIDE, 0u, narrow)),
        vec4i(winding) << select(vec4u(0u, 0u, 16u, 16u), vec4u(0u, 8u, 16u, 24u), narrow),
    );
    add_inner_samples(line, 0u);
    add_inner_samples(line, 1u);
    add_inner_samples(line, 2u);
    add_inner_samples(line, 3u);
    let last = u32(GRID - 1);
    add_four_samples(line, SAMPLES / 4u, vec4u(0u, last, 0u, last), vec4u(0u, 0u, last, last));
}

// The tile's left edge, from `y` within one row of pixels on down.
fn add_left_edge(row: u32, planes: u32, y: i32, winding: i32) {
    add_at(row, winding * (GRID - y) * (WHOLE_AREA / GRID));
    if ACCURATE && planes > 1u {
        let below = samples_from(y);
        for (var plane = 0u; plane < SAMPLE_PLANES; plane++) {
            let counters = (((below >> (4u * plane)) & 15u) * 0x204081u) & 0x1010101u;
            if planes == NARROW_PLANES {
                add_at(row + (1u + plane) * STRIDE, winding * i32(counters));
            } else {
                add_at(row + (1u + plane) * STRIDE, winding * i32(counters & 0x10001u));
                add_at(row + (NARROW_PLANES + plane) * STRIDE, winding * i32((counters >> 8u) & 0x10001u));
            }
        }
    }
}

// Adds every `lanes`th row of a segment, from row `lane` on.
fn add_segment(planes: Planes, segment: vec2u, lane: u32, lanes: u32) {
    let start = vec2i(vec2u(segment.x, segment.x >> 16u) & vec2u(CROSSES_LEFT - 1u));
    let end = vec2i(vec2u(segment.y, segment.y >> 16u) & vec2u(CROSSES_LEFT - 1u));
    let is_crisp = (segment.x & IS_CRISP) != 0u;
    let winding = select(-1, 1, end.y > start.y);
    let top = select(end, start, end.y > start.y);
    let bottom = select(start, end, end.y > start.y);
    let slope = f32(bottom.x - top.x) / f32(max(bottom.y - top.y, 1));
    let enters = (segment.x & CROSSES_LEFT) != 0u;
    let crosses = enters || (segment.y & CROSSES_LEFT) != 0u;
    var edge_top = select(i32(TILE) * GRID, select(end.y, start.y, enters), crosses);
    if is_crisp {
        edge_top = (edge_top + GRID / 2) & -GRID;
    }
    let end_y = min(planes.top + planes.height, select(u32(bottom.y + GRID - 1) >> GRID_BITS, TILE, crosses));
    for (var y = max(u32(top.y) >> GRID_BITS, planes.top) + lane; y < end_y; y += lanes) {
        let row = row_start(planes, y);
        let row_top = i32(y) * GRID;
        let span = clamp(vec2i(top.y, bottom.y) - row_top, vec2i(0), vec2i(GRID));
        if is_crisp {
            if span.x < GRID / 2 && span.y >= GRID / 2 {
                let x = fma(slope, f32(row_top + GRID / 2 - top.y), f32(top.x + GRID / 2)) + SAMPLE_NUDGE;
                add_at(row + (u32(x) >> GRID_BITS), winding * WHOLE_AREA);
            }
        } else if span.x < span.y {
            let x = fma(vec2f(slope), vec2f(span + row_top - top.y), vec2f(f32(top.x)));
            let ends = max(x / f32(GRID), vec2f());
            add_area(row, min(ends.x, ends.y), max(ends.x, ends.y), winding * (span.y - span.x) * (WHOLE_AREA / GRID));
            if ACCURATE && planes.count > 1u {
                add_samples(row, planes.count == NARROW_PLANES, span, x.x, u32(i32(slope * FINE)), winding);
            }
        }
        if edge_top < row_top + GRID {
            add_left_edge(row, planes.count, max(edge_top - row_top, 0), select(1, -1, enters));
        }
    }
}

fn four_words(first: u32) -> vec4u {
    return vec4u(
        atomicLoad(&accumulators[first]),
        atomicLoad(&accumulators[first + 1u]),
        atomicLoad(&accumulators[first + 2u]),
        atomicLoad(&accumulators[first + 3u]),
    );
}

// The coverage, of 255, of four pixels from `first` on, once the rows are summed.
fn coverage_at(planes: Planes, first: vec2u, backdrop: i32, even_odd: bool) -> vec4u {
    let word = row_start(planes, first.y) + first.x;
    let area = vec4i(four_words(word)) + backdrop * WHOLE_AREA;
    let folded = select(area, ((area + WHOLE_AREA) & vec4i(2 * WHOLE_AREA - 1)) - WHOLE_AREA, even_odd);
    var coverage = (min(vec4u(abs(folded)), vec4u(u32(WHOLE_AREA))) * 255u + u32(WHOLE_AREA / 2)) >> vec4u(AREA_BITS);
    if ACCURATE && planes.count > 1u {
        // The rule is linear between two neighbouring windings. An area that is an integer but
        // for rounding counts to the pair nearer zero.
        let lower = ((area - sign(area) * (WHOLE_AREA / 256)) >> vec4u(AREA_BITS)) - backdrop;
        let narrow = planes.count == NARROW_PLANES;
        let ones = select(0x10001u, 0x1010101u, narrow);
        var strays = vec4u();
        for (var plane = 1u; plane < planes.count; plane++) {
            strays |= four_words(word + plane * STRIDE) - vec4u(lower) * ones;
        }
        let sampled = (strays & vec4u(~ones)) != vec4u();
        if any(sampled) {
            let half = select(0x8000, 0x80, narrow);
            let signs = vec4u(ones * u32(half));
            let outside = vec4u(u32(half - select(clamp(backdrop, 1 - half, half - 1), backdrop & 1, even_odd)) * ones);
            var inside = vec4u();
            for (var index = 0u; index < select(8u, 4u, narrow); index++) {
                // Past the corners' plane.
                let differs = (four_words(word + (1u + index + index / 4u) * STRIDE) + signs) ^ outside;
                inside += countOneBits(select((((differs & ~signs) + ~signs) | differs) & signs, differs & vec4u(ones), even_odd));
            }
            coverage = select(coverage, (inside * 255u + SAMPLES / 2u) / SAMPLES, sampled);
        }
    }
    return coverage;
}
