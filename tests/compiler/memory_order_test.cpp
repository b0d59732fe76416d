// Orders and scopes on their way from SPIR-V to machine code. A strongly ordered CPU would hide a lost one at run time.
#include <doctest/doctest.h>

#include "tests/compiler/listings.h"

namespace lanewise::test {
namespace {

TEST_CASE("an order and a scope reach the IR and LLVM") {
  for (const OrderRow& row : kOrderRows) {
    INFO(std::string(row.glsl));
    CHECK(has(traceOrdered(row.glsl, "shader"), row.ir));
    CHECK(has(traceOrdered(row.glsl, "llvm"), row.llvm));
  }
}

TEST_CASE("atomics on shared memory and a workgroup's barrier order nothing between threads") {
  const std::string llvm = traceOrdered("atomicAdd(s, i, DEVICE, BOTH); barrier(); b[i] = s;", "llvm");
  CHECK_FALSE(has(llvm, "atomicrmw"));
  CHECK_FALSE(has(llvm, "  fence "));
}

}  // namespace
}  // namespace lanewise::test
