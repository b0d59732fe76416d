// VK_EXT_debug_utils. Messages reach the application's messengers; they use the names of shader modules.
// Other names and labels are for layers, and are dropped.
#include "runtime/vulkan/instance.h"
#include "runtime/vulkan/shader_module.h"

namespace lanewise::vulkan {

DebugUtilsMessenger::DebugUtilsMessenger(Instance& parent, const VkDebugUtilsMessengerCreateInfoEXT& createInfo)
    : instance(parent), info(createInfo) {
  const std::lock_guard lock(instance.messengersMutex);
  instance.messengers.push_back(this);
}

DebugUtilsMessenger::~DebugUtilsMessenger() {
  const std::lock_guard lock(instance.messengersMutex);
  std::erase(instance.messengers, this);
}

void Instance::broadcast(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                         const VkDebugUtilsMessengerCallbackDataEXT& message) {
  const std::lock_guard lock(messengersMutex);
  for (const DebugUtilsMessenger* messenger : messengers) {
    const VkDebugUtilsMessengerCreateInfoEXT& info = messenger->info;
    if ((info.messageSeverity & severity) != 0 && (info.messageType & types) != 0) {
      info.pfnUserCallback(severity, types, &message, info.pUserData);
    }
  }
}

void Instance::broadcastError(VkDebugUtilsMessageTypeFlagBitsEXT type, const char* id, const char* text) {
  broadcast(VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT, type,
            {.sType = Tag<VkDebugUtilsMessengerCallbackDataEXT>::value, .pMessageIdName = id, .pMessage = text});
}

void api::submitDebugUtilsMessage(Instance& instance, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                  VkDebugUtilsMessageTypeFlagsEXT types,
                                  const VkDebugUtilsMessengerCallbackDataEXT& message) {
  instance.broadcast(severity, types, message);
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
