#include "runtime/raster/geometry/worker.h"

namespace lanewise::raster {

ChunkOutcome GeometryWorker::runChunk(const Chunk& chunk, exec::Worker& worker, TaskTimer& timer) {
  outlet_.beginChunk(chunk, worker);
  auto command = std::ranges::upper_bound(chunk.commands, chunk.firstSlot, {}, &Command::endSlot);
  for (uint64_t slot = chunk.firstSlot; slot < chunk.endSlot; slot = command++->endSlot) {
    if (command->geometry) {
      timer.follow(*command);
      runDraw(*command, slot - command->firstSlot, std::min(chunk.endSlot, command->endSlot) - command->firstSlot,
              timer);
    } else {
      outlet_.sendClear(*command);
    }
  }
  return outlet_.endChunk();
}

void GeometryWorker::runDraw(const Command& command, uint64_t firstSlot, uint64_t endSlot, const TaskTimer& timer) {
  outlet_.beginDraw(command);
  if (command.kernels.mesh) {
    if (!meshes_) meshes_ = std::make_unique<MeshStage>(outlet_, routines_);
    return meshes_->run(firstSlot, endSlot, timer);
  }
  // A slot of the assembly belongs to the chunk that has the first of its slots in the draw list.
  const uint32_t shift = slotShiftOf(*command.geometry->linkage);
  const auto inAssembly = [&](uint64_t slot) { return (slot + (1U << shift) - 1) >> shift; };
  const uint32_t perInstance = command.assembly.slots();
  for (uint64_t slot = inAssembly(firstSlot), end = inAssembly(endSlot); slot < end;) {
    // Whole instances go together, which fills the batches of a small mesh.
    const uint32_t first = slot % perInstance;
    const uint32_t left = end - slot;
    const uint32_t slots = std::min(left, perInstance - first);
    const Range range{first, first + slots, uint32_t(slot / perInstance),
                      slots == perInstance ? left / perInstance : 1};
    runRange(command, range);
    slot += slots * range.instances;
  }
}

void GeometryWorker::runRange(const Command& command, const Range& range) {
  assemble(command, range);
  if (range.firstSlot == 0) outlet_.count(kInputVertices, uint64_t{command.assembly.vertices()} * range.instances);
  if (meshlet_.primitiveCount == 0) return;
  outlet_.count(kInputPrimitives, meshlet_.primitiveCount);
  outlet_.count(kVertexInvocations, meshlet_.vertexCount);
  const std::byte* records = shade(command);
  if (command.geometry->linkage->amplifies()) return amplify(command, records);
  outlet_.send(0, command.assembly.corners());
  outlet_.endVertices();
}

void GeometryWorker::assemble(const Command& command, const Range& range) {
  const Draw& draw = command.assembly.draw();
  const auto primitives = command.assembly.assemble(range.firstSlot, range.endSlot, meshlet_.corners.data());
  meshlet_.primitiveCount = primitives.count * range.instances;
  meshlet_.vertexCount = 0;
  if (primitives.count == 0) return;

  const uint32_t corners = primitives.count * command.assembly.corners();
  const uint32_t vertices = listVertices(corners, !command.geometry->linkage->vertex.needsExactInvocations());
  meshlet_.vertexCount = vertices * range.instances;
  uint32_t* vertexIndices = meshlet_.vertices.vertexIndices.data();
  if (draw.indices.indexBytes != 0) routines_.add(vertexIndices, vertices, draw.vertexOffset, vertexIndices);
  for (uint32_t instance = 0; instance < range.instances; ++instance) {
    routines_.count(draw.firstInstance + range.firstInstance + instance, 0, vertices,
                    &meshlet_.vertices.instanceIndices[instance * vertices]);
    routines_.count(primitives.firstId, 1, primitives.count, &meshlet_.ids[instance * primitives.count]);
    if (instance == 0) continue;
    routines_.add(vertexIndices, vertices, 0, vertexIndices + instance * vertices);
    routines_.add(meshlet_.corners.data(), corners, instance * vertices, &meshlet_.corners[instance * corners]);
  }
  std::fill_n(&meshlet_.corners[corners * range.instances], 3 * kListOverrun, 0);
}

/// Lists the vertices to shade, and turns the meshlet's indices into places in that list. Where indices are close
/// together, shading all that lie between them is cheaper than finding the ones in use.
uint32_t GeometryWorker::listVertices(uint32_t indexCount, bool allowsUnused) {
  uint32_t* indices = meshlet_.corners.data();
  const auto [least, greatest] = routines_.extremes(indices, indexCount);
  if (!allowsUnused || greatest - least >= indexCount) return listDistinctVertices(indexCount);
  routines_.count(least, 1, greatest - least + 1, meshlet_.vertices.vertexIndices.data());
  routines_.add(indices, indexCount, -least, indices);
  return greatest - least + 1;
}

/// An index that a collision has pushed out is listed again, which only costs time.
uint32_t GeometryWorker::listDistinctVertices(uint32_t indexCount) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B1;
  auto& listed = meshlet_.vertices.vertexIndices;
  uint32_t count = 0;
  for (uint32_t& index : std::span(meshlet_.corners).first(indexCount)) {
    uint16_t& place = recent_[index * kGoldenRatio >> (32 - kHashBits)];
    listed[count] = index;
    const bool isNew = (place >= count) | (listed[place] != index);
    place = isNew ? count : place;
    count += isNew ? 1 : 0;
    index = place;
  }
  return count;
}

const std::byte* GeometryWorker::shade(const Command& command) {
  const compiler::Kernel& kernel = command.kernels.vertex->get();
  const uint32_t count = meshlet_.vertexCount;
  const uint32_t padded = (count + kernel.width - 1) & -kernel.width;
  for (auto* list : {&meshlet_.vertices.vertexIndices, &meshlet_.vertices.instanceIndices}) {
    routines_.count((*list)[count - 1], 0, padded - count, list->data() + count);
  }
  const stages::Linkage& linkage = *command.geometry->linkage;
  std::byte* records = linkage.amplifies()
                           ? records_.room(size_t{padded} * linkage.recordsOf(ir::Stage::Vertex).recordBytes())
                           : outlet_.beginVertices(padded);
  const Draw& draw = command.assembly.draw();
  const abi::VertexArguments arguments{.stage = outlet_.arguments(records),
                                       .buffers = command.geometry->buffers.data(),
                                       .baseVertex = draw.indices.indexBytes != 0 ? draw.vertexOffset : draw.first,
                                       .baseInstance = draw.firstInstance,
                                       .drawIndex = draw.drawIndex};
  outlet_.run(kernel, &arguments, count);
  return records;
}

void GeometryWorker::amplify(const Command& command, const std::byte* records) {
  if (!amplifiers_) amplifiers_ = std::make_unique<Amplifiers>(outlet_);
  auto& [geometry, tessellation, corners, ids] = *amplifiers_;
  const uint32_t cornerCount = command.assembly.corners();
  corners.assign(meshlet_.corners.data(), meshlet_.corners.data() + meshlet_.primitiveCount * cornerCount);
  ids.assign(meshlet_.ids.data(), meshlet_.ids.data() + meshlet_.primitiveCount);
  const PrimitiveList primitives{ids, corners.data(), cornerCount};
  if (command.geometry->linkage->tessellation) return tessellation.run(primitives, records);
  geometry.run(primitives, records);
}

}  // namespace lanewise::raster
