#version 460
layout(location = 0) in vec3 normal;
layout(location = 1) in vec3 tint;
layout(location = 0) out vec4 color;
void main() { color = vec4(tint * (0.25 + 0.75 * max(dot(normalize(normal), vec3(0.48, 0.6, 0.64)), 0)), 1); }
