#include "runtime/raster/geometry/assembly.h"

#include <cstring>

namespace lanewise::raster {
namespace {

struct Pattern {
  uint8_t corners;
  uint8_t first;  ///< The vertices that the first primitive takes,
  uint8_t step;   ///< and those that each further one adds.
  std::array<uint8_t, 3> offsets;
  bool alternates = false;
};

/// By Topology. Adjacent vertices are for a geometry shader, so they are left out. A fan's third corner is its centre.
constexpr std::array<Pattern, 10> kPatterns{{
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
}};

const Pattern& patternOf(Topology topology) { return kPatterns.at(static_cast<size_t>(topology)); }

template <typename Index>
void widen(const std::byte* source, uint32_t count, uint32_t* indices) {
  std::copy_n(reinterpret_cast<const Index*>(source), count, indices);
}

}  // namespace

Assembly::Assembly(const Draw& draw, Topology topology, bool primitiveRestart, bool lastVertexProvokes)
    : draw_(draw), topology_(topology), lastVertexProvokes_(lastVertexProvokes), vertices_(draw.count) {
  const Pattern& pattern = patternOf(topology);
  slots_ = draw.count < pattern.first ? 0 : (draw.count - pattern.first) / pattern.step + 1;
  if (!primitiveRestart || draw.indices.indexBytes == 0) return;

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

uint32_t Assembly::corners() const { return patternOf(topology_).corners; }

bool Assembly::copyIndices(uint32_t position, uint32_t count, uint32_t* indices) const {
  const auto& [data, size, indexBytes] = draw_.indices;
  const uint64_t first = uint64_t{draw_.first} + position;
  if (indexBytes == 0 || (first + count) * indexBytes > size) return false;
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

std::optional<uint32_t> Assembly::step(uint32_t position, Checkpoint& walk) const {
  if (indexAt(position) == ~0U >> (32 - 8 * draw_.indices.indexBytes)) walk.stripStart = position + 1;
  const Pattern& pattern = patternOf(topology_);
  const uint32_t length = position + 1 - walk.stripStart;
  if (length < pattern.first || (length - pattern.first) % pattern.step != 0) return std::nullopt;
  ++walk.primitives;
  return (length - pattern.first) / pattern.step;
}

void Assembly::pick(uint32_t stripStart, uint32_t primitive, uint32_t* indices) const {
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
    const bool isPlainList = topology_ == Topology::TriangleList && !lastVertexProvokes_;
    if (isPlainList && copyIndices(firstSlot * 3, count * 3, indices)) return {firstSlot, count};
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
