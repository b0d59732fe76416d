// The quick compiler's emitter for AArch64, with NEON.
#include "jit/quick/quick.h"
#include "jit/quick/strips.h"
#include "target/aarch64/quick/rules.h"

namespace lanewise::quick {
namespace {

using namespace asmjit::a64::regs;  // NOLINT(google-build-using-namespace)

class ArmEmitter : public Emitter {
 public:
  ArmEmitter(const Plan& plan, Frame& frame, const target::Target& target) : a(plan, frame, target), strips_(a) {}

  Way wayOf(const ir::Inst* inst) const override { return quick::wayOf(a.plan, inst, Assembler::lanes); }
  void once(const ir::Inst* inst) override { emitScalar(a, inst); }
  void strip(const Strip& strip) override { strips_.emit(strip); }

  void call(const Fallback& fallback) override {
    a.loadConstant(x0, reinterpret_cast<uint64_t>(&fallback));
    a.mov(x1, a.frameBase);
    a.callHost(reinterpret_cast<const void*>(&Fallback::run));
  }

  void copy(const Location& from, const Location& to) override {
    const bool repeats = from.kind == Location::Constant || from.kind == Location::Uniform;
    repeats || to.kind == Location::Uniform ? a.loadScalar(x0, from) : a.loadAddress(x0, from);
    if (to.kind == Location::Uniform) return a.storeScalar(to);
    if (repeats) isLong(to.type) ? a.dup(v0.d2(), x0) : a.dup(v0.s4(), w0);
    a.loadAddress(x1, to);
    const auto bytes = static_cast<int32_t>(a.plan.function.width * (isLong(to.type) ? 8 : 4));
    for (int32_t offset = 0; offset < bytes; offset += 32) {
      if (!repeats) a.ldp(q0, q1, asmjit::a64::ptr(x0, offset));
      a.stp(q0, repeats ? q0 : q1, asmjit::a64::ptr(x1, offset));
    }
  }

  Label newLabel() override { return a.newLabel().id(); }
  void bind(Label label) override { a.place(asmjit::Label(label)); }
  void jump(Label label) override { a.b(asmjit::Label(label)); }
  /// The label may be further away than a conditional branch reaches.
  void jumpUnless(const ir::Inst* condition, Label label) override {
    const asmjit::Label holds = a.newLabel();
    a.loadScalar(x0, a.frame[condition]);
    a.cbnz(w0, holds);
    jump(label);
    a.place(holds);
  }

  std::span<const uint8_t> finish() override { return a.finish(); }

 private:
  Assembler a;
  Strips<Assembler> strips_;
};

}  // namespace

bool supports(const target::Target&) { return true; }

std::unique_ptr<Emitter> Emitter::create(const Plan& plan, Frame& frame, const target::Target& target) {
  return std::make_unique<ArmEmitter>(plan, frame, target);
}

}  // namespace lanewise::quick
