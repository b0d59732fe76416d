#include "jit/stages/rays/interface.h"

#include "jit/stages/rays/continuations.h"

namespace lanewise::stages {

using namespace ir;

RayInterface::RayInterface(const Shader& shader) {
  const Continuations continuations(shader);
  frameRows = continuations.frameRows();

  const uint32_t end = abi::kIncomingPayload + shader.frame.incomingPayloadRows;
  std::vector<bool> isUsed(end);
  std::vector<bool> isWritten(end);
  const auto note = [&](uint64_t first, uint64_t last, bool writes) {
    for (uint64_t row = first; row <= last && row < end; ++row) {
      isUsed[row] = true;
      if (writes) isWritten[row] = true;
    }
  };
  const auto noteRange = [&](uint32_t first, uint32_t count, bool writes) {
    if (count != 0) note(first, first + count - 1, writes);
  };

  bool indexes = false;
  forEachInst(shader.function.root(), [&](const Inst* inst) {
    if (inst->op != Op::LoadRow && inst->op != Op::StoreRow) return;
    const Inst* row = inst->args[0];
    row->isConst() ? note(row->imm, row->imm, inst->op == Op::StoreRow) : void(indexes = true);
  });
  if (indexes) {
    noteRange(abi::kIncomingPayload, shader.frame.incomingPayloadRows, true);
    if (shader.stage != Stage::Intersection)
      noteRange(abi::kIncomingHit + uint32_t{abi::kHitAttributes}, shader.frame.attributeRows, false);
  }
  for (const Inst* site : continuations.sites()) {
    const abi::Suspension& suspension = sites.emplace_back(
        site->op == Op::Suspend ? fromImm<abi::Suspension>(site->imm) : abi::Suspension{.kind = abi::Suspension::Join});
    if (suspension.kind != abi::Suspension::Trace && suspension.kind != abi::Suspension::Call) continue;
    noteRange(suspension.payload, suspension.payloadRows, true);
    noteRange(abi::kFrameLaunchId, 3, false);  // The shaders that it calls may want it.
  }

  for (uint32_t row = abi::kFrameLaunchId; row < end; ++row) {
    // A row that only some paths write has to come in too.
    if (isUsed[row] && (row < abi::kFrameInputRows || row >= abi::kIncomingPayload)) inputs.push_back(row);
    if (isWritten[row] && row >= abi::kIncomingPayload) outputs.push_back(row);
  }
}

}  // namespace lanewise::stages
