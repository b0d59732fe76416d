#include "jit/stages/workgroups.h"

#include "jit/ir/error.h"
#include "jit/ir/typed.h"

namespace lanewise::stages {

using namespace ir;

Function WorkgroupStage::kernelFor(const Shader& shader, unsigned width) {
  Function kernel(static_cast<const Attributes&>(shader.function));
  kernel.width = width;
  kernel.laneOrder = shader.derivativeGroup == DerivativeGroup::Quads ? LaneOrder::Quads : LaneOrder::Rows;
  return kernel;
}

WorkgroupStage::WorkgroupStage(const Shader& shader, Builder& builder, const abi::Layout& layout, Value bindings)
    : ResourceLowering(shader.function, builder, layout, bindings),
      shader_(shader),
      width_(builder.function().width),
      invocations_(invocationsOf(shader)),
      batches_((invocations_ + width_ - 1) / width_),
      shared_(builder.scratch(shader.sharedBytes)) {}

void WorkgroupStage::build(UInt first, UInt end) {
  const unsigned groupsPerBatch = groupsPerBatchOf(shader_, width_);
  b.forRange(first, end, b.i32(groupsPerBatch), [&](Value number) {
    if (groupsPerBatch > 1) return runSharedBatch({b, number}, end, groupsPerBatch);
    group_ = enterWorkgroup({b, number}, {b, b.i32(0)});
    if (shader_.sharedBytes != 0) b.emit(Op::Clear, Type::Void, {shared_}, shader_.sharedBytes);
    if (batches_ == 1) return runBatch({b, b.i32(0)});
    runBatch({b, b.beginWorkgroup(batches_)->nest->parameters[0]});
    b.end();
  });
  b.finish();
}

void WorkgroupStage::runSharedBatch(UInt first, UInt end, unsigned groups) {
  batch_ = {b, b.i32(0)};
  lane_ = laneIndex(b) % invocations_;
  const UInt position = laneIndex(b) / invocations_;
  group_ = enterWorkgroup(first, position);
  b.ifThen(position < min(end - first, groups), [&] { inlineSource(); });
}

void WorkgroupStage::runBatch(UInt batch) {
  batch_ = batch;
  lane_ = laneIndex(b);
  b.ifThen(batch_ * width_ + lane_ < invocations_, [&] { inlineSource(); });
}

/// The index of the invocation divided by `divisor`, modulo `extent`. Where batches line up with rows, the batch and
/// the lane are divided apart, so that the result is seen to be strided even if the sizes are not powers of two.
UInt WorkgroupStage::digit(uint32_t divisor, uint32_t extent) const {
  if (extent == 1) return {b, b.i32(0)};
  const bool isLast = divisor * extent == invocations_;
  if (divisor == 1 && !isLast && extent % width_ == 0) return batch_ % (extent / width_) * width_ + lane_;
  const UInt quotient = divisor % width_ == 0 ? batch_ / (divisor / width_) : (batch_ * width_ + lane_) / divisor;
  return isLast ? quotient : quotient % extent;
}

/// With derivatives over quads, each four lanes are two invocations of each of two rows.
UInt WorkgroupStage::localId(uint32_t axis) const {
  const auto& size = shader_.workgroupSize;
  if (axis == 2) return digit(size[0] * size[1], size[2]);
  if (shader_.derivativeGroup != DerivativeGroup::Quads) return digit(axis == 0 ? 1 : size[0], size[axis]);
  return digit(axis == 0 ? 4 : 2 * size[0], size[axis] / 2) * 2 + (lane_ >> axis & 1);
}

UInt WorkgroupStage::localIndex() const {
  if (shader_.derivativeGroup != DerivativeGroup::Quads) return batch_ * width_ + lane_;
  return (localId(2) * shader_.workgroupSize[1] + localId(1)) * shader_.workgroupSize[0] + localId(0);
}

UInt WorkgroupStage::bounded(uint32_t axis, UInt group) const {
  return min(group, kMaxInvocationsPerAxis / shader_.workgroupSize[axis] - 1);
}

Value WorkgroupStage::builtIn(BuiltInSlot slot) const {
  const uint32_t axis = std::min(slot.component, 2U);
  switch (slot.builtIn) {
    case BuiltIn::WorkgroupId: return group_[axis];
    case BuiltIn::LocalInvocationId: return localId(axis);
    case BuiltIn::GlobalInvocationId: {
      const UInt local = localId(axis);
      return group_[axis] * shader_.workgroupSize[axis] + local;
    }
    case BuiltIn::LocalInvocationIndex: return localIndex();
    case BuiltIn::SubgroupId: return batch_;
    case BuiltIn::NumSubgroups: return b.i32(batches_);
    default: throw InputError("the shader reads a built-in that belongs to another stage");
  }
}

void WorkgroupStage::visit(Inst* inst) {
  switch (inst->op) {
    case Op::BuiltIn: return map(inst, builtIn(fromImm<BuiltInSlot>(inst->imm)));
    case Op::SharedBase: return map(inst, shared_);
    case Op::Barrier: return void(b.emit(batches_ == 1 ? Op::Fence : Op::Barrier));
    case Op::AnyInGroup: return map(inst, b.emit(batches_ == 1 ? Op::Any : inst->op, {mapped(inst->args[0])}));
    default: return ResourceLowering::visit(inst);
  }
}

}  // namespace lanewise::stages
