// Small shaders for the front end's tests, and a way to run them.
#pragma once

#include <string>
#include <vector>

#include "command/shader/source.h"
#include "jit/frontend/frontend.h"

namespace lanewise::test {

using Words = std::vector<uint32_t>;

inline constexpr uint32_t kInvocations = 32;

/// A compute shader of kInvocations invocations. Its text sees binding 0 as `uint results[]`, and its index as `id`.
shader::Spirv glsl(const std::string& text);

/// The same in assembly. `body` starts inside the first block, %entry, where %id is the index, and ends in a block that
/// has defined the invocation's %result. There are the types %bool, %uint, %float and %block, the last with the pointer
/// types %blockPointer and %wordPointer, the variable %results, and the constants %c0 to %c9.
struct Assembly {
  std::string decorations;
  std::string globals;
  std::string body;
  std::string functions;
};
shader::Spirv assembly(const Assembly& parts);

/// Runs one workgroup on each instruction set, checks that they agree, and returns binding 0. `input` is binding 1.
Words run(const frontend::Source& source, const Words& input = {}, size_t results = kInvocations);
inline Words run(const shader::Spirv& words, const Words& input = {}, size_t results = kInvocations) {
  return run(frontend::Source{.words = words}, input, results);
}

template <typename Function>
Words tabulate(Function function, uint32_t count = kInvocations) {
  Words words;
  for (uint32_t id = 0; id < count; ++id) words.push_back(function(id));
  return words;
}

/// The message that the front end refuses a module with, or "accepted".
std::string refusalOf(const frontend::Source& source);

}  // namespace lanewise::test
