#include "jit/llvm/window_plan.h"

#include <algorithm>
#include <bit>

#include "jit/passes/shape.h"

namespace lanewise::backend {
namespace {

/// CPUs start fewer shuffles in a cycle than loads.
constexpr double kLoadCost = 0.5;
/// The part of a vector within which shuffles are cheapest.
constexpr unsigned kQuadLanes = 4;

/// Of a load and an insertion for each lane, and the transposition after them.
double costByLanes(const ChunkReads& reads) {
  const unsigned words = reads.columns.back() / 4 + 1;
  const double transposing = words == 1 ? 0 : words == 2 ? 2 : 4;
  return static_cast<double>(reads.lanes.size()) * (kLoadCost + (words == 3 ? 2 : 1)) + transposing;
}

/// The positions of the units that some lanes need, ascending.
std::vector<int64_t> unitsOf(const ChunkReads& reads, std::span<const LanePlace> lanes, unsigned unit) {
  std::vector<int64_t> units;
  for (const LanePlace& lane : lanes) {
    for (const uint32_t column : reads.columns) {
      for (unsigned byte = 0; byte < reads.columnBytes; byte += unit) units.push_back(lane.position + column + byte);
    }
  }
  std::ranges::sort(units);
  return units;
}

WindowPlan cover(const ChunkReads& reads, unsigned slice) {
  const unsigned sliceBytes = std::max(reads.columnBytes, 4U) * slice;
  WindowPlan plan{.slice = slice, .sliceBytes = sliceBytes, .unit = reads.columnBytes, .pieceBytes = sliceBytes};
  for (const LanePlace& lane : reads.lanes) {
    plan.unit = 1U << std::countr_zero<uint64_t>(plan.unit | lane.position | lane.windowBytes);
    plan.pieceBytes = std::min<uint64_t>(plan.pieceBytes, std::bit_floor<uint64_t>(lane.windowBytes));
  }
  std::vector<std::vector<int64_t>> needed;
  uint64_t longest = 0;
  for (size_t first = 0; first < reads.lanes.size(); first += slice) {
    const std::vector<int64_t>& units =
        needed.emplace_back(unitsOf(reads, reads.lanes.subspan(first, slice), plan.unit));
    longest = std::max<uint64_t>(longest, units.back() + plan.unit - units.front());
  }
  plan.pieceBytes = std::min<uint64_t>(plan.pieceBytes, std::bit_ceil(longest));
  for (size_t index = 0; index < needed.size(); ++index) {
    std::vector<int64_t>& starts = plan.pieces.emplace_back();
    const int64_t last = reads.lanes[index * slice].windowBytes - plan.pieceBytes;
    // A load that straddles two recent stores has to wait for both to reach the cache.
    const int64_t aligned = needed[index].front() & -int64_t{plan.pieceBytes};
    if (reads.windowIsAligned && needed[index].back() < aligned + plan.pieceBytes) starts.push_back(aligned);
    for (const int64_t position : needed[index]) {
      if (starts.empty() || position >= starts.back() + plan.pieceBytes) starts.push_back(std::min(position, last));
    }
  }
  return plan;
}

/// None if the CPU has no cheap shuffle for it.
std::optional<double> costOfColumn(const ChunkReads& reads, const WindowPlan& plan, uint32_t column,
                                   const target::Target& target) {
  std::vector<bool> isUsed(plan.registers());
  bool isInOrder = true;
  for (unsigned lane = 0; lane < reads.lanes.size(); ++lane) {
    for (unsigned byte = 0; byte < reads.columnBytes; byte += plan.unit) {
      const int64_t position = reads.lanes[lane].position + column + byte;
      const unsigned piece = plan.pieceOf(lane, position);
      isUsed[piece] = true;
      isInOrder &= position - plan.pieces[lane / plan.slice][piece] == lane % plan.slice * reads.columnBytes + byte;
    }
  }
  auto shuffles = static_cast<unsigned>(std::ranges::count(isUsed, true));
  if (isInOrder && shuffles == 1) return 0;
  if (target.permutedRegisters != 0 && plan.unit >= target.permutedBytes) {
    const bool takesPairs = target.permutedRegisters >= 2 || plan.slice == kQuadLanes;
    if (takesPairs) shuffles = (shuffles + 1) / 2;
  } else if (plan.slice != kQuadLanes || (plan.unit < 4 && !target.hasByteShuffle)) {
    return std::nullopt;
  }
  return 2 * shuffles - 1;  // With the blends between them.
}

}  // namespace

unsigned WindowPlan::pieceOf(unsigned lane, int64_t position) const {
  const std::vector<int64_t>& starts = pieces[lane / slice];
  return std::ranges::upper_bound(starts, position - pieceBytes) - starts.begin();
}

size_t WindowPlan::registers() const { return std::ranges::max(pieces, {}, &std::vector<int64_t>::size).size(); }

std::optional<WindowPlan> planWindow(const ChunkReads& reads, const target::Target& target) {
  std::optional<WindowPlan> best;
  for (unsigned slice = std::min<unsigned>(reads.lanes.size(), reads.run); slice >= passes::kMinRun; slice /= 2) {
    WindowPlan plan = cover(reads, slice);
    for (const std::vector<int64_t>& starts : plan.pieces)
      plan.cost += static_cast<double>(starts.size()) * (kLoadCost + 1);
    plan.cost -= static_cast<double>(plan.registers());  // The first piece of each needs no insertion.
    const double bound = best ? best->cost : costByLanes(reads);
    for (const uint32_t column : reads.columns) {
      if (plan.cost < bound) plan.cost += costOfColumn(reads, plan, column, target).value_or(bound);
    }
    if (plan.cost < bound) best = std::move(plan);
  }
  return best;
}

}  // namespace lanewise::backend
