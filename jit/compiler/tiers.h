// A kernel that starts in a first tier, and moves to LLVM's code once it has run for long enough to repay that. Most
// kernels of a test suite never get that far.
#pragma once

#include <atomic>
#include <functional>

#include "jit/compiler/first_tier.h"
#include "jit/compiler/kernel.h"

namespace lanewise::compiler {

class Background;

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

 private:
  void optimize();

  const std::unique_ptr<FirstTier> first_;
  const std::function<Kernel()> optimize_;
  const double hotThreshold_;
  Background* const background_;
  std::atomic<int64_t> nanosecondsSpent_ = 0;
  /// The abi::forkDepth at which LLVM was asked. A child has to ask again, since it lacks the thread that was to
  /// answer.
  std::atomic<uint32_t> hotAtDepth_ = UINT32_MAX;
  std::atomic<bool> isOptimized_ = false;
  Kernel optimized_;
};

}  // namespace lanewise::compiler
