#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <random>

#include "tests/operations/expressions.h"

namespace lanewise::test {
namespace {

/// The operands as unsigned and as signed, in a type where nothing overflows.
struct Operands {
  __int128_t x, y, z, sx, sy, sz;
  int bits;
};

struct Case {
  const char* glsl;
  __int128_t (*expected)(const Operands&);
};
#define CASE(glsl, expected) {glsl, [](const Operands& o) -> __int128_t { return (expected); }}

void check(int bits, const std::vector<Case>& cases, const std::string& prologue = {}) {
  const uint64_t mask = ~uint64_t{0} >> (64 - bits);
  std::vector<uint64_t> values{0,   1,    2,        3,        7,        31,           32,          33,
                               100, mask, mask - 1, mask - 6, mask / 2, mask / 2 + 1, mask / 2 + 2};
  std::mt19937_64 random(bits);
  while (values.size() < 24) values.push_back(random() & mask);
  const std::vector<Row> rows = allPairs(values);

  Expressions shader{
      fmt::format("#define U uint{0}_t\n#define S int{0}_t\n"
                  "U x = U(a), y = U(b), z = U(c); S sx = S(x), sy = S(y), sz = S(z);{1}",
                  bits, prologue)};
  for (const Case& each : cases) shader.expressions.push_back(fmt::format("uint64_t(U({}))", each.glsl));
  const Results results = evaluate(shader, rows);

  const auto extended = [&](uint64_t value) { return static_cast<int64_t>(value << (64 - bits)) >> (64 - bits); };
  for (size_t k = 0; k < cases.size(); ++k) {
    std::string wrong;
    for (size_t i = 0; i < rows.size() && wrong.empty(); ++i) {
      const auto [x, y, z] = rows[i];
      const uint64_t expected = cases[k].expected({x, y, z, extended(x), extended(y), extended(z), bits}) & mask;
      if (results[k][i] != expected) {
        wrong = fmt::format("{:#x}, {:#x}, {:#x} gave {:#x}, not {:#x}", x, y, z, results[k][i], expected);
      }
    }
    CHECK_MESSAGE(wrong.empty(), std::string(cases[k].glsl), " of ", bits, " bits: ", wrong);
  }
}

__int128_t modulo(__int128_t x, __int128_t y) { return y == 0 ? -1 : (x % y + y) % y; }
__int128_t field(const Operands& o) { return o.x >> (o.y & 15) & ((1 << o.z % 17) - 1); }
int highestBit(__int128_t x) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(x))) - 1; }

__int128_t reversed(__int128_t x) {
  __int128_t result = 0;
  for (int bit = 0; bit < 32; ++bit) result |= (x >> bit & 1) << (31 - bit);
  return result;
}

