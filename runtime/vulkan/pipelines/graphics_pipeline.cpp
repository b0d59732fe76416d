#include "runtime/vulkan/pipelines/graphics_pipeline.h"

#include "runtime/raster/geometry/input_check.h"
#include "runtime/vulkan/descriptors/descriptor_layout.h"
#include "runtime/vulkan/pipelines/create_flags.h"
#include "runtime/vulkan/pipelines/pipeline.h"
#include "runtime/vulkan/pipelines/shader_module.h"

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
  if ((flagsOf(info) & VK_PIPELINE_CREATE_LIBRARY_BIT_KHR) != 0 || !librariesOf(info).empty()) return 0;
  return kVertexInput | kPreRasterization | kAfterRasterization;
}

}  // namespace

GraphicsPipeline::GraphicsPipeline(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader) {
  for (VkPipeline library : librariesOf(info)) link(*from(library)->graphics);
  addParts(device, info, reader);
  if ((parts_ & kShaders) != kShaders && !alwaysDiscards_) return;

  const auto isUnused = [&](const auto& stage) {
    return alwaysDiscards_ && stage->shader().stage == ir::Stage::Fragment;
  };
  std::erase_if(stages_, isUnused);
  if (!program_) program_ = std::make_shared<compiler::GraphicsProgram>(stages_, reader.options());

  // What the pipeline fixes is refused now. What it leaves dynamic stands in as valid, and is checked by each draw.
  raster::DrawState trial;
  if (program_->linkage().tessellation) trial.input.topology = raster::Topology::PatchList;
  applyTo(trial);
  raster::checkVertexInput(trial);
}

void GraphicsPipeline::link(const GraphicsPipeline& library) {
  parts_ |= library.parts_;
  alwaysDiscards_ |= library.alwaysDiscards_;
  state_.link(library.state_);
  stages_.insert(stages_.end(), library.stages_.begin(), library.stages_.end());
  if (library.program_) program_ = library.program_;
}

bool GraphicsPipeline::hasMeshShader(const VkGraphicsPipelineCreateInfo& info, Parts parts) const {
  if ((parts & kPreRasterization) == 0)
    return std::ranges::any_of(stages_, [](const auto& stage) { return stage->shader().stage == ir::Stage::Mesh; });
  return std::ranges::count(items(info.pStages, info.stageCount), VK_SHADER_STAGE_MESH_BIT_EXT,
                            &VkPipelineShaderStageCreateInfo::stage) != 0;
}

void GraphicsPipeline::addParts(Device& device, const VkGraphicsPipelineCreateInfo& info, ShaderReader& reader) {
  Parts parts = partsOf(info) & ~parts_;
  if ((parts & kPreRasterization) != 0) alwaysDiscards_ = alwaysDiscards(info);
  if (alwaysDiscards_) parts &= ~kAfterRasterization;
  if (hasMeshShader(info, parts)) parts &= ~kVertexInput;
  if (parts == 0) return;
  parts_ |= parts;
  state_.read(info, parts);

  if ((parts & kShaders) == 0) return;
  // A library's layout has at least the sets that its own shaders use.
  const PipelineLayout* layout = from(info.layout);
  for (const VkPipelineShaderStageCreateInfo& stage : items(info.pStages, info.stageCount)) {
    if ((parts & partOf(stage.stage)) != 0) stages_.push_back(reader.read({device, stage, info.pNext}, layout));
  }
}

void GraphicsPipeline::applyTo(raster::DrawState& live) const {
  live.program = program_.get();
  state_.applyTo(live);
}

}  // namespace lanewise::vulkan
