#include "runtime/raster/geometry/worker.h"

#include <numeric>

#include "runtime/raster/geometry/setup.h"

namespace lanewise::raster {

void GeometryWorker::beginSegment() {
  varyings_.reset();
  piece_.records.reset();
  piece_.binner.beginSegment();
  piece_.lastLayer = bins_.grid().layers - 1;
}

void GeometryWorker::runChunk(const Batch& batch, uint64_t firstSlot, uint64_t endSlot, exec::Worker& worker) {
  piece_.binner.beginChunk(firstSlot);
  auto command = std::ranges::upper_bound(batch.commands, firstSlot, {}, &Command::endSlot);
  for (uint64_t slot = firstSlot; slot < endSlot;) {
    if (slot == command->endSlot) ++command;
    if (!command->geometry) {
      binClear(batch, *command);
      ++slot;
      continue;
    }
    // Whole instances go together, which fills the batches of a small mesh.
    const uint32_t perInstance = command->assembly.slots();
    const uint32_t first = (slot - command->firstSlot) % perInstance;
    const uint32_t left = std::min(endSlot, command->endSlot) - slot;
    const uint32_t slots = std::min(left, perInstance - first);
    const Range range{first, first + slots, uint32_t((slot - command->firstSlot) / perInstance),
                      slots == perInstance ? left / perInstance : 1};
    assemble(*command, range);
    if (piece_.primitiveCount != 0) {
      shade(batch, *command, worker);
      if (!command->geometry->raster.discard) setUp(*command);
    }
    if (command->geometry->statistics) count(*command, range);
    slot += slots * range.instances;
  }
}

void GeometryWorker::binClear(const Batch& batch, const Command& command) {
  const Clear& clear = *batch.fragmentStates[command.fragmentState].clear;
  const uint32_t offset = piece_.records.take(sizeof(abi::Primitive));
  piece_.arena.at<abi::Primitive>(offset).state = command.fragmentState;
  for (uint32_t layer = clear.firstLayer; layer < clear.endLayer; ++layer) piece_.binner.add(offset, clear.box, layer);
}

void GeometryWorker::assemble(const Command& command, const Range& range) {
  const Draw& draw = command.assembly.draw();
  const auto primitives = command.assembly.assemble(range.firstSlot, range.endSlot, piece_.corners.data());
  piece_.primitiveCount = primitives.count * range.instances;
  piece_.vertexCount = 0;
  if (primitives.count == 0) return;

  const uint32_t corners = primitives.count * command.assembly.corners();
  const uint32_t vertices = listVertices(corners, !command.geometry->shader->needsExactInvocations());
  piece_.vertexCount = vertices * range.instances;
  uint32_t* vertexIndices = piece_.vertices.vertexIndices.data();
  if (draw.indices.indexBytes != 0) routines_.add(vertexIndices, vertices, draw.vertexOffset, vertexIndices);
  for (uint32_t instance = 0; instance < range.instances; ++instance) {
    routines_.count(draw.firstInstance + range.firstInstance + instance, 0, vertices,
                    &piece_.vertices.instanceIndices[instance * vertices]);
    routines_.count(primitives.firstId, 1, primitives.count, &piece_.ids[instance * primitives.count]);
    if (instance == 0) continue;
    routines_.add(vertexIndices, vertices, 0, vertexIndices + instance * vertices);
    routines_.add(piece_.corners.data(), corners, instance * vertices, &piece_.corners[instance * corners]);
  }
  std::fill_n(&piece_.corners[corners * range.instances], 3 * kListOverrun, 0);
}

/// Lists the vertices to shade, and turns the piece's indices into places in that list. Where indices are close
/// together, shading all that lie between them is cheaper than finding the ones in use.
uint32_t GeometryWorker::listVertices(uint32_t indexCount, bool allowsUnused) {
  uint32_t* indices = piece_.corners.data();
  const auto [least, greatest] = routines_.extremes(indices, indexCount);
  if (!allowsUnused || greatest - least >= indexCount) return listDistinctVertices(indexCount);
  routines_.count(least, 1, greatest - least + 1, piece_.vertices.vertexIndices.data());
  routines_.add(indices, indexCount, -least, indices);
  return greatest - least + 1;
}

/// An index that a collision has pushed out is listed again, which only costs time.
uint32_t GeometryWorker::listDistinctVertices(uint32_t indexCount) {
  auto& listed = piece_.vertices.vertexIndices;
  uint32_t count = 0;
  for (uint32_t& index : std::span(piece_.corners).first(indexCount)) {
    uint16_t& place = recent_[index * 0x9E3779B1U >> 20];
    listed[count] = index;
    const bool isNew = (place >= count) | (listed[place] != index);
    place = isNew ? count : place;
    count += isNew ? 1 : 0;
    index = place;
  }
  return count;
}

void GeometryWorker::shade(const Batch& batch, const Command& command, exec::Worker& worker) {
  const compiler::Kernel& kernel = command.vertexKernel->get();
  const uint32_t count = piece_.vertexCount;
  const uint32_t padded = (count + kernel.width - 1) & -kernel.width;
  for (auto* list : {&piece_.vertices.vertexIndices, &piece_.vertices.instanceIndices}) {
    routines_.count((*list)[count - 1], 0, padded - count, list->data() + count);
  }
  piece_.varyings = varyings_.reserve(padded * command.geometry->recordBytes);

  const Draw& draw = command.assembly.draw();
  const abi::VertexArguments arguments{.bindings = &batch.bindings[command.bindings],
                                       .buffers = command.geometry->buffers.data(),
                                       .vertices = &piece_.vertices,
                                       .varyings = piece_.arena.base() + piece_.varyings,
                                       .baseVertex = draw.indices.indexBytes != 0 ? draw.vertexOffset : draw.first,
                                       .baseInstance = draw.firstInstance,
                                       .drawIndex = draw.drawIndex,
                                       .viewIndex = command.view.value_or(0)};
  kernel.entry(worker.scratch(kernel.scratchBytes), &arguments, count, 0, 0, 0);
}

void GeometryWorker::setUp(const Command& command) {
  const GeometryState& state = *command.geometry;
  if (!state.shader->writes(ir::BuiltIn::Position)) return;
  piece_.state = &state;
  piece_.fragmentState = command.fragmentState;
  piece_.view = command.view;
  piece_.isVisible = false;
  const uint32_t corners = command.assembly.corners();
  if (corners == 3 && state.raster.polygonMode == PolygonMode::Fill && state.viewports.size() == 1) {
    routines_.setUpTriangles(piece_);
  } else {
    for (uint32_t primitive = 0; primitive < piece_.primitiveCount; ++primitive)
      setUpPrimitive(piece_, primitive, corners);
  }
  if (piece_.isVisible) varyings_.advance(piece_.vertexCount * state.recordBytes);
}

/// A primitive that clipping drops may be counted among those that come out of it.
void GeometryWorker::count(const Command& command, const Range& range) const {
  uint64_t* statistics = command.geometry->statistics;
  addTo(statistics[kInputPrimitives], piece_.primitiveCount);
  addTo(statistics[kVertexInvocations], piece_.vertexCount);
  if (range.firstSlot == 0) addTo(statistics[kInputVertices], uint64_t{command.assembly.vertices()} * range.instances);
  if (command.geometry->raster.discard) return;
  addTo(statistics[kClippingInvocations], piece_.primitiveCount);
  addTo(statistics[kClippingPrimitives], piece_.primitiveCount);
}

}  // namespace lanewise::raster
