#include "jit/ir/known_bits.h"

#include <algorithm>
#include <bit>

#include "jit/ir/evaluate.h"

namespace lanewise::ir {
namespace {

using Wide = __uint128_t;
constexpr Wide kUnknown = ~Wide{0};

uint64_t fillBelow(uint64_t value) { return value == 0 ? 0 : ~uint64_t{0} >> std::countl_zero(value); }

unsigned shiftOf(const Inst& inst) { return inst.args[1]->imm & (bitsOf(inst.type) - 1); }

Wide limitOf(const Inst& inst) {
  Value a = inst.args[0];
  Value b = inst.args.size() > 1 ? inst.args[1] : a;
  switch (inst.op) {
    case Op::Add: return Wide{a->limit} + b->limit;
    case Op::Mul: return Wide{a->limit} * b->limit;
    case Op::Shl: return b->isConst() ? Wide{a->limit} << shiftOf(inst) : kUnknown;
    case Op::LShr: return b->isConst() ? a->limit >> shiftOf(inst) : a->limit;
    case Op::UDiv: return b->isConst() && b->imm != 0 ? a->limit / b->imm : a->limit;
    case Op::URem: return std::min(a->limit, b->limit - 1);
    case Op::And:
    case Op::UMin: return std::min(a->limit, b->limit);
    case Op::Or:
    case Op::Xor: return fillBelow(a->limit | b->limit);
    case Op::UMax: return std::max(a->limit, b->limit);
    case Op::SMax: return isNonNegative(a) || isNonNegative(b) ? signBitOf(inst.type) - 1 : kUnknown;
    case Op::Select: return std::max(b->limit, inst.args[2]->limit);
    case Op::PickBytes: return evaluate(inst.op, inst.type, inst.type, {onesOf(inst.type)}, inst.imm);
    case Op::ZExt:
    case Op::Truncate:
    case Op::Shuffle: return a->limit;
    case Op::PopCount:
    case Op::Clz:
    case Op::Ctz: return bitsOf(inst.type);
    default: return kUnknown;
  }
}

unsigned alignmentOf(const Inst& inst) {
  const unsigned a = inst.args[0]->alignment;
  const unsigned b = inst.args.size() > 1 ? inst.args[1]->alignment : 0;
  switch (inst.op) {
    case Op::Add:
    case Op::Sub:
    case Op::Or:
    case Op::Xor:
    case Op::UMin:
    case Op::UMax: return std::min(a, b);
    case Op::And: return std::max(a, b);
    case Op::Mul: return a + b;
    case Op::Shl: return inst.args[1]->isConst() ? a + shiftOf(inst) : a;
    case Op::LShr: return inst.args[1]->isConst() ? a - std::min(a, shiftOf(inst)) : 0;
    case Op::Select: return std::min<unsigned>(b, inst.args[2]->alignment);
    case Op::ZExt:
    case Op::SExt:
    case Op::Truncate: return a;
    default: return 0;
  }
}

/// The bits that may be set.
uint64_t possibleBits(const Inst& inst, int depth) {
  if (inst.isConst()) return inst.imm;
  const auto of = [&](size_t operand) { return possibleBits(*inst.args[operand], depth - 1); };
  if (depth != 0 && inst.op == Op::And) return of(0) & of(1);
  if (depth != 0 && (inst.op == Op::Or || inst.op == Op::Xor)) return of(0) | of(1);
  if (depth != 0 && inst.args.size() == 2 && inst.args[1]->isConst()) {
    if (inst.op == Op::LShr) return of(0) >> shiftOf(inst);
    if (inst.op == Op::Mul && std::has_single_bit(inst.args[1]->imm)) return of(0) * inst.args[1]->imm;
  }
  return fillBelow(inst.limit);
}

}  // namespace

bool hasSmallBytes(const Inst* value) { return (possibleBits(*value, 4) & 0x80808080) == 0; }

void inferKnownBits(const Function& function, Inst* inst) {
  if (!isInteger(inst->type)) return;
  Wide limit = kUnknown;
  unsigned alignment = 0;
  if (inst->op == Op::Const || inst->op == Op::Lanes) {
    const std::span<const uint64_t> values =
        inst->isConst() ? std::span<const uint64_t>(&inst->imm, 1) : function.lanes[inst->imm];
    uint64_t any = 0;
    for (const uint64_t value : values) any |= value;
    limit = std::ranges::max(values);
    alignment = std::countr_zero(any);
  } else if (!inst->args.empty()) {
    limit = limitOf(*inst);
    alignment = alignmentOf(*inst);
  }
  inst->limit = static_cast<uint64_t>(std::min<Wide>(limit, onesOf(inst->type)));
  inst->alignment = std::min(alignment, bitsOf(inst->type));
}

}  // namespace lanewise::ir
