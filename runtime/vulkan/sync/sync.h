// VkEvent and barriers. The state of an event is read and changed under the lock of the device's queue.
#pragma once

#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct Event : Object {
  Event(Device&, const VkEventCreateInfo&) {}
  bool isSet = false;
};

}  // namespace lanewise::vulkan
