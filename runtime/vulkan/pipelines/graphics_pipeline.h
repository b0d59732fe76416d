// A graphics pipeline, or a library that holds some parts of one.
#pragma once

#include <memory>

#include "jit/compiler/graphics.h"
#include "runtime/vulkan/entry/object.h"
#include "runtime/vulkan/pipelines/shader_reader.h"
#include "runtime/vulkan/state/fixed_state.h"

namespace lanewise::vulkan {

class GraphicsPipeline {
 public:
  /// Keeps no reference to the libraries.
  GraphicsPipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader);

  /// Replaces the program, and the state that is not dynamic.
  void applyTo(raster::DrawState& live) const;

 private:
  void link(const GraphicsPipeline& library);
  /// `parts` are those that the create info adds.
  bool hasMeshShader(const VkGraphicsPipelineCreateInfo& info, Parts parts) const;
  void addParts(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader);

  Parts parts_ = 0;
  bool alwaysDiscards_ = false;
  FixedState state_;

  std::vector<compiler::SharedStage> stages_;
  std::shared_ptr<compiler::GraphicsProgram> program_;  ///< Null until all the stages have met.
};

}  // namespace lanewise::vulkan
