#include "command/compare/profile.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "command/capture/alignment.h"

namespace lanewise::compare {
namespace {

using Row = Profile::Row;

Profile::Cell summarize(std::vector<double> times) {
  std::erase(times, 0);
  if (times.empty()) return {};
  const auto later = std::span(times).subspan(times.size() > 1 ? 1 : 0);
  std::ranges::sort(later);
  return {times[0], (later[(later.size() - 1) / 2] + later[later.size() / 2]) / 2,
          std::reduce(times.begin(), times.end())};
}

template <class Times>
Row rowOf(std::string name, std::span<const TimedRun> runs, const Times& timesOf) {
  Row row{std::move(name), timesOf(runs[0]).size()};
  for (const TimedRun& run : runs) row.cells.push_back(summarize(timesOf(run)));
  return row;
}

std::vector<Profile::TimedStep> pairSteps(std::span<const TimedRun> runs) {
  std::vector<Profile::TimedStep> steps;
  for (const capture::Step& step : runs[0].journal.steps) steps.push_back({step, {step.seconds}});
  for (const TimedRun& run : runs.subspan(1)) {
    capture::Alignment alignment(run.journal.steps);
    for (size_t i = 0; i < steps.size(); ++i) {
      const capture::Step* partner = alignment.pair(std::span(runs[0].journal.steps).subspan(i));
      steps[i].seconds.push_back(partner != nullptr ? partner->seconds : 0);
    }
  }
  return steps;
}

std::string kindOf(const capture::Step& step) {
  if (step.outputs.empty()) return step.describe();
  const capture::Output& output = step.outputs[0];
  if (output.width == 0) return fmt::format("{}, {} bytes", step.describe(), output.elements);
  return fmt::format("{}, {}x{}", step.describe(), output.width, output.elements / output.width);
}

}  // namespace

Profile makeProfile(std::span<const TimedRun> runs) {
  Profile profile{.steps = pairSteps(runs)};
  profile.overall = {rowOf("the whole run", runs, [](const TimedRun& run) { return std::vector{run.seconds}; }),
                     rowOf("creating shaders and pipelines", runs,
                           [](const TimedRun& run) { return std::vector{run.journal.compileSeconds}; })};
  const size_t frames = runs[0].journal.frameSeconds.size();
  if (frames > 0)
    profile.overall.push_back(rowOf("frames", runs, [](const TimedRun& run) { return run.journal.frameSeconds; }));
  for (size_t i = 0; i < frames; ++i) {
    profile.frames.push_back(rowOf(fmt::format("frame {}", i + 1), runs, [&](const TimedRun& run) {
      return std::vector{i < run.journal.frameSeconds.size() ? run.journal.frameSeconds[i] : 0};
    }));
  }
  std::map<std::string, std::vector<const Profile::TimedStep*>> kinds;
  for (const Profile::TimedStep& timed : profile.steps) kinds[kindOf(timed.step)].push_back(&timed);
  for (const auto& [name, members] : kinds) {
    profile.kinds.push_back(rowOf(name, runs, [&, &members = members](const TimedRun& run) {
      std::vector<double> times;
      for (const Profile::TimedStep* timed : members) times.push_back(timed->seconds[&run - runs.data()]);
      return times;
    }));
  }
  std::ranges::sort(profile.kinds, std::greater(), [](const Row& row) { return row.cells[0].total; });
  return profile;
}

std::string printRatio(double tested, double other) {
  if (tested == 0 || other == 0) return {};
  const double factor = std::max(tested / other, other / tested);
  return fmt::format("{:.{}f}x {}", factor, factor < 10 ? 1 : 0, tested > other ? "slower" : "faster");
}

}  // namespace lanewise::compare
