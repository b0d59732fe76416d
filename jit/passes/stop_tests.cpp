// One counter serves all loops, so that nested ones which are each short still get to a test.
#include "jit/abi/host_calls.h"
#include "jit/ir/rewriter.h"
#include "jit/ir/typed.h"
#include "jit/passes/passes.h"

namespace lanewise::passes {
namespace {

using namespace ir;

/// Asking the host costs about as much as a few dozen iterations of the shortest loop.
constexpr uint32_t kIterationsPerTest = 1024;

class AddStopTests : public Rewriter {
 public:
  AddStopTests(const Function& source, Builder& builder)
      : Rewriter(source, builder), iterationsLeft_(UInt(b, b.i32(kIterationsPerTest))) {}

 private:
  void visit(Inst* inst) override {
    if (inst->op == Op::Call && inst->imm == abi::kSlowCall) iterationsLeft_.set(UInt(b, b.i32(1)));
    if (inst->op == Op::Repeat) {
      iterationsLeft_.set(iterationsLeft_.get() - 1);
      b.ifThen(iterationsLeft_.get() == 0, [&] {
        const UInt mustStop(b, b.emit(Op::Call, {b.i64(static_cast<uint64_t>(abi::HostCall::MustStop))}));
        b.exitIf(mustStop != 0, mapped(source().root()));
        iterationsLeft_.set(kIterationsPerTest);
      });
    }
    copy(inst);
  }

  Var<UInt> iterationsLeft_;
};

}  // namespace

Function addStopTests(const Function& function) { return rewrite<AddStopTests>(function); }

}  // namespace lanewise::passes
