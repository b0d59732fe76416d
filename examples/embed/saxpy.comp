#version 450
layout(local_size_x = 64) in;
layout(push_constant) uniform Parameters { float a; };
layout(binding = 0) readonly buffer X { float x[]; };
layout(binding = 1) buffer Y { float y[]; };

void main() {
  uint i = gl_GlobalInvocationID.x;
  y[i] += a * x[i];
}
