#include "runtime/vulkan/sampler.h"

namespace lanewise::vulkan {

Sampler::Sampler(Device&, const VkSamplerCreateInfo& info) {
  const auto address = [](VkSamplerAddressMode mode) { return static_cast<abi::AddressMode>(mode); };
  abi::SamplerState state{
      .magFilter = static_cast<abi::Filter>(info.magFilter),
      .minFilter = static_cast<abi::Filter>(info.minFilter),
      .mipFilter = static_cast<abi::Filter>(info.mipmapMode),
      .address = {address(info.addressModeU), address(info.addressModeV), address(info.addressModeW)},
      .unnormalized = info.unnormalizedCoordinates != VK_FALSE};
  if (info.compareEnable != VK_FALSE) state.compare = static_cast<abi::CompareOp>(info.compareOp);
  if (const auto* reduction = find<VkSamplerReductionModeCreateInfo>(info.pNext)) {
    state.reduction = static_cast<abi::Reduction>(reduction->reductionMode);
  }
  descriptor = abi::describeSampler({.state = state,
                                     .border = abi::standardBorder(info.borderColor),
                                     .lodBias = info.mipLodBias,
                                     .minLod = info.minLod,
                                     .maxLod = info.maxLod,
                                     .maxAnisotropy = info.anisotropyEnable != VK_FALSE ? info.maxAnisotropy : 1});
}

}  // namespace lanewise::vulkan
