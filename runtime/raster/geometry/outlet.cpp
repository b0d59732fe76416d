#include "runtime/raster/geometry/outlet.h"

#include <utility>

#include "runtime/raster/geometry/setup.h"

namespace lanewise::raster {

void Outlet::beginSegment() {
  varyings_.reset();
  meshlet.records.reset();
  meshlet.binner.beginSegment();
  meshlet.lastLayer = bins_.grid().layers - 1;
}

void Outlet::beginChunk(const Chunk& chunk, exec::Worker& worker) {
  worker_ = &worker;
  chunk_ = chunk;
  meshlets_ = 0;
  meshletsBinned_.reset();
  meshlet.stipple = {};
  meshlet.binner.beginChunk(chunk.firstSlot);
  if (chunk.order) feedback_.beginChunk(*chunk.order, chunk.firstSlot);
}

template <typename Work>
void Outlet::whilePaused(const Work& work) {
  if (chunk_.overflow) chunk_.overflow->pause();
  work();
  if (chunk_.overflow) chunk_.overflow->resume();
}

ChunkOutcome Outlet::endChunk() {
  if (chunk_.order) whilePaused([&] { feedback_.endChunk(chunk_.endSlot); });
  return {meshletsBinned_, std::move(meshlet.stipple)};
}

/// The first meshlet that is new always fits, so every segment gets further than the last.
bool Outlet::admitMeshlet() {
  const uint64_t number = meshlets_++;
  if (meshletsBinned_ || number < chunk_.meshletsDrawn) return false;
  if (chunk_.overflow) {
    makeRoom(/*keepsRecords=*/true);
  } else if (number > chunk_.meshletsDrawn && meshlet.arena.isExhausted()) {
    meshletsBinned_ = number;
  }
  return !meshletsBinned_;
}

void Outlet::makeRoom(bool keepsRecords) {
  if (!chunk_.overflow->needsDrain(chunk_.firstSlot)) return;
  if (!keepsRecords) varyings_.reset();
  chunk_.overflow->drain(chunk_.firstSlot, std::exchange(meshlet.stipple, {}), varyings_.end(), *worker_);
  meshlet.records.reset();
  meshlet.binner.beginSegment();
  meshlet.binner.beginChunk(chunk_.firstSlot);
}

uint32_t Outlet::skipDrawn(uint32_t most, uint32_t length) {
  if (meshlets_ >= chunk_.meshletsDrawn || !isRasterized()) return 0;
  const uint64_t runs = std::min<uint64_t>(most, (chunk_.meshletsDrawn - meshlets_) / length);
  meshlets_ += runs * length;
  return runs;
}

void Outlet::sendClear(const Command& command) {
  if (!admitMeshlet()) return;
  const Clear& clear = *command.clear;
  const uint32_t offset = meshlet.records.take(sizeof(abi::Primitive));
  meshlet.arena.at<abi::Primitive>(offset).state = command.fragmentState;
  for (uint32_t layer = clear.firstLayer; layer < clear.endLayer; ++layer) meshlet.binner.add(offset, clear.box, layer);
}

void Outlet::beginDraw(const Command& command) {
  command_ = &command;
  meshlet.state = command.geometry;
  meshlet.fragmentState = command.fragmentState;
  meshlet.view = command.view;
}

std::byte* Outlet::beginRecords(uint32_t mostBytes) {
  if (chunk_.overflow) makeRoom(/*keepsRecords=*/false);
  meshlet.varyings = varyings_.reserve(mostBytes);
  meshlet.isVisible = false;
  return meshlet.arena.base() + meshlet.varyings;
}

void Outlet::endRecords(uint32_t bytes) {
  if (meshlet.isVisible) varyings_.advance(bytes);
}

void Outlet::send(uint32_t stream, const PrimitiveList& primitives) {
  const uint32_t cornerCount = primitives.cornerCount;
  const uint32_t most = mostPrimitives();
  for (size_t first = 0; first < primitives.ids.size(); first += most) {
    meshlet.primitiveCount = std::min<size_t>(primitives.ids.size() - first, most);
    std::copy_n(&primitives.ids[first], meshlet.primitiveCount, meshlet.ids.data());
    uint32_t* end = std::copy_n(primitives.corners + first * cornerCount, meshlet.primitiveCount * cornerCount,
                                meshlet.corners.data());
    std::fill_n(end, 3 * kListOverrun, 0);
    send(stream, cornerCount);
  }
}

void Outlet::send(uint32_t stream, uint32_t cornerCount) {
  const GeometryState& draw = state();
  if (draw.queries.generated[stream] && !chunk_.isRepeated)
    addTo(*draw.queries.generated[stream], meshlet.primitiveCount);
  if (draw.queries.feedback && chunk_.order) {
    whilePaused([&] {
      feedback_.add(draw, stream, meshlet.arena.base() + meshlet.varyings,
                    std::span(meshlet.corners).first(meshlet.primitiveCount * cornerCount), cornerCount);
    });
  }
  if (stream == draw.raster.stream) clip(cornerCount);
}

void Outlet::sendMeshes(uint32_t cornerCount) {
  uint64_t* generated = state().queries.meshPrimitives;
  if (generated && !chunk_.isRepeated) addTo(*generated, meshlet.primitiveCount);
  clip(cornerCount);
}

/// A primitive that clipping drops may be counted among those that come out of it.
void Outlet::clip(uint32_t cornerCount) {
  if (state().raster.discard) return;
  count(kClippingInvocations, meshlet.primitiveCount);
  count(kClippingPrimitives, meshlet.primitiveCount);
  if (isRasterized() && admitMeshlet()) setUp(cornerCount);
}

void Outlet::setUp(uint32_t cornerCount) {
  if (cornerCount == 3 && state().raster.polygonMode == PolygonMode::Fill && state().viewports.size() == 1) {
    return routines_.setUpTriangles(meshlet);
  }
  for (uint32_t primitive = 0; primitive < meshlet.primitiveCount; ++primitive)
    setUpPrimitive(meshlet, primitive, cornerCount);
}

}  // namespace lanewise::raster
