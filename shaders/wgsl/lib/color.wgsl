// Four premultiplied RGBA8 colours, with each channel in 16 bits of its own.
// The arithmetic is exact, and the same as the CPU back end's.

struct Colors { red_blue: vec4u, green_alpha: vec4u }

const CHANNELS = vec4u(0x00ff00ffu);

fn unpack_colors(rgba: vec4u) -> Colors {
    return Colors(rgba & CHANNELS, (rgba >> vec4u(8u)) & CHANNELS);
}

fn pack_colors(colors: Colors) -> vec4u {
    return colors.red_blue | (colors.green_alpha << vec4u(8u));
}

// round(a b / 255), for each half of `a`.
fn product(a: vec4u, b: vec4u) -> vec4u {
    let wide = a * b + 0x00800080u;
    return ((wide + ((wide >> vec4u(8u)) & CHANNELS)) >> vec4u(8u)) & CHANNELS;
}

fn faded(colors: Colors, share: vec4u) -> Colors {
    return Colors(product(colors.red_blue, share), product(colors.green_alpha, share));
}

fn over(source: Colors, backdrop: Colors) -> Colors {
    let left = faded(backdrop, 255u - (source.green_alpha >> vec4u(16u)));
    return Colors(source.red_blue + left.red_blue, source.green_alpha + left.green_alpha);
}
