// Intake: copies some of a caller's texture into the texels, averaged down as an image would be.
//
// Dispatch:  a thread per texel.

import package::dispatch::group_index;
import package::light::from_linear_light;

// Along each side of a texel. Beyond this many pixels, it takes an even spread of them.
const MOST_TAPS = 32u;

@group(0) @binding(0) var<uniform> job: Intake;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var<storage, read_write> texels: array<u32>;

@compute @workgroup_size(GROUP_SIZE)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) local: u32) {
    let index = group_index(id) * GROUP_SIZE + local;
    if index >= job.size.x * job.size.y {
        return;
    }
    let texel = vec2f(job.first + vec2u(index % job.size.x, index / job.size.x));
    let taps = min(vec2u(ceil(job.span)), vec2u(MOST_TAPS));
    var sum = vec4f();
    for (var tap = 0u; tap < taps.x * taps.y; tap++) {
        let within = (vec2f(vec2u(tap % taps.x, tap / taps.x)) + 0.5) / vec2f(taps);
        var color = saturate(textureLoad(picture, vec2u((texel + within) * job.span), 0));
        if job.straight == 1u {
            color = vec4f(color.rgb * color.a, color.a);
        }
        if job.linear_light == 1u {
            color = from_linear_light(color);
        }
        sum += min(color, color.aaaa);
    }
    texels[job.base + index] = pack4x8unorm(sum / f32(taps.x * taps.y));
}
