// A graphics pipeline, or a library that holds some parts of one.
#pragma once

#include <memory>

#include "jit/compiler/graphics.h"
#include "runtime/vulkan/object.h"
#include "runtime/vulkan/state_pieces.h"

namespace lanewise::vulkan {

class GraphicsPipeline {
 public:
  /// Keeps no reference to the libraries.
  GraphicsPipeline(const Device& device, const VkGraphicsPipelineCreateInfo& info, const compiler::Options& options);

  /// Whether making it reads no shader, but only links libraries or notes state.
  static bool isQuickToMake(const VkGraphicsPipelineCreateInfo& info);

  /// Replaces the program, and the state that is not dynamic.
  void applyTo(raster::DrawState& live) const;

 private:
  void link(const GraphicsPipeline& library);
  void addParts(const Device& device, const VkGraphicsPipelineCreateInfo& info, Parts parts);
  void addState(const raster::DrawState& state, std::span<const CopyState> pieces);

  Parts parts_ = 0;
  bool alwaysDiscards_ = false;
  raster::DrawState state_;
  std::vector<CopyState> fixed_;

  /// These wait here until all the shaders have met.
  std::vector<compiler::SharedShader> shaders_;
  abi::Layout layout_;
  compiler::Options options_;  ///< With the caches of every library.
  /// All the pipelines that link one library of both kinds of shader share its kernels.
  std::shared_ptr<compiler::GraphicsProgram> program_;
};

}  // namespace lanewise::vulkan
