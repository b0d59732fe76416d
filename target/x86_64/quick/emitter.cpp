// The quick compiler's emitter for x86-64, with AVX2 or AVX-512.
#include "jit/quick/quick.h"
#include "jit/quick/strips.h"
#include "target/x86_64/levels.h"
#include "target/x86_64/quick/rules.h"

namespace lanewise::quick {
namespace {

class X86Emitter : public Emitter {
 public:
  X86Emitter(const Plan& plan, Frame& frame, bool hasAvx512) : a(plan, frame, hasAvx512), strips_(a) {}

  Way wayOf(const ir::Inst* inst) const override { return quick::wayOf(a.plan, inst, a.lanes); }
  void once(const ir::Inst* inst) override { emitScalar(a, inst); }
  void strip(const Strip& strip) override { strips_.emit(strip); }

  void call(const Fallback& fallback) override {
    a.mov(a.rdi, reinterpret_cast<uint64_t>(&fallback));
    a.mov(a.rsi, a.frameBase);
    a.callHost(reinterpret_cast<const void*>(&Fallback::run));
  }

  void copy(const Location& from, const Location& to) override {
    const bool isOneWord = from.kind == Location::Constant || from.kind == Location::Uniform;
    if (to.kind == Location::Uniform) {
      a.loadScalar(a.rax, from);
      return a.storeScalar(to);
    }
    const Vector words = vectorOf(0, a.lanes);
    if (isOneWord && isLong(to.type)) {
      a.loadScalar(a.rax, from);
      a.vmovq(resized(words, 4), a.rax);
      a.vpbroadcastq(words, resized(words, 4));
    } else if (isOneWord) {
      a.loadVector(words, from);
    }
    for (unsigned offset = 0; offset < a.plan.function.width * (isLong(to.type) ? 8 : 4); offset += 4 * a.lanes) {
      if (!isOneWord) a.vmovups(words, a.ptr[a.startOf(from) + offset]);
      a.vmovups(a.ptr[a.startOf(to) + offset], words);
    }
  }

  Label newLabel() override {
    labels_.push_back(&a.newLabel());
    return labels_.size() - 1;
  }
  void bind(Label label) override { a.bind(*labels_[label]); }
  void jump(Label label) override { a.jmp(*labels_[label]); }
  void jumpUnless(const ir::Inst* condition, Label label) override {
    a.loadScalar(a.rax, a.frame[condition]);
    a.test(a.eax, a.eax);
    a.jz(*labels_[label]);
  }

  std::span<const uint8_t> finish() override { return a.finish(); }

 private:
  Assembler a;
  Strips<Assembler> strips_;
  std::vector<Xbyak::Label*> labels_;
};

}  // namespace

bool supports(const target::Target& target) { return target.level >= target::kAvx2; }

std::unique_ptr<Emitter> Emitter::create(const Plan& plan, Frame& frame, const target::Target& target) {
  return std::make_unique<X86Emitter>(plan, frame, target.level >= target::kAvx512);
}

}  // namespace lanewise::quick
