#include "runtime/vulkan/resources/sampler.h"

#include <bit>

namespace lanewise::vulkan {
namespace {

std::array<uint32_t, 4> borderOf(const VkSamplerCreateInfo& info) {
  const auto* custom = find<VkSamplerCustomBorderColorCreateInfoEXT>(info.pNext);
  if (custom == nullptr || info.borderColor <= VK_BORDER_COLOR_INT_OPAQUE_WHITE) {
    return abi::standardBorder(info.borderColor);
  }
  return std::bit_cast<std::array<uint32_t, 4>>(custom->customBorderColor);
}

}  // namespace

SamplerYcbcrConversion::SamplerYcbcrConversion(Device&, const VkSamplerYcbcrConversionCreateInfo& info)
    : state{.model = static_cast<abi::YcbcrModel>(info.ycbcrModel),
            .narrowRange = info.ycbcrRange == VK_SAMPLER_YCBCR_RANGE_ITU_NARROW,
            .cosited = {info.xChromaOffset == VK_CHROMA_LOCATION_COSITED_EVEN,
                        info.yChromaOffset == VK_CHROMA_LOCATION_COSITED_EVEN}},
      components(info.components) {}

const SamplerYcbcrConversion* conversionIn(const void* chain) {
  const auto* info = find<VkSamplerYcbcrConversionInfo>(chain);
  return info != nullptr ? from(info->conversion) : nullptr;
}

Sampler::Sampler(Device&, const VkSamplerCreateInfo& info) {
  const auto address = [](VkSamplerAddressMode mode) { return static_cast<abi::AddressMode>(mode); };
  abi::SamplerState state{
      .magFilter = static_cast<abi::Filter>(info.magFilter),
      .minFilter = static_cast<abi::Filter>(info.minFilter),
      .mipFilter = static_cast<abi::Filter>(info.mipmapMode),
      .address = {address(info.addressModeU), address(info.addressModeV), address(info.addressModeW)},
      .unnormalized = info.unnormalizedCoordinates != VK_FALSE,
      .nonSeamlessCube = (info.flags & VK_SAMPLER_CREATE_NON_SEAMLESS_CUBE_MAP_BIT_EXT) != 0};
  if (info.compareEnable != VK_FALSE) state.compare = static_cast<abi::Comparison>(info.compareOp);
  if (const auto* reduction = find<VkSamplerReductionModeCreateInfo>(info.pNext)) {
    state.reduction = static_cast<abi::Reduction>(reduction->reductionMode);
  }
  if (const SamplerYcbcrConversion* conversion = conversionIn(info.pNext)) state.ycbcr = conversion->state;
  descriptor = abi::describeSampler({.state = state,
                                     .border = borderOf(info),
                                     .lodBias = info.mipLodBias,
                                     .minLod = info.minLod,
                                     .maxLod = info.maxLod,
                                     .maxAnisotropy = info.anisotropyEnable != VK_FALSE ? info.maxAnisotropy : 1});
}

}  // namespace lanewise::vulkan
