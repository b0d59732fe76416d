// The transfers that need no kernel: copies, fills and clears.
#include <cmath>
#include <cstring>
#include <utility>

#include "jit/abi/align.h"
#include "jit/abi/float_mode.h"
#include "jit/abi/race_detection.h"
#include "jit/compiler/timeline.h"
#include "jit/stages/texel.h"
#include "runtime/exec/texture_cache.h"
#include "runtime/exec/transfer.h"
#include "runtime/exec/workers.h"

namespace lanewise::exec {
namespace {

/// Less than this is not worth waking another thread for.
constexpr uint64_t kBytesPerJob = 256 << 10;

/// The size of a box, in whole blocks.
struct BoxSize {
  uint32_t columns;
  uint32_t rows;
  uint32_t slices;
};

/// Where a box lies in an image or a buffer. The rectangles and slices that it takes count from the box's corner.
struct Placement {
  std::byte* memory;
  abi::LevelLayout layout;
  uint32_t x = 0;
  uint32_t y = 0;
  uint32_t firstSlice = 0;
  uint32_t sample = 0;
  CachedTexture* cached = nullptr;

  template <typename Visit>
  void forEachRegion(const abi::TexelRect& rect, uint32_t slice, const Visit& visit) const {
    layout.forEachRegion({x + rect.x, y + rect.y, rect.columns, rect.rows}, firstSlice + slice, sample, visit);
  }
};

const abi::Format& planeOf(const Subresource& subresource) {
  return abi::formatOf(subresource.image.shape.format).plane(subresource.aspect);
}

BoxSize sizeOf(const ImageBox& box) {
  const abi::Format& format = planeOf(box.subresource);
  return {format.blocksIn(box.extent.width), format.blocksIn(box.extent.height), box.extent.depth * box.layers};
}

Placement placementOf(const Subresource& subresource, Offset offset, uint32_t sample = 0) {
  const abi::Format& format = planeOf(subresource);
  return {.memory = subresource.image.memory,
          .layout = abi::layoutOf(subresource.image.shape, subresource.aspect, subresource.level),
          .x = format.blocksIn(offset.x),
          .y = format.blocksIn(offset.y),
          .firstSlice = subresource.firstLayer + offset.z,
          .sample = sample,
          .cached = static_cast<CachedTexture*>(subresource.image.decoded)};
}

Placement placementOf(const BufferTexels& buffer, const ImageBox& box) {
  const abi::Format& format = planeOf(box.subresource);
  const uint32_t columns = format.blocksIn(buffer.rowLength != 0 ? buffer.rowLength : box.extent.width);
  const uint32_t rows = format.blocksIn(buffer.imageHeight != 0 ? buffer.imageHeight : box.extent.height);
  return {buffer.memory, abi::LevelLayout::packed(format.bytes, columns, rows)};
}

/// Has `visit(first, end)` called on ranges of about `step` that cover the numbers below `count`.
template <typename Visit>
void startRanges(Workers& workers, uint64_t count, uint64_t step, const Visit& visit) {
  workers.startAfterBarrier(abi::divideUp(count, step), [=](uint32_t job, Worker&) {
    const compiler::TimedWork timed("copy");
    const abi::RaceDetection shown(true);
    visit(job * step, std::min(count, (job + 1) * step));
  });
}

/// Shares a box out among the workers, and has `visit(region, slice)` called on its regions.
template <typename Visit>
void startRegions(Workers& workers, const Placement& box, const BoxSize& size, const Visit& visit) {
  const uint64_t rowsPerJob = kBytesPerJob / (uint64_t{size.columns} * box.layout.texelBytes() + 1) + 1;
  startRanges(workers, uint64_t{size.rows} * size.slices, rowsPerJob, [=](uint64_t first, uint64_t end) {
    while (first < end) {
      const uint32_t slice = first / size.rows;
      const uint32_t row = first % size.rows;
      const uint32_t rows = std::min<uint64_t>(size.rows - row, end - first);
      box.forEachRegion({0, row, size.columns, rows}, slice,
                        [&](const abi::ImageRegion& region) { visit(region, slice); });
      first += rows;
    }
  });
}

/// Tells the texture cache that a rectangle of blocks was written.
void invalidate(Placement box, abi::TexelRect rect, uint32_t slice) {
  const abi::RaceDetection hidden(false);
  // Widened to the left edge, it has regions whose rows all start a run.
  rect.columns += std::exchange(box.x, 0) + std::exchange(rect.x, 0);
  box.forEachRegion(rect, slice, [&](const abi::ImageRegion& region) {
    box.cached->invalidate(box.memory + region.offset, box.memory + region.offsetOfRow(region.rows - 1));
  });
}

void copyBox(Workers& workers, const Placement& source, const Placement& target, const BoxSize& size) {
  const uint64_t texelBytes = source.layout.texelBytes();
  startRegions(workers, source, size, [=](const abi::ImageRegion& from, uint32_t slice) {
    const abi::TexelRect rect{from.x - source.x, from.y - source.y, from.columns, from.rows};
    target.forEachRegion(rect, slice, [&](const abi::ImageRegion to) {
      const std::byte* in =
          source.memory + from.offsetOfRow(to.y - target.y - rect.y) + (to.x - target.x - rect.x) * texelBytes;
      for (uint32_t row = 0; row < to.rows; ++row) {
        std::memmove(target.memory + to.offsetOfRow(row), in + row * from.rowStride, to.columns * texelBytes);
      }
    });
    if (target.cached != nullptr) invalidate(target, rect, slice);
  });
}

/// A value repeated often enough that copying it runs at the speed of memory.
class Pattern {
 public:
  Pattern(const void* value, size_t valueBytes) {
    for (size_t at = 0; at < kBytes; at += valueBytes) std::memcpy(&bytes_[at], value, valueBytes);
  }

