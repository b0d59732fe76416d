#include "runtime/vulkan/sync/deferred_operation.h"

#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {

void api::createDeferredOperation(Device& device, const VkAllocationCallbacks* allocator,
                                  VkDeferredOperationKHR& made) {
  made = handleOf(create<DeferredOperation>(allocator, device));
}

uint32_t api::getDeferredOperationMaxConcurrency(Device&, DeferredOperation&) { return 0; }
VkResult api::getDeferredOperationResult(Device&, DeferredOperation&) { return VK_SUCCESS; }
VkResult api::deferredOperationJoin(Device&, DeferredOperation&) { return VK_SUCCESS; }

}  // namespace lanewise::vulkan
