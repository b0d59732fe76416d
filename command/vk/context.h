// A workload on a device: the objects that all of its pipelines and commands share.
#pragma once

#include "command/vk/storage.h"

namespace lanewise::vk {

struct Context {
  Device& device;
  const workload::Workload& workload;
  std::vector<Storage> storage;  // By resource.
  std::vector<VkSampler> samplers;
};

}  // namespace lanewise::vk
