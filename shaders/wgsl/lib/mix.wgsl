// Every blend mode of Compositing and Blending 1, on premultiplied RGBA8. The arithmetic is the
// same as the CPU back end's, in `mix.rs`. It gives the same bytes, but for a rare level in the
// mixes that divide: dodge, burn, soft light, and the four that do not separate.

// Stands in for a divisor of 0. Any quotient but 0 then passes the limit that it is held to.
const MIX_TINY = 1.0 / 1024.0;

fn levels_of(rgba: u32) -> vec4u {
    return (vec4u(rgba) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u);
}

fn rgba_of(levels: vec4u) -> u32 {
    return levels.r | (levels.g << 8u) | (levels.b << 16u) | (levels.a << 24u);
}

// round(levels share / 255).
fn faded_levels(levels: vec4u, share: u32) -> vec4u {
    return (levels * share + 127u) / 255u;
}

// `source` blended onto `backdrop`, in a mode that `blend.rs` has packed.
fn mix_colors(mode: u32, source: u32, backdrop: u32) -> u32 {
    var s = levels_of(source);
    let b = levels_of(backdrop);
    if (mode & MIX_BITS) != 0u {
        s = vec4u(mixed_levels(mode & MIX_BITS, vec4f(s), vec4f(b)), s.a);
    }
    let of_source = faded_levels(s, compose_factor(mode >> SOURCE_FACTOR, b.a));
    let of_backdrop = faded_levels(b, compose_factor(mode >> BACKDROP_FACTOR, s.a));
    return rgba_of(min(of_source + of_backdrop, vec4u(255u)));
}

fn compose_factor(factor: u32, other_alpha: u32) -> u32 {
    let share = select(0u, other_alpha, (factor & FACTOR_ALPHA) != 0u);
    return select(share, 255u - share, (factor & FACTOR_COMPLEMENT) != 0u);
}

fn mixed_levels(kind: u32, s: vec4f, b: vec4f) -> vec3u {
    var both: vec3f;
    if kind < MIX_HUE {
        both = separable_mix(kind, s.rgb, s.a, b.rgb, b.a);
    } else {
        both = non_separable_mix(kind, s.rgb * b.a, b.rgb * s.a, s.a * b.a);
    }
    return vec3u(clamp((s.rgb * (255.0 - b.a) + both) * (1.0 / 255.0) + 0.5, vec3f(), vec3f(s.a)));
}

// The mix of premultiplied `s` and `b`, times their alphas `sa` and `ba`.
fn separable_mix(kind: u32, s: vec3f, sa: f32, b: vec3f, ba: f32) -> vec3f {
    let source = s * ba;
    let backdrop = b * sa;
    let white = vec3f(sa * ba);
    switch kind {
        case MIX_MULTIPLY: { return s * b; }
        case MIX_SCREEN: { return source + backdrop - s * b; }
        case MIX_OVERLAY, MIX_HARD_LIGHT: {
            let lead = select(s * 2.0 - sa, b * 2.0 - ba, kind == MIX_OVERLAY);
            return select(white - (sa - s) * (ba - b) * 2.0, s * b * 2.0, lead <= vec3f());
        }
        case MIX_DARKEN: { return min(source, backdrop); }
        case MIX_LIGHTEN: { return max(source, backdrop); }
        case MIX_COLOR_DODGE: { return min(white, backdrop * sa / max(sa - s, vec3f(MIX_TINY))); }
        case MIX_COLOR_BURN: { return white - min(white, (white - backdrop) * sa / max(s, vec3f(MIX_TINY))); }
        case MIX_DIFFERENCE: { return abs(source - backdrop); }
        case MIX_EXCLUSION: { return source + backdrop - s * b * 2.0; }
        // Soft light.
        default: {
            let lead = s * 2.0 - sa;
            let c = b / max(ba, 1.0);
            let lifted = select(sqrt(c), ((c * 16.0 - 12.0) * c + 4.0) * c, c <= vec3f(0.25));
            return backdrop + lead * ba * select(lifted - c, c - c * c, lead <= vec3f());
        }
    }
}

// The mix of straight colours that run from 0 to `white`.
fn non_separable_mix(kind: u32, source: vec3f, backdrop: vec3f, white: f32) -> vec3f {
    var color = source;
    var lit_like = backdrop;
    switch kind {
        case MIX_HUE: { color = saturated_like(source, backdrop); }
        case MIX_SATURATION: { color = saturated_like(backdrop, source); }
        case MIX_COLOR: {}
        default: {
            color = backdrop;
            lit_like = source;
        }
    }
    let wanted = mix_luminosity(lit_like);
    let tint = color - mix_luminosity(color);
    // The tint is weakened until it fits between black and white.
    let range = channel_range(tint);
    let fit = min(min(wanted / max(-range.x, MIX_TINY), (white - wanted) / max(range.y, MIX_TINY)), 1.0);
    return wanted + tint * fit;
}

fn mix_luminosity(color: vec3f) -> f32 {
    return color.r * 0.3 + color.g * 0.59 + color.b * 0.11;
}

fn channel_range(color: vec3f) -> vec2f {
    return vec2f(min(min(color.r, color.g), color.b), max(max(color.r, color.g), color.b));
}

fn saturated_like(color: vec3f, model: vec3f) -> vec3f {
    let own = channel_range(color);
    let wanted = channel_range(model);
    return (color - own.x) * ((wanted.y - wanted.x) / max(own.y - own.x, MIX_TINY));
}
