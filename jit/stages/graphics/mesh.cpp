#include "jit/stages/graphics/mesh.h"

#include "jit/abi/align.h"
#include "jit/abi/mesh.h"
#include "jit/stages/arguments.h"
#include "jit/stages/workgroups.h"

namespace lanewise::stages {

using namespace ir;
using abi::GroupList;
using abi::MeshArguments;

namespace {

/// The vertices or the primitives of one call: enough to hide its overhead, and few enough to stay in the cache.
constexpr uint32_t kElementsPerCall = 1024;
/// Workgroups so small that they need more company to fill a batch get twice as many.
constexpr uint32_t kFewInvocations = 8;

/// The slots that a mesh shader stores the words of a record to.
std::vector<uint32_t> rowsOf(const RecordLayout& record, uint32_t firstOwnSlot) {
  std::vector<uint32_t> slots;
  for (uint32_t slot = 0; slot < kVaryingCount; ++slot) {
    if (record.carries(slot)) slots.push_back(slot < kSlotCount ? firstOwnSlot + slot : slot);
  }
  slots.resize(record.recordBytes() / 4, MeshRows::kNoSlot);
  return slots;
}

void chooseRows(MeshLinkage& linked, const Varyings& read) {
  const ShaderUsage& shader = linked.shader;
  Varyings& ofPrimitive = linked.primitive.carried;
  ofPrimitive = read & shader.outputs >> kFirstPatchSlot;
  for (const uint32_t slot : {kLayerSlot, kViewportSlot, kPrimitiveIdSlot}) ofPrimitive[slot] = shader.outputs[slot];

  std::vector<uint32_t>& vertices = linked.vertices.slots = rowsOf({read & ~ofPrimitive}, 0);
  for (const auto& [output, slot] : shader.rasterOutputs()) {
    if (isPrimitiveSlot(slot)) continue;
    vertices.push_back(slot);
    linked.rasterOutputs.push_back(output);
  }
  std::vector<uint32_t>& primitives = linked.primitives.slots = rowsOf(linked.primitive, kFirstPatchSlot);
  for (uint32_t corner = 0; corner < linked.corners; ++corner) primitives.push_back(kCornerSlot + corner);
  if (shader.outputs[kCullPrimitiveSlot]) primitives.push_back(kCullPrimitiveSlot);

  for (uint32_t slot = 0; slot < kVaryingCount; ++slot) {
    std::vector<uint32_t>& rows = isPrimitiveSlot(slot) ? primitives : vertices;
    if (shader.outputsRead[slot] && !isCountSlot(slot) && std::ranges::count(rows, slot) == 0) rows.push_back(slot);
  }
}

/// The padding holds a batch. An odd number of cache lines keeps the rows from competing for a few sets of the cache.
void placeRows(MeshRows& rows, uint32_t start, uint32_t length, uint32_t groups) {
  constexpr uint32_t kLineWords = 16;
  rows.length = length;
  rows.start = start;
  rows.stride = abi::roundUp(length * groups + kMaxWidth, kLineWords) | kLineWords;
}

class MeshStage : public WorkgroupStage {
 public:
  MeshStage(const StageSource& source, Builder& builder)
      : WorkgroupStage(source.shader, builder, source.layout,
                       argumentField(builder, Type::I64, offsetof(MeshArguments, bindings))),
        linkage_(*source.linkage.mesh) {}

 private:
  Memory groups(Access access) const { return argumentMemory(b, offsetof(MeshArguments, groups), access); }
  static UInt offsetIn(size_t lists, uint32_t list, UInt place) {
    return place * 4 + (lists + list * sizeof(GroupList::Words));
  }
  UInt listed(size_t lists, uint32_t list, UInt place) const {
    return {b, b.load(Type::I32, groups(kGivenMemory), offsetIn(lists, list, place))};
  }

  std::array<UInt, 3> enterWorkgroup(UInt first, UInt position) override {
    place_ = first + position;
    const auto id = [&](uint32_t axis) { return bounded(axis, listed(offsetof(GroupList, ids), axis, place_)); };
    return {id(0), id(1), id(2)};
  }

  Value builtIn(BuiltInSlot slot) const override {
    switch (slot.builtIn) {
      case BuiltIn::NumWorkgroups: return listed(offsetof(GroupList, grids), std::min(slot.component, 2U), place_);
      case BuiltIn::DrawIndex: return argumentField(b, Type::I32, offsetof(MeshArguments, drawIndex));
      case BuiltIn::ViewIndex: return argumentField(b, Type::I32, offsetof(MeshArguments, viewIndex));
      default: return WorkgroupStage::builtIn(slot);
    }
  }

