// Finds the samples of a tile that primitives cover, and tests their depth. A lane is first a primitive, to set up its
// edges; then a cell of its box, to list the cells that it touches; and then a pixel of a listed cell. That last loop
// runs through the cells of several primitives, so no branch in it depends on their shapes.
#pragma once

#include "runtime/raster/simd/edges.h"

namespace lanewise::raster::LANEWISE_SIMD {

template <uint32_t kSamples, bool kTestsDepth, size_t kEdges>
class Rasterizer {
 public:
  static void run(const RasterTarget& target, std::span<const BinEntry> entries, Fragments& fragments) {
    for (size_t first = 0; first < entries.size(); first += kLanes) {
      const size_t count = std::min<size_t>(entries.size() - first, kLanes);
      Rasterizer rasterizer(target, &entries[first], count);
      rasterizer.rasterize(count, fragments);
    }
  }

 private:
  /// A narrower box seldom holds a whole block.
  static constexpr int32_t kLeastSideForBlocks = 3 * abi::kBlockSide;
  static constexpr int32_t kCellsPerTile = abi::kTileSide * abi::kTileSide / kLanes;
  static constexpr int kCellWidthBits = std::countr_zero(uint32_t{kCellWidth});
  /// Vectors cannot divide integers, so a cell's row is found with an inverse that has this many bits of fraction.
  static constexpr int kInverseBits = 16;

  /// A bit for each sample of a cell: the abi::Coverage of each of its quads, kQuadBits apart. signsByQuad gives the
  /// bits of four samples at once.
  static constexpr uint32_t kSampleGroups = (kSamples + 3) / 4;
  static constexpr uint32_t kQuadBits = 16 * kSampleGroups;
  using CellSamples = std::conditional_t<kSampleGroups == 1, uint32_t, uint64_t>;
  static_assert(kLanes / 4 * kQuadBits <= 8 * sizeof(CellSamples));
  static constexpr CellSamples kQuadSamples = abi::fullCoverage(kSamples);
  static constexpr CellSamples kAllSamples = kQuadSamples | (kLanes == 8 ? kQuadSamples << kQuadBits : 0);

  struct Cell {
    uint8_t x;
    uint8_t y;
    uint16_t lane;  ///< Of its primitive.
  };
  /// A rectangle of cells, from its first pixel on.
  struct Cells {
    Int left;
    Int top;
    Int columns;
    Int inverseColumns;
    int32_t count;
  };

  [[gnu::always_inline]] Rasterizer(const RasterTarget& target, const BinEntry* entries, size_t count)
      : target_(target), entries_(entries) {
    const auto fields = [&](size_t offset) __attribute__((always_inline)) {
      return loadRows(
          [&](size_t lane) { return target.geometry + entries[lane < count ? lane : 0].primitive + offset; });
    };
    const auto pointAt = [&](Float x, Float y) {
      return Points{asInt(x) - target.corner.x, asInt(y) - target.corner.y};
    };
    // The first eight words are the three corners, the state and the flags.
    static_assert(offsetof(abi::Primitive, flags) == 28);
    const Rows head = fields(0);
    const Rows tail = fields(16);
    const Points a = pointAt(head[0], head[1]);
    const Points b = pointAt(head[2], head[3]);
    const Points c = pointAt(tail[0], tail[1]);
    const Int flags = asInt(tail[3]);
    isCut_ = signsOf(maskOf((flags & abi::Primitive::kCut) != 0)) != 0;

    std::array<Points, kSamples> samples;
    const Int isCenterSampled = kEdges == 4 ? maskOf((flags & abi::Primitive::kCenterSampled) != 0) : Int(0);
    for (uint32_t sample = 0; sample < kSamples; ++sample) {
      const abi::Point at = abi::samplePosition(kSamples == 1 ? abi::standardPattern(1) : target.pattern, sample);
      const Int center(abi::kSubPixels / 2);
      samples[sample] = {bySign(isCenterSampled, center, Int(at.x)), bySign(isCenterSampled, center, Int(at.y))};
    }
    const Points d = kEdges == 4 ? Points{b.x + c.x - a.x, b.y + c.y - a.y} : c;
    // A sample that the mask leaves out is put outside one edge.
    edges_[0].set(a, b, samples, target.sampleMask);
    edges_[1].set(b, d, samples, ~0U);
    edges_[2].set(c, a, samples, ~0U);
    if constexpr (kEdges == 4) edges_[3].set(d, c, samples, ~0U);
    if constexpr (kTestsDepth) {
      const Rows plane = fields(offsetof(abi::Primitive, depth));
      depth_.set(a, {plane[0], plane[1], plane[2]}, target.pattern);
    }
    setBoxes(byLane([&](size_t lane) { return std::bit_cast<int32_t>(entries[lane < count ? lane : 0].box); }));
  }

