// The states of a pipeline's fragment output part, each with the command that sets it. A fragment shader's library may
// have multisample state too, but it must be the same.
#include "runtime/vulkan/state/declaration.h"

namespace lanewise::vulkan {
namespace {

using Samples = raster::MultisampleState;
using Color = raster::ColorState;
using abi::Blend;
using SamplesInfo = VkPipelineMultisampleStateCreateInfo;
using LocationsInfo = VkPipelineSampleLocationsStateCreateInfoEXT;
using ColorInfo = VkPipelineColorBlendStateCreateInfo;

/// A render pass has to be compatible with the pipeline's, so it has no attachment that the pipeline lacks.
raster::AttachmentSet attachmentsWithFormats(const VkGraphicsPipelineCreateInfo& info) {
  if (info.renderPass != VK_NULL_HANDLE) return raster::kAllAttachments;
  const auto* given = find<VkPipelineRenderingCreateInfo>(info.pNext);
  if (given == nullptr) return 0;
  raster::AttachmentSet set = 0;
  const auto add = [&](uint32_t attachment, VkFormat format) {
    if (format != VK_FORMAT_UNDEFINED) set |= 1 << attachment;
  };
  const uint32_t colors = std::min(given->colorAttachmentCount, abi::kMaxColorAttachments);
  for (uint32_t i = 0; const VkFormat format : items(given->pColorAttachmentFormats, colors)) add(i++, format);
  add(raster::kDepthAttachment, given->depthAttachmentFormat);
  add(raster::kStencilAttachment, given->stencilAttachmentFormat);
  return set;
}

uint32_t sampleMaskOf(const VkSampleMask* words) { return words != nullptr ? *words : ~0U; }

abi::SamplePattern patternOf(const VkSampleLocationsInfoEXT& info) {
  const auto sixteenthsOf = [](float at) {
    return static_cast<uint32_t>(at > 0 ? std::min(at * 16 + 0.5F, 15.0F) : 0);
  };
  abi::SamplePattern pattern;
  const uint32_t count = std::min(info.sampleLocationsCount, abi::kMaxSamples);
  for (uint32_t sample = 0; const auto [x, y] : items(info.pSampleLocations, count)) {
    pattern.set(sample++, sixteenthsOf(x), sixteenthsOf(y));
  }
  return pattern;
}

abi::BlendOp blendOpOf(VkBlendOp op) {
  const bool isAdvanced = op >= VK_BLEND_OP_ZERO_EXT;
  return static_cast<abi::BlendOp>(isAdvanced ? op - VK_BLEND_OP_ZERO_EXT + static_cast<int>(abi::BlendOp::Zero) : op);
}

template <typename Description>
abi::AdvancedBlend advancedOf(const Description& given) {
  return {given.srcPremultiplied != VK_FALSE, given.dstPremultiplied != VK_FALSE,
          static_cast<abi::BlendOverlap>(given.blendOverlap)};
}

template <typename Description>
void setEquations(Blend& blend, const Description& given) {
  const auto equationOf = [](VkBlendFactor source, VkBlendFactor destination, VkBlendOp op) {
    return abi::BlendEquation{static_cast<abi::BlendFactor>(source), static_cast<abi::BlendFactor>(destination),
                              blendOpOf(op)};
  };
  blend.color = equationOf(given.srcColorBlendFactor, given.dstColorBlendFactor, given.colorBlendOp);
  blend.alpha = equationOf(given.srcAlphaBlendFactor, given.dstAlphaBlendFactor, given.alphaBlendOp);
}

/// There may be more of them than a pass can have attachments.
uint8_t bitsOf(std::span<const VkBool32> enables) {
  unsigned bits = 0;
  for (size_t i = 0; i < std::min<size_t>(enables.size(), abi::kMaxColorAttachments); ++i) bits |= enables[i] << i;
  return static_cast<uint8_t>(bits);
}

template <typename Read>
void readBlends(State& state, const ColorInfo& info, const Read& read) {
  for (size_t index = 0; const auto& given : items(info.pAttachments, info.attachmentCount)) {
    read(state.color.blends.at(index++), given);
  }
}

template <typename Value, typename Change>
void changeBlends(CommandBuffer& commands, uint32_t first, std::span<const Value> values, const Change& apply) {
  change(commands, [=, kept = commands.keep(values)](State& state) {
    for (size_t i = 0; i < kept.size(); ++i) apply(state.color.blends.at(first + i), kept[i]);
  });
}

}  // namespace

const StateDeclaration kAttachmentsWithFormats(kFragmentOutput, kNeverDynamic, copyField<&State::attachments>,
                                               [](State& state, const VkGraphicsPipelineCreateInfo& info) {
                                                 state.attachments = attachmentsWithFormats(info);
                                               });

const StateDeclaration kSampleShading(kFragmentOutput, kNeverDynamic,
                                      copyField<&State::multisample, &Samples::minSampleShading>,
                                      [](State& state, const SamplesInfo& info) {
                                        if (info.sampleShadingEnable != VK_FALSE)
                                          state.multisample.minSampleShading = info.minSampleShading;
                                      });

const ScalarState<&SamplesInfo::rasterizationSamples, &State::multisample, &Samples::samples> kRasterizationSamples(
    kFragmentOutput, VK_DYNAMIC_STATE_RASTERIZATION_SAMPLES_EXT);

void api::cmdSetRasterizationSamples(CommandBuffer& commands, VkSampleCountFlagBits samples) {
  kRasterizationSamples.set(commands, samples);
}

const StateDeclaration kSampleMask(kFragmentOutput, {VK_DYNAMIC_STATE_SAMPLE_MASK_EXT},
                                   copyField<&State::multisample, &Samples::sampleMask>,
                                   [](State& state, const SamplesInfo& info) {
                                     state.multisample.sampleMask = sampleMaskOf(info.pSampleMask);
                                   });

void api::cmdSetSampleMask(CommandBuffer& commands, VkSampleCountFlagBits, const VkSampleMask* words) {
  change(commands, [mask = sampleMaskOf(words)](State& state) { state.multisample.sampleMask = mask; });
}

const ScalarState<&LocationsInfo::sampleLocationsEnable, &State::multisample, &Samples::hasOwnPattern>
    kSampleLocationsEnable(kFragmentOutput, VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_ENABLE_EXT);

void api::cmdSetSampleLocationsEnable(CommandBuffer& commands, VkBool32 enable) {
  kSampleLocationsEnable.set(commands, enable);
}

const StateDeclaration kSampleLocations(kFragmentOutput, {VK_DYNAMIC_STATE_SAMPLE_LOCATIONS_EXT},
                                        copyField<&State::multisample, &Samples::pattern>,
                                        [](State& state, const LocationsInfo& info) {
                                          if (info.sampleLocationsInfo.sType == Tag<VkSampleLocationsInfoEXT>::value)
                                            state.multisample.pattern = patternOf(info.sampleLocationsInfo);
                                        });

void api::cmdSetSampleLocations(CommandBuffer& commands, const VkSampleLocationsInfoEXT& info) {
  change(commands, [pattern = patternOf(info)](State& state) { state.multisample.pattern = pattern; });
}

const ScalarState<&SamplesInfo::alphaToCoverageEnable, &State::multisample, &Samples::alphaToCoverage>
    kAlphaToCoverageEnable(kFragmentOutput, VK_DYNAMIC_STATE_ALPHA_TO_COVERAGE_ENABLE_EXT);

void api::cmdSetAlphaToCoverageEnable(CommandBuffer& commands, VkBool32 enable) {
  kAlphaToCoverageEnable.set(commands, enable);
}

const ScalarState<&SamplesInfo::alphaToOneEnable, &State::multisample, &Samples::alphaToOne> kAlphaToOneEnable(
    kFragmentOutput, VK_DYNAMIC_STATE_ALPHA_TO_ONE_ENABLE_EXT);

void api::cmdSetAlphaToOneEnable(CommandBuffer& commands, VkBool32 enable) { kAlphaToOneEnable.set(commands, enable); }

const StateDeclaration kColorBlendEnable(kFragmentOutput, {VK_DYNAMIC_STATE_COLOR_BLEND_ENABLE_EXT},
                                         copyEach<&State::color, &Color::blends, &Blend::enable>,
                                         [](State& state, const ColorInfo& info) {
                                           readBlends(state, info, [](Blend& blend, const auto& given) {
                                             convert(blend.enable, given.blendEnable);
                                           });
                                         });

void api::cmdSetColorBlendEnable(CommandBuffer& commands, uint32_t first, std::span<const VkBool32> enables) {
  changeBlends(commands, first, enables, [](Blend& blend, VkBool32 enable) { convert(blend.enable, enable); });
}

const StateDeclaration kColorBlendEquation(
    kFragmentOutput, {VK_DYNAMIC_STATE_COLOR_BLEND_EQUATION_EXT, VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT},
    copyEach<&State::color, &Color::blends, &Blend::color, &Blend::alpha>, [](State& state, const ColorInfo& info) {
      readBlends(state, info, [](Blend& blend, const auto& given) { setEquations(blend, given); });
    });

void api::cmdSetColorBlendEquation(CommandBuffer& commands, uint32_t first,
                                   std::span<const VkColorBlendEquationEXT> equations) {
  changeBlends(commands, first, equations, [](Blend& blend, const auto& given) { setEquations(blend, given); });
}

const StateDeclaration kColorBlendAdvanced(kFragmentOutput, {VK_DYNAMIC_STATE_COLOR_BLEND_ADVANCED_EXT},
                                           copyEach<&State::color, &Color::blends, &Blend::advanced>,
                                           [](State& state,
                                              const VkPipelineColorBlendAdvancedStateCreateInfoEXT& info) {
                                             for (Blend& blend : state.color.blends) blend.advanced = advancedOf(info);
                                           });

void api::cmdSetColorBlendAdvanced(CommandBuffer& commands, uint32_t first,
                                   std::span<const VkColorBlendAdvancedEXT> blends) {
  changeBlends(commands, first, blends, [](Blend& blend, const VkColorBlendAdvancedEXT& given) {
    blend.color.op = blend.alpha.op = blendOpOf(given.advancedBlendOp);
    blend.advanced = advancedOf(given);
  });
}

const StateDeclaration kColorWriteMask(kFragmentOutput, {VK_DYNAMIC_STATE_COLOR_WRITE_MASK_EXT},
                                       copyEach<&State::color, &Color::blends, &Blend::writeMask>,
                                       [](State& state, const ColorInfo& info) {
                                         readBlends(state, info, [](Blend& blend, const auto& given) {
                                           convert(blend.writeMask, given.colorWriteMask);
                                         });
                                       });

void api::cmdSetColorWriteMask(CommandBuffer& commands, uint32_t first, std::span<const VkColorComponentFlags> masks) {
  changeBlends(commands, first, masks, [](Blend& blend, uint32_t mask) { convert(blend.writeMask, mask); });
}

const StateDeclaration kColorWriteEnable(kFragmentOutput, {VK_DYNAMIC_STATE_COLOR_WRITE_ENABLE_EXT},
                                         copyField<&State::color, &Color::writeEnables>,
                                         [](State& state, const VkPipelineColorWriteCreateInfoEXT& info) {
                                           if (info.attachmentCount != 0)
                                             state.color.writeEnables =
                                                 bitsOf(items(info.pColorWriteEnables, info.attachmentCount));
                                         });

void api::cmdSetColorWriteEnable(CommandBuffer& commands, std::span<const VkBool32> enables) {
  change(commands, [bits = bitsOf(enables)](State& state) { state.color.writeEnables = bits; });
}

const ScalarState<&ColorInfo::logicOpEnable, &State::color, &Color::logicOpEnable> kLogicOpEnable(
    kFragmentOutput, VK_DYNAMIC_STATE_LOGIC_OP_ENABLE_EXT);

void api::cmdSetLogicOpEnable(CommandBuffer& commands, VkBool32 enable) { kLogicOpEnable.set(commands, enable); }

const ScalarState<&ColorInfo::logicOp, &State::color, &Color::logicOp> kLogicOp(kFragmentOutput,
                                                                                VK_DYNAMIC_STATE_LOGIC_OP_EXT);

void api::cmdSetLogicOp(CommandBuffer& commands, VkLogicOp op) { kLogicOp.set(commands, op); }

const StateDeclaration kColorOrder(
    kFragmentOutput, kNeverDynamic, copyField<&State::color, &Color::isReadInOrder>,
    [](State& state, const ColorInfo& info) {
      convert(state.color.isReadInOrder,
              info.flags & VK_PIPELINE_COLOR_BLEND_STATE_CREATE_RASTERIZATION_ORDER_ATTACHMENT_ACCESS_BIT_EXT);
    });

/// A pipeline has the same locations as the pass, so only the command counts.
void api::cmdSetRenderingAttachmentLocations(CommandBuffer& commands, const VkRenderingAttachmentLocationInfo& info) {
  auto locations = Color().locations;
  for (size_t i = 0; const uint32_t location : items(info.pColorAttachmentLocations, info.colorAttachmentCount)) {
    locations.at(i++) = std::min(location, abi::kMaxColorAttachments);
  }
  change(commands, [=](State& state) { state.color.locations = locations; });
}

// Shaders read attachments through their descriptors, as they do any image, so neither of these changes anything.
void api::cmdSetRenderingInputAttachmentIndices(CommandBuffer&, const VkRenderingInputAttachmentIndexInfo&) {}
void api::cmdSetAttachmentFeedbackLoopEnable(CommandBuffer&, VkImageAspectFlags) {}

const StateDeclaration kBlendConstants(kFragmentOutput, {VK_DYNAMIC_STATE_BLEND_CONSTANTS},
                                       copyField<&State::color, &Color::blendConstants>,
                                       [](State& state, const ColorInfo& info) {
                                         state.color.blendConstants = std::to_array(info.blendConstants);
                                       });

void api::cmdSetBlendConstants(CommandBuffer& commands, const float values[4]) {
  const std::array constants{values[0], values[1], values[2], values[3]};
  change(commands, [=](State& state) { state.color.blendConstants = constants; });
}

}  // namespace lanewise::vulkan
