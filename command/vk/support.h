// Decides whether a device can run a workload.
#pragma once

#include "command/vk/features.h"
#include "command/vk/usage.h"

namespace lanewise::vk {

// Requests what the workload declares and what its state implies. Throws workload::Unsupported for the first
// feature, format, sample count or limit that the device lacks.
void requireSupport(const workload::Workload& workload, std::span<const Usage> usages, VkPhysicalDevice physical,
                    Features& features);

}  // namespace lanewise::vk
