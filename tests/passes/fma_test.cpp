#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

TEST_CASE("an fma in an inner loop is done in doubles, unless that may be a tie") {
  checkRewrite({speculateFma}, R"(
    loop ^1 {
      loop ^2 (%x = 1.0) {
        %y:f32 = fma %x, %x, 2.0
        repeat %y
      }
    })",
               R"(
    loop ^1 {
      loop ^2 (%x = 1.0) {
        %wide:f64 = fconvert %x
        %product:f64 = fmul %wide, %wide
        %sum:f64 = fadd %product, 2.0:f64
        %rounded:f32 = fconvert %sum
        %bits:i64 = bitcast %sum
        %low:i32 = truncate %bits
        %lost:i32 = shl %low, 3
        %isMidpoint:bool = eq %lost, -2147483648
        %size:f32 = fabs %rounded
        %sizeBits:i32 = bitcast %size
        %biased:i32 = add %sizeBits, 2147483647
        %isSmall:bool = slt %biased, -2139095040
        %doubtful:bool = or %isMidpoint, %isSmall
        %any:bool = any %doubtful
        %y:f32 = if ^3 %any {
          %exact:f32 = fma %x, %x, 2.0
          exit ^3 %exact
        } else {
          exit ^3 %rounded
        }
        repeat %y
      }
    })");
}

TEST_CASE("an fma outside inner loops stays") {
  checkUnchanged(speculateFma, R"(
    loop ^1 (%x = 1.0) {
      %y:f32 = fma %x, %x, 2.0
      repeat %y
    })");
}

}  // namespace
}  // namespace lanewise::passes
