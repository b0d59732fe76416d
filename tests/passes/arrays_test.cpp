#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("an array in scratch memory is zeroed, clamped, and has its lanes side by side") {
  checkRewrite({placeArrays, removeDeadCode}, R"(
    %i:i32 = truncate arg1
    %v:f32 = variable #10
    set %v, %i, 2.5
    %x:f32 = get %v, 3
    store arg2, 4, 0, %x, true)",
               R"(
    %i:i32 = truncate arg1
    clear arg0 #320
    %clamped:i32 = umin %i, 9
    %row:i32 = mul %clamped, 32
    %offset:i32 = add %row, lane*4
    store arg0, -1, %offset, 2.5, true [local trusted]
    %x:f32 = load arg0, -1, <96 100 104 108 112 116 120 124>, true [local trusted]
    store arg2, 4, 0, %x, true)");
}

}  // namespace
}  // namespace lanewise::passes
