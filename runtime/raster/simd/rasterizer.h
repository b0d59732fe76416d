// Finds the samples of a tile that one primitive covers, and tests their depth. A vector is a cell: one or two quads.
#pragma once

#include <bit>

#include "runtime/raster/edge.h"
#include "runtime/raster/simd/routines.h"
#include "runtime/raster/simd/vector.h"

namespace lanewise::raster::LANEWISE_SIMD {

template <uint32_t kSamples, bool kTestsDepth, size_t kEdges>
class Rasterizer {
 public:
  static Rasterized run(const RasterTarget& target, const abi::Primitive& primitive, BinEntry entry, abi::Quad* quads) {
    Rasterizer rasterizer(target, primitive, entry.primitive, quads);
    const Box box{entry.box.left, entry.box.top, entry.box.right, entry.box.bottom};
    if (std::min(box.right - box.left, box.bottom - box.top) < kLeastSideForBlocks) {
      rasterizer.template walk<true>(box);
      return {rasterizer.end_, 0};
    }
    const uint64_t blocks = rasterizer.walkBlocks(box);
    return {rasterizer.end_, blocks};
  }

 private:
  static constexpr int32_t kCellWidth = kLanes / 2;
  static constexpr int32_t kLeastSideForBlocks = 2 * abi::kBlockSide;
  /// An edge that is at least this far from 0 at the tile's corner keeps its sign all over the tile.
  static constexpr int64_t kFar = int64_t{1} << 30;

  /// Samples are whole pixels apart, so dividing an edge function by a pixel, downwards, loses nothing of its sign.
  [[gnu::always_inline]] Rasterizer(const RasterTarget& target, const abi::Primitive& primitive, uint32_t offset,
                                    abi::Quad* quads)
      : target_(target), plane_(primitive.depth), offset_(offset), end_(quads) {
    const auto edges = edgesOf<kEdges>(primitive);
    const bool isCenterSampled = kEdges == 4 && (primitive.flags & abi::Primitive::kCenterSampled) != 0;
    for (size_t e = 0; e < kEdges; ++e) {
      perX_[e] = edges[e].perX;
      perY_[e] = edges[e].perY;
      for (uint32_t sample = 0; sample < kSamples; ++sample) {
        const abi::Point at = isCenterSampled ? abi::samplePosition(1, 0) : abi::samplePosition(kSamples, sample);
        const int64_t value = edges[e].at(target.corner.x + at.x, target.corner.y + at.y) >> abi::kSubPixelBits;
        atCorner_[sample][e] = std::min(std::max(value, -kFar), kFar);
        if (e == 0 && (target.sampleMask >> sample & 1) == 0) atCorner_[sample][e] = -kFar;
      }
    }
    fromOrigin_ = {target.corner.x - primitive.corners[0].x, target.corner.y - primitive.corners[0].y};
  }

  /// Skips the blocks that are outside an edge, and tests no edges in those that are inside all.
  [[gnu::always_inline]] uint64_t walkBlocks(const Box& box) {
    constexpr int32_t kLast = abi::kBlockSide - 1;
    std::array<int32_t, kEdges> least = atCorner_[0];
    std::array<int32_t, kEdges> greatest = atCorner_[0];
    for (size_t e = 0; e < kEdges; ++e) {
      for (const auto& ofSample : atCorner_) {
        least[e] = std::min(least[e], ofSample[e]);
        greatest[e] = std::max(greatest[e], ofSample[e]);
      }
      least[e] += (std::min(perX_[e], 0) + std::min(perY_[e], 0)) * kLast;
      greatest[e] += (std::max(perX_[e], 0) + std::max(perY_[e], 0)) * kLast;
    }
    uint64_t touched = 0;
    uint64_t whole = 0;
    for (int32_t y = box.top & ~kLast; y <= box.bottom; y += abi::kBlockSide) {
      for (uint32_t column = 0; column < 8; column += kLanes) {
        const Int x = (laneIndex() + Int(column)) << 3;
        Int misses = (x + (kLast - box.left)) | (box.right - x);
        Int cuts = (x - box.left) | (box.right - kLast - x) | Int((y - box.top) | (box.bottom - kLast - y));
        for (size_t e = 0; e < kEdges; ++e) {
          const Int change = x * perX_[e] + y * perY_[e];
          misses |= change + greatest[e];
          cuts |= change + least[e];
        }
        touched |= uint64_t{signsOf(~misses)} << (y + column);
        whole |= uint64_t{signsOf(~cuts)} << (y + column);
      }
    }
    for (uint64_t left = touched & ~whole; left != 0; left &= left - 1) walk<true>(intersect(boxOfFirst(left), box));
    return kTestsDepth ? testBlocks(whole) : whole;
  }

