#include "runtime/raster/geometry/mesh_stage.h"

#include <cstring>
#include <utility>

#include "jit/abi/align.h"

namespace lanewise::raster {
namespace {

using abi::GroupList;
using stages::MeshRows;

/// Of the tasks that one call runs.
constexpr uint32_t kPayloadBytesPerCall = 32 << 10;
/// Copying this many unused elements is cheaper than stepping over them.
constexpr uint32_t kMostCopiedInVain = 4;

/// Writes `count` consecutive workgroups of a grid to the list, from a place on.
void listGroups(const abi::MeshGrid& grid, uint32_t first, uint32_t count, GroupList& list, uint32_t place) {
  abi::MeshGrid id{};
  if (first != 0) id = {first % grid[0], first / grid[0] % grid[1], first / grid[0] / grid[1]};
  for (const uint32_t end = place + count; place < end; ++place) {
    for (size_t axis = 0; axis < 3; ++axis) {
      list.ids[axis][place] = id[axis];
      list.grids[axis][place] = grid[axis];
    }
    if (++id[0] != grid[0]) continue;
    id[0] = 0;
    if (++id[1] == grid[1]) id = {0, 0, id[2] + 1};
  }
}

/// Closes the gaps between the workgroups' elements, by calls of `copy(from, to, size)` in ascending order. Gives the
/// number of places that they then take.
template <typename Copy>
uint32_t pack(std::span<const uint32_t> counts, uint32_t length, uint32_t* starts, const Copy& copy) {
  uint32_t from = 0;
  uint32_t to = 0;
  for (uint32_t group = 0; group < counts.size(); ++group) {
    starts[group] = to + group * length - from;
    if (length - counts[group] <= kMostCopiedInVain && group + 1 < counts.size()) continue;
    const uint32_t size = group * length + counts[group] - from;
    copy(from, to, size);
    to += size;
    from = (group + 1) * length;
  }
  return to;
}

}  // namespace

void MeshStage::run(uint64_t firstSlot, uint64_t endSlot, const TaskTimer& timer) {
  timer_ = &timer;
  linkage_ = &*outlet_.state().linkage->mesh;
  const uint32_t primitives = std::max(linkage_->primitives.length, 1U);
  groupsPerMeshlet_ = std::clamp(outlet_.mostPrimitives() / primitives, 1U, linkage_->groupsPerCall);
  parts_ = abi::divideUp(primitives, outlet_.mostPrimitives());
  waiting_ = 0;
  outputs_ = reinterpret_cast<uint32_t*>(outputMemory_.room(size_t{linkage_->primitives.end()} * 4));
  payloads_ = payloadMemory_.room(std::max(kPayloadBytesPerCall, linkage_->payloadBytes));
  if (linkage_->task) return runTasks(firstSlot, endSlot);

  const MeshDraw& draw = outlet_.command().meshes;
  std::memset(payloads_, 0, linkage_->payloadBytes);
  launch(draw.grid, draw.groupFrom(firstSlot), draw.groupFrom(endSlot), 0);
  flush();
}

void MeshStage::runTasks(uint64_t firstSlot, uint64_t endSlot) {
  const MeshDraw& draw = outlet_.command().meshes;
  const stages::Linkage& whole = *outlet_.state().linkage;
  const uint32_t end = draw.groupFrom(endSlot);
  outlet_.count(kTaskInvocations, uint64_t{end - draw.groupFrom(firstSlot)} * linkage_->taskInvocations);
  if (linkage_->task->mustRunOnce() || linkage_->shader.hasSideEffects || whole.fragment.hasSideEffects) {
    firstSlot = uint64_t{draw.groupFrom(firstSlot)} << draw.shift;
    endSlot = uint64_t{end} << draw.shift;
  }
  const uint32_t most =
      std::clamp(kPayloadBytesPerCall / std::max(linkage_->payloadBytes, 1U), 1U, GroupList::kCapacity);
  for (uint32_t first = firstSlot >> draw.shift; first < end && !outlet_.hasNoUse(); first += most) {
    const uint32_t count = std::min(most, end - first);
    shadeTasks(first, count);
    for (uint32_t task = 0; task < count; ++task) {
      const abi::MeshGrid grid{tasks_.counts[0][task], tasks_.counts[1][task], tasks_.counts[2][task]};
      const uint64_t groups = abi::groupsIn(grid);
      const uint64_t start = uint64_t{first + task} << draw.shift;
      const auto groupAt = [&](uint64_t slot) {
        return static_cast<uint32_t>((std::clamp(slot, start, start + (1U << draw.shift)) - start) * groups >>
                                     draw.shift);
      };
      launch(grid, groupAt(firstSlot), groupAt(endSlot), tasks_.payloads[task]);
    }
    flush();  // The next tasks take the same memory for their payloads.
  }
}

void MeshStage::shadeTasks(uint32_t first, uint32_t count) {
  listGroups(outlet_.command().meshes.grid, first, count, tasks_, 0);
  routines_.count(0, linkage_->payloadBytes, count, tasks_.payloads.data());
  std::memset(payloads_, 0, size_t{count} * linkage_->payloadBytes);
  shade(outlet_.command().kernels.task->get(), tasks_, count);
}

void MeshStage::launch(const abi::MeshGrid& grid, uint32_t first, uint32_t end, uint32_t payload) {
  while (first < end && !outlet_.hasNoUse()) {
    if (waiting_ == 0) first += outlet_.skipDrawn((end - first) / groupsPerMeshlet_, parts_) * groupsPerMeshlet_;
    const uint32_t count = std::min(end - first, groupsPerMeshlet_ - waiting_);
    listGroups(grid, first, count, meshes_, waiting_);
    std::fill_n(&meshes_.payloads[waiting_], count, payload);
    first += count;
    waiting_ += count;
    if (waiting_ == groupsPerMeshlet_) flush();
  }
}

void MeshStage::flush() {
  timer_->check();
  const uint32_t count = std::exchange(waiting_, 0);
  if (count == 0 || outlet_.skipDrawn(1, parts_) != 0) return;
  shadeMeshes(count);
  const uint32_t bytes = packOutputs(count);
  const uint32_t most = outlet_.mostPrimitives();
  for (uint32_t part = 0; part < parts_; ++part) {
    listPrimitives(count, part * most, (part + 1) * most);
    outlet_.sendMeshes(linkage_->corners);
  }
  outlet_.endRecords(bytes);
}

void MeshStage::shade(const compiler::Kernel& kernel, GroupList& groups, uint32_t count) {
  for (GroupList::Words& counts : groups.counts) routines_.count(0, 0, count, counts.data());
  const Command& command = outlet_.command();
  const abi::MeshArguments arguments{.bindings = command.bindings,
                                     .groups = &groups,
                                     .payloads = payloads_,
                                     .outputs = outputs_,
                                     .viewIndex = command.view.value_or(0),
                                     .drawIndex = command.meshes.drawIndex};
  outlet_.run(kernel, &arguments, count);
}

/// An output that is never written is zero, and not what the worker's last mesh happened to leave.
void MeshStage::shadeMeshes(uint32_t count) {
  for (const MeshRows* rows : {&linkage_->vertices, &linkage_->primitives}) {
    for (size_t row = 0; row < rows->slots.size(); ++row) {
      if (rows->slots[row] != MeshRows::kNoSlot)
        std::memset(outputs_ + rows->startOf(row), 0, size_t{count} * rows->length * 4);
    }
  }
  shade(outlet_.command().kernels.mesh->get(), meshes_, count);
  outlet_.count(kMeshInvocations, uint64_t{count} * linkage_->invocations);
  for (uint32_t group = 0; group < count; ++group) {
    uint32_t& vertices = meshes_.counts[0][group];
    uint32_t& primitives = meshes_.counts[1][group];
    primitives = std::min(primitives, linkage_->primitives.length);
    vertices = primitives == 0 ? 0 : std::min(vertices, linkage_->vertices.length);
  }
}

uint32_t MeshStage::packOutputs(uint32_t count) {
  Meshlet& meshlet = outlet_.meshlet;
  const MeshRows& vertices = linkage_->vertices;
  const MeshRows& primitives = linkage_->primitives;
  const uint32_t vertexBytes = outlet_.state().recordBytes;
  const uint32_t primitiveBytes = linkage_->primitive.recordBytes();
  std::byte* records = outlet_.beginRecords((count * vertices.length + kListOverrun) * vertexBytes +
                                            (count * primitives.length + kListOverrun) * primitiveBytes);
  const auto copyVertices = [&](uint32_t from, uint32_t to, uint32_t size) {
    size_t row = vertexBytes / 4;
    routines_.interleave(outputs_ + vertices.start + from, vertices.stride, row, size, records + to * vertexBytes);
    for (const uint32_t output : linkage_->rasterOutputs)
      std::memcpy(&meshlet.vertices.outputs[output][to], outputs_ + vertices.startOf(row++) + from, size_t{size} * 4);
  };
  meshlet.vertexCount =
      pack(std::span(meshes_.counts[0]).first(count), vertices.length, vertexStarts_.data(), copyVertices);

  const uint32_t bytes = meshlet.vertexCount * vertexBytes;
  primitiveRecords_ = meshlet.varyings + bytes;
  if (primitiveBytes == 0) return bytes;
  const auto copyPrimitives = [&](uint32_t from, uint32_t to, uint32_t size) {
    routines_.interleave(outputs_ + primitives.start + from, primitives.stride, primitiveBytes / 4, size,
                         records + bytes + to * primitiveBytes);
  };
  return bytes + primitiveBytes * pack(std::span(meshes_.counts[1]).first(count), primitives.length,
                                       primitiveStarts_.data(), copyPrimitives);
}

/// A triangle for the rasterizer starts with its provoking vertex.
void MeshStage::listPrimitives(uint32_t count, uint32_t first, uint32_t end) {
  const MeshRows& rows = linkage_->primitives;
  const uint32_t corners = linkage_->corners;
  const uint32_t recordBytes = linkage_->primitive.recordBytes();
  const auto rowAfterRecord = [&](uint32_t row) { return outputs_ + rows.startOf(recordBytes / 4 + row) + first; };
  const uint32_t turn = corners == 3 && outlet_.state().raster.lastVertexProvokes ? 2 : 0;
  std::array<const uint32_t*, 3> indices{};
  for (uint32_t i = 0; i < indices.size(); ++i) indices[i] = rowAfterRecord((i + turn) % corners);
  const bool culls = linkage_->shader.outputs[ir::kCullPrimitiveSlot];

  std::array<MeshPrimitives, GroupList::kCapacity> meshes;
  for (uint32_t group = 0; group < count; ++group) {
    const size_t start = size_t{group} * rows.length;
    meshes[group] = {.indices = {indices[0] + start, indices[1] + start, indices[2] + start},
                     .culled = culls ? rowAfterRecord(corners) + start : nullptr,
                     .size = std::clamp(meshes_.counts[1][group], first, end) - first,
                     .vertexCount = meshes_.counts[0][group],
                     .firstVertex = vertexStarts_[group],
                     .firstId = primitiveRecords_ + (primitiveStarts_[group] + first) * recordBytes};
  }
  routines_.listPrimitives[corners - 1](std::span(meshes).first(count), recordBytes, outlet_.meshlet);
}

}  // namespace lanewise::raster
