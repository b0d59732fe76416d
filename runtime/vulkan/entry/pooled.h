// The objects of a descriptor pool or a command pool, which end with it.
#pragma once

#include <algorithm>

#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct PooledObject : Object {
  size_t placeInPool = 0;
};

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
        if (objects_.size() == objects_.capacity()) objects_.reserve(2 * objects_.size() + 1);
        T* object = make(i);
        object->placeInPool = objects_.size();
        objects_.push_back(object);
        handles[i] = handleOf(object);
      }
    } catch (...) {
      free(handles);
      std::ranges::fill(handles, nullptr);
      throw;
    }
  }

  void free(std::span<const Handle> handles) {
    for (const Handle handle : handles) {
      if (handle == VK_NULL_HANDLE) continue;
      const size_t place = from(handle)->placeInPool;
      objects_[place] = objects_.back();
      objects_[place]->placeInPool = place;
      objects_.pop_back();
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
  std::vector<T*> objects_;
};

}  // namespace lanewise::vulkan
