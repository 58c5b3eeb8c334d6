// A gradient's colour at four pixels.

import package::color::Colors;
import package::frame::matrix_of;
import package::heap::{load_Interval, read_Gradient};

struct Solved { t: vec4f, defined: vec4<bool> }

// The greatest `t` whose circle passes through each point.
fn radial(x: vec4f, y: vec4f, geometry: vec4f) -> Solved {
    let axis = geometry.xy;
    let radius = geometry.z;
    let growth = geometry.w;
    let zero = vec4f();
    if all(axis == vec2f()) {
        // The space is scaled so that the growth is ±1.
        return Solved((sqrt(x * x + y * y) - radius) * growth, vec4(true));
    }
    // a t² − 2 b t + c = 0, solved in the form that stays precise as `a` nears zero.
    let a = dot(axis, axis) - growth * growth;
    let b = x * axis.x + y * axis.y + radius * growth;
    let c = x * x + y * y - radius * radius;
    let discriminant = b * b - a * c;
    let root = sqrt(max(discriminant, zero));
    let q = b + select(-root, root, b >= zero);
    let near = select(c / q, zero, q == zero);
    let far = select(q / a, near, abs(a) < 1e-6);
    let greater = max(near, far);
    let t = select(min(near, far), greater, radius + greater * growth >= zero);
    // Circles that nest pass through every point, whatever the rounding says.
    return Solved(t, vec4(a < -1e-6) | ((discriminant >= zero) & (radius + t * growth >= zero)));
}

fn level(values: vec4f) -> vec4u {
    return vec4u(values * 255.0 + 0.5);
}

fn colors_in(interval: Interval, t: vec4f) -> Colors {
    let along = t - interval.start;
    let alpha = saturate(interval.color.a + interval.slope.a * along);
    let weight = select(vec4f(1.0), alpha, interval.straight == 1u);
    let red = level(min(saturate(interval.color.r + interval.slope.r * along) * weight, alpha));
    let green = level(min(saturate(interval.color.g + interval.slope.g * along) * weight, alpha));
    let blue = level(min(saturate(interval.color.b + interval.slope.b * along) * weight, alpha));
    return Colors(red | (blue << vec4u(16u)), green | (level(alpha) << vec4u(16u)));
}

// For the pixel whose centre is `centre`, and the three to its right.
fn gradient_colors(brush: Brush, centre: vec2f) -> Colors {
    let gradient = read_Gradient(brush.gradient);
    let first = matrix_of(brush.linear) * (centre - brush.origin);
    let x = first.x + brush.linear.x.x * vec4f(0.0, 1.0, 2.0, 3.0);
    let y = first.y + brush.linear.x.y * vec4f(0.0, 1.0, 2.0, 3.0);
    var solved = Solved(x, vec4(true));
    if gradient.shape == RADIAL {
        solved = radial(x, y, gradient.geometry);
    } else if gradient.shape == SWEEP {
        let angle = select(atan2(y, x), sign(y) * radians(90.0), x == vec4f());
        solved.t = (select(angle, angle + radians(360.0), angle < vec4f()) - gradient.geometry.x) * gradient.geometry.y;
    }
    var t = solved.t;
    switch gradient.extend {
        case REPEAT: { t = fract(t); }
        case REFLECT: { t = abs(t - 2.0 * floor(0.5 * t + 0.5)); }
        default: { t = clamp(t, vec4f(-1.0), vec4f(1.0)); }
    }
    // Each turn serves the pixels in the last interval that any has yet to get; mostly, all four.
    var colors = Colors();
    var waiting = solved.defined;
    for (var turn = 0u; turn < 4u && any(waiting); turn++) {
        let pending = select(vec4f(-1.0), t, waiting);
        let greatest = max(max(pending.x, pending.y), max(pending.z, pending.w));
        var index = 0u;
        for (var span = gradient.interval_count; span > 1u; span -= span / 2u) {
            index += select(0u, span / 2u, load_Interval(brush.intervals, index + span / 2u).start <= greatest);
        }
        let interval = load_Interval(brush.intervals, index);
        let served = waiting & (t >= vec4f(interval.start));
        let own = colors_in(interval, t);
        colors = Colors(select(colors.red_blue, own.red_blue, served), select(colors.green_alpha, own.green_alpha, served));
        waiting &= !served;
    }
    return colors;
}
