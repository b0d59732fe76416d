// The compute stage, and how the workgroups of any stage fill batches.
#pragma once

#include <algorithm>

#include "jit/abi/bindings.h"
#include "jit/ir/shader.h"
#include "jit/stages/parameter_words.h"

namespace lanewise::stages {

/// Of one dispatch.
inline constexpr uint32_t kMaxInvocationsPerAxis = 1 << 30;

class BoundImages;

inline uint32_t invocationsOf(const ir::Shader& shader) {
  return shader.workgroupSize[0] * shader.workgroupSize[1] * shader.workgroupSize[2];
}

/// Whether several workgroups may run in one batch, because nothing in the shader could tell.
bool canShareBatch(const ir::Shader& shader);

inline uint32_t groupsPerBatchOf(const ir::Shader& shader, unsigned width) {
  return canShareBatch(shader) ? std::max(width / invocationsOf(shader), 1U) : 1;
}

/// See abi::DispatchArguments for how the kernel is called. `loads` receives those of its parameter words.
ir::Function buildCompute(const ir::Shader& shader, const abi::Layout& layout, unsigned width,
                          const BoundImages* bound = nullptr, ParameterLoads* loads = nullptr);

}  // namespace lanewise::stages
