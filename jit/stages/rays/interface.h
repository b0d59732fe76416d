// What the runtime has to know of a ray-tracing shader in order to call it.
#pragma once

#include "jit/abi/ray_frame.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

struct RayInterface {
  /// Throws ir::InputError if the frame would be too large.
  explicit RayInterface(const ir::Shader& shader);

  uint32_t frameRows;
  std::vector<abi::Suspension> sites;  ///< From site 1 on.
  /// The rows that it needs of those from abi::kFrameLaunchId to abi::kFrameInputRows, and of its incoming payload.
  std::vector<uint32_t> inputs;
  /// The rows of that payload that it may change.
  std::vector<uint32_t> outputs;
};

}  // namespace lanewise::stages
