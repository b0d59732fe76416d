// Shaders that read blocks of 18 bytes, as language models do, against scalar arithmetic.
#include <doctest/doctest.h>

#include <cstring>
#include <random>

#include "command/shader/source.h"
#include "tests/support/compute.h"
#include "tests/support/targets.h"

namespace lanewise::test {
namespace {

constexpr uint32_t kLanes = 32;
constexpr uint32_t kRows = 3;

/// Each lane takes eight weights at a time, in pairs of trips and then singly. Where the columns are no multiple of
/// 256, the lanes differ in their trips.
std::string multiplyRows(uint32_t alignment) {
  return R"(#version 450
    #extension GL_EXT_shader_explicit_arithmetic_types : require
    #extension GL_EXT_integer_dot_product : require
    layout(local_size_x = 32) in;
    layout(push_constant) uniform Push { uint given; };
    struct Block { int16_t scale; uint16_t nibbles[8]; };
    layout(binding = 0) readonly buffer Matrix { Block blocks[]; };
    layout(binding = 1) readonly buffer Vector { ivec2 bytes[]; };
    layout(binding = 2) buffer Sums { int sums[]; };
    uint columns = given & ~)" +
         std::to_string(alignment - 1) + R"(u, lane = gl_LocalInvocationIndex;
    int productAt(uint trip) {
      uint column = trip * 256 + lane * 8, block = (gl_WorkGroupID.x * columns + column) / 32, first = column % 32 / 4;
      int word = int(pack32(u16vec2(blocks[block].nibbles[first], blocks[block].nibbles[first + 1])));
      ivec2 factors = bytes[column / 8];
      return blocks[block].scale *
             (dotPacked4x8EXT(word & 0x0F0F0F0F, factors.x) + dotPacked4x8EXT(word >> 4 & 0x0F0F0F0F, factors.y));
    }
    void main() {
      uint trips = columns / 256, trip = 0;
      if (trips * 256 + lane * 8 < columns) ++trips;
      int sum = 0;
      for (; trip < (trips & ~1u); trip += 2) sum += productAt(trip) + productAt(trip + 1);
      for (; trip < trips; ++trip) sum += productAt(trip);
      sums[gl_GlobalInvocationID.x] = sum;
    })";
}

/// What lies past the end of a buffer reads as zero.
template <typename T>
T readAt(std::span<const uint32_t> words, size_t offset) {
  T value{};
  if (offset + sizeof value <= words.size_bytes()) std::memcpy(&value, &std::as_bytes(words)[offset], sizeof value);
  return value;
}

std::vector<uint32_t> byArithmetic(std::span<const uint32_t> matrix, std::span<const uint32_t> vector,
                                   uint32_t columns) {
  std::vector<uint32_t> sums(kRows * kLanes);
  for (uint32_t weight = 0; weight < kRows * columns; ++weight) {
    const uint32_t column = weight % columns;
    const size_t block = weight / 32 * 18;
    const int nibble = readAt<uint8_t>(matrix, block + 2 + weight % 32 / 8 * 4 + weight % 4) >> (weight & 4) & 15;
    sums[weight / columns * kLanes + column / 8 % kLanes] +=
        readAt<int16_t>(matrix, block) * nibble * readAt<int8_t>(vector, column);
  }
  return sums;
}

TEST_CASE("rows of quantized blocks give the right sums at any alignment, even in a buffer that is too short") {
  std::mt19937 random(1);
  std::vector<uint32_t> matrix(kRows * 1024 / 32 * 18 / 4), vector(1024 / 4);
  std::ranges::generate(matrix, std::ref(random));
  std::ranges::generate(vector, std::ref(random));
  for (const uint32_t alignment : {32, 128, 256}) {
    const shader::Spirv words = shader::compileGlsl(shader::Stage::Compute, multiplyRows(alignment));
    for (const compiler::Options& options : targets({kLanes})) {
      const compiler::Kernel kernel = compiler::compileCompute({.words = words}, bufferLayout(3), options);
      for (const uint32_t columns : {512 - alignment, 768 - alignment, 1024U}) {
        for (const std::span<uint32_t> given : {std::span(matrix), std::span(matrix).first(101)}) {
          INFO(describe(options), ", ", columns, " columns, alignment ", alignment, ", ", given.size(), " words");
          std::vector<uint32_t> sums(kRows * kLanes);
          dispatch(kernel, {given, vector, sums}, kRows, {&columns, 1});
          REQUIRE(sums == byArithmetic(given, vector, columns));
        }
      }
    }
  }
}

TEST_CASE("no access to such rows is a gather, even if half of the lanes take one trip more") {
  for (const uint32_t alignment : {128, 256}) {
    const std::string report = traceOf(multiplyRows(alignment), "report", {.width = kLanes});
    CHECK(report.find(" 0 tested at run time, 0 gathered or scattered") != std::string::npos);
    CHECK((report.find("a loop diverges") != std::string::npos) == (alignment == 128));
    CHECK(traceOf(multiplyRows(alignment), "llvm", {.width = kLanes}).find("llvm.prefetch") != std::string::npos);
  }
}

}  // namespace
}  // namespace lanewise::test
