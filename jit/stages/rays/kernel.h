// Wraps the continuation of a ray-tracing shader in the loop over its frames.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/ir/shader.h"

namespace lanewise::stages {

class BoundImages;

/// See abi::RayArguments for how the kernel is called.
ir::Function buildRayKernel(const ir::Function& continuation, uint32_t site, uint32_t frameRows,
                            const abi::Layout& layout, unsigned width, const BoundImages* bound);

}  // namespace lanewise::stages
