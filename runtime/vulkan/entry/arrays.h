// The forms that Vulkan's arrays take inside the driver.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstddef>
#include <cstring>
#include <span>

namespace lanewise::vulkan {

/// An optional array that is absent is empty, whatever its count says.
template <typename T>
std::span<T> items(T* first, size_t count) {
  return {first, first != nullptr ? count : 0};
}

/// An element of an array whose stride the application chose, and which need not be aligned.
template <typename T>
T load(const std::byte* data) {
  T value;
  // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a handle.
  std::memcpy(static_cast<void*>(&value), data, sizeof(T));
  return value;
}

template <typename T>
void store(std::byte* data, const T& value) {
  std::memcpy(data, &value, sizeof value);
}

/// The answer to a call that is made twice: once for the count, and once for as many items as there is room for.
template <typename T>
class Enumeration {
 public:
  Enumeration(uint32_t& count, T* first) : count_(count), room_(items(first, first != nullptr ? count : 0)) {
    count_ = 0;
  }

  /// The next item to fill in. It still has the application's sType and pNext.
  T& next() {
    const bool counting = room_.data() == nullptr;
    if (!counting && count_ < room_.size()) return room_[count_++];
    count_ += counting ? 1 : 0;
    incomplete_ = !counting;
    return unseen_;
  }

  VkResult result() const { return incomplete_ ? VK_INCOMPLETE : VK_SUCCESS; }

 private:
  uint32_t& count_;
  std::span<T> room_;
  T unseen_{};
  bool incomplete_ = false;
};

/// The same, for a count and a pointer that are members of a structure.
template <typename T, typename Values>
void enumerate(uint32_t& count, T* first, const Values& values) {
  Enumeration<T> listed(count, first);
  for (const T& value : values) listed.next() = value;
}

}  // namespace lanewise::vulkan
