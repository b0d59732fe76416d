// Uniform instructions. Each takes its operands into rax, rcx and rdx, and leaves its result in rax, zero-extended.
#include <cstring>

#include "jit/abi/host_calls.h"
#include "jit/passes/instructions.h"
#include "target/x86_64/quick/rules.h"

namespace lanewise::quick {
namespace {

using ir::Inst;
using ir::Op;
using ir::Type;
using Xbyak::Reg32e;
using namespace Xbyak::util;  // NOLINT(google-build-using-namespace): the registers.

/// The registers have the size of the first operand, or for `select`, that of the result.
struct Site {
  Assembler& a;
  const Inst& inst;
  Reg32e x, y, z;
};

/// `set` writes the flag that is wanted to al.
template <typename Set>
void fromFlags(Assembler& a, Set set) {
  set();
  a.movzx(eax, al);
  a.neg(eax);
}

void divide(const Site& s) {
  Assembler& a = s.a;
  const bool isSigned = s.inst.op == Op::SDiv || s.inst.op == Op::SRem;
  const bool wantsQuotient = s.inst.op == Op::UDiv || s.inst.op == Op::SDiv;
  Xbyak::Label& done = a.newLabel();
  a.cmp(s.y, 1);
  a.adc(s.y, 0);  // Makes 1 of 0.
  if (isSigned) {
    // The CPU traps on the least integer over -1.
    Xbyak::Label& safe = a.newLabel();
    a.cmp(s.y, -1);
    a.jne(safe);
    wantsQuotient ? a.neg(s.x) : a.xor_(eax, eax);
    a.jmp(done);
    a.bind(safe);
    isLong(s.inst.type) ? a.cqo() : a.cdq();
    a.idiv(s.y);
  } else {
    a.xor_(edx, edx);
    a.div(s.y);
  }
  if (!wantsQuotient) a.mov(s.x, s.z);
  a.bind(done);
}

using Rule = void (*)(const Site&);

constexpr auto kRules = [] {
  std::array<Rule, ir::kOpCount> rules{};
#define RULE(op, ...) rules[size_t(Op::op)] = []([[maybe_unused]] const Site& s) { __VA_ARGS__; }
#define CHOOSE(op, instruction) RULE(op, s.a.cmp(s.x, s.y), s.a.instruction(s.x, s.y))
#define COMPARE(op, instruction) RULE(op, s.a.cmp(s.x, s.y), fromFlags(s.a, [&] { s.a.instruction(al); }))
  RULE(Add, s.a.add(s.x, s.y));
  RULE(Sub, s.a.sub(s.x, s.y));
  RULE(Mul, s.a.imul(s.x, s.y));
  RULE(UMulHigh, s.a.mul(s.y), s.a.mov(s.x, s.z));
  RULE(SMulHigh, s.a.imul(s.y), s.a.mov(s.x, s.z));
  RULE(UDiv, divide(s));
  RULE(SDiv, divide(s));
  RULE(URem, divide(s));
  RULE(SRem, divide(s));
  RULE(And, s.a.and_(s.x, s.y));
  RULE(Or, s.a.or_(s.x, s.y));
  RULE(Xor, s.a.xor_(s.x, s.y));
  RULE(Shl, s.a.shlx(s.x, s.x, s.y));
  RULE(LShr, s.a.shrx(s.x, s.x, s.y));
  RULE(AShr, s.a.sarx(s.x, s.x, s.y));
  CHOOSE(UMin, cmova);
  CHOOSE(UMax, cmovb);
  CHOOSE(SMin, cmovg);
  CHOOSE(SMax, cmovl);
  RULE(PopCount, s.a.popcnt(s.x, s.x));
  RULE(Clz, s.a.lzcnt(s.x, s.x));
  RULE(Ctz, s.a.tzcnt(s.x, s.x));
  COMPARE(Eq, sete);
  COMPARE(Ne, setne);
  COMPARE(ULt, setb);
  COMPARE(ULe, setbe);
  COMPARE(SLt, setl);
  COMPARE(SLe, setle);
  RULE(Select, s.a.test(eax, eax), s.a.mov(s.x, s.z), s.a.cmovnz(s.x, s.y));
  RULE(ZExt, );
  RULE(SExt, s.a.movsxd(rax, eax));
  RULE(Truncate, s.a.mov(eax, eax));
  RULE(Bitcast, );
#undef COMPARE
#undef CHOOSE
#undef RULE
  return rules;
}();

void integerArithmetic(Assembler& a, const Inst* inst) {
  const std::array registers{rax, rcx, rdx};
  // The last result may still be in rax, so the operand that is that result goes first.
  const bool secondIsNewer =
      inst->args.size() > 1 && a.plan.positionOf(inst->args[1]) > a.plan.positionOf(inst->args[0]);
  if (secondIsNewer) a.loadScalar(rcx, a.frame[inst->args[1]]);
  for (size_t i = 0; i < inst->args.size(); ++i) {
    if (i != 1 || !secondIsNewer) a.loadScalar(registers[i], a.frame[inst->args[i]]);
  }
  const int bits = isLong(inst->args.back()->type) ? 64 : 32;
  const auto sized = [&](const Reg64& whole) { return Reg32e(whole.getIdx(), bits); };
  kRules[static_cast<size_t>(inst->op)]({a, *inst, sized(rax), sized(rcx), sized(rdx)});
}

/// Runs the rule for vectors on the shortest ones.
void arithmeticInVector(Assembler& a, const Inst* inst) {
  std::array<Vector, 3> operands;
  for (size_t i = 0; i < inst->args.size(); ++i) {
    operands[i] = vectorOf(Assembler::kTemporaries + static_cast<int>(i), 4);
    const Location from = a.frame[inst->args[i]];
    from.kind == Location::Constant ? a.splat(operands[i], from.bits) : a.vmovd(operands[i], a.ptr[a.startOf(from)]);
  }
  emitVector(a, inst, operands[0], std::span(operands).first(inst->args.size()));
  a.vmovd(eax, operands[0]);
}

void access(Assembler& a, const Inst* inst) {
  const uint32_t bytes = passes::elementBytesOf(inst);
  const ir::Bounds bounds = inst->access().bounds;
  Xbyak::Label& done = a.newLabel();
  a.loadScalar(rcx, a.frame[inst->args[ir::kOffset]]);
  a.loadScalar(rsi, a.frame[inst->args[ir::kBase]]);
  if (inst->op == Op::Store) a.loadScalar(rax, a.frame[inst->args[ir::kStored]]);
  const bool isPredicated = !inst->args.back()->isConst(1) && (inst->op == Op::Store || bounds == ir::Bounds::Raw);
  const bool isChecked = a.plan.accesses.groupOf(inst).checked;
  if (inst->op == Op::Load && (isPredicated || isChecked)) a.xor_(eax, eax);
  if (isPredicated) {
    a.loadScalar(rdx, a.frame[inst->args.back()]);
    a.test(edx, edx);
    a.jz(done);
  }
  if (isChecked) {
    a.loadScalar(rdx, a.frame[inst->args[ir::kSize]]);
    a.sub(rdx, bytes);
    a.cmp(rcx, rdx);
    a.jg(done);
  }
  const Address element = Xbyak::AddressFrame(8 * bytes)[rsi + rcx];
  if (inst->op == Op::Store) {
    a.mov(element, rax.changeBit(static_cast<int>(8 * bytes)));
  } else {
    bytes < 4 ? a.movzx(eax, element) : a.mov(rax.changeBit(static_cast<int>(8 * bytes)), element);
  }
  if (isPredicated || isChecked) a.bind(done);
}

void ballot(Assembler& a, const Inst* inst) {
  const Location condition = a.frame[inst->args[0]];
  const unsigned width = a.plan.function.width;
  if (a.plan.isUniform(inst->args[0])) {
    a.loadScalar(rax, condition);
    if (inst->op == Op::Any) return;
    a.movsxd(rax, eax);
    return a.shr(rax, static_cast<int>(64 - width));
  }
  const Vector bits = vectorOf(0, a.lanes);
  const auto vectorAt = [&](unsigned index) { return a.ptr[a.startOf(condition) + 4 * index * a.lanes]; };
  if (inst->op == Op::Any) {
    a.vmovups(bits, vectorAt(0));
    for (unsigned index = 1; index < a.vectors; ++index) a.vorps(bits, bits, vectorAt(index));
    a.laneBits(eax, bits);
    a.neg(eax);
    return a.sbb(eax, eax);
  }
  a.xor_(eax, eax);
  for (unsigned index = a.vectors; index-- > 0;) {
    a.vmovups(bits, vectorAt(index));
    a.laneBits(ecx, bits);
    a.shl(rax, static_cast<int>(a.lanes));
    a.or_(rax, rcx);
  }
}

void readLane(Assembler& a, const Inst* inst) {
  const Location values = a.frame[inst->args[0]];
  if (a.plan.isUniform(inst->args[0])) return a.loadScalar(rax, values);
  a.loadScalar(rcx, a.frame[inst->args[1]]);
  a.and_(ecx, a.plan.function.width - 1);
  isLong(inst->type) ? a.mov(rax, a.ptr[a.startOf(values) + rcx * 8]) : a.mov(eax, a.ptr[a.startOf(values) + rcx * 4]);
}

void call(Assembler& a, const Inst* inst) {
  const std::array registers{rdi, rsi, rdx, rcx, r8, r9};
  for (size_t i = 1; i < inst->args.size(); ++i) {
    a.loadScalar(registers.at(i - 1), a.frame[inst->args[i]]);
    if (inst->args[i]->type == Type::Bool) a.and_(registers.at(i - 1), 1);
  }
  const Inst* function = inst->args[0];
  if (!function->isConst()) a.loadScalar(rax, a.frame[function]);
  a.callHost(function->isConst() ? abi::hostRoutines()[function->imm].function : nullptr);
}

void clear(Assembler& a, const Inst* inst) {
  a.loadScalar(rdi, a.frame[inst->args[0]]);
  a.xor_(esi, esi);
  a.mov(rdx, inst->imm);
  a.callHost(reinterpret_cast<const void*>(&std::memset));
}

}  // namespace

bool hasIntegerRule(Op op) { return kRules[static_cast<size_t>(op)] != nullptr; }

void emitScalar(Assembler& a, const Inst* inst) {
  switch (inst->op) {
    case Op::Fence: return;  // The CPU keeps accesses in the order that acquire and release need.
    case Op::Clear: return clear(a, inst);
    case Op::Store: return access(a, inst);
    case Op::Load: access(a, inst); break;
    case Op::Any:
    case Op::Ballot: ballot(a, inst); break;
    case Op::Shuffle: readLane(a, inst); break;
    case Op::Call: call(a, inst); break;
    default: usesIntegerRule(inst) ? integerArithmetic(a, inst) : arithmeticInVector(a, inst);
  }
  a.storeScalar(a.frame.define(inst));
}

}  // namespace lanewise::quick
