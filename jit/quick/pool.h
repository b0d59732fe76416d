// The constants that follow a kernel's code. Each is known by its offset.
#pragma once

#include <span>
#include <unordered_map>

#include "jit/quick/frame.h"

namespace lanewise::quick {

class Pool {
 public:
  /// Of its start.
  static constexpr size_t kAlignment = 64;

  explicit Pool(const ir::Function& function) : function_(function) {}

  uint32_t add(const void* bytes, size_t count, size_t alignment);
  /// A table of `lanes`, laid out as a varying value. Each is added once.
  uint32_t table(const Location& location);
  std::span<const uint8_t> bytes() const { return bytes_; }

 private:
  const ir::Function& function_;
  std::vector<uint8_t> bytes_;
  std::unordered_map<uint64_t, uint32_t> tables_;  ///< By the index of the table and the type.
};

}  // namespace lanewise::quick
