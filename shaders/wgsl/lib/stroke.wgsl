// The stroke construction, whose method `stroke.rs` of the encoding sets down.
//
// Each function emits from one place in a loop, which keeps the inlined shader small.

import package::cell::{ALONG_PATH, LEFT_SIDE, RIGHT_SIDE, TANGLED};
import package::frame::pinned;
import package::geometry::cross2;
import package::tiler::{emit, snap, tiler};

struct Pen {
    style: Style,
    // The most that the transform to pixels stretches any vector.
    scale: f32,
    steps_per_radian: f32,
}

// The bar at one place on the path; `normal` leads from its centre to its left end.
struct Bar { centre: vec2f, normal: vec2f }

fn pen_of(style: Style, linear: Linear) -> Pen {
    let scale = 0.5 * (length(linear.x + vec2f(linear.y.y, -linear.y.x)) + length(linear.x - vec2f(linear.y.y, -linear.y.x)));
    return Pen(style, scale, max(sqrt(style.radius * scale / (8.0 * ARC_TOLERANCE)), MIN_ARC_STEPS));
}

fn bar_at(pen: Pen, centre: vec2f, tangent: vec2f) -> Bar {
    let squared = fma(tangent.x, tangent.x, pinned(tangent * tangent).y);
    let stretch = pinned(vec2f(pen.style.radius * inverseSqrt(squared)));
    // Below this the square has lost its bits, and the direction is noise anyway.
    return Bar(centre, pinned(select(vec2f(0.0, pen.style.radius), vec2f(-tangent.y, tangent.x) * stretch, squared > 1e-36)));
}

fn reversed(bar: Bar) -> Bar { return Bar(bar.centre, -bar.normal); }
fn left_end(bar: Bar) -> vec2i { return snap(bar.centre + bar.normal); }
fn right_end(bar: Bar) -> vec2i { return snap(bar.centre - bar.normal); }

fn rotated(vector: vec2f, angle: f32) -> vec2f {
    let turn = pinned(vec2f(cos(angle), sin(angle)));
    return pinned(fma(vector, turn.xx, pinned(vec2f(-vector.y, vector.x) * turn.y)));
}

// `atan2` is not defined everywhere on the y axis.
fn angle_between(a: vec2f, b: vec2f) -> f32 {
    let along = dot(a, b);
    return select(atan2(cross2(a, b), along), sign(cross2(a, b)) * radians(90.0), along == 0.0);
}

fn arc_steps(pen: Pen, angle: f32) -> u32 {
    return u32(abs(angle) * pen.steps_per_radian) + 1u;
}

// Sweeps the bar through one step of a segment. Unless `gentle`, it may turn by any angle.
fn sweep(pen: Pen, start: Bar, end: Bar, gentle: bool) {
    var angle = 0.0;
    if !gentle {
        angle = angle_between(start.normal, end.normal);
    }
    let steps = arc_steps(pen, angle);
    var near = start;
    var near_left = left_end(start);
    var near_right = right_end(start);
    for (var index = 1u; index <= steps; index++) {
        var far = end;
        if index < steps {
            let share = f32(index) / f32(steps);
            far = Bar(mix(start.centre, end.centre, share), rotated(start.normal, angle * share));
        }
        let far_left = left_end(far);
        let far_right = right_end(far);
        let travel = far.centre - near.centre;
        let spin = far.normal - near.normal;
        let advance = vec2f(cross2(travel + spin, near.normal + far.normal), cross2(travel - spin, near.normal + far.normal));
        let forward = vec2(gentle || advance.x >= 0.0, gentle || advance.y >= 0.0);
        var left_apex = near_right;
        var right_apex = far_left;
        if forward.x != forward.y {
            let ahead = cross2(travel, far.normal);
            let turn = cross2(near.normal, far.normal);
            let along = select(sign(advance.y - advance.x), ahead / turn, abs(ahead) < abs(turn));
            left_apex = snap(near.centre + near.normal * along);
            right_apex = left_apex;
        }
        // Lines 0 and 1 are the sides; 2 to 5 complete their triangles; 6 and 7 close off the neighbours.
        for (var line = 0u; line < select(8u, 2u, all(forward)); line++) {
            let on_right = line % 2u == 1u;
            var a = select(near_left, far_right, on_right);
            var b = select(far_left, near_right, on_right);
            let apex = select(left_apex, right_apex, on_right);
            switch line / 2u {
                case 1u: { a = b; b = apex; }
                case 2u: { b = a; a = apex; }
                case 3u: { b = select(near_right, far_left, on_right); }
                default: {}
            }
            let flip = line < 6u && !select(forward.x, forward.y, on_right);
            let role = select(TANGLED, select(LEFT_SIDE, RIGHT_SIDE, on_right) | ALONG_PATH, all(forward));
            emit(select(a, b, flip), select(b, a, flip), role);
        }
        near = far;
        near_left = far_left;
        near_right = far_right;
    }
}

