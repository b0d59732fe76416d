// What the instance, the device and their objects say about themselves. The bounds are the specification's.
#include <dlfcn.h>

#include <algorithm>
#include <memory>

#include "tests/vulkan/fixture/gpu.h"

namespace lanewise::test {
namespace {

constexpr VkFormat kFormat = VK_FORMAT_R8G8B8A8_UNORM;

bool hasAll(VkFlags64 flags, VkFlags64 wanted) { return (flags & wanted) == wanted; }

/// The loader answers these commands itself, so the test goes to the driver's library.
TEST_CASE("the driver itself names its version, has no layers or tools, and passes a message to its messengers") {
  const Gpu gpu({}, false);
  Dl_info where{};
  REQUIRE(dladdr(reinterpret_cast<void*>(vkGetDeviceProcAddr(gpu.device, "vkCmdDraw")), &where) != 0);
  const std::unique_ptr<void, int (*)(void*)> library(dlopen(where.dli_fname, RTLD_NOW), dlclose);
  const auto find = reinterpret_cast<PFN_vkGetInstanceProcAddr>(dlsym(library.get(), "vk_icdGetInstanceProcAddr"));
  VkInstance instance = VK_NULL_HANDLE;
#define DRIVER(name) reinterpret_cast<PFN_##name>(find(instance, #name))
  uint32_t version = 0;
  REQUIRE_VK(DRIVER(vkEnumerateInstanceVersion)(&version));
  CHECK(version >= VK_API_VERSION_1_3);
  uint32_t layers = 9;
  REQUIRE_VK(DRIVER(vkEnumerateInstanceLayerProperties)(&layers, nullptr));
  CHECK(layers == 0);

  const char* extension = VK_EXT_DEBUG_UTILS_EXTENSION_NAME;
  const VkApplicationInfo application{.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3};
  const VkInstanceCreateInfo info{
      VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, nullptr, 0, &application, 0, nullptr, 1, &extension};
  REQUIRE_VK(DRIVER(vkCreateInstance)(&info, nullptr, &instance));
  VkPhysicalDevice physicalDevice = listOf<VkPhysicalDevice>(DRIVER(vkEnumeratePhysicalDevices), instance).at(0);
  CHECK(listOf<VkLayerProperties>(DRIVER(vkEnumerateDeviceLayerProperties), physicalDevice).empty());
  CHECK(listOf<VkPhysicalDeviceToolProperties>(DRIVER(vkGetPhysicalDeviceToolProperties), physicalDevice).empty());

  constexpr VkDebugUtilsMessageTypeFlagsEXT kGeneralType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;
  std::string heard;
  const VkDebugUtilsMessengerCreateInfoEXT listener{
      VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
      nullptr,
      0,
      VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
      kGeneralType,
      [](auto, auto, const VkDebugUtilsMessengerCallbackDataEXT* data, void* text) {
        *static_cast<std::string*>(text) += data->pMessage;
        return VkBool32{VK_FALSE};
      },
      &heard};
  VkDebugUtilsMessengerEXT messenger = VK_NULL_HANDLE;
  REQUIRE_VK(DRIVER(vkCreateDebugUtilsMessengerEXT)(instance, &listener, nullptr, &messenger));
  const VkDebugUtilsMessengerCallbackDataEXT message{.sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CALLBACK_DATA_EXT,
                                                     .pMessage = "once"};
  for (const auto severity :
       {VK_DEBUG_UTILS_MESSAGE_SEVERITY_INFO_BIT_EXT, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT}) {
    DRIVER(vkSubmitDebugUtilsMessageEXT)(instance, severity, kGeneralType, &message);
  }
  CHECK(heard == "once");
  DRIVER(vkDestroyDebugUtilsMessengerEXT)(instance, messenger, nullptr);
  DRIVER(vkDestroyInstance)(instance, nullptr);
#undef DRIVER
}

TEST_CASE_FIXTURE(Gpu, "there is one group of one device, with one queue that does everything") {
  uint32_t count = 1;
  VkPhysicalDeviceGroupProperties group{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_GROUP_PROPERTIES};
  REQUIRE_VK(vkEnumeratePhysicalDeviceGroups(instance, &count, &group));
  CHECK(group.physicalDeviceCount == 1);
  CHECK(group.physicalDevices[0] == physicalDevice);

  const auto families = listOf<VkQueueFamilyProperties>(vkGetPhysicalDeviceQueueFamilyProperties, physicalDevice);
  REQUIRE(families.size() == 1);
  CHECK(families[0].queueFlags == (VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT));
  VkQueueFamilyProperties2 family{VK_STRUCTURE_TYPE_QUEUE_FAMILY_PROPERTIES_2};
  vkGetPhysicalDeviceQueueFamilyProperties2(physicalDevice, &count, &family);
  CHECK(std::memcmp(&family.queueFamilyProperties, families.data(), sizeof families[0]) == 0);

  const VkDeviceQueueInfo2 first{VK_STRUCTURE_TYPE_DEVICE_QUEUE_INFO_2};
  VkQueue found = VK_NULL_HANDLE;
  vkGetDeviceQueue2(device, &first, &found);
  CHECK(found == queue);
}

TEST_CASE("peer memory can be copied to, which every device group must allow") {
  const Gpu gpu({}, false);  // Valid usage asks for two devices.
  VkPeerMemoryFeatureFlags features = 0;
  vkGetDeviceGroupPeerMemoryFeatures(gpu.device, 0, 0, 0, &features);
  CHECK(hasAll(features, VK_PEER_MEMORY_FEATURE_COPY_DST_BIT));
}

TEST_CASE_FIXTURE(Gpu, "the required features, memory, formats and clocks are reported") {
  VkPhysicalDeviceFeatures features{.sparseBinding = VK_TRUE};
  vkGetPhysicalDeviceFeatures(physicalDevice, &features);
  CHECK(Words{features.robustBufferAccess, features.sparseBinding} == Words{1, 0});

  VkPhysicalDeviceMemoryProperties memory{};
  vkGetPhysicalDeviceMemoryProperties(physicalDevice, &memory);
  CHECK(hasAll(memory.memoryTypes[0].propertyFlags, VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                                                        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                                        VK_MEMORY_PROPERTY_HOST_COHERENT_BIT));
  CHECK(memory.memoryHeaps[memory.memoryTypes[0].heapIndex].size > 0);

  VkFormatProperties3 wide{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3};
  VkFormatProperties2 format{VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_2, &wide};
  vkGetPhysicalDeviceFormatProperties2(physicalDevice, kFormat, &format);
  constexpr VkFormatFeatureFlags kRequired =
      VK_FORMAT_FEATURE_COLOR_ATTACHMENT_BLEND_BIT | VK_FORMAT_FEATURE_STORAGE_IMAGE_BIT;
  CHECK(hasAll(format.formatProperties.optimalTilingFeatures, kRequired));
  CHECK(hasAll(wide.optimalTilingFeatures, kRequired | VK_FORMAT_FEATURE_2_STORAGE_WRITE_WITHOUT_FORMAT_BIT));

  VkPhysicalDeviceImageFormatInfo2 use{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_IMAGE_FORMAT_INFO_2,
                                       nullptr,
                                       kFormat,
                                       VK_IMAGE_TYPE_2D,
                                       VK_IMAGE_TILING_OPTIMAL,
                                       VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT};
  VkImageFormatProperties2 limits{VK_STRUCTURE_TYPE_IMAGE_FORMAT_PROPERTIES_2};
  REQUIRE_VK(vkGetPhysicalDeviceImageFormatProperties2(physicalDevice, &use, &limits));
  CHECK(limits.imageFormatProperties.maxExtent.width >= 4096);
  CHECK(hasAll(limits.imageFormatProperties.sampleCounts, VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT));
  use.format = VK_FORMAT_BC1_RGB_UNORM_BLOCK;
  CHECK(vkGetPhysicalDeviceImageFormatProperties2(physicalDevice, &use, &limits) == VK_ERROR_FORMAT_NOT_SUPPORTED);

  const auto clocks = listOf<VkTimeDomainEXT>(EXTENSION_FUNCTION(*this, vkGetPhysicalDeviceCalibrateableTimeDomainsEXT),
                                              physicalDevice);
  CHECK(std::ranges::count(clocks, VK_TIME_DOMAIN_DEVICE_EXT) == 1);
  CHECK(std::ranges::count(clocks, VK_TIME_DOMAIN_CLOCK_MONOTONIC_EXT) == 1);
}

TEST_CASE_FIXTURE(Gpu, "a set layout is supported unless it has too many descriptors") {
  for (const uint32_t count : {1024U, UINT32_MAX}) {
    const VkDescriptorSetLayoutBinding binding{0, kStorage, count, VK_SHADER_STAGE_ALL};
    const VkDescriptorSetLayoutCreateInfo info{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO, nullptr, 0, 1,
                                               &binding};
    VkDescriptorSetLayoutSupport support{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_SUPPORT, nullptr, 9};
    vkGetDescriptorSetLayoutSupport(device, &info, &support);
    CHECK(support.supported == (count == 1024 ? VK_TRUE : VK_FALSE));
  }
}

TEST_CASE_FIXTURE(Gpu, "memory, semaphores and fences can be shared as opaque files") {
  const VkPhysicalDeviceExternalBufferInfo bufferInfo{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_BUFFER_INFO, nullptr,
                                                      0, VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
                                                      VK_EXTERNAL_MEMORY_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalBufferProperties buffers{VK_STRUCTURE_TYPE_EXTERNAL_BUFFER_PROPERTIES};
  vkGetPhysicalDeviceExternalBufferProperties(physicalDevice, &bufferInfo, &buffers);
  CHECK(buffers.externalMemoryProperties.externalMemoryFeatures ==
        (VK_EXTERNAL_MEMORY_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_MEMORY_FEATURE_IMPORTABLE_BIT));

  const VkPhysicalDeviceExternalSemaphoreInfo semaphoreInfo{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_SEMAPHORE_INFO,
                                                            nullptr, VK_EXTERNAL_SEMAPHORE_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalSemaphoreProperties semaphores{VK_STRUCTURE_TYPE_EXTERNAL_SEMAPHORE_PROPERTIES};
  vkGetPhysicalDeviceExternalSemaphoreProperties(physicalDevice, &semaphoreInfo, &semaphores);
  CHECK(semaphores.externalSemaphoreFeatures ==
        (VK_EXTERNAL_SEMAPHORE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_SEMAPHORE_FEATURE_IMPORTABLE_BIT));

  const VkPhysicalDeviceExternalFenceInfo fenceInfo{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_EXTERNAL_FENCE_INFO, nullptr,
                                                    VK_EXTERNAL_FENCE_HANDLE_TYPE_OPAQUE_FD_BIT};
  VkExternalFenceProperties fences{VK_STRUCTURE_TYPE_EXTERNAL_FENCE_PROPERTIES};
  vkGetPhysicalDeviceExternalFenceProperties(physicalDevice, &fenceInfo, &fences);
  CHECK(fences.externalFenceFeatures ==
        (VK_EXTERNAL_FENCE_FEATURE_EXPORTABLE_BIT | VK_EXTERNAL_FENCE_FEATURE_IMPORTABLE_BIT));
}

TEST_CASE_FIXTURE(Gpu, "every list of sparse properties is empty") {
  const Image dense = image(kFormat, 4, 4);
  const VkPhysicalDeviceSparseImageFormatInfo2 format{VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SPARSE_IMAGE_FORMAT_INFO_2,
                                                      nullptr,
                                                      kFormat,
                                                      VK_IMAGE_TYPE_2D,
                                                      VK_SAMPLE_COUNT_1_BIT,
                                                      VK_IMAGE_USAGE_SAMPLED_BIT};
  const VkImageSparseMemoryRequirementsInfo2 made{VK_STRUCTURE_TYPE_IMAGE_SPARSE_MEMORY_REQUIREMENTS_INFO_2, nullptr,
                                                  dense.handle};
  const VkDeviceImageMemoryRequirements planned{VK_STRUCTURE_TYPE_DEVICE_IMAGE_MEMORY_REQUIREMENTS, nullptr,
                                                &dense.info};
  Words counts(5, 9);
  vkGetPhysicalDeviceSparseImageFormatProperties(physicalDevice, kFormat, format.type, format.samples, format.usage,
                                                 format.tiling, counts.data(), nullptr);
  vkGetPhysicalDeviceSparseImageFormatProperties2(physicalDevice, &format, &counts[1], nullptr);
  vkGetImageSparseMemoryRequirements(device, dense.handle, &counts[2], nullptr);
  vkGetImageSparseMemoryRequirements2(device, &made, &counts[3], nullptr);
  vkGetDeviceImageSparseMemoryRequirements(device, &planned, &counts[4], nullptr);
  CHECK(counts == Words(5));
}

TEST_CASE("private data is kept for each pair of slot and object, and starts as zero") {
  Gpu gpu;
  const VkPrivateDataSlotCreateInfo info{VK_STRUCTURE_TYPE_PRIVATE_DATA_SLOT_CREATE_INFO};
  const VkPrivateDataSlot slots[] = {gpu.make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot, info),
                                     gpu.make(vkCreatePrivateDataSlot, vkDestroyPrivateDataSlot, info)};
  const uint64_t fences[] = {reinterpret_cast<uint64_t>(gpu.fence()), reinterpret_cast<uint64_t>(gpu.fence())};
  for (int i = 1; i < 4; ++i)
    REQUIRE_VK(vkSetPrivateData(gpu.device, VK_OBJECT_TYPE_FENCE, fences[i / 2], slots[i % 2], uint64_t(i) << 40));
  for (int i = 0; i < 4; ++i) {
    uint64_t value = 9;
    vkGetPrivateData(gpu.device, VK_OBJECT_TYPE_FENCE, fences[i / 2], slots[i % 2], &value);
    CHECK(value == uint64_t(i) << 40);
  }
}

}  // namespace
}  // namespace lanewise::test
