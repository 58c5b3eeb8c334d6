// A tile's coverage from its segments, in workgroup memory.
//
// Each segment adds, to the pixels that it passes, how the winding changes from the pixel on their
// left. A prefix sum along each row then gives windings. All sums are integers, so their order
// does not matter.
//
// The pass sets ROWS, the size of that memory in rows of TILE words. A draw gets a plane of as many
// rows as its box has in the tile for its signed area, and for accurate coverage further planes with
// a counter for each sample: 8 bits wide where it has too few segments to overflow that, or else 16.

import package::tiler::CROSSES_LEFT;

const NARROW_PLANES = 6u;
const WIDE_PLANES = 11u;
const MOST_NARROW_SEGMENTS = 120u;
const WHOLE_AREA = 1i << AREA_BITS;
const SAMPLE_PITCH = GRID / i32(SAMPLES);

var<workgroup> accumulators: array<atomic<u32>, ROWS * TILE>;

// The memory of one draw, which has the tile's rows from `top` on.
struct Planes { first_row: u32, top: u32, height: u32, count: u32 }

// Shuffles the columns, so that neither a row nor a column falls in one memory bank.
fn word_at(row: u32, column: u32) -> u32 {
    return row * TILE + (column ^ (row / 2u % TILE));
}

fn add_at(row: u32, column: u32, change: i32) {
    atomicAdd(&accumulators[word_at(row, column)], u32(change));
}

fn clear_rows(local: u32, rows: u32) {
    for (var word = local; word < rows * TILE; word += THREADS) {
        atomicStore(&accumulators[word], 0u);
    }
}

