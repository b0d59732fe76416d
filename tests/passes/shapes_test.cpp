#include "jit/passes/shapes.h"

#include <doctest/doctest.h>

#include "jit/ir/text.h"

namespace lanewise::passes {
namespace {

/// The shape of %r at 16 lanes, as its run and then its offsets. %u is uniform and %x is varying.
std::string shapeOf(const std::string& code) {
  const ir::Function function = ir::parse(
      "%u:i32 = truncate arg1\n%x:i32 = load arg2, 64, lane*4, true\n" + code + "\nstore arg3, 4, 0, %r, true", 16);
  const Shapes shapes(function);
  const ir::Region& body = function.root()->nest->body;
  const Shape& shape = shapes[body[body.size() - 2]->args[ir::kStored]];
  if (shape.run == 1) return "varying";
  std::string text = (shape.guessed ? "guessed " : "") + std::to_string(shape.run) + ":";
  for (unsigned lane = 0; shape.offsets && lane < shape.run; ++lane) text += " " + std::to_string(shape.offset(lane));
  return text;
}

constexpr const char* kContiguous = "16: 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15";

TEST_CASE("sums and products with constants keep offsets") {
  CHECK(shapeOf("%r:i32 = mul %u, %u") == "16:");
  CHECK(shapeOf("%r:i32 = add %u, lane") == kContiguous);
  CHECK(shapeOf("%i:i32 = add %u, <0 1>\n%r:i32 = shl %i, 2") == "16: 0 4 0 4 0 4 0 4 0 4 0 4 0 4 0 4");
  CHECK(shapeOf("%r:i32 = mul %u, lane") == "varying");
  CHECK(shapeOf("%r:i32 = add %x, lane") == "varying");
}

TEST_CASE("a row times an unknown pitch plus a column is contiguous within each row") {
  CHECK(shapeOf("%y:i32 = lshr lane, 2\n%row:i32 = mul %y, %u\n%r:i32 = add %row, <0 1 2 3>") == "4: 0 1 2 3");
}

TEST_CASE("a shift keeps a shape only where no carry is possible") {
  CHECK(shapeOf("%first:i32 = mul %u, 16\n%i:i32 = add %first, lane\n%r:i32 = lshr %i, 4") == "16:");
  CHECK(shapeOf("%i:i32 = add %u, lane\n%r:i32 = lshr %i, 4") == "guessed 16:");
}

TEST_CASE("a byte address that becomes an index is guessed to be contiguous, and known to be as an address again") {
  const std::string index =
      "%v:i32 = truncate arg4\n%a:i32 = add %u, lane*4\n%b:i32 = add %a, %v\n%i:i32 = lshr %b, 2\n";
  CHECK(shapeOf(index + "%r:i32 = add %i, 1") == std::string("guessed ") + kContiguous);
  CHECK(shapeOf(index + "%r:i32 = mul %i, 4") == "16: 0 4 8 12 16 20 24 28 32 36 40 44 48 52 56 60");
}

TEST_CASE("a clamped index is only guessed to be contiguous") {
  CHECK(shapeOf("%i:i32 = add %u, lane\n%r:i32 = smax %i, 0") == std::string("guessed ") + kContiguous);
}

TEST_CASE("what is selected by a comparison with a multiple of eight is equal in runs of eight lanes") {
  const auto against = [](const std::string& factor) {
    return shapeOf("%n:i32 = mul %u, " + factor + "\n%c:bool = ult lane, %n\n%r:i32 = select %c, %u, 5");
  };
  CHECK(against("8") == "8:");
  CHECK(against("3") == "varying");
}

TEST_CASE("a counter keeps its shape around a loop, but not out of a divergent one") {
  const auto leavingAt = [](const std::string& bound) {
    return shapeOf("%r:i32 = loop ^1 (%k = 0, %i = lane) {\n%done:bool = ult " + bound +
                   ", %k\nif ^2 %done {\nexit ^1 %i\n}\n%l:i32 = add %k, 1\n%j:i32 = add %i, 64\nrepeat %l, %j\n}");
  };
  CHECK(leavingAt("%u") == kContiguous);
  CHECK(leavingAt("%x") == "varying");
}

TEST_CASE("uniform values are varying after a divergent join, and so is an atomic's result") {
  CHECK(shapeOf("%c:bool = eq %x, 0\n%r:i32 = if ^1 %c {\nexit ^1 1\n} else {\nexit ^1 2\n}") == "varying");
  CHECK(shapeOf("%r:i32 = atomic arg2, 4, 0, 1, 0, true [add]") == "varying");
}

}  // namespace
}  // namespace lanewise::passes
