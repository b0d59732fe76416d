// The objects of a descriptor pool or a command pool, which end with it.
#pragma once

#include <algorithm>
#include <unordered_set>

#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

template <typename T>
class Pooled {
 public:
  using Handle = decltype(handleOf(std::declval<T*>()));

  Pooled() = default;
  Pooled(const Pooled&) = delete;
  Pooled& operator=(const Pooled&) = delete;
  ~Pooled() { clear(); }

  /// Sets each handle from `make(index)`. If one fails, none is left and all are null.
  template <typename Make>
  void allocate(std::span<Handle> handles, const Make& make) {
    std::ranges::fill(handles, nullptr);
    try {
      for (size_t i = 0; i < handles.size(); ++i) {
        handles[i] = handleOf(make(i));
        objects_.insert(from(handles[i]));
      }
    } catch (...) {
      free(handles);
      std::ranges::fill(handles, nullptr);
      throw;
    }
  }

  void free(std::span<const Handle> handles) {
    for (const Handle handle : handles) {
      objects_.erase(from(handle));
      destroy(from(handle));
    }
  }

  void clear() {
    for (T* object : objects_) destroy(object);
    objects_.clear();
  }

  size_t size() const { return objects_.size(); }
  auto begin() const { return objects_.begin(); }
  auto end() const { return objects_.end(); }

 private:
  std::unordered_set<T*> objects_;
};

}  // namespace lanewise::vulkan
