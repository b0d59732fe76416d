#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

TEST_CASE("a storage buffer of 4 GiB - 1 can be used to its last byte, and no further") {
  constexpr VkDeviceSize kSize = UINT32_MAX;
  constexpr uint32_t kWords = kSize / 4;
  for (const char* tier : {"interpreter", "quick", "compiler"}) {
    Gpu gpu({std::pair("LANEWISE_TIER", tier)});
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(gpu.physicalDevice, &properties);
    REQUIRE(properties.limits.maxStorageBufferRange == kSize);

    // Only the pages that are touched take memory.
    VkBuffer handle = gpu.make(
        vkCreateBuffer, vkDestroyBuffer,
        {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO, .size = kSize, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT});
    VkDeviceMemory memory =
        gpu.make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, kSize + 1});
    REQUIRE_VK(vkBindBufferMemory(gpu.device, handle, memory, 0));
    void* mapped = nullptr;
    REQUIRE_VK(vkMapMemory(gpu.device, memory, 0, VK_WHOLE_SIZE, 0, &mapped));
    auto* words = static_cast<uint32_t*>(mapped);
    const uint32_t middle = (1U << 29) - 32;
    for (uint32_t i = 0; i < 64; ++i) words[middle + i] = words[kWords - 63 + i] = i + 1;

    const Layout layout = gpu.layout(std::vector(3, kStorage));
    const Buffer results = gpu.buffer(Words(64));
    const Buffer large{handle, {static_cast<std::byte*>(mapped), kSize}};
    VkDescriptorSet set = gpu.setOf(layout, {large, large, results});
    VkPipeline pipeline = gpu.computePipeline(layout, R"(
      #extension GL_EXT_shader_explicit_arithmetic_types_int8 : require
      layout(local_size_x = 64) in;
      layout(binding = 0) buffer W { uint words[]; };
      layout(binding = 1) buffer B { uint8_t bytes[]; };
      layout(binding = 2) buffer R { uint results[]; };
      void main() {
        uint i = gl_LocalInvocationIndex, end = words.length() - 63, scattered = i * 5 % 64;
        results[i] = words[end + i] + 100 * words[end + scattered] + 10000 * words[(1 << 29) - 32 + scattered];
        barrier();
        words[end + i] = 7;
        atomicAdd(words[(1 << 29) - 32 + scattered], 1000);
        bytes[0xFFFFFFFEu + i % 2] = uint8_t(9);
      })");
    gpu.runCompute(pipeline, layout, set);

    // The last of the 64 words lacks one byte, so it reads as 0 and keeps what it held.
    const auto atEnd = [](uint32_t i) { return i < 63 ? i + 1 : 0; };
    for (uint32_t i = 0; i < 64; ++i) {
      CHECK(results.values()[i] == atEnd(i) + 100 * atEnd(i * 5 % 64) + 10000 * (i * 5 % 64 + 1));
      CHECK(words[middle + i] == i + 1001);
      CHECK(words[kWords - 63 + i] == (i < 63 ? 7 : 64 + (9 << 16)));
    }
  }
}

}  // namespace
}  // namespace lanewise::test
