// What all Vulkan objects share: how they are allocated, how they fail, and how they read pNext chains.
#pragma once

#include <new>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

#include "generated/api.h"

namespace lanewise::vulkan {

/// The entry point returns `result`, and reports the message if there is one.
struct Error : std::runtime_error {
  explicit Error(VkResult code, const std::string& message = {}) : std::runtime_error(message), result(code) {}
  VkResult result;
};

/// A handle is the address of one of these. The loader owns its first word, so no object may have a virtual function.
struct Object {
  static constexpr uintptr_t kLoaderMagic = 0x01CDC0DE;

  Object() = default;
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  uintptr_t loaderData = kLoaderMagic;
  VkAllocationCallbacks allocator{};  ///< All null for the C++ heap.
  std::vector<std::pair<uint64_t, uint64_t>> privateData;
};

void* allocateObject(const VkAllocationCallbacks& allocator, size_t size, size_t alignment, VkSystemAllocationScope);
void freeObject(const VkAllocationCallbacks& allocator, void* memory, size_t alignment);

/// Constructs a T in memory from the application's callbacks: those given, or else those of the parent, which is the
/// constructor's first argument.
template <typename T, typename Parent, typename... Arguments>
T* create(const VkAllocationCallbacks* given, Parent& parent, Arguments&&... arguments) {
  static_assert(std::is_base_of_v<Object, T> && !std::is_polymorphic_v<T>);
  VkAllocationCallbacks allocator{};
  if constexpr (std::is_base_of_v<Object, Parent>) allocator = parent.allocator;
  if (given != nullptr) allocator = *given;
  constexpr VkSystemAllocationScope kScope = std::is_same_v<T, Instance> ? VK_SYSTEM_ALLOCATION_SCOPE_INSTANCE
                                             : std::is_same_v<T, Device> ? VK_SYSTEM_ALLOCATION_SCOPE_DEVICE
                                                                         : VK_SYSTEM_ALLOCATION_SCOPE_OBJECT;
  void* memory = allocateObject(allocator, sizeof(T), alignof(T), kScope);
  try {
    T* object = new (memory) T(parent, std::forward<Arguments>(arguments)...);
    object->allocator = allocator;
    return object;
  } catch (...) {
    freeObject(allocator, memory, alignof(T));
    throw;
  }
}

template <typename T>
void destroy(T* object, const VkAllocationCallbacks* given = nullptr) {
  if (object == nullptr) return;
  const VkAllocationCallbacks allocator = given != nullptr ? *given : object->allocator;
  object->~T();
  freeObject(allocator, object, alignof(T));
}

/// The structure of type T in a pNext chain, if there is one.
template <typename T>
const T* find(const void* chain) {
  const auto* link = static_cast<const VkBaseInStructure*>(chain);
  while (link != nullptr && link->sType != Tag<T>::value) link = link->pNext;
  return reinterpret_cast<const T*>(link);
}

template <typename T>
T* find(void* chain) {
  return const_cast<T*>(find<T>(static_cast<const void*>(chain)));
}

}  // namespace lanewise::vulkan
