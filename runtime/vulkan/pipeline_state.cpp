#include "runtime/vulkan/pipeline_state.h"

#include <algorithm>

#include "runtime/vulkan/render_pass.h"
#include "runtime/vulkan/state_conversion.h"

namespace lanewise::vulkan {
namespace {

bool isDynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  return std::ranges::count(dynamicStatesOf(info), state) != 0;
}

class StateReader {
 public:
  StateReader(const VkGraphicsPipelineCreateInfo& info, Parts parts) : info_(info), parts_(parts) {}

  raster::DrawState read() {
    if (has(kVertexInput)) {
      if (isFixed(VK_DYNAMIC_STATE_VERTEX_INPUT_EXT)) read(info_.pVertexInputState);
      read(info_.pInputAssemblyState);
    }
    if (has(kPreRasterization)) {
      if (tessellates()) read(info_.pTessellationState);
      read(info_.pRasterizationState);
      if (!alwaysDiscards(info_)) read(info_.pViewportState);
    }
    if (has(kFragmentShader) && mayHaveDepthOrStencil()) read(info_.pDepthStencilState);
    if (has(kFragmentOutput)) {
      read(info_.pMultisampleState);
      if (hasColor()) read(info_.pColorBlendState);
    }
    return state_;
  }

 private:
  bool has(Parts part) const { return (parts_ & part) != 0; }
  bool isFixed(VkDynamicState state) const { return !isDynamic(info_, state); }

  bool tessellates() const {
    return std::ranges::count(items(info_.pStages, info_.stageCount), VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                              &VkPipelineShaderStageCreateInfo::stage) != 0;
  }

  bool hasColor() const {
    if (const RenderPass* pass = from(info_.renderPass)) return pass->subpasses[info_.subpass].hasColor();
    const auto* formats = find<VkPipelineRenderingCreateInfo>(info_.pNext);
    return formats != nullptr && formats->colorAttachmentCount != 0;
  }

  bool mayHaveDepthOrStencil() const {
    if (const RenderPass* pass = from(info_.renderPass)) return pass->subpasses[info_.subpass].hasDepthOrStencil();
    if (!has(kFragmentOutput)) return true;
    const auto* formats = find<VkPipelineRenderingCreateInfo>(info_.pNext);
    return formats != nullptr && (formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                                  formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED);
  }

  /// A structure may be left out if all that it holds is dynamic.
  template <typename Info>
  void read(const Info* info) {
    if (info != nullptr) read(*info);
  }

  void read(const VkPipelineVertexInputStateCreateInfo& info) {
    setVertexInput(state_.input, items(info.pVertexBindingDescriptions, info.vertexBindingDescriptionCount),
                   items(info.pVertexAttributeDescriptions, info.vertexAttributeDescriptionCount));
    if (const auto* divisors = find<VkPipelineVertexInputDivisorStateCreateInfoEXT>(info.pNext)) {
      for (const auto& given : items(divisors->pVertexBindingDivisors, divisors->vertexBindingDivisorCount)) {
        state_.input.bindings.at(given.binding).divisor = given.divisor;
      }
    }
  }

  void read(const VkPipelineInputAssemblyStateCreateInfo& info) {
    convert(state_.input.topology, info.topology);
    convert(state_.input.primitiveRestart, info.primitiveRestartEnable);
  }

  void read(const VkPipelineTessellationStateCreateInfo& info) {
    state_.input.patchControlPoints = info.patchControlPoints;
    if (const auto* domain = find<VkPipelineTessellationDomainOriginStateCreateInfo>(info.pNext)) {
      convert(state_.input.lowerLeftDomainOrigin, domain->domainOrigin);
    }
  }

