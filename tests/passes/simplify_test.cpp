#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("a decided branch and a scope that only ends are dissolved") {
  checkRewrite({simplify}, R"(
    %r:i32 = scope ^1 {
      if ^2 false {
        store arg1, 4, 0, 1, true
      }
      exit ^1 7
    }
    store arg1, 4, 0, %r, true)",
               "store arg1, 4, 0, 7, true");
}

TEST_CASE("cheap pure arms become a select") {
  checkRewrite({simplify}, R"(
    %c:bool = eq arg1, arg2
    %r:i64 = if ^1 %c {
      %x:i64 = add arg1, arg3
      exit ^1 %x
    } else {
      exit ^1 arg2
    }
    store arg4, 8, 0, %r, true)",
               R"(
    %c:bool = eq arg1, arg2
    %x:i64 = add arg1, arg3
    %r:i64 = select %c, %x, arg2
    store arg4, 8, 0, %r, true)");
}

TEST_CASE("an arm with an effect stays a branch") {
  checkUnchanged(simplify, R"(
    %c:bool = eq arg1, arg2
    if ^1 %c {
      store arg3, 4, 0, 1, true
    })");
}

TEST_CASE("a parameter that never changes is replaced by its first value") {
  checkRewrite({simplify, removeDeadCode}, R"(
    loop ^1 (%p = arg1) {
      store %p, 4, 0, 1, true
      repeat %p
    })",
               R"(
    loop ^1 {
      store arg1, 4, 0, 1, true
    })");
}

TEST_CASE("a counter is carried without its lane, and is known to be a multiple of its step") {
  checkRewrite({simplify, removeDeadCode}, R"(
    loop ^1 (%i = lane) {
      %done:bool = ule 4096, %i
      if ^2 %done {
        exit ^1
      }
      %low:i32 = and %i, 63
      store arg1, 4, %low, %i, true
      %next:i32 = add %i, 64
      repeat %next
    })",
               R"(
    loop ^1 (%j = 0) {
      %i:i32 = add %j, lane
      %done:bool = ule 4096, %j
      if ^2 %done {
        exit ^1
      }
      store arg1, 4, lane, %i, true
      %next:i32 = add %j, 64
      repeat %next
    })");
}

}  // namespace
}  // namespace lanewise::passes
