// A model in meshlets. Each has a list of the model's vertices, and triangles of three bytes that index that list.
struct Vertex { vec4 position, normal; };
struct Meshlet {
  vec4 sphere, cone;  // The cone holds all the normals: its axis, and the sine of its half angle.
  uint firstVertex, vertexCount, firstTriangle, triangleCount;
};
layout(binding = 0) ACCESS buffer Vertices { Vertex vertices[]; };
layout(binding = 1) ACCESS buffer Meshlets { Meshlet meshlets[]; };
layout(binding = 2) ACCESS buffer Lists { uint lists[]; };
layout(binding = 3) ACCESS buffer Triangles { uint triangles[]; };

uvec3 cornersOf(uint triangle) { return uvec3(triangles[triangle]) >> uvec3(0, 8, 16) & 0xff; }
