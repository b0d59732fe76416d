#version 460
#extension GL_EXT_ray_query : require
// Finds the nearest hit of each ray, in rows of 1,024. A ray that hits nothing gets its whole length, and triangle -1.
layout(local_size_x = 8, local_size_y = 8) in;
layout(binding = 0) uniform accelerationStructureEXT scene;
struct Ray { vec3 origin; float start; vec3 direction; float end; };
layout(binding = 1) readonly buffer Rays { Ray rays[]; };
struct Hit { float distance; int triangle; };
layout(binding = 2) buffer Hits { Hit hits[]; };
void main() {
  uint index = gl_GlobalInvocationID.y * 1024 + gl_GlobalInvocationID.x;
  Ray ray = rays[index];
  rayQueryEXT query;
  rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, ray.origin, ray.start, ray.direction, ray.end);
  while (rayQueryProceedEXT(query)) {}
  Hit hit = Hit(ray.end, -1);
  if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)
    hit = Hit(rayQueryGetIntersectionTEXT(query, true), rayQueryGetIntersectionPrimitiveIndexEXT(query, true));
  hits[index] = hit;
}
