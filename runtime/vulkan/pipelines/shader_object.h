// VkShaderEXT: one compiled stage. The stages that a draw finds bound are linked then, and only once.
#pragma once

#include "jit/compiler/graphics.h"
#include "runtime/vulkan/pipelines/shader_reader.h"

namespace lanewise::vulkan {

struct Execution;

struct Shader : Object {
  Shader(Device& parent, const VkShaderCreateInfoEXT& info);
  ~Shader();

  Device& device;
  /// A digest, and then lists of the entry point's name, the SPIR-V, the constants and the heap mappings.
  std::string binary;
  compiler::SharedStage stage;
};

/// The shader may be null.
void bindShader(Execution& execution, ir::Stage stage, const Shader* shader);

}  // namespace lanewise::vulkan
