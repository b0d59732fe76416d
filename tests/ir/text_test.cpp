#include "jit/ir/text.h"

#include <doctest/doctest.h>

#include "jit/ir/error.h"
#include "jit/ir/verify.h"

namespace lanewise::ir {
namespace {

TEST_CASE("printed IR reads back as itself") {
  const std::string text = R"(%0:i32 = loop ^1 (%1 = 0) {
  %2:bool = ule 10, %1
  if ^2 %2 {
    exit ^1 %1
  } else {
    store arg1, 64, lane*4, 1.5:f64, <true false> [local trusted volatile]
  }
  %3:i32 = add %1, 1
  repeat %3
}
%4:i32 = atomic arg2, 4, 0, %0, 0, true [global umax]
%5:i32 = load arg2, 4, 0, true [global volatile acquire thread]
fence [release]
fence
)";
  CHECK(print(parse(text, 8)) == text);
}

TEST_CASE("a mistake in the text names its line and its cause") {
  CHECK_THROWS_WITH_AS(parse("\n%a:i32 = add %b, 1"), "line 2 of the IR: %b is not defined", InputError);
  CHECK_THROWS_WITH_AS(parse("%a:i32 = add 1, 1.0"), doctest::Contains("add cannot give i32 from i32 f32"), InputError);
}

TEST_CASE("the verifier refuses a value that is used outside its region") {
  const Function function = parse("scope ^1 {\n%a:i32 = truncate arg1\n}\nstore arg2, 4, 0, %a, true");
  CHECK_THROWS_WITH_AS(verify(function), doctest::Contains("store uses a value that is not visible"), InternalError);
}

}  // namespace
}  // namespace lanewise::ir
