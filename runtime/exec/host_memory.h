// Owned, aligned memory for kernels to work on.
#pragma once

#include <cstddef>
#include <memory>

namespace lanewise::exec {

inline constexpr size_t kCacheLineBytes = 64;

/// Starts out as zeros, and is followed by at least kSlackBytes that may be read, so that a vector load which begins
/// inside never faults. Large blocks ask for huge pages. Throws std::bad_alloc.
class HostMemory {
 public:
  static constexpr size_t kAlignment = 256;
  static constexpr size_t kSlackBytes = 256;

  HostMemory() = default;
  explicit HostMemory(size_t size);

  std::byte* data() const { return data_.get(); }
  size_t size() const { return data_ ? size_ : 0; }

 private:
  struct Release {
    void* mapping;  ///< Null for memory from the heap.
    size_t mappingBytes;
    void operator()(std::byte* data) const;
  };

  std::unique_ptr<std::byte, Release> data_;
  size_t size_ = 0;
};

}  // namespace lanewise::exec
