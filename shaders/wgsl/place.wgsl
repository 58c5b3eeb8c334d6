// Place: puts each node on screen, and in paint order.
//
// Dispatch:  a thread per node, in order of submission.
// Reads:     the resident scene, the tag scan's prefixes, and the order pass's moves.
// Writes:    shapes, clip_nodes and brushes, in paint order.

import package::bounds::{everything, intersect};
import package::dispatch::group_index;
import package::frame::{frame, matrix_of, pinned};
import package::geometry::{cross2, points, sum_before_tag};
import package::heap::{
    heap, last_at_most, load_Gradient, load_Group, load_Linear, load_Node, load_Outline, load_RunRecord, load_Sampler,
    read_PartBases,
};
import package::paint_order::position_of;

@group(0) @binding(1) var<storage, read_write> shapes: array<Shape>;
@group(0) @binding(2) var<storage, read_write> clip_nodes: array<ClipNode>;
@group(0) @binding(3) var<storage, read_write> brushes: array<Brush>;

fn to_pixels(run: RunRecord, origin: Origin) -> vec2f {
    let linear = matrix_of(run.linear);
    let high = pinned(pinned(run.origin.high - frame.anchor.high) + linear * origin.high);
    let low = pinned((run.origin.low - frame.anchor.low) + linear * origin.low);
    return matrix_of(frame.view) * (high + low);
}

fn around(a: vec2f, b: vec2f, c: vec2f, d: vec2f) -> Bounds {
    return Bounds(min(min(a, b), min(c, d)), max(max(a, b), max(c, d)));
}

// The pixels that a group's content can touch.
fn content_box(run: RunRecord, content: Bounds) -> Bounds {
    if any(content.min >= content.max) {
        return Bounds();
    }
    let exponents = bitcast<vec4u>(vec4f(content.min, content.max)) & vec4u(0x7f800000u);
    if any(exponents > vec4u(bitcast<u32>(1e18f))) {
        return everything();
    }
    let box = around(
        to_pixels(run, Origin(content.min, vec2f())),
        to_pixels(run, Origin(vec2f(content.max.x, content.min.y), vec2f())),
        to_pixels(run, Origin(vec2f(content.min.x, content.max.y), vec2f())),
        to_pixels(run, Origin(content.max, vec2f())),
    );
    return Bounds(floor(box.min - BOX_MARGIN), ceil(box.max + BOX_MARGIN));
}

// Whether a closed control polygon turns one way, and once around.
fn is_convex(first: u32, count: u32) -> bool {
    var heading = vec2f();
    var last_x = 0.0;
    var reversals = 0u;
    var turns = vec2(false, false);
    // The first leg comes again at the end.
    for (var index = 0u; index < count; index++) {
        let at = first + select(index, 0u, index == count - 1u);
        let leg = points[at + 1u] - points[at];
        if any(leg != vec2f()) {
            let turn = cross2(heading, leg);
            let straight = dot(heading, leg) * CONVEX_SLACK;
            turns |= vec2(turn > straight, turn < -straight);
            reversals += u32(leg.x * last_x < 0.0);
            last_x = select(last_x, leg.x, leg.x != 0.0);
            heading = leg;
        }
    }
    return !all(turns) && reversals <= 2u;
}

// Fills in the outline, and returns its box. One that reaches past `farthest` pixels is out of sight.
fn place_outline(shape: ptr<function, Shape>, part: PartBases, node: Node, outer: mat2x2f, offset: vec2f, farthest: f32) -> Bounds {
    let outline = load_Outline(part.outlines, node.outline);
    let at_part = sum_before_tag(part.tags);
    let at_outline = sum_before_tag(part.tags + outline.first_tag);
    let transform = sum_before_tag(part.tags + node.marker + 1u).transforms - at_part.transforms - 1u;
    let linear = outer * matrix_of(load_Linear(part.transforms, transform));
    (*shape).linear = Linear(linear[0], linear[1]);
    (*shape).offset = offset;
    (*shape).first_tag = part.tags + outline.first_tag;
    (*shape).tag_count = outline.tag_count;
    (*shape).point_base = part.points - at_part.points;
    (*shape).style = NONE;
    (*shape).flags = ((*shape).flags & ~STROKE) | (node.flags & STROKE);
    if (node.flags & STROKE) != 0u {
        (*shape).style = part.styles + (at_outline.styles - at_part.styles - 1u) * STYLE_WORDS;
    }
    let local = outline.bounds;
    let reach = mat2x2f(abs(linear[0]), abs(linear[1])) * max(-local.min, local.max);
    // Integers also sort out NaN.
    let too_far = any(bitcast<vec2u>(abs(reach)) > bitcast<vec2u>(vec2f(farthest)))
        || any(bitcast<vec2u>(abs(offset)) > bitcast<vec2u>(vec2f(1e9)));
    // The host leaves no room for an outline with no area, whose box would round out to whole pixels.
    let is_empty = outline.tag_count == 0u || any(local.min >= local.max);
    if too_far || (node.flags & ON_HOST) != 0u || is_empty {
        return Bounds();
    }
    let box = around(
        linear * local.min + offset,
        linear * vec2f(local.max.x, local.min.y) + offset,
        linear * vec2f(local.min.x, local.max.y) + offset,
        linear * local.max + offset,
    );
    let upright = (linear[0].y == 0.0 && linear[1].x == 0.0) || (linear[0].x == 0.0 && linear[1].y == 0.0);
    if upright && (node.flags & RECT) != 0u && ((*shape).flags & CRISP) == 0u {
        (*shape).flags |= BOX_ONLY;
        return Bounds(round(box.min * f32(GRID)) / f32(GRID), round(box.max * f32(GRID)) / f32(GRID));
    }
    if ((*shape).flags & CRISP) != 0u {
        (*shape).flags |= CONVEX;
    } else if frame.accurate == 1u && (node.flags & (ONE_SUBPATH | STROKE)) == ONE_SUBPATH {
        let count = sum_before_tag((*shape).first_tag + outline.tag_count).points - at_outline.points;
        if count <= MOST_CONVEX_POINTS && is_convex((*shape).point_base + at_outline.points, count) {
            (*shape).flags |= CONVEX;
        }
    }
    // A long outline is seldom simple anywhere.
    if frame.accurate == 1u && ((*shape).flags & CONVEX) == 0u && outline.tag_count <= 1024u {
        (*shape).flags |= SIMPLE_IN_PLACES;
    }
    let margin = select(0.0, BOX_MARGIN, (node.flags & STROKE) != 0u);
    return Bounds(floor(box.min - margin), ceil(box.max + margin));
}

