// VK_EXT_debug_utils. Messages reach the application's messengers; they use the names of shader modules.
// Other names and labels are for layers, and are dropped.
#include "runtime/vulkan/device/instance.h"
#include "runtime/vulkan/pipelines/shader_module.h"

namespace lanewise::vulkan {

DebugUtilsMessenger::DebugUtilsMessenger(Instance& parent, const VkDebugUtilsMessengerCreateInfoEXT& createInfo)
    : instance(parent), info(createInfo) {
  instance.messengers.add(info);
}

DebugUtilsMessenger::~DebugUtilsMessenger() { instance.messengers.remove(info); }

void api::submitDebugUtilsMessage(Instance& instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                  VkDebugUtilsMessageTypeFlagsEXT types,
                                  const VkDebugUtilsMessengerCallbackDataEXT& message) {
  instance.messengers.broadcast(severity, types, message);
}

void api::setDebugUtilsObjectName(Device&, const VkDebugUtilsObjectNameInfoEXT& info) {
  if (info.objectType != VK_OBJECT_TYPE_SHADER_MODULE) return;
  from(reinterpret_cast<VkShaderModule>(info.objectHandle))->name = info.pObjectName != nullptr ? info.pObjectName : "";
}

void api::setDebugUtilsObjectTag(Device&, const VkDebugUtilsObjectTagInfoEXT&) {}
void api::queueBeginDebugUtilsLabel(Queue&, const VkDebugUtilsLabelEXT&) {}
void api::queueInsertDebugUtilsLabel(Queue&, const VkDebugUtilsLabelEXT&) {}
void api::queueEndDebugUtilsLabel(Queue&) {}
void api::cmdBeginDebugUtilsLabel(CommandBuffer&, const VkDebugUtilsLabelEXT&) {}
void api::cmdInsertDebugUtilsLabel(CommandBuffer&, const VkDebugUtilsLabelEXT&) {}
void api::cmdEndDebugUtilsLabel(CommandBuffer&) {}

}  // namespace lanewise::vulkan
