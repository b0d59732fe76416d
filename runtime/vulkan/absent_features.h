// Core Vulkan has commands for features that are optional. These answer for the ones that the driver does not offer.
#pragma once

#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

struct SamplerYcbcrConversion : Object {
  SamplerYcbcrConversion(Device&, const VkSamplerYcbcrConversionCreateInfo&);
};

}  // namespace lanewise::vulkan
