// Compiles and runs compute shaders on plain vectors, with no driver in between.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "jit/compiler/compiler.h"

namespace lanewise::test {

/// Buffer i is binding i of set 0.
abi::Layout bufferLayout(size_t count);

/// Runs a row of workgroups on the calling thread.
void dispatch(const compiler::Kernel& kernel, std::initializer_list<std::span<uint32_t>> buffers, uint32_t groups,
              std::span<const uint32_t> pushConstants = {},
              const abi::AddressTable& addresses = abi::kEmptyAddressTable);

/// The text of one step of the compiler, such as "asm", for a GLSL compute shader.
std::string traceOf(std::string_view glsl, std::string_view step, compiler::Options options);

}  // namespace lanewise::test
