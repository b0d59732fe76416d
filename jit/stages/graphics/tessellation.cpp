// The control stage, which writes a record for each patch, and the evaluation stage, which reads it for each point.
#include "jit/abi/primitive_stages.h"
#include "jit/stages/graphics/pre_raster.h"
#include "jit/stages/graphics/primitive_inputs.h"
#include "jit/stages/graphics/primitives.h"

namespace lanewise::stages {

using namespace ir;
using abi::DomainPoints;
using abi::PrimitiveArguments;

namespace {

UInt offsetInPatches(const PatchLayout& layout, UInt patch, UInt vertex, uint32_t slot) {
  const UInt start = patch * layout.recordBytes();
  if (isPatchSlot(slot)) return start + layout.own.offsetOf(slot);
  return start + min(vertex, layout.vertexCount - 1) * layout.vertex.recordBytes() +
         (layout.own.recordBytes() + layout.vertex.offsetOf(slot));
}

/// All invocations of a patch are in one batch. They are always in step, so a barrier is only a fence.
class ControlStage : public PreRasterStage {
 public:
  ControlStage(const StageSource& source, Builder& builder, UInt patch, UInt invocation)
      : PreRasterStage(source, builder),
        layout_(linkage.tessellation->patch),
        patch_(patch),
        input_(min(patch, primitiveCount(b) - 1)),
        invocation_(invocation) {}

 private:
  void visit(Inst* inst) override {
    const auto offset = [&] { return offsetInPatches(layout_, patch_, {b, mapped(inst->args[0])}, inst->imm); };
    const auto patches = [&] { return argumentMemory(b, offsetof(abi::StageArguments, varyings), kOwnedMemory); };
    switch (inst->op) {
      case Op::LoadOutput: return map(inst, b.load(inst->type, patches(), offset()));
      case Op::StoreOutput:
        if (!layout_.own.carries(inst->imm) && !layout_.vertex.carries(inst->imm)) return;
        return b.store(patches(), offset(), mapped(inst->args[1]), mapped(inst->args[2]));
      case Op::Barrier: return void(b.emit(Op::Fence));
      default: return PreRasterStage::visit(inst);
    }
  }

  Value lowerInput(const Inst* inst) override {
    return loadCorner(b, inst, linkage.tessellation->inputs, input_, {b, mapped(inst->args[0])});
  }

  Value builtIn(BuiltInSlot slot) const override {
    switch (slot.builtIn) {
      case BuiltIn::InvocationId: return invocation_;
      case BuiltIn::PrimitiveId: return idOf(b, input_);
      case BuiltIn::PatchVertices: return cornerCount(b);
      default: return PreRasterStage::builtIn(slot);
    }
  }

  const PatchLayout& layout_;
  UInt patch_;
  UInt input_;  ///< The same, but never past the last patch.
  UInt invocation_;
};

UInt pointField(Builder& b, size_t list, UInt place) {
  const Memory points = argumentMemory(b, offsetof(PrimitiveArguments, points), kGivenMemory);
  return {b, b.load(Type::I32, points, place * 4 + list)};
}

class EvaluationStage : public PreRasterStage {
 public:
  EvaluationStage(const StageSource& source, Builder& builder, UInt place, UInt patch)
      : PreRasterStage(source, builder), layout_(linkage.tessellation->patch), place_(place), patch_(patch) {}

 private:
  Value lowerInput(const Inst* inst) override {
    const uint32_t slot = fromImm<InputSlot>(inst->imm).slot;
    return loadInput(b, inst->type, offsetInPatches(layout_, patch_, {b, mapped(inst->args[0])}, slot));
  }

  /// The tessellator's coordinates are multiples of 2^-24, so the third is exact.
  Value coordinate(uint32_t axis) const {
    const Float u = asFloat(pointField(b, offsetof(DomainPoints, u), place_));
    const Float v = asFloat(pointField(b, offsetof(DomainPoints, v), place_));
    if (axis < 2) return axis == 0 ? u : v;
    return linkage.tessellation->modes.domain == Domain::Triangles ? (1.0F - u - v).value() : b.real(Type::F32, 0);
  }

  Value builtIn(BuiltInSlot slot) const override {
    switch (slot.builtIn) {
      case BuiltIn::TessCoord: return coordinate(slot.component);
      case BuiltIn::PrimitiveId: return idOf(b, patch_);
      case BuiltIn::PatchVertices: return b.i32(layout_.vertexCount);
      default: return PreRasterStage::builtIn(slot);
    }
  }

  const PatchLayout& layout_;
  UInt place_;
  UInt patch_;
};

}  // namespace

Function buildControlKernel(const StageSource& source) {
  const uint32_t invocations = source.linkage.tessellation->patch.vertexCount;
  const uint32_t patches = source.width / invocations;
  return buildKernel(source, [&](Builder& b) {
    b.forRange(b.i32(0), primitiveCount(b), b.i32(patches), [&](Value first) {
      const UInt position = laneIndex(b) / invocations;
      const UInt patch = UInt(b, first) + position;
      b.ifThen((position < patches) & (patch < primitiveCount(b)),
               [&] { ControlStage(source, b, patch, laneIndex(b) % invocations).inlineSource(); });
    });
  });
}

Function buildEvaluationKernel(const StageSource& source, EvaluationForm form) {
  const bool mayRunPadding = !source.linkage.tessellation->evaluation.needsExactInvocations();
  return buildKernel(source, [&](Builder& b) {
    b.forRange(parameter(b, 0), parameter(b, 1), b.i32(source.width), [&](Value first) {
      const UInt place = UInt(b, first) + laneIndex(b);
      const UInt patch =
          pointField(b, offsetof(DomainPoints, patches), form == EvaluationForm::OnePatch ? parameter(b, 0) : place);
      b.ifThen((place < parameter(b, 1)) | mayRunPadding,
               [&] { EvaluationStage(source, b, place, patch).shadeVertex(place); });
    });
  });
}

}  // namespace lanewise::stages
