#include "runtime/raster/geometry/assembly.h"

#include <bit>
#include <limits>
#include <numeric>

#include "jit/abi/align.h"
#include "jit/abi/primitive_stages.h"

namespace lanewise::raster {
namespace {

struct Pattern {
  uint8_t corners;
  uint8_t first;                   ///< The vertices that the first primitive takes,
  uint8_t step;                    ///< and those that each further one adds.
  std::array<uint8_t, 3> offsets;  ///< Of the corners, from the primitive's first vertex.
  bool alternates = false;         ///< Whether every other triangle is turned over.
};

/// By Topology. The corners leave out adjacent vertices. A fan's third corner is its centre, and a patch's size is
/// state.
constexpr std::array<Pattern, 11> kPatterns{{
    {1, 1, 1, {0}},              // PointList
    {2, 2, 2, {0, 1}},           // LineList
    {2, 2, 1, {0, 1}},           // LineStrip
    {3, 3, 3, {0, 1, 2}},        // TriangleList
    {3, 3, 1, {0, 1, 2}, true},  // TriangleStrip
    {3, 3, 1, {1, 2, 0}},        // TriangleFan
    {2, 4, 4, {1, 2}},           // LineListWithAdjacency
    {2, 4, 1, {1, 2}},           // LineStripWithAdjacency
    {3, 6, 6, {0, 2, 4}},        // TriangleListWithAdjacency
    {3, 6, 2, {0, 2, 4}, true},  // TriangleStripWithAdjacency
    {1, 1, 1, {0}},              // PatchList
}};

const Pattern& patternOf(Topology topology) { return kPatterns.at(static_cast<size_t>(topology)); }

/// Calls `visit` with a pointer to the buffer's indices, of their own type.
template <typename Visit>
auto withIndices(const IndexBuffer& buffer, const Visit& visit) {
  if (buffer.indexBytes == 4) return visit(reinterpret_cast<const uint32_t*>(buffer.data));
  if (buffer.indexBytes == 2) return visit(reinterpret_cast<const uint16_t*>(buffer.data));
  return visit(reinterpret_cast<const uint8_t*>(buffer.data));
}

template <typename Index>
Index restartIndexOf(const IndexBuffer& buffer) {
  return static_cast<Index>(buffer.restartIndex.value_or(std::numeric_limits<Index>::max()));
}

}  // namespace

uint32_t cornersOf(Topology topology) { return patternOf(topology).corners; }

Assembly::Assembly(exec::Workers& workers, const Draw& draw, const InputState& input, bool lastVertexProvokes,
                   bool keepsWhole)
    : draw_(draw),
      topology_(input.topology),
      lastVertexProvokes_(lastVertexProvokes),
      keepsWhole_(keepsWhole),
      vertices_(draw.count) {
  const Pattern& pattern = patternOf(topology_);
  first_ = pattern.first;
  step_ = pattern.step;
  if (topology_ == Topology::PatchList)
    first_ = step_ = std::clamp(input.patchControlPoints, 1U, abi::kMaxPatchVertices);
  corners_ = keepsWhole ? first_ : pattern.corners;
  slots_ = primitivesIn(draw.count);
  if (draw.indices.indexBytes == 0) return;
  const uint64_t held = draw.indices.size >> std::countr_zero(draw.indices.indexBytes);
  readable_ = std::min<uint64_t>(held - std::min<uint64_t>(draw.first, held), draw.count);
  const bool canMatch = uint64_t{draw.indices.restartIndex.value_or(0)} >> 8 * draw.indices.indexBytes == 0;
  restarts_ = input.primitiveRestart && readable_ != 0 && canMatch;
  if (restarts_) placeCheckpoints(workers);
}

/// The workers scan the intervals, so that this thread only has to add them up.
void Assembly::placeCheckpoints(exec::Workers& workers) {
  constexpr uint32_t kIntervalsPerJob = 256;
  std::vector<Interval> intervals(abi::divideUp(readable_, kCheckpointSpacing));
  const auto startOf = [&](uint64_t index) {
    return uint32_t(std::min<uint64_t>(index * kCheckpointSpacing, draw_.count));
  };
  workers.forEach(abi::divideUp(intervals.size(), kIntervalsPerJob), [&](uint32_t job, exec::Worker&) {
    const compiler::TimedWork timed("scan indices");
    const size_t end = std::min<size_t>(intervals.size(), (job + 1) * kIntervalsPerJob);
    for (size_t i = job * kIntervalsPerJob; i < end; ++i) intervals[i] = scan(startOf(i), startOf(i + 1));
  });
  for (const Interval& interval : intervals) vertices_ -= interval.restarts;
  restarts_ = vertices_ != draw_.count;
  if (!restarts_) return;

  slots_ = draw_.count;
  Checkpoint walk;
  for (uint64_t i = 0; startOf(i) < draw_.count; ++i) {
    checkpoints_.push_back(walk);
    const Interval interval = i < intervals.size() ? intervals[i] : Interval{.firstRestart = startOf(i + 1)};
    walk.primitives += primitivesIn(interval.firstRestart - walk.stripStart) -
                       primitivesIn(startOf(i) - walk.stripStart) + interval.rest.primitives;
    if (interval.restarts != 0) walk.stripStart = interval.rest.stripStart;
  }
}

Assembly::Interval Assembly::scan(uint32_t position, uint32_t end) const {
  Interval interval{.firstRestart = end};
  interval.restarts = withIndices(draw_.indices, [&]<typename Index>(const Index* indices) -> uint32_t {
    indices += draw_.first;
    return std::count(indices + position, indices + std::min(end, readable_), restartIndexOf<Index>(draw_.indices));
  });
  if (interval.restarts == 0) return interval;
  interval.firstRestart = findRestart(position, end);
  interval.rest.stripStart = interval.firstRestart + 1;
  walkOver(interval.rest.stripStart, end, interval.rest, [](uint32_t, uint32_t) {});
  return interval;
}

uint32_t Assembly::primitivesIn(uint32_t vertices) const {
  return vertices < first_ ? 0 : (vertices - first_) / step_ + 1;
}

uint32_t Assembly::indexAt(uint32_t position) const {
  if (draw_.indices.indexBytes == 0) return draw_.first + position;
  if (position >= readable_) return 0;
  return withIndices(draw_.indices,
                     [&](const auto* indices) -> uint32_t { return indices[size_t{draw_.first} + position]; });
}

void Assembly::copyIndices(uint32_t position, uint32_t count, uint32_t* target) const {
  if (draw_.indices.indexBytes == 0) return std::iota(target, target + count, draw_.first + position);
  const uint32_t readable = std::min(count, readable_ - std::min(position, readable_));
  std::fill(target + readable, target + count, 0);
  if (readable == 0) return;
  withIndices(draw_.indices,
              [&](const auto* indices) { std::copy_n(indices + draw_.first + position, readable, target); });
}

uint32_t Assembly::findRestart(uint32_t position, uint32_t end) const {
  const uint32_t last = std::min(end, readable_);
  if (!restarts_ || position >= last) return end;
  return withIndices(draw_.indices, [&]<typename Index>(const Index* indices) -> uint32_t {
    indices += draw_.first;
    const Index* found = std::find(indices + position, indices + last, restartIndexOf<Index>(draw_.indices));
    return found == indices + last ? end : found - indices;
  });
}

template <typename Visit>
void Assembly::walkOver(uint32_t position, uint32_t end, Checkpoint& walk, const Visit& visit) const {
  while (position < end) {
    const uint32_t restart = findRestart(position, end);
    const uint32_t first = primitivesIn(position - walk.stripStart);
    const uint32_t count = primitivesIn(restart - walk.stripStart) - first;
    visit(first, count);
    walk.primitives += count;
    if (restart == end) return;
    position = walk.stripStart = restart + 1;
  }
}

void Assembly::pickWhole(uint32_t stripStart, uint32_t primitive, uint32_t* indices) const {
  const uint32_t start = stripStart + primitive * step_;
  for (uint32_t corner = 0; corner < corners_; ++corner) indices[corner] = start + corner;
  const bool isOdd = primitive % 2 != 0;
  if (topology_ == Topology::TriangleStrip && isOdd) std::swap(indices[1], indices[lastVertexProvokes_ ? 0 : 2]);
  if (topology_ == Topology::TriangleFan) {
    indices[0] = stripStart;
    if (!lastVertexProvokes_) std::rotate(indices, indices + 1, indices + 3);
  }
  if (topology_ == Topology::TriangleStripWithAdjacency) {
    // Across a side that it shares, a triangle's adjacent vertex is the far corner of its neighbour.
    const bool isLast = draw_.count - start < 8 || findRestart(start + 6, start + 8) != start + 8;
    indices[1] = primitive == 0 ? start + 1 : start - 2;
    indices[3] = isLast ? start + 5 : start + 6;
    indices[5] = start + 3;
    if (isOdd) std::reverse(indices + 1, indices + 6);
    if (isOdd && lastVertexProvokes_) std::rotate(indices, indices + 4, indices + 6);
  }
  for (uint32_t corner = 0; corner < corners_; ++corner) indices[corner] = indexAt(indices[corner]);
}

void Assembly::pick(uint32_t stripStart, uint32_t first, uint32_t count, uint32_t* indices) const {
  const bool rotates = lastVertexProvokes_ && corners_ == 3 && !keepsWhole_;
  const bool isList = corners_ == step_ && corners_ == first_;
  if (isList && !rotates) return copyIndices(stripStart + first * step_, count * corners_, indices);

  const Pattern pattern = patternOf(topology_);
  const bool isFan = topology_ == Topology::TriangleFan;
  for (uint32_t primitive = first; primitive < first + count; ++primitive, indices += corners_) {
    if (keepsWhole_) {
      pickWhole(stripStart, primitive, indices);
      continue;
    }
    const uint32_t start = stripStart + primitive * pattern.step;
    indices[0] = indexAt(start + pattern.offsets[0]);
    indices[1] = indexAt(start + pattern.offsets[1]);
    if (pattern.corners == 2) continue;
    indices[2] = indexAt(isFan ? stripStart : start + pattern.offsets[2]);
    const bool isFlipped = pattern.alternates && primitive % 2 != 0;
    if (isFlipped) std::swap(indices[1], indices[2]);
    if (rotates) std::rotate(indices, indices + (isFlipped || isFan ? 1 : 2), indices + 3);
  }
}

Assembly::Primitives Assembly::assemble(uint32_t firstSlot, uint32_t endSlot, uint32_t* indices) const {
  if (!restarts_) {
    pick(0, firstSlot, endSlot - firstSlot, indices);
    return {firstSlot, endSlot - firstSlot};
  }
  Checkpoint walk = checkpoints_[firstSlot / kCheckpointSpacing];
  walkOver(firstSlot - firstSlot % kCheckpointSpacing, firstSlot, walk, [](uint32_t, uint32_t) {});
  const uint32_t firstId = walk.primitives;
  walkOver(firstSlot, endSlot, walk, [&](uint32_t first, uint32_t count) {
    pick(walk.stripStart, first, count, indices + (walk.primitives - firstId) * corners_);
  });
  return {firstId, walk.primitives - firstId};
}

}  // namespace lanewise::raster
