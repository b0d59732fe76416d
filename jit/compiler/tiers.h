// A kernel that starts in a first tier, and moves to LLVM's code once it has run for long enough to repay that. Most
// kernels of a test suite never get that far.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <limits>

#include "jit/abi/fork.h"
#include "jit/compiler/first_tier.h"
#include "jit/compiler/kernel.h"

namespace lanewise::compiler {

class Background;

/// A hotThreshold for a kernel that another times. Unlike infinity, it lets the caches be asked.
inline constexpr double kNeverHot = std::numeric_limits<double>::max();

/// The time that some code has run for. Several threads may use it at once.
class Heat {
 public:
  /// Runs the work. True for the one call that takes the total past the limit.
  template <typename Work>
  bool becomesHot(double nanoseconds, const Work& work) {
    if (hotAtDepth_.load(std::memory_order_relaxed) == abi::forkDepth()) return work(), false;
    const auto start = std::chrono::steady_clock::now();
    work();
    const int64_t spent = spent_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    return static_cast<double>(spent) >= nanoseconds && hotAtDepth_.exchange(abi::forkDepth()) != abi::forkDepth();
  }
  void cool() {
    spent_ = 0;
    hotAtDepth_ = UINT32_MAX;
  }

 private:
  std::atomic<int64_t> spent_ = 0;
  /// The abi::forkDepth at which LLVM was asked. A child has to ask again, since it lacks the thread that was to
  /// answer.
  std::atomic<uint32_t> hotAtDepth_ = UINT32_MAX;
};

/// In the background, or at once if there is none.
void compileSoon(Background* background, std::function<void()> job);

/// Several threads may run it at once. They stay in the first tier while it is compiled.
class TieredKernel : public std::enable_shared_from_this<TieredKernel> {
 public:
  /// See Options::hotThreshold and Options::background. `optimize` runs LLVM.
  TieredKernel(std::unique_ptr<FirstTier> first, std::function<Kernel()> optimize, double hotThreshold,
               Background* background)
      : first_(std::move(first)),
        optimize_(std::move(optimize)),
        hotThreshold_(hotThreshold),
        background_(background) {}

  /// Null until LLVM is done.
  const Kernel* optimized() const { return isOptimized_.load(std::memory_order_acquire) ? &optimized_ : nullptr; }
  void runFirstTier(const abi::KernelArguments& arguments);
  double hotNanoseconds() const { return first_->hotNanoseconds(); }

 private:
  void optimize();

  const std::unique_ptr<FirstTier> first_;
  const std::function<Kernel()> optimize_;
  const double hotThreshold_;
  Background* const background_;
  Heat heat_;
  std::atomic<bool> isOptimized_ = false;
  Kernel optimized_;
};

}  // namespace lanewise::compiler
