// What the tile phase needs of a DrawState, and how it divides the work between the rasterizer and the kernel.
#pragma once

#include "jit/compiler/graphics.h"
#include "runtime/raster/draw_state.h"
#include "runtime/raster/framebuffer.h"

namespace lanewise::raster {

/// The depth test that the rasterizer does.
struct EarlyDepth {
  abi::Comparison compare = abi::Comparison::Always;
  bool write = false;

  bool isEmpty() const { return compare == abi::Comparison::Always && !write; }
  bool operator==(const EarlyDepth&) const = default;
};

struct Clear {
  uint32_t attachment = 0;
  ClearValue words{};
  Box box{};
  uint32_t firstLayer = 0;
  uint32_t endLayer = 0;
  bool operator==(const Clear&) const = default;
};

/// Primitives with the same one share batches, even if they come from different draws.
struct FragmentState {
  abi::FragmentConstants constants;
  compiler::FragmentKernels* kernels = nullptr;  ///< Null if the rasterizer does all that there is to do.
  uint32_t bindings = 0;
  uint32_t samples = 1;
  uint32_t sampleMask = 0;
  EarlyDepth earlyDepth;
  /// The rasterizer tests against the depth that the kernel writes, so the kernel should not wait long.
  bool rejectsByKernelsDepth = false;
  bool kernelTests = false;   ///< The kernel reads or writes depth or stencil.
  bool kernelCounts = false;  ///< The kernel, and not the rasterizer, counts the samples that pass.
  bool perSample = false;
  bool isOpaque = false;    ///< A sample that reaches the kernel replaces every colour under it.
  bool isHideable = false;  ///< A sample that a later opaque one covers need not be shaded.
  uint64_t* samplesPassed = nullptr;
  uint64_t* invocations = nullptr;
  std::optional<Clear> clear;  ///< If set, the primitive is this clear and nothing else applies.
  bool operator==(const FragmentState&) const = default;
};

/// A FragmentState but for what depends on the bindings and the viewport.
struct FragmentPlan {
  FragmentPlan() = default;
  FragmentPlan(const DrawState& state, const Framebuffer& framebuffer);

  stages::FragmentKey key;
  FragmentState state;
  bool needsKernel = false;
  AttachmentSet used = 0;
  AttachmentSet written = 0;

 private:
  void planLines(const RasterState& raster);
  void planTests(const DrawState& draw, const Framebuffer& framebuffer, bool needsRawCoverage);
  void planColors(const DrawState& draw, const Framebuffer& framebuffer);
};

std::array<float, 2> depthRangeOf(const DrawState& state, uint32_t viewport);

}  // namespace lanewise::raster
