#include "runtime/vulkan/device/messengers.h"

#include <cstdio>
#include <new>

#include "runtime/exec/threads.h"

namespace lanewise::vulkan {
namespace {

void send(const Messengers::Info& messenger, VkDebugUtilsMessageSeverityFlagBitsEXT severity,
          VkDebugUtilsMessageTypeFlagsEXT types, const VkDebugUtilsMessengerCallbackDataEXT& message) {
  if ((messenger.messageSeverity & severity) != 0 && (messenger.messageType & types) != 0) {
    messenger.pfnUserCallback(severity, types, &message, messenger.pUserData);
  }
}

}  // namespace

void Messengers::sendError(const Info& messenger, Type type, const char* id, const char* text) {
  send(messenger, VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT, type,
       {.sType = Tag<VkDebugUtilsMessengerCallbackDataEXT>::value, .pMessageIdName = id, .pMessage = text});
}

void Messengers::add(const Info& messenger) {
  const std::lock_guard lock(mutex_);
  messengers_.push_back(&messenger);
}

void Messengers::remove(const Info& messenger) {
  deliver();
  const std::lock_guard lock(mutex_);
  std::erase(messengers_, &messenger);
}

void Messengers::broadcast(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                           const VkDebugUtilsMessengerCallbackDataEXT& message) {
  const std::lock_guard lock(mutex_);
  for (const Info* messenger : messengers_) send(*messenger, severity, types, message);
}

void Messengers::broadcastError(Type type, const char* id, const char* text) const {
  for (const Info* messenger : messengers_) sendError(*messenger, type, id, text);
}

void Messengers::reportError(Type type, const char* id, const char* text) noexcept try {
  if (exec::isDriverThread()) {
    const std::lock_guard lock(keptMutex_);
    kept_.push_back({type, id, text});
    ++undelivered_;
    return;
  }
  deliver();
  const std::lock_guard lock(mutex_);
  broadcastError(type, id, text);
} catch (const std::bad_alloc&) {
  std::fputs("lanewise: there is no memory to keep that message for the debug messengers\n", stderr);
}

void Messengers::deliver() {
  if (undelivered_ == 0) return;
  const std::lock_guard lock(mutex_);
  std::list<Report> reports;
  {
    const std::lock_guard keptLock(keptMutex_);
    reports.swap(kept_);
  }
  for (const Report& report : reports) broadcastError(report.type, report.id, report.text.c_str());
  undelivered_ -= reports.size();
}

}  // namespace lanewise::vulkan
