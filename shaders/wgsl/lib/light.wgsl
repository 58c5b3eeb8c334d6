// Between premultiplied sRGB, which inkfold blends, and the premultiplied linear light of sRGB-typed
// and float textures.

fn to_linear_light(color: vec4f) -> vec4f {
    let straight = color.rgb / max(color.a, 1e-6);
    let curved = pow((straight + 0.055) / 1.055, vec3f(2.4));
    return vec4f(select(curved, straight / 12.92, straight <= vec3f(0.04045)) * color.a, color.a);
}

fn from_linear_light(color: vec4f) -> vec4f {
    let straight = saturate(color.rgb / max(color.a, 1e-6));
    let curved = 1.055 * pow(straight, vec3f(1.0 / 2.4)) - 0.055;
    return vec4f(select(curved, straight * 12.92, straight <= vec3f(0.0031308)) * color.a, color.a);
}
