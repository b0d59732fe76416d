#include "runtime/vulkan/shader_module.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace lanewise::vulkan {

frontend::Source sourceOf(const VkPipelineShaderStageCreateInfo& info) {
  if (info.module == VK_NULL_HANDLE) throw Error(VK_ERROR_UNKNOWN, "a pipeline's stage has no shader module");
  // ir::Stage is in the order of Vulkan's stage bits.
  frontend::Source source{.words = from(info.module)->words,
                          .entryPoint = info.pName,
                          .stage = static_cast<ir::Stage>(std::countr_zero<uint32_t>(info.stage))};
  if (const auto* required = find<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(info.pNext)) {
    source.subgroupSize = required->requiredSubgroupSize;
  }
  if (const VkSpecializationInfo* constants = info.pSpecializationInfo) {
    for (const VkSpecializationMapEntry& entry : items(constants->pMapEntries, constants->mapEntryCount)) {
      uint64_t& bits = source.specialization[entry.constantID];
      std::memcpy(&bits, static_cast<const std::byte*>(constants->pData) + entry.offset,
                  std::min(entry.size, sizeof bits));
    }
  }
  return source;
}

}  // namespace lanewise::vulkan
