#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("what a loop does not change is hoisted, but a load of writable memory is not") {
  checkRewrite({hoist}, R"(
    loop ^1 {
      %scale:f32 = load arg1, 4, 0, true [constant]
      %square:f32 = fmul %scale, %scale
      %x:f32 = load arg2, 4, 0, true [global]
      %y:f32 = fmul %square, %x
      store arg2, 4, 0, %y, true
    })",
               R"(
    %scale:f32 = load arg1, 4, 0, true [constant]
    %square:f32 = fmul %scale, %scale
    loop ^1 {
      %x:f32 = load arg2, 4, 0, true [global]
      %y:f32 = fmul %square, %x
      store arg2, 4, 0, %y, true
    })");
}

TEST_CASE("vector work is not hoisted out of a branch that may never be taken") {
  checkUnchanged(hoist, R"(
    %x:f32 = load arg1, 64, lane*4, true
    loop ^1 (%c = false) {
      if ^2 %c {
        %root:f32 = sqrt %x
        store arg1, 64, lane*4, %root, true
      }
      repeat true
    })");
}

}  // namespace
}  // namespace lanewise::passes
