#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

void* allocateObject(const VkAllocationCallbacks& allocator, size_t size, size_t alignment,
                     VkSystemAllocationScope scope) {
  if (allocator.pfnAllocation == nullptr) return ::operator new(size, std::align_val_t{alignment});
  void* memory = allocator.pfnAllocation(allocator.pUserData, size, alignment, scope);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void freeObject(const VkAllocationCallbacks& allocator, void* memory, size_t alignment) {
  if (allocator.pfnFree == nullptr) return ::operator delete(memory, std::align_val_t{alignment});
  allocator.pfnFree(allocator.pUserData, memory);
}

}  // namespace lanewise::vulkan
