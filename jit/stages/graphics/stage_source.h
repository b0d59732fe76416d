// What the kernel of every graphics stage starts from.
#pragma once

#include "jit/abi/bindings.h"
#include "jit/ir/builder.h"
#include "jit/stages/graphics/linkage.h"

namespace lanewise::stages {

class BoundImages;

/// What a graphics kernel is made from, beside its key.
struct StageSource {
  const ir::Shader& shader;
  const abi::Layout& layout;
  const Linkage& linkage;
  unsigned width;
  const BoundImages* images = nullptr;  ///< The views and samplers to specialize on, if any.
};

/// The kernel of a shader, whose code `build(builder)` emits.
template <typename Build>
ir::Function buildKernel(const StageSource& source, const Build& build) {
  ir::Function kernel(static_cast<const ir::Attributes&>(source.shader.function));
  kernel.width = source.width;
  ir::Builder builder(kernel);
  build(builder);
  builder.finish();
  return kernel;
}

}  // namespace lanewise::stages
