// The fragments of a tile that have been rasterized and wait to be shaded. Waiting lets the quads of many primitives
// fill a batch, and lets an opaque fragment remove the ones under it before they cost anything.
#pragma once

#include "runtime/exec/workers.h"
#include "runtime/raster/batch.h"
#include "runtime/raster/simd/routines.h"

namespace lanewise::raster {

class FragmentQueue {
 public:
  /// The queue is empty.
  void beginTile(const Batch& batch, const abi::FragmentArguments& arguments, exec::Worker& worker);
  /// What is added from now on has this state.
  void setState(const FragmentState& state);
  /// Whether a kernel that has yet to run uses depth or stencil.
  bool hasPendingTests() const { return hasPendingTests_; }

  bool fillsSeveralBatches() const { return size_ >= 4 * kMaxBatchQuads || spans_.size() > 1; }

  /// Room for what one call of the rasterizer gives.
  Fragments reserve() {
    if (size_ > kCapacity || spans_.size() > kMaxSpans) flush();
    return Fragments(&quads_[size_]);
  }
  /// Keeps what the rasterizer wrote into the last `reserve`.
  void add(const Fragments& fragments) {
    for (const auto& [next, primitive, blocks] : std::span(fragments.whole).first(fragments.wholeCount)) {
      size_ = next - quads_.data();
      beginSpan(*spans_.back().state, primitive, blocks);
    }
    size_ = fragments.end - quads_.data();
  }
  /// Shades all that waits. The state stays set.
  void flush();

 private:
  static constexpr uint32_t kCapacity = 16 * abi::kQuadsPerTile;
  static constexpr uint32_t kMaxSpans = 4096;
  static constexpr uint32_t kMaxBatchQuads = ir::kMaxWidth / 4;

  /// Blocks of one primitive, then quads of any, all with one state.
  struct Span {
    const FragmentState* state;
    uint32_t primitive;
    uint64_t blocks;
    uint32_t firstQuad;
    uint32_t endQuad;
  };

  void beginSpan(const FragmentState& state, uint32_t primitive, uint64_t blocks);
  void removeHidden();
  void removeHiddenQuads(Span& span);
  void removeHiddenBlocks(Span& span);
  void shadeBlocks(const Span& span);
  uint32_t shadeLonePixels(compiler::FragmentKernels& kernels, std::span<abi::Quad> quads);
  void shadeQuads(const compiler::Kernel& kernel, abi::Quad* quads, uint32_t count);
  void shadeOverlappingQuads(const compiler::Kernel& kernel, std::span<const abi::Quad> quads);
  void run(const compiler::Kernel& kernel, uint64_t work, uint64_t amount);

  const Batch* batch_ = nullptr;
  exec::Worker* worker_ = nullptr;
  abi::FragmentArguments arguments_;
  std::vector<Span> spans_;
  uint32_t size_ = 0;
  bool hasPendingTests_ = false;
  std::array<abi::Quad, kCapacity + kRasterizedAtOnce * abi::kQuadsPerTile + 2 * kMaxBatchQuads> quads_;
  std::array<abi::Quad, abi::kQuadsPerTile + 2 * kMaxBatchQuads> staged_;
  abi::LonePixels lonePixels_;
  std::array<uint16_t, abi::kQuadsPerTile> covered_{};  ///< A Quad's coverage for each place; all 0 between uses.
};

/// The covered samples, or the pixels that have any.
uint64_t countCovered(std::span<const abi::Quad> quads, uint64_t blocks, uint32_t samples, bool bySample);

}  // namespace lanewise::raster
