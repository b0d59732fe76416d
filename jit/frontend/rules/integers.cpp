// Integer arithmetic, bits and logic.
#include "jit/frontend/rules/rule.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Bool;
using ir::Int;
using ir::Op;
using ir::UInt;
using ir::Value;

/// The remainder with the divisor's sign.
Int signedModulo(Int x, Int y) {
  Value divisor = y;
  const bool isPositive = divisor->isConst() && ir::signExtend(divisor->imm, divisor->type) > 0;
  if (isPositive && std::has_single_bit(divisor->imm)) return x & (y - 1);
  const Int rest = x % y;
  return select(isPositive ? rest < 0 : (rest != 0) & ((rest ^ y) < 0), rest + y, rest);
}

UInt lowBits(ir::Type type, UInt count) { return select(count >= bitsOf(type), -1, (1 << count.resize(type)) - 1); }

UInt insertField(UInt base, UInt field, UInt offset, UInt count) {
  const UInt mask = lowBits(base.type(), count) << offset.resize(base.type());
  return (base & ~mask) | (field << offset.resize(base.type()) & mask);
}

UInt extractUnsigned(UInt base, UInt offset, UInt count) {
  return base >> offset.resize(base.type()) & lowBits(base.type(), count);
}

Int extractSigned(Int base, UInt offset, UInt count) {
  const Int spare = bitsOf(base.type()) - Int(count.resize(base.type()));
  return select(count == 0, 0, base << (spare - Int(offset.resize(base.type()))) >> spare);
}

Int unary(Op op, Int x) { return {x.builder(), x.builder().emit(op, {x})}; }
Int highestBit(Int x) { return (bitsOf(x.type()) - 1) - unary(Op::Clz, x); }

/// For a count or a position of bits, whose type need not be the operand's.
Rule measure(Int (*function)(Int)) {
  return [=](Site& s) {
    s.giveEach([&](size_t i) { return function({s.b, s.component(0, i)}).resize(s.type().component); });
  };
}

/// For an instruction that gives a low and a high part.
Rule extended(Op low, UInt (*high)(UInt x, UInt y)) {
  return [=](Site& s) {
    s.givePairs([&](size_t i) -> std::array<Value, 2> {
      const UInt x(s.b, s.component(0, i));
      const UInt y(s.b, s.component(1, i));
      return {s.b.emit(low, {x, y}), high(x, y)};
    });
  };
}

UInt asDigit(Bool condition, ir::Type type) { return select(condition, UInt(1), 0).resize(type); }

template <Op kOp>
UInt binary(UInt x, UInt y) {
  return {x.builder(), x.builder().emit(kOp, {x, y})};
}

Rule foldComponents(Op op) {
  return [=](Site& s) {
    Value result = s.b.boolean(op == Op::And);
    for (Value value : s.values(0)) result = s.b.emit(op, {result, value});
    s.give({result});
  };
}

/// An operand of a dot product as one word, if it is four bytes.
Value asPackedBytes(ir::Builder& b, const ir::Values& operand) {
  if (operand.size() == 1) return operand[0];
  if (operand.size() != 4 || operand[0]->type != ir::Type::I8) return nullptr;
  UInt word(b, b.i32(0));
  for (unsigned i = 0; i < 4; ++i) word |= UInt(b, operand[i]).resize(ir::Type::I32) << 8 * i;
  return word;
}

Int integerDot(Site& s, bool leftSigned, bool rightSigned) {
  ir::Builder& b = s.b;
  const ir::Type type = s.type().component;
  Value left = asPackedBytes(b, s.values(0));
  if (Value right = asPackedBytes(b, s.values(1)); left && right) {
    const ir::ByteSigns signs = rightSigned ? ir::kBothSigned : leftSigned ? ir::kFirstSigned : ir::kUnsignedBytes;
    return Int(b, b.emit(Op::DotBytes, ir::Type::I32, {left, right, b.i32(0)}, signs)).resize(type);
  }
  Int sum(b, b.constant(type, 0));
  for (size_t i = 0; i < s.values(0).size(); ++i) {
    sum +=
        Int(b, b.resize(type, s.component(0, i), leftSigned)) * Int(b, b.resize(type, s.component(1, i), rightSigned));
  }
  return sum;
}

Value addSaturating(Int x, Int y, bool isSigned) {
  const Int sum = x + y;
  if (!isSigned) return select(UInt(sum) < UInt(x), -1, sum);
  const Int bound = (x >> (bitsOf(x.type()) - 1)) ^ (signBitOf(x.type()) - 1);
  return select(((sum ^ x) & (sum ^ y)) < 0, bound, sum);
}

void addDotRules(Rules& rules, spv::Op plain, spv::Op saturating, bool leftSigned, bool rightSigned) {
  rules[plain] = [=](Site& s) { s.give({integerDot(s, leftSigned, rightSigned)}); };
  rules[saturating] = [=](Site& s) {
    s.give({addSaturating(integerDot(s, leftSigned, rightSigned), {s.b, s.scalar(2)}, leftSigned)});
  };
}

