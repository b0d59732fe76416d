#include "jit/llvm/support.h"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace lanewise::backend {
namespace {

/// Returns `bytes` from `start` on, which wraps at 2^32, with zeros for each element that is not wholly in bounds.
const std::byte* copyWindow(std::byte* copy, const std::byte* base, uint32_t size, uint32_t start, uint32_t bytes,
                            uint32_t elementBytes) {
  if (uint64_t{start} + bytes <= size) return base + start;
  std::memset(copy, 0, bytes);
  const auto copyFrom = [&](uint64_t position) {
    const auto offset = static_cast<uint32_t>(start + position);
    if (position >= bytes || offset >= size) return;
    std::memcpy(copy + position, base + offset, std::min<uint64_t>(bytes - position, size - offset) & -elementBytes);
  };
  copyFrom(0);
  copyFrom(((uint64_t{1} << 32) - start + elementBytes - 1) & -uint64_t{elementBytes});
  return copy;
}

/// Copies a window for each lane, and points the lanes' offsets at those copies.
const std::byte* copyLanes(std::byte* copy, const std::byte* base, uint32_t size, uint32_t* offsets, uint32_t lanes,
                           uint32_t bytes, uint32_t elementBytes) {
  for (uint32_t lane = 0; lane < lanes; ++lane) {
    std::byte* target = copy + lane * bytes;
    std::memmove(target, copyWindow(target, base, size, offsets[lane], bytes, elementBytes), bytes);
    offsets[lane] = lane * bytes;
  }
  return copy;
}

}  // namespace

std::span<const Symbol> supportSymbols() {
  static const Symbol kSymbols[] = {
      {kCopyWindow, addressOf(copyWindow)},
      {kCopyLanes, addressOf(copyLanes)},
      {"memset", addressOf(std::memset)},
  };
  return kSymbols;
}

}  // namespace lanewise::backend
