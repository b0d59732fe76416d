// A Vulkan instance, with the validation layer on request.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string>
#include <vector>

namespace lanewise::vk {

// Throws, naming the call and the code, unless the result is success.
void check(VkResult result, const char* call);

class Instance {
 public:
  // `errors` receives what the driver and the layers report through VK_EXT_debug_utils, and must outlive the instance.
  explicit Instance(std::vector<std::string> extensions = {}, std::vector<std::string>* errors = nullptr,
                    bool validate = false);
  Instance(const Instance&) = delete;
  ~Instance();

  std::vector<VkPhysicalDevice> physicalDevices() const;

 private:
  VkInstance instance_ = VK_NULL_HANDLE;
  VkDebugUtilsMessengerEXT messenger_ = VK_NULL_HANDLE;
};

}  // namespace lanewise::vk
