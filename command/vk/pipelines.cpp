// Makes a VkPipeline of a workload's pipeline.
#include "command/vk/bound_pipeline.h"
#include "command/vk/stages.h"

namespace lanewise::vk {
namespace {

using namespace workload;

// Each of these holds one create info and what it points to, so none may be copied.

struct VertexInputState {
  explicit VertexInputState(const Draw& draw) {
    for (const VertexInput& input : draw.inputs) {
      if (input.divisor != 1) divisors.push_back({countOf(buffers), input.divisor});
      attributes.push_back({input.location, countOf(buffers), input.format, 0});
      buffers.push_back({countOf(buffers), input.stride, input.rate});
    }
    info = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO,
            nullptr,
            0,
            countOf(buffers),
            buffers.data(),
            countOf(attributes),
            attributes.data()};
    divided = {VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_DIVISOR_STATE_CREATE_INFO_EXT, nullptr, countOf(divisors),
               divisors.data()};
    if (!divisors.empty()) extend(info, divided);
  }

  std::vector<VkVertexInputBindingDescription> buffers;
  std::vector<VkVertexInputAttributeDescription> attributes;
  std::vector<VkVertexInputBindingDivisorDescriptionEXT> divisors;
  VkPipelineVertexInputDivisorStateCreateInfoEXT divided{};
  VkPipelineVertexInputStateCreateInfo info{};
};

struct ViewportState {
  ViewportState(const GraphicsState& state, const Targets& targets)
      : viewports(state.viewportCount(),
                  {0, 0, static_cast<float>(targets.width), static_cast<float>(targets.height), 0, 1}),
        scissors(state.viewportCount(), {{}, {targets.width, targets.height}}) {
    for (const auto& [index, viewport] : state.viewports) viewports[index] = viewport;
    for (const auto& [index, scissor] : state.scissors) scissors[index] = scissor;
    info = {VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
            nullptr,
            0,
            countOf(viewports),
            viewports.data(),
            countOf(scissors),
            scissors.data()};
    if (state.depthFromMinusOne) extend(info, clipControl);
  }

  std::vector<VkViewport> viewports;
  std::vector<VkRect2D> scissors;
  VkPipelineViewportDepthClipControlCreateInfoEXT clipControl{
      VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_DEPTH_CLIP_CONTROL_CREATE_INFO_EXT, nullptr, VK_TRUE};
  VkPipelineViewportStateCreateInfo info{};
};

struct RasterizationState {
  explicit RasterizationState(const GraphicsState& state) : lines(state.lines), info(state.raster) {
    clip.depthClipEnable = state.depthClip.value_or(true);
    if (state.depthClip) extend(info, clip);
    if (state.lastVertexProvokes) extend(info, provoking);
    if (state.setsLineState()) extend(info, lines);
  }

  VkPipelineRasterizationDepthClipStateCreateInfoEXT clip{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_DEPTH_CLIP_STATE_CREATE_INFO_EXT};
  VkPipelineRasterizationProvokingVertexStateCreateInfoEXT provoking{
      VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_PROVOKING_VERTEX_STATE_CREATE_INFO_EXT, nullptr,
      VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT};
  VkPipelineRasterizationLineStateCreateInfoEXT lines;
  VkPipelineRasterizationStateCreateInfo info;
};

struct BlendState {
  BlendState(const Workload& workload, const BoundPipeline& bound)
      : attachments(bound.passes.colorSlots, bound.pipeline.state.blend) {
    const GraphicsState& state = bound.pipeline.state;
    for (const auto& [location, color] : bound.pipeline.targets.colors) {
      if (workload.resources[color.resource].type.holdsIntegers()) attachments[location].blendEnable = VK_FALSE;
    }
    info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
            .logicOpEnable = state.logicOp.has_value(),
            .logicOp = state.logicOp.value_or(VK_LOGIC_OP_COPY),
            .attachmentCount = countOf(attachments),
            .pAttachments = attachments.data()};
    std::ranges::copy(state.blendConstants, info.blendConstants);
    for (uint32_t location = 0; location < attachments.size(); ++location)
      enables.push_back(!state.unwrittenColors.contains(location));
    writes = {VK_STRUCTURE_TYPE_PIPELINE_COLOR_WRITE_CREATE_INFO_EXT, nullptr, countOf(enables), enables.data()};
    if (!state.unwrittenColors.empty()) extend(info, writes);
  }

  std::vector<VkPipelineColorBlendAttachmentState> attachments;
  std::vector<VkBool32> enables;
  VkPipelineColorWriteCreateInfoEXT writes{};
  VkPipelineColorBlendStateCreateInfo info{};
};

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
  const Stages stages(context, bound.pipeline);
  const VertexInputState vertexInput(draw);
  const ViewportState viewports(state, bound.pipeline.targets);
  const RasterizationState rasterization(state);
  const BlendState blend(context.workload, bound);
  const VkPipelineInputAssemblyStateCreateInfo assembly{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
      .topology = draw.topology,
      .primitiveRestartEnable = state.primitiveRestart};
  const VkPipelineTessellationStateCreateInfo tessellation{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_TESSELLATION_STATE_CREATE_INFO,
      .patchControlPoints = state.patchControlPoints};
  const VkPipelineMultisampleStateCreateInfo multisample{
      .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
      .rasterizationSamples = bound.passes.samples,
      .alphaToCoverageEnable = state.alphaToCoverage};

  const VkGraphicsPipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
      .stageCount = countOf(stages.infos),
      .pStages = stages.infos.data(),
      .pVertexInputState = draw.meshGroups ? nullptr : &vertexInput.info,
      .pInputAssemblyState = draw.meshGroups ? nullptr : &assembly,
      .pTessellationState = draw.topology == VK_PRIMITIVE_TOPOLOGY_PATCH_LIST ? &tessellation : nullptr,
      .pViewportState = &viewports.info,
      .pRasterizationState = &rasterization.info,
      .pMultisampleState = &multisample,
      .pDepthStencilState = &state.depthStencil,
      .pColorBlendState = &blend.info,
      .layout = bound.descriptors.layout,
      .renderPass = bound.passes.loading};
  VkPipeline pipeline = VK_NULL_HANDLE;
  check(vkCreateGraphicsPipelines(context.device.handle(), VK_NULL_HANDLE, 1, &info, nullptr, &pipeline),
        "vkCreateGraphicsPipelines");
  return context.device.own(pipeline, vkDestroyPipeline);
}

}  // namespace lanewise::vk
