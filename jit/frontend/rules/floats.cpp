// Float arithmetic, comparisons, and the functions of GLSL.std.450 that take one component at a time.
#include <algorithm>
#include <numbers>

#include "jit/frontend/memory/pointers.h"
#include "jit/frontend/rules/rule.h"
#include "jit/ir/math.h"

namespace lanewise::frontend {
namespace {

using enum spv::Op;
using ir::Float;
using ir::Op;
using ir::Value;

void multiply(Site& s) {
  each(Op::FMul)(s);
  if (!s.mayContract()) return;
  for (size_t i = 0; i < s.result.scalars.size(); ++i) {
    s.result.factors.push_back({s.component(0, i), s.component(1, i)});
  }
}

/// A sum or difference fuses with an operand that is a product, the left one first. That depends on nothing but the
/// two instructions, so an expression gives the same bits in every shader, as Invariant outputs need.
Rule addOrSubtract(Op op) {
  return [op](Site& s) {
    const size_t product = s.operand(0).factors.empty() ? 1 : 0;
    const auto& factors = s.operand(product).factors;
    if (factors.empty() || !s.mayContract()) return each(op)(s);
    s.giveEach([&](size_t i) {
      const Float x(s.b, factors.at(i)[0]);
      const Float y(s.b, factors.at(i)[1]);
      const Float other(s.b, s.component(1 - product, i));
      if (op == Op::FAdd) return fma(x, y, other);
      return product == 0 ? fma(x, y, -other) : fma(-x, y, other);
    });
  };
}

/// A vector over a scalar takes one division. Its error is within the 2.5 ULP that Vulkan allows an f32.
void divide(Site& s) {
  const ir::Values& divisors = s.values(1);
  const bool isShared = divisors.size() > 1 && std::ranges::count(divisors, divisors[0]) == std::ssize(divisors);
  if (!isShared || divisors[0]->type != ir::Type::F32 || divisors[0]->isConst() || !s.permits(kAllowReciprocal)) {
    return each(Op::FDiv)(s);
  }
  const ir::Divisor divisor({s.b, divisors[0]});
  s.giveEach([&](size_t i) { return Float(s.b, s.component(0, i)) / divisor; });
}

using Choice = Float (*)(Float, Float);

/// Where the sign of zero matters, -0 is less than 0. Of equal operands, `tie` combines the bits: Or gives the lesser.
Float choose(const Site& s, Choice choice, Op tie, Float x, Float y) {
  if (s.permits(kIgnoreSignOfZero)) return choice(x, y);
  return select(x == y, asFloat(ir::UInt(s.b, s.b.emit(tie, {asBits(x), asBits(y)}))), choice(x, y));
}

Rule extreme(Choice choice, Op tie) {
  return [=](Site& s) {
    s.giveEach([&](size_t i) { return choose(s, choice, tie, {s.b, s.component(0, i)}, {s.b, s.component(1, i)}); });
  };
}

Rule confine(Choice lesser, Choice greater) {
  return [=](Site& s) {
    s.giveEach([&](size_t i) {
      const Float raised = choose(s, greater, Op::And, {s.b, s.component(0, i)}, {s.b, s.component(1, i)});
      return choose(s, lesser, Op::Or, raised, {s.b, s.component(2, i)});
    });
  };
}

Float smoothStep(Float low, Float high, Float x) {
  const Float t = clamp((x - low) / (high - low), 0.0, 1.0);
  return t * t * fma(t, -2.0, 3.0);
}

/// Takes the type of a value, where a `select` between two literals would be an f32.
Float like(Float model, double value) { return {model.builder(), model.builder().real(model.type(), value)}; }

std::array<Value, 2> splitAtPoint(Float x, ir::Type) {
  return {copySign(select(isInfinite(x), 0.0, x - trunc(x)), x), trunc(x)};
}

std::array<Value, 2> splitExponent(Float x, ir::Type exponentType) {
  const ir::Decomposed parts = frexp(x);
  return {parts.significand, parts.exponent.resize(exponentType)};
}

/// An instruction with two results has a form that gives a struct, and one that stores the second through a pointer.
void addSplitRules(Rules& rules, GLSLstd450 asStruct, GLSLstd450 withPointer,
                   std::array<Value, 2> (*split)(Float, ir::Type)) {
  rules[asStruct] = [=](Site& s) {
    s.givePairs([&](size_t i) { return split({s.b, s.component(0, i)}, s.type().members.at(1).type->component); });
  };
  rules[withPointer] = [=](Site& s) {
    Object second{&s.context.pointeeOf(s.operand(1))};
    s.giveEach([&](size_t i) {
      const auto parts = split({s.b, s.component(0, i)}, second.type->component);
      second.scalars.push_back(parts[1]);
      return parts[0];
    });
    store(s.context, s.operand(1), second);
  };
}

void addArithmetic(Rules& rules) {
  rules[OpFNegate] = each(Op::FNeg);
  rules[OpFAdd] = addOrSubtract(Op::FAdd);
  rules[OpFSub] = addOrSubtract(Op::FSub);
  rules[OpFMul] = rules[OpVectorTimesScalar] = rules[OpMatrixTimesScalar] = multiply;
  rules[OpFDiv] = divide;
  // Not fused: where the quotient rounds up to a whole number, an exact product would give the wrong sign.
  rules[OpFRem] = each([](Float x, Float y) { return x - y * trunc(x / y); });
  rules[OpFMod] = each([](Float x, Float y) { return x - y * floor(x / y); });
}

void addComparisons(Rules& rules) {
  rules[OpIsNan] = each(ir::isNan);
  rules[OpIsInf] = each(ir::isInfinite);
  rules[OpFOrdEqual] = each(Op::FEq);
  rules[OpFOrdNotEqual] = each([](Float x, Float y) { return (x < y) | (x > y); });
  rules[OpFOrdLessThan] = each(Op::FLt);
  rules[OpFOrdLessThanEqual] = each(Op::FLe);
  rules[OpFOrdGreaterThan] = each([](Float x, Float y) { return x > y; });
  rules[OpFOrdGreaterThanEqual] = each([](Float x, Float y) { return x >= y; });
  rules[OpFUnordEqual] = each([](Float x, Float y) { return !((x < y) | (x > y)); });
  rules[OpFUnordNotEqual] = each(Op::FNe);
  rules[OpFUnordLessThan] = each([](Float x, Float y) { return !(x >= y); });
  rules[OpFUnordLessThanEqual] = each([](Float x, Float y) { return !(x > y); });
  rules[OpFUnordGreaterThan] = each([](Float x, Float y) { return !(x <= y); });
  rules[OpFUnordGreaterThanEqual] = each([](Float x, Float y) { return !(x < y); });
}

void addCommonFunctions(Rules& rules) {
  rules[GLSLstd450Round] = rules[GLSLstd450RoundEven] = each(Op::RoundEven);
  rules[GLSLstd450Trunc] = each(Op::RoundZero);
  rules[GLSLstd450Floor] = each(Op::Floor);
  rules[GLSLstd450Ceil] = each(Op::Ceil);
  rules[GLSLstd450Fract] = each(ir::fract);
  rules[GLSLstd450FAbs] = each(Op::FAbs);
  // A NaN's own sign differs between CPUs, so it must not reach a number.
  rules[GLSLstd450FSign] =
      each([](Float x) { return select(x > 0.0, 1.0, select(x < 0.0, -1.0, select(x == 0.0, x, 0.0))); });
  // Vulkan lets the F forms give either operand for a NaN. GPUs give the number, and shaders rely on it.
  rules[GLSLstd450FMin] = rules[GLSLstd450NMin] = extreme(ir::minNumber, Op::Or);
  rules[GLSLstd450FMax] = rules[GLSLstd450NMax] = extreme(ir::maxNumber, Op::And);
  rules[GLSLstd450FClamp] = rules[GLSLstd450NClamp] = confine(ir::minNumber, ir::maxNumber);
  rules[GLSLstd450FMix] = each(ir::mix);
  rules[GLSLstd450Step] = each([](Float edge, Float x) { return select(x < edge, 0.0, like(x, 1)); });
  rules[GLSLstd450SmoothStep] = each(smoothStep);
  rules[GLSLstd450Fma] = each(Op::Fma);
  rules[GLSLstd450Ldexp] = each(ir::ldexp);
  addSplitRules(rules, GLSLstd450ModfStruct, GLSLstd450Modf, splitAtPoint);
  addSplitRules(rules, GLSLstd450FrexpStruct, GLSLstd450Frexp, splitExponent);
}

void addElementaryFunctions(Rules& rules) {
  rules[GLSLstd450Radians] = each([](Float x) { return x * (std::numbers::pi / 180); });
  rules[GLSLstd450Degrees] = each([](Float x) { return x * (180 / std::numbers::pi); });
  rules[GLSLstd450Sin] = each(ir::sin);
  rules[GLSLstd450Cos] = each(ir::cos);
  rules[GLSLstd450Tan] = each(ir::tan);
  rules[GLSLstd450Asin] = each(ir::asin);
  rules[GLSLstd450Acos] = each(ir::acos);
  rules[GLSLstd450Atan] = each(ir::atan);
  rules[GLSLstd450Atan2] = each(ir::atan2);
  rules[GLSLstd450Sinh] = each(ir::sinh);
  rules[GLSLstd450Cosh] = each(ir::cosh);
  rules[GLSLstd450Tanh] = each(ir::tanh);
  rules[GLSLstd450Asinh] = each(ir::asinh);
  rules[GLSLstd450Acosh] = each(ir::acosh);
  rules[GLSLstd450Atanh] = each(ir::atanh);
  rules[GLSLstd450Pow] = each(ir::pow);
  rules[GLSLstd450Exp] = each(ir::exp);
  rules[GLSLstd450Exp2] = each(ir::exp2);
  rules[GLSLstd450Log] = each(ir::log);
  rules[GLSLstd450Log2] = each(ir::log2);
  rules[GLSLstd450Sqrt] = each(Op::Sqrt);
  rules[GLSLstd450InverseSqrt] = each(ir::inverseSqrt);
}

}  // namespace

void addFloatRules(Rules& rules) {
  addArithmetic(rules);
  addComparisons(rules);
  addCommonFunctions(rules);
  addElementaryFunctions(rules);
}

}  // namespace lanewise::frontend
