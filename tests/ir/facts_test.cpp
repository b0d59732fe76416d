// What the builder may assume about memory, and what is known about floats.
#include <doctest/doctest.h>

#include <cmath>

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

TEST_CASE("a float has an upper bound only if it cannot be NaN") {
  const auto boundOf = [](const std::string& code) {
    const Function function = parse("%x:f32 = load arg1, 4, 0, true\n" + code + "\nstore arg1, 4, 0, %y, true");
    const Region& body = function.root()->nest->body;
    return upperBoundOf(body[body.size() - 2]->args[kStored]);
  };
  CHECK(boundOf("%y:f32 = fmin %x, 2.0") == 2);
  CHECK(boundOf("%y:f32 = fmin 2.0, %x") == HUGE_VAL);
  CHECK(boundOf("%y:f32 = fmax %x, 2.0") == HUGE_VAL);
  CHECK(boundOf("%m:f32 = fmin %x, 1.0\n%y:f32 = fmul %m, 255.0") == 255);
  CHECK(boundOf("%m:f32 = fmin %x, 1.0\n%y:f32 = fmul %m, -255.0") == HUGE_VAL);
  CHECK(boundOf("%m:f32 = fmin %x, 1.0\n%y:f32 = fmul %m, 0.0") == HUGE_VAL);
}

}  // namespace
}  // namespace lanewise::ir