// `origin` is the gradient's, in pixels.
fn place_brush(part: PartBases, index: u32, outer: mat2x2f, origin: vec2f) -> Brush {
    let gradient = load_Gradient(part.gradients, index);
    let forward = outer * matrix_of(gradient.linear);
    // Scaled first, since the determinant of a huge or tiny matrix leaves the range of a float.
    let sizes = max(abs(forward[0]), abs(forward[1]));
    let unit = forward * (1.0 / max(sizes.x, sizes.y));
    let inverse = mat2x2f(unit[1].y, -unit[0].y, -unit[1].x, unit[0].x) * (1.0 / (determinant(unit) * max(sizes.x, sizes.y)));
    return Brush(
        Linear(inverse[0], inverse[1]),
        origin,
        part.intervals + gradient.first_interval * INTERVAL_WORDS,
        part.gradients + index * GRADIENT_WORDS,
    );
}

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = group_index(id) * GROUP_SIZE + local;
    if index >= frame.nodes {
        return;
    }
    let position = position_of(index);
    let run_index = last_at_most(frame.run_starts, frame.runs, index);
    let run = load_RunRecord(frame.run_records, run_index);
    let part = read_PartBases(run.part);
    let node = load_Node(part.nodes, run.first_node + index - heap[frame.run_starts + run_index]);

    var shape = Shape();
    shape.paint = node.paint;
    shape.flags = node.flags;
    var box = everything();
    if node.outline == NONE {
        shape.flags |= BOX_ONLY;
    } else {
        var source = node;
        var source_part = part;
        var outer = matrix_of(frame.view) * matrix_of(run.linear);
        var offset = to_pixels(run, node.origin);
        // The host prepares every visible path that reaches half as far.
        var farthest = 2.0 * MAX_REACH;
        let prepared = last_at_most(frame.override_nodes, frame.overrides, index);
        let overridden = frame.overrides > 0u && heap[frame.override_nodes + prepared] == index;
        if overridden {
            source_part = read_PartBases(frame.override_part);
            source = load_Node(source_part.nodes, prepared);
            outer = mat2x2f(1.0, 0.0, 0.0, 1.0);
            offset = source.origin.high;
            farthest = 1e9;
        }
        box = place_outline(&shape, source_part, source, outer, offset, farthest);
        if overridden && (source.flags & GRADIENT) != 0u {
            let origin = load_Gradient(source_part.gradients, source.paint).origin.high;
            brushes[position] = place_brush(source_part, source.paint, outer, origin);
        } else if (node.flags & GRADIENT) != 0u {
            let origin = to_pixels(run, load_Gradient(part.gradients, node.paint).origin);
            brushes[position] = place_brush(part, node.paint, matrix_of(frame.view) * matrix_of(run.linear), origin);
        }
    }
    if (node.flags & KIND) != DRAW {
        let group = load_Group(part.groups, node.paint);
        shape.paint = group.blending;
        box = intersect(box, content_box(run, group.content));
    }
    if (node.flags & GRADIENT) != 0u {
        shape.paint = position;
    } else if (node.flags & PICTURE) != 0u {
        // The host lists only those that show.
        shape.paint = last_at_most(frame.sampler_nodes, frame.samplers, index);
        let is_listed = frame.samplers > 0u && heap[frame.sampler_nodes + shape.paint] == index;
        box = intersect(box, load_Sampler(frame.sampler_records, shape.paint).bounds);
        box.max = select(box.min, box.max, is_listed);
    } else if shape.paint == 0u && frame.picking == 0u {
        box = Bounds();
    }
    shapes[position] = shape;
    clip_nodes[position] = ClipNode(box, node.flags & (PUSH | POP), 0u);
}