void addArithmetic(Rules& rules) {
  rules[OpSNegate] = each([](Int x) { return -x; });
  rules[OpIAdd] = each(Op::Add);
  rules[OpISub] = each(Op::Sub);
  rules[OpIMul] = each(Op::Mul);
  // Vulkan leaves a divisor of zero open. The unsigned results are those of GPUs, and the signed ones are lavapipe's.
  rules[OpUDiv] = each([](UInt x, UInt y) { return select(y == 0, -1, x / y); });
  rules[OpSDiv] = each([](Int x, Int y) { return select(y == 0, 0, x / y); });
  rules[OpUMod] = each([](UInt x, UInt y) { return select(y == 0, -1, x % y); });
  rules[OpSRem] = each([](Int x, Int y) { return select(y == 0, -1, x % y); });
  rules[OpSMod] = each([](Int x, Int y) { return select(y == 0, -1, signedModulo(x, y)); });
  rules[OpIAddCarry] = extended(Op::Add, [](UInt x, UInt y) { return asDigit(x + y < x, x.type()); });
  rules[OpISubBorrow] = extended(Op::Sub, [](UInt x, UInt y) { return asDigit(x < y, x.type()); });
  rules[OpUMulExtended] = extended(Op::Mul, binary<Op::UMulHigh>);
  rules[OpSMulExtended] = extended(Op::Mul, binary<Op::SMulHigh>);
  addDotRules(rules, OpSDot, OpSDotAccSat, true, true);
  addDotRules(rules, OpUDot, OpUDotAccSat, false, false);
  addDotRules(rules, OpSUDot, OpSUDotAccSat, true, false);
  rules[GLSLstd450SAbs] = each(Op::Abs);
  rules[GLSLstd450SSign] = each([](Int x) { return clamp(x, -1, 1); });
  rules[GLSLstd450UMin] = each(Op::UMin);
  rules[GLSLstd450UMax] = each(Op::UMax);
  rules[GLSLstd450SMin] = each(Op::SMin);
  rules[GLSLstd450SMax] = each(Op::SMax);
  rules[GLSLstd450UClamp] = each([](UInt x, UInt low, UInt high) { return clamp(x, low, high); });
  rules[GLSLstd450SClamp] = each([](Int x, Int low, Int high) { return clamp(x, low, high); });
}

void addBits(Rules& rules) {
  rules[OpNot] = each([](UInt x) { return ~x; });
  rules[OpBitwiseAnd] = each(Op::And);
  rules[OpBitwiseOr] = each(Op::Or);
  rules[OpBitwiseXor] = each(Op::Xor);
  rules[OpShiftLeftLogical] = each([](UInt x, UInt count) { return x << count.resize(x.type()); });
  rules[OpShiftRightLogical] = each([](UInt x, UInt count) { return x >> count.resize(x.type()); });
  rules[OpShiftRightArithmetic] = each([](Int x, UInt count) { return x >> Int(count.resize(x.type())); });
  rules[OpBitFieldInsert] = each(insertField);
  rules[OpBitFieldUExtract] = each(extractUnsigned);
  rules[OpBitFieldSExtract] = each(extractSigned);
  rules[OpBitReverse] = each(Op::BitReverse);
  rules[OpBitCount] = measure([](Int x) { return unary(Op::PopCount, x); });
  rules[GLSLstd450FindILsb] = measure([](Int x) { return select(x == 0, -1, unary(Op::Ctz, x)); });
  rules[GLSLstd450FindUMsb] = measure(highestBit);
  rules[GLSLstd450FindSMsb] = measure([](Int x) { return highestBit(x ^ x >> (bitsOf(x.type()) - 1)); });
}

void addLogic(Rules& rules) {
  rules[OpIEqual] = each(Op::Eq);
  rules[OpINotEqual] = each(Op::Ne);
  rules[OpULessThan] = each(Op::ULt);
  rules[OpULessThanEqual] = each(Op::ULe);
  rules[OpSLessThan] = each(Op::SLt);
  rules[OpSLessThanEqual] = each(Op::SLe);
  rules[OpUGreaterThan] = each([](UInt x, UInt y) { return x > y; });
  rules[OpUGreaterThanEqual] = each([](UInt x, UInt y) { return x >= y; });
  rules[OpSGreaterThan] = each([](Int x, Int y) { return x > y; });
  rules[OpSGreaterThanEqual] = each([](Int x, Int y) { return x >= y; });
  rules[OpLogicalNot] = each([](Bool x) { return !x; });
  rules[OpLogicalAnd] = each(Op::And);
  rules[OpLogicalOr] = each(Op::Or);
  rules[OpLogicalEqual] = each([](Bool x, Bool y) { return !(x ^ y); });
  rules[OpLogicalNotEqual] = each(Op::Xor);
  rules[OpSelect] = each(Op::Select);
  rules[OpAny] = foldComponents(Op::Or);
  rules[OpAll] = foldComponents(Op::And);
}

}  // namespace

void addIntegerRules(Rules& rules) {
  addArithmetic(rules);
  addBits(rules);
  addLogic(rules);
}

}  // namespace lanewise::frontend
