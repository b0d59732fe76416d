// Builds a kernel directly in IR and runs one batch of it.
#pragma once

#include "jit/compiler/compiler.h"
#include "jit/ir/typed.h"

namespace lanewise::test {

template <typename Body>
compiler::Kernel buildKernel(const compiler::Options& options, Body body) {
  ir::Function function({.width = options.width});
  ir::Builder b(function);
  body(b);
  b.finish();
  return compiler::compile(std::move(function), "test", options);
}

/// The pointers are arguments 1 to 3, and the number is argument 4.
inline void runKernel(const compiler::Kernel& kernel, const void* first, const void* second, const void* third,
                      uint64_t number = 0) {
  kernel.run(nullptr, first, reinterpret_cast<uint64_t>(second), reinterpret_cast<uint64_t>(third), number, 0);
}

inline ir::Memory trusted(ir::Builder& b, unsigned argument) {
  return {b.argument(argument), nullptr, {.bounds = ir::Bounds::Trusted}};
}

}  // namespace lanewise::test
