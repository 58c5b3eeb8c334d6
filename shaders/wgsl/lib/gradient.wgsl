// A gradient's colour at a pixel.

import package::frame::matrix_of;
import package::heap::{load_Interval, read_Gradient};

// The greatest `t` whose circle passes through `point`, and whether there is one.
fn radial(point: vec2f, geometry: vec4f) -> vec2f {
    let axis = geometry.xy;
    let radius = geometry.z;
    let growth = geometry.w;
    // a t² − 2 b t + c = 0, solved in the form that stays precise as `a` nears zero.
    let a = dot(axis, axis) - growth * growth;
    let b = dot(point, axis) + radius * growth;
    let c = dot(point, point) - radius * radius;
    let discriminant = b * b - a * c;
    let q = b + select(-1.0, 1.0, b >= 0.0) * sqrt(max(discriminant, 0.0));
    let near = select(c / q, 0.0, q == 0.0);
    let far = select(q / a, near, abs(a) < 1e-6);
    let greater = max(near, far);
    let t = select(min(near, far), greater, radius + greater * growth >= 0.0);
    // Circles that nest pass through every point, whatever the rounding says.
    return vec2f(t, f32(a < -1e-6 || (discriminant >= 0.0 && radius + t * growth >= 0.0)));
}

// Premultiplied RGBA8.
fn gradient_color(brush: Brush, centre: vec2f) -> u32 {
    let gradient = read_Gradient(brush.gradient);
    let point = matrix_of(brush.linear) * centre + brush.offset;
    var t = point.x;
    if gradient.shape == RADIAL {
        let solved = radial(point, gradient.geometry);
        if solved.y == 0.0 {
            return 0u;
        }
        t = solved.x;
    } else if gradient.shape == SWEEP {
        let angle = select(atan2(point.y, point.x), sign(point.y) * radians(90.0), point.x == 0.0);
        t = (angle + select(0.0, radians(360.0), angle < 0.0) - gradient.geometry.x) * gradient.geometry.y;
    }
    switch gradient.extend {
        case REPEAT: { t = fract(t); }
        case REFLECT: { t = abs(t - 2.0 * floor(0.5 * t + 0.5)); }
        default: { t = clamp(t, -1.0, 1.0); }
    }
    var index = 0u;
    for (var span = gradient.interval_count; span > 1u; span -= span / 2u) {
        index += select(0u, span / 2u, load_Interval(brush.intervals, index + span / 2u).start <= t);
    }
    let interval = load_Interval(brush.intervals, index);
    let color = saturate(interval.color + interval.slope * (t - interval.start));
    let rgb = select(min(color.rgb, color.aaa), color.rgb * color.a, interval.straight == 1u);
    let bytes = vec4u(vec4f(rgb, color.a) * 255.0 + 0.5) << vec4u(0u, 8u, 16u, 24u);
    return bytes.r | bytes.g | bytes.b | bytes.a;
}
