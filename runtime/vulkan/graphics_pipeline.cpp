#include "runtime/vulkan/graphics_pipeline.h"

#include <algorithm>
#include <bit>

#include "runtime/vulkan/descriptor_layout.h"
#include "runtime/vulkan/render_pass.h"
#include "runtime/vulkan/shader_module.h"

namespace lanewise::vulkan {
namespace {

/// Reads a pipeline's state. A pointer to state that the pipeline does not use may be wild, and is never followed.
class StateReader {
 public:
  StateReader(const VkGraphicsPipelineCreateInfo& info, std::span<const VkDynamicState> dynamic)
      : info_(info), dynamic_(dynamic) {}

  raster::DrawState read() {
    readInput(*info_.pVertexInputState, *info_.pInputAssemblyState);
    readRasterization(*info_.pRasterizationState);
    if (state_.raster.discard && !isDynamic(VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE)) return state_;
    if (info_.pViewportState != nullptr) readViewports(*info_.pViewportState);
    if (info_.pMultisampleState != nullptr) readMultisample(*info_.pMultisampleState);
    if (hasDepthOrStencil() && info_.pDepthStencilState != nullptr) readDepthStencil(*info_.pDepthStencilState);
    if (hasColor() && info_.pColorBlendState != nullptr) readColor(*info_.pColorBlendState);
    return state_;
  }

 private:
  bool isDynamic(VkDynamicState state) const { return std::ranges::find(dynamic_, state) != dynamic_.end(); }

  bool hasColor() const {
    if (const RenderPass* pass = from(info_.renderPass)) return pass->subpasses[info_.subpass].hasColor();
    const auto* formats = find<VkPipelineRenderingCreateInfo>(info_.pNext);
    return formats != nullptr && formats->colorAttachmentCount != 0;
  }

  bool hasDepthOrStencil() const {
    if (const RenderPass* pass = from(info_.renderPass)) return pass->subpasses[info_.subpass].hasDepthOrStencil();
    const auto* formats = find<VkPipelineRenderingCreateInfo>(info_.pNext);
    return formats != nullptr && (formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                                  formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED);
  }

  void readInput(const VkPipelineVertexInputStateCreateInfo& info,
                 const VkPipelineInputAssemblyStateCreateInfo& assembly) {
    raster::InputState& input = state_.input;
    for (const auto& binding : items(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount)) {
      input.bindings.at(binding.binding) = {.stride = binding.stride,
                                            .perInstance = binding.inputRate == VK_VERTEX_INPUT_RATE_INSTANCE};
    }
    for (const auto& attribute : items(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount)) {
      input.attributes.at(attribute.location) = {static_cast<uint32_t>(attribute.format), attribute.binding,
                                                 attribute.offset};
    }
    convert(input.topology, assembly.topology);
    convert(input.primitiveRestart, assembly.primitiveRestartEnable);
  }

  void readRasterization(const VkPipelineRasterizationStateCreateInfo& info) {
    raster::RasterState& raster = state_.raster;
    convert(raster.discard, info.rasterizerDiscardEnable);
    convert(raster.polygonMode, info.polygonMode);
    convert(raster.cullMode, info.cullMode);
    convert(raster.frontFace, info.frontFace);
    convert(raster.depthClamp, info.depthClampEnable);
    raster.lineWidth = info.lineWidth;
    raster.depthBias = {info.depthBiasEnable != VK_FALSE, info.depthBiasConstantFactor, info.depthBiasClamp,
                        info.depthBiasSlopeFactor};
  }

