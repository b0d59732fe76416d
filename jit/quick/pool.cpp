#include "jit/quick/pool.h"

#include <algorithm>
#include <cstring>

#include "jit/abi/align.h"

namespace lanewise::quick {

uint32_t Pool::add(const void* bytes, size_t count, size_t alignment) {
  const size_t offset = abi::roundUp(bytes_.size(), alignment);
  bytes_.resize(offset + count);
  std::memcpy(&bytes_[offset], bytes, count);
  return offset;
}

uint32_t Pool::table(const Location& location) {
  const auto [known, isNew] = tables_.try_emplace(location.bits << 8 | static_cast<uint8_t>(location.type));
  if (isNew) {
    const std::vector<uint64_t>& values = function_.lanes[location.bits];
    std::array<uint32_t, ir::kMaxWidth> words{};
    std::ranges::transform(values, words.begin(), [&](uint64_t bits) { return wordOf(location.type, bits); });
    known->second = isLong(location.type) ? add(values.data(), 8 * function_.width, kAlignment)
                                          : add(words.data(), 4 * function_.width, kAlignment);
  }
  return known->second;
}

}  // namespace lanewise::quick
