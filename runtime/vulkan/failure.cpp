#include "runtime/vulkan/failure.h"

#include <cstdio>
#include <system_error>

#include "runtime/vulkan/command_buffer.h"
#include "runtime/vulkan/device.h"
#include "runtime/vulkan/instance.h"
#include "runtime/wsi/output.h"

namespace lanewise::vulkan {
namespace {

void tell(Instance* instance, const char* message) {
  if (*message == '\0') return;
  std::fprintf(stderr, "lanewise: %s\n", message);
  if (instance != nullptr) instance->broadcastError(VK_DEBUG_UTILS_MESSAGE_TYPE_GENERAL_BIT_EXT, "lanewise", message);
}

}  // namespace

VkResult reportFailure(Instance* instance) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    tell(instance, error.what());
    return error.result;
  } catch (const wsi::OutputLost& error) {
    tell(instance, error.what());
    return VK_ERROR_SURFACE_LOST_KHR;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::system_error& error) {  // No more files, threads or mappings.
    tell(instance, error.what());
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    tell(instance, error.what());
    return VK_ERROR_UNKNOWN;
  } catch (...) {
    return VK_ERROR_UNKNOWN;
  }
}

VkResult reportFailure(PhysicalDevice* physicalDevice) noexcept { return reportFailure(&physicalDevice->instance); }
VkResult reportFailure(Device* device) noexcept { return reportFailure(&device->instance); }
VkResult reportFailure(Queue* queue) noexcept { return reportFailure(&queue->device); }
VkResult reportFailure(CommandBuffer* commands) noexcept { return commands->result = reportFailure(&commands->device); }

}  // namespace lanewise::vulkan