// A join or cap. Its outer edge leads from the left end of `start` to that of `end`.
struct Corner {
    start: Bar,
    end: Bar,
    outer_lines: u32,
    // The angle of each step of an arc, or else 0 and the vertices between the ends.
    step: f32,
    first: vec2f,
    second: vec2f,
    // None for a cap; two where the inner edge goes by way of the centre.
    inner_lines: u32,
    is_smooth: bool,
}

fn rounded(pen: Pen, flat: Corner, angle: f32) -> Corner {
    var corner = flat;
    corner.outer_lines = arc_steps(pen, angle);
    corner.step = angle / f32(corner.outer_lines);
    return corner;
}

fn cap(pen: Pen, kind: u32, bar: Bar) -> Corner {
    let front = vec2f(bar.normal.y, -bar.normal.x);
    let corner = Corner(bar, reversed(bar), select(1u, 3u, kind == POINTED), 0.0, front + bar.normal, front - bar.normal, 0u, false);
    if kind == ROUND {
        return rounded(pen, corner, radians(180.0));
    }
    return corner;
}

// `shorter_leg` is the squared length of the shorter segment, or zero if either is a curve.
fn join(pen: Pen, incoming: Bar, outgoing: Bar, shorter_leg: f32) -> Corner {
    var corner = Corner(incoming, outgoing, 1u, 0.0, vec2f(), vec2f(), 1u, false);
    if distance(incoming.normal, outgoing.normal) * pen.scale < SMOOTH_JOIN {
        corner.is_smooth = true;
        return corner;
    }
    if cross2(incoming.normal, outgoing.normal) > 0.0 {
        corner.start = reversed(outgoing);
        corner.end = reversed(incoming);
    }
    let square = pen.style.radius * pen.style.radius;
    let cosine = dot(incoming.normal, outgoing.normal) / square;
    let overlap = square * select(1.0, 1.0 - cosine * cosine, cosine > 0.0);
    corner.inner_lines = select(2u, 1u, shorter_leg > 4.0 * overlap);
    if pen.style.join == ROUND {
        return rounded(pen, corner, abs(angle_between(incoming.normal, outgoing.normal)));
    }
    let within_limit = pen.style.miter_limit * pen.style.miter_limit * (1.0 + cosine) >= 2.0;
    if pen.style.join >= POINTED && within_limit {
        corner.outer_lines = 2u;
        corner.first = (corner.start.normal + corner.end.normal) / (1.0 + cosine);
    } else if pen.style.join == CLIPPED {
        let onward = (pen.style.miter_limit - sqrt(max(1.0 + cosine, 0.0) * 0.5)) * inverseSqrt(max((1.0 - cosine) * 0.5, 1e-4));
        corner.outer_lines = 3u;
        corner.first = corner.start.normal + vec2f(corner.start.normal.y, -corner.start.normal.x) * onward;
        corner.second = corner.end.normal - vec2f(corner.end.normal.y, -corner.end.normal.x) * onward;
    }
    return corner;
}

// The end of the corner's line number `line`, from 1; for 0, its start.
fn corner_vertex(corner: Corner, line: u32) -> vec2i {
    var spoke = select(corner.second, corner.first, line == 1u);
    if line > corner.outer_lines {
        spoke = select(vec2f(), -corner.start.normal, line == corner.outer_lines + corner.inner_lines);
    } else if line == 0u || line == corner.outer_lines {
        spoke = select(corner.end.normal, corner.start.normal, line == 0u);
    } else if corner.step != 0.0 {
        let stretch = pinned(vec2f(fma(corner.step, pinned(vec2f(corner.step / 12.0)).x, 1.0)));
        spoke = rotated(corner.start.normal, pinned(vec2f(-corner.step * f32(line))).x) * stretch;
    }
    return snap(corner.start.centre + pinned(spoke));
}

fn emit_corner(corner: Corner) {
    // An arc's lines are many and short, so its threads share out the lines and not their tiles.
    var turns = vec2u(0u, 1u);
    if corner.outer_lines > 3u {
        turns = vec2u(vec2i(tiler.part, tiler.parts));
        tiler.part = 0;
        tiler.parts = 1;
    }
    for (var line = turns.x; line < corner.outer_lines + corner.inner_lines; line += turns.y) {
        let start = select(corner_vertex(corner, line), right_end(corner.end), line == corner.outer_lines);
        let role = select(TANGLED, select(RIGHT_SIDE, LEFT_SIDE, line == 0u), corner.is_smooth);
        emit(start, corner_vertex(corner, line + 1u), role);
    }
}
