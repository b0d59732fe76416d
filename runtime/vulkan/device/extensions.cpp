// Lists and enables the extensions of the generated table.
#include <algorithm>

#include "runtime/vulkan/device/capabilities.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

void listExtensions(Level level, const char* layerName, Enumeration<VkExtensionProperties>& listed) {
  if (layerName != nullptr) throw Error(VK_ERROR_LAYER_NOT_PRESENT);
  for (const ExtensionInfo& extension : extensions()) {
    if (extension.level == level) listed.next() = extension.properties;
  }
}

ExtensionSet selectExtensions(Level level, std::span<const char* const> names) {
  ExtensionSet selected;
  const std::span<const ExtensionInfo> all = extensions();
  for (const std::string_view name : names) {
    const auto found = std::ranges::find_if(all, [&](const ExtensionInfo& extension) {
      return extension.level == level && name == extension.properties.extensionName;
    });
    if (found == all.end()) throw Error(VK_ERROR_EXTENSION_NOT_PRESENT, std::string(name) + " is not supported");
    selected.set(found - all.begin());
  }
  return selected;
}

}  // namespace lanewise::vulkan
