// A workload on a device: the objects that all of its pipelines and commands share.
#pragma once

#include "command/vk/structures.h"

namespace lanewise::vk {

struct Context {
  Device& device;
  const workload::Workload& workload;
  std::vector<Storage> storage;  // By resource.
  std::vector<VkSampler> samplers;
  std::optional<Structures> structures;  // Made once the storage is.
};

}  // namespace lanewise::vk