  void visit(Inst* inst) override {
    switch (inst->op) {
      case Op::PayloadBase: return map(inst, payload());
      case Op::LoadOutput: return map(inst, loadOutput(inst));
      case Op::StoreOutput: return storeOutput(inst);
      default: return WorkgroupStage::visit(inst);
    }
  }

  /// Lanes without a workgroup may load too, so they get the last one's.
  Value payload() const {
    const UInt offset = listed(offsetof(GroupList, payloads), 0, min(place_, parameter(b, 0) - 1));
    return UInt(b, argumentField(b, Type::I64, offsetof(MeshArguments, payloads))) + offset.resize(Type::I64);
  }

  UInt offsetOfCount(uint32_t slot) const { return offsetIn(offsetof(GroupList, counts), slot - kCountSlot, place_); }

  /// Calls `use(memory, offset, isInside)` for each row of the instruction's slot. A wild index is left out and not
  /// clamped, so that the lanes' offsets keep their stride.
  template <typename Use>
  void forEachRow(const Inst* inst, const Use& use) {
    const MeshRows& rows = isPrimitiveSlot(inst->imm) ? linkage_.primitives : linkage_.vertices;
    const UInt element(b, mapped(inst->args[0]));
    const Memory outputs{
        argumentField(b, Type::I64, offsetof(MeshArguments, outputs)), b.i32(rows.end() * 4), {Space::Local}};
    for (size_t row = 0; row < rows.slots.size(); ++row) {
      if (rows.slots[row] == inst->imm)
        use(outputs, (place_ * rows.length + element) * 4 + rows.startOf(row) * 4, element < rows.length);
    }
  }

  Value loadOutput(const Inst* inst) {
    if (isCountSlot(inst->imm)) return b.load(inst->type, groups(kOwnedMemory), offsetOfCount(inst->imm));
    Value value = b.constant(inst->type, 0);
    forEachRow(inst, [&](const Memory& outputs, UInt offset, Bool isInside) {
      value = b.select(isInside, b.load(inst->type, outputs, offset), value);
    });
    return value;
  }

  void storeOutput(const Inst* inst) {
    Value value = mapped(inst->args[1]);
    const Bool isChosen(b, mapped(inst->args[2]));
    if (isCountSlot(inst->imm)) return b.store(groups(kOwnedMemory), offsetOfCount(inst->imm), value, isChosen);
    forEachRow(inst, [&](const Memory& outputs, UInt offset, Bool isInside) {
      b.store(outputs, offset, value, isChosen & isInside);
    });
  }

  const MeshLinkage& linkage_;
  UInt place_;  ///< Of the workgroup, in the abi::GroupList.
};

}  // namespace

MeshLinkage linkMesh(const Shader* task, const Shader& mesh, const Varyings& read) {
  MeshLinkage linked{.shader = ShaderUsage(mesh), .invocations = invocationsOf(mesh), .corners = mesh.outputCorners};
  if (task) {
    linked.task = ShaderUsage(*task);
    linked.taskInvocations = invocationsOf(*task);
  }
  linked.payloadBytes = abi::roundUp(std::max(task ? task->payloadBytes : 0, mesh.payloadBytes), 16);
  const uint32_t elements = linked.invocations < kFewInvocations ? 2 * kElementsPerCall : kElementsPerCall;
  linked.groupsPerCall =
      std::clamp(elements / std::max({mesh.outputVertices, mesh.outputPrimitives, 1U}), 1U, GroupList::kCapacity);
  chooseRows(linked, read);
  placeRows(linked.vertices, 0, mesh.outputVertices, linked.groupsPerCall);
  placeRows(linked.primitives, linked.vertices.end(), mesh.outputPrimitives, linked.groupsPerCall);
  return linked;
}

Function buildMeshKernel(const StageSource& source) {
  Function kernel = WorkgroupStage::kernelFor(source.shader, source.width);
  Builder builder(kernel);
  MeshStage stage(source, builder);
  stage.specializeOn(source.images);
  stage.build({builder, builder.i32(0)}, parameter(builder, 0));
  return kernel;
}

}  // namespace lanewise::stages
