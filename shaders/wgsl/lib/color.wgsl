// Premultiplied RGBA8, with each channel in 16 bits of its own: red and blue, then green and alpha.
// The arithmetic is exact, and the same as the CPU back end's.

alias Color = vec2u;

const CHANNELS = vec2u(0x00ff00ffu);

fn unpack_color(rgba: u32) -> Color {
    return vec2u(rgba, rgba >> 8u) & CHANNELS;
}

fn pack_color(color: Color) -> u32 {
    return color.x | (color.y << 8u);
}

// round(a b / 255)
fn product(a: u32, b: u32) -> u32 {
    return ((a * b + 128u) * 257u) >> 16u;
}

fn faded(color: Color, share: u32) -> Color {
    let wide = color * share + 0x00800080u;
    return ((wide + ((wide >> vec2u(8u)) & CHANNELS)) >> vec2u(8u)) & CHANNELS;
}

fn over(source: Color, backdrop: Color) -> Color {
    return source + faded(backdrop, 255u - (source.y >> 16u));
}
