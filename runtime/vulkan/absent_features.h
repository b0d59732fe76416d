// Core Vulkan has commands for features that are optional. These answer for the ones that the driver does not offer.
#pragma once

#include "runtime/vulkan/object.h"

namespace lanewise::vulkan {

/// None can be made, but a null one may be destroyed.
struct SamplerYcbcrConversion : Object {};

}  // namespace lanewise::vulkan
