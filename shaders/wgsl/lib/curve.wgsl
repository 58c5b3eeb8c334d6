// The subdivision formula, whose method `flatten.rs` of the encoding sets down.

import package::frame::pinned;
import package::geometry::points;

// A line's handles are its ends, and a quadratic's are both its control point.
struct Controls { p0: vec2f, p1: vec2f, p2: vec2f, p3: vec2f }

// start + a t + b t² + c t³
struct Curve { start: vec2f, a: vec2f, b: vec2f, c: vec2f }

fn load_controls(first: u32, degree: u32) -> Controls {
    let handle = u32(degree != LINE);
    return Controls(points[first], points[first + handle], points[first + degree - handle], points[first + degree]);
}

// The first of the ways from a curve's end to its other control points that gives a direction.
fn lead(a: vec2f, b: vec2f, c: vec2f) -> vec2f {
    let sizes = abs(vec3f(a.x, b.x, c.x)) + abs(vec3f(a.y, b.y, c.y));
    let shortest = pinned(sizes.yy + sizes.zz).x * SHORTEST_HANDLE;
    return pinned(select(select(c, b, sizes.y > shortest), a, sizes.x > shortest));
}

fn start_tangent(p: Controls) -> vec2f {
    return lead(pinned(p.p1 - p.p0), pinned(p.p2 - p.p0), pinned(p.p3 - p.p0));
}

fn end_tangent(p: Controls) -> vec2f {
    return lead(pinned(p.p3 - p.p2), pinned(p.p3 - p.p1), pinned(p.p3 - p.p0));
}

fn curve_of(p: Controls, degree: u32) -> Curve {
    let first = p.p1 - p.p0;
    let middle = p.p2 - p.p1;
    let last = p.p3 - p.p2;
    if degree == QUAD {
        return Curve(p.p0, pinned(2.0 * first), pinned(last - first), vec2f());
    }
    return Curve(p.p0, pinned(3.0 * first), pinned(3.0 * (middle - first)), pinned((last - middle) - (middle - first)));
}

// A bound on the curve's distance from its chord, under `linear`.
fn deviation(curve: Curve, linear: mat2x2f) -> f32 {
    return 0.25 * max(length(linear * curve.b), length(linear * (curve.b + 3.0 * curve.c)));
}

fn line_count(pixels: f32) -> u32 {
    return select(1u, max(u32(sqrt(pixels / TOLERANCE)) + 1u, 2u), pixels > CHORD_TOLERANCE);
}

// The parameter at vertex `index` of `count`, and the step between vertices.
fn parameter(index: u32, count: u32) -> vec2f {
    return pinned(vec2f(f32(index), 1.0) * pinned(vec2f(1.0 / f32(count))));
}

fn curve_vertex(p: Controls, curve: Curve, index: u32, count: u32) -> vec2f {
    if index == 0u || index == count {
        return select(p.p3, p.p0, index == 0u);
    }
    let at = parameter(index, count);
    let on_curve = fma(fma(fma(curve.c, at.xx, curve.b), at.xx, curve.a), at.xx, curve.start);
    let factors = pinned(vec2f(3.0 * at.x, -at.y * at.y / max(fma(at.y, -6.0, 6.0), 4.0)));
    return pinned(fma(fma(curve.c, factors.xx, curve.b), factors.yy, on_curve));
}

fn curve_tangent(p: Controls, curve: Curve, index: u32, count: u32) -> vec2f {
    if index == 0u || index == count {
        return select(end_tangent(p), start_tangent(p), index == 0u);
    }
    let t = parameter(index, count).xx;
    return pinned(fma(fma(curve.c, pinned(3.0 * t), 2.0 * curve.b), t, curve.a));
}
