#include "runtime/vulkan/device/property_values.h"

#include <fmt/core.h>

#include "jit/compiler/digest.h"

namespace lanewise::vulkan {

std::string deviceName(const exec::Settings& settings) {
  return fmt::format("{} ({})", kDriverName, settings.compiler.target->name);
}

std::string driverInfo() { return fmt::format("{} {}", kDriverName, LANEWISE_VERSION); }

Uuid uuidOf(std::string_view text) { return compiler::digestOf(text); }

Uuid driverUuid() {
  constexpr std::string_view kSourceHash =
#include "generated/source_hash.inc"
      ;
  return uuidOf(driverInfo().append(kSourceHash));
}

Uuid pipelineCacheUuid(const exec::Settings& settings) {
  return uuidOf(deviceName(settings).append(compiler::compilerVersion()));
}

}  // namespace lanewise::vulkan
