// Boxes.

const LARGEST_F32 = 3.4028234e38f;

fn everything() -> Bounds {
    return Bounds(vec2f(-LARGEST_F32), vec2f(LARGEST_F32));
}

fn intersect(a: Bounds, b: Bounds) -> Bounds {
    return Bounds(max(a.min, b.min), min(a.max, b.max));
}
