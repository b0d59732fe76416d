// The front door for graphics: a pipeline's shaders, from which kernels are compiled as draws need them.
#pragma once

#include <memory>
#include <span>

#include "jit/compiler/compiler.h"
#include "jit/compiler/lazy_kernel.h"
#include "jit/stages/graphics/fragment.h"

namespace lanewise::compiler {

using SharedShader = std::shared_ptr<const ir::Shader>;

/// The kernels of the stages before the rasterizer. Those of absent stages are null.
struct GeometryKernels {
  LazyKernel* vertex = nullptr;
  LazyKernel* control = nullptr;
  LazyKernel* evaluation = nullptr;
  LazyKernel* evaluationOfPatch = nullptr;  ///< The same bits, faster, for the points of one patch.
  LazyKernel* geometry = nullptr;
};

/// The forms of one fragment kernel, which give the same bits.
struct FragmentKernels {
  LazyKernel quads;
  LazyKernel blocks;
  LazyKernel pixels;
  uint32_t mostLonePixels;  ///< See stages::mostLonePixels.
};

/// May be used from several threads at once. The kernels live as long as the program.
class GraphicsProgram {
 public:
  /// Links shaders from `readShader`, which other programs may share. There is a vertex shader, and at most one of
  /// each other stage. Throws ir::InputError.
  GraphicsProgram(std::span<const SharedShader> shaders, const abi::Layout& layout, const Options& options);
  ~GraphicsProgram();
  GraphicsProgram(const GraphicsProgram&) = delete;
  GraphicsProgram& operator=(const GraphicsProgram&) = delete;

  const stages::Linkage& linkage() const { return linkage_; }
  bool hasFragmentShader() const { return hasFragmentShader_; }

  /// These are specialized on the views and samplers that are bound.
  GeometryKernels geometryKernels(const stages::VertexKey& key, const abi::Bindings& bindings);
  FragmentKernels& fragmentKernels(const stages::FragmentKey& key, const abi::Bindings& bindings);

 private:
  struct Stages;
  std::unique_ptr<Stages> stages_;
  stages::Linkage linkage_;
  bool hasFragmentShader_ = false;
};

}  // namespace lanewise::compiler
