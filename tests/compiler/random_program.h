// Makes race-free GLSL compute programs from a seed, each with a plain evaluator that shares nothing with the compiler.
// They have nested divergent control flow, calls, barriers, atomics, and indexed memory that is often out of bounds.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>

namespace lanewise::test {

struct RandomProgram {
  std::string glsl;
  uint32_t groups = 0;
  size_t outputWords = 0;
  /// Binding 0 is `input`, and binding 1 is `output`, which starts as zeros. One invocation runs at a time.
  std::function<void(std::span<const uint32_t> input, std::span<uint32_t> output)> evaluate;
};

RandomProgram makeRandomProgram(uint32_t seed);

}  // namespace lanewise::test
