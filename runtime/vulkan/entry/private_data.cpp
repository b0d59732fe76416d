#include "runtime/vulkan/entry/private_data.h"

#include <algorithm>
#include <atomic>

#include "runtime/vulkan/device/device.h"

namespace lanewise::vulkan {
namespace {

std::atomic<uint64_t> nextKey = 0;

}  // namespace

PrivateDataSlot::PrivateDataSlot(Device&, const VkPrivateDataSlotCreateInfo&) : key(nextKey++) {}

void api::setPrivateData(Device& device, VkObjectType, uint64_t handle, PrivateDataSlot& slot, uint64_t data) {
  const std::lock_guard lock(device.privateDataMutex);
  auto& values = reinterpret_cast<Object*>(handle)->privateData;
  std::erase_if(values, [&](const auto& value) { return value.first == slot.key; });
  values.emplace_back(slot.key, data);
}

void api::getPrivateData(Device& device, VkObjectType, uint64_t handle, PrivateDataSlot& slot, uint64_t& data) {
  const std::lock_guard lock(device.privateDataMutex);
  const auto& values = reinterpret_cast<Object*>(handle)->privateData;
  const auto found = std::ranges::find_if(values, [&](const auto& value) { return value.first == slot.key; });
  data = found != values.end() ? found->second : 0;
}

}  // namespace lanewise::vulkan
