// Clip coordinates of a point, for a 16:9 camera that looks at the origin.
vec4 project(vec3 point, vec3 eye) {
  vec3 forward = normalize(-eye), right = normalize(cross(forward, vec3(0, 1, 0)));
  vec3 view = (point - eye) * mat3(right, cross(forward, right), forward);
  return vec4(view.xy * vec2(1.125, 2), view.z - 0.5, view.z);
}
