// The kernels of a ray-tracing shader, of which there is one for each site (jit/stages/rays/continuations.h).
#pragma once

#include "jit/compiler/compiler.h"

namespace lanewise::compiler {

/// See abi::RayArguments for how the result is called.
Kernel compileRayKernel(const ir::Shader& shader, const abi::Layout& layout, const Options& options,
                        const stages::BoundImages* bound, uint32_t site);

/// For the traces that the options ask for.
void compileEverySite(const ir::Shader& shader, const abi::Layout& layout, const Options& options);

}  // namespace lanewise::compiler
