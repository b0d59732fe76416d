// One stage of a pipeline, or a shader object.
#pragma once

#include <vulkan/vulkan_core.h>

#include <memory>
#include <optional>

#include "command/shader/source.h"

namespace lanewise::layer {

struct Object;

class Shader {
 public:
  struct Binding {
    uint32_t set, binding;
    uint32_t variable;
    std::string name;
    bool isWritten;
  };
  struct Interface {
    std::vector<Binding> bindings;  // Those that the code uses.
    bool hasHiddenAccesses = false, searchesStructures = false;
    std::string sourceFile;
    uint32_t hash = 0;
  };

  // Reads the code at the first call.
  const Interface& interface();
  // With the best name at hand, and a hash of the code: fragment "sky.frag" 0123abcd
  std::string title(const Object& owner);

  VkShaderStageFlagBits stage;
  std::string entryPoint;
  std::shared_ptr<const shader::Spirv> code;  // Null where the driver got only an identifier or a binary.
  std::shared_ptr<const Object> module;
  std::optional<Interface> known;
};

}  // namespace lanewise::layer
