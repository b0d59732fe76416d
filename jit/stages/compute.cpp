#include "jit/stages/compute.h"

#include "jit/abi/kernel.h"
#include "jit/stages/arguments.h"
#include "jit/stages/workgroups.h"

namespace lanewise::stages {
namespace {

using namespace ir;

enum Parameter : uint8_t { kFirstX, kEndX, kY, kZ };

/// A call runs part of one row of the grid, so a workgroup's number is its x.
class ComputeStage : public WorkgroupStage {
 public:
  ComputeStage(const Shader& shader, Builder& builder, const abi::Layout& layout, ParameterLoads* loads)
      : WorkgroupStage(shader, builder, layout,
                       argumentField(builder, Type::I64, offsetof(abi::DispatchArguments, bindings))),
        layout_(layout),
        loads_(loads) {}

 private:
  void visit(Inst* inst) override {
    WorkgroupStage::visit(inst);
    const std::optional<ParameterWord> word = loads_ ? ParameterWord::readBy(inst, layout_) : std::nullopt;
    if (word && mapped(inst)->op == Op::Load) loads_->push_back({*word, mapped(inst)});
  }

  std::array<UInt, 3> enterWorkgroup(UInt first, UInt position) override {
    return {bounded(0, first) + position, bounded(1, parameter(b, kY)), bounded(2, parameter(b, kZ))};
  }

  Value builtIn(BuiltInSlot slot) const override {
    if (slot.builtIn != BuiltIn::NumWorkgroups) return WorkgroupStage::builtIn(slot);
    return argumentField(b, Type::I32, offsetof(abi::DispatchArguments, groupCount) + 4 * std::min(slot.component, 2U));
  }

  const abi::Layout& layout_;
  ParameterLoads* loads_;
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

Function buildCompute(const Shader& shader, const abi::Layout& layout, unsigned width, const BoundImages* bound,
                      ParameterLoads* loads) {
  Function kernel = WorkgroupStage::kernelFor(shader, width);
  Builder builder(kernel);
  ComputeStage stage(shader, builder, layout, loads);
  stage.specializeOn(bound);
  stage.allowShortcuts();
  const UInt first = parameter(builder, kFirstX);
  stage.build(first, parameter(builder, kEndX));
  return kernel;
}

}  // namespace lanewise::stages
