#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("a variable that a loop sets becomes a parameter and a result") {
  checkRewrite({promote}, R"(
    %v:i64 = variable #1
    loop ^1 {
      %old:i64 = get %v, 0
      %new:i64 = add %old, arg1
      set %v, 0, %new
      %done:bool = ult arg2, %new
      if ^2 %done {
        exit ^1
      }
    }
    %last:i64 = get %v, 0
    store arg3, 8, 0, %last, true)",
               R"(
    %last:i64 = loop ^1 (%old = 0:i64) {
      %new:i64 = add %old, arg1
      %done:bool = ult arg2, %new
      if ^2 %done {
        exit ^1 %new
      }
      repeat %new
    }
    store arg3, 8, 0, %last, true)");
}

TEST_CASE("a small array with a run-time index becomes a choice among its elements") {
  checkRewrite({promote}, R"(
    %i:i32 = truncate arg1
    %v:f32 = variable #2
    set %v, 1, 2.5
    %x:f32 = get %v, %i
    store arg2, 4, 0, %x, true)",
               R"(
    %i:i32 = truncate arg1
    %clamped:i32 = umin %i, 1
    %second:bool = eq %clamped, 1
    %x:f32 = select %second, 2.5, 0.0
    store arg2, 4, 0, %x, true)");
}

TEST_CASE("a large array that is set at a run-time index stays a variable") {
  checkUnchanged(promote, R"(
    %i:i32 = truncate arg1
    %v:f32 = variable #10
    set %v, %i, 2.5
    %x:f32 = get %v, 3
    store arg2, 4, 0, %x, true)");
}

TEST_CASE("a table of constants that is only sometimes changed stays a variable") {
  checkUnchanged(promote, R"(
    %i:i32 = truncate arg1
    %v:f32 = variable #10
    set %v, 1, 1.5
    %odd:bool = eq %i, 1
    if ^1 %odd {
      set %v, 2, 2.5
    }
    %x:f32 = get %v, %i
    store arg2, 4, 0, %x, true)");
}

}  // namespace
}  // namespace lanewise::passes
