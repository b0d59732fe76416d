// VkSampler.
#pragma once

#include "jit/abi/sampler_descriptor.h"
#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct Sampler : Object {
  Sampler(Device&, const VkSamplerCreateInfo& info);
  abi::SamplerDescriptor descriptor;
};

}  // namespace lanewise::vulkan