  static Box boxOfFirst(uint64_t blocks) {
    const int32_t block = __builtin_ctzll(blocks);
    const int32_t x = block % 8 * abi::kBlockSide;
    const int32_t y = block / 8 * abi::kBlockSide;
    return {x, y, x + abi::kBlockSide - 1, y + abi::kBlockSide - 1};
  }

  /// Gives the blocks that pass whole, and lists the quads of the others.
  [[gnu::always_inline]] uint64_t testBlocks(uint64_t blocks) {
    for (uint64_t left = blocks; left != 0; left &= left - 1) {
      abi::Quad* before = end_;
      if (walk<false>(boxOfFirst(left))) {
        end_ = before;
      } else {
        blocks &= ~(left & -left);
      }
    }
    return blocks;
  }

  /// Gives whether every sample of every cell was kept.
  template <bool kTestsEdges>
  [[gnu::always_inline]] bool walk(const Box& box) {
    const Int laneX = byLane([](uint32_t lane) { return lane / 4 * 2 + lane % 2; });
    const Int laneY = byLane([](uint32_t lane) { return lane / 2 % 2; });
    uint32_t anyLost = 0;
    for (int32_t top = box.top & -2; top <= box.bottom; top += 2) {
      const Int y = laneY + top;
      const Int outsideRow = (y - box.top) | (box.bottom - y);
      for (int32_t left = box.left & -kCellWidth; left <= box.right; left += kCellWidth) {
        const Int x = laneX + left;
        const Int outsideBox = outsideRow | (x - box.left) | (box.right - x);
        const uint32_t word = top * abi::kTileSide + left * 2;
        uint32_t lost = 0;  // A byte for each sample.
#pragma GCC unroll 4
        for (uint32_t sample = 0; sample < kSamples; ++sample) {
          Int outside = kTestsEdges ? outsideBox : Int(0);
          for (size_t e = 0; kTestsEdges && e < kEdges; ++e)
            outside |= (x * perX_[e] + y * perY_[e]) + atCorner_[sample][e];
          if (kTestsDepth) outside = testDepth(x, y, sample, word, outside);
          lost |= signsOf(outside) << 8 * sample;
        }
        anyLost |= lost;
        listQuads(word / 4, ~lost);
      }
    }
    return anyLost == 0;
  }

  /// The same arithmetic as stages::Pixel::depthAt, so the rasterizer and a kernel agree on what is equal.
  [[gnu::always_inline]] Int testDepth(Int x, Int y, uint32_t sample, uint32_t word, Int outside) const {
    const abi::Point at = abi::samplePosition(kSamples, sample);
    const Float fromX = to_float((x << abi::kSubPixelBits) + (fromOrigin_.x + at.x));
    const Float fromY = to_float((y << abi::kSubPixelBits) + (fromOrigin_.y + at.y));
    const Float exact = (fromY * plane_.perY + plane_.origin) + fromX * plane_.perX;
    const Float depth = atMost(atLeast(exact, target_.depthRange[0]), target_.depthRange[1]);
    const Int incoming = target_.depthSteps == 0 ? asInt(depth) : roundToInt(depth * target_.depthSteps);

    uint32_t* address = target_.depth + sample * abi::kPlaneWords + word;
    const Int stored = load(address);
    const Int lost = outside | maskOf(incoming - stored + target_.depthBias > target_.depthLimit);
    if (target_.writesDepth) store(address, select(lost < 0, stored, incoming));
    return lost;
  }

  /// Every quad is written, and only the covered ones are kept, since a branch here could not be predicted.
  [[gnu::always_inline]] void listQuads(uint32_t first, uint32_t covered) {
    for (uint32_t quad = 0; quad < kLanes / 4; ++quad) {
      uint32_t coverage = covered >> 4 * quad & 0x0F0F0F0FU >> (32 - 8 * kSamples);
      if (kSamples > 1) coverage |= coverage >> 4;
      if (kSamples > 1) coverage = (coverage & 0xFF) | (coverage >> 8 & 0xFF00);
      *end_ = std::bit_cast<abi::Quad>(offset_ | uint64_t{(first + quad) | coverage << 16} << 32);
      end_ += coverage != 0 ? 1 : 0;
    }
  }

  const RasterTarget target_;
  const abi::Plane plane_;
  const uint32_t offset_;
  abi::Quad* end_;
  abi::Point fromOrigin_;
  std::array<int32_t, kEdges> perX_;
  std::array<int32_t, kEdges> perY_;
  std::array<std::array<int32_t, kEdges>, kSamples> atCorner_;
};

}  // namespace lanewise::raster::LANEWISE_SIMD
