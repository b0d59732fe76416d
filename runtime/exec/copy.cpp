// The transfers that need no kernel: copies, fills and clears.
#include <cstring>

#include "jit/abi/align.h"
#include "jit/abi/float_mode.h"
#include "jit/stages/blocks/blocks.h"
#include "jit/stages/texel.h"
#include "runtime/exec/transfer.h"
#include "runtime/exec/workers.h"

namespace lanewise::exec {
namespace {

/// Less than this is not worth waking another thread for.
constexpr uint64_t kBytesPerJob = 256 << 10;

/// Rows in memory, numbered through a box of `rows` by `slices`.
struct Rows {
  std::byte* first;
  uint64_t rowPitch;
  uint64_t slicePitch;

  std::byte* at(uint32_t row, uint32_t slice) const { return first + slice * slicePitch + row * rowPitch; }
};

/// The size of a box, in whole blocks.
struct RowCounts {
  uint64_t rowBytes;
  uint32_t rows;
  uint32_t slices;
};

const abi::Format& planeOf(const Subresource& subresource) {
  return abi::formatOf(subresource.image.shape.format).plane(subresource.aspect);
}

RowCounts countsOf(const ImageBox& box) {
  const abi::Format& format = planeOf(box.subresource);
  return {uint64_t{format.blocksIn(box.extent.width)} * format.bytes, format.blocksIn(box.extent.height),
          box.extent.depth * box.layers};
}

Rows rowsOf(const Subresource& subresource, Offset offset, uint32_t sample = 0) {
  const abi::Format& format = planeOf(subresource);
  const abi::LevelLayout level = abi::layoutOf(subresource.image.shape, subresource.aspect, subresource.level);
  const uint64_t start =
      level.offsetOf(format.blocksIn(offset.x), format.blocksIn(offset.y), subresource.firstLayer + offset.z, sample);
  return {subresource.image.memory + start, level.rowPitch, level.slicePitch};
}

Rows rowsOf(const BufferTexels& buffer, const ImageBox& box) {
  const abi::Format& format = planeOf(box.subresource);
  const uint64_t columns = format.blocksIn(buffer.rowLength != 0 ? buffer.rowLength : box.extent.width);
  const uint64_t rows = format.blocksIn(buffer.imageHeight != 0 ? buffer.imageHeight : box.extent.height);
  return {buffer.memory, columns * format.bytes, rows * columns * format.bytes};
}

/// Calls `visit(first, end)` on runs of about `step` that cover the numbers below `count`.
template <typename Visit>
void forEachRun(Workers& workers, uint64_t count, uint64_t step, const Visit& visit) {
  workers.forEach(abi::divideUp(count, step),
                  [&](uint32_t job, Worker&) { visit(job * step, std::min(count, (job + 1) * step)); });
}

template <typename Visit>
void forEachRow(Workers& workers, const RowCounts& counts, const Visit& visit) {
  const uint64_t rowsPerJob = kBytesPerJob / (counts.rowBytes + 1) + 1;
  forEachRun(workers, uint64_t{counts.rows} * counts.slices, rowsPerJob, [&](uint64_t first, uint64_t end) {
    for (uint64_t i = first; i < end; ++i) visit(i % counts.rows, i / counts.rows);
  });
}

void copyRows(Workers& workers, const Rows& source, const Rows& target, const RowCounts& counts) {
  forEachRow(workers, counts, [&](uint32_t row, uint32_t slice) {
    std::memmove(target.at(row, slice), source.at(row, slice), counts.rowBytes);
  });
}

/// Stores the part of a block that lies inside its image.
template <typename Texel>
void storeTexels(const stages::DecodedBlock& block, const Rows& target, uint32_t columns, uint32_t rows) {
  for (uint32_t y = 0; y < rows; ++y) {
    std::array<Texel, 4> row;
    std::copy_n(&block[y * row.size()], row.size(), row.begin());
    // The compiler turns a copy of a known size into one store.
    if (columns == row.size()) {
      std::memcpy(target.at(y, 0), row.data(), sizeof row);
    } else {
      std::memcpy(target.at(y, 0), row.data(), columns * sizeof(Texel));
    }
  }
}

/// Brings the decoded texels of an image, if it keeps them, up to date with a box of its blocks.
void decodeBlocks(Workers& workers, const Subresource& subresource, Offset offset, RowCounts counts) {
  if (!subresource.image.shape.keepsDecoded) return;
  const abi::Format& format = planeOf(subresource);
  const uint32_t side = format.blockSide();
  const uint32_t columns = counts.rowBytes / format.bytes;
  const abi::Extent extent = subresource.image.shape.extentOf(subresource.level);
  Subresource decoded = subresource;
  decoded.image = abi::decodedTexelsOf(subresource.image);
  const uint32_t texelBytes = planeOf(decoded).bytes;
  const auto store = texelBytes == 2   ? storeTexels<uint16_t>
                     : texelBytes == 4 ? storeTexels<uint32_t>
                                       : storeTexels<uint64_t>;
  const Rows blocks = rowsOf(subresource, offset);
  const Rows texels = rowsOf(decoded, offset);
  // Jobs are sized by the texels that a row of blocks becomes.
  counts.rowBytes = uint64_t{columns} * side * side * texelBytes;
  forEachRow(workers, counts, [&](uint32_t row, uint32_t slice) {
    const uint32_t rows = std::min(side, extent.height - offset.y - row * side);
    Rows target{texels.at(row * side, slice), texels.rowPitch, 0};
    for (uint32_t column = 0; column < columns; ++column, target.first += size_t{side} * texelBytes) {
      store(stages::decodeBlock(format, blocks.at(row, slice) + size_t{column} * format.bytes), target,
            std::min(side, extent.width - offset.x - column * side), rows);
    }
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

void copyBytes(Workers& workers, const std::byte* source, std::byte* target, uint64_t bytes) {
  forEachRun(workers, bytes, kBytesPerJob,
             [&](uint64_t first, uint64_t end) { std::memmove(target + first, source + first, end - first); });
}

void fillWords(Workers& workers, std::byte* target, uint64_t bytes, uint32_t word) {
  const Pattern pattern(&word, sizeof word);
  forEachRun(workers, bytes, kBytesPerJob,
             [&](uint64_t first, uint64_t end) { pattern.fill(target + first, end - first); });
}

void copyBufferToImage(Workers& workers, const BufferTexels& source, const ImageBox& target) {
  copyRows(workers, rowsOf(source, target), rowsOf(target.subresource, target.offset), countsOf(target));
  decodeBlocks(workers, target.subresource, target.offset, countsOf(target));
}

void copyImageToBuffer(Workers& workers, const ImageBox& source, const BufferTexels& target) {
  copyRows(workers, rowsOf(source.subresource, source.offset), rowsOf(target, source), countsOf(source));
}

void copyImage(Workers& workers, const ImageBox& source, const Subresource& target, Offset targetOffset) {
  for (uint32_t sample = 0; sample < target.image.shape.samples; ++sample) {
    copyRows(workers, rowsOf(source.subresource, source.offset, sample), rowsOf(target, targetOffset, sample),
             countsOf(source));
  }
  decodeBlocks(workers, target, targetOffset, countsOf(source));
}

void clearImage(Workers& workers, const ImageBox& box, const std::array<uint32_t, 4>& value) {
  const abi::FloatMode mode;
  const abi::Format& format = planeOf(box.subresource);
  // A stencil value is cut to its low bits, where a colour would be clamped.
  const auto texel = box.subresource.aspect == abi::Aspect::Stencil ? value : stages::packTexel(format, value);
  const Pattern pattern(texel.data(), format.bytes);
  const RowCounts counts = countsOf(box);
  for (uint32_t sample = 0; sample < box.subresource.image.shape.samples; ++sample) {
    const Rows rows = rowsOf(box.subresource, box.offset, sample);
    forEachRow(workers, counts,
               [&](uint32_t row, uint32_t slice) { pattern.fill(rows.at(row, slice), counts.rowBytes); });
  }
}

}  // namespace lanewise::exec