TEST_CASE("integer arithmetic of every width wraps, and is defined for every operand") {
  const std::vector<Case> cases{
      CASE("x + y", o.x + o.y),
      CASE("x - y", o.x - o.y),
      CASE("x * y", o.sx * o.sy),
      CASE("-sx", -o.sx),
      CASE("x / y", o.y == 0 ? -1 : o.x / o.y),
      CASE("sx / sy", o.sy == 0 ? 0 : o.sx / o.sy),
      CASE("x % y", modulo(o.x, o.y)),
      CASE("sx % sy", modulo(o.sx, o.sy)),
      CASE("sx % S(8)", modulo(o.sx, 8)),
      CASE("sx % S(7)", modulo(o.sx, 7)),
      CASE("sx / S(-3)", o.sx / -3),
      CASE("(x & y) | (~x ^ z)", (o.x & o.y) | (~o.x ^ o.z)),
      CASE("x << y", o.x << o.y % o.bits),
      CASE("x >> uint8_t(y)", o.x >> o.y % o.bits),
      CASE("sx >> b", o.sx >> o.y % o.bits),
      CASE("abs(sx)", o.sx < 0 ? -o.sx : o.sx),
      CASE("sign(sx)", (o.sx > 0) - (o.sx < 0)),
      CASE("min(x, y)", std::min(o.x, o.y)),
      CASE("max(x, y)", std::max(o.x, o.y)),
      CASE("min(sx, sy)", std::min(o.sx, o.sy)),
      CASE("max(sx, sy)", std::max(o.sx, o.sy)),
      CASE("clamp(x, y, z)", std::min(std::max(o.x, o.y), o.z)),
      CASE("clamp(sx, sy, sz)", std::min(std::max(o.sx, o.sy), o.sz)),
      CASE("int(x < y) + 2 * int(x <= z) + 4 * int(y > z) + 8 * int(y >= x) + 16 * int(x == y)",
           (o.x < o.y) + 2 * (o.x <= o.z) + 4 * (o.y > o.z) + 8 * (o.y >= o.x) + 16 * (o.x == o.y)),
      CASE("int(sx < sy) + 2 * int(sx <= sz) + 4 * int(sy > sz) + 8 * int(sy >= sx) + 16 * int(sx != sy)",
           (o.sx < o.sy) + 2 * (o.sx <= o.sz) + 4 * (o.sy > o.sz) + 8 * (o.sy >= o.sx) + 16 * (o.sx != o.sy)),
      CASE("int64_t(sx) >> 60", o.sx >> 60),
      CASE("S(int8_t(sx))", static_cast<int8_t>(o.sx)),
      CASE("any(bvec2(x < y, y < z)) != all(bvec2(x < y, y < z))", (o.x < o.y) != (o.y < o.z)),
  };
  for (const int bits : {8, 16, 32, 64}) check(bits, cases);
}

TEST_CASE("bit fields, bit counts and extended arithmetic match their definitions") {
  check(
      32,
      {
          CASE("bitfieldExtract(x, offset, count)", field(o)),
          CASE("bitfieldExtract(sx, offset, count)", 2 * field(o) >> o.z % 17 ? field(o) - (1 << o.z % 17) : field(o)),
          CASE("bitfieldExtract(sx, 0, 32) + bitfieldExtract(y, 0, 32)", o.x + o.y),
          CASE("bitfieldInsert(x, ~0u, offset, count)", o.x | __int128_t{(1 << o.z % 17) - 1} << (o.y & 15)),
          CASE("bitfieldInsert(x, y, 0, 32)", o.y),
          CASE("bitfieldInsert(x, y, 32, 0)", o.x),
          CASE("bitfieldReverse(x)", reversed(o.x)),
          CASE("bitCount(x)", std::popcount(static_cast<uint32_t>(o.x))),
          CASE("findLSB(x)", highestBit(o.x & -o.x)),
          CASE("findMSB(x)", highestBit(o.x)),
          CASE("findMSB(sx)", highestBit(o.sx < 0 ? ~o.sx : o.sx)),
          CASE("sum", o.x + o.y),
          CASE("carry", (o.x + o.y) >> 32),
          CASE("difference", o.x - o.y),
          CASE("borrow", o.x < o.y),
          CASE("low", o.x * o.y),
          CASE("high", o.x * o.y >> 32),
          CASE("signedHigh", o.sx * o.sy >> 32),
          CASE("unpack8(x).z + 256u * unpack16(y).y", (o.x >> 16 & 255) + 256 * (o.y >> 16)),
          CASE("pack64(uvec2(x, y)) >> 24", (o.x | o.y << 32) >> 24),
          CASE("uvec3(x, y, z)[z % 3]", (std::array{o.x, o.y, o.z}[o.z % 3])),
      },
      R"(int offset = int(y & 15), count = int(z % 17), signedHigh, signedLow;
           uint carry, borrow, high, low, sum = uaddCarry(x, y, carry), difference = usubBorrow(x, y, borrow);
           umulExtended(x, y, high, low);
           imulExtended(sx, sy, signedHigh, signedLow);)");
}

}  // namespace
}  // namespace lanewise::test
