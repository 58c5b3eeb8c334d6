// What every pass of the rasterizer binds.

@group(0) @binding(20) var<uniform> frame: Frame;

// Keeps the compiler from fusing or regrouping arithmetic across this value. Two threads that
// compute one vertex must get the same bits.
fn pinned(value: vec2f) -> vec2f {
    return bitcast<vec2f>(bitcast<vec2u>(value) ^ vec2u(frame.zero));
}

fn matrix_of(linear: Linear) -> mat2x2f {
    return mat2x2f(linear.x, linear.y);
}

// The tiles that a draw's box touches; `max` is exclusive.
struct TileBox { min: vec2i, max: vec2i }

fn tiles_of(draw: Draw) -> TileBox {
    return TileBox(draw.min >> vec2u(TILE_GRID_BITS), ((draw.max - 1) >> vec2u(TILE_GRID_BITS)) + 1);
}
