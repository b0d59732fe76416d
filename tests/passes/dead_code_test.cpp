#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("a cycle of values that no effect needs is dropped, and so is a plain load") {
  checkRewrite({removeDeadCode}, R"(
    loop ^1 (%idle = 1) {
      %x:i32 = load arg1, 4, 0, true
      %next:i32 = mul %idle, %x
      store arg2, 4, 0, 1, true
      repeat %next
    })",
               R"(
    loop ^1 {
      store arg2, 4, 0, 1, true
    })");
}

TEST_CASE("a volatile load stays though nothing uses it") {
  checkUnchanged(removeDeadCode, "%x:i32 = load arg1, 4, 0, true [volatile]");
}

}  // namespace
}  // namespace lanewise::passes
