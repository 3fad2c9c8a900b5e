#version 450
// Every way out of a loop, and types that may only be stored.
#extension GL_EXT_control_flow_attributes : require
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(local_size_x_id = 0) in;
layout(binding = 0) buffer Data { vec4 values[8]; f16vec4 halves[8]; u8vec4 bytes[8]; int found; } data;

int first_above(vec4 lanes, float limit) {
    for (int i = 0; i < 4; i++) {
        if (lanes[i] > limit) return i;
    }
    return -1;
}

void main() {
    uint at = gl_GlobalInvocationID.x % gl_WorkGroupSize.x;
    vec4 lanes = data.values[at] + vec4(data.halves[at]).wzyx + vec4(uvec4(data.bytes[at]));
    float total = 0.0;
    int i = 0;
    for (; i < 4; i++) {
        if (lanes[i] < 0.0) continue;
        if (lanes[i] > 9.0) break;
        total += lanes[i];
    }
    [[unroll]] for (uint bit = 1u; bit < 16u; bit <<= 1) {
        switch (at & bit) {
        case 1u: continue;
        case 2u: total *= 2.0;
        default: total += 1.0;
        }
        total -= lanes.x;
    }
    int j = 3;
    do {
        lanes[j] = total + lanes[3 - j];
    } while (--j >= 0);
    data.halves[at] = f16vec4(vec4(lanes.xy, lanes.zw));
    data.found = first_above(lanes, total) + i;
}
