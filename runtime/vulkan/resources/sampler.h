// VkSampler and VkSamplerYcbcrConversion.
#pragma once

#include "jit/abi/sampler_descriptor.h"
#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

struct SamplerYcbcrConversion : Object {
  SamplerYcbcrConversion(Device&, const VkSamplerYcbcrConversionCreateInfo& info);
  abi::YcbcrConversion state;
  VkComponentMapping components;
};

/// The conversion that the pNext chain of a sampler or a view names, if any.
const SamplerYcbcrConversion* conversionIn(const void* chain);

struct Sampler : Object {
  Sampler(Device&, const VkSamplerCreateInfo& info);
  abi::SamplerDescriptor descriptor;
};

}  // namespace lanewise::vulkan
