#include "jit/passes/accesses.h"

#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

size_t countGroups(const std::string& code) {
  const ir::Function function =
      addMasks(ir::parse("%u:i32 = truncate arg1\n%a:i32 = add %u, lane*16\n%b:i32 = add %a, 4\n" + code, 16));
  const Shapes shapes(function);
  return Accesses(function, shapes).groups().size();
}

TEST_CASE("neighbouring components are one access, unless a store that may overlap stands between them") {
  CHECK(countGroups("%x:f32 = load arg2, 999, %a, true\n%y:f32 = load arg2, 999, %b, true") == 1);
  CHECK(countGroups("store arg2, 999, %a, 1, true\nstore arg2, 999, %b, 2, true") == 1);
  CHECK(countGroups(
            "%x:f32 = load arg2, 999, %a, true\nstore arg3, 4, 0, 1, true\n%y:f32 = load arg2, 999, %b, true") == 3);
}

TEST_CASE("narrow stores join only into whole words") {
  const std::string two = "%c:i32 = add %a, 2\nstore arg2, 999, %a, 1:i16, true\nstore arg2, 999, %c, 2:i16, true";
  CHECK(countGroups(two) == 1);
  CHECK(countGroups(two + "\nstore arg2, 999, %b, 3:i16, true") == 2);
}

}  // namespace
}  // namespace lanewise::passes
