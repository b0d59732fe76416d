// What the instance and the physical device accept, and say about themselves.
#define XXH_INLINE_ALL
#include <xxhash.h>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

TEST_CASE("no version that an application names is refused") {
  Gpu::selectDriver();
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                      .apiVersion = VK_MAKE_API_VERSION(7U, 127, 3, 0)};
  const VkInstanceCreateInfo info{VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application};
  VkInstance instance = VK_NULL_HANDLE;
  CHECK(vkCreateInstance(&info, nullptr, &instance) == VK_SUCCESS);
  vkDestroyInstance(instance, nullptr);
}

TEST_CASE("the device calls itself an uncertified CPU, unless the settings say otherwise") {
  const auto identityOf = [](const Gpu& gpu) {
    VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &driver};
    vkGetPhysicalDeviceProperties2(gpu.physicalDevice, &properties);
    return Words{properties.properties.deviceType, driver.conformanceVersion.major, driver.conformanceVersion.minor};
  };
  CHECK(identityOf(Gpu()) == Words{VK_PHYSICAL_DEVICE_TYPE_CPU, 0, 0});
  CHECK(identityOf(Gpu({{"LANEWISE_DEVICE_TYPE", "discrete"}, {"LANEWISE_CONFORMANCE", "1.3.0.0"}})) ==
        Words{VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU, 1, 3});
}

TEST_CASE_FIXTURE(Gpu, "the memory budget counts what is allocated") {
  const auto budget = [&] {
    VkPhysicalDeviceMemoryBudgetPropertiesEXT heaps{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, &heaps};
    vkGetPhysicalDeviceMemoryProperties2(physicalDevice, &properties);
    CHECK(heaps.heapBudget[0] > heaps.heapUsage[0]);
    CHECK(heaps.heapBudget[0] <= properties.memoryProperties.memoryHeaps[0].size);
    return heaps.heapUsage[0];
  };
  const VkDeviceSize before = budget();
  make(vkAllocateMemory, vkFreeMemory, {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, nullptr, 3 << 20});
  CHECK(budget() == before + (3 << 20));
}

TEST_CASE("the driver's UUID stands for more than its version, and for no setting") {
  VkPhysicalDeviceDriverProperties driver{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DRIVER_PROPERTIES};
  const auto uuidOf = [&](const Gpu& gpu) {
    VkPhysicalDeviceIDProperties ids{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ID_PROPERTIES, &driver};
    VkPhysicalDeviceProperties2 properties{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2, &ids};
    vkGetPhysicalDeviceProperties2(gpu.physicalDevice, &properties);
    return std::to_array(ids.driverUUID);
  };
  const std::array<uint8_t, VK_UUID_SIZE> uuid = uuidOf(Gpu());
  const XXH128_hash_t ofVersion = XXH3_128bits(driver.driverInfo, std::strlen(driver.driverInfo));
  CHECK(std::memcmp(uuid.data(), &ofVersion, uuid.size()) != 0);
  CHECK(uuid == uuidOf(Gpu({{"LANEWISE_ISA", "baseline"}, {"LANEWISE_THREADS", "1"}})));
}

}  // namespace
}  // namespace lanewise::test
