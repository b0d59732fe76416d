// Uniform instructions. Each takes its operands into x0, x1 and x2, and leaves its result in x0, zero-extended.
#include <cstring>

#include "jit/abi/host_calls.h"
#include "jit/passes/instructions.h"
#include "target/aarch64/quick/rules.h"

namespace lanewise::quick {
namespace {

using ir::Inst;
using ir::Op;
using namespace asmjit::a64::regs;  // NOLINT(google-build-using-namespace)
using asmjit::a64::ptr;

/// The registers have the size of the last operand.
struct Site {
  Assembler& a;
  bool isLong;
  Gp sized(const Gp& whole) const { return isLong ? whole : Gp(whole.w()); }
  Gp x = sized(x0), y = sized(x1), z = sized(x2);
};

void quotient(const Site& s, const Gp& to, bool isSigned) {
  s.a.cmp(s.y, 0);
  s.a.csinc(s.y, s.y, s.sized(xzr), Condition::kNE);  // Makes 1 of 0.
  isSigned ? s.a.sdiv(to, s.x, s.y) : s.a.udiv(to, s.x, s.y);
}

void multiplyHigh(const Site& s, bool isSigned) {
  if (s.isLong) return void(isSigned ? s.a.smulh(x0, x0, x1) : s.a.umulh(x0, x0, x1));
  isSigned ? s.a.smull(x0, w0, w1) : s.a.umull(x0, w0, w1);
  s.a.lsr(x0, x0, 32);
}

void countBits(Assembler& a) {
  a.fmov(d0, x0);
  a.cnt(v0.b8(), v0.b8());
  a.addv(b0, v0.b8());
  a.fmov(w0, s0);
}

using Rule = void (*)(const Site&);

constexpr auto kRules = [] {
  std::array<Rule, ir::kOpCount> rules{};
#define RULE(op, ...) rules[size_t(Op::op)] = []([[maybe_unused]] const Site& s) { __VA_ARGS__; }
#define BINARY(op, instruction) RULE(op, s.a.instruction(s.x, s.x, s.y))
#define CHOOSE(op, condition) RULE(op, s.a.cmp(s.x, s.y), s.a.csel(s.x, s.x, s.y, Condition::condition))
#define COMPARE(op, condition) RULE(op, s.a.cmp(s.x, s.y), s.a.csetm(w0, Condition::condition))
  BINARY(Add, add);
  BINARY(Sub, sub);
  BINARY(Mul, mul);
  RULE(UMulHigh, multiplyHigh(s, false));
  RULE(SMulHigh, multiplyHigh(s, true));
  RULE(UDiv, quotient(s, s.x, false));
  RULE(SDiv, quotient(s, s.x, true));
  RULE(URem, quotient(s, s.z, false), s.a.msub(s.x, s.z, s.y, s.x));
  RULE(SRem, quotient(s, s.z, true), s.a.msub(s.x, s.z, s.y, s.x));
  BINARY(And, and_);
  BINARY(Or, orr);
  BINARY(Xor, eor);
  BINARY(Shl, lslv);
  BINARY(LShr, lsrv);
  BINARY(AShr, asrv);
  CHOOSE(UMin, kLO);
  CHOOSE(UMax, kHI);
  CHOOSE(SMin, kLT);
  CHOOSE(SMax, kGT);
  RULE(Abs, s.a.cmp(s.x, 0), s.a.csneg(s.x, s.x, s.x, Condition::kGE));
  RULE(PopCount, countBits(s.a));
  RULE(Clz, s.a.clz(s.x, s.x));
  RULE(Ctz, s.a.rbit(s.x, s.x), s.a.clz(s.x, s.x));
  RULE(BitReverse, s.a.rbit(s.x, s.x));
  COMPARE(Eq, kEQ);
  COMPARE(Ne, kNE);
  COMPARE(ULt, kLO);
  COMPARE(ULe, kLS);
  COMPARE(SLt, kLT);
  COMPARE(SLe, kLE);
  RULE(Select, s.a.cmp(w0, 0), s.a.csel(s.x, s.y, s.z, Condition::kNE));
  RULE(ZExt, );
  RULE(SExt, s.a.sxtw(x0, w0));
  RULE(Truncate, s.a.mov(w0, w0));
  RULE(Bitcast, );
#undef COMPARE
#undef CHOOSE
#undef BINARY
#undef RULE
  return rules;
}();

void integerArithmetic(Assembler& a, const Inst* inst) {
  // The last result may still be in x0, so the newest operand goes first.
  const auto newest = std::ranges::max_element(inst->args, {}, [&](const Inst* arg) { return a.plan.positionOf(arg); });
  const size_t first = newest - inst->args.begin();
  for (size_t step = 0; step < inst->args.size(); ++step) {
    const size_t i = (first + step) % inst->args.size();
    a.loadScalar(x(i), a.frame[inst->args[i]]);
  }
  kRules[static_cast<size_t>(inst->op)]({a, isLong(inst->args.back()->type)});
}

/// Runs the rule for vectors, and takes the first lane.
void arithmeticInVector(Assembler& a, const Inst* inst) {
  std::array<Vector, 3> operands;
  const size_t count = hasImmediate(inst) ? 1 : inst->args.size();
  for (size_t i = 0; i < count; ++i) {
    operands[i] = Assembler::vector(Assembler::kTemporaries + static_cast<int>(i));
    const Location from = a.frame[inst->args[i]];
    from.kind == Location::Constant ? a.loadVector(operands[i], from) : void(a.ldr(operands[i].s(), a.at(from, 4)));
  }
  emitVector(a, inst, operands[count - 1], std::span(operands).first(count));
  a.fmov(w0, operands[count - 1].s());
}

void access(Assembler& a, const Inst* inst) {
  const uint32_t bytes = passes::elementBytesOf(inst);
  const bool isLoad = inst->op == Op::Load;
  const Inst* predicate = inst->args.back();
  const bool isPredicated = !predicate->isConst(1) && (!isLoad || inst->access().bounds == ir::Bounds::Raw);
  const bool isChecked = a.plan.accesses.groupOf(inst).checked;
  const Label done = a.newLabel();
  a.loadScalar(x2, a.frame[inst->args[ir::kOffset]]);
  a.loadScalar(x1, a.frame[inst->args[ir::kBase]]);
  if (!isLoad) a.loadScalar(x0, a.frame[inst->args[ir::kStored]]);
  if (isLoad && (isPredicated || isChecked)) a.loadConstant(x0, 0);
  if (isPredicated) {
    a.loadScalar(x3, a.frame[predicate]);
    a.cbz(w3, done);
  }
  if (isChecked) {
    a.loadScalar(x3, a.frame[inst->args[ir::kSize]]);
    a.add(x4, x2, bytes);
    a.cmp(x4, x3);
    a.b_hi(done);
  }
  const Mem element = ptr(x1, x2);
  const Gp value = bytes == 8 ? Gp(x0) : Gp(w0);
  a.orderBefore(inst->access());
  if (isLoad) {
    bytes == 1 ? a.ldrb(value, element) : bytes == 2 ? a.ldrh(value, element) : a.ldr(value, element);
  } else {
    bytes == 1 ? a.strb(value, element) : bytes == 2 ? a.strh(value, element) : a.str(value, element);
  }
  a.orderAfter(inst->access());
  a.place(done);
}

void any(Assembler& a, const Inst* inst) {
  const Location condition = a.frame[inst->args[0]];
  if (a.plan.isUniform(inst->args[0])) return a.loadScalar(x0, condition);
  for (uint32_t offset = 0; offset < 4 * a.plan.function.width; offset += 16) {
    a.ldr(offset == 0 ? q0 : q1, a.at(condition, 16, offset));
    if (offset != 0) a.orr(v0.b16(), v0.b16(), v1.b16());
  }
  a.umaxv(s0, v0.s4());
  a.fmov(w0, s0);
}

/// Each lane of a vector collects its own bit of every four, for 32 lanes at a time.
void ballot(Assembler& a, const Inst* inst) {
  const Location condition = a.frame[inst->args[0]];
  const unsigned width = a.plan.function.width;
  if (a.plan.isUniform(inst->args[0])) {
    a.loadScalar(x0, condition);
    a.sxtw(x0, w0);
    if (width < 64) a.lsr(x0, x0, 64 - width);
    return;
  }
  a.pattern(v2, {1, 2, 4, 8});
  for (unsigned first = 0; first < width; first += 32) {
    a.splat(v0, 0);
    for (unsigned end = std::min(width, first + 32); end != first; end -= 4) {
      a.ldr(q1, a.at(condition, 16, 4 * (end - 4)));
      a.shl(v0.s4(), v0.s4(), 4);
      a.bit(v0.b16(), v1.b16(), v2.b16());
    }
    a.addv(s0, v0.s4());
    a.fmov(first == 0 ? w0 : w1, s0);
  }
  if (width > 32) a.orr(x0, x0, x1, asmjit::a64::lsl(32));
}

void readLane(Assembler& a, const Inst* inst) {
  const Location values = a.frame[inst->args[0]];
  if (a.plan.isUniform(inst->args[0])) return a.loadScalar(x0, values);
  a.loadScalar(x0, a.frame[inst->args[1]]);
  a.and_(w0, w0, a.plan.function.width - 1);
  a.loadAddress(x1, values);
  isLong(inst->type) ? a.ldr(x0, ptr(x1, x0, asmjit::a64::lsl(3))) : a.ldr(w0, ptr(x1, x0, asmjit::a64::lsl(2)));
}

void call(Assembler& a, const Inst* inst) {
  for (size_t i = 1; i < inst->args.size(); ++i) {
    a.loadScalar(x(i - 1), a.frame[inst->args[i]]);
    if (inst->args[i]->type == ir::Type::Bool) a.and_(w(i - 1), w(i - 1), 1);
  }
  if (inst->args[0]->isConst()) return a.callHost(abi::hostRoutines()[inst->args[0]->imm].function);
  a.loadScalar(x8, a.frame[inst->args[0]]);
  a.blr(x8);
}

void clear(Assembler& a, const Inst* inst) {
  a.loadScalar(x0, a.frame[inst->args[0]]);
  a.loadConstant(x1, 0);
  a.loadConstant(x2, inst->imm);
  a.callHost(reinterpret_cast<const void*>(&std::memset));
}

}  // namespace

bool hasIntegerRule(Op op) { return kRules[static_cast<size_t>(op)] != nullptr; }

void emitScalar(Assembler& a, const Inst* inst) {
  switch (inst->op) {
    // The barrier of a release also acquires.
    case Op::Fence:
      return releases(inst->access().order) ? a.orderBefore(inst->access()) : a.orderAfter(inst->access());
    case Op::Clear: return clear(a, inst);
    case Op::Store: return access(a, inst);
    case Op::Load: access(a, inst); break;
    case Op::Any: any(a, inst); break;
    case Op::Ballot: ballot(a, inst); break;
    case Op::Shuffle: readLane(a, inst); break;
    case Op::Call: call(a, inst); break;
    default: usesIntegerRule(inst) ? integerArithmetic(a, inst) : arithmeticInVector(a, inst);
  }
  a.storeScalar(a.frame.define(inst));
}

}  // namespace lanewise::quick
