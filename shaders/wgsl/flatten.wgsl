// Flatten: turns each visible segment into lines, and those into pieces within tiles.
//
// It runs twice, as the same pipeline so that both runs agree to the bit: once to count each
// cell's pieces, and once for each window to store them. No line is ever kept.
//
// Work is shared out by output. First a thread sizes each segment; then the workgroup's threads
// take its steps, joins and caps in turn, several threads to one where the lines are long.
//
// Dispatch:  one workgroup per `frame.items_per_group` segments of visible nodes.
// Reads:     shapes and draws.
// Writes:    cells and segments, through the tiler.

import package::cell::{ALONG_PATH, LEFT_SIDE, WINDOW_SHIFT};
import package::curve::{
    curve_of, curve_tangent, curve_vertex, deviation, end_tangent, line_count, load_controls, start_tangent,
};
import package::dispatch::group_index;
import package::frame::{frame, matrix_of, tiles_of};
import package::geometry::{sum_before_tag, tag_at};
import package::heap::read_Style;
import package::stroke::{Corner, Pen, bar_at, cap, emit_corner, join, pen_of, reversed, sweep};
import package::tiler::{IS_CRISP, Tiler, cells, emit, snap, tiler};
import package::workgroup_scan::{thread_sums, workgroup_scan};

const THREADS = FLATTEN_GROUP_SIZE;
alias Sum = vec2u;

// Whether the scene has any.
override STROKES: bool;
// Whether to find only the windings at `frame.probe`.
override PICKING: bool;

// About how many pixels of a line one thread walks.
const PART_LENGTH = 32.0;
const MOST_PARTS = 64.0;

@group(0) @binding(0) var<storage> shapes: array<Shape>;
@group(0) @binding(1) var<storage> draws: array<Draw>;

// A segment. `tags` has its tag, and above that the next one.
struct Item { node: u32, tags: u32, first_point: u32, steps: u32, parts: u32 }

var<workgroup> items: array<Item, THREADS>;

fn node_of(item: u32) -> u32 {
    var low = 0u;
    for (var span = frame.nodes; span > 1u; span -= span / 2u) {
        low += select(0u, span / 2u, draws[low + span / 2u].items <= item);
    }
    return low;
}

fn window_of(cell: u32) -> u32 {
    return atomicLoad(&cells[2u * cell]) >> WINDOW_SHIFT;
}

// Leaves `parts` at 0 if the segment has no bearing on this run.
fn size_item(index: u32) -> Item {
    var item = Item(node_of(index), 0u, 0u, 1u, 0u);
    let draw = draws[item.node];
    if frame.window != NONE && frame.windows > 1u {
        if window_of(draw.cells) > frame.window || window_of(draws[item.node + 1u].cells - 1u) < frame.window {
            return item;
        }
    }
    let shape = shapes[item.node];
    let tag_index = shape.first_tag + index - draw.items;
    item.tags = tag_at(tag_index);
    item.first_point = shape.point_base + sum_before_tag(tag_index).points;
    let degree = item.tags & DEGREE;
    let controls = load_controls(item.first_point, degree);
    let linear = matrix_of(shape.linear);
    let a = linear * controls.p0;
    let b = linear * controls.p1;
    let c = linear * controls.p2;
    let d = linear * controls.p3;
    var radius = 0.0;
    var reach = 1.0;
    var straying = deviation(curve_of(controls, degree), linear);
    if STROKES && shape.style != NONE {
        if (item.tags & (DEGREE | CLOSING_TANGENT)) == CLOSING_TANGENT {
            return item;
        }
        item.tags |= tag_at(tag_index + u32((item.tags & SUBPATH_END) == 0u)) << 8u;
        let pen = pen_of(read_Style(shape.style), shape.linear);
        radius = pen.style.radius * pen.scale;
        reach += radius * max(1.5, select(1.0, pen.style.miter_limit + 1.0, pen.style.join >= POINTED));
        straying = deviation(curve_of(controls, degree), mat2x2f(pen.scale, 0.0, 0.0, pen.scale));
        straying *= select(1.0, 2.0, radius > THIN_STROKE);
    }
    let low = min(min(a, b), min(c, d)) + shape.offset;
    let high = max(max(a, b), max(c, d)) + shape.offset;
    let tiles = tiles_of(draw);
    let box_low = vec2f(tiles.min * i32(TILE));
    let box_high = vec2f(tiles.max * i32(TILE));
    let outside = (high + reach < box_low) | (low - reach > box_high);
    if outside.y {
        return item;
    }
    // Beside the box, a curve winds as its chord does.
    if degree != LINE && !outside.x {
        item.steps = line_count(straying);
    }
    let size = min((high - low) / f32(item.steps) + radius, box_high - box_low);
    // The root is about a quarter of the lines in a round cap.
    item.parts = u32(min(max(max(size.x, size.y) / PART_LENGTH + 1.0, sqrt(radius)), MOST_PARTS));
    return item;
}

