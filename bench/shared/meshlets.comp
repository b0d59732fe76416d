#version 460
#extension GL_GOOGLE_include_directive : require
// Makes a lumpy ring. Each workgroup makes one meshlet, of 8 by 8 vertices and 98 triangles.
layout(local_size_x = 8, local_size_y = 8) in;
#define ACCESS
#include "meshlets.glsl"
#include "shapes.glsl"
Vertex vertexAt(vec2 at) {
  vec2 uv = at / (gl_NumWorkGroups.xy * 7), du = vec2(0.004, 0), dv = du.yx;
  vec3 normal = cross(shape(uv + du, 1) - shape(uv - du, 1), shape(uv + dv, 1) - shape(uv - dv, 1));
  return Vertex(vec4(shape(uv, 1), 1), vec4(normalize(normal), 0));
}
void main() {
  uvec2 own = gl_LocalInvocationID.xy, size = gl_NumWorkGroups.xy * 7, origin = gl_WorkGroupID.xy * 7;
  uvec2 at = (origin + own) % size;
  uint meshlet = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, corner = gl_LocalInvocationIndex;
  lists[meshlet * 64 + corner] = at.y * size.x + at.x;
  if (own.x == 7 || own.y == 7) return;
  vertices[at.y * size.x + at.x] = vertexAt(at);
  uint first = meshlet * 98 + (own.y * 7 + own.x) * 2;
  triangles[first] = corner * 0x10101 + 0x80100;
  triangles[first + 1] = corner * 0x10101 + 0x80901;
  if (corner != 0) return;
  Vertex middle = vertexAt(origin + 3.5);
  float radius = 0, cosine = 1;
  for (uint i = 0; i < 9; ++i) {
    Vertex other = vertexAt(origin + vec2(i % 3, i / 3) * 3.5);
    radius = max(radius, distance(other.position, middle.position));
    cosine = min(cosine, dot(other.normal, middle.normal) - 0.1);
  }
  vec4 cone = vec4(middle.normal.xyz, cosine > 0 ? sqrt(1 - cosine * cosine) : 1);
  meshlets[meshlet] = Meshlet(vec4(middle.position.xyz, radius * 1.1), cone, meshlet * 64, 64, meshlet * 98, 98);
}
