#include "runtime/exec/dispatch.h"

#include <algorithm>
#include <chrono>
#include <utility>

#include "jit/abi/align.h"
#include "jit/compiler/timeline.h"
#include "runtime/exec/job_ranges.h"

namespace lanewise::exec {
namespace {

/// Work that takes less than this is not worth moving to other cores' caches. The two are about the same amount.
constexpr std::chrono::duration<double, std::micro> kInlineTime{12};
constexpr double kInlineInstructions = 30'000;
/// The part of a small dispatch that is timed to judge the rest.
constexpr uint64_t kProbeFraction = 16;
/// Work that cannot be divided is worth moving only if it takes this long, since there may be none to run beside it.
constexpr std::chrono::microseconds kLongTime{50};

/// These choose the shortest job, as if all were that short.
constexpr double kInstructionsPerJob = 20'000;
constexpr double kFewestJobsPerWorker = 8;
constexpr double kMostJobsPerWorker = 64;
constexpr uint32_t kJobsPerWorkerInStage = 4;
/// Calls in the first tier start at this size, and grow until they hide the cost of timing them.
constexpr double kInstructionsPerColdCall = 4000;
constexpr std::chrono::microseconds kShortColdCall{50};
constexpr uint64_t kColdCallGrowth = 4;

/// Workgroups are numbered in the order that they start in.
class Dispatch {
 public:
  Dispatch(const compiler::Kernel& kernel, const Grid& grid)
      : kernel_(kernel),
        grid_(grid),
        groups_(uint64_t{grid.count[0]} * grid.count[1] * grid.count[2]),
        batch_(std::clamp(grid.count[0], 1U, kernel.groupsPerBatch)) {}

  uint64_t groups() const { return groups_; }
  bool looksSmall() const { return groups_ <= batch_ || instructions() <= kInlineInstructions; }
  uint64_t probedGroups() const { return std::min(abi::divideUp(groups_, kProbeFraction * batch_) * batch_, groups_); }

  void runHere(Workers& workers, const abi::Bindings& bindings, uint64_t first, uint64_t end) const {
    workers.forEach(1, [&](uint32_t, Worker& worker) { runGroups(bindings, first, end, worker); });
  }

  void startInParallel(Workers& workers, const abi::Bindings& bindings, uint64_t first) const {
    const double wanted = std::clamp(instructions() / kInstructionsPerJob, kFewestJobsPerWorker * workers.count(),
                                     kMostJobsPerWorker * workers.count());
    const uint64_t length = abi::divideUp(groups_ - first, static_cast<uint64_t>(wanted) * batch_) * batch_;
    const JobRanges ranges(groups_ - first, length, kJobsPerWorkerInStage * workers.count());
    workers.start({.jobs = ranges.count(), .after = workers.lastBarrier(), .isLong = true},
                  [*this, bindings, first, ranges](uint32_t index, Worker& worker) {
                    runGroups(bindings, first + ranges.startOf(index), first + ranges.startOf(index + 1), worker);
                  });
  }

 private:
  double batches() const { return static_cast<double>(groups_) * kernel_.invocations / kernel_.width; }
  double instructions() const { return batches() * kernel_.cost; }

  void runGroups(const abi::Bindings& bindings, uint64_t first, uint64_t end, Worker& worker) const {
    const compiler::TimedWork timed("dispatch", kernel_.shader);
    uint64_t length = 0;
    const auto runSome = [&](const compiler::Kernel& version) {
      if (!version.isOptimized() && length == 0) length = groupsPerColdCall();
      if (version.isOptimized() || length >= end - first)
        return runRows(version, bindings, std::exchange(first, end), end, worker);
      // A kernel that has become hot can change to its better code only between two calls.
      const auto start = std::chrono::steady_clock::now();
      runRows(version, bindings, first, first + length, worker);
      first += length;
      if (std::chrono::steady_clock::now() - start < kShortColdCall) length *= kColdCallGrowth;
    };
    while (first < end) kernel_.withVersion(bindings, first == 0, std::cref(runSome));
  }

  uint64_t groupsPerColdCall() const {
    const double share = kInstructionsPerColdCall / std::max(instructions(), kInstructionsPerColdCall);
    return std::max<uint64_t>(static_cast<uint64_t>(share * static_cast<double>(groups_)) / batch_, 1) * batch_;
  }

  void runRows(const compiler::Kernel& version, const abi::Bindings& bindings, uint64_t first, uint64_t end,
               Worker& worker) const {
    const abi::DispatchArguments arguments{&bindings, grid_.count};
    std::byte* scratch = worker.scratch(version.scratchBytes);
    const auto [width, height, depth] = grid_.count;
    const auto [baseX, baseY, baseZ] = grid_.base;
    for (uint64_t row = first / width, x = first % width; first < end; ++row, x = 0) {
      const uint64_t length = std::min(width - x, end - first);
      version.run(scratch, &arguments, baseX + x, baseX + x + length, baseY + row % height, baseZ + row / height);
      first += length;
    }
  }

  const compiler::Kernel& kernel_;
  Grid grid_;
  uint64_t groups_;
  uint64_t batch_;  ///< Jobs are multiples of this many workgroups, so that their lanes are full.
};

}  // namespace

/// One long run may be the system's doing, and so may two, so a slow kernel is timed again now and then.
bool Dispatcher::isSlow(const compiler::Kernel& kernel) {
  constexpr unsigned kRunsBetweenProbes = 16;
  const auto found = longRuns_.find(&kernel);
  if (found == longRuns_.end() || found->second < 2) return false;
  return ++found->second % kRunsBetweenProbes != 0;
}

void Dispatcher::start(const compiler::Kernel& kernel, const abi::Bindings& bindings, const Grid& grid) {
  const Dispatch dispatch(kernel, grid);
  const uint64_t groups = dispatch.groups();
  if (groups == 0) return;
  if (workers_.count() == 1) return dispatch.runHere(workers_, bindings, 0, groups);
  if (!dispatch.looksSmall() || isSlow(kernel)) return dispatch.startInParallel(workers_, bindings, 0);

  // The estimate cannot know how long the shader's loops are, so the clock checks it on the first workgroups.
  workers_.finishUpTo(workers_.lastBarrier());
  const uint64_t probed = dispatch.probedGroups();
  const auto start = std::chrono::steady_clock::now();
  dispatch.runHere(workers_, bindings, 0, probed);
  const auto spent = std::chrono::steady_clock::now() - start;
  if (spent > kLongTime) {
    ++longRuns_[&kernel];
  } else if (!longRuns_.empty()) {
    longRuns_.erase(&kernel);
  }
  if (probed == groups) return;
  const bool isLong = spent * abi::divideUp(groups - probed, probed) > kInlineTime;
  isLong ? dispatch.startInParallel(workers_, bindings, probed) : dispatch.runHere(workers_, bindings, probed, groups);
}

}  // namespace lanewise::exec
