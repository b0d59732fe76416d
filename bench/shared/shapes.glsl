// The ground and the objects of the generated scenes, and random numbers that are the same on every driver.
uint scramble(uint x) {
  x = (x ^ x >> 16) * 0x7feb352du;
  x = (x ^ x >> 15) * 0x846ca68bu;
  return x ^ x >> 16;
}

float random(inout uint state) {
  state = scramble(state + 0x9e3779b9u);
  return float(state >> 8) / 16777216;
}

// The ground reaches from -20 to 20.
vec3 ground(vec2 at) {
  float height = 0;
  vec2 p = at * 0.23;
  for (float size = 1.5; size > 0.03; size *= 0.42, p = mat2(1.7, 1.3, -1.3, 1.7) * p + 1.0)
    height += size * sin(p.x) * cos(p.y);
  return vec3(at.x, height, at.y);
}

// A point of a lumpy boulder, or for an odd seed of a lumpy ring. Either is about as large as the unit sphere.
vec3 shape(vec2 uv, uint seed) {
  float around = uv.x * 6.2831853, across = uv.y * 6.2831853;
  vec3 outwards = vec3(cos(around), 0, sin(around)), point;
  if (seed % 2 == 1) {
    point = outwards * (0.75 + 0.28 * sin(across)) + vec3(0, 0.28 * cos(across), 0);
  } else {
    float down = 0.01 + across * 0.497;
    point = outwards * sin(down) + vec3(0, 0.8 * cos(down), 0);
  }
  vec3 waves = sin(point * 4.1 + float(seed % 64)), ripples = sin(point.yzx * 13);
  return point * (1 + 0.12 * waves.x * waves.y * waves.z + 0.025 * ripples.x * ripples.y * ripples.z);
}

// Puts object `index` of `count` on the ground, with a size and a tilt of its own.
mat4x3 placement(uint index, uint count) {
  uint state = index;
  float turn = fract(index * 0.618034) * 6.2831853, tilt = random(state) * 1.5, spin = random(state) * 6.2831853;
  float size = (3 + 11 * random(state) * random(state)) / sqrt(float(count)) * 2.2;
  vec3 x = vec3(cos(spin), 0, sin(spin)), y = vec3(-x.z * sin(tilt), cos(tilt), x.x * sin(tilt));
  vec3 centre = ground(vec2(cos(turn), sin(turn)) * 19 * sqrt((index + 0.5) / count)) + vec3(0, 0.6 * size, 0);
  return mat4x3(x * size, y * size, cross(x, y) * size, centre);
}

// A direction with the distribution of light that a matt surface scatters.
vec3 scatter(vec3 normal, inout uint state) {
  float z = random(state) * 2 - 1, turn = random(state) * 6.2831853;
  return normalize(normal * 1.001 + vec3(sqrt(1 - z * z) * vec2(cos(turn), sin(turn)), z));
}

const vec3 kEye = vec3(3, 11, 21), kSun = vec3(0.48, 0.6, 0.64);

// The direction from the eye through a point of a picture, in which the ground fills all but the top.
vec3 look(vec2 pixel, vec2 size) {
  vec3 forward = normalize(vec3(0, 0, 4) - kEye), right = normalize(cross(forward, vec3(0, 1, 0)));
  vec2 offset = (pixel - size / 2) / size.x;
  return normalize(forward + offset.x * right + offset.y * cross(forward, right));
}
