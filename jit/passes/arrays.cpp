// Element e of lane l lies at e * width + l, so a uniform index reads or writes whole vectors. Indices are clamped,
// which lets every access be trusted.
#include <algorithm>

#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

class PlaceArrays : public Rewriter {
 public:
  PlaceArrays(const Function& source, Builder& builder) : Rewriter(source, builder) {
    forEachInst(source.root(), [&](const Inst* inst) { hasBarrier_ |= inst->op == Op::Barrier; });
  }

 private:
  void visit(Inst* inst) override {
    if (inst->op == Op::Variable) return declare(inst);
    if (inst->op == Op::Get || inst->op == Op::Set) return access(inst);
    if (inst->op == Op::Workgroup && hasBarrier_) workgroup_ = inst;
    copy(inst);
    if (inst == workgroup_) workgroup_ = nullptr;
  }

  /// A variable becomes its address. Batches take turns between barriers, so there each needs its own copy.
  void declare(const Inst* variable) {
    const uint64_t bytes = variable->imm * source().width * bytesOf(storedType(variable->type));
    UInt address(b, b.scratch(std::min<uint64_t>(bytes * (workgroup_ ? workgroup_->imm : 1), INT32_MAX)));
    if (workgroup_) address += (UInt(b, mapped(workgroup_->nest->parameters[0])) * bytes).resize(Type::I64);
    b.emit(Op::Clear, Type::Void, {address}, bytes);
    map(variable, address);
  }

  void access(const Inst* inst) {
    Value variable = inst->args[0];
    const Type type = storedType(variable->type);
    const Memory memory{mapped(variable), nullptr, {Space::Local, Bounds::Trusted}};
    const UInt index = min(UInt(b, mapped(inst->args[1])), variable->imm - 1);
    const UInt offset = (index * source().width + laneIndex(b)) * bytesOf(type);
    if (inst->op == Op::Get) {
      Value value = b.load(type, memory, offset);
      return map(inst, type == variable->type ? value : (UInt(b, value) != 0).value());
    }
    Value value = mapped(inst->args[2]);
    b.store(memory, offset, type == variable->type ? value : b.select(value, b.i32(1), b.i32(0)));
  }

  bool hasBarrier_ = false;
  const Inst* workgroup_ = nullptr;
};

}  // namespace

Function placeArrays(const Function& function) { return rewrite<PlaceArrays>(function); }

}  // namespace lanewise::passes
