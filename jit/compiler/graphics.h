// A set of compiled stages that draw together, and the kernels that a draw takes from them.
#pragma once

#include <span>

#include "jit/compiler/stage.h"

namespace lanewise::compiler {

using SharedStage = std::shared_ptr<CompiledStage>;

/// The kernels of the stages before the rasterizer. Those of absent stages are null.
struct GeometryKernels {
  KernelHandle* vertex = nullptr;
  KernelHandle* control = nullptr;
  KernelHandle* evaluation = nullptr;
  KernelHandle* evaluationOfPatch = nullptr;  ///< The same bits, faster, for the points of one patch.
  KernelHandle* geometry = nullptr;
  KernelHandle* task = nullptr;
  KernelHandle* mesh = nullptr;
};

/// The forms of one fragment kernel, which give the same bits. They are null if a draw needs no kernel.
struct FragmentKernels {
  KernelHandle* quads = nullptr;
  KernelHandle* blocks = nullptr;
  KernelHandle* pixels = nullptr;
  uint32_t mostLonePixels = 0;  ///< See stages::mostLonePixels.
  bool operator==(const FragmentKernels&) const = default;
};

/// Several threads may use it at once. The kernels live at least as long as the program.
class GraphicsProgram {
 public:
  /// There is a vertex or mesh stage, and at most one of each other. `options` serve for the tests of depth and
  /// stencil, if there is no fragment stage. Throws ir::InputError.
  GraphicsProgram(std::span<const SharedStage> given, const Options& options);

  const stages::Linkage& linkage() const { return *members_[ir::Stage::Fragment].linkage; }
  bool hasFragmentShader() const { return hasFragmentShader_; }

  /// These are specialized on the views and samplers that are bound.
  GeometryKernels geometryKernels(const stages::VertexKey& key, const abi::Bindings& bindings) const;
  FragmentKernels fragmentKernels(const stages::FragmentKey& key, const abi::Bindings& bindings) const;

 private:
  struct Member {
    CompiledStage::Key keyFor(const abi::Bindings& bindings) const { return {linkage, stage->imagesOf(bindings)}; }

    SharedStage stage;
    std::shared_ptr<const stages::Linkage> linkage;  ///< The stage's own copy.
  };

  ir::PerStage<Member> members_;
  bool hasFragmentShader_ = false;
  uint32_t mostLonePixels_ = 0;
};

}  // namespace lanewise::compiler
