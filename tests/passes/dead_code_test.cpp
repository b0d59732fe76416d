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

const std::string kBound = "%n:i32 = load arg1, 4, 0, true [volatile]\n";

/// A loop that nothing uses. It leaves when the condition holds, and otherwise adds the step to %i.
std::string idleLoop(const std::string& condition, const std::string& step) {
  return kBound + "loop ^1 (%i = 0) {\n %done:bool = " + condition + "\n if ^2 %done {\n exit ^1\n }\n" +
         "%next:i32 = add %i, " + step + "\n repeat %next\n }";
}

TEST_CASE("a loop that nothing uses is dropped if its counter is sure to reach its bound") {
  for (const auto& [condition, step] : {std::pair("ule %n, %i", "1"),
                                        {"sle %n, %i", "3"},
                                        {"eq %i, %n", "-1"},
                                        {"sle %i, %n", "-1"},
                                        {"ult 100000, %i", "64"},
                                        {"slt %i, -100000", "-2"}}) {
    INFO(idleLoop(condition, step));
    checkRewrite({removeDeadCode}, idleLoop(condition, step), kBound);
  }
}

TEST_CASE("a loop that may never end stays, though nothing uses it") {
  for (const auto& [condition, step] : {std::pair("ult %n, %i", "1"),
                                        {"slt %n, %i", "1"},
                                        {"slt %i, %n", "-1"},
                                        {"eq %i, %n", "2"},
                                        {"ule %n, %i", "4"},
                                        {"eq %i, 7", "%n"},
                                        {"ule -3, %i", "4"}}) {
    INFO(idleLoop(condition, step));
    checkUnchanged(removeDeadCode, idleLoop(condition, step));
  }
}

}  // namespace
}  // namespace lanewise::passes
