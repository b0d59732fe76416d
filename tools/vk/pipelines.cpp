#include <deque>

#include "tools/vk/bound_pipeline.h"

namespace lanewise::vk {
namespace {

using namespace workload;

// The create infos of a pipeline's stages, and what they point to.
class Stages {
 public:
  Stages(Context& context, const Pipeline& pipeline) {
    for (const ShaderStage& stage : pipeline.stages) add(context, stage);
  }

  std::vector<VkPipelineShaderStageCreateInfo> infos;

 private:
  struct Extras {
    std::vector<VkSpecializationMapEntry> entries;
    std::vector<uint32_t> values;
    VkSpecializationInfo specialization;
    VkPipelineShaderStageRequiredSubgroupSizeCreateInfo subgroup;
  };

  void add(Context& context, const ShaderStage& stage) {
    Extras& extras = extras_.emplace_back();
    for (const auto& [id, value] : stage.specialization) {
      extras.entries.push_back({id, countOf(extras.values) * 4, 4});
      extras.values.push_back(value);
    }
    extras.specialization = {countOf(extras.entries), extras.entries.data(), extras.values.size() * 4,
                             extras.values.data()};
    const auto& sizes = context.device.features().subgroupSizes;
    extras.subgroup = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO, nullptr,
                       stage.subgroupSize == ShaderStage::kSmallestSubgroup  ? sizes.minSubgroupSize
                       : stage.subgroupSize == ShaderStage::kLargestSubgroup ? sizes.maxSubgroupSize
                                                                             : stage.subgroupSize};
    const shader::Spirv& words = context.workload.shaders[stage.shader].words;
    const VkShaderModule module =
        context.device.make(vkCreateShaderModule, vkDestroyShaderModule,
                            {VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0, words.size() * 4, words.data()},
                            "vkCreateShaderModule");
    infos.push_back({VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                     stage.subgroupSize != 0 ? &extras.subgroup : nullptr, stage.subgroupFlags,
                     static_cast<VkShaderStageFlagBits>(1 << int(stage.stage)), module, stage.entryPoint.c_str(),
                     extras.entries.empty() ? nullptr : &extras.specialization});
  }

  std::deque<Extras> extras_;
};

std::vector<VkPipelineColorBlendAttachmentState> blendStates(const Workload& workload, const BoundPipeline& bound) {
  std::vector states(bound.passes.colorSlots, bound.pipeline.state.blend);
  for (const auto& [location, color] : bound.pipeline.targets.colors) {
    if (workload.resources[color.resource].type.fields[0].isInteger()) states[location].blendEnable = VK_FALSE;
  }
  return states;
}

}  // namespace

VkPipeline makeComputePipeline(Context& context, const BoundPipeline& bound) {
  const Stages stages(context, bound.pipeline);
  const VkComputePipelineCreateInfo info{.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                         .stage = stages.infos[0],
                                         .layout = bound.descriptors.layout};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateComputePipelines(context.device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateComputePipelines");
  return context.device.own(pipeline, vkDestroyPipeline);
}

VkPipeline makeGraphicsPipeline(Context& context, const BoundPipeline& bound, const Draw& draw) {
  const GraphicsState& state = bound.pipeline.state;
  const VkExtent2D size{bound.pipeline.targets.width, bound.pipeline.targets.height};
  const Stages stages(context, bound.pipeline);

  std::vector<VkVertexInputBindingDescription> buffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  for (const VertexInput& input : draw.inputs) {
    attributes.push_back({input.location, countOf(buffers), input.format, 0});
    buffers.push_back({countOf(buffers), input.stride, input.rate});
  }
  const VkPipelineVertexInputStateCreateInfo vertexInput{VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
                                                         nullptr,
                                                         0,
                                                         countOf(buffers),
                                                         buffers.data(),
                                                         countOf(attributes),
                                                         attributes.data()};
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = draw.topology,
      .primitiveRestartEnable = state.primitiveRestart};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = state.patchControlPoints};
  const VkViewport viewport =
      state.viewport.value_or(VkViewport{0, 0, static_cast<float>(size.width), static_cast<float>(size.height), 0, 1});
  const VkRect2D scissor = state.scissor.value_or(VkRect2D{{}, size});
  const VkPipelineViewportStateCreateInfo viewports{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &viewport, 1, &scissor};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = bound.passes.samples,
      .alphaToCoverageEnable = state.alphaToCoverage};
  const auto blends = blendStates(context.workload, bound);
  VkPipelineColorBlendStateCreateInfo blend{.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                                            .logicOpEnable = state.logicOp.has_value(),
                                            .logicOp = state.logicOp.value_or(VK_LOGIC_OP_COPY),
                                            .attachmentCount = countOf(blends),
                                            .pAttachments = blends.data()};
  std::ranges::copy(state.blendConstants, blend.blendConstants);

  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = countOf(stages.infos),
      .pStages = stages.infos.data(),
      .pVertexInputState = &vertexInput,
      .pInputAssemblyState = &assembly,
      .pTessellationState = draw.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST ? &tessellation : nullptr,
      .pViewportState = &viewports,
      .pRasterizationState = &state.raster,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &state.depthStencil,
      .pColorBlendState = &blend,
      .layout = bound.descriptors.layout,
      .renderPass = bound.passes.loading};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(context.device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  return context.device.own(pipeline, vkDestroyPipeline);
}

}  // namespace lanewise::vk
