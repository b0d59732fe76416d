// The front door for graphics: a pipeline's shaders, from which kernels are compiled as draws need them.
#pragma once

#include <span>

#include "jit/compiler/compiler.h"

namespace lanewise::compiler {

class GraphicsProgram {
 public:
  /// Reads and links the shaders, and keeps no reference to its arguments. Each source names its stage; there is a
  /// vertex shader and at most one fragment shader. Throws ir::InputError.
  GraphicsProgram(std::span<const frontend::Source> sources, const abi::Layout& layout, const Options& options);
  ~GraphicsProgram();
  GraphicsProgram(const GraphicsProgram&) = delete;
  GraphicsProgram& operator=(const GraphicsProgram&) = delete;
};

}  // namespace lanewise::compiler
