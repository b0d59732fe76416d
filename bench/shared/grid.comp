#version 450
// Makes the vertices and indices of a square mesh over [0, 1]. Each workgroup makes one vertex, and the cell after it.
layout(binding = 0) buffer Vertices { vec2 vertices[]; };
layout(binding = 1) buffer Indices { uint indices[][6]; };
void main() {
  uvec2 at = gl_WorkGroupID.xy, cells = gl_NumWorkGroups.xy - 1;
  uint corner = at.y * (cells.x + 1) + at.x, below = corner + cells.x + 1;
  vertices[corner] = vec2(at) / cells;
  if (at.x == cells.x || at.y == cells.y) return;
  indices[at.y * cells.x + at.x] = uint[](corner, below, corner + 1, corner + 1, below, below + 1);
}
