#include "jit/compiler/service.h"

#include <cmath>

#include "jit/abi/float_mode.h"
#include "jit/compiler/background.h"

namespace lanewise::compiler {
namespace {

/// Render passes that draw less than this are over before a second compilation could pay for itself.
constexpr uint64_t kHotWork = 1 << 19;

}  // namespace

const Kernel& KernelHandle::get() {
  if (!isBuilt()) build();
  return kernel_;
}

const Kernel* KernelHandle::getIfHot(uint32_t work) {
  if (isBuilt()) return &kernel_;
  const uint64_t before = workOffered_.fetch_add(work, std::memory_order_relaxed);
  if (before >= kHotWork || before + work < kHotWork) return nullptr;
  // Where one tier is asked for, which kernel runs does not depend on timing either.
  if (!options_->background || options_->hotThreshold == 0 || std::isinf(options_->hotThreshold)) return &get();
  const auto build = [weak = weak_from_this()] {
    if (const std::shared_ptr<KernelHandle> handle = weak.lock()) handle->get();
  };
  options_->background->submit(build, Background::Length::Brief);
  return nullptr;
}

void KernelHandle::build() {
  const std::lock_guard lock(mutex_);
  if (isBuilt()) return;
  const abi::FloatMode mode;
  kernel_ = recipe_(*options_);
  recipe_ = nullptr;
  isBuilt_.store(true, std::memory_order_release);
}

}  // namespace lanewise::compiler
