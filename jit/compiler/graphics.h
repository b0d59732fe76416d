// The front door for graphics: a pipeline's shaders, from which kernels are compiled as draws need them.
#pragma once

#include <atomic>
#include <mutex>
#include <span>

#include "jit/compiler/compiler.h"
#include "jit/stages/graphics/fragment.h"

namespace lanewise::compiler {

using SharedShader = std::shared_ptr<const ir::Shader>;

/// A kernel that the first thread to need it compiles.
class LazyKernel {
 public:
  explicit LazyKernel(std::function<Kernel()> compile) : compile_(std::move(compile)) {}

  bool isCompiled() const { return compiled_.load(std::memory_order_acquire); }
  const Kernel& get();
  /// For a kernel that only does another's work faster. Gives null, without waiting, until the calls have offered
  /// enough `pixels` to be worth a compilation and that has ended.
  const Kernel* getIfHot(uint32_t pixels);

 private:
  void compileOnce();

  std::function<Kernel()> compile_;
  Kernel kernel_;
  std::mutex mutex_;
  std::atomic<bool> compiled_ = false;
  std::atomic<uint64_t> pixelsOffered_ = 0;
};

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
