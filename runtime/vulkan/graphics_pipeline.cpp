#include "runtime/vulkan/graphics_pipeline.h"

#include "runtime/vulkan/descriptor_layout.h"
#include "runtime/vulkan/pipeline.h"
#include "runtime/vulkan/pipeline_state.h"
#include "runtime/vulkan/shader_module.h"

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

GraphicsPipeline::GraphicsPipeline(const Device& device, const VkGraphicsPipelineCreateInfo& info,
                                   const compiler::Options& options)
    : options_(options) {
  for (VkPipeline library : librariesOf(info)) link(*from(library)->graphics);
  addParts(device, info, partsOf(info));
  if (program_ || ((parts_ & kShaders) != kShaders && !alwaysDiscards_)) return;

  if (alwaysDiscards_) std::erase_if(shaders_, [](const auto& shader) { return shader->stage == ir::Stage::Fragment; });
  program_ = std::make_shared<compiler::GraphicsProgram>(shaders_, layout_, options_);
  shaders_ = {};
  layout_ = {};
}

bool GraphicsPipeline::isQuickToMake(const VkGraphicsPipelineCreateInfo& info) {
  return (partsOf(info) & kShaders) == 0;
}

void GraphicsPipeline::link(const GraphicsPipeline& library) {
  parts_ |= library.parts_;
  alwaysDiscards_ |= library.alwaysDiscards_;
  addState(library.state_, library.fixed_);
  shaders_.insert(shaders_.end(), library.shaders_.begin(), library.shaders_.end());
  for (const auto& cache : library.options_.caches) {
    if (std::ranges::count(options_.caches, cache) == 0) options_.caches.insert(options_.caches.begin(), cache);
  }
  layout_.insert(layout_.end(), library.layout_.begin(), library.layout_.end());
  if (library.program_) program_ = library.program_;
}

void GraphicsPipeline::addParts(const Device& device, const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  parts &= ~parts_;
  if ((parts & kPreRasterization) != 0) alwaysDiscards_ = alwaysDiscards(info);
  if (alwaysDiscards_) parts &= ~kAfterRasterization;
  if (parts == 0) return;
  parts_ |= parts;
  addState(readState(info, parts), fixedPieces(parts, dynamicStatesOf(info)));

  if ((parts & kShaders) == 0) return;
  for (const VkPipelineShaderStageCreateInfo& stage : items(info.pStages, info.stageCount)) {
    if ((parts & partOf(stage.stage)) == 0) continue;
    ShaderStage given(device, stage, info.pNext);
    given.source.viewIndexIsDeviceIndex = (info.flags & VK_PIPELINE_CREATE_VIEW_INDEX_FROM_DEVICE_INDEX_BIT) != 0;
    shaders_.push_back(std::make_shared<ir::Shader>(compiler::readShader(given.source, options_)));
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
