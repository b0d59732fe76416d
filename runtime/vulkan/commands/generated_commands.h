// Device-generated commands. The queue's thread reads each sequence when it gets there, as it does an indirect draw, so
// there is nothing to preprocess.
#pragma once

#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct IndirectCommandsLayout : Object {
  IndirectCommandsLayout(Device&, const VkIndirectCommandsLayoutCreateInfoEXT& info);

  /// Beside its type and its offset, each has only the members that its type needs.
  struct Token {
    VkIndirectCommandsTokenTypeEXT type{};
    uint32_t offset = 0;
    VkPushConstantRange range{};
    uint32_t vertexBinding = 0;
    uint32_t shaderCount = 0;  ///< Or 0 for a pipeline.
    bool hasDxgiIndices = false;
  };

  uint32_t stride;
  std::vector<Token> tokens;
};

/// One of the two lists is empty. An entry that has not been written is null.
struct IndirectExecutionSet : Object {
  IndirectExecutionSet(Device&, const VkIndirectExecutionSetCreateInfoEXT& info);

  std::vector<const Pipeline*> pipelines;
  std::vector<const Shader*> shaders;
};

}  // namespace lanewise::vulkan
