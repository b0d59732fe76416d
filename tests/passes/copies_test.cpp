#include <fmt/core.h>

#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

/// Each lane copies two floats to shared memory as halves.
std::string copyOfPairs(unsigned destinationStride, std::string_view between = "") {
  return fmt::format(R"(
    %u:i32 = truncate arg1
    %from:i32 = add %u, lane*8
    %next:i32 = add %from, 4
    %x:f32 = load arg2, 9999, %from, true [constant]
    %y:f32 = load arg2, 9999, %next, true [constant]
    {1}
    %to:i32 = add %u, lane*{0}
    %after:i32 = add %to, 2
    %a:f16 = fconvert %x
    %b:f16 = fconvert %y
    store arg0, 256, %to, %a, true [local]
    store arg0, 256, %after, %b, true [local])",
                     destinationStride, between);
}

ir::Function deal(const ir::Function& function) { return dealCopies(addMasks(function)); }

TEST_CASE("the lanes of a copy of pairs move neighbouring elements") {
  checkRewrite({deal, simplify, removeDeadCode}, copyOfPairs(4), R"(
    %u:i32 = truncate arg1
    %from:i32 = add %u, lane*8
    %to:i32 = add %u, lane*4
    %first:i32 = shuffle %from, 0
    %low:i32 = add %first, lane*4
    %x:f32 = load arg2, 9999, %low, true [constant]
    %a:f16 = fconvert %x
    %middle:i32 = shuffle %from, 4
    %high:i32 = add %middle, lane*4
    %y:f32 = load arg2, 9999, %high, true [constant]
    %b:f16 = fconvert %y
    %start:i32 = shuffle %to, 0
    %left:i32 = add %start, lane*2
    store arg0, 256, %left, %a, true [local]
    %half:i32 = shuffle %to, 4
    %right:i32 = add %half, lane*2
    store arg0, 256, %right, %b, true [local])");
}

TEST_CASE("a copy stays if its lanes overlap or leave gaps, or if a store may change its source") {
  checkUnchanged(deal, copyOfPairs(2));
  checkUnchanged(deal, copyOfPairs(8));
  checkUnchanged(deal, copyOfPairs(4, "store arg3, 4, 0, 1, true"));
}

}  // namespace
}  // namespace lanewise::passes
