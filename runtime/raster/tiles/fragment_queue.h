// The fragments of a tile that have been rasterized and wait to be shaded. Waiting lets the quads of many primitives
// fill a batch, and lets an opaque fragment remove the ones under it before they cost anything.
//
// Model. The queue is a list of spans in drawing order. A span has one FragmentState, and holds the 8x8 blocks that one
// primitive covers whole, and then quads of any primitives. `flush` walks it twice: backwards, to take away the samples
// that a later opaque fragment covers, and then forwards, to shade what is left.
//
// Invariants.
// - Every sample in the queue has passed the rasterizer's depth test, so the last opaque one at a place is what shows.
// - Only a state that `isOpaque` hides samples, and only one that `isHideable` loses them.
// - Fragments that share a sample are shaded in drawing order, and never in one batch, because a batch reads the tile
//   before it writes it. Quads that are both opaque and hideable share none after the first walk.
// - With `ordersPixels`, the same holds for fragments that share a pixel. With `writesThrough`, memory has also been
//   given a pixel before the next fragment there is shaded.
// So the tile ends as if each fragment had been shaded at once.
//
// Example. Three fragments at one quad, with one sample. All are hideable.
//
//   drawn        coverage   hidden by later ones   shaded
//   A, opaque    0011       0111                   not at all
//   B, opaque    0111       0000                   0111, in the first batch
//   C, blended   1110       0000                   1110, in a later batch
#pragma once

#include "runtime/exec/workers.h"
#include "runtime/raster/draw_list.h"
#include "runtime/raster/tiles/tile.h"

namespace lanewise::raster {

class FragmentQueue {
 public:
  /// The queue is empty.
  void beginTile(const DrawList& drawList, const abi::FragmentArguments& arguments, Tile& tile, exec::Worker& worker);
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
  uint32_t shadeLonePixels(const compiler::FragmentKernels& kernels, std::span<abi::Quad> quads);
  void shadeQuads(const compiler::Kernel& kernel, abi::Quad* quads, uint32_t count);
  void shadeOverlappingQuads(const compiler::Kernel& kernel, std::span<const abi::Quad> quads);
  void shadeInPixelOrder(const FragmentState& state, std::span<abi::Quad> quads);
  void writeThrough(const Box& box);
  void run(const compiler::Kernel& kernel, uint64_t work, uint64_t amount);

  const DrawList* drawList_ = nullptr;
  Tile* tile_ = nullptr;
  exec::Worker* worker_ = nullptr;
  abi::FragmentArguments arguments_;
  std::vector<Span> spans_;
  uint32_t size_ = 0;
  bool hasPendingTests_ = false;
  std::array<abi::Quad, kCapacity + kRasterizedAtOnce * abi::kQuadsPerTile + 2 * kMaxBatchQuads> quads_;
  std::array<abi::Quad, abi::kQuadsPerTile + 2 * kMaxBatchQuads> staged_;
  abi::LonePixels lonePixels_;
  std::array<abi::Coverage, abi::kQuadsPerTile> covered_{};  ///< By Quad::index; all 0 between uses.
};

/// The covered samples, or the pixels that have any.
uint64_t countCovered(std::span<const abi::Quad> quads, uint64_t blocks, uint32_t samples, bool bySample);

}  // namespace lanewise::raster
