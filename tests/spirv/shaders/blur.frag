#version 320 es
// Relaxed precision nearly everywhere, non-uniform indices, precise arithmetic and images in loops.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_nonuniform_qualifier : require
precision mediump float;
layout(location = 0) in highp vec2 uv;
layout(location = 1) flat in ivec2 material;
layout(location = 0) out vec4 color;
layout(binding = 0) uniform sampler2D images[4];
layout(constant_id = 0) const int CHANNEL = 2;

void main() {
    vec4 sum = vec4(0.0);
    precise highp float weight = 0.0;
    [[unroll]] for (int y = -1; y <= 1; y++) {
        [[dont_unroll]] for (int x = 0; x < 3; x++) {
            vec4 texel = textureOffset(images[nonuniformEXT(material.yx.y)], uv + vec2(x, y), ivec2(1, 0));
            sum += vec4(texel.bgr, 1.0);
            weight += texel[CHANNEL] * texel.a;
        }
    }
    for (int i = 0; i < 3; i++) {
        if (sum[i] < 0.0) discard;
        sum[i] /= weight;
    }
    color = vec4(vec3(sum.rg, sum.b), uv.x);
}
