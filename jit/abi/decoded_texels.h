// The decoded texels of a compressed image, as generated code finds them. runtime/exec/texture_cache.h fills them in.
//
// The image's bytes are cut into at most kMaxChunks equal chunks, and a run of blocks (a TexelRun) belongs to the
// chunk in which it starts. Each run becomes a band of four rows of texels and a copy of the blocks that they were
// decoded from. Every offset is a multiple of the compressed one, so the decoded texels need no layout of their own.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>

#include "jit/abi/format.h"

namespace lanewise::abi {

/// One AVX2 register holds a bit for each.
inline constexpr uint32_t kMaxChunks = 256;

/// A row of decoded texels is this many times as long as its run of blocks.
inline uint32_t decodedRowScale(const Format& format) {
  return format.blockSide() * formatOf(format.decodedFormat).bytes / format.bytes;
}
/// A band is this many times as long, and as far from the start, as its run of blocks.
inline uint32_t bandScale(const Format& format) { return format.blockSide() * decodedRowScale(format) + 1; }

struct DecodedTexels {
  /// A bit for each chunk whose texels may be read.
  alignas(64) std::array<std::atomic<uint32_t>, kMaxChunks / 32> valid{};
  std::byte* texels = nullptr;  ///< Null for an image that has none.
  uint32_t chunkShift = 0;      ///< The logarithm of the bytes in a chunk.
  /// Tries to make chunks valid, and gives 1 if all now are. `chunks` is `rows` rows of ir::kMaxWidth numbers, of which
  /// those in `lanes` count.
  uint64_t (*request)(DecodedTexels* self, const uint32_t* chunks, uint64_t rows, uint64_t lanes) = nullptr;
};

}  // namespace lanewise::abi
