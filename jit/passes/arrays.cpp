// Element e of lane l lies at e * width + l, so a uniform index reads or writes whole vectors. Indices are clamped,
// which lets every access be trusted.
//
// Arrays start as zeros. A long one, such as a stack, is seldom used to its end, so it is cleared as it is written: a
// word after it counts the elements that are cleared, and a read beyond those gives zero.
#include <algorithm>

#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/instructions.h"
#include "jit/passes/passes.h"
#include "jit/passes/tree.h"

namespace lanewise::passes {
namespace {

using namespace ir;

constexpr uint64_t kMostClearedAtOnce = 256;
constexpr uint32_t kClearingStep = 32;

class PlaceArrays : public Rewriter {
 public:
  PlaceArrays(const Function& source, Builder& builder) : Rewriter(source, builder), lengths_(source) {
    forEachInst(source.root(), [&](const Inst* inst) {
      hasBarrier_ |= inst->op == Op::Barrier;
      if (inst->op != Op::Get && inst->op != Op::Set) return;
      const Inst* variable = inst->args[0];
      lengths_[variable] = std::max(lengths_[variable], std::min(inst->args[1]->limit, variable->imm - 1) + 1);
    });
  }

 private:
  void visit(Inst* inst) override {
    if (inst->op == Op::Variable) return declare(inst);
    if (inst->op == Op::Get || inst->op == Op::Set) return access(inst);
    if (inst->op == Op::Workgroup && hasBarrier_) workgroup_ = inst;
    copy(inst);
    if (inst == workgroup_) workgroup_ = nullptr;
  }

  bool isLong(const Inst* variable) const { return lengths_[variable] > kMostClearedAtOnce; }
  uint64_t strideOf(const Inst* variable) const { return source().width * bytesOf(storedType(variable->type)); }
  /// The last step of clearing may pass the end, and a batch with no active lane may take another.
  uint64_t counterOffsetOf(const Inst* variable) const {
    return (lengths_[variable] + 2 * kClearingStep) * strideOf(variable);
  }

  /// A variable becomes its address. Batches alternate between barriers, so there each needs its own copy.
  void declare(const Inst* variable) {
    constexpr uint64_t kCounterBytes = 64;
    const uint64_t bytes =
        isLong(variable) ? counterOffsetOf(variable) + kCounterBytes : lengths_[variable] * strideOf(variable);
    UInt address(b, b.scratch(std::min<uint64_t>(bytes * (workgroup_ ? workgroup_->imm : 1), INT32_MAX)));
    if (workgroup_) address += (UInt(b, mapped(workgroup_->nest->parameters[0])) * bytes).resize(Type::I64);
    const uint64_t skipped = isLong(variable) ? counterOffsetOf(variable) : 0;
    b.emit(Op::Clear, Type::Void, {address + skipped}, bytes - skipped);
    map(variable, address);
  }

  UInt clearedOf(const Inst* variable, const Memory& memory) {
    return {b, b.load(Type::I32, memory, b.i32(counterOffsetOf(variable)))};
  }

  void clearThrough(const Inst* variable, const Memory& memory, const UInt& index) {
    Inst* loop = b.beginLoop();
    const UInt cleared = clearedOf(variable, memory);
    b.exitIf(index < cleared, loop);
    const UInt start = UInt(b, memory.base) + (cleared * strideOf(variable)).resize(Type::I64);
    b.emit(Op::Clear, Type::Void, {start}, kClearingStep * strideOf(variable));
    b.store(memory, b.i32(counterOffsetOf(variable)), cleared + kClearingStep);
    b.end();
  }

  void access(const Inst* inst) {
    Value variable = inst->args[0];
    const Type type = storedType(variable->type);
    const Memory memory{mapped(variable), nullptr, {Space::Local, Bounds::Trusted}};
    const UInt index = min(UInt(b, mapped(inst->args[1])), lengths_[variable] - 1);
    const UInt offset = (index * source().width + laneIndex(b)) * bytesOf(type);
    if (inst->op == Op::Get) {
      Value value = b.load(type, memory, offset);
      if (isLong(variable)) value = b.select(index < clearedOf(variable, memory), value, b.constant(type, 0));
      return map(inst, type == variable->type ? value : (UInt(b, value) != 0).value());
    }
    if (isLong(variable)) clearThrough(variable, memory, index);
    Value value = mapped(inst->args[2]);
    b.store(memory, offset, type == variable->type ? value : b.select(value, b.i32(1), b.i32(0)));
  }

  InstMap<uint64_t> lengths_;  ///< The elements that an index can reach.
  bool hasBarrier_ = false;
  const Inst* workgroup_ = nullptr;
};

}  // namespace

Function placeArrays(const Function& function) { return rewrite<PlaceArrays>(function); }

}  // namespace lanewise::passes
