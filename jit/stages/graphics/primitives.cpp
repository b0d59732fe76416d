#include "jit/stages/graphics/primitives.h"

#include "jit/abi/primitive_stages.h"
#include "jit/stages/graphics/vertex_outputs.h"

namespace lanewise::stages {

using namespace ir;
using abi::DomainPoints;
using abi::EmittedVertices;
using abi::PrimitiveArguments;

namespace {

UInt primitiveCount(Builder& b) {
  return {b, argumentField(b, Type::I32, offsetof(PrimitiveArguments, primitiveCount))};
}
UInt cornerCount(Builder& b) { return {b, argumentField(b, Type::I32, offsetof(PrimitiveArguments, cornerCount))}; }

UInt idOf(Builder& b, UInt primitive) {
  return {b, b.load(Type::I32, argumentMemory(b, offsetof(PrimitiveArguments, ids), kGivenMemory), primitive * 4)};
}

Value loadInput(Builder& b, Type type, UInt offset) {
  return b.load(type, argumentMemory(b, offsetof(PrimitiveArguments, inputs), kGivenMemory), offset);
}

/// Lowers an `input` of one of a primitive's corners.
Value loadCorner(Builder& b, const Inst* input, const RecordLayout& layout, UInt primitive, UInt vertex) {
  const UInt corner = primitive * cornerCount(b) + min(vertex, cornerCount(b) - 1);
  const Memory corners = argumentMemory(b, offsetof(PrimitiveArguments, corners), kGivenMemory);
  const UInt record(b, b.load(Type::I32, corners, corner * 4));
  return loadInput(b, input->type,
                   record * layout.recordBytes() + layout.offsetOf(fromImm<InputSlot>(input->imm).slot));
}

UInt offsetInPatches(const PatchLayout& layout, UInt patch, UInt vertex, uint32_t slot) {
  const UInt start = patch * layout.recordBytes();
  if (isPatchSlot(slot)) return start + layout.own.offsetOf(slot);
  return start + min(vertex, layout.vertexCount - 1) * layout.vertex.recordBytes() +
         (layout.own.recordBytes() + layout.vertex.offsetOf(slot));
}

/// All invocations of a patch are in one batch. They are always in step, so a barrier is only a fence.
class ControlStage : public VertexOutputs {
 public:
  ControlStage(const StageSource& source, Builder& builder, UInt patch, UInt invocation)
      : VertexOutputs(source, builder),
        layout_(linkage.tessellation->patch),
        patch_(patch),
        input_(min(patch, primitiveCount(b) - 1)),
        invocation_(invocation) {}

 private:
  void visit(Inst* inst) override {
    const auto vertex = [&] { return UInt(b, mapped(inst->args[0])); };
    const auto offset = [&] { return offsetInPatches(layout_, patch_, vertex(), inst->imm); };
    const auto patches = [&] { return argumentMemory(b, offsetof(abi::StageArguments, varyings), kOwnedMemory); };
    switch (inst->op) {
      case Op::Input: return map(inst, loadCorner(b, inst, linkage.tessellation->inputs, input_, vertex()));
      case Op::LoadOutput: return map(inst, b.load(inst->type, patches(), offset()));
      case Op::StoreOutput:
        if (!layout_.own.carries(inst->imm) && !layout_.vertex.carries(inst->imm)) return;
        return b.store(patches(), offset(), mapped(inst->args[1]), mapped(inst->args[2]));
      case Op::Barrier: return void(b.emit(Op::Fence));
      default: return VertexOutputs::visit(inst);
    }
  }

