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

TEST_CASE("a loop that may go on after its count is up is not unrolled") {
  checkUnchanged(unroll, R"(
    loop ^1 (%i = 0) {
      scope ^2 {
        %done:bool = ule 2, %i
        if ^3 %done {
          %more:i32 = load arg1, 64, %i, true
          %again:bool = ne %more, 0
          if ^4 %again {
            exit ^2
          }
          exit ^1
        }
      }
      %next:i32 = add %i, 1
      repeat %next
    })");
}

/// From x - 1 to x + `last`, where x differs between lanes and is at most `mask`.
std::string around(const std::string& mask, const std::string& last) {
  return R"(
    %any:i32 = load arg1, 64, lane*4, true
    %x:i32 = and %any, )" +
         mask + R"(
    %first:i32 = add %x, -1
    %last:i32 = add %x, )" +
         last + R"(
    loop ^1 (%i = %first) {
      %done:bool = slt %last, %i
      if ^2 %done {
        exit ^1
      }
      store arg2, 64, lane*4, %i, true
      %next:i32 = add %i, 1
      repeat %next
    })";
}

TEST_CASE("a loop around a varying value is unrolled, unless its bound may wrap") {
  checkRewrite({unroll, simplify, simplify, removeDeadCode}, around("255", "1"), R"(
    %any:i32 = load arg1, 64, lane*4, true
    %x:i32 = and %any, 255
    %first:i32 = add %x, -1
    %last:i32 = add %x, 1
    store arg2, 64, lane*4, %first, true
    store arg2, 64, lane*4, %x, true
    store arg2, 64, lane*4, %last, true)");
  checkUnchanged(unroll, around("2147483647", "1"));
}

TEST_CASE("a longer loop around a varying value gets a uniform counter") {
  checkRewrite({unroll, removeDeadCode}, around("255", "50"), R"(
    %any:i32 = load arg1, 64, lane*4, true
    %x:i32 = and %any, 255
    %first:i32 = add %x, -1
    loop ^1 (%i = %first, %trip = 1) {
      %done:bool = eq %trip, 53
      if ^2 %done {
        exit ^1
      }
      store arg2, 64, lane*4, %i, true
      %next:i32 = add %i, 1
      %following:i32 = add %trip, 1
      repeat %next, %following
    })");
}

}  // namespace
}  // namespace lanewise::passes
