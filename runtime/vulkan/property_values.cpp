#include "runtime/vulkan/property_values.h"

#include <fmt/core.h>

#include "jit/compiler/digest.h"

namespace lanewise::vulkan {

std::string deviceName(const exec::Settings& settings) {
  return fmt::format("{} ({})", kDriverName, abi::kIsaNames[static_cast<size_t>(settings.compiler.isa)]);
}

std::string driverInfo() { return fmt::format("{} {}", kDriverName, LANEWISE_VERSION); }

Uuid uuidOf(std::string_view text) { return compiler::digestOf(text); }

Uuid pipelineCacheUuid(const exec::Settings& settings) {
  return uuidOf(deviceName(settings).append(compiler::compilerVersion()));
}

}  // namespace lanewise::vulkan
