// The vector arithmetic of the rasterizer and of the search for hits is the scalar arithmetic, on every family of CPUs.
#include "target/vector.h"

#include <doctest/doctest.h>

namespace lanewise::target::LANEWISE_SIMD {
namespace {

TEST_CASE("a division of vectors is rounded as that of floats is") {
  int wrong = 0;
  for (int a = 1; a <= 40; ++a) {
    for (int b = 1; b <= 40; ++b) {
      const auto dividend = static_cast<float>(a), divisor = static_cast<float>(b);
      if ((Float(dividend) / Float(divisor)).get(0) != dividend / divisor) ++wrong;
    }
  }
  CHECK(wrong == 0);
}

}  // namespace
}  // namespace lanewise::target::LANEWISE_SIMD
