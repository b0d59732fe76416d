// VkDeferredOperationKHR. No command is deferred: each does its work at once, on threads of the driver if that pays.
#pragma once

#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct DeferredOperation : Object {
  explicit DeferredOperation(Device&) {}
};

/// What a command returns that has done its work, and was perhaps given an operation.
inline VkResult completed(const DeferredOperation* operation) {
  return operation != nullptr ? VK_OPERATION_NOT_DEFERRED_KHR : VK_SUCCESS;
}

}  // namespace lanewise::vulkan
