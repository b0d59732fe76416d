// The C++ functions that generated code calls to reach texels.
#pragma once

#include <cstddef>
#include <cstdint>

namespace lanewise::abi {

/// A device makes one, a compiler::ImageRoutines, and puts its address in every Bindings.
struct ImageCalls {
  /// Runs one image instruction on a view and a sampler that the kernel was not specialized for. See
  /// jit/stages/image/call.h.
  void (*run)(ImageCalls* self, const void* site, const void* view, const void* sampler, std::byte* values,
              uint64_t lanes) = nullptr;
  /// Decodes texels of a compressed format for each lane. See jit/codecs/blocks.h.
  void (*decodeBlocks)(uint64_t format, const std::byte* base, uint32_t* texels, uint64_t count,
                       uint64_t lanes) = nullptr;
};

}  // namespace lanewise::abi
