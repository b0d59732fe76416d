#include "runtime/vulkan/graphics_pipeline.h"

#include "runtime/vulkan/descriptor_layout.h"
#include "runtime/vulkan/pipeline.h"
#include "runtime/vulkan/pipeline_state.h"

namespace lanewise::vulkan {
namespace {

constexpr Parts kShaders = kPreRasterization | kFragmentShader;
constexpr Parts kAfterRasterization = kFragmentShader | kFragmentOutput;

Parts partOf(VkShaderStageFlagBits stage) {
  return stage == VK_SHADER_STAGE_FRAGMENT_BIT ? kFragmentShader : kPreRasterization;
}

std::span<const VkPipeline> librariesOf(const VkGraphicsPipelineCreateInfo& info) {
  const auto* linked = find<VkPipelineLibraryCreateInfoKHR>(info.pNext);
  return linked != nullptr ? items(linked->pLibraries, linked->libraryCount) : std::span<const VkPipeline>();
}

/// The parts that the create info itself describes.
Parts partsOf(const VkGraphicsPipelineCreateInfo& info) {
  if (const auto* named = find<VkGraphicsPipelineLibraryCreateInfoEXT>(info.pNext)) return named->flags;
  if ((info.flags & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 || !librariesOf(info).empty()) return 0;
  return kVertexInput | kPreRasterization | kAfterRasterization;
}

}  // namespace

GraphicsPipeline::GraphicsPipeline(const VkGraphicsPipelineCreateInfo& info, const compiler::Options& options) {
  for (VkPipeline library : librariesOf(info)) link(*from(library)->graphics);
  addParts(info, partsOf(info));
  if (program_ || ((parts_ & kShaders) != kShaders && !alwaysDiscards_)) return;

  std::vector<frontend::Source> sources;
  for (const ShaderStage& stage : stages_) {
    if (!alwaysDiscards_ || stage.source.stage != ir::Stage::Fragment) sources.push_back(stage.source);
  }
  program_ = std::make_shared<compiler::GraphicsProgram>(sources, layout_, options);
  stages_ = {};
  layout_ = {};
}

void GraphicsPipeline::link(const GraphicsPipeline& library) {
  parts_ |= library.parts_;
  alwaysDiscards_ |= library.alwaysDiscards_;
  addState(library.state_, library.fixed_);
  stages_.insert(stages_.end(), library.stages_.begin(), library.stages_.end());
  layout_.insert(layout_.end(), library.layout_.begin(), library.layout_.end());
  if (library.program_) program_ = library.program_;
}

void GraphicsPipeline::addParts(const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  parts &= ~parts_;
  if ((parts & kPreRasterization) != 0) alwaysDiscards_ = alwaysDiscards(info);
  if (alwaysDiscards_) parts &= ~kAfterRasterization;
  if (parts == 0) return;
  parts_ |= parts;
  addState(readState(info, parts), fixedPieces(parts, dynamicStatesOf(info)));

  if ((parts & kShaders) == 0) return;
  for (const VkPipelineShaderStageCreateInfo& stage : items(info.pStages, info.stageCount)) {
    if ((parts & partOf(stage.stage)) == 0) continue;
    stages_.emplace_back(stage).source.viewIndexIsDeviceIndex =
        (info.flags & VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT) != 0;
  }
  // Each library's layout has the sets that its own shaders use, and they agree where both have one.
  if (const PipelineLayout* layout = from(info.layout)) {
    layout_.insert(layout_.end(), layout->bindings.begin(), layout->bindings.end());
  }
}

void GraphicsPipeline::addState(const raster::DrawState& state, std::span<const CopyState> pieces) {
  for (const CopyState copy : pieces) copy(state_, state);
  fixed_.insert(fixed_.end(), pieces.begin(), pieces.end());
}

void GraphicsPipeline::applyTo(raster::DrawState& live) const {
  live.program = program_.get();
  for (const CopyState copy : fixed_) copy(live, state_);
}

}  // namespace lanewise::vulkan
