// How a workload uses each of its resources.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::vk {

struct Usage {
  VkBufferUsageFlags buffer = 0;
  VkImageUsageFlags image = 0;
  VkFormatFeatureFlags bufferFeatures = 0, imageFeatures = 0;  // What that asks of the resource's format.
};

struct BufferUse {
  size_t resource;
  VkBufferUsageFlags usage;
};

Usage usageOf(VkDescriptorType type);
// The buffers that a command names itself, and not through its pipeline.
std::vector<BufferUse> buffersOf(const workload::Command& command);
std::vector<Usage> findUsage(const workload::Workload& workload);

VkImageCreateInfo describeImage(const workload::Resource& image, const Usage& usage);

// The layout of each image while the pipeline runs, by resource.
using Layouts = std::map<size_t, VkImageLayout>;
Layouts findLayouts(const workload::Pipeline& pipeline);

}  // namespace lanewise::vk
