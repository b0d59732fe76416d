#version 450
// A loop waits for a number to reach 1, which it never does from 0.
//   build/lanewise run --timeout 1 examples/check/hang.comp
layout(local_size_x = 64) in;
layout(binding = 0) buffer Data { uint data[]; };

void main() {
  uint steps = 0;
  for (uint n = gl_GlobalInvocationID.x; n != 1; n = n % 2 == 0 ? n / 2 : 3 * n + 1) ++steps;
  data[gl_GlobalInvocationID.x] = steps;
}
