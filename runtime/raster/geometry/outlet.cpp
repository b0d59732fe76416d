#include "runtime/raster/geometry/outlet.h"

#include "runtime/raster/geometry/setup.h"

namespace lanewise::raster {

void Outlet::beginSegment() {
  varyings_.reset();
  piece.records.reset();
  piece.binner.beginSegment();
  piece.lastLayer = bins_.grid().layers - 1;
}

void Outlet::beginChunk(const Batch& batch, const Chunk& chunk, exec::Worker& worker) {
  batch_ = &batch;
  worker_ = &worker;
  chunk_ = chunk;
  pieces_ = 0;
  piecesBinned_.reset();
  piece.binner.beginChunk(chunk.firstSlot);
  if (chunk.turn) feedback_.beginChunk(*chunk.turn, chunk.firstSlot);
}

std::optional<uint64_t> Outlet::endChunk() {
  if (chunk_.turn) feedback_.endChunk(chunk_.endSlot);
  return piecesBinned_;
}

/// The first piece that is new always fits, so every segment gets further than the last.
bool Outlet::admitPiece() {
  const uint64_t number = pieces_++;
  if (piecesBinned_ || number < chunk_.piecesDrawn) return false;
  if (number > chunk_.piecesDrawn && piece.arena.isExhausted()) piecesBinned_ = number;
  return !piecesBinned_;
}

void Outlet::sendClear(const Command& command) {
  if (!admitPiece()) return;
  const Clear& clear = *batch_->fragmentStates[command.fragmentState].clear;
  const uint32_t offset = piece.records.take(sizeof(abi::Primitive));
  piece.arena.at<abi::Primitive>(offset).state = command.fragmentState;
  for (uint32_t layer = clear.firstLayer; layer < clear.endLayer; ++layer) piece.binner.add(offset, clear.box, layer);
}

void Outlet::beginDraw(const Command& command) {
  command_ = &command;
  piece.state = command.geometry;
  piece.fragmentState = command.fragmentState;
  piece.view = command.view;
}

std::byte* Outlet::beginVertices(uint32_t most) {
  piece.varyings = varyings_.reserve(most * state().recordBytes);
  piece.isVisible = false;
  return piece.arena.base() + piece.varyings;
}

void Outlet::endVertices() {
  if (piece.isVisible) varyings_.advance(piece.vertexCount * state().recordBytes);
}

void Outlet::send(uint32_t stream, const PrimitiveList& primitives) {
  const uint32_t cornerCount = primitives.cornerCount;
  const uint32_t most = std::min(kMaxChunkPrimitives, mostPrimitivesOver(bins_.grid()));
  for (size_t first = 0; first < primitives.ids.size(); first += most) {
    piece.primitiveCount = std::min<size_t>(primitives.ids.size() - first, most);
    std::copy_n(&primitives.ids[first], piece.primitiveCount, piece.ids.data());
    uint32_t* end =
        std::copy_n(primitives.corners + first * cornerCount, piece.primitiveCount * cornerCount, piece.corners.data());
    std::fill_n(end, 3 * kListOverrun, 0);
    send(stream, cornerCount);
  }
}

/// A primitive that clipping drops may be counted among those that come out of it.
void Outlet::send(uint32_t stream, uint32_t cornerCount) {
  const GeometryState& draw = state();
  if (draw.queries.generated[stream] && !chunk_.isRepeated)
    addTo(*draw.queries.generated[stream], piece.primitiveCount);
  if (draw.queries.feedback && chunk_.turn) {
    feedback_.add(draw, stream, piece.arena.base() + piece.varyings,
                  std::span(piece.corners).first(piece.primitiveCount * cornerCount), cornerCount);
  }
  if (draw.raster.discard || stream != draw.raster.stream) return;
  count(kClippingInvocations, piece.primitiveCount);
  count(kClippingPrimitives, piece.primitiveCount);
  if (draw.shader->writes(ir::BuiltIn::Position) && admitPiece()) setUp(cornerCount);
}

void Outlet::setUp(uint32_t cornerCount) {
  if (cornerCount == 3 && state().raster.polygonMode == PolygonMode::Fill && state().viewports.size() == 1) {
    return routines_.setUpTriangles(piece);
  }
  for (uint32_t primitive = 0; primitive < piece.primitiveCount; ++primitive)
    setUpPrimitive(piece, primitive, cornerCount);
}

}  // namespace lanewise::raster
