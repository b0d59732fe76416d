#include "runtime/rays/build/split.h"

#include <vector>

namespace lanewise::rays {
namespace {

constexpr uint32_t kMostBins = 32;
constexpr uint32_t kItemsPerJob = 2048;
/// Centres that are nearer to each other count as the same. The inverse of their distance would overflow.
constexpr float kLeastExtent = 0x1p-120F;

/// Which bin a centre is in, along each axis.
struct Binning {
  explicit Binning(const Range& range) : bins(std::min(4 + range.count / 16, kMostBins)), origin(range.centres.lower) {
    const Float4 extent = range.centres.extent();
    const Int4 isSpread = (extent > kLeastExtent) & Int4{-1, -1, -1, 0};
    scale = isSpread ? (static_cast<float>(bins) * 0.999F) / most(extent, splat(kLeastExtent)) : splat(0);
  }

  Int4 of(const Item& item) const { return __builtin_convertvector((item.centre() - origin) * scale, Int4); }

  uint32_t bins;
  Float4 origin;
  Float4 scale;
};

struct Cut {
  uint32_t axis = 0;
  uint32_t bin = 0;  ///< The first on the right, or 0 if no cut has items on both sides.
};

/// What lies in a bin, or in several, along each axis.
struct Bin {
  std::array<Box, 3> boxes;
  Int4 counts;

  static Bin empty() { return {{Box::empty(), Box::empty(), Box::empty()}, Int4{}}; }
  [[gnu::always_inline]] void add(const Bin& other) {
    boxes[0].add(other.boxes[0]);
    boxes[1].add(other.boxes[1]);
    boxes[2].add(other.boxes[2]);
    counts += other.counts;
  }

  /// For each axis. It is a NaN or infinite if there is no item.
  [[gnu::always_inline]] Float4 costs(Float4 unit) const {
    const Float4 a = boxes[0].extent();
    const Float4 b = boxes[1].extent();
    const Float4 c = boxes[2].extent();
    const Float4 xy = __builtin_shufflevector(a, b, 0, 4, 1, 5);
    const Float4 x = __builtin_shufflevector(xy, c, 0, 1, 4, 4) * unit;
    const Float4 y = __builtin_shufflevector(xy, c, 2, 3, 5, 5) * unit;
    const Float4 z = __builtin_shufflevector(__builtin_shufflevector(a, b, 2, 6, 3, 7), c, 0, 1, 6, 6) * unit;
    // The last term tells boxes apart that have no area, such as those of points on a line.
    return (x * (y + z) + y * z + (x + y + z) * 0x1p-24F) * __builtin_convertvector(counts, Float4);
  }
};

class Bins {
 public:
  [[gnu::always_inline]] void fill(const Binning& binning, const Item* items, uint32_t count) {
    count_ = binning.bins;
    std::fill_n(bins_.begin(), count_, Bin::empty());
    const Binning local = binning;
    for (const Item* end = items + count; items != end; ++items) {
      const Item item = *items;
      const Int4 places = local.of(item);
      const auto add = [&](int axis) {
        Bin& bin = bins_[static_cast<uint32_t>(places[axis])];
        bin.boxes[axis].add(item);
        ++reinterpret_cast<int32_t*>(&bin.counts)[axis];
      };
      add(0);
      add(1);
      add(2);
    }
  }

  void add(const Bins& other) {
    for (uint32_t i = 0; i < count_; ++i) bins_[i].add(other.bins_[i]);
  }

  [[gnu::always_inline]] Cut cheapestCut(const Range& range) const {
    // In units of the range's size, no area overflows or vanishes.
    const Float4 extent = range.box.extent();
    const Float4 unit = splat(1 / std::max({extent[0], extent[1], extent[2], kLeastExtent}));
    std::array<Float4, kMostBins> rightCosts;
    Bin side = bins_[count_ - 1];
    for (uint32_t i = count_ - 1; i > 0; side.add(bins_[--i])) rightCosts[i] = side.costs(unit);

    Float4 cheapest = splat(kInfinity);
    Int4 cuts{};
    side = bins_[0];
    for (uint32_t i = 1; i < count_; side.add(bins_[i++])) {
      const Float4 costs = side.costs(unit) + rightCosts[i];
      cuts = costs < cheapest ? Int4{} + static_cast<int32_t>(i) : cuts;
      cheapest = least(costs, cheapest);
    }
    const uint32_t ofTwo = cheapest[1] < cheapest[0] ? 1 : 0;
    const uint32_t axis = cheapest[2] < cheapest[ofTwo] ? 2 : ofTwo;
    return {axis, static_cast<uint32_t>(cuts[axis])};
  }

