// Decoders of the compressed formats, from the Khronos Data Format Specification. They branch on modes and read
// fields at odd places, which suits a CPU's scalar side, so they are plain C++ that generated code calls.
#pragma once

#include <cstddef>

#include "jit/abi/format.h"

namespace lanewise::codecs {

/// The sixteen texels of a block, row by row, each as the bits of the format's `decodedFormat`.
using DecodedBlock = std::array<uint64_t, 16>;

DecodedBlock decodeBlock(const abi::Format& format, const std::byte* block);

/// Decodes blocks that are side by side into four rows of texels.
void decodeRow(const abi::Format& format, std::span<const std::byte> blocks, std::byte* texels, size_t rowPitch);

/// abi::ImageCalls::decodeBlocks. `texels` is `count` pairs of rows of ir::kMaxWidth words. For each lane in `lanes`, a
/// pair comes in as a block's offset from `base` and a texel's index in it, and goes out as that texel's two words.
void decodeLanes(uint64_t formatIndex, const std::byte* base, uint32_t* texels, uint64_t count, uint64_t lanes);

}  // namespace lanewise::codecs