  [[gnu::always_inline]] void setBoxes(Int packed) {
    const BoxOf<Int> box{packed & 0xFF, packed >> 8 & 0xFF, packed >> 16 & 0xFF, packed >> 24};
    const Int left = box.left & -kCellWidth;
    const Int top = box.top & -2;
    const Int columns = ((box.right - left) >> kCellWidthBits) + 1;
    cellsLeft_.set(left);
    cellsTop_.set(top);
    columns_.set(columns);
    inverseColumns_.set(roundToInt(float{1 << kInverseBits} / to_float(columns)) + 1);
    cellCount_.set(columns * (((box.bottom - top) >> 1) + 1));
    largeLanes_ = signsOf(kLeastSideForBlocks - 2 - min(box.right - box.left, box.bottom - box.top));
  }

  [[gnu::always_inline]] void rasterize(size_t count, Fragments& fragments) {
    Cell* end = cells_.data();
    for (size_t lane = 0; lane < count; ++lane) {
      if ((largeLanes_ >> lane & 1) != 0) {
        end = rasterizeLarge(lane, end, fragments);
      } else {
        end = listCells(
            lane, {cellsLeft_[lane], cellsTop_[lane], columns_[lane], inverseColumns_[lane], cellCount_.lanes[lane]},
            end);
      }
    }
    fragments.end = coverCells(end, fragments.end);
  }

  /// Lists the cells that are not wholly outside an edge.
  [[gnu::always_inline]] Cell* listCells(size_t lane, const Cells& cells, Cell* end) const {
    for (int32_t first = 0; first < cells.count; first += kLanes) {
      const Int index = laneIndex() + first;
      const Int row = index * cells.inverseColumns >> kInverseBits;
      const Int x = cells.left + ((index - row * cells.columns) << kCellWidthBits);
      const Int y = cells.top + row + row;
      Int outside = (cells.count - 1) - index;
#pragma GCC unroll 4
      for (const auto& edge : edges_) outside |= edge.change(lane, x, y) + edge.greatestInCell[lane];
      end += storeCompressed(end, x | y << 8 | Int(lane << 16), signsOf(~outside));
    }
    return end;
  }

  /// Takes the blocks that the primitive covers whole, and lists the cells of the others. The cells of earlier
  /// primitives are covered before those blocks, to keep the order.
  [[gnu::noinline]] Cell* rasterizeLarge(size_t lane, Cell* end, Fragments& fragments) {
    const auto [touched, whole] = classifyBlocks(lane);
    if (whole != 0) {
      fragments.end = coverCells(end, fragments.end);
      end = cells_.data();
      const uint64_t passed = kTestsDepth ? testBlocks(lane, whole, fragments.end) : whole;
      if (passed != 0) fragments.whole[fragments.wholeCount++] = {fragments.end, entries_[lane].primitive, passed};
    }
    constexpr int32_t kColumns = abi::kBlockSide / kCellWidth;
    for (uint64_t rest = touched & ~whole; rest != 0; rest &= rest - 1) {
      const abi::Point corner = cornerOfFirst(rest);
      end = listCells(lane,
                      {Int(corner.x), Int(corner.y), Int(kColumns), Int((1 << kInverseBits) / kColumns),
                       kColumns * abi::kBlockSide / 2},
                      end);
    }
    return end;
  }

