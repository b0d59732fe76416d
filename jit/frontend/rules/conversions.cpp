// Conversions between numbers, bit casts, and packing into words.
#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/rules/rule.h"
#include "jit/ir/bfloat.h"
#include "jit/ir/math.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Float;
using ir::Op;
using ir::Type;
using ir::UInt;
using ir::Value;
using ir::Values;

/// A component of the operand, with a bfloat16 widened.
Value numberAt(Site& s, size_t i) {
  return s.operand(0).type->isBFloat ? ir::fromBFloat({s.b, s.component(0, i)}).value() : s.component(0, i);
}

Rule convert(Op op) {
  return [=](Site& s) {
    s.giveEach([&](size_t i) {
      if (s.type().isBFloat) return ir::integerToBFloat({s.b, s.component(0, i)}, op == Op::SToF).value();
      return s.b.emit(op, s.type().component, {numberAt(s, i)});
    });
  };
}

Rule resize(bool isSigned) {
  return [=](Site& s) {
    s.giveEach([&](size_t i) { return s.b.resize(s.type().component, s.component(0, i), isSigned); });
  };
}

void convertFloat(Site& s) {
  // spv::FPRoundingMode and ir::Rounding have the same order.
  const uint32_t mode = s.context.module.decoration(s.instruction.result, spv::Decoration::FPRoundingMode).value_or(0);
  require(mode <= static_cast<uint32_t>(ir::Rounding::Down), "its rounding mode is unknown");
  const auto rounding = static_cast<ir::Rounding>(mode);
  s.giveEach([&](size_t i) {
    const Float x(s.b, numberAt(s, i));
    return s.type().isBFloat ? toBFloat(x, rounding).value() : narrow(x, s.type().component, rounding).value();
  });
}

/// A result that is denormal as a half becomes zero.
Float quantize(Float x) {
  const Float rounded = x.resize(Type::F16).resize(x.type());
  return select(abs(rounded) < 0x1p-14, rounded * 0.0, rounded);
}

/// The same bits in scalars of another type, with the first component in the lowest bits.
Values regroup(ir::Builder& b, const Values& values, Type type) {
  require(!values.empty() && bitsOf(type) >= 8 && bitsOf(values[0]->type) >= 8, "it needs numbers or vectors of them");
  const unsigned from = bitsOf(values[0]->type);
  const unsigned to = bitsOf(type);
  const auto bitsAt = [&](size_t bit) { return UInt(b, b.bitcast(ir::integerType(from), values.at(bit / from))); };
  Values result;
  for (size_t start = 0; start < values.size() * from; start += to) {
    UInt word = (bitsAt(start) >> start % from).resize(ir::integerType(to));
    for (unsigned shift = from; shift < to; shift += from) word |= bitsAt(start + shift).resize(word.type()) << shift;
    result.push_back(b.bitcast(type, word));
  }
  return result;
}

Values numbersOf(Site& s) {
  const DataType& type = *s.operand(0).type;
  if (type.isPhysicalPointer()) return {addressOf(s.b, s.values(0))};
  require(type.kind <= DataType::Vector, "its operand is not a number, a vector or a physical pointer");
  return s.values(0);
}

void givePointer(Site& s, Value address) {
  require(s.type().isPhysicalPointer(), "only a physical pointer can be made from a number");
  s.give(pointerAt(s.b, address));
}

void bitcast(Site& s) {
  // A cast between pointers keeps the base and the offset apart.
  if (s.type().isPhysicalPointer() && s.operand(0).type->isPhysicalPointer()) return s.give(s.values(0));
  if (s.type().kind == DataType::Pointer) return givePointer(s, regroup(s.b, numbersOf(s), Type::I64)[0]);
  s.give(regroup(s.b, numbersOf(s), s.type().component));
}

/// Fields of a word that stand for [0, 1], or for [-1, 1].
void addNormalizedRules(Rules& rules, GLSLstd450 pack, GLSLstd450 unpack, unsigned bits, bool isSigned) {
  const double scale = (1 << (isSigned ? bits - 1 : bits)) - 1;
  const double least = isSigned ? -1 : 0;
  const uint32_t mask = (1U << bits) - 1;
  rules[pack] = [=](Site& s) {
    UInt word(s.b, s.b.i32(0));
    for (unsigned i = 0; i < 32 / bits; ++i) {
      const Float x(s.b, s.component(0, i));
      const Float number = isSigned ? select(isNan(x), 0.0, x) : x;  // Otherwise the clamp makes a NaN 0.
      word |= (UInt(roundToInt(clamp(number, least, 1.0) * scale)) & mask) << i * bits;
    }
    s.give({word});
  };
  rules[unpack] = [=](Site& s) {
    const UInt word(s.b, s.scalar(0));
    s.giveEach([&](size_t i) {
      if (!isSigned) return toFloat(word >> i * bits & mask) / scale;
      return max(toFloat(ir::Int(word) << (32 - (i + 1) * bits) >> (32 - bits)) / scale, least);
    });
  };
}

void packHalves(Site& s) {
  Values halves;
  for (const Float x : s.floats(0)) halves.push_back(x.resize(Type::F16));
  s.give(regroup(s.b, halves, Type::I32));
}

void unpackHalves(Site& s) {
  const Values halves = regroup(s.b, s.values(0), Type::F16);
  s.giveEach([&](size_t i) { return Float(s.b, halves.at(i)).resize(Type::F32); });
}

}  // namespace

void addConversionRules(Rules& rules) {
  rules[OpConvertFToS] = convert(Op::FToS);
  rules[OpConvertFToU] = convert(Op::FToU);
  rules[OpConvertSToF] = convert(Op::SToF);
  rules[OpConvertUToF] = convert(Op::UToF);
  rules[OpSConvert] = resize(true);
  rules[OpUConvert] = resize(false);
  rules[OpFConvert] = convertFloat;
  rules[OpQuantizeToF16] = each(quantize);
  rules[OpBitcast] = rules[GLSLstd450PackDouble2x32] = rules[GLSLstd450UnpackDouble2x32] = bitcast;
  rules[OpConvertPtrToU] = [](Site& s) { s.give({s.b.resize(s.type().component, numbersOf(s).at(0))}); };
  rules[OpConvertUToPtr] = [](Site& s) { givePointer(s, s.b.resize(Type::I64, s.scalar(0))); };
  rules[GLSLstd450PackHalf2x16] = packHalves;
  rules[GLSLstd450UnpackHalf2x16] = unpackHalves;
  addNormalizedRules(rules, GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, 8, false);
  addNormalizedRules(rules, GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, 8, true);
  addNormalizedRules(rules, GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, 16, false);
  addNormalizedRules(rules, GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, 16, true);
}

}  // namespace lanewise::frontend
