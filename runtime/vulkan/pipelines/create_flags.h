// The flags of a pipeline's create info.
#pragma once

#include "runtime/vulkan/entry/object.h"

namespace lanewise::vulkan {

/// The wide form, if it is there, replaces the other.
template <typename Info>
VkPipelineCreateFlags2 flagsOf(const Info& info) {
  const auto* wide = find<VkPipelineCreateFlags2CreateInfo>(info.pNext);
  return wide != nullptr ? wide->flags : info.flags;
}

}  // namespace lanewise::vulkan
