#include <doctest/doctest.h>
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <optional>
#include <random>

#include "tests/operations/expressions.h"

namespace lanewise::test {
namespace {

/// One invocation's view of its subgroup.
struct Subgroup {
  const Row* rows;
  unsigned size;
  unsigned lane;

  /// The others have returned.
  bool isActive(unsigned other) const { return other < size && rows[other][2] != 0; }
  uint64_t value(unsigned other) const { return rows[other][0]; }
  std::optional<uint64_t> read(unsigned other) const {
    return isActive(other) ? std::optional(value(other)) : std::nullopt;
  }

  uint64_t fold(unsigned begin, unsigned end, uint64_t result, uint64_t (*combine)(uint64_t, uint64_t)) const {
    for (unsigned other = begin; other < end; ++other) {
      if (isActive(other)) result = combine(result, value(other));
    }
    return result;
  }
  /// The active lanes whose value has all of these bits.
  uint64_t ballot(uint64_t bits) const {
    uint64_t mask = 0;
    for (unsigned other = 0; other < size; ++other) {
      mask |= uint64_t{isActive(other) && (value(other) & bits) == bits} << other;
    }
    return mask;
  }
  uint64_t all() const { return ~uint64_t{0} >> (64 - size); }
  uint64_t below() const { return (uint64_t{1} << lane) - 1; }
  unsigned first() const { return std::countr_zero(ballot(0)); }
};

struct Case {
  const char* glsl;
  std::optional<uint64_t> (*expected)(const Subgroup&);  ///< Nothing, where the result is undefined.
};
#define CASE(glsl, expected) {glsl, [](const Subgroup& s) -> std::optional<uint64_t> { return (expected); }}
#define FOLD(begin, end, identity, combined) \
  s.fold(begin, end, identity, [](uint64_t r, uint64_t v) -> uint64_t { return combined; })

const std::vector<Case> kCases{
    CASE("gl_SubgroupSize * 100 + gl_SubgroupInvocationID", s.size * 100 + s.lane),
    CASE("gl_NumSubgroups", 64 / s.size),
    CASE("gl_LocalInvocationIndex - gl_SubgroupID * gl_SubgroupSize", s.lane),
    CASE("pack64(gl_SubgroupEqMask.xy)", s.below() + 1),
    CASE("pack64(gl_SubgroupLeMask.xy)", 2 * s.below() + 1),
    CASE("pack64(gl_SubgroupGeMask.xy)", s.all() & ~s.below()),
    CASE("subgroupElect()", s.lane == s.first()),
    CASE("subgroupAny(x % 16 == 15)", s.ballot(15) != 0),
    CASE("subgroupAll(odd)", s.ballot(1) == s.ballot(0)),
    CASE("subgroupAllEqual(vec2(1, x & 1))", s.ballot(1) == s.ballot(0) || s.ballot(1) == 0),
    CASE("pack64(odds.xy)", s.ballot(1)),
    CASE("subgroupInverseBallot(odds)", s.value(s.lane) & 1),
    CASE("subgroupBallotBitExtract(odds, 5)", s.ballot(1) >> 5 & 1),
    CASE("subgroupBallotBitCount(~odds)", s.size - std::popcount(s.ballot(1))),
    CASE("subgroupBallotExclusiveBitCount(odds)", std::popcount(s.ballot(1) & s.below())),
    CASE("subgroupBallotInclusiveBitCount(odds)", std::popcount(s.ballot(1) & (2 * s.below() + 1))),
    CASE("subgroupBallotFindLSB(subgroupBallot(true))", s.first()),
    CASE("subgroupBallotFindMSB(subgroupBallot(true))", std::bit_width(s.ballot(0)) - 1),
    CASE("subgroupBroadcastFirst(a)", s.value(s.first())),
    CASE("subgroupBroadcast(x, 3)", s.read(3)),
    CASE("subgroupShuffle(uint16_t(x), x % gl_SubgroupSize)", s.read(s.value(s.lane) % s.size)),
    CASE("subgroupShuffleXor(double(x), 5)", s.read(s.lane ^ 5)),
    CASE("subgroupShuffleUp(x, 3)", s.read(s.lane - 3)),
    CASE("subgroupShuffleDown(x, 2)", s.read(s.lane + 2)),
    CASE("subgroupQuadBroadcast(x, 2)", s.read(s.lane / 4 * 4 + 2)),
    CASE("subgroupQuadSwapVertical(x)", s.read(s.lane ^ 2)),
    CASE("subgroupAdd(x)", FOLD(0, s.size, 0, r + v)),
    CASE("subgroupInclusiveAdd(float(x))", FOLD(0, s.lane + 1, 0, r + v)),
    CASE("subgroupExclusiveAdd(x)", FOLD(0, s.lane, 0, r + v)),
    CASE("subgroupExclusiveMul(uint8_t(x | 1))", FOLD(0, s.lane, 1, r*(v | 1) % 256)),
    CASE("subgroupExclusiveMin(int(x))", FOLD(0, s.lane, INT32_MAX, std::min(r, v))),
    CASE("subgroupMax(odd ? float16_t(x) : uint16BitsToFloat16(0x7E00us)) > 1000.0hf",
         FOLD(0, s.size, 0, r || (v % 2 == 1 && v > 1000))),
    CASE("subgroupClusteredAnd(x, 4)", FOLD(s.lane / 4 * 4, s.lane / 4 * 4 + 4, ~0U, r& v)),
    CASE("subgroupInclusiveXor(odd)", FOLD(0, s.lane + 1, 0, r ^ (v & 1))),
    CASE("subgroupOr(odd)", s.ballot(1) != 0),
};

TEST_CASE("subgroup operations see exactly the active lanes, at every subgroup size") {
  // The workgroups run from full to nearly empty.
  std::mt19937 random(1);
  std::vector<Row> rows;
  for (unsigned i = 0; i < 8 * 64; ++i) rows.push_back({random() % 2048, 0, random() % 8 >= i / 64});

  for (const unsigned size : {8, 16, 32, 64}) {
    Expressions shader{
        "if (c == 0) return; uint x = uint(a); bool odd = x % 2 == 1; uvec4 odds = subgroupBallot(odd);", {}, size};
    for (const Case& each : kCases) shader.expressions.push_back(fmt::format("uint64_t({})", each.glsl));
    const Results results = evaluate(shader, rows);
    for (size_t k = 0; k < kCases.size(); ++k) {
      size_t wrong = 0;
      for (unsigned i = 0; i < rows.size(); ++i) {
        const Subgroup subgroup{&rows[i - i % size], size, i % size};
        const auto expected = subgroup.isActive(subgroup.lane) ? kCases[k].expected(subgroup) : 0;
        if (expected && results[k][i] != *expected) ++wrong;
      }
      CHECK_MESSAGE(wrong == 0, std::string(kCases[k].glsl), " at size ", size);
    }
  }
}

}  // namespace
}  // namespace lanewise::test
