// The heap has the size that it says, and device addresses lead into allocations only.
#include <array>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

TEST_CASE_FIXTURE(Gpu, "allocations together get no more than the heap, and freeing one makes room again") {
  VkPhysicalDeviceMemoryBudgetPropertiesEXT budget{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
  VkPhysicalDeviceMemoryProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &budget};
  vkGetPhysicalDeviceMemoryProperties2(physicalDevice, &properties);
  // Nothing touches this memory, so the kernel only reserves addresses.
  const VkMemoryAllocateInfo info{VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr,
                                  properties.memoryProperties.memoryHeaps[0].size / 4};
  std::array<VkDeviceMemory, 4> quarters{};
  for (VkDeviceMemory& quarter : quarters) REQUIRE_VK(vkAllocateMemory(device, &info, nullptr, &quarter));
  VkDeviceMemory fifth = VK_NULL_HANDLE;
  CHECK(vkAllocateMemory(device, &info, nullptr, &fifth) == VK_ERROR_OUT_OF_DEVICE_MEMORY);
  CHECK(takeMessages().at(0).find("cannot be allocated") != std::string::npos);
  vkGetPhysicalDeviceMemoryProperties2(physicalDevice, &properties);
  CHECK(budget.heapUsage[0] == 4 * info.allocationSize);

  for (VkDeviceMemory quarter : quarters) vkFreeMemory(device, quarter, nullptr);
  REQUIRE_VK(vkAllocateMemory(device, &info, nullptr, &fifth));
  vkFreeMemory(device, fifth, nullptr);
}

TEST_CASE_FIXTURE(Gpu, "a shader that writes through a null address or one of the host's changes nothing") {
  uint32_t own = 5;
  const Buffer real = buffer({5});
  const Buffer addresses = buffer(std::vector<uint64_t>{addressOf(real.handle), 0, reinterpret_cast<uint64_t>(&own)});
  const Buffer seen = buffer({9, 9, 9});
  const Layout two = layout({kStorage, kStorage});
  runCompute(computePipeline(two, R"(#extension GL_EXT_buffer_reference : require
    layout(buffer_reference, buffer_reference_align = 4) buffer Far { uint word; };
    layout(binding = 0) buffer Addresses { Far far[]; };
    layout(binding = 1) buffer Seen { uint seen[]; };
    void main() { for (uint i = 0; i < 3; ++i) seen[i] = far[i].word++; })"),
             two, setOf(two, {addresses, seen}));
  CHECK(seen.values() == Words{5, 0, 0});
  CHECK(real.values() == Words{6});
  CHECK(own == 5);
}

}  // namespace
}  // namespace lanewise::test
