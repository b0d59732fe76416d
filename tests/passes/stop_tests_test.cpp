#include "jit/abi/host_calls.h"
#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("a loop counts its iterations, and asks the host on every 1,024th whether to return") {
  const std::string mustStop = std::to_string(static_cast<int>(abi::HostCall::MustStop)) + ":i64";
  checkRewrite({addStopTests, tidy}, R"(
    loop ^1 {
      store arg1, 4, 0, 1, true
    })",
               R"(
    loop ^1 (%before = 1024) {
      store arg1, 4, 0, 1, true
      %left:i32 = sub %before, 1
      %due:bool = eq %left, 0
      %next:i32 = if ^2 %due {
        %answer:i64 = call )" +
                   mustStop + R"(
        %stops:bool = ne %answer, 0:i64
        if ^3 %stops {
          exit ^0
        }
        exit ^2 1024
      } else {
        exit ^2 %left
      }
      repeat %next
    })");
}

TEST_CASE("a loop with a slow call asks in every iteration") {
  const std::string slow = "%ignored:i64 = call arg1 #" + std::to_string(abi::kSlowCall);
  const std::string mustStop = std::to_string(static_cast<int>(abi::HostCall::MustStop)) + ":i64";
  checkRewrite({addStopTests, tidy}, "loop ^1 {\n" + slow + "\n}",
               "loop ^1 {\n" + slow + "\n%answer:i64 = call " + mustStop + R"(
      %stops:bool = ne %answer, 0:i64
      if ^2 %stops {
        exit ^0
      }
    })");
}

TEST_CASE("code with no loop is never stopped") {
  const char* const text = "store arg1, 4, 0, 1, true";
  checkRewrite({addStopTests, tidy}, text, text);
}

}  // namespace
}  // namespace lanewise::passes