fn sum_rows(local: u32, rows: u32) {
    for (var row = local; row < rows; row += THREADS) {
        var sum = 0u;
        for (var column = 0u; column < TILE; column += 4u) {
            let words = four_words(row, column);
            for (var index = 0u; index < 4u; index++) {
                sum += words[index];
                atomicStore(&accumulators[word_at(row, column + index)], sum);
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
        add_at(row, column, sum - added);
        added = sum;
    }
}

// A line that crosses the rows of four samples, from `4 * group` on, at `x` grid steps right of their
// places in column 0.
fn add_four_samples(planes: Planes, row: u32, group: u32, x: vec4f, crossed: vec4<bool>, winding: i32) {
    let columns = vec4u(max(x + (f32(GRID) - SAMPLE_NUDGE), vec4f())) >> vec4u(GRID_BITS);
    let narrow = planes.count == NARROW_PLANES;
    let rows = row + (1u + select(2u * group + vec4u(0u, 0u, 1u, 1u), vec4u(group), narrow)) * planes.height;
    let changes = vec4i(winding) << select(vec4u(0u, 16u, 0u, 16u), vec4u(0u, 8u, 16u, 24u), narrow);
    let counts = crossed & (columns < vec4u(TILE));
    if counts.x { add_at(rows.x, columns.x, changes.x); }
    if counts.y { add_at(rows.y, columns.y, changes.y); }
    if counts.z { add_at(rows.z, columns.z, changes.z); }
    if counts.w { add_at(rows.w, columns.w, changes.w); }
}

// A line from `y.x` to `y.y` within one row of pixels, whose x is `x` at the top of the row.
fn add_samples(planes: Planes, row: u32, y: vec2i, x: f32, slope: f32, winding: i32) {
    let range = vec2u(y + SAMPLE_PITCH / 2 - 1) / u32(SAMPLE_PITCH);
    for (var group = range.x / 4u; 4u * group < range.y; group++) {
        let indices = 4u * group + vec4u(0u, 1u, 2u, 3u);
        let columns = (vec4u(select(SAMPLE_COLUMNS_LOWER, SAMPLE_COLUMNS_UPPER, group < 2u)) >> (indices % 8u * 4u)) & vec4u(15u);
        let across = vec4f(vec4i(columns) * SAMPLE_PITCH + SAMPLE_PITCH / 2);
        let down = vec4f(vec4i(indices) * SAMPLE_PITCH + SAMPLE_PITCH / 2);
        let crossed = (indices >= range.xxxx) & (indices < range.yyyy);
        add_four_samples(planes, row, group, fma(vec4f(slope), down, vec4f(x)) - across, crossed, winding);
    }
    let last = f32(GRID - 1);
    let corners = fma(vec4f(slope), vec4f(0.0, 0.0, last, last), vec4f(x)) - vec4f(0.0, last, 0.0, last);
    add_four_samples(planes, row, SAMPLES / 4u, corners, y.xxyy == vec4i(0, 0, GRID, GRID), winding);
}

// The tile's left edge, from `y` within one row of pixels on down.
fn add_left_edge(planes: Planes, row: u32, y: i32, winding: i32) {
    add_at(row, 0u, winding * (GRID - y) * (WHOLE_AREA / GRID));
    var below = (0xffffu << (u32(y + SAMPLE_PITCH / 2 - 1) / u32(SAMPLE_PITCH))) & 0xffffu;
    below |= select(0xcu, 0xfu, y == 0) << SAMPLES;
    let narrow = planes.count == NARROW_PLANES;
    for (var plane = 1u; plane < planes.count; plane++) {
        let counters = select(((below & 3u) * 0x8001u) & 0x10001u, ((below & 15u) * 0x204081u) & 0x1010101u, narrow);
        add_at(row + plane * planes.height, 0u, winding * i32(counters));
        below >>= select(2u, 4u, narrow);
    }
}

// Adds every `lanes`th row of a segment, from row `lane` on.
fn add_segment(planes: Planes, segment: vec2u, lane: u32, lanes: u32) {
    let start = vec2i(vec2u(segment.x & (CROSSES_LEFT - 1u), segment.x >> 16u));
    let end = vec2i(vec2u(segment.y & (CROSSES_LEFT - 1u), segment.y >> 16u));
    let winding = select(-1, 1, end.y > start.y);
    let top = select(end, start, end.y > start.y);
    let bottom = select(start, end, end.y > start.y);
    let slope = f32(bottom.x - top.x) / f32(max(bottom.y - top.y, 1));
    let enters = (segment.x & CROSSES_LEFT) != 0u;
    let crosses = enters || (segment.y & CROSSES_LEFT) != 0u;
    let edge_top = select(i32(TILE) * GRID, select(end.y, start.y, enters), crosses);
    let end_y = min(planes.top + planes.height, select(u32(bottom.y + GRID - 1) >> GRID_BITS, TILE, crosses));
    for (var y = max(u32(top.y) >> GRID_BITS, planes.top) + lane; y < end_y; y += lanes) {
        let row = planes.first_row + y - planes.top;
        let row_top = i32(y) * GRID;
        let span = clamp(vec2i(top.y, bottom.y) - row_top, vec2i(0), vec2i(GRID));
        if span.x < span.y {
            let x = fma(vec2f(slope), vec2f(span + row_top - top.y), vec2f(f32(top.x))) / f32(GRID);
            add_area(row, max(min(x.x, x.y), 0.0), max(max(x.x, x.y), 0.0), winding * (span.y - span.x) * (WHOLE_AREA / GRID));
            if ACCURATE && planes.count > 1u {
                add_samples(planes, row, span, fma(slope, f32(row_top - top.y), f32(top.x)), slope, winding);
            }
        }
        if edge_top < row_top + GRID {
            add_left_edge(planes, row, max(edge_top - row_top, 0), select(1, -1, enters));
        }
    }
}

// The words of four neighbouring pixels of a row.
fn four_words(row: u32, column: u32) -> vec4u {
    return vec4u(
        atomicLoad(&accumulators[word_at(row, column)]),
        atomicLoad(&accumulators[word_at(row, column + 1u)]),
        atomicLoad(&accumulators[word_at(row, column + 2u)]),
        atomicLoad(&accumulators[word_at(row, column + 3u)]),
    );
}

// The coverage, of 255, of four pixels from `first` on, once the rows are summed.
fn coverage_at(planes: Planes, first: vec2u, backdrop: i32, even_odd: bool) -> vec4u {
    let row = planes.first_row + first.y - planes.top;
    let area = vec4i(four_words(row, first.x)) + backdrop * WHOLE_AREA;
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
            strays |= four_words(row + plane * planes.height, first.x) - vec4u(lower) * ones;
        }
        let sampled = (strays & vec4u(~ones)) != vec4u();
        if any(sampled) {
            let half = select(0x8000, 0x80, narrow);
            let signs = vec4u(ones * u32(half));
            let outside = vec4u(u32(half - select(clamp(backdrop, 1 - half, half - 1), backdrop & 1, even_odd)) * ones);
            var inside = vec4u();
            for (var plane = 1u; plane < planes.count - select(2u, 1u, narrow); plane++) {
                let differs = (four_words(row + plane * planes.height, first.x) + signs) ^ outside;
                inside += countOneBits(select((((differs & ~signs) + ~signs) | differs) & signs, differs & vec4u(ones), even_odd));
            }
            coverage = select(coverage, (inside * 255u + SAMPLES / 2u) / SAMPLES, sampled);
        }
    }
    return coverage;
}
