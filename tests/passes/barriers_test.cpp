#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

/// The loop that runs `body` for each of two batches, as %batch.
std::string forEachBatch(const std::string& body) {
  return R"(
    loop ^1 (%counter = 0) {
      %batch:i32 = umin %counter, 1
      )" +
         body + R"(
      %next:i32 = add %counter, 1
      %last:bool = eq %next, 2
      if ^2 %last {
        exit ^1
      }
      repeat %next
    })";
}

TEST_CASE("a workgroup with no barrier is one loop over its batches") {
  checkRewrite({addMasks, tidy, splitAtBarriers, tidy}, R"(
    workgroup ^1 (%batch) #2 {
      store arg1, 64, %batch, 1, true
    })",
               forEachBatch("store arg1, 64, %batch, 1, true"));
}

TEST_CASE("across a barrier, a loaded value is saved for each batch and an address is computed again") {
  checkRewrite({addMasks, tidy, splitAtBarriers, tidy}, R"(
    workgroup ^1 (%batch) #2 {
      %first:i32 = mul %batch, 32
      %offset:i32 = add %first, lane*4
      %x:f32 = load arg1, 64, %offset, true
      barrier
      store arg2, 64, %offset, %x, true
    })",
               forEachBatch(R"(
      %first:i32 = mul %batch, 32
      %offset:i32 = add %first, lane*4
      %x:f32 = load arg1, 64, %offset, true
      %record:i32 = mul %batch, 64
      %slot:i32 = add %record, lane*4
      store arg0, -1, %slot, %x, true [local trusted])") +
                   forEachBatch(R"(
      %first:i32 = mul %batch, 32
      %offset:i32 = add %first, lane*4
      %record:i32 = mul %batch, 64
      %slot:i32 = add %record, lane*4
      %x:f32 = load arg0, -1, %slot, true [local trusted]
      store arg2, 64, %offset, %x, true)"));
}

TEST_CASE("a branch around a barrier runs once for the workgroup") {
  checkRewrite({addMasks, tidy, splitAtBarriers, tidy}, R"(
    workgroup ^1 (%batch) #2 {
      %c:bool = eq arg2, arg3
      if ^2 %c {
        store arg1, 64, %batch, 1, true
        barrier
        store arg1, 64, %batch, 2, true
      }
    })",
               "%c:bool = eq arg2, arg3\n %some:bool = any %c\n if ^9 %some {" +
                   forEachBatch("store arg1, 64, %batch, 1, true") + forEachBatch("store arg1, 64, %batch, 2, true") +
                   "\n}");
}

}  // namespace
}  // namespace lanewise::passes
