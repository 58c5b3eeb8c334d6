// Present: draws a finished picture over the viewport of a render pass.
//
// Draw:      three vertices of one instance, whose index is the picture's width above its height.

import package::light::to_linear_light;

override LINEAR_LIGHT: bool;

@group(0) @binding(0) var picture: texture_2d<f32>;

struct Corner { @builtin(position) position: vec4f, @location(0) texel: vec2f }

@vertex
fn cover(@builtin(vertex_index) vertex: u32, @builtin(instance_index) size: u32) -> Corner {
    let share = vec2f(vec2u(vertex & 1u, vertex >> 1u)) * 2.0;
    return Corner(vec4f(share * vec2f(2.0, -2.0) + vec2f(-1.0, 1.0), 0.0, 1.0), share * vec2f(vec2u(size >> 16u, size & 0xffffu)));
}

@fragment
fn shade(corner: Corner) -> @location(0) vec4f {
    let color = textureLoad(picture, vec2i(corner.texel), 0);
    return select(color, to_linear_light(color), LINEAR_LIGHT);
}