  /// The blocks that are not wholly outside an edge, and those that are inside all.
  [[gnu::always_inline]] std::array<uint64_t, 2> classifyBlocks(size_t lane) const {
    constexpr int32_t kLast = abi::kBlockSide - 1;
    const Box box = boxOf(lane);
    uint64_t touched = 0;
    uint64_t whole = 0;
    for (int32_t y = box.top & ~kLast; y <= box.bottom; y += abi::kBlockSide) {
      for (uint32_t column = 0; column < 8; column += kLanes) {
        const Int x = (laneIndex() + Int(column)) << 3;
        Int misses = (x + (kLast - box.left)) | (box.right - x);
        Int cuts = (x - box.left) | (box.right - kLast - x) | Int((y - box.top) | (box.bottom - kLast - y));
#pragma GCC unroll 4
        for (const auto& edge : edges_) {
          const Int change = edge.change(lane, x, Int(y));
          misses |=
              change + (edge.greatest[lane] + (max(edge.perX[lane], Int(0)) + max(edge.perY[lane], Int(0))) * kLast);
          cuts |= change + (edge.least[lane] + (min(edge.perX[lane], Int(0)) + min(edge.perY[lane], Int(0))) * kLast);
        }
        touched |= uint64_t{signsOf(~misses)} << (y + column);
        whole |= uint64_t{signsOf(~cuts)} << (y + column);
      }
    }
    return {touched, whole};
  }

  /// Gives the blocks that pass whole, and lists the quads of the others.
  [[gnu::always_inline]] uint64_t testBlocks(size_t lane, uint64_t blocks, abi::Quad*& end) const {
    constexpr uint32_t kColumns = abi::kBlockSide / kCellWidth;
    const RasterTarget target = target_;
    std::array<CellSamples, kColumns * abi::kBlockSide / 2> lost;
    for (uint64_t rest = blocks; rest != 0; rest &= rest - 1) {
      const auto cellAt = [&, corner = cornerOfFirst(rest)](uint32_t i) {
        return Cell{uint8_t(corner.x + i % kColumns * kCellWidth), uint8_t(corner.y + i / kColumns * 2),
                    uint16_t(lane)};
      };
      CellSamples anyLost = 0;
      CellSamples allLost = kAllSamples;
      for (uint32_t i = 0; i < lost.size(); ++i) {
        lost[i] = lostIn<false>(target, cellAt(i));
        anyLost |= lost[i];
        allLost &= lost[i];
      }
      if (anyLost == 0) continue;
      blocks &= ~(rest & -rest);
      for (uint32_t i = 0; allLost != kAllSamples && i < lost.size(); ++i) end = listQuads(cellAt(i), lost[i], end);
    }
    return blocks;
  }

  [[gnu::noinline]] abi::Quad* coverCells(const Cell* last, abi::Quad* __restrict end) const {
    const RasterTarget target = target_;
    for (const Cell* cell = cells_.data(); cell != last; ++cell)
      end = listQuads(*cell, lostIn<true>(target, *cell), end);
    return end;
  }

