#include "runtime/exec/dispatch.h"

#include <algorithm>
#include <chrono>

#include "jit/abi/align.h"

namespace lanewise::exec {
namespace {

/// Work that takes less than this is not worth moving to other cores' caches. The two are about the same amount.
constexpr std::chrono::duration<double, std::micro> kInlineTime{12};
constexpr double kInlineInstructions = 30'000;
/// The part of a small dispatch that is timed to judge the rest.
constexpr uint64_t kProbeFraction = 16;

/// Long runs of workgroups stream well, and many runs balance well.
constexpr double kInstructionsPerRun = 20'000;
constexpr double kFewestRunsPerWorker = 8;
constexpr double kMostRunsPerWorker = 64;

/// Workgroups are numbered in the order that they start in.
class Dispatch {
 public:
  Dispatch(Workers& workers, const compiler::ComputeKernel& kernel, const abi::Bindings& bindings, const Grid& grid)
      : workers_(workers),
        kernel_(kernel),
        grid_(grid),
        arguments_{&bindings, grid.count},
        groups_(uint64_t{grid.count[0]} * grid.count[1] * grid.count[2]),
        batch_(std::clamp(grid.count[0], 1U, kernel.groupsPerBatch)) {}

  void run() const {
    if (groups_ == 0) return;
    kernel_.expect(batches());
    if (groups_ <= batch_ || workers_.count() == 1) return runInline(0, groups_);
    if (instructions() > kInlineInstructions) return runInParallel(0);

    // The estimate cannot know how long the shader's loops are, so the clock checks it on the first workgroups.
    const uint64_t probed = abi::divideUp(groups_, kProbeFraction * batch_) * batch_;
    const auto start = std::chrono::steady_clock::now();
    runInline(0, probed);
    const auto projected = (std::chrono::steady_clock::now() - start) * abi::divideUp(groups_ - probed, probed);
    if (projected > kInlineTime) return runInParallel(probed);
    runInline(probed, groups_);
  }

 private:
  double batches() const { return static_cast<double>(groups_) * kernel_.invocations / kernel_.width; }
  double instructions() const { return batches() * kernel_.cost; }

  void runInline(uint64_t first, uint64_t end) const {
    workers_.forEach(1, [&](uint32_t, Worker& worker) { runGroups(first, end, worker); });
  }

  void runInParallel(uint64_t first) const {
    const double wanted = std::clamp(instructions() / kInstructionsPerRun, kFewestRunsPerWorker * workers_.count(),
                                     kMostRunsPerWorker * workers_.count());
    const uint64_t length = abi::divideUp(groups_ - first, static_cast<uint64_t>(wanted) * batch_) * batch_;
    workers_.forEach(static_cast<uint32_t>(abi::divideUp(groups_ - first, length)),
                     [&](uint32_t index, Worker& worker) {
                       const uint64_t start = first + index * length;
                       runGroups(start, std::min(start + length, groups_), worker);
                     });
  }

  void runGroups(uint64_t first, uint64_t end, Worker& worker) const {
    std::byte* scratch = worker.scratch(kernel_.scratchBytes);
    const auto [width, height, depth] = grid_.count;
    const auto [baseX, baseY, baseZ] = grid_.base;
    for (uint64_t row = first / width, x = first % width; first < end;) {
      // A kernel that has become hot is best compiled between two calls.
      const uint64_t length = std::min({width - x, end - first, kernel_.isInterpreted() ? batch_ : end});
      kernel_.run(scratch, &arguments_, baseX + x, baseX + x + length, baseY + row % height, baseZ + row / height);
      first += length;
      x += length;
      if (x == width) ++row, x = 0;
    }
  }

  Workers& workers_;
  const compiler::ComputeKernel& kernel_;
  const Grid& grid_;
  abi::DispatchArguments arguments_;
  uint64_t groups_;
  uint64_t batch_;  ///< Runs are multiples of this many workgroups, so that their lanes are full.
};

}  // namespace

void dispatch(Workers& workers, const compiler::ComputeKernel& kernel, const abi::Bindings& bindings,
              const Grid& grid) {
  Dispatch(workers, kernel, bindings, grid).run();
}

}  // namespace lanewise::exec
