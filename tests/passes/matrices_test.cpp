#include "jit/ir/error.h"
#include "jit/passes/matrix_places.h"
#include "tests/passes/rewrite_check.h"

namespace lanewise::passes {
namespace {

ir::Function lower(const ir::Function& function) { return lowerMatrices(function, kTestWidth); }

using Counts = std::pair<uint64_t, uint64_t>;

/// How many places of 8 x 8 words the matrices take: those that the batches share, and those of each batch.
Counts placesIn(std::string_view text) {
  constexpr uint64_t kBytes = 256;
  const ir::Function function = ir::parse(text, kTestWidth);
  const MatrixPlaces places(function);
  return {places.bytes(false) / kBytes, places.bytes(true) / kBytes};
}

TEST_CASE("a matrix is filled lane by lane, updated in its place, and read with a clamped index") {
  checkRewrite({lower, removeDeadCode}, R"(
    %i:i32 = truncate arg1
    %first:matrix = matrixset 5:matrix, 1, 7 #64
    %second:matrix = matrixset %first, 0, %i #64
    %x:i32 = matrixget %second, %i #64
    store arg2, 4, 0, %x, true)",
               R"(
    %i:i32 = truncate arg1
    loop ^1 (%trip = 0) {
      %bounded:i32 = umin %trip, 7
      %row:i32 = mul %bounded, 32
      %own:i32 = add %row, lane*4
      store arg0, -1, %own, 5, true [local trusted]
      %next:i32 = add %trip, 1
      %done:bool = eq %next, 8
      if ^2 %done {
        exit ^1
      }
      repeat %next
    }
    store arg0, -1, <32 36 40 44 48 52 56 60>, 7, true [local trusted]
    store arg0, -1, lane*4, %i, true [local trusted]
    %clamped:i32 = umin %i, 63
    %offset:i32 = mul %clamped, 4
    %x:i32 = load arg0, -1, %offset, true [local trusted]
    store arg2, 4, 0, %x, true)");
}

TEST_CASE("code without matrices is left as it is") {
  checkUnchanged(lower, R"(
    %i:i32 = truncate arg1
    %v:i32 = variable #10
    set %v, %i, 2
    %x:i32 = get %v, 3
    store arg2, 4, 0, %x, true)");
}

TEST_CASE("a sum stays in one place around a loop, and the factors of one trip in places that the batches share") {
  CHECK(placesIn(R"(
    %total:matrix = loop ^1 (%sum = 0:matrix) {
      %a:matrix = matrixload arg1, 512, 0, 32, 8, 8, 3, false
      %b:matrix = matrixload arg1, 512, 256, 32, 8, 8, 3, false
      %half:matrix = matrixproduct %a, %b, %sum, 8, 8, 8 #3
      %c:matrix = matrixload arg2, 512, 0, 32, 8, 8, 3, false
      %next:matrix = matrixproduct %c, %b, %half, 8, 8, 8 #3
      %done:bool = eq arg3, 0:i64
      if ^2 %done {
        exit ^1 %next
      }
      repeat %next
    }
    matrixstore arg2, 256, 0, 32, 8, 8, 3, false, %total)") == Counts(2, 1));
}

TEST_CASE("a product overwrites neither a factor nor an addend that is used again") {
  const std::string start = "%a:matrix = matrixload arg1, 256, 0, 32, 8, 8, 3, false\n";
  const std::string end = "\nmatrixstore arg2, 256, 0, 32, 8, 8, 3, false, %p\n";
  const std::string again = "matrixstore arg3, 256, 0, 32, 8, 8, 3, false, %a";
  const std::string ofConstants = "%p:matrix = matrixproduct 1:matrix, 1:matrix, %a, 8, 8, 8 #3";
  CHECK(placesIn(start + ofConstants + end) == Counts(1, 0));
  CHECK(placesIn(start + ofConstants + end + again) == Counts(2, 0));
  CHECK(placesIn(start + "%p:matrix = matrixproduct %a, 1:matrix, %a, 8, 8, 8 #3" + end) == Counts(2, 0));
}

TEST_CASE("an element of an array is updated where it lies, unless the result goes to another") {
  const std::string start = R"(
    %i:i32 = truncate arg1
    %v:matrix = variable #3
    %old:matrix = get %v, %i
    %new:matrix = matrixset %old, 0, 1 #64
  )";
  CHECK(placesIn(start + "set %v, %i, %new") == Counts(0, 3));
  CHECK(placesIn(start + "set %v, 2, %new") == Counts(1, 3));
}

TEST_CASE("a function with too many matrices is refused") {
  std::string text = "%m:matrix = matrixset 0:matrix, 0, 1 #64\n";
  for (int i = 1; i < 8192; ++i) text += "%m:matrix = matrixset %m, 0, 1 #64\n";
  CHECK(placesIn(text + "%x:i32 = matrixget %m, 0 #64") == Counts(1, 0));
  CHECK_THROWS_AS(placesIn(text + "%m:matrix = matrixset %m, 0, 1 #64"), ir::InputError);
}

TEST_CASE("equal loads of a matrix are one, until its memory may have been written") {
  const std::string text = ir::print(ir::parse(R"(
    %a:matrix = matrixload arg1, 256, 0, 32, 8, 8, 3, false [local]
    matrixstore arg2, 256, 0, 32, 8, 8, 3, false, %a [global]
    %b:matrix = matrixload arg1, 256, 0, 32, 8, 8, 3, false [local]
    matrixstore arg3, 256, 0, 32, 8, 8, 3, false, %b [local]
    %c:matrix = matrixload arg1, 256, 0, 32, 8, 8, 3, false [local]
    matrixstore arg4, 256, 0, 32, 8, 8, 3, false, %c [global])",
                                               kTestWidth));
  CHECK(text == R"(%0:matrix = matrixload arg1, 256, 0, 32, 8, 8, 3, false [local]
matrixstore arg2, 256, 0, 32, 8, 8, 3, false, %0 [global]
matrixstore arg3, 256, 0, 32, 8, 8, 3, false, %0 [local]
%1:matrix = matrixload arg1, 256, 0, 32, 8, 8, 3, false [local]
matrixstore arg4, 256, 0, 32, 8, 8, 3, false, %1 [global]
)");
}

}  // namespace
}  // namespace lanewise::passes
