#include "jit/abi/sampler_descriptor.h"

#include <algorithm>
#include <bit>

namespace lanewise::abi {

std::array<uint32_t, 4> standardBorder(uint32_t borderColor) {
  // VkBorderColor runs through transparent black, opaque black and opaque white, each as floats and then as integers.
  const uint32_t one = borderColor % 2 == 0 ? std::bit_cast<uint32_t>(1.0F) : 1;
  const uint32_t color = borderColor / 2 == 2 ? one : 0;
  return {color, color, color, borderColor / 2 == 0 ? 0 : one};
}

SamplerDescriptor describeSampler(SamplerDescriptor requested) {
  SamplerState& state = requested.state;
  requested.maxAnisotropy = std::clamp(requested.maxAnisotropy, 1.0F, kMaxSamplerAnisotropy);
  // Anisotropy averages, which would blur what two nearest filters are meant to keep sharp.
  const bool blends = state.minFilter == Filter::Linear || state.magFilter == Filter::Linear;
  state.anisotropic = requested.maxAnisotropy > 1 && blends && state.reduction == Reduction::WeightedAverage;
  state.firstLevelOnly = requested.maxLod <= (state.mipFilter == Filter::Nearest ? 0.5F : 0.0F);
  return requested;
}

}  // namespace lanewise::abi
