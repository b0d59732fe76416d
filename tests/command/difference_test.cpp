#include "command/compare/difference.h"

#include <doctest/doctest.h>

#include <cmath>

namespace lanewise::compare {
namespace {

using namespace workload;

template <class T>
Difference compareValues(std::string_view type, const std::vector<T>& got, const std::vector<T>& expected,
                         const Slack& slack = {}, const Tolerance& tolerance = {}) {
  return compareOutput({.type = *parseType(type), .count = got.size()}, toBytes(got), toBytes(expected), slack,
                       tolerance);
}

constexpr uint32_t kSide = 64;

// White above the diagonal, which is `shift` pixels to the right.
Bytes triangle(uint32_t shift) {
  Bytes image;
  for (uint32_t i = 0; i < kSide * kSide; ++i) image.push_back(i % kSide >= i / kSide + shift ? 255 : 0);
  return image;
}

Difference compareImages(const Bytes& got, const Bytes& expected, bool rasterized = true,
                         const Tolerance& tolerance = {}) {
  const Output output{.type = *formatType("R8_UNORM"), .count = got.size(), .width = kSide, .rasterized = rasterized};
  return compareOutput(output, got, expected, {}, tolerance);
}

TEST_CASE("Integers must be equal, and the first and the worst difference are named") {
  const Difference difference = compareValues<int32_t>("int32", {1, 2, 3, -4, 5}, {1, 3, 3, 4, 7});
  CHECK_FALSE(difference.acceptable);
  CHECK(difference.differing == 3);
  CHECK(difference.first.element == 1);
  CHECK(difference.worst.element == 3);
  CHECK(difference.worst.distance == 8);
  CHECK_FALSE(compareValues<uint64_t>("uint64", {UINT64_MAX}, {UINT64_MAX - 1}).acceptable);
}

TEST_CASE("Floats agree up to the tolerance in ULPs, and no further") {
  constexpr float kUlp = 0x1p-13f;  // At 1024.
  CHECK(compareValues<float>("float", {1024 + 16 * kUlp}, {1024}).acceptable);
  CHECK(compareValues<float>("float", {1024 + 16 * kUlp}, {1024}).largestUlps == 16);
  CHECK_FALSE(compareValues<float>("float", {1024 + 17 * kUlp}, {1024}).acceptable);
  CHECK_FALSE(compareValues<float>("float", {1024 + kUlp}, {1024}, {}, {.ulps = 0}).acceptable);
  CHECK_FALSE(compareValues<double>("double", {-1024}, {1024}).acceptable);
}

TEST_CASE("Any NaN equals any other and no number, and the two zeros are equal") {
  CHECK(compareValues<float>("float", {NAN, -0.0f}, {-NAN, 0}, {}, {.ulps = 0, .absolute = 0}).acceptable);
  CHECK_FALSE(compareValues<float>("float", {NAN}, {1}).acceptable);
  CHECK_FALSE(compareValues<float>("float", {INFINITY}, {NAN}).acceptable);
  CHECK_FALSE(compareValues<float>("float", {INFINITY}, {0x1.fffffep127f}).acceptable);
}

TEST_CASE("An undefined value is counted, and does not hide its neighbour") {
  const Difference difference = compareValues<uint32_t>("uint32", {9, 9, 3}, {1, 2, 3}, {{INFINITY, 0, 0}});
  CHECK(difference.excluded == 1);
  CHECK(difference.compared == 2);
  CHECK(difference.differing == 1);
  CHECK(difference.first.element == 1);
}

TEST_CASE("Values may leave their slack as often as the probes did, but not far, nor in a patch") {
  const auto accepts = [](uint64_t escapes, size_t count, size_t spacing, float error) {
    std::vector<float> got(1000);
    for (size_t i = 0; i < count; ++i) got[i * spacing] = error;
    return compareValues("float", got, std::vector<float>(1000), {std::vector(1000, 0.001f), escapes}).acceptable;
  };
  CHECK(accepts(10, 10, 20, 0.01f));
  CHECK_FALSE(accepts(0, 1, 20, 0.01f));
  CHECK_FALSE(accepts(10, 11, 20, 0.01f));
  CHECK_FALSE(accepts(10, 10, 1, 0.01f));
  CHECK_FALSE(accepts(10, 1, 20, 1));
  CHECK_FALSE(accepts(100, 21, 20, 0.01f));
}

TEST_CASE("An edge may move by one pixel, but only in a rasterized image and within its share") {
  CHECK(compareImages(triangle(1), triangle(0)).acceptable);
  CHECK(compareImages(triangle(1), triangle(0)).atEdges == kSide);
  CHECK_FALSE(compareImages(triangle(1), triangle(0), false).acceptable);
  CHECK_FALSE(compareImages(triangle(1), triangle(0), true, {.edges = 0.01}).acceptable);
  CHECK_FALSE(compareImages(triangle(3), triangle(0), true, {.edges = 1}).acceptable);
}

TEST_CASE("A block of wrong pixels in a detailed image is no edge") {
  Bytes checkers, wrong;
  for (uint32_t i = 0; i < kSide * kSide; ++i) {
    const uint32_t x = i % kSide, y = i / kSide;
    checkers.push_back((x + y) % 2 * 255);
    wrong.push_back(x >= 10 && x < 14 && y >= 20 && y < 24 ? 255 - checkers[i] : checkers[i]);
  }
  const Difference difference = compareImages(wrong, checkers);
  CHECK(difference.differing == 4);
  CHECK(difference.first.element == 21 * kSide + 11);
}

TEST_CASE("One wrong pixel is caught, whichever side has it") {
  Bytes wrong = triangle(0);
  wrong[5 * kSide + 40] = 252;
  const Difference difference = compareImages(wrong, triangle(0));
  CHECK_FALSE(difference.acceptable);
  CHECK(describe({.type = *formatType("R8_UNORM"), .width = kSide}, difference.first) ==
        "pixel (40, 5).r: got 252, expected 255");
  CHECK_FALSE(compareImages(triangle(0), wrong).acceptable);
  CHECK(compareImages(wrong, triangle(0), true, {.steps = 3}).acceptable);
}

}  // namespace
}  // namespace lanewise::compare