  /// The samples that are outside the primitive or fail the depth test.
  template <bool kTestsEdges>
  [[gnu::always_inline]] CellSamples lostIn(const RasterTarget& target, Cell cell) const {
    const Int x = byLane([](uint32_t lane) { return lane / 4 * 2 + lane % 2; }) + Int(cell.x);
    const Int y = byLane([](uint32_t lane) { return lane / 2 % 2; }) + Int(cell.y);
    std::array<Int, size_t{4} * kSampleGroups> lost;
#pragma GCC unroll 8
    for (Int& sample : lost) sample = Int(0);
    if constexpr (kTestsEdges) {
#pragma GCC unroll 4
      for (const auto& edge : edges_) {
        const Int change = edge.change(cell.lane, x, y);
#pragma GCC unroll 8
        for (uint32_t sample = 0; sample < kSamples; ++sample)
          lost[sample] |= change + edge.atCorner[sample][cell.lane];
      }
      if (isCut_) {
        const Box box = boxOf(cell.lane);
        const Int outside = (x - box.left) | (box.right - x) | (y - box.top) | (box.bottom - y);
#pragma GCC unroll 8
        for (uint32_t sample = 0; sample < kSamples; ++sample) lost[sample] |= outside;
      }
    }
    if constexpr (kTestsDepth) {
      const Float center = depth_.atCenter(cell.lane, x, y);
      uint32_t* words = target.depth + cell.y * abi::kTileSide + cell.x * 2;
#pragma GCC unroll 8
      for (uint32_t sample = 0; sample < kSamples; ++sample) {
        lost[sample] = testDepth(target, depth_.atSample(cell.lane, center, sample), words + sample * abi::kPlaneWords,
                                 lost[sample]);
      }
    }
    CellSamples bits = 0;
#pragma GCC unroll 2
    for (uint32_t first = 0; first < kSamples; first += 4) {
      const CellSamples signs = signsByQuad({lost[first], lost[first + 1], lost[first + 2], lost[first + 3]});
      bits |= (kSampleGroups == 1 ? signs : (signs & 0xFFFF) | signs >> 16 << kQuadBits) << 4 * first;
    }
    return bits;
  }

  /// Both `outside` and the result are negative for a sample that is lost.
  [[gnu::always_inline]] static Int testDepth(const RasterTarget& target, Float exact, uint32_t* words, Int outside) {
    const Float depth = atMost(atLeast(exact, target.depthRange[0]), target.depthRange[1]);
    const Int incoming =
        target.depthSteps == 0 ? asInt(depth) : roundToInt(depth * static_cast<float>(target.depthSteps));
    const Int stored = load(words);
    const Int unlessLess =
        bySign(maskOf(asFloat(incoming) > asFloat(stored)), Int(target.failsIfGreater), Int(target.failsIfEqual));
    const Int lost = outside | bySign(maskOf(asFloat(incoming) < asFloat(stored)), Int(target.failsIfLess), unlessLess);
    if (target.writesDepth) store(words, bySign(lost, stored, incoming));
    return lost;
  }

  /// Every quad is written, and only the covered ones are kept, since a branch here could not be predicted.
  [[gnu::always_inline]] abi::Quad* listQuads(Cell cell, CellSamples lost, abi::Quad* end) const {
    const uint64_t index = cell.y * (abi::kQuadsPerRow / 2) + cell.x / 2;
    // One store writes both the primitive and the index.
    constexpr uint32_t kIndexShift = 8 * offsetof(abi::Quad, index);
    const uint64_t first = entries_[cell.lane].primitive | index << kIndexShift;
    for (uint32_t quad = 0; quad < kLanes / 4; ++quad) {
      const auto coverage = static_cast<abi::Coverage>(~lost >> kQuadBits * quad & kQuadSamples);
      const uint64_t place = first + (uint64_t{quad} << kIndexShift);
      std::memcpy(static_cast<void*>(end), &place, sizeof(place));
      end->coverage = coverage;
      end += coverage != 0 ? 1 : 0;
    }
    return end;
  }

  [[gnu::always_inline]] Box boxOf(size_t lane) const {
    const TileBox box = entries_[lane].box;
    return {box.left, box.top, box.right, box.bottom};
  }

  [[gnu::always_inline]] static abi::Point cornerOfFirst(uint64_t blocks) {
    const int32_t block = __builtin_ctzll(blocks);
    return {block % 8 * abi::kBlockSide, block / 8 * abi::kBlockSide};
  }

  const RasterTarget& target_;
  const BinEntry* entries_;
  bool isCut_;  ///< Whether the boxes must be tested too.
  uint32_t largeLanes_;
  std::array<TileEdge<kSamples>, kEdges> edges_;
  TileDepth<kSamples> depth_;
  Column<int32_t> cellsLeft_;
  Column<int32_t> cellsTop_;
  Column<int32_t> columns_;
  Column<int32_t> inverseColumns_;
  Column<int32_t> cellCount_;
  std::array<Cell, (kCellsPerTile + 1) * kLanes> cells_;
};

}  // namespace lanewise::raster::LANEWISE_SIMD
