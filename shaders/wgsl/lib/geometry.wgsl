// Reads tags and points through the tag scan's results.

import package::tag_sum::{add_sums, sum_of_group, tags};

@group(0) @binding(25) var<storage> tag_prefixes: array<TagSum>;
@group(0) @binding(26) var<storage> points: array<vec2f>;

fn tag_at(index: u32) -> u32 {
    return (tags[index / 16u][index / 4u % 4u] >> (index % 4u * 8u)) & 0xffu;
}

fn sum_before_tag(index: u32) -> TagSum {
    let group = index / TAGS_PER_PREFIX;
    return add_sums(tag_prefixes[group], sum_of_group(group, index % TAGS_PER_PREFIX));
}

fn cross2(a: vec2f, b: vec2f) -> f32 {
    return a.x * b.y - a.y * b.x;
}
