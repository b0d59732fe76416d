// The quick compiler at the limits of what branches and immediates reach.
#include <doctest/doctest.h>

#include <algorithm>
#include <numeric>

#include "tests/compiler/quick_code.h"

namespace lanewise::test {
namespace {

using namespace ir;

TEST_CASE("quick code of megabytes, with a large frame and thousands of constants, reaches all of them") {
  if (!quick::supports(target::host())) return;
  constexpr uint32_t kSteps = 14000, kKept = 600, kWords = 61;
  const auto constantOf = [](uint32_t step) { return step * 2654435761U; };
  // Some offsets are past the table, which takes the code that is out of line.
  const quick::Code code = compileQuickly([&](Builder& b) {
    const Memory table{b.argument(1), b.i32(4 * kWords)};
    b.forRange(b.i32(0), UInt(b, b.argument(4)).resize(Type::I32).value(), b.i32(1), [&](Value round) {
      b.ifThen((UInt(b, round) != 1).value(), [&] {
        UInt x(b, b.load(Type::I32, trusted(b, 2), laneIndex(b) * 4));
        std::vector<UInt> kept;
        for (uint32_t step = 0; step < kSteps; ++step) {
          x = (x ^ constantOf(step)) + UInt(b, b.load(Type::I32, table, (x >> 26) * 4));
          if (step < kKept) kept.push_back(x);
        }
        b.store(trusted(b, 2), laneIndex(b) * 4, x);
        b.emit(Op::Fence, Type::Void, {});
        for (const UInt& earlier : kept) x = x * 3 + earlier;
        b.store(trusted(b, 2), laneIndex(b) * 4, x + UInt(b, round));
      });
    });
  });
  CHECK(code.codeBytes > 1 << 20);
  CHECK(code.frameBytes > 1 << 17);

  std::array<uint32_t, kMaxWidth> table{}, values{};
  std::ranges::generate_n(table.begin(), kWords, [&, step = kSteps]() mutable { return constantOf(step++); });
  std::iota(values.begin(), values.end(), 0);
  std::array<uint32_t, kMaxWidth> expected = values;
  for (uint32_t& x : expected) {
    for (const uint32_t round : {0, 2}) {
      std::vector<uint32_t> all;
      for (uint32_t step = 0; step < kSteps; ++step) all.push_back(x = (x ^ constantOf(step)) + table[x >> 26]);
      for (uint32_t step = 0; step < kKept; ++step) x = x * 3 + all[step];
      x += round;
    }
  }
  table.back() = 1;
  std::vector<FrameLine> frame = frameFor(code);
  code.entry(nullptr, table.data(), reinterpret_cast<uint64_t>(values.data()), 0, 3, 0, frame[0].bytes.data());
  CHECK(values == expected);
}

}  // namespace
}  // namespace lanewise::test
