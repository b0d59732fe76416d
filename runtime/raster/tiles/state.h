// What the tile phase needs of a DrawState, and how it divides the work between the rasterizer and the kernel.
//
// Model. Vulkan takes each fragment, in drawing order, through its shader, the depth and stencil tests, the counting of
// samples and blending. Here two parties share those steps. The rasterizer runs first, and can compare depth, write it
// and count samples. What passes waits in the FragmentQueue for the kernel, which can do every step. A FragmentPlan
// gives the rasterizer all that it can do without a visible change, because a sample that it rejects is never shaded.
//
// Invariants.
// - One party writes a draw's depth: the rasterizer (`earlyDepth.write`) or the kernel (`key.tests`). One party counts
//   its samples (`kernelCounts`). Both compute the same bits for a sample's depth.
// - The rasterizer rejects a sample only if nothing could tell: no side effect of the shader, no stencil operation and
//   no coverage that the shader reads. It writes depth only if no later step can take the sample away.
// - Where the kernel writes depth, the rasterizer may still compare, against values that lag behind. The draw's own
//   writes only make its test harder to pass (but for NotEqual), so what fails now would fail in the kernel too.
//   Another draw's writes give no such promise, so TileWorker flushes them before the rasterizer tests depth again.
// - State that can have no effect is left at its default, so draws that differ only in it share a kernel and batches.
//
// Example. A draw that tests depth with Less, and writes it:
//
//   with                    the rasterizer     the kernel                      isOpaque   isHideable
//   nothing else            compares, writes   shades                          yes        yes
//   blending                compares, writes   shades, blends                  no         yes
//   a shader that discards  compares           shades, compares, writes        no         no
//   a stencil test          only covers        tests both, writes, shades      no         no
//   no colour attachment    compares, writes   is not needed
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
};

/// Primitives with the same one share batches, even if they come from different draws.
struct FragmentState {
  abi::FragmentConstants constants;
  compiler::FragmentKernels kernels;  ///< Null if the rasterizer does all that there is to do.
  uint32_t bindings = 0;
  uint32_t samples = 1;
  uint32_t sampleMask = 0;
  abi::SamplePattern pattern;
  EarlyDepth earlyDepth;
  /// The rasterizer tests against the depth that the kernel writes, so the kernel should not wait long.
  bool rejectsByKernelsDepth = false;
  bool kernelTests = false;   ///< The kernel reads or writes depth or stencil.
  bool kernelCounts = false;  ///< The kernel, and not the rasterizer, counts the samples that pass.
  bool perSample = false;
  bool isOpaque = false;       ///< A sample that reaches the kernel replaces every colour under it.
  bool isHideable = false;     ///< A sample that a later opaque one covers need not be shaded.
  bool ordersPixels = false;   ///< Fragments of one pixel are shaded in turn, even if they share no sample.
  bool writesThrough = false;  ///< The shader reads its own attachments from memory, which must keep up with the tile.
  uint64_t* samplesPassed = nullptr;
  uint64_t* invocations = nullptr;
  const Clear* clear = nullptr;  ///< If set, the primitive is this clear and nothing else applies.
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
  void planTests(const DrawState& draw, const Framebuffer& framebuffer, bool mustTestLate);
  void planColors(const DrawState& draw, const Framebuffer& framebuffer);
};

std::array<float, 2> depthRangeOf(const DrawState& state, const Framebuffer& framebuffer, uint32_t viewport);

}  // namespace lanewise::raster
