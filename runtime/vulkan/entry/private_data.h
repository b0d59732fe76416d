// VkPrivateDataSlot. The values live in the objects, so they end with them.
#pragma once

#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct PrivateDataSlot : Object {
  PrivateDataSlot(Device&, const VkPrivateDataSlotCreateInfo&);
  /// Never reused, as an address would be.
  uint64_t key;
};

}  // namespace lanewise::vulkan
