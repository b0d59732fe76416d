#include "jit/compiler/tiers.h"

#include "jit/abi/fork.h"
#include "jit/compiler/background.h"
#include "jit/compiler/executable_memory.h"

namespace lanewise::compiler {

void compileSoon(Background* background, std::function<void()> job) {
  background ? background->submit(std::move(job)) : job();
}

void TieredKernel::runFirstTier(const abi::KernelArguments& arguments) {
  if (hotThreshold_ >= kNeverHot) return first_->run(arguments);
  if (!heat_.becomesHot(hotThreshold_ * hotNanoseconds(), [&] { first_->run(arguments); })) return;
  compileSoon(background_, [weak = weak_from_this()] {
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
