#include "runtime/vulkan/entry/failure.h"

#include <cstdio>
#include <system_error>

#include "runtime/vulkan/commands/command_buffer.h"
#include "runtime/vulkan/device/device.h"
#include "runtime/vulkan/device/instance.h"
#include "runtime/wsi/output.h"

namespace lanewise::vulkan {
namespace {

constexpr const char* kMessageId = "lanewise";
constexpr auto kMessageType = VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT;

template <typename Listener>
VkResult report(const Listener& listener) {
  const auto tell = [&](const char* message) {
    if (*message == '\0') return;
    std::fprintf(stderr, "lanewise: %s\n", message);
    listener(message);
  };
  try {
    throw;
  } catch (const Error& error) {
    tell(error.what());
    return error.result;
  } catch (const wsi::OutputLost& error) {
    tell(error.what());
    return VK_ERROR_SURFACE_LOST_KHR;
  } catch (const wsi::WindowInUse& error) {
    tell(error.what());
    return VK_ERROR_NATIVE_WINDOW_IN_USE_KHR;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::system_error& error) {  // No more files, threads or mappings.
    tell(error.what());
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    tell(error.what());
    return VK_ERROR_UNKNOWN;
  } catch (...) {
    return VK_ERROR_UNKNOWN;
  }
}

}  // namespace

VkResult reportFailure(Instance* instance) noexcept {
  return report([&](const char* message) {
    if (instance != nullptr) instance->messengers.reportError(kMessageType, kMessageId, message);
  });
}

VkResult reportFailure(const VkInstanceCreateInfo* info) noexcept {
  return report([&](const char* message) {
    for (const void* chain = info->pNext; const auto* messenger = find<Messengers::Info>(chain);) {
      Messengers::sendError(*messenger, kMessageType, kMessageId, message);
      chain = messenger->pNext;
    }
  });
}

VkResult reportFailure(PhysicalDevice* physicalDevice) noexcept { return reportFailure(&physicalDevice->instance); }
VkResult reportFailure(Device* device) noexcept { return reportFailure(&device->instance); }
VkResult reportFailure(Queue* queue) noexcept { return reportFailure(&queue->device); }
VkResult reportFailure(CommandBuffer* commands) noexcept { return commands->result = reportFailure(&commands->device); }

}  // namespace lanewise::vulkan
