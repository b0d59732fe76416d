// Loads whose lanes lie at known distances from one address for each run: whole vectors and shuffles, after one test.
#include <bit>

#include "jit/llvm/loads.h"
#include "jit/llvm/support.h"

namespace lanewise::backend {
namespace {

using Odds = Batch::Odds;

uint64_t elementsIn(const LoadSite& s, unsigned first, unsigned count) {
  return s.addresses.window(first, count).bytes / s.elementBytes;
}

/// The most lanes of a chunk at a time that lie close enough together to be loaded as vectors, or 0.
unsigned compactSlice(const LoadSite& s, unsigned first) {
  for (unsigned lane = first; lane < first + s.lanes; ++lane) {
    if (s.addresses.positionInWindow(lane) % s.elementBytes != 0) return 0;
  }
  const unsigned vectors = s.batch.target.permutedRegisters >= 2 ? 4 : 2;
  for (unsigned slice = std::min(s.lanes, s.group.run); slice >= passes::kMinRun; slice /= 2) {
    bool compact = true;
    for (unsigned lane = first; lane < first + s.lanes; lane += slice) {
      compact &= elementsIn(s, lane, slice) <= uint64_t{vectors} * slice &&
                 elementsIn(s, lane, slice) == elementsIn(s, first, slice);
    }
    if (compact) return slice;
  }
  return 0;
}

/// Loads what each slice of a chunk covers, and shuffles every member out of that.
Parts shuffled(LoadSite& s, unsigned first, unsigned slice, llvm::function_ref<Code(unsigned, int64_t)> pointerOf) {
  const unsigned elements = elementsIn(s, first, slice);
  Parts results;
  if (elements * s.elementBytes == s.group.bytes && (slice == s.lanes || elements == 1)) {
    for (const auto& member : s.group.members) {
      Parts slices;
      for (unsigned lane = first; lane < first + s.lanes; lane += slice) {
        slices.push_back(s.b.CreateVectorSplat(
            slice, s.load(s.element, pointerOf(lane, member.position / s.elementBytes * s.elementBytes))));
      }
      results.push_back(s.batch.concatenate(slices));
    }
    return results;
  }

  // A count that is no power of two is covered by two vectors that overlap, so nothing beyond it is read.
  const unsigned count = std::bit_floor(elements);
  const unsigned stride = std::bit_ceil(elements);
  Parts vectors;
  for (unsigned lane = first; lane < first + s.lanes; lane += slice) {
    const int64_t start = s.addresses.window(lane, slice).start;
    vectors.push_back(s.loadVector(count, pointerOf(lane, start)));
    if (count != elements)
      vectors.push_back(s.loadVector(count, pointerOf(lane, start + (elements - count) * s.elementBytes)));
  }
  Code all = s.batch.concatenate(vectors);
  for (const auto& member : s.group.members) {
    results.push_back(s.batch.shuffle(all, nullptr, s.lanes, [&](unsigned i) {
      const unsigned sliceStart = first + i / slice * slice;
      const int64_t bytes = s.addresses.positionInWindow(first + i) - s.addresses.positionInWindow(sliceStart) -
                            s.addresses.window(sliceStart, slice).start + member.position;
      const unsigned index = bytes / s.elementBytes;
      return i / slice * stride + (index < count ? index : index + stride - elements);
    }));
  }
  return results;
}

}  // namespace

Parts windowPointers(LoadSite& s) {
  std::vector<Addresses::Range> ranges;
  Parts direct;
  Code inBounds = s.b.getTrue();
  for (unsigned lane = 0; lane < s.batch.width; lane += s.group.run) {
    ranges.push_back(s.addresses.range(lane, s.addresses.window(lane, s.group.run)));
    direct.push_back(ranges.back().pointer);
    inBounds = s.batch.both(inBounds, ranges.back().inBounds);
  }
  const auto copies = [&] {
    Parts pointers;
    for (unsigned lane = 0; lane < s.batch.width; lane += s.group.run) {
      const uint64_t bytes = s.addresses.window(lane, s.group.run).bytes;
      Code copy = s.group.sharesOnlyItsTest() ? s.batch.lasting(bytes) : s.batch.temporary(bytes);
      pointers.push_back(s.callSupport(
          kCopyWindow, {copy, s.addresses.base(lane), s.addresses.size(lane), ranges[lane / s.group.run].offset,
                        s.b.getInt32(bytes), s.b.getInt32(s.group.elementBytes)}));
    }
    return pointers;
  };
  return s.batch.either(inBounds, Odds::Likely, [&] { return direct; }, copies);
}

Parts loadWindows(LoadSite& s) {
  const Parts pointers = windowPointers(s);
  Parts results;
  for (unsigned first = 0; first < s.batch.width; first += s.lanes) {
    const auto pointerOf = [&](unsigned lane, int64_t distance) {
      return s.batch.at(pointers[lane / s.group.run], s.addresses.positionInWindow(lane) + distance);
    };
    if (const unsigned slice = compactSlice(s, first); slice != 0) {
      results.append(shuffled(s, first, slice, pointerOf));
    } else {
      results.append(s.transposed([&](unsigned i) { return pointerOf(first + i, 0); }));
    }
  }
  return results;
}

}  // namespace lanewise::backend
