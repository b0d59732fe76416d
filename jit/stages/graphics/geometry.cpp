// The geometry stage, in which each lane emits as many vertices as it likes.
#include "jit/abi/primitive_stages.h"
#include "jit/stages/graphics/pre_raster.h"
#include "jit/stages/graphics/primitive_inputs.h"
#include "jit/stages/graphics/primitives.h"

namespace lanewise::stages {

using namespace ir;
using abi::EmittedVertices;
using abi::PrimitiveArguments;

namespace {

class GeometryStage : public PreRasterStage {
 public:
  GeometryStage(const StageSource& source, Builder& builder, UInt primitive, UInt invocation)
      : PreRasterStage(source, builder), primitive_(primitive), invocation_(invocation), count_(b, Type::I32) {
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
      case Op::EmitVertex: return emit(inst->imm);
      case Op::EndPrimitive: return stripLengths_[inst->imm].set(0);
      default: return PreRasterStage::visit(inst);
    }
  }

  Value lowerInput(const Inst* inst) override {
    return loadCorner(b, inst, linkage.geometry->inputs, primitive_, {b, mapped(inst->args[0])});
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
    return slot.builtIn == BuiltIn::PrimitiveId ? idOf(b, primitive_).value() : PreRasterStage::builtIn(slot);
  }

  UInt primitive_;
  UInt invocation_;
  Var<UInt> count_;
  std::vector<Var<UInt>> stripLengths_;  ///< By stream.
};

}  // namespace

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
