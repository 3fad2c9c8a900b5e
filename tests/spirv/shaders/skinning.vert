#version 450
// Matrices built from vectors, swizzles and homogeneous points.
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 weights;
layout(location = 2) in ivec4 joints;
layout(location = 3) in vec4 tangent;
layout(location = 0) out vec3 normal;
layout(location = 1) out vec4 shuffled;
layout(binding = 0) uniform Pose { mat4 bones[32]; vec4 rows[4]; } pose;

mat4 from_rows(vec4 a, vec4 b, vec4 c, vec4 d) {
    return mat4(a.x, b.x, c.x, d.x, a.y, b.y, c.y, d.y, a.z, b.z, c.z, d.z, a.w, b.w, c.w, d.w);
}

void main() {
    mat4 skin = mat4(0.0);
    for (int i = 0; i < 4; i++) {
        skin += (weights * 0.5)[i] * pose.bones[joints[i]];
    }
    mat4 view = from_rows(pose.rows[0], pose.rows[1], pose.rows[2], pose.rows[3]);
    normal = mat3(skin) * tangent.xyz;
    shuffled = vec4(tangent.zy, weights.wx).wzyx;
    gl_Position = view * vec4((skin * vec4(position, 1.0)).xyz, 1.0);
}
