// Dispatches wider than DISPATCH_WIDTH go on in further rows; the last row may overshoot.

fn group_index(id: vec3u) -> u32 {
    return id.y * DISPATCH_WIDTH + id.x;
}

fn div_ceil(count: u32, size: u32) -> u32 {
    return count / size + u32(count % size != 0u);
}
