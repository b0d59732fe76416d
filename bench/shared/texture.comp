#version 450
// Fills the ten levels of a 512x512 RGBA8 texture with a pattern that tiles. Finer waves fade out of coarser levels.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) buffer Texels { uint texels[]; };
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  for (uint size = 512, first = 0; size > max(at.x, at.y); first += size * size, size /= 2) {
    vec4 color = vec4(0.5);
    for (float waves = 2; waves * 4 <= size; waves *= 2) {
      vec2 angle = fract((at + 0.5) / size * waves) * 6.2831853 - 3.1415927;
      color += vec4(sin(angle), cos(angle.x), cos(angle.y)) * cos(angle.yxyx) * 0.4 / waves;
    }
    texels[first + at.y * size + at.x] = packUnorm4x8(color);
  }
}
