#include "tests/support/compute.h"

#include <algorithm>

#include "command/shader/source.h"
#include "jit/abi/float_mode.h"

namespace lanewise::test {

abi::Layout bufferLayout(size_t count) {
  abi::Layout layout;
  for (uint32_t i = 0; i < count; ++i) {
    layout.push_back({.binding = i, .offset = i * uint32_t{sizeof(abi::BufferDescriptor)}});
  }
  return layout;
}

void dispatch(const compiler::Kernel& kernel, std::initializer_list<std::span<uint32_t>> buffers, uint32_t groups,
              std::span<const uint32_t> pushConstants, const abi::AddressTable& addresses) {
  std::vector<abi::BufferDescriptor> records;
  for (const std::span<uint32_t> buffer : buffers) {
    records.push_back({std::as_writable_bytes(buffer).data(), static_cast<uint32_t>(buffer.size_bytes())});
  }
  const std::span<const std::byte> bytes = std::as_bytes(std::span(records));
  abi::Bindings bindings{.addresses = &addresses};
  bindings.sets[0] = {.records = bytes.data(), .recordBytes = static_cast<uint32_t>(bytes.size())};
  std::ranges::copy(std::as_bytes(pushConstants), bindings.pushConstants.begin());
  const abi::DispatchArguments arguments{&bindings, {groups, 1, 1}};

  // Scratch memory starts out dirty, as a worker's does.
  struct alignas(64) Line {
    std::array<uint64_t, 8> words{~0ULL, 1, ~0ULL, 2, ~0ULL, 3, ~0ULL, 4};
  };
  const abi::FloatMode mode;
  kernel.withVersion(bindings, true, [&](const compiler::Kernel& version) {
    std::vector<Line> scratch(version.scratchBytes / sizeof(Line));
    version.run(reinterpret_cast<std::byte*>(scratch.data()), &arguments, 0, groups, 0, 0);
  });
}

std::string traceOf(std::string_view glsl, std::string_view step, compiler::Options options) {
  std::string text;
  options.traced = step;
  options.trace = [&](std::string_view, const std::string& part) { text += part; };
  const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, glsl);
  compiler::compileCompute({.words = words}, bufferLayout(8), options);
  return text;
}

}  // namespace lanewise::test
