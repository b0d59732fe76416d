// Values for each of the 64 rays of a search, and sets of those rays.
// Everything in this folder's headers is in a namespace of its instruction set, so no two builds share a symbol.
#pragma once

#include <bit>
#include <cmath>

#include "jit/abi/rays.h"
#include "target/vector.h"

namespace lanewise::rays::LANEWISE_SIMD {

// NOLINTBEGIN(misc-unused-using-decls)
using target::LANEWISE_SIMD::asFloat;
using target::LANEWISE_SIMD::asInt;
using target::LANEWISE_SIMD::atLeast;
using target::LANEWISE_SIMD::atMost;
using target::LANEWISE_SIMD::bySign;
using target::LANEWISE_SIMD::Float;
using target::LANEWISE_SIMD::Int;
using target::LANEWISE_SIMD::kLanes;
using target::LANEWISE_SIMD::load;
using target::LANEWISE_SIMD::maskOf;
using target::LANEWISE_SIMD::Rows;
using target::LANEWISE_SIMD::signsOf;
using target::LANEWISE_SIMD::store;
using target::LANEWISE_SIMD::transposed;
// NOLINTEND(misc-unused-using-decls)

/// A bit for each ray.
using RaySet = uint64_t;
inline constexpr uint32_t kWholeVector = (1U << kLanes) - 1;

inline RaySet only(uint32_t ray) { return RaySet{1} << ray; }
inline uint32_t firstOf(RaySet rays) { return std::countr_zero(rays); }
inline uint32_t bitsOf(Float::batch_bool_type holds) { return signsOf(maskOf(holds)); }
inline uint32_t bitsOf(Int::batch_bool_type holds) { return signsOf(maskOf(holds)); }

inline Float loadFloats(const void* words) { return Float::load_unaligned(static_cast<const float*>(words)); }
inline float floatOf(uint32_t word) { return std::bit_cast<float>(word); }
inline uint32_t wordOf(float value) { return std::bit_cast<uint32_t>(value); }

struct alignas(64) Floats : std::array<float, abi::kRowLanes> {
  Float vector(uint32_t first) const { return Float::load_aligned(data() + first); }
  void set(uint32_t first, Float value) { value.store_aligned(data() + first); }
};

struct alignas(64) Words : std::array<uint32_t, abi::kRowLanes> {
  Int vector(uint32_t first) const { return load(data() + first); }
  void set(uint32_t first, Int value) { store(data() + first, value); }
};

/// Negative in the lanes of a set.
inline Int signsFor(uint32_t lanes) {
  alignas(64) static constexpr std::array<int32_t, 8> kBits{1, 2, 4, 8, 16, 32, 64, 128};
  return maskOf((Int(static_cast<int32_t>(lanes)) & load(kBits.data())) != Int(0));
}
inline Float choose(Int signs, Float ifNegative, Float otherwise) {
  return asFloat(bySign(signs, asInt(ifNegative), asInt(otherwise)));
}

/// Calls `visit(first, lanes)` for each vector that holds some of the rays.
template <typename Visit>
[[gnu::always_inline]] inline void forEachVector(RaySet rays, const Visit& visit) {
  while (rays != 0) {
    const uint32_t first = firstOf(rays) & ~(kLanes - 1);
    visit(first, static_cast<uint32_t>(rays >> first) & kWholeVector);
    rays &= ~(RaySet{kWholeVector} << first);
  }
}

/// Those of the rays for which `test(first)` gives a bit.
template <typename Test>
[[gnu::always_inline]] inline RaySet where(RaySet rays, const Test& test) {
  RaySet found = 0;
  forEachVector(rays, [&](uint32_t first, uint32_t lanes) { found |= RaySet{test(first) & lanes} << first; });
  return found;
}

template <typename Visit>
[[gnu::always_inline]] inline void forEachBit(uint64_t bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(firstOf(bits));
}

/// Unrolled, so that arrays of three vectors stay in registers.
template <typename Visit>
[[gnu::always_inline]] inline void forEachAxis(const Visit& visit) {
  visit(0);
  visit(1);
  visit(2);
}

inline uint32_t countVectors(RaySet rays) {
  for (uint32_t step = 1; step < kLanes; step *= 2) rays |= rays >> step;
  return std::popcount(rays & UINT64_MAX / kWholeVector);
}

struct Range {
  float least;
  float most;
};

/// Combines all the lanes of a vector.
[[gnu::always_inline]] inline float acrossLanes(Float value, Float (*combine)(Float, Float)) {
  const Rows rows = transposed({value, value, value, value});
  value = combine(combine(rows[0], rows[1]), combine(rows[2], rows[3]));
  alignas(32) std::array<float, kLanes> lanes;
  value.store_aligned(lanes.data());
  return combine(value, Float(lanes.back())).get(0);
}

inline Range rangeOf(const Floats& values, RaySet rays) {
  const Float leader(values[firstOf(rays)]);
  Float least = leader;
  Float most = leader;
  forEachVector(rays, [&](uint32_t first, uint32_t lanes) {
    const Float value =
        lanes == kWholeVector ? values.vector(first) : choose(signsFor(lanes), values.vector(first), leader);
    least = atMost(value, least);
    most = atLeast(value, most);
  });
  return {acrossLanes(least, atMost), acrossLanes(most, atLeast)};
}

}  // namespace lanewise::rays::LANEWISE_SIMD
