#include "runtime/vulkan/state/fixed_state.h"

#include "runtime/vulkan/commands/render_pass.h"
#include "runtime/vulkan/state/declaration.h"

namespace lanewise::vulkan {
namespace {

bool isDynamic(const VkGraphicsPipelineCreateInfo& info, VkDynamicState state) {
  const VkPipelineDynamicStateCreateInfo* dynamic = info.pDynamicState;
  return dynamic != nullptr &&
         std::ranges::count(items(dynamic->pDynamicStates, dynamic->dynamicStateCount), state) != 0;
}

bool tessellates(const VkGraphicsPipelineCreateInfo& info) {
  return std::ranges::count(items(info.pStages, info.stageCount), VK_SHADER_STAGE_TESSELLATION_CONTROL_BIT,
                            &VkPipelineShaderStageCreateInfo::stage) != 0;
}

bool hasColor(const VkGraphicsPipelineCreateInfo& info) {
  if (const RenderPass* pass = from(info.renderPass)) return pass->subpasses[info.subpass].hasColor();
  const auto* formats = find<VkPipelineRenderingCreateInfo>(info.pNext);
  return formats != nullptr && formats->colorAttachmentCount != 0;
}

bool mayHaveDepthOrStencil(const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  if (const RenderPass* pass = from(info.renderPass)) return pass->subpasses[info.subpass].hasDepthOrStencil();
  if ((parts & kFragmentOutput) == 0) return true;
  const auto* formats = find<VkPipelineRenderingCreateInfo>(info.pNext);
  return formats != nullptr && (formats->depthAttachmentFormat != VK_FORMAT_UNDEFINED ||
                                formats->stencilAttachmentFormat != VK_FORMAT_UNDEFINED);
}

}  // namespace

StateSource::StateSource(const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  const auto has = [&](Parts part) { return (parts & part) != 0; };
  structures_ = {
      &info,
      has(kVertexInput) && !isDynamic(info, VK_DYNAMIC_STATE_VERTEX_INPUT_EXT) ? info.pVertexInputState : nullptr,
      has(kVertexInput) ? info.pInputAssemblyState : nullptr,
      has(kPreRasterization) && tessellates(info) ? info.pTessellationState : nullptr,
      has(kPreRasterization) && !alwaysDiscards(info) ? info.pViewportState : nullptr,
      has(kPreRasterization) ? info.pRasterizationState : nullptr,
      has(kFragmentOutput) ? info.pMultisampleState : nullptr,
      has(kFragmentShader) && mayHaveDepthOrStencil(info, parts) ? info.pDepthStencilState : nullptr,
      has(kFragmentOutput) && hasColor(info) ? info.pColorBlendState : nullptr,
  };
}

void FixedState::read(const VkGraphicsPipelineCreateInfo& info, Parts parts) {
  const StateSource source(info, parts);
  State given;
  std::vector<CopyState> copies;
  for (const StateDeclaration* state = StateDeclaration::first; state != nullptr; state = state->next_) {
    if ((parts & state->part_) == 0) continue;
    if (isDynamic(info, state->names_.first) || isDynamic(info, state->names_.second)) continue;
    state->read_(given, source);
    copies.push_back(state->copy_);
  }
  add(given, copies);
}

void FixedState::add(const State& values, std::span<const CopyState> copies) {
  for (const CopyState copy : copies) copy(values_, values);
  copies_.insert(copies_.end(), copies.begin(), copies.end());
}

void resetStateOfPipelines(State& live) {
  static constexpr State kDefaults;
  for (const StateDeclaration* state = StateDeclaration::first; state != nullptr; state = state->next_) {
    if (state->names_.first == kNeverDynamic.first) state->copy_(live, kDefaults);
  }
}

bool alwaysDiscards(const VkGraphicsPipelineCreateInfo& info) {
  return !isDynamic(info, VK_DYNAMIC_STATE_RASTERIZER_DISCARD_ENABLE) && info.pRasterizationState != nullptr &&
         info.pRasterizationState->rasterizerDiscardEnable != VK_FALSE;
}

}  // namespace lanewise::vulkan
