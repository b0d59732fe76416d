#include "command/compare/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace lanewise::compare {
namespace {

// 0 gives the shortest time, 0.5 the median and 1 the longest.
double quantile(std::span<const vk::Repetition> repetitions, double vk::Repetition::* phase, double share) {
  std::vector<double> times;
  for (const vk::Repetition& repetition : repetitions) times.push_back(repetition.*phase);
  std::ranges::sort(times);
  const double place = share * static_cast<double>(times.size() - 1);
  const auto below = static_cast<size_t>(place);
  return std::lerp(times[below], times[std::min(below + 1, times.size() - 1)], place - static_cast<double>(below));
}

}  // namespace

Timing summarizeTimes(Side side) {
  const auto steady = std::span(side.outcome.repetitions).subspan(1);
  const auto execution = [&](double share) { return quantile(steady, &vk::Repetition::execute, share); };
  return {.driver = side.driver,
          .pipeline = side.outcome.pipelineSeconds,
          .first = side.outcome.repetitions[0].execute,
          .median = execution(0.5),
          .fastest = execution(0),
          .slowest = execution(1),
          .spread = (execution(0.75) - execution(0.25)) / 2 / execution(0.5),
          .onDevice = quantile(steady, &vk::Repetition::onDevice, 0.5),
          .upload = quantile(steady, &vk::Repetition::upload, 0.5),
          .download = quantile(steady, &vk::Repetition::download, 0.5),
          .repetitions = steady.size()};
}

std::string printSeconds(double seconds) {
  if (seconds == 0) return "-";
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3) : fmt::format("{:.3g} us", seconds * 1e6);
}

}  // namespace lanewise::compare
