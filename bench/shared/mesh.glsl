// The mesh that scene.comp makes.
layout(binding = 1) readonly buffer Vertices { vec4 vertices[]; };
layout(binding = 2) readonly buffer Indices { uint indices[][3]; };

vec3 facing(vec3 normal, vec3 ray) { return dot(normal, ray) < 0 ? normal : -normal; }

vec3 normalOf(uint triangle) {
  vec3 corner = vertices[indices[triangle][0]].xyz;
  return normalize(cross(vertices[indices[triangle][1]].xyz - corner, vertices[indices[triangle][2]].xyz - corner));
}
