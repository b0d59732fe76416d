// The device's table of the images and samplers that descriptor heaps name. See jit/abi/heaps.h.
#pragma once

#include <mutex>
#include <string>
#include <unordered_map>
#include <vector>

#include "jit/abi/heaps.h"
#include "runtime/exec/host_memory.h"

namespace lanewise::vulkan {

/// Several threads may use it at once. Its memory is reserved at the first use, and committed as slots are written.
class HeapTable {
 public:
  /// The slots of one image. No command destroys a descriptor, so they last as long as the image does.
  class Owner {
   public:
    explicit Owner(HeapTable& table) : table_(table) {}
    ~Owner();
    Owner(const Owner&) = delete;
    Owner& operator=(const Owner&) = delete;

   private:
    friend HeapTable;
    HeapTable& table_;
    std::unordered_map<std::string, uint32_t> slots_;  ///< By the bytes of their records.
  };

  /// Equal records share a slot. Throws std::bad_alloc if the table is full.
  uint32_t slotOf(Owner& owner, const abi::ImageDescriptor& image) { return slotOf(owner, {.image = image}); }
  uint32_t slotOf(const abi::SamplerDescriptor& sampler) { return slotOf(lasting_, {.sampler = sampler}); }
  /// For a record that belongs to no image.
  Owner& lasting() { return lasting_; }

  abi::BoundSet bound();

 private:
  uint32_t slotOf(Owner& owner, const abi::HeapSlot& contents);
  abi::HeapSlot* slots();

  std::mutex mutex_;
  exec::HostMemory memory_;
  uint32_t used_ = 1;
  std::vector<uint32_t> freed_;
  Owner lasting_{*this};
};

}  // namespace lanewise::vulkan