  Value builtIn(BuiltInSlot slot) const override {
    switch (slot.builtIn) {
      case BuiltIn::InvocationId: return invocation_;
      case BuiltIn::PrimitiveId: return idOf(b, input_);
      case BuiltIn::PatchVertices: return cornerCount(b);
      default: return VertexOutputs::builtIn(slot);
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

class EvaluationStage : public VertexOutputs {
 public:
  EvaluationStage(const StageSource& source, Builder& builder, UInt place, UInt patch)
      : VertexOutputs(source, builder), layout_(linkage.tessellation->patch), place_(place), patch_(patch) {}

  void shade() {
    inlineSource();
    storeVertex(place_);
  }

 private:
  void visit(Inst* inst) override {
    if (inst->op != Op::Input) return VertexOutputs::visit(inst);
    const uint32_t slot = fromImm<InputSlot>(inst->imm).slot;
    map(inst, loadInput(b, inst->type, offsetInPatches(layout_, patch_, {b, mapped(inst->args[0])}, slot)));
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
      default: return VertexOutputs::builtIn(slot);
    }
  }

  const PatchLayout& layout_;
  UInt place_;
  UInt patch_;
};

class GeometryStage : public VertexOutputs {
 public:
  GeometryStage(const StageSource& source, Builder& builder, UInt primitive, UInt invocation)
      : VertexOutputs(source, builder), primitive_(primitive), invocation_(invocation), count_(b, Type::I32) {
    for (uint32_t stream = 0; stream < kMaxStreams; ++stream) stripLengths_.emplace_back(b, Type::I32);
  }

  void shade() {
    inlineSource();
    b.store(emitted(), laneIndex(b) * 4 + offsetof(EmittedVertices, counts), count_.get());
  }

 private:
  Memory emitted() const { return argumentMemory(b, offsetof(PrimitiveArguments, emitted), kOwnedMemory); }

  void visit(Inst* inst) override {
    switch (inst->op) {
      case Op::Input:
        return map(inst, loadCorner(b, inst, linkage.geometry->inputs, primitive_, {b, mapped(inst->args[0])}));
      case Op::EmitVertex: return emit(inst->imm);
      case Op::EndPrimitive: return stripLengths_[inst->imm].set(0);
      default: return VertexOutputs::visit(inst);
    }
  }

  /// Vertices past the number that the shader declares are dropped.
  void emit(uint32_t stream) {
    const UInt count = count_.get();
    const UInt length = stripLengths_[stream].get();
    const uint32_t most = linkage.geometry->mostVertices;
    b.ifThen(count < most, [&] {
      const UInt place = parameter(b, 1) + count * b.function().width + laneIndex(b);
      storeVertex(place);
      b.store(emitted(), place * 4 + offsetof(EmittedVertices, tags), length << EmittedVertices::kStreamBits | stream);
    });
    count_.set(min(count + 1, most));
    stripLengths_[stream].set(length + 1);
  }

  Value builtIn(BuiltInSlot slot) const override {
    if (slot.builtIn == BuiltIn::InvocationId) return invocation_;
    return slot.builtIn == BuiltIn::PrimitiveId ? idOf(b, primitive_).value() : VertexOutputs::builtIn(slot);
  }

  UInt primitive_;
  UInt invocation_;
  Var<UInt> count_;
  std::vector<Var<UInt>> stripLengths_;  ///< By stream.
};

}  // namespace

unsigned fitWidth(const Linkage& linkage, Stage stage, unsigned wanted) {
  if (stage == Stage::TessellationControl)
    return std::max(wanted, std::bit_ceil(linkage.tessellation->patch.vertexCount));
  if (stage != Stage::Geometry) return wanted;
  return std::min(wanted, std::bit_floor(abi::kMaxPieceVertices / std::max(linkage.geometry->mostVertices, 1U)));
}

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
      b.ifThen((place < parameter(b, 1)) | mayRunPadding, [&] { EvaluationStage(source, b, place, patch).shade(); });
    });
  });
}

Function buildGeometryKernel(const StageSource& source) {
  const GeometryLinkage& geometry = *source.linkage.geometry;
  return buildKernel(source, [&](Builder& b) {
    const UInt number = parameter(b, 0) + laneIndex(b);
    const UInt primitive = number / geometry.invocations;
    // The padding repeats the last primitive.
    b.ifThen((primitive < primitiveCount(b)) | !geometry.shader.needsExactInvocations(), [&] {
      GeometryStage(source, b, min(primitive, primitiveCount(b) - 1), number % geometry.invocations).shade();
    });
  });
}

}  // namespace lanewise::stages
