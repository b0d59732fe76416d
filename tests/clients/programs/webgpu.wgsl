// Sums each 64 numbers up, and then draws the half of a 64 x 64 target below its diagonal, coloured by those sums.

@group(0) @binding(0) var<storage, read_write> numbers: array<u32>;
var<workgroup> partial: array<u32, 64>;

@compute @workgroup_size(64)
fn scan(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) i: u32) {
  var sum = numbers[id.x];
  for (var distance = 1u; distance < 64u; distance *= 2u) {
    partial[i] = sum;
    workgroupBarrier();
    if (i >= distance) { sum += partial[i - distance]; }
    workgroupBarrier();
  }
  numbers[id.x] = sum;
}

@vertex
fn corner(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f {
  return vec4f(select(-1.0, 1.0, i == 2u), select(-1.0, 1.0, i == 0u), 0.0, 1.0);
}

@fragment
fn shade(@builtin(position) position: vec4f) -> @location(0) vec4f {
  return vec4f(4.0 * floor(position.x), f32(numbers[u32(position.y)] % 256u), 0.0, 255.0) / 255.0;
}
