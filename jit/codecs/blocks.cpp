#include "jit/codecs/blocks.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "jit/codecs/decoders.h"
#include "jit/ir/function.h"

namespace lanewise::codecs {
namespace {

using abi::Compression;

BlockBits loadBlock(const abi::Format& format, const std::byte* block) {
  std::array<uint64_t, 2> halves{};
  std::memcpy(halves.data(), block, 8);
  if (format.bytes > 8) std::memcpy(&halves[1], block + 8, 8);
  return std::bit_cast<BlockBits>(halves);
}

template <typename Alpha>
DecodedBlock withAlpha(DecodedBlock colors, const Alpha& alphaOf) {
  for (unsigned i = 0; i < colors.size(); ++i) colors[i] = (colors[i] & 0xFFFFFF) | alphaOf(i) << 24;
  return colors;
}

DecodedBlock withGreen(DecodedBlock red, const DecodedBlock& green) {
  for (unsigned i = 0; i < red.size(); ++i) red[i] |= green[i] << 16;
  return red;
}

DecodedBlock decode(const abi::Format& format, BlockBits bits) {
  const bool isSigned = format.isSigned();
  const auto [low, high] = std::bit_cast<std::array<uint64_t, 2>>(bits);
  // ETC2 and EAC are big-endian.
  const uint64_t first = __builtin_bswap64(low);
  const uint64_t second = __builtin_bswap64(high);
  switch (format.compression) {
    case Compression::Bc1:
    case Compression::Bc1Alpha: return decodeBc1(low, true);
    case Compression::Bc2:
      return withAlpha(decodeBc1(high, false), [alpha = low](unsigned i) { return (alpha >> 4 * i & 15) * 17; });
    case Compression::Bc3:
      return withAlpha(decodeBc1(high, false),
                       [alpha = decodeBc4(low, false)](unsigned i) { return (alpha[i] + 128) / 257; });
    case Compression::Bc4: return decodeBc4(low, isSigned);
    case Compression::Bc5: return withGreen(decodeBc4(low, isSigned), decodeBc4(high, isSigned));
    case Compression::Bc6h: return decodeBc6h(bits, isSigned);
    case Compression::Bc7: return decodeBc7(bits);
    case Compression::Etc2: return decodeEtc2(first, false);
    case Compression::Etc2Punchthrough: return decodeEtc2(first, true);
    case Compression::Etc2Alpha:
      return withAlpha(decodeEtc2(second, false), [alpha = decodeEacAlpha(first)](unsigned i) { return alpha[i]; });
    case Compression::EacR: return decodeEac11(first, isSigned);
    case Compression::EacRg: return withGreen(decodeEac11(first, isSigned), decodeEac11(second, isSigned));
    default: return {};
  }
}

/// An entry is found by the block's address and recognized by its contents, so nothing ever has to invalidate it.
struct CachedBlock {
  BlockBits bits;
  uint64_t formatIndex;
  DecodedBlock texels;
};

constexpr unsigned kCacheIndexBits = 9;
thread_local std::array<CachedBlock, 1U << kCacheIndexBits> cachedBlocks;

/// Fibonacci hashing, so that rows of blocks a power of two apart do not collide.
size_t cacheIndexOf(const std::byte* block) {
  return reinterpret_cast<uintptr_t>(block) * 0x9E3779B97F4A7C15 >> (64 - kCacheIndexBits);
}

template <typename Texel>
void decodeRowAs(const abi::Format& format, std::span<const std::byte> blocks, std::byte* texels, size_t rowPitch) {
  std::array<Texel, 4> row;
  for (size_t at = 0; at < blocks.size(); at += format.bytes, texels += sizeof row) {
    const DecodedBlock block = decodeBlock(format, &blocks[at]);
    for (size_t y = 0; y < 4; ++y) {
      std::copy_n(&block[y * row.size()], row.size(), row.begin());
      std::memcpy(texels + y * rowPitch, row.data(), sizeof row);
    }
  }
}

}  // namespace

DecodedBlock decodeBlock(const abi::Format& format, const std::byte* block) {
  return decode(format, loadBlock(format, block));
}

void decodeRow(const abi::Format& format, std::span<const std::byte> blocks, std::byte* texels, size_t rowPitch) {
  const uint32_t bytes = abi::formatOf(format.decodedFormat).bytes;
  const auto decodeAll = bytes == 2   ? decodeRowAs<uint16_t>
                         : bytes == 4 ? decodeRowAs<uint32_t>
                                      : decodeRowAs<uint64_t>;
  decodeAll(format, blocks, texels, rowPitch);
}

void decodeLanes(uint64_t formatIndex, const std::byte* base, uint32_t* texels, uint64_t count, uint64_t lanes) {
  const abi::Format& format = abi::allFormats()[formatIndex];
  CachedBlock* const cache = cachedBlocks.data();
  for (; count != 0; --count, texels += size_t{2} * ir::kMaxWidth) {
    for (uint64_t rest = lanes; rest != 0; rest &= rest - 1) {
      uint32_t* lane = texels + std::countr_zero(rest);
      const std::byte* block = base + lane[0];
      const BlockBits bits = loadBlock(format, block);
      CachedBlock& entry = cache[cacheIndexOf(block)];
      if (entry.bits != bits || entry.formatIndex != formatIndex) entry = {bits, formatIndex, decode(format, bits)};
      const uint64_t texel = entry.texels[lane[ir::kMaxWidth]];
      lane[0] = static_cast<uint32_t>(texel);
      lane[ir::kMaxWidth] = texel >> 32;
    }
  }
}

}  // namespace lanewise::codecs
