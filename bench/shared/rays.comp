#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require
// Makes a ray for each pixel, in rows of 1,024: the camera's own, or one that the surface which it hits scatters.
layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const uint kBounces = 0;
layout(binding = 0) uniform accelerationStructureEXT scene;
struct Ray { vec4 origin, direction; };
layout(binding = 3) buffer Rays { Ray rays[]; };
#include "mesh.glsl"
#include "shapes.glsl"
void main() {
  uvec2 at = gl_GlobalInvocationID.xy;
  uint index = at.y * 1024 + at.x, state = index;
  vec2 size = gl_NumWorkGroups.xy * 8;
  vec3 origin = kEye, direction = look(at + 0.5, size);
  // A pixel of the sky takes the surface of one further down.
  for (uint lower = 0; kBounces > 0 && lower < 1024; lower += 128) {
    vec3 ray = look(at + vec2(0.5, lower + 0.5), size);
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, gl_RayFlagsOpaqueEXT, 0xff, kEye, 0, ray, 100);
    while (rayQueryProceedEXT(query)) {}
    if (rayQueryGetIntersectionTypeEXT(query, true) == gl_RayQueryCommittedIntersectionNoneEXT) continue;
    vec3 normal = facing(normalOf(rayQueryGetIntersectionPrimitiveIndexEXT(query, true)), ray);
    origin = kEye + ray * rayQueryGetIntersectionTEXT(query, true) + normal * 0.002;
    direction = scatter(normal, state);
    break;
  }
  rays[index] = Ray(vec4(origin, 0), vec4(direction, 100));
}
