#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("a uniform branch stays a branch, with no mask") {
  const char* const text = R"(
    %c:bool = eq arg1, arg2
    if ^1 %c {
      store arg3, 64, lane*4, 1, true
    })";
  checkRewrite({addMasks, tidy}, text, text);
}

TEST_CASE("both arms of a divergent branch run, each under its predicate, and the results are blended") {
  checkRewrite({addMasks, tidy}, R"(
    %x:f32 = load arg1, 64, lane*4, true
    %c:bool = flt %x, 0.0
    %r:i32 = if ^1 %c {
      store arg2, 64, lane*4, %x, true
      exit ^1 1
    } else {
      exit ^1 2
    }
    store arg3, 64, lane*4, %r, true)",
               R"(
    %x:f32 = load arg1, 64, lane*4, true
    %c:bool = flt %x, 0.0
    store arg2, 64, lane*4, %x, %c
    %r:i32 = select %c, 1, 2
    store arg3, 64, lane*4, %r, true)");
}

TEST_CASE("a costly arm is skipped when no lane takes it") {
  checkRewrite({addMasks, tidy}, R"(
    %x:i32 = load arg1, 64, lane*4, true
    %c:bool = eq %x, 0
    if ^1 %c {
      %old:i32 = atomic arg2, 64, lane*4, 1, 0, true [add]
    })",
               R"(
    %x:i32 = load arg1, 64, lane*4, true
    %c:bool = eq %x, 0
    scope ^1 {
      %some:bool = any %c
      %none:bool = xor %some, true
      if ^2 %none {
        exit ^1
      }
      %old:i32 = atomic arg2, 64, lane*4, 1, 0, %c [add]
    })");
}

TEST_CASE("a divergent loop runs until its last lane leaves, and blends only what leaves it") {
  checkRewrite({addMasks, tidy}, R"(
    %x:f32 = load arg1, 64, lane*4, true
    %n:i32 = loop ^1 (%i = 0, %v = %x) {
      %escaped:bool = flt 4.0, %v
      if ^2 %escaped {
        exit ^1 %i
      }
      %square:f32 = fmul %v, %v
      %next:i32 = add %i, 1
      repeat %next, %square
    }
    store arg2, 64, lane*4, %n, true)",
               R"(
    %x:f32 = load arg1, 64, lane*4, true
    %n:i32 = scope ^1 {
      loop ^2 (%i = 0, %v = %x, %mask = true, %kept = 0) {
        %escaped:bool = flt 4.0, %v
        %stays:bool = xor %escaped, true
        %staying:bool = and %mask, %stays
        %leaving:bool = and %mask, %escaped
        %count:i32 = select %leaving, %i, %kept
        %square:f32 = fmul %v, %v
        %next:i32 = add %i, 1
        %some:bool = any %staying
        %none:bool = xor %some, true
        if ^3 %none {
          exit ^1 %count
        }
        repeat %next, %square, %staying, %count
      }
    }
    store arg2, 64, lane*4, %n, true)");
}

}  // namespace
}  // namespace lanewise::passes
