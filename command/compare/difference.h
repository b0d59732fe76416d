// Compares one output of two drivers, value by value. docs/comparing.md states the rules.
#pragma once

#include "command/workload/workload.h"

namespace lanewise::compare {

// How far the values of an output may move for reasons that lie in its shader.
struct Slack {
  std::vector<float> values;  // Infinity where one is undefined. Empty if none may move.
  // A few probes do not find every jump of a chaotic shader. This is how many values the last ones moved by more than
  // the slack that the others had found. It is 0 where errors grow smoothly.
  uint64_t escapes = 0;
};

// What an element came to, from the best to the worst.
enum class Mark : uint8_t { Agrees, Excluded, Chaotic, Edge, Differs };

struct Mismatch {
  uint64_t element = 0;
  size_t field = 0;
  uint64_t got = 0, expected = 0;  // Raw bits.
  double distance = 0;             // In ULPs between floats, and in steps between integers.
};

struct Difference {
  uint64_t compared = 0, excluded = 0;  // Values. Those within their slack are among the compared ones.
  uint64_t withinSlack = 0;
  uint64_t differing = 0, atEdges = 0, chaotic = 0;  // Pixels in an image, otherwise values.
  double largestUlps = 0;                            // Among the floats that agree by their ULPs.
  Mismatch first, worst;
  bool acceptable = true;
  std::vector<Mark> marks;  // By element. Empty if all agree bit for bit.
};

// `overrides` take precedence over the output's own tolerance, and that over the defaults.
Difference compareOutput(const workload::Output& output, std::span<const uint8_t> got,
                         std::span<const uint8_t> expected, const Slack& slack = {},
                         const workload::Tolerance& overrides = {});

// Widens the slack to cover what a probe made of the output. Returns how many values it did not cover before.
uint64_t widen(Slack& slack, const workload::Output& output, std::span<const uint8_t> original,
               std::span<const uint8_t> probed, workload::Probe::Kind kind);

// "element [12].y" or "pixel (3, 4).g", with both values.
std::string describe(const workload::Output& output, const Mismatch& mismatch);

}  // namespace lanewise::compare
