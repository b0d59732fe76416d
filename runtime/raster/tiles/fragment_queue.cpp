#include "runtime/raster/tiles/fragment_queue.h"

#include <cstring>
#include <ranges>
#include <utility>

namespace lanewise::raster {
namespace {

using abi::Coverage, abi::fullCoverage, abi::Quad;

constexpr uint32_t kBlockPixels = abi::kBlockSide * abi::kBlockSide;
constexpr uint32_t kBlockQuadSide = abi::kBlockSide / 2;

/// A bit for each pixel that has any sample covered.
Coverage pixelsOf(Coverage coverage) {
  for (uint32_t half = 2 * abi::kMaxSamples; half >= 4; half /= 2) coverage |= coverage >> half;
  return coverage & 15;
}

/// Calls `visit(block, index)` with the first quad of each of the blocks' rows of quads.
template <typename Visit>
void forEachQuadRow(uint64_t blocks, const Visit& visit) {
  for (; blocks != 0; blocks &= blocks - 1) {
    const uint32_t block = std::countr_zero(blocks);
    const uint32_t first = (block / 8 * abi::kQuadsPerRow + block % 8) * kBlockQuadSide;
    for (uint32_t row = 0; row < kBlockQuadSide; ++row) visit(block, first + row * abi::kQuadsPerRow);
  }
}

/// Whole rows, since those are stored fastest.
Box boxOfBlocks(uint64_t blocks) {
  return {0, std::countr_zero(blocks) / 8 * abi::kBlockSide, abi::kTileSide - 1,
          abi::kTileSide - 1 - std::countl_zero(blocks) / 8 * abi::kBlockSide};
}

/// For each coverage of one sample, the corners in it.
struct Corners {
  std::array<uint32_t, 4> list;
  uint32_t count;
};
constexpr std::array<Corners, 16> kCorners = [] {
  std::array<Corners, 16> table{};
  for (uint32_t coverage = 0; coverage < table.size(); ++coverage) {
    for (uint32_t corner = 0; corner < 4; ++corner) {
      if ((coverage >> corner & 1) != 0) table[coverage].list[table[coverage].count++] = corner;
    }
  }
  return table;
}();

/// Padding repeats a real quad, so that its lanes read what exists, but covers nothing.
uint32_t padBatch(Quad* quads, uint32_t count, uint32_t batchQuads) {
  for (; (count & (batchQuads - 1)) != 0; ++count)
    quads[count] = {quads[count - 1].primitive, quads[count - 1].index, 0};
  return count;
}

}  // namespace

uint64_t countCovered(std::span<const Quad> quads, uint64_t blocks, uint32_t samples, bool bySample) {
  uint64_t count = std::popcount(blocks) * kBlockPixels * (bySample ? samples : 1);
  for (const Quad& quad : quads) count += std::popcount(bySample ? quad.coverage : pixelsOf(quad.coverage));
  return count;
}

void FragmentQueue::beginTile(const DrawList& drawList, const abi::FragmentArguments& arguments, Tile& tile,
                              exec::Worker& worker) {
  tile_ = &tile;
  drawList_ = &drawList;
  arguments_ = arguments;
  worker_ = &worker;
  spans_.clear();
  size_ = 0;
  hasPendingTests_ = false;
}

void FragmentQueue::setState(const FragmentState& state) {
  beginSpan(state, 0, 0);
  hasPendingTests_ |= state.kernelTests;
}

void FragmentQueue::beginSpan(const FragmentState& state, uint32_t primitive, uint64_t blocks) {
  if (!spans_.empty()) {
    spans_.back().endQuad = size_;
    if (spans_.back().blocks == 0 && spans_.back().firstQuad == size_) spans_.pop_back();
  }
  spans_.push_back({&state, primitive, blocks, size_, size_});
}

void FragmentQueue::flush() {
  if (spans_.empty()) return;
  spans_.back().endQuad = size_;
  if (std::ranges::any_of(spans_, [](const Span& span) { return span.state->isOpaque; })) removeHidden();

  for (const Span& span : spans_) {
    const FragmentState& state = *span.state;
    const std::span quads(&quads_[span.firstQuad], span.endQuad - span.firstQuad);
    arguments_.bindings = &drawList_->bindings[state.bindings];
    arguments_.constants = &state.constants;
    if (state.invocations) addTo(*state.invocations, countCovered(quads, span.blocks, state.samples, state.perSample));
    if (span.blocks != 0) shadeBlocks(span);
    if (span.blocks != 0 && state.writesThrough) writeThrough(boxOfBlocks(span.blocks));
    if (state.ordersPixels) {
      shadeInPixelOrder(state, quads);
    } else if (state.isOpaque && state.isHideable) {
      const uint32_t left = state.samples == 1 ? shadeLonePixels(state.kernels, quads) : quads.size();
      shadeQuads(state.kernels.quads->get(), quads.data(), left);
    } else {
      shadeOverlappingQuads(state.kernels.quads->get(), quads);
    }
    if (state.kernelCounts) addTo(*state.samplesPassed, std::exchange(arguments_.samplesPassed, 0));
  }

  const FragmentState& current = *spans_.back().state;
  spans_.clear();
  size_ = 0;
  hasPendingTests_ = false;
  setState(current);
}

/// Everything in the queue has passed the rasterizer's depth test, so the last opaque fragment at a sample is the one
/// that shows. Going backwards finds it first.
void FragmentQueue::removeHidden() {
  for (Span& span : std::views::reverse(spans_)) {
    removeHiddenQuads(span);
    removeHiddenBlocks(span);
  }
  covered_ = {};
}

void FragmentQueue::removeHiddenQuads(Span& span) {
  const Coverage hideable = span.state->isHideable ? ~Coverage{0} : 0;
  const Coverage opaque = span.state->isOpaque ? ~Coverage{0} : 0;
  uint32_t kept = span.endQuad;
  for (uint32_t i = span.endQuad, first = span.firstQuad; i > first; --i) {
    Quad quad = quads_[i - 1];
    const Coverage covered = covered_[quad.index];
    covered_[quad.index] = covered | (quad.coverage & opaque);
    quad.coverage &= ~(covered & hideable);
    quads_[kept - 1] = quad;
    kept -= quad.coverage != 0 ? 1 : 0;
  }
  span.firstQuad = kept;
}

/// A block that shows in part is shaded whole, and the later fragments are drawn over it.
void FragmentQueue::removeHiddenBlocks(Span& span) {
  const Coverage full = fullCoverage(span.state->samples);
  const bool isOpaque = span.state->isOpaque;
  uint64_t visible = 0;
  forEachQuadRow(span.blocks, [&](uint32_t block, uint32_t index) {
    Coverage* row = &covered_[index];
    static_assert(kBlockQuadSide == 4);
    visible |= uint64_t{(row[0] & row[1] & row[2] & row[3]) != full} << block;
    if (isOpaque) std::fill_n(row, kBlockQuadSide, full);
  });
  if (span.state->isHideable) span.blocks = visible;
}

void FragmentQueue::shadeBlocks(const Span& span) {
  const compiler::FragmentKernels& kernels = span.state->kernels;
  if (const compiler::Kernel* kernel = kernels.blocks->getIfHot(std::popcount(span.blocks) * kBlockPixels)) {
    return run(*kernel, span.primitive, span.blocks);
  }
  uint32_t count = 0;
  forEachQuadRow(span.blocks, [&](uint32_t, uint32_t index) {
    for (uint32_t i = 0; i < kBlockQuadSide; ++i)
      staged_[count++] = {span.primitive, index + i, fullCoverage(span.state->samples)};
  });
  shadeQuads(kernels.quads->get(), staged_.data(), count);
}

/// Shades the quads that would be mostly helpers a pixel at a time. Moves the others to the front, and gives their
/// number. No two overlap, so their order is free.
uint32_t FragmentQueue::shadeLonePixels(const compiler::FragmentKernels& kernels, std::span<Quad> quads) {
  const uint32_t most = kernels.mostLonePixels;
  if (most == 0 || quads.size() < 2 * kMaxBatchQuads) return quads.size();
  const auto isLone = [most](const Quad& quad) { return kCorners[quad.coverage].count <= most; };
  if (!kernels.pixels->isBuilt() && !kernels.pixels->getIfHot(std::ranges::count_if(quads, isLone) * 4))
    return quads.size();

  const compiler::Kernel& kernel = kernels.pixels->get();
  auto& [primitives, words] = lonePixels_;
  uint32_t kept = 0;
  for (size_t next = 0; next < quads.size();) {
    uint32_t count = 0;
    for (; next < quads.size() && count + 4 <= abi::LonePixels::kCapacity; ++next) {
      const Quad quad = quads[next];
      const auto [corners, covered] = kCorners[quad.coverage];
      const uint32_t first = quad.index * 4;
      const std::array places{first + corners[0], first + corners[1], first + corners[2], first + corners[3]};
      std::memcpy(&words[count], places.data(), sizeof(places));
      std::fill_n(&primitives[count], 4, quad.primitive);
      quads[kept] = quad;
      const uint32_t stays = covered > most ? 1 : 0;
      kept += stays;
      count += covered & (stays - 1);
    }
    // To shade a pixel twice changes nothing.
    for (; (count & (kernel.width - 1)) != 0; ++count) {
      primitives[count] = primitives[count - 1];
      words[count] = words[count - 1];
    }
    run(kernel, reinterpret_cast<uintptr_t>(&lonePixels_), count);
  }
  return kept;
}

/// The quads after these are borrowed for the padding.
void FragmentQueue::shadeQuads(const compiler::Kernel& kernel, Quad* quads, uint32_t count) {
  if (count == 0) return;
  std::array<Quad, kMaxBatchQuads> borrowed;
  std::copy_n(quads + count, borrowed.size(), borrowed.begin());
  run(kernel, reinterpret_cast<uintptr_t>(quads), padBatch(quads, count, kernel.width / 4));
  std::ranges::copy(borrowed, quads + count);
}

/// A batch reads the tile before it writes it, so a quad that shares a sample with one in the batch starts the next.
void FragmentQueue::shadeOverlappingQuads(const compiler::Kernel& kernel, std::span<const Quad> quads) {
  const uint32_t batchQuads = kernel.width / 4;
  uint32_t count = 0;
  while (!quads.empty()) {
    Quad* const first = &staged_[count];
    Quad* end = first;
    for (const Quad quad : quads.first(std::min<size_t>(quads.size(), batchQuads))) {
      Coverage& covered = covered_[quad.index];
      if ((covered & quad.coverage) != 0) break;
      covered |= quad.coverage;
      *end++ = quad;
    }
    for (const Quad& quad : std::span(first, end)) covered_[quad.index] = 0;
    quads = quads.subspan(end - first);
    count = padBatch(staged_.data(), end - staged_.data(), batchQuads);
    if (count >= abi::kQuadsPerTile || quads.empty())
      run(kernel, reinterpret_cast<uintptr_t>(staged_.data()), std::exchange(count, 0));
  }
}

/// Shades as many quads at once as share no pixel.
void FragmentQueue::shadeInPixelOrder(const FragmentState& state, std::span<Quad> quads) {
  while (!quads.empty()) {
    uint32_t count = 0;
    for (; count < quads.size() && (covered_[quads[count].index] & pixelsOf(quads[count].coverage)) == 0; ++count) {
      covered_[quads[count].index] |= pixelsOf(quads[count].coverage);
    }
    Box box{abi::kTileSide, abi::kTileSide, 0, 0};
    for (const Quad& quad : quads.first(count)) {
      covered_[quad.index] = 0;
      const auto x = static_cast<int32_t>(quad.index % abi::kQuadsPerRow * 2);
      const auto y = static_cast<int32_t>(quad.index / abi::kQuadsPerRow * 2);
      box = {std::min(box.left, x), std::min(box.top, y), std::max(box.right, x + 1), std::max(box.bottom, y + 1)};
    }
    shadeQuads(state.kernels.quads->get(), quads.data(), count);
    if (state.writesThrough) writeThrough(box);
    quads = quads.subspan(count);
  }
}

void FragmentQueue::writeThrough(const Box& box) {
  tile_->store(drawList_->framebuffer, drawList_->written,
               {uint8_t(box.left), uint8_t(box.top), uint8_t(box.right), uint8_t(box.bottom)});
}

void FragmentQueue::run(const compiler::Kernel& kernel, uint64_t work, uint64_t amount) {
  kernel.run(worker_->scratch(kernel.scratchBytes), &arguments_, work, amount);
}

}  // namespace lanewise::raster
