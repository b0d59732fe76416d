// A graphics pipeline, translated into the rasterizer's state.
#pragma once

#include <memory>

#include "jit/compiler/graphics.h"
#include "runtime/vulkan/dynamic_state.h"

namespace lanewise::vulkan {

class GraphicsPipeline {
 public:
  GraphicsPipeline(const VkGraphicsPipelineCreateInfo& info, const compiler::Options& options);

  /// Replaces all of the live state that neither is dynamic nor comes from other commands.
  void applyTo(raster::DrawState& live) const;

 private:
  std::unique_ptr<compiler::GraphicsProgram> program_;
  raster::DrawState state_;
  std::vector<CopyState> dynamic_;
};

}  // namespace lanewise::vulkan
