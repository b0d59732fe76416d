#include "runtime/raster/geometry/assembly.h"

#include <numeric>

#include "jit/abi/primitive_stages.h"

namespace lanewise::raster {
namespace {

struct Pattern {
  uint8_t corners;
  uint8_t first;
  uint8_t step;
  std::array<uint8_t, 3> offsets;
  bool alternates = false;
};

/// By Topology. The corners leave out adjacent vertices. A fan's third corner is its centre.
constexpr std::array<Pattern, 11> kPatterns{{
    {1, 1, 1, {0}},
    {2, 2, 2, {0, 1}},
    {2, 2, 1, {0, 1}},
    {3, 3, 3, {0, 1, 2}},
    {3, 3, 1, {0, 1, 2}, true},
    {3, 3, 1, {1, 2, 0}},
    {2, 4, 4, {1, 2}},
    {2, 4, 1, {1, 2}},
    {3, 6, 6, {0, 2, 4}},
    {3, 6, 2, {0, 2, 4}, true},
    {1, 1, 1, {0}},
}};

const Pattern& patternOf(Topology topology) { return kPatterns.at(static_cast<size_t>(topology)); }

template <typename Index>
void widen(const std::byte* source, uint32_t count, uint32_t* indices) {
  std::copy_n(reinterpret_cast<const Index*>(source), count, indices);
}

}  // namespace

Assembly::Assembly(const Draw& draw, const InputState& input, bool lastVertexProvokes, bool keepsWhole)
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
  slots_ = draw.count < first_ ? 0 : (draw.count - first_) / step_ + 1;
  if (!input.primitiveRestart || draw.indices.indexBytes == 0) return;

  Checkpoint walk;
  for (uint32_t position = 0; position < draw.count; ++position) {
    if (position % kCheckpointSpacing == 0) checkpoints_.push_back(walk);
    step(position, walk);
    if (walk.stripStart > position) --vertices_;
  }
  if (vertices_ == draw.count) {
    checkpoints_.clear();
  } else {
    slots_ = draw.count;
  }
}

bool Assembly::copyIndices(uint32_t position, uint32_t count, uint32_t* indices) const {
  const auto& [data, size, indexBytes] = draw_.indices;
  const uint64_t first = uint64_t{draw_.first} + position;
  if ((first + count) * indexBytes > size) return false;
  if (indexBytes == 0) std::iota(indices, indices + count, static_cast<uint32_t>(first));
  if (indexBytes == 4) widen<uint32_t>(data + first * 4, count, indices);
  if (indexBytes == 2) widen<uint16_t>(data + first * 2, count, indices);
  if (indexBytes == 1) widen<uint8_t>(data + first, count, indices);
  return true;
}

uint32_t Assembly::indexAt(uint32_t position) const {
  if (draw_.indices.indexBytes == 0) return draw_.first + position;
  uint32_t index = 0;
  copyIndices(position, 1, &index);
  return index;
}

bool Assembly::restartsAt(uint32_t position) const {
  return !checkpoints_.empty() && indexAt(position) == ~0U >> (32 - 8 * draw_.indices.indexBytes);
}

std::optional<uint32_t> Assembly::step(uint32_t position, Checkpoint& walk) const {
  if (restartsAt(position)) walk.stripStart = position + 1;
  const uint32_t length = position + 1 - walk.stripStart;
  if (length < first_ || (length - first_) % step_ != 0) return std::nullopt;
  ++walk.primitives;
  return (length - first_) / step_;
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
    const bool isLast = draw_.count - start < 8 || restartsAt(start + 6) || restartsAt(start + 7);
    indices[1] = primitive == 0 ? start + 1 : start - 2;
    indices[3] = isLast ? start + 5 : start + 6;
    indices[5] = start + 3;
    if (isOdd) std::reverse(indices + 1, indices + 6);
    if (isOdd && lastVertexProvokes_) std::rotate(indices, indices + 4, indices + 6);
  }
  for (uint32_t corner = 0; corner < corners_; ++corner) indices[corner] = indexAt(indices[corner]);
}

void Assembly::pick(uint32_t stripStart, uint32_t primitive, uint32_t* indices) const {
  if (keepsWhole_) return pickWhole(stripStart, primitive, indices);
  const Pattern& pattern = patternOf(topology_);
  const bool isFan = topology_ == Topology::TriangleFan;
  for (uint32_t corner = 0; corner < pattern.corners; ++corner) {
    indices[corner] =
        indexAt(stripStart + (isFan && corner == 2 ? 0 : primitive * pattern.step + pattern.offsets[corner]));
  }
  const bool isFlipped = pattern.alternates && primitive % 2 != 0;
  if (isFlipped) std::swap(indices[1], indices[2]);
  if (lastVertexProvokes_ && pattern.corners == 3)
    std::rotate(indices, indices + (isFlipped || isFan ? 1 : 2), indices + 3);
}

Assembly::Primitives Assembly::assemble(uint32_t firstSlot, uint32_t endSlot, uint32_t* indices) const {
  const uint32_t count = endSlot - firstSlot;
  if (checkpoints_.empty()) {
    const bool isPlainList = corners_ == step_ && corners_ == first_ && (keepsWhole_ || !lastVertexProvokes_);
    if (isPlainList && copyIndices(firstSlot * corners_, count * corners_, indices)) return {firstSlot, count};
    for (uint32_t i = 0; i < count; ++i) pick(0, firstSlot + i, indices + i * corners());
    return {firstSlot, count};
  }
  Checkpoint walk = checkpoints_[firstSlot / kCheckpointSpacing];
  for (uint32_t position = firstSlot - firstSlot % kCheckpointSpacing; position < firstSlot; ++position)
    step(position, walk);
  Primitives primitives{walk.primitives};
  for (uint32_t position = firstSlot; position < endSlot; ++position) {
    if (const auto inStrip = step(position, walk))
      pick(walk.stripStart, *inStrip, indices + primitives.count++ * corners());
  }
  return primitives;
}

}  // namespace lanewise::raster
