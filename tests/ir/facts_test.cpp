// What the builder may assume about memory, and what is known about floats.
#include <doctest/doctest.h>

#include <cmath>
#include <random>

#include "jit/ir/builder.h"
#include "jit/ir/evaluate.h"
#include "jit/ir/float_bounds.h"
#include "jit/ir/text.h"

namespace lanewise::ir {
namespace {

TEST_CASE("a load is done again after an acquire in any space, but not after a relaxed access") {
  const auto loadsAround = [](const std::string& between) {
    const std::string load = "%x:i32 = load arg1, 4, 0, true\n";
    const Function function = parse(load + between + "\n" + load);
    unsigned count = 0;
    forEachInst(function.root(), [&](const Inst* inst) { count += inst->op == Op::Load && inst->imm == 0 ? 1 : 0; });
    return count;
  };
  CHECK(loadsAround("%f:i32 = load arg2, 4, 0, true [volatile relaxed]") == 1);
  CHECK(loadsAround("%f:i32 = load arg2, 4, 0, true [volatile acquire]") == 2);
  CHECK(loadsAround("%f:i32 = atomic arg2, 4, 0, 1, 0, true [local add relaxed]") == 1);
  CHECK(loadsAround("%f:i32 = atomic arg2, 4, 0, 1, 0, true [local add acquire]") == 2);
}

/// Of %y. The float %x and the integer %i are unknown, and %unit lies from 0 to 1.
std::optional<FloatBounds> boundsAfter(const std::string& code) {
  const Function function = parse(
      "%x:f32 = load arg1, 4, 0, true\n%i:i32 = load arg2, 4, 0, true\n%p:f32 = fmax %x, 0.0\n%unit:f32 = fmin %p, "
      "1.0\n" +
      code + "\nstore arg1, 4, 0, %y, true");
  const Region& body = function.root()->nest->body;
  return boundsOf(body[body.size() - 2]->args[kStored]);
}

TEST_CASE("a float has bounds only if it cannot be NaN") {
  const std::pair<const char*, std::optional<FloatBounds>> rows[] = {
      {"%y:f32 = fmin %x, 2.0", {{-HUGE_VAL, 2}}},
      {"%y:f32 = fmax %x, 2.0", {{2, HUGE_VAL}}},
      {"%y:f32 = fmin 2.0, %x", {}},
      {"%y:f32 = fmul %p, -255.0", {{-HUGE_VAL, 0}}},
      {"%y:f32 = fmul %p, %unit", {}},
      {"%y:f32 = fsub %p, %p", {}},
      {"%y:f32 = fma %unit, -3.0, 1.0", {{-2, 1}}},
      {"%s:f32 = fsub %unit, 0.25\n%y:f32 = fabs %s", {{0, 0.75}}},
      {"%s:f32 = fsub %unit, 0.25\n%y:f32 = sqrt %s", {}},
      {"%s:f32 = fsub %unit, 0.25\n%q:f32 = fmax %x, 1.0\n%y:f32 = fmul %s, %q", {}},  // Zero lies between the bounds.
      {"%y:f32 = stof %i", {{-0x1p31, 0x1p31}}},
      {"%l:i64 = sext %i\n%y:f32 = stof %l", {{-0x1p63, 0x1p63}}},
      {"%m:f32 = fmul %unit, 70000.0\n%h:f16 = fconvert %m\n%y:f32 = fconvert %h", {{0, HUGE_VAL}}},
      {"%y:f32 = utof %i", {{0, 0x1p32}}},
      {"%b:i32 = pickbytes %i #65521\n%y:f32 = stof %b", {{0, 255}}},
  };
  for (const auto& [code, bounds] : rows) {
    INFO(std::string(code));
    CHECK(boundsAfter(code) == bounds);
  }
}

TEST_CASE("random arithmetic on floats keeps within its bounds") {
  constexpr Op kOps[] = {Op::FAdd, Op::FSub, Op::FMul,  Op::Fma,  Op::FMin,      Op::FMax,     Op::FNeg,
                         Op::FAbs, Op::Sqrt, Op::Floor, Op::Ceil, Op::RoundZero, Op::RoundEven};
  constexpr double kNumbers[] = {0, -0.0, 1, -1, 0.3, -2.5, 255, 0x1p-149, 3e38, -3e38, HUGE_VAL, -HUGE_VAL, NAN};
  std::mt19937 random(1);
  const auto number = [&] { return encodeFloat(Type::F32, kNumbers[random() % std::size(kNumbers)]); };
  unsigned bounded = 0;
  for (int round = 0; round < 20000; ++round) {
    Function function;
    Builder b(function);
    std::vector<std::pair<Value, uint64_t>> pool{{b.bitcast(Type::F32, b.resize(Type::I32, b.argument(0))), number()}};
    for (int step = 0; step < 6; ++step) {
      const Op op = step < 2 ? kOps[4 + random() % 2] : kOps[random() % std::size(kOps)];
      Values operands;
      std::array<uint64_t, 3> bits{};
      for (size_t i = 0; i < (op == Op::Fma ? 3U : op >= Op::FNeg ? 1U : 2U); ++i) {
        bits[i] = number();
        operands.push_back(b.constant(Type::F32, bits[i]));
        if (i == 0 || random() % 2 == 0)
          std::tie(operands[i], bits[i]) = pool[pool.size() - 1 - random() % 2 % pool.size()];
      }
      const auto [value, result] =
          pool.emplace_back(b.emit(op, Type::F32, operands), evaluate(op, Type::F32, Type::F32, bits));
      const std::optional<FloatBounds> bounds = boundsOf(value);
      if (!bounds) continue;
      bounded += value->isConst() ? 0 : 1;
      REQUIRE((bounds->low <= decodeFloat(Type::F32, result) && decodeFloat(Type::F32, result) <= bounds->high));
    }
  }
  CHECK(bounded > 10000);
}

}  // namespace
}  // namespace lanewise::ir
