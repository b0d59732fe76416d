#include "runtime/raster/geometry/stipple.h"

#include <cmath>

#include "jit/abi/graphics.h"

namespace lanewise::raster {
namespace {

float advanced(float counter, float length, float period) {
  counter += length;
  return counter < period ? counter : std::fmod(counter, period);
}

}  // namespace

void Stipple::restart(const ClipPosition& to) {
  isEmpty_ = isInFirstStrip_ = false;
  end_ = {0, to};
}

void Stipple::goOnIfJoined(const ClipPosition& from, const ClipPosition& to) {
  if (!isEmpty_) return from == end_.position ? goOn(to) : restart(to);
  restart(to);
  start_ = from;
  isInFirstStrip_ = true;
}

void Stipple::advance(uint32_t measures, float length, float period) {
  if (isInFirstStrip_) firstStrip_.push_back({measures, length, period});
  end_.counter = advanced(end_.counter, length, period);
}

StripEnd Stipple::follow(const StripEnd& before, const Arena& arena) const {
  if (start_ != before.position) return end_;
  float counter = before.counter;
  for (const Line& line : firstStrip_) {
    if (line.measures != 0) arena.at<abi::LineMeasures>(line.measures).stippleStart = counter;
    counter = advanced(counter, line.length, line.period);
  }
  return {isInFirstStrip_ ? counter : end_.counter, end_.position};
}

}  // namespace lanewise::raster