  void readViewports(const VkPipelineViewportStateCreateInfo& info) {
    state_.viewportCount = info.viewportCount;
    if (!isDynamic(VK_DYNAMIC_STATE_VIEWPORT) && !isDynamic(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
      setRange(state_.viewports, 0, items(info.pViewports, info.viewportCount));
    }
    if (!isDynamic(VK_DYNAMIC_STATE_SCISSOR) && !isDynamic(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)) {
      setRange(state_.scissors, 0, items(info.pScissors, info.scissorCount));
    }
  }

  void readMultisample(const VkPipelineMultisampleStateCreateInfo& info) {
    state_.multisample = {.samples = static_cast<uint32_t>(info.rasterizationSamples),
                          .sampleMask = info.pSampleMask != nullptr ? *info.pSampleMask : ~0U,
                          .minSampleShading = info.sampleShadingEnable != VK_FALSE ? info.minSampleShading : 0,
                          .alphaToCoverage = info.alphaToCoverageEnable != VK_FALSE,
                          .alphaToOne = info.alphaToOneEnable != VK_FALSE};
  }

  void readDepthStencil(const VkPipelineDepthStencilStateCreateInfo& info) {
    raster::DepthStencilState& tests = state_.depthStencil;
    convert(tests.depthTest, info.depthTestEnable);
    convert(tests.depthWrite, info.depthWriteEnable);
    convert(tests.depthCompare, info.depthCompareOp);
    convert(tests.boundsTest, info.depthBoundsTestEnable);
    convert(tests.stencilTest, info.stencilTestEnable);
    tests.bounds = {info.minDepthBounds, info.maxDepthBounds};
    for (size_t side = 0; const VkStencilOpState& face : {info.front, info.back}) {
      tests.stencilOps[side] = stencilOpsOf(face.failOp, face.passOp, face.depthFailOp, face.compareOp);
      tests.stencilValues[side++] = {face.compareMask, face.writeMask, face.reference};
    }
  }

  static abi::BlendEquation equationOf(VkBlendFactor source, VkBlendFactor destination, VkBlendOp op) {
    return {static_cast<abi::BlendFactor>(source), static_cast<abi::BlendFactor>(destination),
            static_cast<abi::BlendOp>(op)};
  }

  void readColor(const VkPipelineColorBlendStateCreateInfo& info) {
    raster::ColorState& color = state_.color;
    convert(color.logicOpEnable, info.logicOpEnable);
    if (color.logicOpEnable) convert(color.logicOp, info.logicOp);
    color.blendConstants = std::to_array(info.blendConstants);
    for (size_t index = 0; const auto& given : items(info.pAttachments, info.attachmentCount)) {
      abi::Blend& blend = color.blends.at(index++);
      convert(blend.enable, given.blendEnable);
      convert(blend.writeMask, given.colorWriteMask);
      if (!blend.enable) continue;
      blend.color = equationOf(given.srcColorBlendFactor, given.dstColorBlendFactor, given.colorBlendOp);
      blend.alpha = equationOf(given.srcAlphaBlendFactor, given.dstAlphaBlendFactor, given.alphaBlendOp);
    }
  }

  const VkGraphicsPipelineCreateInfo& info_;
  std::span<const VkDynamicState> dynamic_;
  raster::DrawState state_;
};

}  // namespace

GraphicsPipeline::GraphicsPipeline(const VkGraphicsPipelineCreateInfo& info, const compiler::Options& options) {
  std::span<const VkDynamicState> dynamic;
  if (const auto* given = info.pDynamicState) dynamic = items(given->pDynamicStates, given->dynamicStateCount);
  for (const VkDynamicState state : dynamic) dynamic_.push_back(copierOf(state));
  state_ = StateReader(info, dynamic).read();

  std::vector<frontend::Source> sources;
  for (const auto& stage : items(info.pStages, info.stageCount)) sources.push_back(sourceOf(stage));
  program_ = std::make_unique<compiler::GraphicsProgram>(sources, from(info.layout)->bindings, options);
  state_.program = program_.get();
}

void GraphicsPipeline::applyTo(raster::DrawState& live) const {
  raster::DrawState next = state_;
  for (const CopyState copy : dynamic_) copy(next, live);
  for (size_t i = 0; i < next.input.bindings.size(); ++i) {
    next.input.bindings[i].data = live.input.bindings[i].data;
    next.input.bindings[i].size = live.input.bindings[i].size;
  }
  next.queries = live.queries;
  live = next;
}

}  // namespace lanewise::vulkan
