// The tag monoid, sixteen tags at a time.

@group(0) @binding(24) var<storage> tags: array<vec4u>;

const EACH_BYTE = 0x01010101u;

fn count_tags(words: vec4u, bit: u32) -> u32 {
    return dot(countOneBits(words & vec4u(bit * EACH_BYTE)), vec4u(1u));
}

// The first `count` tags of group `index`, up to all sixteen.
fn sum_of_group(index: u32, count: u32) -> TagSum {
    if count == 0u {
        return TagSum();
    }
    let bytes = vec4u(clamp(vec4i(i32(min(count, TAGS_PER_PREFIX))) - vec4i(0, 4, 8, 12), vec4i(0), vec4i(4)));
    let words = tags[index] & select((vec4u(1u) << (bytes * 8u)) - 1u, vec4u(~0u), bytes == vec4u(4u));
    return TagSum(
        count_tags(words, TRANSFORM),
        count_tags(words, STYLE),
        count_tags(words | (words >> vec4u(1u)), 1u),
        count_tags(words, PATH),
        count_tags(words, 1u | SUBPATH_END) + 2u * count_tags(words, 2u),
    );
}

fn add_sums(a: TagSum, b: TagSum) -> TagSum {
    return TagSum(
        a.transforms + b.transforms, a.styles + b.styles, a.segments + b.segments, a.paths + b.paths,
        a.points + b.points,
    );
}

// Within one partition no count passes 16 bits.
fn pack_sum(sum: TagSum) -> vec4u {
    return vec4u(sum.transforms | (sum.styles << 16u), sum.segments, sum.paths, sum.points);
}

fn unpack_sum(packed: vec4u) -> TagSum {
    return TagSum(packed.x & 0xffffu, packed.x >> 16u, packed.y, packed.z, packed.w);
}

// The tags of group `index` that lie below `count`.
fn sum_below(index: u32, count: u32) -> TagSum {
    return sum_of_group(index, select(0u, count - index * TAGS_PER_PREFIX, index <= count / TAGS_PER_PREFIX));
}
