// The stipple pattern goes on from one line of a strip to the next, also into a chunk that another worker runs. So each
// chunk starts the pattern anew and lists the lines that may continue an earlier strip. Once the chunks before it are
// known, those lines are given their true places in the pattern.
#pragma once

#include <optional>
#include <vector>

#include "runtime/raster/arena.h"

namespace lanewise::raster {

using ClipPosition = std::array<float, 4>;

/// Where a stippled line ends.
struct StripEnd {
  float counter = 0;
  ClipPosition position{};
};

/// Follows the pattern through one chunk.
class Stipple {
 public:
  bool isEmpty() const { return isEmpty_; }
  const StripEnd& end() const { return end_; }

  /// Each primitive begins with one of these. A line that is first in its meshlet continues a strip if it starts where
  /// the last one ended.
  void restart(const ClipPosition& to);
  void goOn(const ClipPosition& to) { end_.position = to; }
  void goOnIfJoined(const ClipPosition& from, const ClipPosition& to);

  /// Moves along a line. `measures` is the offset of its abi::LineMeasures, or 0 if it is not drawn.
  void advance(uint32_t measures, float length, float period);

  /// Corrects the lines that continue the strip of the chunk before, and gives this chunk's end.
  StripEnd follow(const StripEnd& before, const Arena& arena) const;

 private:
  struct Line {
    uint32_t measures;
    float length;
    float period;
  };

  StripEnd end_;
  bool isEmpty_ = true;
  std::optional<ClipPosition> start_;  ///< Of the first line, if it may continue a strip.
  bool isInFirstStrip_ = false;
  std::vector<Line> firstStrip_;
};

}  // namespace lanewise::raster
