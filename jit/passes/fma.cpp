// The product of two floats is exact as a double. Adding in doubles and then rounding to a float therefore goes wrong
// only if the first rounding lands exactly between two floats. Testing for that costs a third of what a back end spends
// on an `fma` that is always right, but it takes a branch, so only inner loops get it.
#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/passes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

class SpeculateFma : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  void visit(Inst* inst) override {
    // A kernel's outermost loop is that over its work. A compute kernel may have one more, over a workgroup's batches.
    if (inst->op == Op::Fma && inst->type == Type::F32 && loops_ > 1) return speculate(inst);
    loops_ += inst->op == Op::Loop ? 1 : 0;
    copy(inst);
    loops_ -= inst->op == Op::Loop ? 1 : 0;
  }

  void speculate(Inst* inst) {
    const auto widened = [&](unsigned index) { return Float(b, mapped(inst->args[index])).resize(Type::F64); };
    const Float product = widened(0) * widened(1);
    const Float sum = product + widened(2);
    const Float rounded = sum.resize(Type::F32);
    // A double has 29 more bits than a normal float. A denormal has fewer yet, so its midpoints lie elsewhere.
    const Bool isMidpoint = (asBits(sum).resize(Type::I32) << 3) == 0x8000'0000;
    const Bool mayBeDenormal = Int(asBits(abs(rounded)) + 0x7FFF'FFFF) < INT32_MIN + 0x80'0000;
    Inst* branch = b.beginIf(b.emit(Op::Any, {isMidpoint | mayBeDenormal}), {&inst->type, 1});
    b.exit(branch, Values{b.emit(Op::Fma, Type::F32, mapped(inst->args))});
    b.beginElse();
    b.exit(branch, Values{rounded});
    map(inst, b.end()[0]);
  }

  unsigned loops_ = 0;
};

}  // namespace

Function speculateFma(const Function& function) { return rewrite<SpeculateFma>(function); }

}  // namespace lanewise::passes