// The steps of its body, and for a stroke its join or end cap, and any start cap.
fn piece_count(item: Item) -> u32 {
    return item.steps + u32(item.tags > 0xffu) + u32((item.tags & START_CAP) != 0u);
}

fn corner_of(item: Item, pen: Pen, at_start: bool) -> Corner {
    let degree = item.tags & DEGREE;
    let controls = load_controls(item.first_point, degree);
    let heading = select(end_tangent(controls), start_tangent(controls), at_start);
    let bar = bar_at(pen, select(controls.p3, controls.p0, at_start), heading);
    if at_start {
        return cap(pen, pen.style.start_cap, reversed(bar));
    }
    if (item.tags & SUBPATH_END) != 0u {
        return cap(pen, pen.style.end_cap, bar);
    }
    let next = item.tags >> 8u;
    let onward = start_tangent(load_controls(item.first_point + degree, next & DEGREE));
    let both_lines = degree == LINE && (next & DEGREE) == LINE && (next & START_CAP) == 0u;
    let shorter_leg = select(0.0, min(dot(heading, heading), dot(onward, onward)), both_lines);
    return join(pen, bar, bar_at(pen, controls.p3, onward), shorter_leg);
}

fn emit_piece(item: Item, piece: u32, part: u32) {
    let shape = shapes[item.node];
    let draw = draws[item.node];
    let scale = f32(GRID);
    let marks = select(0u, IS_CRISP, (draw.flags & CRISP) != 0u);
    let notes_traits = frame.window == NONE && (draw.flags & SIMPLE_IN_PLACES) != 0u;
    tiler = Tiler(matrix_of(shape.linear) * scale, shape.offset * scale, tiles_of(draw), draw.cells, i32(part), i32(item.parts), notes_traits, marks);
    let stroked = STROKES && shape.style != NONE;
    var pen = Pen();
    if stroked {
        pen = pen_of(read_Style(shape.style), shape.linear);
        if piece >= item.steps {
            emit_corner(corner_of(item, pen, piece > item.steps));
            return;
        }
    }
    let degree = item.tags & DEGREE;
    let controls = load_controls(item.first_point, degree);
    let curve = curve_of(controls, degree);
    let start = curve_vertex(controls, curve, piece, item.steps);
    let end = curve_vertex(controls, curve, piece + 1u, item.steps);
    if stroked {
        let near = bar_at(pen, start, curve_tangent(controls, curve, piece, item.steps));
        let far = bar_at(pen, end, curve_tangent(controls, curve, piece + 1u, item.steps));
        sweep(pen, near, far, degree == LINE || (item.tags & GENTLE) != 0u);
    } else {
        emit(snap(start), snap(end), LEFT_SIDE | ALONG_PATH);
    }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let first = group_index(id) * frame.items_per_group;
    let total = draws[frame.nodes].items;
    if first >= total || (frame.window != NONE && frame.window > window_of(frame.cell_bound - 1u)) {
        return;
    }
    var own = Item();
    if local < frame.items_per_group && first + local < total {
        own = size_item(first + local);
    }
    items[local] = own;
    let scanned = workgroup_scan(local, vec2u(piece_count(own) * own.parts, 0u));
    thread_sums[local] = scanned.before;
    workgroupBarrier();
    for (var task = local; task < scanned.total.x; task += THREADS) {
        var index = 0u;
        for (var span = THREADS / 2u; span > 0u; span /= 2u) {
            index += select(0u, span, thread_sums[index + span].x <= task);
        }
        let item = items[index];
        let within = task - thread_sums[index].x;
        emit_piece(item, within / item.parts, within % item.parts);
    }
}
