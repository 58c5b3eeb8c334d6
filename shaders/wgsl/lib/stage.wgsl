// What every public stage binds: its parameters, and a count that may come from an earlier pass.

@group(0) @binding(20) var<uniform> params: StageParams;
@group(0) @binding(21) var<storage> counts: array<u32>;

fn element_count() -> u32 {
    return min(counts[params.count_at], params.max_count);
}
