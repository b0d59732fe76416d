// Memory is bound, mapped and imported, and the host sees in it what the device wrote.
#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr VkBufferUsageFlags kTransfers = VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;
constexpr auto kHostAllocation = VK_EXTERNAL_MEMORY_HANDLE_TYPE_HOST_ALLOCATION_BIT_EXT;

TEST_CASE_FIXTURE(Gpu, "a buffer and a linear image share one allocation, each at its offset") {
  VkBuffer texels =
      make(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, nullptr, 0, 24, kTransfers});
  VkImage linear = make(vkCreateImage, vkDestroyImage,
                        {VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                         nullptr,
                         0,
                         VK_IMAGE_TYPE_2D,
                         VK_FORMAT_R32_UINT,
                         {3, 2, 1},
                         1,
                         1,
                         VK_SAMPLE_COUNT_1_BIT,
                         VK_IMAGE_TILING_LINEAR,
                         VK_IMAGE_USAGE_TRANSFER_DST_BIT});
  const VkBufferMemoryRequirementsInfo2 ofBuffer{VK_STRUCTURE_TYPE_BUFFER_MEMORY_REQUIREMENTS_INFO_2, nullptr, texels};
  const VkImageMemoryRequirementsInfo2 ofImage{VK_STRUCTURE_TYPE_IMAGE_MEMORY_REQUIREMENTS_INFO_2, nullptr, linear};
  VkMemoryRequirements2 needs[2] = {{VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2},
                                    {VK_STRUCTURE_TYPE_MEMORY_REQUIREMENTS_2}};
  vkGetBufferMemoryRequirements2(device, &ofBuffer, &needs[0]);
  vkGetImageMemoryRequirements2(device, &ofImage, &needs[1]);
  constexpr VkDeviceSize kSlot = 1 << 16;
  for (const VkMemoryRequirements2& need : needs) {
    REQUIRE(need.memoryRequirements.size >= 24);
    REQUIRE(need.memoryRequirements.size <= kSlot);
    REQUIRE(kSlot % need.memoryRequirements.alignment == 0);
  }
  VkDeviceMemory memory = allocate(3 * kSlot);
  const VkBindBufferMemoryInfo bufferPlace{VK_STRUCTURE_TYPE_BIND_BUFFER_MEMORY_INFO, nullptr, texels, memory, kSlot};
  const VkBindImageMemoryInfo imagePlace{VK_STRUCTURE_TYPE_BIND_IMAGE_MEMORY_INFO, nullptr, linear, memory, 2 * kSlot};
  REQUIRE_VK(vkBindBufferMemory2(device, 1, &bufferPlace));
  REQUIRE_VK(vkBindImageMemory2(device, 1, &imagePlace));

  void* mapped = nullptr;
  const VkMappedMemoryRange range{VK_STRUCTURE_TYPE_MAPPED_MEMORY_RANGE, nullptr, memory, kSlot, VK_WHOLE_SIZE};
  REQUIRE_VK(vkMapMemory(device, memory, kSlot, VK_WHOLE_SIZE, 0, &mapped));
  std::memcpy(mapped, Words{0, 1, 2, 3, 4, 5}.data(), 24);
  REQUIRE_VK(vkFlushMappedMemoryRanges(device, 1, &range));
  vkUnmapMemory(device, memory);
  EXTENSION_FUNCTION(*this, vkSetDeviceMemoryPriorityEXT)(device, memory, 0);
  run([&](VkCommandBuffer commands) {
    const VkImageMemoryBarrier toGeneral{.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                         .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
                                         .newLayout = kGeneral,
                                         .image = linear,
                                         .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    const VkBufferImageCopy all{.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1}, .imageExtent = {3, 2, 1}};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_TRANSFER_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0, 0, nullptr, 0,
                         nullptr, 1, &toGeneral);
    vkCmdCopyBufferToImage(commands, texels, linear, kGeneral, 1, &all);
  });

  REQUIRE_VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  REQUIRE_VK(vkInvalidateMappedMemoryRanges(device, 1, &range));
  const VkImageSubresource first{VK_IMAGE_ASPECT_COLOR_BIT};
  VkSubresourceLayout rows{};
  vkGetImageSubresourceLayout(device, linear, &first, &rows);
  for (uint32_t i = 0; i < 6; ++i) {
    CHECK(static_cast<uint32_t*>(mapped)[(2 * kSlot + rows.offset + i / 3 * rows.rowPitch) / 4 + i % 3] == i);
  }
}

TEST_CASE_FIXTURE(Gpu, "the extensible commands map memory at an offset") {
  const VkMemoryMapInfo tail{VK_STRUCTURE_TYPE_MEMORY_MAP_INFO, nullptr, 0, allocate(4096), 128, VK_WHOLE_SIZE};
  const VkMemoryUnmapInfo all{VK_STRUCTURE_TYPE_MEMORY_UNMAP_INFO, nullptr, 0, tail.memory};
  void* mapped = nullptr;
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkMapMemory2KHR)(device, &tail, &mapped));
  *static_cast<uint32_t*>(mapped) = 42;
  REQUIRE_VK(EXTENSION_FUNCTION(*this, vkUnmapMemory2KHR)(device, &all));
  REQUIRE_VK(vkMapMemory(device, tail.memory, 0, VK_WHOLE_SIZE, 0, &mapped));
  CHECK(static_cast<uint32_t*>(mapped)[32] == 42);
}

TEST_CASE("all of an allocation is committed") {
  Gpu gpu({}, false);  // Valid usage asks for lazily allocated memory.
  VkDeviceSize committed = 0;
  vkGetDeviceMemoryCommitment(gpu.device, gpu.allocate(4096), &committed);
  CHECK(committed == 4096);
}

TEST_CASE("the device writes to host memory that is imported with the type that it names") {
  alignas(4096) static uint32_t page[1024];
  Gpu gpu;
  VkMemoryHostPointerPropertiesEXT types{VK_STRUCTURE_TYPE_MEMORY_HOST_POINTER_PROPERTIES_EXT};
  REQUIRE_VK(EXTENSION_FUNCTION(gpu, vkGetMemoryHostPointerPropertiesEXT)(gpu.device, kHostAllocation, page, &types));
  REQUIRE(types.memoryTypeBits == 1);
  const VkImportMemoryHostPointerInfoEXT imported{VK_STRUCTURE_TYPE_IMPORT_MEMORY_HOST_POINTER_INFO_EXT, nullptr,
                                                  kHostAllocation, page};
  VkDeviceMemory memory =
      gpu.make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &imported, sizeof page, 0});
  const VkExternalMemoryBufferCreateInfo external{VK_STRUCTURE_TYPE_EXTERNAL_MEMORY_BUFFER_CREATE_INFO, nullptr,
                                                  kHostAllocation};
  VkBuffer buffer =
      gpu.make(vkCreateBuffer, vkDestroyBuffer, {VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, &external, 0, 8, kTransfers});
  REQUIRE_VK(vkBindBufferMemory(gpu.device, buffer, memory, 0));
  gpu.run([&](VkCommandBuffer commands) { vkCmdFillBuffer(commands, buffer, 4, 4, 42); });
  CHECK(Words(page, page + 3) == Words{0, 42, 0});
}

}  // namespace
}  // namespace lanewise::test
