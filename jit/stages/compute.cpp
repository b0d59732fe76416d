#include "jit/stages/compute.h"

#include <algorithm>

#include "jit/abi/kernel.h"
#include "jit/ir/error.h"
#include "jit/stages/arguments.h"
#include "jit/stages/resources.h"

namespace lanewise::stages {
namespace {

using namespace ir;

enum Parameter : uint8_t { kFirstX, kEndX, kY, kZ };

class ComputeStage : public ResourceLowering {
 public:
  ComputeStage(const Shader& shader, Builder& builder, const abi::Layout& layout)
      : ResourceLowering(shader.function, builder, layout,
                         argumentField(builder, Type::I64, offsetof(abi::DispatchArguments, bindings))),
        shader_(shader),
        width_(builder.function().width),
        invocations_(invocationsOf(shader)),
        batches_((invocations_ + width_ - 1) / width_),
        shared_(builder.scratch(shader.sharedBytes)) {}

  void build() {
    const unsigned groupsPerBatch = groupsPerBatchOf(shader_, width_);
    b.forRange(parameter(b, kFirstX), parameter(b, kEndX), b.i32(groupsPerBatch), [&](Value firstGroup) {
      group_ = {bounded(0, UInt(b, firstGroup)), bounded(1, parameter(b, kY)), bounded(2, parameter(b, kZ))};
      if (groupsPerBatch > 1) return runSharedBatch(groupsPerBatch);
      if (shader_.sharedBytes != 0) b.emit(Op::Clear, Type::Void, {shared_}, shader_.sharedBytes);
      if (batches_ == 1) return runBatch({b, b.i32(0)});
      runBatch({b, b.beginWorkgroup(batches_)->nest->parameters[0]});
      b.end();
    });
    b.finish();
  }

 private:
  void runSharedBatch(unsigned groups) {
    batch_ = {b, b.i32(0)};
    lane_ = laneIndex(b) % invocations_;
    const UInt position = laneIndex(b) / invocations_;
    const UInt groupsLeft = min(parameter(b, kEndX) - group_[0], groups);
    group_[0] += position;
    b.ifThen(position < groupsLeft, [&] { inlineSource(); });
  }

  void runBatch(UInt batch) {
    batch_ = batch;
    lane_ = laneIndex(b);
    b.ifThen(batch_ * width_ + lane_ < invocations_, [&] { inlineSource(); });
  }

  /// The index of the invocation divided by `divisor`, modulo `extent`. Where batches line up with rows, the batch and
  /// the lane are divided apart, so that the result is seen to be strided even if the sizes are not powers of two.
  UInt digit(uint32_t divisor, uint32_t extent) const {
    if (extent == 1) return {b, b.i32(0)};
    const bool isLast = divisor * extent == invocations_;
    if (divisor == 1 && !isLast && extent % width_ == 0) return batch_ % (extent / width_) * width_ + lane_;
    const UInt quotient = divisor % width_ == 0 ? batch_ / (divisor / width_) : (batch_ * width_ + lane_) / divisor;
    return isLast ? quotient : quotient % extent;
  }

  /// With derivatives over quads, each four lanes are two invocations of each of two rows.
  UInt localId(uint32_t axis) const {
    const auto& size = shader_.workgroupSize;
    if (axis == 2) return digit(size[0] * size[1], size[2]);
    if (shader_.derivativeGroup != DerivativeGroup::Quads) return digit(axis == 0 ? 1 : size[0], size[axis]);
    return digit(axis == 0 ? 4 : 2 * size[0], size[axis] / 2) * 2 + (lane_ >> axis & 1);
  }

  UInt localIndex() const {
    if (shader_.derivativeGroup != DerivativeGroup::Quads) return batch_ * width_ + lane_;
    return (localId(2) * shader_.workgroupSize[1] + localId(1)) * shader_.workgroupSize[0] + localId(0);
  }

  Value builtIn(BuiltInSlot slot) const {
    const uint32_t axis = std::min(slot.component, 2U);
    switch (slot.builtIn) {
      case BuiltIn::NumWorkgroups:
        return argumentField(b, Type::I32, offsetof(abi::DispatchArguments, groupCount) + 4 * axis);
      case BuiltIn::WorkgroupId: return group_[axis];
      case BuiltIn::LocalInvocationId: return localId(axis);
      case BuiltIn::GlobalInvocationId: return globalId(axis, localId(axis));
      case BuiltIn::LocalInvocationIndex: return localIndex();
      case BuiltIn::SubgroupId: return batch_;
      case BuiltIn::NumSubgroups: return b.i32(batches_);
      default: throw InputError("a compute shader uses a built-in of another stage");
    }
  }

  UInt globalId(uint32_t axis, UInt local) const { return group_[axis] * shader_.workgroupSize[axis] + local; }

  /// The `min` changes nothing, but tells the passes that an id is never negative and that its neighbours do not wrap.
  UInt bounded(uint32_t axis, UInt group) const {
    return min(group, kMaxInvocationsPerAxis / shader_.workgroupSize[axis] - 1);
  }

  void visit(Inst* inst) override {
    switch (inst->op) {
      case Op::BuiltIn: return map(inst, builtIn(fromImm<BuiltInSlot>(inst->imm)));
      case Op::SharedBase: return map(inst, shared_);
      case Op::Barrier: return void(b.emit(batches_ == 1 ? Op::Fence : Op::Barrier));
      case Op::AnyInGroup: return map(inst, b.emit(batches_ == 1 ? Op::Any : inst->op, {mapped(inst->args[0])}));
      default: return ResourceLowering::visit(inst);
    }
  }

  const Shader& shader_;
  unsigned width_;
  uint32_t invocations_;
  uint32_t batches_;
  Value shared_;
  std::array<UInt, 3> group_;
  UInt batch_;
  UInt lane_;  ///< The invocation's place among those of its workgroup in this batch.
};

}  // namespace

bool canShareBatch(const Shader& shader) {
  bool waits = false;
  forEachInst(shader.function.root(), [&](const Inst* inst) {
    // A workgroup may spin until an earlier one has written something, which in one batch would never happen.
    waits |= inst->op == Op::Atomic || (inst->op == Op::Load && inst->access().isVolatile);
    waits |= inst->op == Op::AnyInGroup;
    if (inst->op != Op::Image) return;
    const ImageOp& op = shader.function.imageOps[inst->imm];
    waits |= op.action == ImageAction::Atomic || (op.action == ImageAction::Read && op.isVolatile);
  });
  return shader.sharedBytes == 0 && shader.subgroupSize == 0 && !waits;
}

Function buildCompute(const Shader& shader, const abi::Layout& layout, unsigned width, const BoundImages* bound) {
  Function kernel(static_cast<const Attributes&>(shader.function));
  kernel.width = width;
  kernel.laneOrder = shader.derivativeGroup == DerivativeGroup::Quads ? LaneOrder::Quads : LaneOrder::Rows;
  Builder builder(kernel);
  ComputeStage stage(shader, builder, layout);
  stage.specializeOn(bound);
  stage.allowShortcuts();
  stage.build();
  return kernel;
}

}  // namespace lanewise::stages
