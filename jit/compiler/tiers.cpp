#include "jit/compiler/tiers.h"

#include <chrono>

#include "jit/abi/fork.h"
#include "jit/compiler/background.h"
#include "jit/compiler/executable_memory.h"

namespace lanewise::compiler {

void TieredKernel::runFirstTier(const abi::KernelArguments& arguments) {
  if (hotAtDepth_.load(std::memory_order_relaxed) == abi::forkDepth()) return first_->run(arguments);
  const auto start = std::chrono::steady_clock::now();
  first_->run(arguments);
  const int64_t spent = nanosecondsSpent_ += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
  if (static_cast<double>(spent) < hotThreshold_ * first_->hotNanoseconds()) return;
  if (hotAtDepth_.exchange(abi::forkDepth()) == abi::forkDepth()) return;  // Another thread was first.
  if (!background_) return optimize();
  background_->submit([weak = weak_from_this()] {
    if (const std::shared_ptr<TieredKernel> kernel = weak.lock()) kernel->optimize();
  });
}

void TieredKernel::optimize() {
  if (!mayRunMachineCode()) return;
  Kernel kernel = optimize_();
  const abi::ForkGuard guard;
  optimized_ = std::move(kernel);
  isOptimized_.store(true, std::memory_order_release);
}

}  // namespace lanewise::compiler