  void fill(std::byte* target, uint64_t bytes) const {
    for (; bytes >= kBytes; bytes -= kBytes, target += kBytes) std::memcpy(target, bytes_.data(), kBytes);
    std::memcpy(target, bytes_.data(), bytes);
  }

 private:
  static constexpr size_t kBytes = 192;  // Every texel size divides it.
  std::array<std::byte, kBytes> bytes_;
};

}  // namespace

uint64_t bytesIn(const BufferTexels& buffer, const ImageBox& box) {
  const abi::Format& format = planeOf(box.subresource);
  const auto [columns, rows, slices] = sizeOf(box);
  if (columns == 0 || rows == 0 || slices == 0) return 0;
  // Doubles are exact for any size that memory can have.
  const auto blocksIn = [&](uint32_t texels, double least) {
    return std::max(std::ceil(double(texels) / format.blockSide()), least);
  };
  const double wholeRows = (slices - 1) * blocksIn(buffer.imageHeight, rows) + (rows - 1);
  return static_cast<uint64_t>(
      std::min((wholeRows * blocksIn(buffer.rowLength, columns) + columns) * format.bytes, 0x1p63));
}

void copyBytes(Workers& workers, const std::byte* source, std::byte* target, uint64_t bytes) {
  startRanges(workers, bytes, kBytesPerJob,
              [=](uint64_t first, uint64_t end) { std::memmove(target + first, source + first, end - first); });
}

void fillWords(Workers& workers, std::byte* target, uint64_t bytes, uint32_t word) {
  const Pattern pattern(&word, sizeof word);
  startRanges(workers, bytes, kBytesPerJob,
              [=](uint64_t first, uint64_t end) { pattern.fill(target + first, end - first); });
}

void copyBufferToImage(Workers& workers, const BufferTexels& source, const ImageBox& target) {
  copyBox(workers, placementOf(source, target), placementOf(target.subresource, target.offset), sizeOf(target));
}

void copyImageToBuffer(Workers& workers, const ImageBox& source, const BufferTexels& target) {
  copyBox(workers, placementOf(source.subresource, source.offset), placementOf(target, source), sizeOf(source));
}

void copyImage(Workers& workers, const ImageBox& source, const Subresource& target, Offset targetOffset) {
  for (uint32_t sample = 0; sample < target.image.shape.samples; ++sample) {
    const uint32_t from = sample % source.subresource.image.shape.samples;
    copyBox(workers, placementOf(source.subresource, source.offset, from), placementOf(target, targetOffset, sample),
            sizeOf(source));
  }
}

void clearImage(Workers& workers, const ImageBox& box, const std::array<uint32_t, 4>& value) {
  const abi::FloatMode mode;
  const abi::Format& format = planeOf(box.subresource);
  // A stencil value is cut to its low bits, where a colour would be clamped.
  const auto texel = box.subresource.aspect == abi::Aspect::Stencil ? value : stages::packTexel(format, value);
  const Pattern pattern(texel.data(), format.bytes);
  for (uint32_t sample = 0; sample < box.subresource.image.shape.samples; ++sample) {
    const Placement target = placementOf(box.subresource, box.offset, sample);
    startRegions(workers, target, sizeOf(box), [=, bytes = format.bytes](const abi::ImageRegion region, uint32_t) {
      for (uint32_t row = 0; row < region.rows; ++row) {
        pattern.fill(target.memory + region.offsetOfRow(row), uint64_t{region.columns} * bytes);
      }
    });
  }
}

}  // namespace lanewise::exec