  void read(const VkPipelineRasterizationStateCreateInfo& info) {
    raster::RasterState& raster = state_.raster;
    convert(raster.discard, info.rasterizerDiscardEnable);
    convert(raster.polygonMode, info.polygonMode);
    convert(raster.cullMode, info.cullMode);
    convert(raster.frontFace, info.frontFace);
    convert(raster.depthClamp, info.depthClampEnable);
    raster.lineWidth = info.lineWidth;
    raster.depthBias = depthBiasOf(info);
    convert(raster.depthBias.enable, info.depthBiasEnable);
    if (const auto* clip = find<VkPipelineRasterizationDepthClipStateCreateInfoEXT>(info.pNext)) {
      raster.depthClip = clip->depthClipEnable != VK_FALSE;
    }
    if (const auto* stream = find<VkPipelineRasterizationStateStreamCreateInfoEXT>(info.pNext)) {
      raster.stream = stream->rasterizationStream;
    }
    if (const auto* provoking = find<VkPipelineRasterizationProvokingVertexStateCreateInfoEXT>(info.pNext)) {
      raster.lastVertexProvokes = provoking->provokingVertexMode == VK_PROVOKING_VERTEX_MODE_LAST_VERTEX_EXT;
    }
    if (const auto* lines = find<VkPipelineRasterizationLineStateCreateInfoEXT>(info.pNext)) {
      convert(raster.lineMode, lines->lineRasterizationMode);
      convert(raster.stippleEnable, lines->stippledLineEnable);
      raster.stipple = {lines->lineStippleFactor, lines->lineStipplePattern};
    }
  }

  void read(const VkPipelineViewportStateCreateInfo& info) {
    state_.viewportCount = info.viewportCount;
    if (isFixed(VK_DYNAMIC_STATE_VIEWPORT) && isFixed(VK_DYNAMIC_STATE_VIEWPORT_WITH_COUNT)) {
      setRange(state_.viewports, 0, items(info.pViewports, info.viewportCount));
    }
    if (isFixed(VK_DYNAMIC_STATE_SCISSOR) && isFixed(VK_DYNAMIC_STATE_SCISSOR_WITH_COUNT)) {
      setRange(state_.scissors, 0, items(info.pScissors, info.scissorCount));
    }
    if (const auto* control = find<VkPipelineViewportDepthClipControlCreateInfoEXT>(info.pNext)) {
      convert(state_.raster.negativeOneToOne, control->negativeOneToOne);
    }
  }

  void read(const VkPipelineMultisampleStateCreateInfo& info) {
    const bool hasMask = isFixed(VK_DYNAMIC_STATE_SAMPLE_MASK_EXT) && info.pSampleMask != nullptr;
    state_.multisample = {.samples = static_cast<uint32_t>(info.rasterizationSamples),
                          .sampleMask = hasMask ? *info.pSampleMask : ~0U,
                          .minSampleShading = info.sampleShadingEnable != VK_FALSE ? info.minSampleShading : 0,
                          .alphaToCoverage = info.alphaToCoverageEnable != VK_FALSE,
                          .alphaToOne = info.alphaToOneEnable != VK_FALSE};
  }

  void read(const VkPipelineDepthStencilStateCreateInfo& info) {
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

  void read(const VkPipelineColorBlendStateCreateInfo& info) {
    raster::ColorState& color = state_.color;
    convert(color.logicOpEnable, info.logicOpEnable);
    convert(color.logicOp, info.logicOp);
    color.blendConstants = std::to_array(info.blendConstants);
    if (const auto* writes = find<VkPipelineColorWriteCreateInfoEXT>(info.pNext);
        writes != nullptr && writes->attachmentCount != 0 && isFixed(VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT)) {
      color.writeEnables = bitsOf(items(writes->pColorWriteEnables, writes->attachmentCount));
    }
    if (!isFixed(VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT) && !isFixed(VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT) &&
        !isFixed(VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT)) {
      return;
    }
    for (size_t index = 0; const auto& given : items(info.pAttachments, info.attachmentCount)) {
      abi::Blend& blend = color.blends.at(index++);
      convert(blend.enable, given.blendEnable);
      convert(blend.writeMask, given.colorWriteMask);
      setEquations(blend, given);
    }
  }

  const VkGraphicsPipelineCreateInfo& info_;
  Parts parts_;
  raster::DrawState state_;
};

}  // namespace

std::span<const VkDynamicState> dynamicStatesOf(const VkGraphicsPipelineCreateInfo& info) {
  if (info.pDynamicState == nullptr) return {};
  return items(info.pDynamicState->pDynamicStates, info.pDynamicState->dynamicStateCount);
}

bool alwaysDiscards(const VkGraphicsPipelineCreateInfo& info) {
  return !isDynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) && info.pRasterizationState != nullptr &&
         info.pRasterizationState->rasterizerDiscardEnable != VK_FALSE;
}

raster::DrawState readState(const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  return StateReader(info, parts).read();
}

}  // namespace lanewise::vulkan
