#version 450
// The recording and the list of hashes beside this shader were made from it. Its words must not change.
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint values[4]; };
void main() { values[gl_LocalInvocationIndex] = (gl_LocalInvocationIndex / 3) << (gl_LocalInvocationIndex + 30) % 33; }
