#include "jit/stages/graphics/shader_usage.h"

#include <fmt/core.h>

#include "jit/abi/graphics.h"
#include "jit/abi/heaps.h"
#include "jit/abi/host_calls.h"
#include "jit/ir/error.h"
#include "jit/stages/image/instruction.h"

namespace lanewise::stages {

using namespace ir;

namespace {

bool hasLocation(const Varyings& varyings, uint32_t location) {
  return (varyings >> location * 4 & Varyings(15)).any();
}

}  // namespace

std::optional<uint32_t> varyingOf(BuiltInSlot slot) {
  const bool isDistance = slot.builtIn == BuiltIn::ClipDistance || slot.builtIn == BuiltIn::CullDistance;
  return isDistance && slot.component < abi::kMaxDistances ? slotOf(slot) : std::nullopt;
}

ShaderUsage::ShaderUsage(const Shader& shader)
    : earlyFragmentTests(shader.earlyFragmentTests),
      postDepthCoverage(shader.earlyFragmentTests && shader.postDepthCoverage),
      runsPerSample(shader.runsPerSample),
      interlocks(shader.interlocks) {
  usesSubgroups = shader.subgroupSize != 0;
  usesOtherLanes = usesSubgroups && shader.stage != Stage::Fragment;
  forEachInst(shader.function.root(), [&](const Inst* inst) { note(shader.function, *inst); });
  if (writes(BuiltIn::ClipDistance)) clipDistances = shader.clipDistances;
  if (writes(BuiltIn::CullDistance)) cullDistances = shader.cullDistances;
  if (shader.stage == Stage::Mesh) noteMeshBuiltIns();
  if (std::max(shader.clipDistances + shader.cullDistances, clipDistances + cullDistances) > abi::kMaxDistances) {
    throw InputError(fmt::format("the shader has more than {} clip and cull distances", abi::kMaxDistances));
  }
}

/// A mesh shader stores to their slots.
void ShaderUsage::noteMeshBuiltIns() {
  const auto lengthOf = [&](BuiltIn builtIn, uint32_t length) {
    while (length != 0 && !outputs[*slotOf({builtIn, length - 1})]) --length;
    if (length != 0) builtInsWritten |= uint64_t{1} << static_cast<uint32_t>(builtIn);
    return length;
  };
  lengthOf(BuiltIn::Position, 4);
  for (const BuiltIn builtIn : {BuiltIn::PointSize, BuiltIn::Layer, BuiltIn::ViewportIndex}) lengthOf(builtIn, 1);
  clipDistances = lengthOf(BuiltIn::ClipDistance, abi::kMaxDistances);
  cullDistances = lengthOf(BuiltIn::CullDistance, abi::kMaxDistances);
}

std::map<uint32_t, uint32_t> ShaderUsage::rasterOutputs() const {
  std::map<uint32_t, uint32_t> rows;
  const auto add = [&](BuiltIn builtIn, uint32_t firstRow, uint32_t count) {
    for (uint32_t i = 0; i < count && writes(builtIn); ++i) rows[firstRow + i] = *slotOf({builtIn, i});
  };
  add(BuiltIn::Position, abi::kClipX, 4);
  add(BuiltIn::PointSize, abi::kPointSize, 1);
  add(BuiltIn::Layer, abi::kLayer, 1);
  add(BuiltIn::ViewportIndex, abi::kViewport, 1);
  add(BuiltIn::PrimitiveId, abi::kPrimitiveId, 1);
  add(BuiltIn::ClipDistance, abi::kFirstDistance, clipDistances);
  add(BuiltIn::CullDistance, abi::kFirstDistance + clipDistances, cullDistances);
  return rows;
}

bool ShaderUsage::usesInputAt(uint32_t location) const { return hasLocation(inputs, location); }
bool ShaderUsage::usesOutputAt(uint32_t location) const { return hasLocation(outputs, location); }

void ShaderUsage::note(const Function& function, const Inst& inst) {
  const Op op = inst.op;
  usesDescriptors |= namesBinding(op);
  const bool isMapped =
      namesBinding(op) && abi::HeapKey::decode(fromImm<Binding>(inst.imm).set).resource != abi::HeapResource::None;
  usesPushConstants |= op == Op::PushBase || isMapped;
  usesOtherLanes |= op == Op::Shuffle || op == Op::Ballot || op == Op::Any;
  hasLoops |= op == Op::Loop;
  discards |= op == Op::Demote;
  if (isAccess(op)) {
    hasSideEffects |= op != Op::Load && inst.access().space == Space::Global;
  } else if (op == Op::Image) {
    usesImages = true;
    hasSideEffects |= function.imageOps[inst.imm].writes();
    usesOtherLanes |= takesDerivatives(function.imageOps[inst.imm]);
  } else if (op == Op::Call) {
    for (const abi::HostCall call : {abi::HostCall::ReadClock, abi::HostCall::EndMessage})
      printsOrReadsClock |= inst.args[0]->isConst(static_cast<uint64_t>(call));
  } else if (op == Op::Input) {
    const auto input = fromImm<InputSlot>(inst.imm);
    inputs.set(input.slot);
    if (input.interpolation == Interpolation::NoPerspective) inputs.set(kClipWVarying);
    readsCoverage |= input.position == Position::Centroid;
  } else if (op == Op::Output || op == Op::StoreOutput) {
    outputs.set(inst.imm);
  } else if (op == Op::LoadOutput) {
    outputsRead.set(inst.imm);
  } else if (op == Op::BuiltIn) {
    const auto slot = fromImm<BuiltInSlot>(inst.imm);
    if (const auto varying = varyingOf(slot)) inputs.set(*varying);
    readsCoverage |= slot.builtIn == BuiltIn::SampleMask;
  } else if (op == Op::SetBuiltIn) {
    builtInsWritten |= uint64_t{1} << static_cast<uint32_t>(fromImm<BuiltInSlot>(inst.imm).builtIn);
  }
}

}  // namespace lanewise::stages
