// The callbacks of VK_EXT_debug_utils. They may be called only inside a Vulkan command, on the thread that called it.
// So what the driver's own threads report is kept until a command of a device ends, such as the wait for that work.
#pragma once

#include <atomic>
#include <list>
#include <mutex>
#include <string>
#include <vector>

#include "generated/api.h"

namespace lanewise::vulkan {

class Messengers {
 public:
  using Info = VkDebugUtilsMessengerCreateInfoEXT;
  using Type = VkDebugUtilsMessageTypeFlagBitsEXT;

  /// `messenger` must live until it is removed, and gets all that was reported before then.
  void add(const Info& messenger);
  void remove(const Info& messenger);

  void broadcast(VkDebugUtilsMessageSeverityFlagBitsEXT severity, VkDebugUtilsMessageTypeFlagsEXT types,
                 const VkDebugUtilsMessengerCallbackDataEXT& message);
  /// A message of the driver's own, from any thread. On one of the application's it allocates nothing, so it may follow
  /// a failed allocation. `id` is a literal.
  void reportError(Type type, const char* id, const char* text) noexcept;
  /// Returns once all that is being kept has reached the callbacks, through this thread or another.
  void deliver();

  static void sendError(const Info& messenger, Type type, const char* id, const char* text);

 private:
  struct Report {
    Type type;
    const char* id;
    std::string text;
  };

  void broadcastError(Type type, const char* id, const char* text) const;

  std::mutex mutex_;  ///< Guards `messengers_`, and is held while callbacks run.
  std::vector<const Info*> messengers_;
  std::mutex keptMutex_;
  std::list<Report> kept_;
  std::atomic<size_t> undelivered_ = 0;
};

}  // namespace lanewise::vulkan
