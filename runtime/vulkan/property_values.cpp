#include "runtime/vulkan/property_values.h"

#include <fmt/core.h>
#include <unistd.h>

#include "jit/compiler/digest.h"

namespace lanewise::vulkan {

VkDeviceSize heapBytes() { return static_cast<VkDeviceSize>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE); }

std::string deviceName(const exec::Settings& settings) {
  return fmt::format("{} ({})", kDriverName, abi::kIsaNames[static_cast<size_t>(settings.compiler.isa)]);
}

std::string driverInfo() { return fmt::format("{} {}", kDriverName, LANEWISE_VERSION); }

Uuid uuidOf(std::string_view text) { return compiler::digestOf(text); }

Uuid pipelineCacheUuid(const exec::Settings& settings) {
  return uuidOf(deviceName(settings).append(compiler::compilerVersion()));
}

}  // namespace lanewise::vulkan
