// A compute pipeline's kernels: one, or one for each state of the views and samplers that its shader reads.
#pragma once

#include "jit/compiler/compiler.h"
#include "jit/compiler/variants.h"

namespace lanewise::compiler {

class ComputeProgram {
 public:
  /// Throws for a shader that cannot be compiled, even if compiling has to wait for the first dispatch.
  ComputeProgram(const frontend::Source& source, abi::Layout layout, Options options);

  /// Several threads may call this at once.
  const ComputeKernel& kernelFor(const abi::Bindings& bindings) const;

 private:
  abi::Layout layout_;
  Options options_;
  ir::Shader shader_;
  stages::BoundImages images_;
  mutable Variants<ComputeKernel> variants_;
};

}  // namespace lanewise::compiler
