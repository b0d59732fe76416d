#version 460
#extension GL_GOOGLE_include_directive : require
// Makes one indexed mesh of hilly ground and the objects on it. Each invocation makes a vertex, and the cell after it.
// There are 2 * kCells^2 + kObjects * kAround^2 triangles. Without ground, the objects stay at the origin.
layout(local_size_x = 64) in;
layout(constant_id = 0) const uint kCells = 1;
layout(constant_id = 1) const uint kObjects = 1;
layout(constant_id = 2) const uint kAround = 2;
layout(binding = 0) buffer Vertices { vec4 vertices[]; };
layout(binding = 1) buffer Indices { uint indices[][6]; };
#include "shapes.glsl"
void main() {
  uint vertex = gl_GlobalInvocationID.x, groundVertices = kCells == 0 ? 0 : (kCells + 1) * (kCells + 1);
  uint each = (kAround + 1) * (kAround / 2 + 1), object = (vertex - groundVertices) / each;
  bool isGround = vertex < groundVertices;
  if (!isGround && object >= kObjects) return;
  uvec2 cells = isGround ? uvec2(kCells) : uvec2(kAround, kAround / 2);
  uint own = isGround ? vertex : (vertex - groundVertices) % each, below = vertex + cells.x + 1;
  uvec2 at = uvec2(own % (cells.x + 1), own / (cells.x + 1));
  vec3 point = isGround ? ground(vec2(at) / cells * 40 - 20) : shape(vec2(at % uvec2(cells.x, ~0u)) / cells, object);
  vertices[vertex] = vec4(isGround || kCells == 0 ? point : placement(object, kObjects) * vec4(point, 1), 1);
  if (at.x == cells.x || at.y == cells.y) return;
  uint cell = (isGround ? 0 : kCells * kCells + object * cells.x * cells.y) + at.y * cells.x + at.x;
  indices[cell] = uint[](vertex, below, vertex + 1, vertex + 1, below, below + 1);
}