  uint32_t countLeftOf(Cut cut) const {
    Int4 counts{};
    for (uint32_t i = 0; i < cut.bin; ++i) counts += bins_[i].counts;
    return counts[cut.axis];
  }

 private:
  uint32_t count_;
  std::array<Bin, kMostBins> bins_;
};

/// Does what Binning::of does, for one axis. Nothing predicts the side of an item, so there is no branch on it.
[[gnu::always_inline]] inline void distribute(const Binning& binning, Cut cut, const Item* items, uint32_t count,
                                              Item* left, Item* right) {
  const float origin = binning.origin[cut.axis];
  const float scale = binning.scale[cut.axis];
  const auto border = static_cast<float>(cut.bin);
  ptrdiff_t gap = right - left;
  for (const Item* end = items + count; items != end; ++items) {
    const float* planes = reinterpret_cast<const float*>(items) + cut.axis;
    const ptrdiff_t isRight = (planes[0] + planes[4] - origin) * scale >= border ? 1 : 0;
    left[gap & -isRight] = *items;
    left += 1 - isRight;
    gap += 2 * isRight - 1;
  }
}

[[gnu::always_inline]] inline void measure(Range& range) {
  Box box = Box::empty();
  Box centres = Box::empty();
  for (const Item* item = range.items; item != range.items + range.count; ++item) {
    box.add(*item);
    centres.add(item->centre());
  }
  range.box = box;
  range.centres = centres;
}

/// Some items of a range that have moved to the other array. They are not measured yet.
Range movedPart(const Range& range, uint32_t start, uint32_t count) {
  return {Box::empty(), Box::empty(), range.spare + start, range.items + start, range.first + start, count};
}

std::array<Range, 2> splitInChunks(const Range& range, Loops loops) {
  struct Chunk {
    Bins bins;
    std::array<Range, 2> parts;
  };
  const Binning binning(range);
  const uint32_t size = std::max(kItemsPerJob, range.count / (8 * loops.threads()));
  std::vector<Chunk> chunks(abi::divideUp(range.count, size));
  loops.forChunks(range.count, size, [&](uint32_t chunk, uint32_t first, uint32_t end) {
    chunks[chunk].bins.fill(binning, range.items + first, end - first);
  });
  Bins all = chunks[0].bins;
  for (size_t i = 1; i < chunks.size(); ++i) all.add(chunks[i].bins);
  const Cut cut = all.cheapestCut(range);
  if (cut.bin == 0) return splitInHalf(range);

  const uint32_t onLeft = all.countLeftOf(cut);
  uint32_t done = 0;
  uint32_t doneOnLeft = 0;
  for (Chunk& chunk : chunks) {
    const uint32_t count = std::min(size, range.count - done);
    const uint32_t left = chunk.bins.countLeftOf(cut);
    chunk.parts = {movedPart(range, doneOnLeft, left), movedPart(range, onLeft + done - doneOnLeft, count - left)};
    done += count;
    doneOnLeft += left;
  }
  loops.forChunks(range.count, size, [&](uint32_t chunk, uint32_t first, uint32_t end) {
    std::array<Range, 2>& parts = chunks[chunk].parts;
    distribute(binning, cut, range.items + first, end - first, parts[0].items, parts[1].items);
    for (Range& part : parts) measure(part);
  });
  std::array<Range, 2> halves{movedPart(range, 0, onLeft), movedPart(range, onLeft, range.count - onLeft)};
  for (const Chunk& chunk : chunks) {
    for (size_t side = 0; side < 2; ++side) {
      halves[side].box.add(chunk.parts[side].box);
      halves[side].centres.add(chunk.parts[side].centres);
    }
  }
  return halves;
}

}  // namespace

std::array<Range, 2> splitByArea(const Range& range, Loops loops) {
  if (range.count > kItemsPerJob && loops.threads() > 1) return splitInChunks(range, loops);
  const Binning binning(range);
  Bins bins;
  bins.fill(binning, range.items, range.count);
  const Cut cut = bins.cheapestCut(range);
  if (cut.bin == 0) return splitInHalf(range);
  const uint32_t onLeft = bins.countLeftOf(cut);
  std::array<Range, 2> halves{movedPart(range, 0, onLeft), movedPart(range, onLeft, range.count - onLeft)};
  distribute(binning, cut, range.items, range.count, halves[0].items, halves[1].items);
  for (Range& half : halves) measure(half);
  return halves;
}

std::array<Range, 2> splitInHalf(const Range& range) {
  const uint32_t onLeft = range.count / 2;
  std::array<Range, 2> halves{range, range};
  halves[0].count = onLeft;
  halves[1] = {range.box,           range.centres, range.items + onLeft, range.spare + onLeft, range.first + onLeft,
               range.count - onLeft};
  for (Range& half : halves) measure(half);
  return halves;
}

}  // namespace lanewise::rays
