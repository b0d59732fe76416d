#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

std::string countTo(const std::string& bound) {
  return R"(
    %n:i32 = truncate arg2
    loop ^1 (%i = 0) {
      %done:bool = ule )" +
         bound + R"(, %i
      if ^2 %done {
        exit ^1
      }
      store arg1, 64, %i, %n, true
      %next:i32 = add %i, 4
      repeat %next
    })";
}

TEST_CASE("a short constant loop is unrolled") {
  checkRewrite({unroll, simplify, simplify}, countTo("12"), R"(
    %n:i32 = truncate arg2
    store arg1, 64, 0, %n, true
    store arg1, 64, 4, %n, true
    store arg1, 64, 8, %n, true)");
}

TEST_CASE("a long loop and one of unknown length are not unrolled") {
  checkUnchanged(unroll, countTo("4000"));
  checkUnchanged(unroll, countTo("%n"));
}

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
